"""The parts that scenes are made of: sample folders, a tracker, a team's repository and a model."""

import json
import shutil

from agentx_app.demo.tracker import PROJECT
from tests.docs.pages import ROOT
from tests.support.absorbing import page
from tests.support.fake_gitlab import FakeGitLab
from tests.support.model_server import ModelServer
from tests.support.remembering import found
from tests.support.team_repos import Hub, git
from tests.support.trace_store import with_sample_database

DATA = ROOT / "tests" / "data"
PAGES = ROOT / "agentx_app" / "demo" / "pages"


def agentx_folder(stage):
    stage.copy(DATA / "agentx-folder")
    stage.set("node.bind", "127.0.0.1:18800")
    with_sample_database(stage.root)


def plain_folder(stage):
    stage.copy(PAGES, "docs")
    stage.set("wiki.dir", "docs")
    stage.set("node.bind", "127.0.0.1:18800")


def transcripts(stage):
    shutil.copytree(DATA / "feeds" / "claude-code" / "-srv-shop", stage.home / ".claude/projects/-srv-shop")


def tracker(stage, repo=PROJECT, **options):
    """What the demo's tracker holds, at `https://gitlab.example.com`."""
    host = stage.enter_context(FakeGitLab(repo, tls=True, **options))
    host.issue(42, "Export all times out", "closed", on="2026-10-07")
    host.merge_request(57, "Page the invoice export", "merged", on="2026-10-07")
    host.deploy("production", on="2026-10-08")
    host.merge_request(61, "Round per invoice", "merged", on="2026-10-09")
    host.deploy("staging", on="2026-10-09")
    stage.stand_ins["gitlab.example.com"] = host.url.removeprefix("https://")
    stage.env["SSL_CERT_FILE"] = host.ca_file


def list_tracker(stage):
    stage.set(
        "wiki.query.live.sources",
        [{"type": "gitlab", "url": "https://gitlab.example.com", "repos": [PROJECT]}],
    )


def clone_of_the_project(stage):
    git(stage.root, "init", "-q", "--template=")
    git(stage.root, "remote", "add", "origin", f"git@gitlab.example.com:{PROJECT}.git")


def team_repository(stage):
    """At `https://git.example.com/team/wiki.git`."""
    hub = Hub(stage.top)
    stage.stand_ins["https://git.example.com/team/wiki.git"] = str(hub.bare)
    return hub


def model(stage, *, in_use=True, **replies):
    """A scripted model at `http://localhost:11434`. `replies` go by the name of their schema."""
    script = _REPLIES | replies
    server = ModelServer(lambda request: script[request.schema_name](json.loads(request.user)))
    stage.stand_ins["localhost:11434"] = stage.enter_context(server).url.removeprefix("http://")
    if in_use:
        stage.set("llm.baseUrl", "http://localhost:11434")


def writes(pages):
    """A reply for `Absorption`. `pages` gives a title and its text for words that an entry holds."""

    def reply(given):
        numbers = {each["title"]: each["number"] for each in given["pages"]}
        drafts = [
            page(title, text, [entry["number"]], page=numbers.get(title), append=True)
            for entry in given["entries"]
            for words, (title, text) in pages.items()
            if words in entry["text"]
        ]
        used = {draft["entries"][0] for draft in drafts}
        return {
            "pages": drafts,
            "nothing_more": [e["number"] for e in given["entries"] if e["number"] not in used],
        }

    return reply


def _passes_the_drafts(given):
    """And leaves the notes with their agent."""
    drafts = [each for each in given["candidates"] if "draft" in each]
    lessons = [
        {"path": "", "title": "Pull before pushing", "content": each["draft"]}
        | {"tags": [], "stamps": [each["stamp"]]}
        for each in drafts
    ]
    notes = (each for each in given["candidates"] if each not in drafts)
    return {
        "lessons": lessons,
        "skipped": [{"stamp": each["stamp"], "reason": "For one agent"} for each in notes],
    }


_REPLIES = {
    "Absorption": writes({}),
    "Claims": lambda given: {"sentences": []},
    "Contradictions": lambda given: {"contradictions": []},
    "Extracted": lambda given: {
        "facts": [found("We deploy on Tuesdays only.", "we deploy on Tuesdays only")]
    },
    "Judgement": _passes_the_drafts,
    "Suggestions": lambda given: {"facts": []},
    "Summaries": lambda given: {
        "lines": [{"number": each["number"], "summary": each["title"]} for each in given["pages"]]
    },
}
