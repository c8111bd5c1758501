"""`wiki feedback`, and how ratings and weak matches reach `wiki gaps`."""

import json
import re
import stat

import duckdb
import pyarrow.parquet as pq
import pytest

from agentx_core.analytics.compaction import compact_spool
from agentx_core.analytics.store import Store
from agentx_core.analytics.tables import QUERIES
from agentx_core.analytics.upkeep import ready_database
from flows import query
from tests.support.asking import ask
from tests.support.trace_store import rows, stored_bytes

PAGES = {
    "backups.md": "# Backups\n\nBackups are kept for 35 days.\n",
    "rota.md": "# Rota\n\nThe rota changes on Mondays.\n",
    "deal.md": "---\naccess: private\nowner: ops\n---\n# Takeover\n\nThe takeover target is Zephyrcorp.\n",
}
BACKUPS = "How long are backups kept?"


@pytest.fixture
def workspace(make_workspace):
    return make_workspace(PAGES)


@pytest.fixture
def run_wiki(cli, workspace):
    return lambda *arguments, **env: cli("wiki", *arguments, cwd=workspace.root, env=env)


@pytest.fixture
def list_gaps(run_wiki):
    return lambda: json.loads(run_wiki("gaps", "--json").stdout)


def override_match(monkeypatch, match):
    compose = query.compose
    monkeypatch.setattr(query, "compose", lambda *args: compose(*args).model_copy(update={"match": match}))


def test_follow_up_and_feedback_without_settings(agentx, tmp_path):
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs/backups.md").write_text(PAGES["backups.md"])
    first = agentx("wiki", "query", BACKUPS, "--dir", "docs")
    answer_id = re.search(r"Answer id (\w+): continue with --follow-up", first.stderr)[1]

    second = agentx("wiki", "query", "Where are they kept?", "--follow-up", answer_id, "--dir", "docs")

    assert second.stdout.startswith("Understood as: Where are backups kept?\n")
    assert agentx("wiki", "feedback", answer_id, "--wrong", "--expected", "backups.md").returncode == 0
    assert "wrong" in agentx("wiki", "gaps", "--dir", "docs").stdout


def test_wrong_answer_is_a_gap_until_the_evidence_changes(workspace, run_wiki, list_gaps, monkeypatch):
    override_match(monkeypatch, "strong")
    answer = ask(workspace, BACKUPS)
    assert list_gaps() == []

    run_wiki("feedback", answer.id, "--wrong", "--note", "See postgres://app:made-up-pw9@db/x")
    [gap] = list_gaps()
    assert (gap["reason"], gap["answerId"], len(gap["notes"])) == ("wrong", answer.id, 1)
    assert b"made-up" not in stored_bytes(workspace)

    ask(workspace, BACKUPS)
    assert rows(workspace, "SELECT times, reason FROM unanswered_questions") == [(2, "wrong")]
    (workspace.root / "docs/backups.md").write_text("# Backups\n\nBackups are kept for 140 days.\n")
    ask(workspace, BACKUPS)
    assert list_gaps() == []


def test_weak_answer_is_a_gap_until_rated_right(workspace, run_wiki, list_gaps, monkeypatch):
    override_match(monkeypatch, "weak")
    answer = ask(workspace, BACKUPS)
    assert [gap["reason"] for gap in list_gaps()] == ["weak"]
    run_wiki("feedback", answer.id, "--wrong")
    compact_spool(workspace)
    run_wiki("feedback", answer.id, "--right")
    assert list_gaps() == []
    assert rows(workspace, "SELECT match, feedback FROM queries") == [("weak", "right")]


def test_open_database_sees_the_first_rating(workspace, run_wiki):
    answer = ask(workspace, BACKUPS)
    with duckdb.connect(ready_database(workspace), read_only=True) as connection:
        run_wiki("feedback", answer.id, "--wrong")
        assert connection.sql("SELECT feedback FROM queries").fetchall() == [("wrong",)]
    compact_spool(workspace)
    with duckdb.connect(ready_database(workspace), read_only=True) as connection:
        assert connection.sql("SELECT feedback FROM queries").fetchall() == [("wrong",)]


def test_gaps_group_paraphrases_and_keep_near_misses_apart(workspace, list_gaps):
    for question in (
        "How do I delete my account?",
        "How can I remove my account?",
        "How do I create an account?",
    ):
        ask(workspace, question)
    assert [sorted(gap["wordings"]) for gap in list_gaps()] == [
        ["How can I remove my account?", "How do I delete my account?"],
        ["How do I create an account?"],
    ]


def test_parquet_without_the_added_columns_is_read_and_compacted(workspace, monkeypatch):
    override_match(monkeypatch, "weak")
    ask(workspace, BACKUPS)
    compact_spool(workspace)
    for path in Store(workspace).months(QUERIES).glob("*.parquet"):
        pq.write_table(pq.read_table(path).drop(["match", "previous_query_id", "evidence_hash"]), path)
    ask(workspace, BACKUPS)
    sql = "SELECT match FROM queries ORDER BY started_at"
    assert rows(workspace, sql) == [(None,), ("weak",)]
    compact_spool(workspace)
    assert rows(workspace, sql) == [(None,), ("weak",)]


def test_export_merges_cases_that_eval_reads(workspace, run_wiki):
    assert "no case to export" in run_wiki("feedback", "--export", "cases.json").stderr
    right, wrong, skipped = (
        ask(workspace, text) for text in (BACKUPS, "When does the rota change?", "Zebras?")
    )
    run_wiki("feedback", right.id, "--right")
    run_wiki("feedback", wrong.id, "--wrong", "--expected", "rota.md")
    run_wiki("feedback", skipped.id, "--wrong")

    result = run_wiki("feedback", "--export", "cases.json", "--json")

    path = workspace.root / "cases.json"
    assert json.loads(result.stdout) == {"file": "cases.json", "exported": 2, "skipped": 1}
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert json.loads(run_wiki("eval", "--cases", path, "--json").stdout)["recallAt3"] == 1
    document = json.loads(path.read_text())
    path.write_text(json.dumps({"floor": 0.9, "cases": [{"query": "manual"}, *document["cases"]]}))
    run_wiki("feedback", right.id, "--wrong")
    run_wiki("feedback", "--export", path)
    document = json.loads(path.read_text())
    assert document["floor"] == 0.9
    assert [case["query"] for case in document["cases"]] == ["manual", "When does the rota change?"]
    assert "left unchanged" in run_wiki("feedback", "--export", "agentx.json").stderr
    assert "no case" in run_wiki("feedback", "--export", "other.json", AGENTX_AGENT_ID="sales").stderr


@pytest.mark.parametrize("command", [("feedback", "--right"), ("query", "Where?", "--follow-up")])
def test_other_askers_id_fails_like_a_missing_id(workspace, run_wiki, command):
    answer = ask(workspace, "What is the takeover target?", agent="ops")
    foreign, missing = (
        run_wiki(*command, answer_id, AGENTX_AGENT_ID="sales") for answer_id in (answer.id, "0" * 16)
    )
    assert (foreign.returncode, foreign.stderr) == (missing.returncode, missing.stderr)
    assert foreign.returncode == 1 and "No stored answer of yours" in foreign.stderr


def test_follow_up_of_a_private_query_requires_private(workspace, agentx, run_wiki):
    result = agentx(
        "wiki", "query", "What is the takeover target?", "--private", "--json", cwd=workspace.root
    )
    answer_id = json.loads(result.stdout)["id"]
    assert "Add --private" in run_wiki("query", "Who owns it?", "--follow-up", answer_id).stderr
    assert run_wiki("feedback", answer_id, "--right").returncode == 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((), "needs the answer's id and a verdict"),
        (("--right", "--wrong"), "do not go together"),
        (("--right", "--export", "cases.json"), "do not go together"),
        (("--wrong", "--expected", "deal.md"), "not a page that you can read"),
        (("--wrong", "--note", "x" * 2001), "limit of 2,000"),
    ],
)
def test_invalid_arguments_are_rejected(workspace, run_wiki, arguments, message):
    result = run_wiki("feedback", ask(workspace, BACKUPS).id, *arguments)
    assert result.returncode == 2 and message in result.stderr


def test_gaps_show_a_note_only_to_callers_who_can_load_the_answer(workspace, run_wiki):
    def list_notes(*arguments, **env):
        [gap] = json.loads(run_wiki("gaps", "--json", *arguments, **env).stdout)
        return gap["notes"]

    answer = json.loads(
        run_wiki("query", "What is the takeover target?", "--json", AGENTX_AGENT_ID="ops").stdout
    )
    run_wiki("feedback", answer["id"], "--wrong", "--note", "Not Zephyrcorp", AGENTX_AGENT_ID="ops")
    assert list_notes(AGENTX_AGENT_ID="ops") == ["Not Zephyrcorp"]
    assert list_notes() == []
    assert list_notes("--agent", "ops") == ["Not Zephyrcorp"]
