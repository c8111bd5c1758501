"""A week in a small team's wiki, told in commands. It leaves one of everything that agentx stores.

When something new is stored, add it here and to `readings.py`: the next version's workspaces will hold it.
"""

import json
import shutil
from datetime import UTC, datetime, timedelta

import duckdb

from agentx_core.schedules.identity import folder_id
from agentx_core.workspace import open_workspace
from tests.frozen.user import NO_MODEL, PERSON, SUGGESTED, User
from tests.support.capturing import FEEDS, chat
from tests.support.model_server import MODEL
from tests.support.team_repos import git

LAYOUTS = {"agentx": ".agentx/wiki/agents/ops/graph", "plain": "docs"}
"""Where each keeps the pages that a person wrote."""
AS_OPS = {"AGENTX_AGENT_ID": "ops"}

_PAGES = {
    "backups.md": ("Backups", "public", "Backups are kept for 35 days.\n\nZoë tests a restore each month."),
    "export.md": (
        "Export",
        "public",
        "Exports run at 02:00.\n\n#12 is open.\n\n#13 is open.\n\n#14 is open.",
    ),
    "pay.md": ("Pay", "private", "The on-call bonus is 90 euros."),
}
_SETTINGS = {
    "node": {"id": "harbor", "defaultAgent": "ops"},
    "agents": {"ops": {}, "support": {}},
    "llm": {"provider": "${MODEL_PROVIDER}", "baseUrl": "${MODEL_URL}", "model": MODEL},
    "mesh": {"peers": [{"name": "dock", "url": "${PEER_URL}"}]},
    "knowledge": {"sync": {"repo": "../team.git", "lane": PERSON}},
}
_SOURCE = {"type": "github", "apiUrl": "${TRACKER_URL}", "repos": ["example-org/app"]}


def tell(folder, layout, user_type=User):
    """Fills `folder` with the workspace `harbor` and what lies beside it. Gives the user and a token."""
    user = user_type(folder / "harbor")
    _set_up(user, layout)
    token = user("token create --agent ops --name laptop")["token"]
    for chapter in (_pages, _conversations, _notes, _checked_facts, _lessons, _knowledge, _team, _operating):
        chapter(user)
    _last_hour(user, token)
    return user, token


def _set_up(user, layout):
    for name, (title, access, text) in _PAGES.items():
        page = f'---\ntitle: "{title}"\nowner: ops\naccess: {access}\n---\n\n{text}\n'
        user.write(f"{LAYOUTS[layout]}/{name}", page.replace("\n", "\r\n") if name == "export.md" else page)
    if layout == "agentx":
        user.write(".agentx/wiki/WIKI.md", "# Wiki\n")
    user.write("../handbook/leave.md", "# Leave\n\nAsk for leave two weeks ahead.\n\n#12 is open.\n")
    user("init --no-live --no-schedule")
    settings = json.loads((user.root / "agentx.json").read_text()) | _SETTINGS
    user.write("agentx.json", settings)
    user.write(".env", "WIKI_ZONE=Europe/Lisbon\n")
    for key, value in {
        "wiki.query.live.sources.0": json.dumps(_SOURCE),
        "wiki.corpora": json.dumps({"handbook": "../handbook"}),
        "wiki.summaries.schedule": "30 23 * * *",
        "wiki.summaries.timezone": "${WIKI_ZONE}",
        "wiki.absorb.schedule": "0 22 * * *",
    }.items():
        user.run("config", "set", key, value)


def _pages(user):
    """Repairs that are approved, rejected and waiting; the first leaves a version."""
    user("wiki verify --propose --no-model", exits=1)
    repairs = {item["id"]: item["text"] for item in user("approvals list --kind repair")}
    first, second = (next(id for id in repairs if number in repairs[id]) for number in ("#12", "#13"))
    user("approvals approve --reason checked", first)
    user("approvals reject --reason reopened", second)
    user("wiki verify --propose --no-model --corpus handbook", exits=1)
    user("approvals approve --dir ../handbook", _the(user("approvals list --dir ../handbook"), "leave.md"))
    user("wiki summarize --corpus handbook")
    user("wiki query", "How long are backups kept?")
    user("wiki query", "Is #12 closed?", env=NO_MODEL)
    user("wiki query", "Who waters the plants?", env=NO_MODEL)
    cases = [{"query": "backups", "expectedPaths": ["backups.md"]}]
    user.write(".agentx/retrieval-cases.json", {"cases": cases})
    user("wiki eval")
    user.write("questions.json", [{"question": "How long are backups kept?", "expect": ["35 days"]}])
    user("wiki score --questions questions.json --out score.json", env=NO_MODEL)


def _conversations(user):
    """Entries in every state, pages and their proposals, and memory facts."""
    shutil.copy(next((FEEDS / "claude-code").glob("*/aaaa*.jsonl")), user.root / "claude.jsonl")
    shutil.copy(FEEDS / "otlp" / "traces.jsonl", user.root / "spans.jsonl")
    user.write("inbox/parking.md", "Parking: Visitors park behind the east gate.\n")
    said(
        user,
        "staff",
        "Remember Tomas prefers calls to mail.",
        "Releases: They go out on Tuesdays.",
        SUGGESTED,
    )
    user("ingest --agent ops claude.jsonl spans.jsonl inbox")
    for name in ("Discounts", "Refunds", "Vouchers"):
        said(user, name, f"Remember {name} are free for resellers.", f"{name}: Resellers ask.", folder="web")
    user("ingest --agent support --channel webchat web")
    user("wiki absorb")
    approved, rejected = (_the(user("wiki proposals list"), name) for name in ("Discounts", "Refunds"))
    user("wiki proposals approve --reason true", approved)
    user("wiki proposals reject --reason untrue", rejected)
    user("memory facts extract")
    held = user("memory facts held")
    user("memory facts approve --reason true", _the(held, "Discounts"))
    user("memory facts reject --reason untrue", _the(held, "Refunds"))
    user("knowledge suggest")


def _notes(user):
    user("memory add deploys --type feedback", "Never deploy on Fridays.")
    user("memory add deploys --append --source standup --checked now", "Nor before a holiday.", env=AS_OPS)
    user("memory add дежурство", "The pager changes hands on Monday.")
    user("memory remove дежурство")
    user("memory add printer", "The printer is on the second floor.")
    user("memory remove printer")
    user("memory restore printer")
    for agent in ("ops", "support"):
        user("memory add currency --type feedback --agent", agent, "Name the currency with every amount.")


def _checked_facts(user):
    """A fact with an earlier value, and questions that are answered, dismissed and open."""
    for subject in ("Larkspur", "Juniper", "Alder"):
        fact = f"wiki facts set --subject {subject} --attribute plan"
        user(f"{fact} --value Standard --source CRM --checked-at now")
        user(f"{fact} --value Business --source chat", env=AS_OPS, exits=2)
    questions = user("wiki questions")
    user("wiki answer --reason invoice", _the(questions, "Larkspur"), "Business")
    user("wiki answer --dismiss", _the(questions, "Juniper"))


def _lessons(user):
    """Lessons that are approved, rejected and waiting, and one that hurts and waits to be retired."""
    failing = [
        _run(f"{tool}-{number}", f"Use {tool} for order {number}", calls={tool: error})
        for tool, error in (("send_mail", "Error: mailbox is full"), ("run_query", "Error: table is locked"))
        for number in range(3)
    ]
    steps = dict.fromkeys(("drain_host", "swap_certificate", "reload_proxy"), "ok")
    routine = [_run(f"renew-{number}", "Renew the proxy certificate", calls=steps) for number in range(3)]
    user("ingest --agent ops", user.write("runs/tools.json", failing + routine))
    assert user("wiki promote --procedures")["procedures"]
    user("wiki promote --commit --failures --procedures", env=NO_MODEL)
    proposals = user("wiki proposals list")
    user("approvals reject --reason obvious", _the(proposals, "run_query"))
    user("approvals approve", _the(proposals, "Name the currency"))
    (lesson,) = (
        id for id in user("context", "Name the currency with every amount")["ids"] if "lesson:" in id
    )
    runs = [
        _run(f"report-{n}", "Send the billing report", 1000 + n, minutes=n)
        if n < 12
        else _run(f"report-{n}", "Send the billing report", 3000 + n, minutes=n, lessons=[lesson])
        for n in range(24)
    ]
    user("ingest --agent ops", user.write("runs/reports.json", runs))
    assert user("wiki promote --commit", env=NO_MODEL)["retirements"]


def _knowledge(user):
    def add(text, **options):
        return user("knowledge add --about app:ledger --about host:db-01", text, **options)["fact"]["id"]

    user("knowledge pin", pinned := add("The ledger runs on db-01."))
    user("knowledge unpin", pinned)
    user("knowledge pin", pinned)
    user("knowledge retire --reason moved", add("The ledger is backed up to tape."))
    user("knowledge edit", add("The ledger closes at five."), "The ledger closes at six.")
    user("approvals approve", add("The ledger rounds half to even.", env=AS_OPS))
    user("approvals reject --reason wrong", add("The ledger never fails.", env=AS_OPS))
    user("knowledge retire --reason doubtful", pinned, env=AS_OPS)
    user("knowledge capture --days all")


def _team(user):
    git(user.root.parent, "init", "-q", "--bare", "--template=", "-b", "main", "team.git")
    mate = User(user.root.parent / "teammate")
    mate.write("agentx.json", {"knowledge": {"sync": {"repo": "../team.git", "lane": "tomas"}}})
    mate("knowledge add --about app:portal", "The portal runs on web-01.")
    git(user.root.parent / "team.git", "update-ref", "refs/heads/main", mate("knowledge push")["branch"])
    shutil.rmtree(mate.root)
    user("knowledge pull")
    user("knowledge push")
    user("wiki export --okf ../bundle")
    user("wiki sync --articles")


def _operating(user):
    user("schedule run wiki-summarize")
    user("schedule pause wiki-summarize")
    user("schedule resume wiki-summarize")
    user("schedule pause wiki-absorb")
    user.run("schedule", "export")
    folder_id(open_workspace(user.root))  # As a daemon does when it starts.
    for client in ("claude-code", "codex", "cursor"):
        user("connect --agent ops", client)
    with duckdb.connect(user("analytics compact")["database"]) as database:
        database.execute("CREATE TABLE budgets AS SELECT 'ops' AS agent, 5000 AS tokens")


def _last_hour(user, token):
    """After the compaction and the last absorb: rows in the spool, and work that is left pending."""
    user("context --session s9 --task t9", "Which plan is Larkspur on?")
    claims = [f"The {name} account is suspended." for name in ("Birch", "Cedar", "Maple")]
    turn = {"session": "s9", "status": "ok", "user": "Remember the vault code changes in May."}
    turn["reply"] = "Vault: Its code changes in May, and the operator on call is told the new one."
    with user.http(token) as http:
        http.post("/api/turns", json=turn | {"id": "t9", "summary": "\n".join(claims)}).raise_for_status()
    user("memory facts extract")
    proposals = user("wiki facts proposals list")
    checked = "--subject Birch --attribute status --value suspended --source portal"
    user(f"wiki facts proposals approve {checked}", _the(proposals, "Birch"))
    user("wiki facts proposals reject --reason paid", _the(proposals, "Cedar"))
    said(user, "late", "Remember the lift is serviced in June.", "Lift: It is serviced in June.")
    user.write("inbox/bins.md", "Bins: They go out on Mondays.\n")
    user(
        "ingest --agent ops inbox", user.write("runs/unnamed.json", chat("Where is the key?", "At the desk."))
    )
    user("wiki query", "Who feeds the cat?", env=NO_MODEL)


def said(user, name, *lines, folder="inbox"):
    """A chat file with one exchange."""
    reply = "\n".join(["Thank you, that is noted for everyone who asks about it later.", *lines[1:]])
    return user.write(f"{folder}/{name}.json", {"session_id": name, "messages": chat(lines[0], reply)})


def _run(session, message, tokens=1000, *, minutes=0, calls=None, lessons=()):
    """`calls` has the result of each tool."""
    messages = chat(message, "Done.")
    for tool, said in (calls or {}).items():
        call = {"id": tool, "type": "function", "function": {"name": tool, "arguments": '{"mode": "fast"}'}}
        result = {"role": "tool", "tool_call_id": tool, "content": said}
        messages[-1:-1] = [{"role": "assistant", "tool_calls": [call]}, result]
    started = datetime.now(UTC) - timedelta(hours=2, minutes=-minutes)
    facts = {"status": "ok", "started_at": started.isoformat(), "usage": {"input_tokens": tokens}}
    return {"session_id": session, "messages": messages, "lessons": list(lessons), **facts}


def _the(items, words):
    """The id of the one item that holds these words."""
    (id,) = (item["id"] for item in items if words in json.dumps(item))
    return id
