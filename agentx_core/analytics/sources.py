"""The SQL that reads the store's files as one table."""

import glob
from collections.abc import Sequence
from pathlib import Path

from agentx_core.analytics.sqltext import literal, load_sql
from agentx_core.analytics.store import Store, files_in
from agentx_core.analytics.tables import TASKS, Table
from agentx_core.errors import AgentxError


def no_rows(table: Table) -> str:
    columns = ", ".join(f'NULL::{kind} AS "{name}"' for name, kind in table.columns.items())
    return f"SELECT {columns} WHERE false"


def parquet_rows(table: Table, patterns: Sequence[str]) -> str:
    if not patterns:
        return no_rows(table)
    # Matching columns by name reads the footer of every file first, so it is on only where it is needed.
    options = "hive_partitioning = false" + ", union_by_name = true" * table.has_added_columns
    return f"FROM read_parquet([{', '.join(patterns)}], {options})"


def spool_rows(table: Table, patterns: Sequence[str]) -> str:
    """The last row of each id."""
    if not patterns:
        return no_rows(table)
    types = {"place": "BIGINT", **table.columns, "started_at": "BIGINT"}
    columns = ", ".join(f"{literal(name)}: {literal(kind)}" for name, kind in types.items())
    return load_sql("spool").format(files=", ".join(patterns), columns=columns, key=table.key)


def stored_rows(store: Store, table: Table, agentx: Sequence[str] = (), check: str = "true") -> str:
    """The spool's rows, then those of the months and of AgentX that they do not replace.

    `check` is SQL that every query runs, and that is true or fails.
    """
    rows = load_sql("newer_first").format(
        newer=spool_rows(table, _matching(store.spool(table), ".jsonl")),
        older=parquet_rows(table, _matching(store.months(table), ".parquet")),
        key=table.key,
    )
    if table is TASKS and agentx:
        rows = load_sql("with_agentx").format(ours=rows, theirs=parquet_rows(table, agentx))
    if not files_in(store.epoch, ".jsonl"):
        return rows
    return load_sql("in_one_epoch").format(epoch=pattern(store.epoch, "*.jsonl"), rows=rows, check=check)


def pattern(path: Path, wildcard: str = "") -> str:
    """A literal that matches this path alone, or `wildcard` inside it."""
    if "\\" in path.as_posix():
        raise AgentxError(
            f"DuckDB cannot read {path}, since the path holds a backslash.", "Rename that folder."
        )
    exact = glob.escape(path.as_posix())
    return literal(f"{exact}/{wildcard}" if wildcard else exact)


def _matching(folder: Path, suffix: str) -> list[str]:
    """A store that could not be readied, since it is read-only, may lack a part."""
    return [pattern(folder, f"*{suffix}")] if files_in(folder, suffix) else []
