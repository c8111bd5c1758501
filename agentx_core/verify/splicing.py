"""Replacing some lines of a file, and leaving every other byte as it is."""

import re
from collections.abc import Sequence

from agentx_core.errors import AgentxError
from agentx_core.files import byte_order_mark
from agentx_core.secrets import MASK

_LINE = re.compile(r"([^\r\n]*)(\r\n|\r|\n|\Z)")
# What a reader is shown in place of a secret, and of bytes that are no text.
_HIDDEN = re.compile(rf"{re.escape(MASK)}|\ufffd+")


def splice(data: bytes, line: int, shown: Sequence[str], new: Sequence[str]) -> bytes:
    """`data` with `new` in place of the lines from `line` on, which a reader sees as `shown`.

    Each masked secret in `new` stands for the one that the file has there.
    """
    mark, encoding = byte_order_mark(data) or (b"", _guess(data))
    width = len("\n".encode(encoding))
    errors = "surrogateescape" if width == 1 else "surrogatepass"
    end = len(data) - len(data) % width
    try:
        text = data[len(mark) : end].decode(encoding, errors)
    except UnicodeError:
        raise AgentxError("The page holds bytes that are no text.", "Save it as UTF-8.") from None
    body = text.lstrip("\ufeff")
    rows = _LINE.findall(body)
    old = rows[line - 1 : line - 1 + len(shown)]
    lines = _unmasked([row for row, _ in old], shown, new)
    usual = next((ending for _, ending in (*old, *rows) if ending), "\n")
    endings = [ending for _, ending in old[:-1]] + [usual] * len(lines)
    endings[len(lines) - 1 :] = [old[-1][1]]
    rows[line - 1 : line - 1 + len(shown)] = zip(lines, endings, strict=False)
    text = text[: len(text) - len(body)] + "".join(row + ending for row, ending in rows)
    try:
        return mark + text.encode(encoding, errors) + data[end:]
    except UnicodeEncodeError as error:
        code = ord(error.object[error.start])
        raise AgentxError(
            f"The page's encoding, {encoding}, cannot hold the character U+{code:04X}.",
            "Leave it out, or save the page as UTF-8 first.",
        ) from None


def _guess(data: bytes) -> str:
    try:
        data.decode("utf-8")
    except UnicodeDecodeError:
        return "cp1252"
    return "utf-8"


def _unmasked(stored: Sequence[str], shown: Sequence[str], new: Sequence[str]) -> list[str]:
    hidden: list[str] = []
    for real, seen in zip(stored, shown, strict=True):
        if not (match := re.fullmatch("(.*?)".join(map(re.escape, _HIDDEN.split(seen))), real)):
            raise AgentxError("The page changed while it was being repaired.", "Run the command again.")
        hidden += match.groups()
    wanted = _HIDDEN.findall("\n".join(new))
    if not wanted or not hidden:
        return list(new)
    if [each[0] for each in wanted] != [each[0] for each in _HIDDEN.findall("\n".join(shown))]:
        raise AgentxError(
            f"The new text does not keep each {MASK} of the line, so what it hides cannot be put back.",
            "Keep them all, or edit the page by hand.",
        )
    values = iter(hidden)
    return [_HIDDEN.sub(lambda _: next(values), each) for each in new]
