"""Where the store's files are.

analytics.duckdb                              views over all of the below
analytics/spool/<table>/<number>.jsonl        new rows; only the last file grows
analytics/months/<table>/<month>.<id>.parquet compacted rows; a file never changes
analytics/agentx/<id>.parquet                 AgentX's db.sqlite, as last read
analytics/answers/                            stored answers: see `agentx_core/query/history.py`
analytics/signatures.version                  the rules that the stored rows were last brought up to
analytics/retry-if-missing/                   see `swap.py`
"""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from agentx_core.analytics.tables import Table
from agentx_core.errors import AgentxError, Conflict
from agentx_core.files import lock_file, write_atomic
from agentx_core.workspace import Workspace

EMPTY = "0000-empty.parquet"
"""A file with the columns and no rows, since DuckDB refuses a pattern that matches nothing."""


class Store:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.root = workspace.state_dir() / "analytics"
        self.database = workspace.state_dir() / "analytics.duckdb"
        self.agentx = self.root / "agentx"
        self.answers = self.root / "answers"
        self.epoch = self.root / "retry-if-missing"
        self.staging = self.root / "staging"

    def spool(self, table: Table) -> Path:
        return self.root / "spool" / table.name

    def months(self, table: Table) -> Path:
        return self.root / "months" / table.name

    def month_files(self, table: Table) -> list[Path]:
        return [file for file in files_in(self.months(table), ".parquet") if file.name != EMPTY]

    def signatures_version(self) -> int:
        """A store with no record of it began with the first."""
        try:
            return int((self.root / "signatures.version").read_bytes())
        except (OSError, ValueError):
            return 1

    def set_signatures_version(self, version: int) -> None:
        write_atomic(self.root / "signatures.version", b"%d\n" % version, mode=0o600)

    def exists(self) -> bool:
        return os.path.isdir(self.root)

    def create(self) -> None:
        """For its owner alone, since a question or a step can quote a private page."""
        if not os.path.exists(self.root / ".gitignore"):
            self.workspace.make_state_dir()
            self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.workspace.make_own_dir(self.root)

    def lock(self, name: str, timeout: float) -> AbstractContextManager[None]:
        busy = Conflict(f"Another agentx command is busy with {self.root}.", "Try again when it has ended.")
        return lock_file(self.root / f"{name}.lock", timeout, busy, poll=0.002 if timeout < 60 else 0.05)

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Turns the system's errors into a sentence."""
        try:
            yield
        except OSError as error:
            raise AgentxError(
                f"The trace store {self.root} cannot be written: {error.strerror or error}.",
                "Check its rights and the free space.",
            ) from None


def files_in(folder: Path, suffix: str = "") -> list[Path]:
    """By name. A folder that is not there has none."""
    try:
        names = os.listdir(folder)
    except (FileNotFoundError, NotADirectoryError):
        return []
    return [folder / name for name in sorted(names) if name.endswith(suffix) and not name.startswith(".")]


def size_of(files: list[Path]) -> int:
    """A file that a compaction has just taken counts as empty."""
    total = 0
    for file in files:
        try:
            total += file.stat().st_size
        except FileNotFoundError:
            continue
    return total


def private(path: str, flags: int) -> int:
    """An `opener` for `open`."""
    return os.open(path, flags, 0o600)
