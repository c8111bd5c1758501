"""Dropping the rows and the session files that are past their retention."""

from contextlib import suppress
from datetime import UTC, datetime, time
from pathlib import Path

import pyarrow.compute as pc

from agentx_core.analytics import swap
from agentx_core.analytics.filters import compute_retention_cutoff_ms, subtract_days
from agentx_core.analytics.months import month_of, read_month, rewriting, staged
from agentx_core.analytics.store import Store, files_in
from agentx_core.analytics.tables import TABLES, Table
from agentx_core.context.given import sessions_dir
from agentx_core.workspace import Workspace

SESSION_DAYS = 90
"""How long the record of what a session was given waits for that session's transcript."""


def drop_expired(workspace: Workspace) -> int:
    """Remove the days that ended more than `retentionDays` ago. Returns their rows."""
    store, days = Store(workspace), workspace.config.wiki.analytics.retention_days
    if days is None:
        return 0
    oldest = datetime.combine(subtract_days(days), time.min)
    _delete_expired_answers(store, compute_retention_cutoff_ms(workspace))
    with rewriting(store):
        return sum(_drop_before(store, table, oldest) for table in TABLES)


def _delete_expired_answers(store: Store, cutoff_ms: int) -> None:
    with store.writing():
        for path in store.answers.glob("*/*/*.json"):
            with suppress(FileNotFoundError):
                if path.stat().st_mtime * 1000 < cutoff_ms:
                    path.unlink()


def prune_sessions(workspace: Workspace) -> int:
    """Returns the files removed."""
    oldest = subtract_days(min(workspace.config.wiki.analytics.retention_days or SESSION_DAYS, SESSION_DAYS))
    removed = 0
    for file in files_in(sessions_dir(workspace)):
        with suppress(OSError):
            if datetime.fromtimestamp(file.stat().st_mtime, UTC).date() < oldest:
                file.unlink()
                removed += 1
    return removed


def _drop_before(store: Store, table: Table, oldest: datetime) -> int:
    dropped = 0
    written: list[Path] = []
    outdated: list[Path] = []
    for file in store.month_files(table):
        if month_of(file) > oldest.isoformat():
            break
        stays = pc.greater_equal(read_month(file, columns=["started_at"])["started_at"], oldest)
        if expired := len(stays) - pc.sum(stays).as_py():
            dropped += expired
            outdated.append(file)
            if expired < len(stays):
                written += staged(store, table, month_of(file), read_month(file).filter(stays))
    if outdated:
        swap.swap(store, written, outdated)
    return dropped
