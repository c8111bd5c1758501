import os
import re
import shutil
import subprocess
import sys
import time
from datetime import UTC, date, datetime
from typing import get_args

import duckdb
import pyarrow.parquet as pq
import pytest

from agentx_core.analytics import compaction, retention, upkeep, views
from agentx_core.analytics.compaction import compact_spool
from agentx_core.analytics.connection import connect, fetch
from agentx_core.analytics.months import month_of
from agentx_core.analytics.retention import drop_expired, prune_sessions
from agentx_core.analytics.spool import record_tasks
from agentx_core.analytics.store import Store, files_in, size_of
from agentx_core.analytics.tables import TASKS
from agentx_core.analytics.traces import find_task, read_tasks
from agentx_core.analytics.upkeep import keep_up, ready_database
from agentx_core.context.given import record_given, sessions_dir
from agentx_core.errors import AgentxError
from agentx_core.lessons.signatures import SIGNATURES_VERSION
from agentx_core.workspace import open_workspace
from agentx_models.reads import FailedRead
from agentx_models.traces import LaterPrompt, Step
from tests.support.trace_store import DAY, START, rows, stored_bytes, task


def test_a_trace_comes_back_as_it_was_from_the_spool_and_from_parquet(make_workspace):
    workspace = make_workspace()
    step = Step(seq=0, tool="Bash", status="error", input="ls", error="nö", started_at=START, duration_ms=4)
    full = task(
        "a", message="請求書\n'x'", lessons=("wiki",), withheld=("fact:1",), steps=(step,), reward=0.5
    )
    traces = [task("b", -1, lessons=()), full, task("c", 1, agent_id="support")]
    record_tasks(workspace, reversed(traces))
    assert list(read_tasks(workspace)) == traces
    assert compact_spool(workspace) == 3
    assert list(read_tasks(workspace)) == traces
    assert list(read_tasks(workspace, since_ms=START, agent="ops")) == [full]
    assert find_task(workspace, "nope") is None


def test_later_prompts_are_stored_beside_files_that_lack_the_column(make_workspace):
    record_tasks(workspace := make_workspace(), old_traces := [task("a"), task("b", 45)])
    compact_spool(workspace)
    store = Store(workspace)
    for path in (*store.months(TASKS).glob("*.parquet"), *store.agentx.glob("*.parquet")):
        pq.write_table(pq.read_table(path).drop_columns(["later_prompts"]), path)
    assert list(read_tasks(workspace)) == old_traces
    prompts = (LaterPrompt(text="Book it", preceding_step_count=2),)
    new_traces = [task("c", 46, later_prompts=prompts), task("d", 47, later_prompts=())]
    record_tasks(workspace, new_traces)
    assert list(read_tasks(workspace)) == old_traces + new_traces
    compact_spool(workspace)
    assert list(read_tasks(workspace)) == old_traces + new_traces


def test_the_last_row_wins_even_with_an_earlier_start(make_workspace):
    workspace, shown = make_workspace(), "SELECT task_id, message FROM tasks ORDER BY 1"
    record_tasks(workspace, [task("a", 45, message="one"), task("b", 45), task("a", 44, message="two")])
    assert rows(workspace, shown) == [("a", "two"), ("b", "")]
    compact_spool(workspace)
    record_tasks(workspace, [task("a", 1, message="three")])
    assert rows(workspace, shown) == [("a", "three"), ("b", "")]
    compact_spool(workspace)
    assert rows(workspace, shown) == [("a", "three"), ("b", "")]
    months = [month_of(file) for file in Store(workspace).month_files(TASKS)]
    assert months == ["2026-09", "2026-11"]


def test_batches_and_full_files_keep_the_last_row(make_workspace, monkeypatch):
    monkeypatch.setattr("agentx_core.analytics.spool._FILE_BYTES", 1)
    monkeypatch.setattr(compaction, "_BATCH_BYTES", 1)
    monkeypatch.setattr(compaction, "_FULL_FILE_BYTES", 1)
    workspace = make_workspace()
    for turn in range(3):
        record_tasks(workspace, [task("a", turns=turn), task(turn)])
    compact_spool(workspace)
    assert rows(workspace, "SELECT count(*), sum(turns) FROM tasks") == [(4, 2)]


def test_odd_rows_are_kept_and_a_torn_line_eats_nothing(make_workspace):
    workspace = make_workspace()
    record_tasks(workspace, [task("first")])
    with files_in(Store(workspace).spool(TASKS))[0].open("ab") as file:
        file.write(b'{"place":9,"task_id":"torn","message":"\xe8\xab')
    huge = tuple(Step(seq=n, tool="Read", status="ok", output="é" * 7000) for n in range(600))
    odd = task("odd", message="a\ud800\0b", started_at=10**18, input_tokens=10**30, cost_usd=float("nan"))
    record_tasks(workspace, [odd, task("huge", steps=huge)])
    expected = [("first", "", 0), ("huge", "", 600), ("odd", "a?\0b", 0)]
    assert rows(workspace, "SELECT task_id, message, tool_calls FROM tasks ORDER BY 1") == expected
    assert compact_spool(workspace) == 3


def test_secrets_are_masked_and_the_files_are_private(make_workspace):
    workspace, secret = make_workspace(), "postgres://app:made-up-pw9@db.example/x"
    step = Step(seq=0, tool="Bash", status="error", input=f"psql {secret}", error=f"cannot reach {secret}")
    harmless = "Rotate the token monthly at 9fceb02d0ae598e95dc970b74767f19372d61af8"
    record_tasks(
        workspace, [task("a", message=secret, error=secret, steps=(step,)), task("b", message=harmless)]
    )
    assert b"made-up" not in stored_bytes(workspace) and b"db.example" in stored_bytes(workspace)
    compact_spool(workspace)
    assert b"made-up" not in stored_bytes(workspace)
    assert find_task(workspace, "b").message == harmless
    store = Store(workspace)
    kept = [
        store.root,
        ready_database(workspace),
        *store.root.rglob("*.jsonl"),
        *store.root.rglob("*.parquet"),
    ]
    assert not [path for path in kept if path.stat().st_mode & 0o077]


def test_a_failure_to_write_is_a_sentence(make_workspace):
    workspace = make_workspace()
    (workspace.root / ".agentx").write_text("in the way")
    with pytest.raises(AgentxError, match=r"The trace store .* cannot be written"):
        record_tasks(workspace, [task("a")])
    keep_up(workspace)
    assert rows(workspace, "SELECT count(*) FROM tasks") == [(0,)]


def test_a_store_that_cannot_be_written_is_still_read(make_workspace):
    workspace = make_workspace()
    record_tasks(workspace, [task("a")])
    (Store(workspace).root / "swap.lock").mkdir()
    assert rows(workspace, "SELECT task_id, (SELECT count(*) FROM queries) FROM tasks") == [("a", 0)]


def test_a_damaged_file_is_named_and_left_alone(make_workspace):
    workspace = make_workspace()
    record_tasks(workspace, [task("a")])
    compact_spool(workspace)
    [file] = Store(workspace).month_files(TASKS)
    file.write_bytes(b"not Parquet at all")
    record_tasks(workspace, [task("b")])
    for work in (lambda: rows(workspace, "FROM tasks"), lambda: compact_spool(workspace)):
        with pytest.raises(AgentxError, match=file.name):
            work()
    file.unlink()
    assert rows(workspace, "SELECT task_id FROM tasks") == [("b",)]


def test_writing_and_idle_upkeep_load_neither_duckdb_nor_pyarrow(make_workspace):
    workspace = make_workspace()
    keep_up(workspace)
    code = (
        "import sys; from agentx_core.analytics import recording, spool, upkeep;"
        "from agentx_core.workspace import open_workspace; from agentx_models.traces import TaskTrace;"
        "trace = TaskTrace(task_id='a', agent_id='b', session_id='c',"
        " source='api', status='ok', started_at=1);"
        "spool.record_tasks(open_workspace(), [trace]); upkeep.keep_up(open_workspace());"
        "print({'duckdb', 'pyarrow', 'prefect'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], cwd=workspace.root, text=True) == "set()\n"


def test_a_large_spool_is_compacted_by_the_next_reader(make_workspace, monkeypatch):
    monkeypatch.setattr(upkeep, "LARGE_SPOOL_BYTES", 2000)
    workspace = make_workspace()
    record_tasks(workspace, map(task, range(50)))
    assert rows(workspace, "SELECT count(*) FROM tasks") == [(50,)]
    assert size_of(files_in(Store(workspace).spool(TASKS))) == 0


def test_retention_drops_old_days_and_old_session_files(make_workspace):
    workspace = make_workspace(config={"wiki": {"analytics": {"retentionDays": 7}}})
    now = int(time.time() * 1000)
    record_tasks(workspace, [task(age, started_at=now - age * DAY) for age in (0, 6, 9, 400)])
    record_given(workspace, "ops", "old", ())
    [old] = files_in(sessions_dir(workspace))
    os.utime(old, (0, time.time() - 9 * 86_400))
    record_given(workspace, "ops", "new", ())
    compact_spool(workspace)
    assert (drop_expired(workspace), prune_sessions(workspace)) == (2, 1)
    assert rows(workspace, "SELECT task_id FROM tasks ORDER BY 1") == [("0",), ("6",)]
    assert len(files_in(sessions_dir(workspace))) == 1 and not old.exists()
    assert drop_expired(make_workspace()) == 0


def test_retention_cuts_a_month_at_the_day(make_workspace, monkeypatch):
    monkeypatch.setattr(retention, "subtract_days", lambda days: date(2026, 10, 3))
    workspace = make_workspace(config={"wiki": {"analytics": {"retentionDays": 7}}})
    midnight = int(datetime(2026, 10, 3, tzinfo=UTC).timestamp() * 1000)
    record_tasks(workspace, [task(ms, started_at=midnight + ms) for ms in (-9 * DAY, -1, 0, 40 * DAY)])
    compact_spool(workspace)
    assert (drop_expired(workspace), drop_expired(workspace)) == (2, 0)
    assert rows(workspace, "SELECT task_id::BIGINT FROM tasks ORDER BY 1") == [(0,), (40 * DAY,)]


def test_a_row_has_its_tools_and_the_version_of_its_signatures(make_workspace):
    workspace = make_workspace()
    steps = [Step(seq=seq, tool=tool, status="ok") for seq, tool in enumerate(["Read", "Bash", "Read"])]
    record_tasks(workspace, [task("a", steps=steps)])
    compact_spool(workspace)
    stored = rows(workspace, "SELECT tools, signatures_version FROM raw.tasks")
    assert stored == [(["Bash", "Read"], SIGNATURES_VERSION)]


def test_the_comments_name_every_status():
    named = re.split(", | or ", views.columns_of("live_reads")["status"].rstrip("."))
    assert set(named) == {"ok", *get_args(FailedRead.model_fields["cause"].annotation)}


def test_every_view_and_column_has_a_comment(make_workspace):
    with duckdb.connect() as analyst:
        analyst.execute(f"ATTACH '{ready_database(make_workspace())}' AS other (READ_ONLY)")
        ours = "WHERE database_name = 'other' AND schema_name = 'main'"
        named = dict(analyst.sql(f"SELECT view_name, comment FROM duckdb_views() {ours}").fetchall())
        assert set(named) == set(views.VIEWS) and all(named.values())
        for view in named:
            names = analyst.sql(f"FROM other.{view}").columns
            listed = f"SELECT column_name, comment FROM duckdb_columns() {ours} AND table_name = '{view}'"
            assert dict(analyst.sql(listed).fetchall()) == views.columns_of(view)
            assert names == list(views.columns_of(view))


def test_the_views_follow_a_copied_folder_and_keep_the_analysts_tables(make_workspace, tmp_path):
    workspace = make_workspace()
    record_tasks(workspace, [task("a")])
    compact_spool(workspace)
    with duckdb.connect(ready_database(workspace)) as analyst:
        analyst.execute("CREATE TABLE mine AS SELECT 1 AS x")
    copy = open_workspace(shutil.copytree(workspace.root, tmp_path / "it's [a] co*py {x}" / "day=1"))
    record_tasks(copy, [task("b")])
    with duckdb.connect(Store(copy).database) as analyst:
        for view in views.VIEWS:
            with pytest.raises(duckdb.Error, match="This is a copy of"):
                analyst.sql(f"FROM {view} LIMIT 1").fetchall()
    keep_up(copy)
    with duckdb.connect(Store(copy).database) as analyst:
        assert analyst.sql("SELECT count(*), any_value(x) FROM tasks, mine").fetchall() == [(2, 1)]
    assert rows(workspace, "SELECT count(*) FROM tasks") == [(1,)]


def test_no_extension_is_installed_or_loaded_on_demand(make_workspace):
    with connect(make_workspace()) as connection:
        found = fetch(
            connection, "SELECT value FROM duckdb_settings() WHERE name LIKE 'auto%known_extensions'"
        )
    assert found == [{"value": "false"}] * 2
