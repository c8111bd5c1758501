"""Pages that are missed, confused or out of date."""

import json
import os

from tests.support.asking import ask, claim, live, script
from tests.support.fact_ledgers import record
from tests.support.fake_github import FakeGitHub
from tests.support.model_server import ModelServer
from tests.support.remembering import wiki_in

CACHE = "Which port does the cache listen on?"


def test_a_bad_header_hides_no_body_and_lint_names_its_line(make_workspace, cli):
    titles = {"a.md": "Deploy", "b.md": "Rollback: step two", "c.md": "Restore"}
    pages = {
        path: f"---\ntitle: {title}\n---\nThe heron flies over {path}.\n" for path, title in titles.items()
    }
    root = make_workspace(pages).root
    found = json.loads(cli("wiki", "search", "heron", "--json", cwd=root).stdout)
    assert {hit["path"]: hit["chunks"][0]["lineStart"] for hit in found} == dict.fromkeys(pages, 4)
    linted = cli("wiki", "lint", cwd=root)
    assert linted.returncode == 1 and "b.md:2" in linted.stdout


def test_names_that_differ_in_one_sign_are_each_cited_and_read_by_their_own(make_workspace, cli):
    teams = {"on call.md": "ledger", "on_call.md": "gateway", "on-call.md": "warehouse"}
    workspace = make_workspace({path: f"The {team} pager is with Kim.\n" for path, team in teams.items()})
    for path, team in teams.items():
        citation = ask(workspace, f"Who has the {team} pager?").citations[0]
        assert (citation.path, team in citation.quote) == (path, True)
        assert team in cli("wiki", "read", citation.place, cwd=workspace.root).stdout


def test_an_answer_follows_an_edit_that_keeps_size_and_time_and_a_deletion(make_workspace):
    pages = {"db.md": "\nThe ledger listens on port 7001.\n", "old.md": "The cache listens on port 6000.\n"}
    workspace, question = make_workspace(pages), "Which port does the ledger listen on?"
    assert "7001" in ask(workspace, question).answer and "old.md" in ask(workspace, CACHE).answer
    file = workspace.root / "docs/db.md"
    before = file.stat()
    file.write_text("The ledger listens on port 7002.\n\n")
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    file.with_name("old.md").unlink()

    assert file.stat().st_size == before.st_size and "old.md" not in ask(workspace, CACHE).model_dump_json()
    assert ask(workspace, question).answer == "The ledger listens on port 7002. [db.md:1-1]"


def test_two_false_citations_are_both_dropped_where_a_true_one_is_certain(make_workspace):
    page = "# Pay\n\nSalaries are paid on the 25th.\n\n" + "Ask the office about expenses.\n" * 8
    said = "Salaries are paid on the 25th."
    with ModelServer(script(claim(said, "pay.md:3-3", said))) as model:
        workspace = make_workspace({"pay.md": page}, {"llm": model.config("openai")})
        assert ask(workspace, "When are salaries paid?").confidence == "certain"
        model.script = script(claim(said, "pay.md:40-44", said), claim(said, "pay.md:5-6", said))
        answer = ask(workspace, "When are salaries paid?")
    assert len(answer.trace.dropped) == 2 and answer.confidence == "partial"
    assert [each.place for each in answer.citations] == ["pay.md:3-12"]


def test_the_later_check_and_the_tracker_win_and_without_the_tracker_nothing_is_vouched_for(make_workspace):
    with FakeGitHub() as tracker:
        tracker.issue(42, "The export times out", "closed")
        workspace = make_workspace({"export.md": "The export bug #42 is open.\n"}, live(tracker))
        record(wiki_in(workspace.root), "queue · region: east", checked_at="2020-05-01")
        record(wiki_in(workspace.root), "queue · region: west", checked_at="2020-05-09")
        [citation] = ask(workspace, "Which region is the queue in?").citations
        assert (citation.fact.value, [old.value for old in citation.fact.history]) == ("west", ["east"])
        first = ask(workspace, "Is the export bug #42 open?").answer.split("\n")[0]
        assert "closed" in first and "(live)" in first
        tracker.fail(status=0)
        down = ask(workspace, "Is the export bug #42 open?")
    assert "#42 is open. (unverified" in down.answer and "(live)" not in down.answer
    assert down.confidence == "partial" and down.live_failed
