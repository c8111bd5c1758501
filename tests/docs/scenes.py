"""What each page's commands find when they start. A page with no scene gets the sample AgentX folder.

A scene fills a `Stage` from `samples.py`. Its name for a page leaves out `docs/`.
"""

from agentx_app.demo import learning
from agentx_app.demo.runs import sample_runs
from agentx_core.analytics.spool import record_tasks
from agentx_core.lessons.stamping import failure_subject
from agentx_core.wiki.folder import own_wiki
from tests.docs import samples
from tests.docs.pages import ROOT
from tests.support.absorbing import add_entry
from tests.support.fake_github import FakeGitHub
from tests.support.fake_peer import TOKEN, FakePeer
from tests.support.remembering import SECRET
from tests.support.reporting import runs
from tests.support.team_repos import row
from tests.support.tracing import bad, ok, write_lesson

# These go on where another page ended, since each would else start a daemon of its own.
FOLLOWED_BY = {"docs/reference/console.md": ("docs/reference/http-api.md", "docs/reference/capture.md")}

_SCENES = {}


def scene(*pages):
    return lambda prepare: _SCENES.update(dict.fromkeys(pages, prepare)) or prepare


def set_scene(page, stage):
    _SCENES.get(page.removeprefix("docs/"), samples.agentx_folder)(stage)


@scene("README.md")
def readme(stage):
    def accept_the_offers():
        stage.root = repository
        samples.list_tracker(stage)
        samples.model(stage)

    demo(stage)
    stage.copy(samples.PAGES, "path/to/docs")
    stage.copy(samples.PAGES / "runbooks", (repository := stage.root / "path/to/your/repository") / "docs")
    stage.before("agentx doctor", accept_the_offers)


@scene("examples/README.md")
def examples(stage):
    stage.copy(ROOT / "examples")
    stage.copy(ROOT / "docs", "../docs")


@scene("answering.md")
def demo(stage):
    samples.plain_folder(stage)
    samples.tracker(stage)
    samples.list_tracker(stage)
    stage.write("questions.json", '[{"question": "How long are backups kept?", "expect": ["35 days"]}]')


@scene("reference/follow-ups.md")
def prepare_follow_ups(stage):
    samples.plain_folder(stage)
    samples.tracker(stage)
    samples.list_tracker(stage)


@scene("getting-started.md")
def getting_started(stage):
    stage.copy(samples.PAGES, "docs")
    samples.clone_of_the_project(stage)
    samples.tracker(stage, token="YOUR_READ_TOKEN")
    samples.model(stage, in_use=False)


@scene("learning.md")
def a_month_of_runs(stage):
    samples.plain_folder(stage)
    samples.transcripts(stage)
    learned = {"5432": ("Test database", "The test database is on port 5433.")}
    samples.model(stage, Absorption=samples.writes(learned))
    record_tasks(stage.workspace, sample_runs())
    learning.add_lessons(own_wiki(stage.workspace))


@scene("operating.md")
def operating(stage):
    samples.plain_folder(stage)


@scene("security.md")
def security(stage):
    samples.plain_folder(stage)
    header = "---\naccess: shared\nowner: finance-agent\nshared_with: [ops-agent]\n---\n"
    stage.write("docs/team/budget.md", f"{header}\nThe hosting budget is 4,800 EUR a month.\n")
    stage.write("docs/runbooks/database.md", f"# Database\n\nConnect to {SECRET} from the bastion.\n")


@scene("team-sync.md")
def team(stage):
    samples.plain_folder(stage)
    hub = samples.team_repository(stage)
    hub.commit({f"facts/{name}.toml": row(f"Ask {name} about the ledger.") for name in ("ben", "kim")})
    stage.agentx("knowledge", "add", "Orders logs are in /var/log/orders", "--about", "app:orders")
    stage.before("agentx knowledge status", lambda: hub.merge("contrib/ana"))


@scene("reference/absorb.md")
def absorb(stage):
    samples.agentx_folder(stage)
    heard = "Harbor Billing now sends invoices in Swedish."
    add_entry(stage.root, "ops-agent-webchat", heard, source="webchat")
    pages = {
        "staging tonight": ("Staging Cluster", "Export paging is on staging."),
        heard: ("Harbor Billing", heard),
    }
    samples.model(stage, Absorption=samples.writes(pages))


@scene("reference/console.md")
def served(stage):
    samples.plain_folder(stage)
    samples.transcripts(stage)
    stage.before(
        "agentx ingest",
        lambda: stage.env.update(TOKEN=stage.agentx("token", "create", "--agent", "ops").strip()),
    )


@scene("reference/facts.md")
def facts(stage):
    samples.plain_folder(stage)
    stage.write("docs/queue.md", "# Queue\n\nThe queue's region is east.\n")


@scene("reference/knowledge-sources.md")
def knowledge_sources(stage):
    said = "The orders logs are in /var/log/orders on web-01."
    suggested = {"turn": 1, "quote": said, "text": said, "about": ["app:orders"], "kind": "location"}
    samples.plain_folder(stage)
    record_tasks(stage.workspace, sample_runs())
    meaning = "The fast review path for one-line fixes."
    stage.agentx("knowledge", "add", meaning, "--about", "term:blue lane", "--kind", "glossary")
    add_entry(stage.root, "ops-1", f"User: {said}\n\nAgent: Noted.")
    stage.before(
        "agentx knowledge suggest", lambda: samples.model(stage, Suggestions=lambda _: {"facts": [suggested]})
    )


@scene("reference/lesson-report.md")
def lesson_report(stage):
    samples.plain_folder(stage)
    wiki = own_wiki(stage.workspace)
    write_lesson(wiki, "saved-query", "Use the saved query for the billing report", "Run it.")
    write_lesson(wiki, "read-every-log", "Read every log before a restart", "Read them.")
    error = "failed to push some refs"
    stamp = failure_subject("ops", "Bash", "error", error) + "@2"
    write_lesson(wiki, "rebase", "Rebase before pushing", "Rebase.", sources=[stamp])

    def took(n, tokens, *steps, **more):
        return runs(n, tokens, *steps, turns=tokens // 1500, duration_ms=tokens * 7, channel="cron", **more)

    saved, logs, rebase = (f"lesson:patterns/{name}" for name in ("saved-query", "read-every-log", "rebase"))
    tasks = took(20, 11_400, ok("Read")) + took(20, 7900, ok("Read"), lessons=[saved])
    restart = {"message": "Restart the export worker"}
    tasks += took(12, 11_000, ok("Read"), **restart)
    for _ in range(12):
        tasks += took(1, 11_000, ok("Read"), withheld=[logs], **restart)
        tasks += took(3, 17_600, ok("Read"), lessons=[logs], **restart)
    fails, works = bad("Bash", error), ok("Bash")
    tasks += took(23, 3000, fails, lessons=None) + took(7, 3000, works, lessons=None)
    tasks += took(1, 3000, works, lessons=[rebase], message="Push it")
    tasks += took(4, 3000, fails, lessons=None) + took(25, 3000, works, lessons=None)
    record_tasks(stage.workspace, tasks)


@scene("reference/lint.md")
def lint(stage):
    stage.set("wiki.dir", "docs")
    text = "Tag the commit, run the migrations and promote the tag."
    header = "---\ntitle: Release\nowner: ops: Ana\n---\n"
    stage.write("docs/release.md", header + "\n" * 6 + f"{text}\nSee [how to go back](rollback.md).\n")
    stage.write("docs/scratch.md", f"# Scratch\n\n{text}\n")
    steps = [f"step-{number}.md" for number in range(11)]
    for name in steps:
        stage.write(f"docs/{name}", f"# {name}\n\n{text}\n")
    stage.write("docs/README.md", "".join(f"- [{name}]({name})\n" for name in ["release.md", *steps]))


@scene("reference/mesh.md")
def mesh(stage):
    samples.plain_folder(stage)
    peer = stage.enter_context(FakePeer())
    peer.entry("crane-1", "The crane on quay 4 is serviced on Mondays.")
    peer.page("places/quay-4.md", "The crane on quay 4 lifts 40 tonnes.")
    stage.stand_ins["10.0.0.7:18800"] = peer.url.removeprefix("http://")
    stage.env["TOKEN"] = TOKEN


@scene("reference/pages.md")
def pages(stage):
    samples.plain_folder(stage)
    stage.write(stage.home / "notes/ops/on-call.md", "# On call\n\n" + "- Answer within 15 minutes.\n" * 16)


@scene("reference/settings.md")
def settings(stage):
    samples.plain_folder(stage)


@scene("reference/schedules.md")
def schedules(stage):
    samples.agentx_folder(stage)
    stage.before("cd /srv/wiki", lambda: stage.copy(stage.root, "../wiki"))


@scene("reference/verify.md")
def verify(stage):
    host = stage.enter_context(FakeGitHub())
    host.issue(12, "Add export", "closed")
    host.issue(13, "Add import")
    stage.stand_ins["https://github.com"] = host.url
    stage.set("wiki", {"dir": "docs", "query": {"live": {"sources": [host.source()]}}})
    stage.write("docs/billing.md", "# Billing\n\nThe upgrade is blocked by #12.\n\n#13 is still open.\n")
