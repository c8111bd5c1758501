"""AgentX's locks, which let it and us write in one folder: a file that is created exclusively.

Such a file outlives a killed holder, and only its age tells AgentX so. Ours says more: it is read-only, and
its holder keeps a kernel lock on it, which ends with the process. A read-only lock file with no kernel lock
is therefore abandoned, however young it is.
"""

import os
import random
import stat
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from agentx_core.errors import Conflict
from agentx_core.files import unwritable

_POLL_SECONDS = 0.006
_LEAST_WAIT_SECONDS = 0.05
_MOST_WAITS = 20

_last_release: tuple[Path | None, float] = (None, 0.0)


class LockBusy(Conflict):
    pass


@contextmanager
def agentx_lock(lock: Path, *, wait: float = 5, abandoned_after: float = 10) -> Iterator[None]:
    """Hold the lock file. One older than `abandoned_after` seconds was left by a process that died.

    `wait` is the time given to one holder. While the lock changes hands, a waiter stays, up to 20 times that.
    """
    global _last_release
    # A writer in a loop would win every time against those who poll, so it draws lots with them.
    if _last_release[0] == lock and time.monotonic() - _last_release[1] < _POLL_SECONDS:
        _pause()
    descriptor = _acquire(lock, max(wait, _LEAST_WAIT_SECONDS), abandoned_after)
    try:
        yield
    finally:
        _release(lock, descriptor)
        _last_release = (lock, time.monotonic())


def _acquire(lock: Path, wait: float, abandoned_after: float) -> int:
    started = changed = time.monotonic()
    seen = None
    while True:
        try:
            if (descriptor := _attempt(lock, abandoned_after)) is not None:
                return descriptor
        except OSError as error:
            raise unwritable(lock, error) from None
        now = time.monotonic()
        if (holder := _identity(lock)) != seen:
            seen, changed = holder, now
        if now - changed > wait or now - started > wait * _MOST_WAITS:
            raise LockBusy(f"Another process holds {lock}.", "Try again in a moment.")
        _pause()


def _attempt(lock: Path, abandoned_after: float) -> int | None:
    """Judging, breaking and creating are one step under the folder's kernel lock, so only one waiter wins."""
    lock.parent.mkdir(parents=True, exist_ok=True)
    if sys.platform == "win32":
        return _create(lock, abandoned_after, has_kernel_locks=False)
    folder = os.open(lock.parent, os.O_RDONLY)
    try:
        is_mine = _kernel_lock(folder)
        return None if is_mine is False else _create(lock, abandoned_after, has_kernel_locks=bool(is_mine))
    finally:
        os.close(folder)


def _create(lock: Path, abandoned_after: float, *, has_kernel_locks: bool) -> int | None:
    with suppress(OSError):
        if _is_abandoned(lock, abandoned_after, has_kernel_locks):
            lock.unlink()
    try:
        descriptor = os.open(lock, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o444 if has_kernel_locks else 0o666)
    except FileExistsError:
        return None
    try:
        if has_kernel_locks:
            _kernel_lock(descriptor)
        os.write(descriptor, str(os.getpid()).encode())
    except BaseException:
        _release(lock, descriptor)
        raise
    return descriptor


def _is_abandoned(lock: Path, abandoned_after: float, has_kernel_locks: bool) -> bool:
    found = lock.lstat()
    if has_kernel_locks and stat.S_ISREG(found.st_mode) and not found.st_mode & stat.S_IWUSR:
        with suppress(PermissionError), lock.open("rb") as file:
            # A holder that has just left has removed its file, and AgentX may have made the next.
            return bool(_kernel_lock(file.fileno())) and _is_at(lock, file.fileno())
    return abs(time.time() - found.st_mtime) > abandoned_after


def _release(lock: Path, descriptor: int) -> None:
    """A holder whose lock was broken must not remove its successor's."""
    is_mine = _is_at(lock, descriptor)
    if sys.platform == "win32":
        os.close(descriptor)
    if is_mine:
        with suppress(OSError):
            lock.unlink()
    if sys.platform != "win32":
        os.close(descriptor)


def _kernel_lock(descriptor: int) -> bool | None:
    """Whether it was taken. None where the file system has no such locks."""
    import fcntl

    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    except OSError:
        return None
    return True


def _is_at(lock: Path, descriptor: int) -> bool:
    try:
        return os.path.samestat(lock.lstat(), os.fstat(descriptor))
    except OSError:
        return False


def _identity(lock: Path) -> tuple[int, int] | None:
    try:
        found = lock.lstat()
    except OSError:
        return None
    return found.st_ino, found.st_mtime_ns


def _pause() -> None:
    time.sleep(random.uniform(_POLL_SECONDS / 6, _POLL_SECONDS))
