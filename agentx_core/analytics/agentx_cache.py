"""AgentX's traces as Parquet. An unchanged database is not opened, and an unchanged chunk not converted."""

import hashlib
import json
import marshal
import os
from contextlib import suppress
from pathlib import Path

from agentx_core.analytics.agentx_db import Columns, Progress, UnreadableDatabase, opened, stamp_of
from agentx_core.analytics.sources import pattern, spool_rows
from agentx_core.analytics.store import files_in, private
from agentx_core.analytics.tables import TASKS
from agentx_core.files import locked, write_atomic
from agentx_core.lessons.signatures import SIGNATURES_VERSION
from agentx_core.secrets import RULES_VERSION
from agentx_core.workspace import Workspace
from agentx_models import __version__

_RULES = f"{__version__} {RULES_VERSION} {SIGNATURES_VERSION} {TASKS.columns}"
_WAIT_SECONDS = 3600
_LINGER_SECONDS = 3600
_TRIES = 3


def cached_traces(
    workspace: Workspace, file: Path, *, named: bool = False, progress: Progress | None = None
) -> list[Path]:
    """The Parquet files that hold what `file` holds now. A `named` file must have traces' tables."""
    folder = workspace.cache_dir() / "agentx-traces"
    folder.mkdir(mode=0o700, exist_ok=True)
    folder /= _hash(os.fsencode(file)) if named else "own"
    if (found := _listed(folder, stamp_of(file))) is not None:
        return found
    with locked(folder, _WAIT_SECONDS):
        folder.mkdir(exist_ok=True)
        for _ in range(_TRIES):
            stamp = stamp_of(file)
            if (found := _listed(folder, stamp)) is not None:
                return found
            # With no log beside it, the file is read without a lock, and AgentX may start meanwhile.
            is_guarded = os.path.exists(f"{file}-shm")
            found = _converted(file, folder, named, progress)
            if is_guarded or stamp_of(file) == stamp:
                break
        _keep(folder, stamp, found or [])
        return found or []


def _converted(file: Path, folder: Path, named: bool, progress: Progress | None) -> list[Path]:
    found = []
    with opened(file) as database:
        if named and not database.has_traces:
            raise UnreadableDatabase(
                f"{file} has no task_traces table.", "Give --path the db.sqlite of an AgentX folder."
            )
        for tasks, steps in database.chunks(progress):
            # Format 2 writes equal values alike, whether or not they are the same object.
            values = [[tuple(row.values()) for row in rows] for rows in (tasks, steps)]
            found.append(folder / f"{_hash(_RULES.encode() + marshal.dumps(values, 2))}.parquet")
            if not found[-1].exists():
                _convert(tasks, steps, found[-1])
    return found


def _convert(tasks: list[Columns], steps: list[Columns], target: Path) -> None:
    from agentx_core.analytics.agentx_rows import traces_of
    from agentx_core.analytics.engine import open_engine
    from agentx_core.analytics.parquet import arrow_rows, write_parquet
    from agentx_core.analytics.rows import task_line

    lines, draft = target.with_suffix(".jsonl"), target.with_suffix(".tmp")
    with open(lines, "wb", opener=private) as file:
        file.writelines(task_line(trace) + b"\n" for trace in traces_of(tasks, steps))
    with open_engine() as connection:
        write_parquet(draft, arrow_rows(connection, spool_rows(TASKS, [pattern(lines)])))
    draft.replace(target)
    lines.unlink()


def _listed(folder: Path, stamp: str) -> list[Path] | None:
    with suppress(OSError, ValueError, LookupError, TypeError, RecursionError):
        listing = json.loads((folder / "listing.json").read_bytes())
        files = [folder / name for name in listing["files"]]
        if listing["stamp"] == _hash(f"{_RULES} {stamp}".encode()) and all(file.exists() for file in files):
            return files
    return None


def _keep(folder: Path, stamp: str, files: list[Path]) -> None:
    """Files that are no longer needed stay an hour, for any report that is still reading them."""
    listing = folder / "listing.json"
    with suppress(OSError, ValueError, LookupError, TypeError, RecursionError):
        for name in set(json.loads(listing.read_bytes())["files"]) - {file.name for file in files}:
            os.utime(folder / name)
    names = {"stamp": _hash(f"{_RULES} {stamp}".encode()), "files": [file.name for file in files]}
    write_atomic(listing, json.dumps(names).encode(), mode=0o600)
    for file in set(files_in(folder)) - {*files, listing}:
        if file.stat().st_mtime < listing.stat().st_mtime - _LINGER_SECONDS:
            file.unlink()


def _hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:24]
