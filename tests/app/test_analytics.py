import csv
import io
import json
import re
import shutil
from pathlib import Path

import duckdb
import pyarrow.parquet as pq
import pytest

from agentx_core.analytics import views
from agentx_core.analytics.connection import connect
from agentx_core.analytics.recording import record, record_live_read, record_model_call, serving
from agentx_core.analytics.reports import usage
from agentx_core.analytics.spool import record_tasks
from agentx_core.analytics.tables import QUERIES
from agentx_core.analytics.upkeep import ready_database
from agentx_models.calls import ModelCall
from agentx_models.reads import FailedRead, Read
from agentx_models.traces import Step
from tests.support.trace_store import task, with_sample_database

DOCS = Path(__file__).parents[2] / "docs"
FAILED = "01M4DK06V0PZDXARMA1ZPYHTVX"
AGENT = {"AGENTX_AGENT_ID": "ops-agent"}


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    """Shared, since no test here changes a row."""
    sample = Path(__file__).parents[1] / "data" / "agentx-folder"
    workspace = with_sample_database(shutil.copytree(sample, tmp_path_factory.mktemp("traces") / "harbor"))
    step = Step(seq=0, tool="Bash", status="error", input="make\x1b[2J", error="no rule", duration_ms=5)
    ours = task(
        "ours", 99, agent_id="ops-agent", message="=cmd()", lessons=("memory:m", "wiki"), steps=(step,)
    )
    record_tasks(workspace, [ours])
    with serving("q", "ops-agent"):
        asked = {"asker": "person", "question": "Wifi?", "terms": ["wifi"], "confidence": "not-in-wiki"}
        record(workspace, QUERIES, {**asked, "gaps": ["Wifi?"], "stale": [{"page": "a.md", "line": 3}]}, 9)
        record_model_call(
            workspace, ModelCall(purpose="answer", model="m", ms=7, input_tokens=9, cost_usd=0.5)
        )
        record_live_read(workspace, FailedRead(read=Read(kind="fleet"), reason="not listed"), 1)
    return workspace


@pytest.fixture
def run(cli, workspace):
    return lambda *arguments, **more: cli(*arguments, cwd=workspace.root, **more)


def test_trace_list_and_show(run, workspace):
    listed = json.loads(run("trace", "list", "--json", "--status", "error", "--limit", 1).stdout)
    assert [(each["taskId"], each["startedAt"]) for each in listed] == [(FAILED, "2026-10-08T11:05:00.000Z")]
    assert (workspace.root / ".agentx" / "analytics.duckdb").exists()
    shown = run("trace", "show", "ours").stdout
    assert "lessons  memory:m, wiki\n" in shown and "Bash  error  make\n" in shown

    theirs, ours = (json.loads(run("trace", "show", each, "--json").stdout) for each in (FAILED, "ours"))
    assert (theirs["task"]["numTurns"], theirs["task"]["resumeAttempt"]) == (2, 0)
    assert ours["task"]["injectedContext"] == {"memory": ["m"], "procedures": [], "wiki": True}
    assert [step["name"] for step in ours["steps"]] == ["tool_use", "tool_result"]
    assert [set(step) for step in ours["steps"]] == [set(step) for step in theirs["steps"]]


def test_usage_adds_up_tasks_and_model_calls(run):
    def totals(**more):
        found = json.loads(run("usage", "--since", "all", "--json", **more).stdout)
        return [(each["agent"], each["kind"], each["tokens"], each["costUsd"]) for each in found]

    own = ("ops-agent", "tasks", 161_300, None)
    assert totals() == [own, ("ops-agent", "wiki", 9, 0.5), ("support-agent", "tasks", 23_800, None)]
    assert totals(env=AGENT) == [own]
    assert re.search(
        r"\nm +wiki +1 +0 +0 +9 +0 +9 +7 ms +\$0.50", run("usage", "today", "--by", "model").stdout
    )
    assert "is not a time span" in run("usage", "--since", "soon").stderr


def test_usage_by_agent_and_week_tells_unknown_from_zero(make_workspace):
    workspace = make_workspace()
    unsolved = task("b", 1, status="unknown", success=False, reward=0)
    record_tasks(workspace, [task("a", 0, input_tokens=5), unsolved, task("c", 7), task("d", agent_id="web")])
    record_model_call(workspace, ModelCall(purpose="answer", model="says-no-usage", ms=7))
    with connect(workspace) as connection:
        found = usage(connection, workspace, by=["agent", "week"], agent=None, since=None).page()
    assert [r["failed"] for r in found] == [0, 0, 0, 0]
    assert [(r["agent"], str(r["week"]), r["runs"], r["unsolved"], r["tokens"]) for r in found[:3]] == [
        ("ops", "2026-09-21", 2, 1, 5),
        ("ops", "2026-09-28", 1, 0, None),
        ("web", "2026-09-21", 1, 0, None),
    ]
    assert [found[3][key] for key in ("kind", "input_tokens", "output_tokens")] == ["wiki", None, None]


def test_ingest_says_when_the_source_records_no_tokens(cli, make_workspace):
    root = make_workspace().root
    messages = [{"role": "user", "content": "Hello"}, {"role": "assistant", "content": "Hi"}]
    (root / "chat.jsonl").write_text(json.dumps({"agent": "ops", "messages": messages}) + "\n")
    assert re.search(r"Tokens +-  the source records none", cli("ingest", "chat.jsonl", cwd=root).stdout)


def test_the_start_of_an_id_shows_the_task(run):
    assert FAILED in run("trace", "show", FAILED[:12]).stdout
    assert "several tasks" in run("trace", "show", FAILED[:4]).stderr
    assert "has no task" in run("trace", "show", FAILED[:12], env=AGENT).stderr


def test_an_agent_sees_only_its_own(run):
    for refused in (["sql", "FROM tasks"], ["analytics", "path"], ["usage", "--agent", "support-agent"]):
        result = run(*refused, env=AGENT)
        assert (result.returncode, result.stdout) == (2, "") and "is for people" in result.stderr
    listed = run("trace", "list", "--limit", 0, "--path", ".agentx/db.sqlite", env=AGENT).stdout
    assert "ops-agent" in listed and "support-agent" not in listed
    other, missing = (run("trace", "show", each, env=AGENT) for each in (FAILED, "nope"))
    assert other.returncode == 1 and other.stderr.replace(FAILED, "nope") == missing.stderr


def test_formulas_stay_text_in_csv(run):
    texts = ["=cmd()", "+1", "-1", "@a", " =1", "\t1", 'a,"b"\nc']
    sql = f'SELECT unnest([{", ".join(f"$${text}$$" for text in texts)}]) AS "=h", -1 AS n'
    header, *found = csv.reader(io.StringIO(run("sql", sql, "--format", "csv").stdout))
    assert header == ["'=h", "n"]
    assert found == [*([f"'{text}", "-1"] for text in texts[:-1]), [texts[-1], "-1"]]


def test_every_format_holds_every_row(run, tmp_path):
    sql = "CREATE TEMP TABLE t AS FROM range(2500); SELECT range AS a, 'é' AS a, 'nan'::DOUBLE AS b FROM t"
    for ending in ("json", "csv", "parquet", "txt"):
        assert "Wrote 2,500 rows" in run("sql", "-", "--out", tmp_path / f"o.{ending}", input=sql).stderr
    assert json.loads((tmp_path / "o.json").read_text())[-1] == {"a": 2499, "a_1": "é", "b": None}
    assert pq.read_table(tmp_path / "o.parquet").column_names == ["a", "a_1", "b"]
    assert [len((tmp_path / name).read_text().splitlines()) for name in ("o.csv", "o.txt")] == [2501, 2501]

    run("trace", "list", "--status", "timeout", "--out", tmp_path / "o.parquet")
    assert pq.read_table(tmp_path / "o.parquet")["status"].to_pylist() == ["timeout"] * 2
    before = (tmp_path / "o.parquet").read_bytes()
    failing = run("sql", "SELECT error('no') FROM tasks", "--out", tmp_path / "o.parquet")
    assert failing.returncode == 1 and (tmp_path / "o.parquet").read_bytes() == before
    assert not list(tmp_path.glob(".o.*"))


def test_a_mistake_in_sql_is_one_line(run):
    mistakes = {
        "SELEC 1": 'syntax error at or near "SELEC"',
        "SELECT token FROM tasks": 'Did you mean "tokens"?',
        "FROM task": "The views are: tasks, steps",
        "SELECT 'x'::INT": "Could not convert",
        "LOAD json": "loads no DuckDB extension",
        "FROM sqlite_scan('a', 'b')": "needs an extension",
        " ; ": "There is no SQL",
    }
    for sql, said in mistakes.items():
        result = run("sql", sql)
        assert result.returncode and said in result.stderr and result.stderr.count("\n") == 1, result.stderr


def test_the_recipes_on_the_page_each_find_rows(workspace):
    queries = re.findall(r"```sql\n(.*?)```", (DOCS / "analytics.md").read_text(), re.DOTALL)
    assert len(queries) == 11
    with duckdb.connect(ready_database(workspace), read_only=True) as analyst:
        assert [query for query in queries if not analyst.sql(query).fetchall()] == []


def test_the_reference_has_every_view_and_column():
    page = (DOCS / "reference" / "tables.md").read_text()
    for view in views.VIEWS:
        section = page.partition(f"### `{view}`\n")[2].partition("\n#")[0]
        assert views.about(f"views/{view}") in section
        assert dict(re.findall(r"\| `(\w+)` \| [^|]+ \| (.+) \|", section)) == views.columns_of(view)
