"""Reading tasks back, with their steps. These check no access: that is the caller's to do."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from agentx_core.analytics.connection import connect, fetch
from agentx_core.analytics.engine import Connection, reading
from agentx_core.analytics.sqltext import load_sql
from agentx_core.workspace import Workspace
from agentx_models.traces import TaskTrace


def read_tasks(
    workspace: Workspace, *, since_ms: int | None = None, agent: str | None = None, path: Path | None = None
) -> Iterator[TaskTrace]:
    """Streamed, oldest first."""
    with connect(workspace, path, only=["raw.tasks"]) as connection:
        yield from _select_tasks(connection, since=since_ms, agent=agent)


def find_task(workspace: Workspace, task_id: str, path: Path | None = None) -> TaskTrace | None:
    with connect(workspace, path, only=["raw.tasks"]) as connection:
        return next(_select_tasks(connection, id=task_id), None)


def ids_starting(workspace: Workspace, start: str, agent: str | None, path: Path | None = None) -> list[str]:
    """At most two, which is enough to tell whether `start` names one task."""
    with connect(workspace, path, only=["raw.tasks"]) as connection:
        found = fetch(connection, load_sql("id_starts"), {"start": start, "agent": agent})
    return [row["task_id"] for row in found]


def _select_tasks(
    connection: Connection, *, since: int | None = None, agent: str | None = None, id: str | None = None
) -> Iterator[TaskTrace]:
    def first_rows() -> list[tuple[Any, ...]]:
        # The sort has read every file before it yields a row, so no compaction can break the rest.
        values = {"since": since, "agent": agent, "id": id}
        return connection.execute(load_sql("traces"), values).fetchmany(500)

    rows = reading(first_rows)
    names = [column[0] for column in connection.description]
    while rows:
        for row in rows:
            yield TaskTrace.model_validate({n: v for n, v in zip(names, row, strict=True) if v is not None})
        rows = connection.fetchmany(500)
