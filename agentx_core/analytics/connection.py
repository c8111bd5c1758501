"""The connection that our own commands use: in memory, so that no analyst's open file is in its way."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from agentx_core.analytics.agentx_cache import cached_traces
from agentx_core.analytics.agentx_db import find_database
from agentx_core.analytics.engine import Connection, open_engine, reading
from agentx_core.analytics.preparing import prepare
from agentx_core.analytics.sources import no_rows, parquet_rows, pattern, stored_rows
from agentx_core.analytics.store import Store
from agentx_core.analytics.tables import TABLES, TASKS
from agentx_core.analytics.upkeep import compact_if_large
from agentx_core.analytics.views import definitions, needed_for
from agentx_core.errors import AgentxError
from agentx_core.workspace import Workspace


def connect(
    workspace: Workspace, path: Path | None = None, *, only: Collection[str] | None = None
) -> Connection:
    """The views over the workspace's store and its `db.sqlite`, or over the database at `path` alone.

    Close it, or use it in `with`. A query that meets a compaction fails, so run it by `fetch` or `reading`.
    Naming the views and macros that it needs in `only` saves defining the others.
    """
    store = Store(workspace)
    file = find_database(workspace, path) if "raw.tasks" in needed_for(only) else None
    theirs = [pattern(each) for each in cached_traces(workspace, file, named=bool(path))] if file else []
    if path is None and store.exists():
        # A store that is read-only, or that another command is compacting, is read as it is.
        with suppress(AgentxError):
            prepare(store)
            compact_if_large(store)
        sources = {table.name: stored_rows(store, table, theirs) for table in TABLES}
    else:
        sources = {table.name: no_rows(table) for table in TABLES} | {"tasks": parquet_rows(TASKS, theirs)}
    connection = open_engine()
    reading(lambda: connection.execute(";\n".join(definitions(sources, only))))
    return connection


def fetch(connection: Connection, sql: str, values: Mapping[str, Any] | None = None) -> list[dict[str, Any]]:
    """The rows of a report of ours. `values` are for its `$names`."""

    def run() -> list[dict[str, Any]]:
        result = connection.execute(sql, values)
        names = [column[0] for column in result.description]
        return [dict(zip(names, row, strict=True)) for row in result.fetchall()]

    return reading(run)
