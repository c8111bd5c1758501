"""The folder, the servers around it, and the lanes of commands that work on it."""

import json
import random
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks.at_once_checks import AGENT, CRATE, PAGES, Written
from benchmarks.at_once_running import Lane

ABSORB = "wiki absorb --max 1000"
PROMOTE = "wiki promote --commit --max 1000"
VERIFY = "wiki verify --propose --no-model --private"
SUMMARIZE = "wiki summarize --all"
SYNC = "wiki sync --articles"
COMPACT = "analytics compact"
PUSH = "knowledge push"
PULL = "knowledge pull"
QUERY = "wiki query 'Is issue #1 still open?'"
PENDING = "approvals list --json"
WRITES = {
    "fact": "wiki facts set --subject {0} --attribute berth --value {0} --source log --checked-at now",
    "note": "memory add {0} 'Oil the winch {0} first.' --description {0} --type feedback --agent " + AGENT,
    "line": f"memory add logbook 'Seen {{0}}.' --append --type user --agent {AGENT}",
    "knowledge": "knowledge add 'Its logs are in /var/log/{0}' --about app:{0} --kind location",
}

_SAMPLE = Path(__file__).parents[1] / "tests/data/agentx-folder"
_ANSWERING: dict[str, dict[str, Any]] = {
    "Pick": {"pages": [1]},
    "Plan": {"reads": []},
    "Draft": {"claims": [], "gaps": [], "direct": False},
    "Claims": {"sentences": []},
}


@dataclass
class Harbor:
    """The sample folder with a model, a tracker, a peer and a team's bare repository."""

    root: Path
    chats: Path
    written: Written
    model: Any
    tracker: Any
    peer: Any

    def add_conversations(self) -> str:
        """Returns the command that takes them in."""
        first = len(self.written.crates)
        for number in range(first, first + 3):
            is_public = number % 4 == 3
            depot = f"Quay{number}" if is_public else ("Alder", "Birch", "Cedar")[number % 3]
            sentence = f"Depot {depot} holds crate c{number:05} on its upper shelf, by the door."
            chat = {
                "session_id": f"chat-{number}",
                "agent": AGENT,
                "channel": "webchat" if is_public else "cli",
            }
            said = [{"role": "user", "content": "Where is it?"}, {"role": "assistant", "content": sentence}]
            (self.chats / f"{number}.json").write_text(json.dumps(chat | {"messages": said}))
            self.written.crates.append(sentence)
        return f"ingest '{self.chats}'"

    def add_at_the_peer(self) -> str:
        """Returns the command that pulls it."""
        number = len(self.written.pulled)
        self.written.pulled.append(sentence := f"Barge b{number:05} is moored.")
        self.peer.entry(f"barge-{number}", sentence)
        self.peer.page("places/dock.md", "\n\n".join(self.written.pulled))
        return SYNC


@contextmanager
def harbor_in(folder: Path, outside: Path, repairs: int) -> Iterator[Harbor]:
    """`outside` gets what other machines would hold."""
    from tests.support.fake_github import FakeGitHub
    from tests.support.fake_peer import TOKEN, FakePeer
    from tests.support.model_server import ModelServer
    from tests.support.prefect_server import free_port
    from tests.support.team_repos import Hub, row

    root = Path(shutil.copytree(_SAMPLE, folder / "harbor"))
    (outside / "chats").mkdir(parents=True)
    hub = Hub(outside)
    written = Written(hub.bare)
    hub.commit({"facts/dock.toml": row(written.team_fact)})
    with ModelServer(scripted_model) as model, FakeGitHub("harbor/billing") as tracker, FakePeer() as peer:
        config = json.loads((root / "agentx.json").read_text()) | {"llm": model.config("openai")}
        config["node"]["bind"] = f"127.0.0.1:{free_port()}"
        config["wiki"]["query"]["live"] = {"sources": [tracker.source()]}
        config["wiki"]["sync"] = {"articles": True}
        config["mesh"] = {"peers": [{"name": peer.node, "url": peer.url, "token": TOKEN}]}
        config["knowledge"] = {"sync": {"repo": str(hub.bare), "lane": "harbor"}}
        del config["channels"]
        (root / "agentx.json").write_text(json.dumps(config))
        tracker.issue(42, "The export times out")
        tracker.merge_request(57, "Page the export", "open")
        template = (root / PAGES / "patterns/release-checklist.md").read_text().split("\n---\n")[0]
        (root / PAGES / "concepts").mkdir()
        for number in range(1, repairs + 1):
            tracker.issue(number, f"Gate {number} sticks", "closed")
            header = template.replace("Release Checklist", f"Gate {number}").replace("pattern", "concept")
            text = f"{header}\n---\n\nIssue #{number} is still open.\n"
            (root / PAGES / f"concepts/gate-{number}.md").write_text(text)
            written.repairs.append(f"concepts/gate-{number}.md")
        yield Harbor(root, outside / "chats", written, model, tracker, peer)


def scripted_model(request: Any) -> dict[str, Any]:
    """Files each crate on its depot's page, and makes a lesson of each note."""
    if request.schema_name in _ANSWERING:
        return _ANSWERING[request.schema_name]
    if "facts" in request.schema.get("properties", ()):
        return {"facts": []}
    given = json.loads(request.user)
    if request.schema_name == "Summaries":
        return {"lines": [{"number": p["number"], "summary": f"About {p['title']}."} for p in given["pages"]]}
    if request.schema_name == "Judgement":
        lessons = [
            {"path": "", "title": c["title"], "content": c["text"], "tags": [], "stamps": [c["stamp"]]}
            for c in given["candidates"]
            if "winch" in c.get("text", "")
        ]
        taken = {lesson["stamps"][0] for lesson in lessons}
        rest = [c["stamp"] for c in given["candidates"] if c["stamp"] not in taken]
        return {"lessons": lessons, "skipped": [{"stamp": stamp, "reason": "Local."} for stamp in rest]}
    # It never looks whether a page has the sentence, so an entry that is absorbed twice shows.
    numbers = {page["title"]: page["number"] for page in given["pages"]}
    pages: dict[str, dict[str, Any]] = {}
    nothing = []
    for entry in given["entries"]:
        if found := CRATE.search(entry["text"]):
            blank: dict[str, Any] = {
                "title": found[1],
                "page": numbers.get(found[1]),
                "append": True,
                "text": "",
                "entries": [],
            }
            page = pages.setdefault(found[1], blank)
            page["text"] += f"{found[0]}\n\n"
            page["entries"].append(entry["number"])
        else:
            nothing.append(entry["number"])
    return {"pages": list(pages.values()), "nothing_more": nothing}


def every_lane(harbor: Harbor, seed: int) -> list[Lane]:
    flows = (ABSORB, PROMOTE, VERIFY, SUMMARIZE, COMPACT, PUSH, PULL, QUERY)
    return [
        *(_repeat(flow) for flow in flows),
        _renewing(harbor.add_conversations),
        _renewing(harbor.add_at_the_peer),
        *(_approving(harbor.written, random.Random(seed + each)) for each in (0, 1)),
        *(writing(kind, range(first, 100_000, 2), harbor.written) for kind in WRITES for first in (0, 1)),
    ]


def _repeat(command: str) -> Lane:
    while True:
        yield command


def _renewing(add: Callable[[], str]) -> Lane:
    while True:
        yield add()


def writing(kind: str, numbers: range, written: Written) -> Lane:
    for number in numbers:
        mark = f"{kind}{number:05}"
        written.marks[mark] = False
        written.marks[mark] = (yield WRITES[kind].format(mark)).status == 0


def proposal_ids(listed: str) -> Iterator[str]:
    return (item["id"] for item in json.loads(listed) if item["kind"] in ("page", "lesson", "repair"))


def _approving(written: Written, chance: random.Random) -> Lane:
    while True:
        listed = yield PENDING
        ids = list(proposal_ids(listed.out)) if listed.status == 0 else []
        for id in chance.sample(ids, min(len(ids), 4)):
            if (yield f"approvals approve {id}").status == 0:
                written.approved.append(id)


def finishing(harbor: Harbor) -> Lane:
    """The rerun, in which every command must succeed."""
    yield harbor.add_conversations()
    yield harbor.add_at_the_peer()
    for _ in range(10):
        yield ABSORB
        yield PROMOTE
        yield VERIFY
        if not (ids := list(proposal_ids((yield PENDING).out or "[]"))):
            break
        if (yield f"approvals approve {' '.join(ids)}").status == 0:
            harbor.written.approved += ids
    yield SUMMARIZE
    yield COMPACT
    yield PUSH
    yield PULL
    harbor.written.queue = json.loads((yield f"{PENDING} --all").out or "[]")
