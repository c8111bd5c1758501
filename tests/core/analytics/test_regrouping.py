"""An upgrade that changes what makes two tasks, or two errors, the same."""

import pytest

from agentx_core.analytics.compaction import compact_spool
from agentx_core.analytics.spool import record_tasks
from agentx_core.analytics.store import Store
from agentx_core.analytics.tables import TASKS
from agentx_core.lessons import signatures
from agentx_models.traces import Step
from tests.support.trace_store import rows, task

OTHER_COLUMNS = "SELECT * EXCLUDE (cluster, failures, signatures_version) FROM raw.tasks ORDER BY task_id"


def failing(task_id, day=0):
    steps = (Step(seq=1, tool="Bash", status="error", error="no space left", started_at=5),)
    return task(task_id, day, message="Ship the build", steps=steps, lessons=("a",))


def upgrade(patch):
    patch.setattr(signatures, "SIGNATURES_VERSION", signatures.SIGNATURES_VERSION + 1)
    patch.setattr(signatures, "error_class", lambda message: message.upper())
    patch.setattr(signatures, "_intent", lambda message: message.upper())


@pytest.fixture
def workspace(make_workspace):
    workspace = make_workspace()
    record_tasks(workspace, [failing("compacted"), failing("another month", 40)])
    compact_spool(workspace)
    record_tasks(workspace, [failing("spooled")])
    return workspace


def test_the_first_report_counts_old_and_new_rows_as_one(workspace, monkeypatch):
    before = rows(workspace, OTHER_COLUMNS)
    upgrade(monkeypatch)
    assert rows(workspace, OTHER_COLUMNS) == before

    files = Store(workspace).month_files(TASKS)
    record_tasks(workspace, [failing("new")])
    assert rows(workspace, "SELECT error_class, tasks FROM recurring_failures") == [("NO SPACE LEFT", 4)]
    assert rows(workspace, "SELECT DISTINCT cluster FROM tasks") == [("unknown:SHIP THE BUILD:shell",)]
    assert Store(workspace).month_files(TASKS) == files


def test_an_older_process_undoes_nothing_and_its_rows_are_caught_up(workspace, monkeypatch):
    classes = "SELECT error_class, count(*) FROM failures GROUP BY ALL ORDER BY ALL"
    with monkeypatch.context() as patch:
        upgrade(patch)
        compact_spool(workspace)
    record_tasks(workspace, [failing("from an old daemon")])
    compact_spool(workspace)
    assert rows(workspace, classes) == [("NO SPACE LEFT", 3), ("no space left", 1)]

    upgrade(monkeypatch)
    compact_spool(workspace)
    assert rows(workspace, classes) == [("NO SPACE LEFT", 4)]
