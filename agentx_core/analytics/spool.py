"""Appending rows. This is all that a writer does, so it loads neither DuckDB nor pyarrow."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from agentx_core.analytics.lines import Row, encode
from agentx_core.analytics.store import Store, files_in, private
from agentx_core.analytics.tables import TASKS, Table
from agentx_core.errors import Conflict
from agentx_core.files import draft_of
from agentx_core.workspace import Workspace

if TYPE_CHECKING:
    from agentx_models.traces import TaskTrace

_CHUNK_BYTES = 1 << 20
_FILE_BYTES = 32 << 20
_WAIT_SECONDS = 30
_ASIDE = "0-"


def record_tasks(workspace: Workspace, traces: "Iterable[TaskTrace]") -> None:
    """A later trace with the same id replaces the earlier one. A failure to write raises `AgentxError`."""
    from agentx_core.analytics.rows import task_line

    store = Store(workspace)
    lines: list[bytes] = []
    size = 0
    for trace in traces:
        lines.append(task_line(trace))
        size += len(lines[-1])
        if size >= _CHUNK_BYTES:
            _append_tasks(store, lines)
            lines, size = [], 0
    if lines:
        _append_tasks(store, lines)


def record_event(workspace: Workspace, table: Table, row: Row) -> None:
    """Add a row whose id is new. It never waits: when the spool is busy, the row gets a file of its own."""
    store, line = Store(workspace), encode(row)
    with store.writing():
        try:
            _append(store, table, [line], wait=0, durable=False)
        except Conflict:
            aside = store.spool(table) / f"{_ASIDE}{os.urandom(8).hex()}.jsonl"
            draft = draft_of(aside)
            with open(draft, "wb", opener=private) as file:
                file.write(line + b"\n")
            draft.rename(aside)


def upsert_row(workspace: Workspace, table: Table, row: Row) -> None:
    """Durably add a row that replaces any earlier one with its key. A failed write raises `AgentxError`."""
    store = Store(workspace)
    with store.writing():
        _append(store, table, [encode(row)], wait=_WAIT_SECONDS, durable=True)


def seal(store: Store, table: Table) -> list[Path]:
    """The files that will never grow again, oldest first. They hold every row written so far."""
    with store.lock(table.name, _WAIT_SECONDS):
        last = current_file(store, table)
        if last.stat().st_size:
            last = _started(last.parent, int(last.stem) + 1)
        return [file for file in files_in(last.parent, ".jsonl") if file != last]


def current_file(store: Store, table: Table) -> Path:
    """The file that takes new rows. Call it under the table's lock."""
    numbered = [file for file in files_in(store.spool(table), ".jsonl") if file.stem.isdecimal()]
    return numbered[-1] if numbered else _started(store.spool(table), 1)


def _append_tasks(store: Store, lines: list[bytes]) -> None:
    with store.writing():
        _append(store, TASKS, lines, wait=_WAIT_SECONDS, durable=True)


def _append(store: Store, table: Table, lines: list[bytes], *, wait: float, durable: bool) -> None:
    store.create()
    store.spool(table).mkdir(parents=True, exist_ok=True)
    with store.lock(table.name, wait):
        path = current_file(store, table)
        if path.stat().st_size >= _FILE_BYTES:
            path = _started(path.parent, int(path.stem) + 1)
        with open(path, "ab", opener=private) as file:
            # A row's place in the spool says which is the later one, whatever the clock does.
            first = (int(path.stem) << 32) + file.tell()
            placed = (b'{"place":%d,%s\n' % (first + n, line[1:]) for n, line in enumerate(lines))
            # The first line break ends any line that a killed writer left torn.
            file.write(b"\n" + b"".join(placed))
            file.flush()
            if durable:
                os.fsync(file.fileno())


def _started(folder: Path, number: int) -> Path:
    path = folder / f"{number:09}.jsonl"
    folder.mkdir(parents=True, exist_ok=True)
    path.touch(mode=0o600)
    return path
