"""Keeping the store quick and the analyst's file current. With nothing to do, this loads no DuckDB."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

from agentx_core.analytics import swap
from agentx_core.analytics.agentx_cache import cached_traces
from agentx_core.analytics.agentx_db import Progress, find_database
from agentx_core.analytics.database import ensure_database
from agentx_core.analytics.preparing import prepare
from agentx_core.analytics.store import EMPTY, Store, files_in, size_of
from agentx_core.analytics.tables import TABLES
from agentx_core.errors import AgentxError, Conflict
from agentx_core.lessons import signatures
from agentx_core.workspace import Workspace

LARGE_SPOOL_BYTES = 2 << 20
_MANY_SPOOL_FILES = 200


def keep_up(workspace: Workspace) -> None:
    """For after an ingest, and before a report. What cannot be done now is left for the next time."""
    store = Store(workspace)
    if workspace.config_path is None and not store.exists():
        return
    with suppress(AgentxError, OSError):
        prepare(store)
        for step in (compact_if_large, _show_agentx, ensure_database):
            with suppress(AgentxError):
                step(store)


def ready_database(workspace: Workspace) -> Path:
    """As `keep_up`, but it says what is wrong. Returns the analyst's file."""
    store = Store(workspace)
    prepare(store)
    with suppress(Conflict):
        compact_if_large(store)
        _show_agentx(store)
    ensure_database(store)
    return store.database


def convert_agentx(workspace: Workspace, path: Path | None, progress: Progress) -> None:
    """Do the slow first read of `db.sqlite` now, with progress. The reader says what is wrong."""
    with suppress(AgentxError, OSError):
        if database := find_database(workspace, path):
            cached_traces(workspace, database, named=bool(path), progress=progress)


def compact_if_large(store: Store) -> None:
    """Every query parses the whole spool, so a large one does not wait for the nightly job.

    Nor do rows that an earlier release grouped by other rules.
    """
    files = [file for table in TABLES for file in files_in(store.spool(table), ".jsonl")]
    is_large = len(files) >= _MANY_SPOOL_FILES or size_of(files) >= LARGE_SPOOL_BYTES
    if is_large or store.signatures_version() < signatures.SIGNATURES_VERSION:
        from agentx_core.analytics.compaction import compact_spool

        compact_spool(store.workspace, wait=0)


def _show_agentx(store: Store) -> None:
    """Put what `db.sqlite` holds now where the analyst's views read it."""
    database = find_database(store.workspace)
    wanted = {file.name: file for file in cached_traces(store.workspace, database)} if database else {}
    if _shown(store) == wanted.keys():
        return
    with store.writing(), store.lock("compaction", 0):
        swap.begin_staging(store)
        new, gone = wanted.keys() - _shown(store), _shown(store) - wanted.keys()
        for name in new:
            try:
                os.link(wanted[name], store.staging / name)
            except OSError:
                shutil.copy(wanted[name], store.staging / name)
        swap.swap(store, [store.agentx / name for name in new], [store.agentx / name for name in gone])


def _shown(store: Store) -> set[str]:
    return {file.name for file in files_in(store.agentx, ".parquet")} - {EMPTY}
