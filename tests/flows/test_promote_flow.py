import json
import os
import signal
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from agentx_core.analytics.spool import record_tasks
from agentx_core.context.building import build_context
from agentx_core.context.request import Request
from agentx_core.errors import UsageError
from agentx_core.lessons import filing
from agentx_core.lessons.error_classes import agentx_class
from agentx_core.lessons.stamping import failure_subject
from agentx_core.proposals import review
from agentx_core.proposals.stamps import read_stamps, record_stamps
from agentx_core.proposals.store import propose, read_proposals
from agentx_core.wiki.folder import own_wiki
from agentx_core.workspace import open_workspace
from agentx_models.proposals import Article, Evidence, StampRecord
from tests.support.children import start_child, status_of
from tests.support.model_server import cut_off
from tests.support.tracing import bad, decide, ok, promote, rejected_push, task, write_lesson, write_note

FREEZE = "Plan changes wait during the month end freeze."


@pytest.fixture
def sample(agentx_folder):
    with closing(sqlite3.connect(agentx_folder / ".agentx" / "db.sqlite")) as database:
        database.executescript((agentx_folder / "traces.sql").read_text())
    return open_workspace(agentx_folder)


@pytest.fixture
def workspace(make_workspace):
    return make_workspace({"a.md": "# A\n\nText.\n"})


@pytest.fixture
def judged(make_workspace, model):
    workspace = make_workspace(config={"llm": model.config("openai")})
    write_note(workspace, "ops", "freeze", FREEZE)
    write_note(workspace, "web", "no_changes", "Billing is locked on the last two days.")
    return workspace


def files(root):
    return {
        path: path.read_bytes() for path in root.rglob("*") if path.is_file() and "cache" not in path.parts
    }


def offered(request):
    return [each["stamp"] for each in json.loads(request.user)["candidates"]]


def one_lesson(**changes):
    def reply(request):
        lesson = {"path": "", "title": "Freeze", "content": "Wait.", "tags": [], "stamps": offered(request)}
        return {"lessons": [lesson | changes], "skipped": []}

    return reply


def test_a_preview_of_the_sample_finds_one_failure_and_writes_nothing(sample):
    before = files(sample.root)
    report = promote(sample, commit=False, failures=True, procedures=True, since_ms=0)
    (failure,) = report.failures
    assert (failure.agent_id, failure.tool) == ("support-agent", "mcp__helpdesk__update_ticket")
    assert (failure.tasks, failure.sessions, report.procedures) == (4, 3, ())
    signature = "support-agent", failure.tool, "error", "http <n> on <path> too many requests retry"
    assert failure.stamp == f"{failure_subject(*signature)}@1"
    assert {note.name: note.state for note in report.notes} == {
        "name_the_currency": "decided",
        "month_end_freeze": "waiting",
        "no_friday_releases": "unshared",
        "backup_bucket": "unshared",
        "refund_form": "unshared",
    }
    assert files(sample.root) == before


def test_a_rejected_failure_returns_when_its_sessions_double(workspace):
    wiki, proposed = own_wiki(workspace), []
    for first, last in ((0, 3), (3, 4), (4, 7), (7, 8)):
        record_tasks(workspace, map(rejected_push, range(first, last)))
        proposed.append(len(promote(workspace, failures=True).proposals))
        decide(wiki, "reject")
    assert proposed == [1, 1, 0, 1]


def test_nothing_is_proposed_twice_while_it_waits_or_once_it_is_a_lesson(workspace):
    record_tasks(workspace, [rejected_push(n, agent) for n in range(3) for agent in ("ops", "web")])
    promote(workspace, failures=True)
    (proposal,) = read_proposals(own_wiki(workspace))
    assert proposal.evidence.agents == ("ops", "web")
    record_tasks(workspace, [rejected_push(n, agent) for n in range(3, 9) for agent in ("ops", "third")])
    assert {each.state for each in promote(workspace, failures=True).failures} == {"waiting"}
    decide(own_wiki(workspace), "approve")
    assert promote(workspace, failures=True).proposals == ()
    assert os.listdir(workspace.root / "docs") == ["a.md"]


def test_a_lesson_with_no_fix_is_updated_once_one_is_found(workspace):
    wiki, failed = own_wiki(workspace), bad("sync", "lease expired", id=1)
    record_tasks(workspace, [task(n, "Sync", failed) for n in range(3)])
    promote(workspace, failures=True)
    decide(wiki, "approve")
    record_tasks(workspace, [task(n, "Sync", failed, ok("renew"), ok("sync", id=1)) for n in (3, 4)])
    assert [each.updates for each in promote(workspace, failures=True).proposals] == [True]
    (text,) = [each.article.content for each in read_proposals(wiki) if each.status == "pending"]
    assert "1. Call `renew`." in text and "No recorded run" not in text


def test_a_run_that_failed_before_any_tool_is_shown_as_a_run(workspace):
    record_tasks(workspace, [task(n, "Sync", status="timeout", error="no reply") for n in range(3)])
    promote(workspace, failures=True)
    (item,) = review.items(own_wiki(workspace))
    assert item.evidence[1].startswith('The run failed with "no reply"')


def test_what_agentx_rejected_under_its_own_class_is_not_offered(workspace):
    error = "HTTP 404 on /tickets/7"
    record_tasks(
        workspace, [task(n, "Close", bad("close", error), status="error", source="agentx") for n in range(3)]
    )
    stamp = failure_subject("ops", "close", "error", agentx_class(error)) + "@2"
    record_stamps(own_wiki(workspace), [StampRecord(stamp=stamp, decision="rejected")])
    report = promote(workspace, failures=True)
    assert (report.failures[0].state, report.proposals) == ("decided", ())


def test_old_failures_and_other_agents_traces_are_left_out(workspace, monkeypatch):
    old = int(time.time() * 1000) - 8 * 86_400_000
    record_tasks(workspace, [rejected_push(n).model_copy(update={"started_at": old}) for n in range(3)])
    assert promote(workspace, commit=False, failures=True, procedures=True).failures == ()
    assert promote(workspace, commit=False, failures=True, since_ms=0).failures
    monkeypatch.setenv("AGENTX_AGENT_ID", "web")
    write_note(workspace, "ops", "freeze", FREEZE)
    report = promote(workspace, commit=False, failures=True, since_ms=0)
    assert (report.failed_tasks, report.notes_read) == (0, 0)
    with pytest.raises(UsageError, match="is for people"):
        promote(workspace, agent="ops")


def test_with_no_model_shared_notes_are_proposed_as_they_are(workspace):
    wiki = own_wiki(workspace)
    for agent, ending in (("ops", " Ask ana@mail.example."), ("web", "")):
        write_note(workspace, agent, f"freeze_{agent}", FREEZE + ending)
        write_note(workspace, agent, "leave", "Priya is on sick leave until March.")
        write_note(workspace, agent, "tone", "Short answers.", type="user")
    write_note(workspace, "ops", "setup", "Dumps land in the cold bucket.")
    write_note(workspace, "web", "setup", "Fonts are served from the edge.")
    report = promote(workspace, types=("project", "user"))
    (proposal,) = read_proposals(wiki)
    assert (proposal.article.content, report.personal_notes) == (f"{FREEZE} Ask <email>.\n\n{FREEZE}", 4)
    assert [record.decision for record in read_stamps(wiki)] == ["proposed", "proposed"]

    decide(wiki, "approve", text=f"{proposal.article.content}\n\nAdded by hand.")
    write_note(workspace, "ops", "freeze_ops", FREEZE + " Tax too.", updated="2026-10-05T00:00:00.000Z")
    assert [each.path for each in promote(workspace).proposals] == [proposal.article.path]
    assert read_proposals(wiki)[-1].article.content == f"{FREEZE}\n\nAdded by hand.\n\n{FREEZE} Tax too."


def test_the_judge_merges_notes_and_is_not_asked_twice(judged, model):
    model.script = one_lesson(content="Wait, or ask ana@mail.example in /home/ana/x.", title="../../Freeze")
    assert (promote(judged, commit=False).offered, model.requests) == (2, [])
    promote(judged)
    promote(judged)
    (proposal,) = read_proposals(own_wiki(judged))
    assert (proposal.article.path, proposal.article.content) == (
        "patterns/freeze.md",
        "Wait, or ask <email> in ~/x.",
    )
    assert (proposal.evidence.agents, len(model.requests)) == (("ops", "web"), 1)


@pytest.mark.parametrize("named", [{"path": "patterns/month.md"}, {"title": "month end freeze"}])
def test_the_judge_updates_a_lesson_instead_of_making_a_twin(judged, model, named):
    write_lesson(own_wiki(judged), "month", "Month end freeze", "Plans wait.")
    write_lesson(own_wiki(judged), "own", "Month end freeze plan", "plum-otter", access="private")
    model.script = one_lesson(**named)
    assert [(each.path, each.updates) for each in promote(judged).proposals] == [("patterns/month.md", True)]
    assert "Plans wait." in model.requests[0].user and "plum-otter" not in model.requests[0].user


@pytest.mark.parametrize(
    "reply",
    [
        one_lesson(stamps=["memory:ops/project_invented@1"]),
        one_lesson(path="../../docs/a.md"),
        one_lesson(path="agents/ops/graph/a.md"),
        one_lesson(content="Use postgres://app:made-up-pw9@db.example/x"),
        one_lesson(content=" "),
        {"lessons": [], "skipped": []},
    ],
)
def test_a_bad_judgement_proposes_and_stamps_nothing(judged, model, reply):
    model.queue(reply)
    report = promote(judged)
    assert (report.failed, report.proposals, read_stamps(own_wiki(judged))) == (2, (), [])
    assert report.warnings and "made-up-pw9" not in str(report)


def test_a_failed_batch_alone_is_taken_again(judged, model):
    model.script = lambda request: {
        "lessons": [],
        "skipped": [{"stamp": s, "reason": "No."} for s in offered(request)],
    }
    model.queue(cut_off())
    first, second = promote(judged, budget=1), promote(judged, budget=1)
    assert [(first.failed, first.skipped), (second.failed, second.skipped)] == [(1, 1), (0, 1)]
    assert [offered(request) for request in model.requests[2:]] == [offered(model.requests[0])]


def test_the_limit_leaves_the_rest_for_later(judged, model):
    model.script = one_lesson()
    report = promote(judged, limit=1)
    assert (report.offered, report.left, len(offered(model.requests[0]))) == (1, 1, 1)


def test_runs_at_once_propose_once(judged, model):
    model.script, model.delay = one_lesson(), 0.2
    with ThreadPoolExecutor() as pool:
        reports = list(pool.map(promote, [judged] * 4))
    assert sum(len(report.proposals) for report in reports) == len(read_proposals(own_wiki(judged))) == 1


def test_a_run_killed_before_it_stamps_doubles_nothing(workspace):
    for agent in ("ops", "web"):
        write_note(workspace, agent, "freeze", FREEZE)

    def killed():
        filing.record_stamps = lambda *_: os.kill(os.getpid(), signal.SIGKILL)
        promote(workspace)

    wiki = own_wiki(workspace)
    assert (status_of(start_child(killed)), read_stamps(wiki)) == (-signal.SIGKILL, [])
    assert promote(workspace).proposals == ()
    assert (len(read_proposals(wiki)), len(read_stamps(wiki))) == (1, 2)


def test_the_command_exits_1_when_a_batch_fails(judged, model, cli):
    model.queue(cut_off())
    result = cli("wiki", "promote", "--commit", "--via", "ops", cwd=judged.root)
    assert result.returncode == 1
    assert "Notes: 2 read, 2 due" in result.stdout and "2 candidates got no verdict" in result.stderr


def test_the_loop_closes(workspace, cli):
    def command(*arguments):
        result = cli("wiki", *arguments, cwd=workspace.root)
        assert result.returncode == 0, result.stderr
        return json.loads(result.stdout) if "--json" in arguments else None

    def context(message="", **failure):
        return build_context(wiki, Request("web", message, **failure)).text

    wiki, fix = own_wiki(workspace), "git pull --rebase"
    record_tasks(workspace, map(rejected_push, range(3)))
    report = command("promote", "--failures", "--commit", "--json")
    (failure,), (proposal,) = report["failures"], report["proposals"]
    assert {"agentId": "ops", "tool": "Bash", "sessions": 3, "tasks": 3}.items() <= failure.items()
    assert fix not in context("Push my branch")

    command("proposals", "approve", proposal["id"])
    answer = command("query", "What works when git push is rejected?", "--json")
    assert {each["path"] for each in answer["citations"]} == {f"@shared/{proposal['path']}"}
    assert fix in context("Push my branch")
    assert fix in context(failed_tool="Bash", error=rejected_push("new").steps[0].error)
    assert fix not in context("git push", failed_tool="Bash", error="fatal: no remote") + context(
        "Book lunch"
    )

    propose(wiki, Article(path=proposal["path"], title="Push"), Evidence(), kind="retirement")
    decide(wiki, "approve")
    assert fix not in context("Push my branch")
    assert promote(workspace, failures=True).proposals == ()
