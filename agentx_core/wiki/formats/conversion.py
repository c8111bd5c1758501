"""Converting a document to text in a child process, with a cache keyed by the document's content."""

import atexit
import hashlib
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path

from pydantic import ValidationError

from agentx_core.errors import AgentxError
from agentx_core.files import write_atomic
from agentx_core.secrets import RULES_VERSION, mask
from agentx_core.text import one_line
from agentx_core.wiki import reading
from agentx_core.wiki.reading import UnreadablePage, read_page_bytes
from agentx_models.base import Record
from agentx_models.pages import ConvertedFormat, PageFile

MAX_DOCUMENT_BYTES = 50_000_000
MAX_MEMORY_BYTES = 1_000_000_000
TIMEOUT_SECONDS: float = 30

CONVERTER_VERSION = 1
"""Part of the cache key. Increment it when the output of `worker.py` changes."""

_WORKER_SCRIPT = Path(__file__).with_name("worker.py")
# The worker gets what the interpreter needs to find its packages, and no credentials.
_INHERITED_VARIABLES = ("HOME", "PYTHONHOME", "PYTHONPATH", "PYTHONUSERBASE", "LD_LIBRARY_PATH")
_FAILURE_TTL_SECONDS = 3600
_UNUSED_TTL_SECONDS = 30 * 86_400


class Conversion(Record):
    """The worker's response."""

    text: str = ""
    title: str = ""
    """From the document's metadata."""
    locators: tuple[tuple[int, str], ...] = ()
    error: str | None = None
    """Why there is no text. It continues a sentence that starts with the file's path."""


def convert_document(file: PageFile, file_format: ConvertedFormat, cache_directory: Path) -> Conversion:
    """Return the masked text of `file`, from `cache_directory` if the same bytes were converted before.

    Raises:
        UnreadablePage: The file is unreadable, exceeds a limit or cannot be converted.
    """
    data = read_page_bytes(file.location, file.path, MAX_DOCUMENT_BYTES)
    digest = hashlib.sha256(f"{CONVERTER_VERSION} {RULES_VERSION} {file_format} ".encode())
    digest.update(data)
    cache_file = cache_directory / f"{digest.hexdigest()}.json"
    if (conversion := _read_cache(cache_file)) is None:
        conversion = _mask_conversion(_get_worker(os.getpid()).convert_bytes(data, file_format))
        _write_cache(cache_file, conversion)
    if conversion.error:
        raise UnreadablePage(file.path, conversion.error, "Replace it, or add it to wiki.exclude.")
    return conversion


class _Worker:
    """The converter process. It is reused between documents, because its imports take longer than most."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None

    def convert_bytes(self, data: bytes, file_format: ConvertedFormat) -> Conversion:
        with self._lock:
            try:
                # A worker that exited while idle has status 0, and the second attempt starts another.
                result = self._send_request(data, file_format) or self._send_request(data, file_format)
            except OSError as error:
                return Conversion(
                    error=f"cannot be converted: the converter did not start ({error.strerror})"
                )
            except BaseException:
                self.stop()  # Or the next request would read this one's response.
                raise
            if result is None or result.error:
                self.stop()  # A library that failed may have left corrupt state.
            return result or Conversion(error="cannot be converted: the converter exited early")

    def stop(self) -> None:
        process, self._process = self._process, None
        if process:
            with suppress(OSError), process:
                process.kill()

    def _start_process(self) -> "subprocess.Popen[bytes]":
        limits = (MAX_MEMORY_BYTES, reading.MAX_PAGE_BYTES, TIMEOUT_SECONDS)
        command = [sys.executable, "-P", str(_WORKER_SCRIPT), *map(str, limits)]
        if self._process is None or self._process.args != command:
            self.stop()
            self._process = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                env={name: os.environ[name] for name in _INHERITED_VARIABLES if name in os.environ},
                cwd="/",
            )
        return self._process

    def _send_request(self, data: bytes, file_format: ConvertedFormat) -> Conversion | None:
        """Send one document and wait for the response. The worker's own timer enforces the timeout."""
        process = self._start_process()
        assert process.stdin and process.stdout
        with suppress(BrokenPipeError):
            process.stdin.writelines((f"{file_format} {len(data)}\n".encode(), data))
            process.stdin.flush()
        if (response := process.stdout.readline()).endswith(b"\n"):
            try:
                return Conversion.model_validate_json(response)
            except ValidationError:
                return Conversion(error="cannot be converted: the converter's response is malformed")
        status = process.wait()
        self.stop()
        if status == -signal.SIGALRM:
            return Conversion(error=f"was not converted within the limit of {TIMEOUT_SECONDS:g} s")
        crash = (
            f"crashed the converter (exit status {status}): it is damaged, "
            f"or needs more than the limit of {MAX_MEMORY_BYTES:,} bytes of memory"
        )
        return Conversion(error=crash) if status else None


@cache
def _get_worker(pid: int) -> _Worker:
    """Return the worker of the process `pid`. A forked child must not use its parent's pipes."""
    worker = _Worker()
    atexit.register(worker.stop)
    return worker


def _mask_conversion(conversion: Conversion) -> Conversion:
    title = one_line(mask(conversion.title), 300)
    return conversion.model_copy(update={"text": mask(conversion.text), "title": title})


def _read_cache(cache_file: Path) -> Conversion | None:
    try:
        conversion = Conversion.model_validate_json(cache_file.read_bytes())
        age_seconds = time.time() - cache_file.stat().st_mtime
        if conversion.error:
            # A timeout on a busy machine or a broken install may be temporary.
            return conversion if age_seconds < _FAILURE_TTL_SECONDS else None
        if age_seconds > 86_400:
            os.utime(cache_file)
    except (OSError, ValidationError):
        return None
    return conversion


def _write_cache(cache_file: Path, conversion: Conversion) -> None:
    """Store `conversion`. A failed write is ignored: it only costs a repeated conversion."""
    with suppress(OSError, AgentxError):
        cache_file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_atomic(cache_file, conversion.model_dump_json().encode(), mode=0o600)
        _prune_cache(cache_file.parent, int(time.time() // 86_400))


@lru_cache(maxsize=64)
def _prune_cache(cache_directory: Path, day: int) -> None:
    """Delete the entries that were not read for `_UNUSED_TTL_SECONDS`. Runs once for each `day`."""
    for entry in cache_directory.iterdir():
        with suppress(OSError):
            if time.time() - entry.lstat().st_mtime > _UNUSED_TTL_SECONDS:
                entry.unlink()
