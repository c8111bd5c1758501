"""From a page's bytes to its lines."""

import hashlib
import os
import stat
from pathlib import Path

from agentx_core.errors import AgentxError
from agentx_core.files import decode

MAX_PAGE_BYTES = 2_000_000

# What JavaScript's `trim` removes, which AgentX's hashes depend on.
JS_SPACE = "\t\n\v\f\r \xa0\u1680\u2028\u2029\u202f\u205f\u3000\ufeff" + "".join(
    map(chr, range(0x2000, 0x200B))
)

# Opening never follows a link, and never waits for a pipe's writer.
_FLAGS = (
    os.O_RDONLY | getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)
)


class UnreadablePage(AgentxError):
    """A file that cannot be read as a page. `reason` continues a sentence that starts with its path."""

    def __init__(self, path: str, reason: str, next_step: str = "") -> None:
        super().__init__(f"{path} {reason}.", next_step)
        self.args = (path, reason, next_step)
        self.path = path
        self.reason = reason


def read_page_bytes(location: str, name: str, max_bytes: int) -> bytes:
    """Return the content of the regular file at `location`, or raise `UnreadablePage` for `name`."""
    try:
        data = _read(location, max_bytes + 1)
    except OSError as error:
        raise UnreadablePage(name, f"cannot be read: {error.strerror}", "Check its rights.") from None
    if len(data) > max_bytes:
        raise UnreadablePage(name, f"is over the limit of {max_bytes:,} bytes", "Split it.")
    return data


def read_page_text(location: str, name: str) -> str:
    text = decode(read_page_bytes(location, name, MAX_PAGE_BYTES)).lstrip("\ufeff")
    if "\0" in text:
        raise UnreadablePage(name, "is binary, or UTF-16 with no byte order mark", "Save it as UTF-8.")
    return text


def peek(location: str | Path, size: int = 2000) -> str:
    """The start of a file, or nothing if it cannot be read."""
    try:
        return decode(_read(location, size))
    except OSError:
        return ""


def split_lines(text: str) -> list[str]:
    """Lines as an editor numbers them: only LF, CRLF and CR end one."""
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    lines = text.split("\n")
    if not lines[-1]:
        lines.pop()
    return lines


def content_hash(title: str, body: str) -> str:
    data = f"{title}\n{body.strip(JS_SPACE)}".encode(errors="replace")
    return hashlib.sha1(data, usedforsecurity=False).hexdigest()[:16]


def is_utf8(name: str) -> bool:
    return name.isascii() or not any("\ud800" <= letter <= "\udfff" for letter in name)


def _read(location: str | Path, limit: int) -> bytes:
    with open(os.open(location, _FLAGS), "rb") as file:
        status = os.fstat(file.fileno())
        if not stat.S_ISREG(status.st_mode):
            raise OSError(0, "it is not a regular file")
        # Asking for the limit outright would allocate that much for every page.
        data = file.read(min(status.st_size + 1, limit))
        return data + file.read(limit - len(data)) if len(data) > status.st_size else data
