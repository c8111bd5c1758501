"""Readying the store for readers: every pattern in a view must match a file, and no swap be half done."""

from pathlib import Path

from agentx_core.analytics import swap
from agentx_core.analytics.sources import no_rows
from agentx_core.analytics.spool import current_file
from agentx_core.analytics.store import EMPTY, Store, files_in, size_of
from agentx_core.analytics.tables import FEEDBACK, TABLES, TASKS, Table


def prepare(store: Store) -> None:
    """Quick, and writes nothing, when all is in place."""
    with store.writing():
        spools = all(files_in(store.spool(table), ".jsonl") for table in TABLES)
        if spools and swap.is_settled(store) and not _missing(store):
            return
        store.create()
        with store.lock("swap", swap.WAIT_SECONDS):
            for table in TABLES:
                with store.lock(table.name, swap.WAIT_SECONDS):
                    current_file(store, table)
            if missing := _missing(store):
                _write_empty(missing)
            swap.finish(store)


def _missing(store: Store) -> dict[Path, Table]:
    # The feedback table gets its file with its first row, so that reading an older store adds none.
    has_feedback = size_of(files_in(store.spool(FEEDBACK), ".jsonl")) > 0
    tables = [table for table in TABLES if table is not FEEDBACK or has_feedback]
    wanted = {store.agentx / EMPTY: TASKS, **{store.months(table) / EMPTY: table for table in tables}}
    return {path: table for path, table in wanted.items() if not path.exists()}


def _write_empty(files: dict[Path, Table]) -> None:
    from agentx_core.analytics.engine import open_engine
    from agentx_core.analytics.parquet import arrow_rows, write_parquet

    with open_engine() as connection:
        for path, table in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            write_parquet(path.with_suffix(".tmp"), arrow_rows(connection, no_rows(table)))
            path.with_suffix(".tmp").replace(path)
