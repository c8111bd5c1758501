"""The one way to read a user's text file, and the one way to write a file."""

import codecs
import glob
import hashlib
import os
import re
import stat
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import IO

from agentx_core.errors import AgentxError, Conflict

_MARKS = (
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_DRAFT = re.compile(r"\..+\.[0-9a-f]{12}\.tmp")
_ABANDONED_SECONDS = 24 * 3600


def byte_order_mark(data: bytes) -> tuple[bytes, str] | None:
    """The one that the data starts with, and the encoding that it names."""
    return next((pair for pair in _MARKS if data.startswith(pair[0])), None)


def decode(data: bytes) -> str:
    """Text as editors save it: what its byte order mark says, else UTF-8, else Windows-1252."""
    if marked := byte_order_mark(data):
        return data[len(marked[0]) :].decode(marked[1], errors="replace")
    try:
        return data.decode("utf-8")
    except UnicodeDecodeError:
        return data.decode("cp1252", errors="replace")


def encode_like(original: bytes, text: str) -> bytes:
    """The text saved as `original` was. One in Windows-1252 becomes UTF-8, which can hold any text."""
    mark, encoding = byte_order_mark(original) or (b"", "utf-8")
    return mark + text.encode(encoding, errors="backslashreplace")


def read_text(path: Path, limit: int) -> str:
    """The file's text, or an error that names the file and the cause."""
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise AgentxError(
            f"{path} cannot be read: {error.strerror}.", "Check the path and its rights."
        ) from None
    except ValueError:
        raise AgentxError(f"{str(path)!r} is not a path.", "Correct it.") from None
    if len(data) > limit:
        raise AgentxError(f"{path} is over the limit of {limit:,} bytes.", "Check that it is the right file.")
    text = decode(data)
    if "\0" in text:
        raise AgentxError(f"{path} is binary, or UTF-16 with no byte order mark.", "Save it as UTF-8.")
    return text


def write_atomic(path: Path, data: bytes, *, mode: int | None = None) -> None:
    with replacing(path, mode=mode) as file:
        file.write(data)


@contextmanager
def replacing(path: Path, *, mode: int | None = None) -> Iterator[IO[bytes]]:
    """Replace the file in one step. It keeps its rights unless `mode` is given; a link is followed."""
    path = Path(os.path.realpath(path))
    temporary = draft_of(path)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if mode is None and path.exists():
            mode = stat.S_IMODE(path.stat().st_mode)
        descriptor = os.open(temporary, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o666 if mode is None else mode)
        with open(descriptor, "wb") as file:
            yield file
            file.flush()
            os.fsync(descriptor)
        if mode is not None:
            temporary.chmod(mode)
        temporary.replace(path)
    except OSError as error:
        raise unwritable(path, error) from None
    finally:
        with suppress(OSError):
            temporary.unlink()


def draft_of(path: Path) -> Path:
    """A new name to write under before the rename. It is hidden and ends in .tmp, so no reader takes it.

    No nightly job knows of every folder that a command is pointed at, so old drafts beside it go now.
    """
    if ".agentx" not in path.parts:
        _sweep_once(path.parent, int(time.time() / _ABANDONED_SECONDS))
    return path.with_name(f"{_draft_prefix(path)}{os.urandom(6).hex()}.tmp")


def remove_drafts_of(path: Path) -> None:
    """Delete what killed writers of this file left, however recently. Hold its lock."""
    path = Path(os.path.realpath(path))
    for draft in path.parent.glob(f"{glob.escape(_draft_prefix(path))}{'?' * 12}.tmp"):
        with suppress(OSError):
            draft.unlink()


def _draft_prefix(path: Path) -> str:
    """Short enough for any file system, and different for two long names that start alike."""
    name = path.name
    if len(name) > 50:
        name = name[:42] + hashlib.sha256(os.fsencode(name)).hexdigest()[:8]
    return f".{name}."


def remove_abandoned_drafts(folder: Path) -> None:
    """Delete what killed writers left under `folder` over a day ago. Links are not followed."""
    for parent, _, names in os.walk(folder):
        _remove_abandoned(Path(parent), names)


@lru_cache(maxsize=1024)
def _sweep_once(folder: Path, day: int) -> None:
    with suppress(OSError):
        _remove_abandoned(folder, os.listdir(folder))


def _remove_abandoned(folder: Path, names: list[str]) -> None:
    before = time.time() - _ABANDONED_SECONDS
    for draft in (folder / name for name in names if _DRAFT.fullmatch(name)):
        with suppress(OSError):
            if draft.lstat().st_mtime < before:
                draft.unlink()


@contextmanager
def locked(path: Path, timeout: float = 10, busy: Conflict | None = None) -> Iterator[None]:
    """Hold the lock that our processes take before they change `path`, or raise `busy`.

    The lock file lives in the user's cache folder, so nothing is left beside the user's files.
    """
    from platformdirs import user_cache_path

    name = hashlib.sha256(os.fsencode(os.path.realpath(path))).hexdigest()[:24]
    busy = busy or Conflict(f"Another agentx command is writing {path}.", "Try again when it has ended.")
    with lock_file(user_cache_path("agentx") / "locks" / name, timeout, busy):
        yield


@contextmanager
def lock_file(file: Path, timeout: float, busy: Conflict, *, poll: float = 0.05) -> Iterator[None]:
    """Hold a lock that ends with its process, or raise `busy`.

    Kept beside the data, it also holds between a container and its host, or two homes.
    """
    from filelock import FileLock, Timeout

    lock = FileLock(file, thread_local=False)
    try:
        lock.acquire(timeout, poll_interval=poll)
    except Timeout:
        raise busy from None
    except OSError as error:
        raise unwritable(file, error) from None
    try:
        yield
    finally:
        lock.release()


def update(path: Path, change: Callable[[bytes | None], bytes]) -> None:
    """Read, change and write a file under its lock. `change` gets None when there is no file yet.

    A writer that does not take our lock, such as an editor, is noticed and not overwritten.
    """
    with locked(path):
        before = _bytes_or_none(path)
        after = change(before)
        if _bytes_or_none(path) != before:
            raise Conflict(f"{path} changed while it was being updated.", "Run the command again.")
        if after != before:
            if before is not None and not os.access(path, os.W_OK):
                raise AgentxError(f"{path} is read-only.", "Make it writable, and run the command again.")
            write_atomic(path, after)


def _bytes_or_none(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise unwritable(path, error) from None


def unwritable(path: Path, error: OSError) -> AgentxError:
    return AgentxError(f"{path} cannot be written: {error.strerror}.", "Check its rights and the free space.")


def unreadable(path: Path, error: OSError) -> AgentxError:
    return AgentxError(f"{path} cannot be read: {error.strerror}.", "Check its rights.")
