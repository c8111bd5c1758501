"""Reading AgentX's `db.sqlite`, which is never written and gains no file beside it."""

import os
import shutil
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from agentx_core.errors import AgentxError, UsageError
from agentx_core.wiki.stamps import Stamper
from agentx_core.workspace import Workspace

Columns = dict[str, Any]
Progress = Callable[[int, int], None]
"""Is told the share done, of 100: a count would tell an agent of the others' tasks."""

CHUNK = 10_000
_STEPS = (
    "SELECT s.* FROM task_traces t JOIN task_trace_steps s USING (task_id) WHERE {} ORDER BY t.rowid, s.seq"
)


class UnreadableDatabase(AgentxError):
    pass


def find_database(workspace: Workspace, path: Path | None = None) -> Path | None:
    """The file that `path` names, else the folder's own, if it has one."""
    if path is None:
        own = workspace.root / ".agentx" / "db.sqlite"
        return own.resolve() if os.path.isfile(own) else None
    named = Path(os.path.expanduser(path))
    for file in (named, named / "db.sqlite", named / ".agentx" / "db.sqlite"):
        if os.path.isfile(file):
            return file.resolve()
    raise UsageError(f"No db at {named}.", "Give --path the db.sqlite of an AgentX folder.")


def stamp_of(file: Path) -> str:
    """Differs whenever the content may. Merely opening a log changes its status, but not its `mtime`."""
    try:
        log = os.stat(f"{file}-wal")
        with open(f"{file}-wal", "rb") as header:
            logged = f"{log.st_size}-{log.st_mtime_ns}-{header.read(32).hex()}" if log.st_size else ""
    except OSError:
        logged = ""
    return f"{Stamper.of_file(str(file))} {logged}"


@contextmanager
def opened(file: Path) -> Iterator["Database"]:
    """One snapshot of the database."""
    try:
        with ExitStack() as stack:
            connection = stack.enter_context(
                closing(sqlite3.connect(_uri(file, stack), uri=True, timeout=10))
            )
            connection.text_factory = lambda data: data.decode(errors="replace")
            connection.execute("BEGIN")
            yield Database(connection)
    except sqlite3.Error as error:
        raise UnreadableDatabase(
            f"{file} cannot be read as AgentX's database: {error}.",
            "Check its rights, or copy it again together with its -wal file.",
        ) from None


def _uri(file: Path, stack: ExitStack) -> str:
    """Even a read-only SQLite creates the `-wal` and `-shm` files that it misses."""
    log, index, journal = (os.path.exists(f"{file}-{ending}") for ending in ("wal", "shm", "journal"))
    if (log and index) or journal:
        return f"{file.as_uri()}?mode=ro"
    if not log:
        return f"{file.as_uri()}?immutable=1"
    copy = Path(stack.enter_context(TemporaryDirectory())) / "db.sqlite"
    shutil.copyfile(file, copy)
    shutil.copyfile(f"{file}-wal", f"{copy}-wal")
    return copy.as_uri()


class Database:
    """An older one lacks some columns, and may lack the tables."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        self._tables = {name for (name,) in connection.execute("SELECT name FROM sqlite_master")}
        self.has_traces = "task_traces" in self._tables

    def chunks(self, progress: Progress | None = None) -> Iterator[tuple[list[Columns], list[Columns]]]:
        """Tasks with their steps. New tasks change only the last chunk."""
        listing = f"SELECT DISTINCT rowid / {CHUNK} FROM task_traces ORDER BY 1"
        numbers = self._connection.execute(listing).fetchall() if self.has_traces else []
        for done, (number,) in enumerate(numbers, 1):
            yield self._where("t.rowid BETWEEN ? AND ?", number * CHUNK, (number + 1) * CHUNK - 1)
            if progress:
                progress(100 * done // len(numbers), 100)

    def task(self, task_id: str) -> tuple[list[Columns], list[Columns]]:
        return self._where("t.task_id = ?", task_id) if self.has_traces else ([], [])

    def _where(self, condition: str, *values: Any) -> tuple[list[Columns], list[Columns]]:
        tasks = self._rows(f"SELECT * FROM task_traces t WHERE {condition}", values)
        has_steps = "task_trace_steps" in self._tables
        return tasks, self._rows(_STEPS.format(condition), values) if has_steps else []

    def _rows(self, sql: str, values: tuple[Any, ...]) -> list[Columns]:
        cursor = self._connection.execute(sql, values)
        names = [column[0] for column in cursor.description]
        return [dict(zip(names, row, strict=True)) for row in cursor]
