"""Finding a page's front matter and reading it, however it was written."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Literal

from agentx_core.wiki.header_syntax import BadHeader, Field, line_fields, toml_fields, yaml_fields

Style = Literal["plain", "agentx", "note"]

MAX_HEADER_CHARS = 100_000

_UNCLOSED_LINES = 200
_CLOSERS = {"---": ("---", "..."), "+++": ("+++",)}
_KEY_LINE = re.compile(r"""\s*(?:\{|["']?[\w$@.-]+(?: [\w-]+){0,2}["']?\s*(?::(?!//)|=))""")


@dataclass(frozen=True)
class Header:
    fields: Sequence[Field] = ()
    end: int = 0
    """The number of its last line. 0 when the whole file is body."""
    problem: str | None = None
    doubtful: Sequence[str] = ()
    """The lines of a header that could not be parsed. `fields` then holds a guess."""
    _first: dict[str, Field] = field(init=False, repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "_first", {each.key: each for each in reversed(self.fields)})

    def text(self, *keys: str) -> str | None:
        """The first of these keys that has a single value."""
        for key in keys:
            if (found := self._first.get(key)) and isinstance(found.value, str) and found.value.strip():
                return found.value
        return None

    def items(self, *keys: str) -> list[str]:
        """The items under all of these keys. A single value is split at its commas."""
        items: list[str] = []
        for key in keys:
            if found := self._first.get(key):
                items += found.value.split(",") if isinstance(found.value, str) else found.value
        return list(dict.fromkeys(filter(None, map(str.strip, items))))


def read_header(lines: Sequence[str], style: Style) -> Header:
    start = next((number for number, line in enumerate(lines) if line.strip()), 0)
    opener = lines[start].strip() if lines else ""
    if opener not in _CLOSERS:
        return Header()
    closers = _CLOSERS[opener]
    close = next((at for at in range(start + 1, len(lines)) if lines[at].rstrip() in closers), None)
    inside = lines[start + 1 : close or start + _UNCLOSED_LINES]
    first = start + 2
    if close is None:
        if not _looks_like_keys(inside):
            return Header(doubtful=inside)
        problem = f"line {start + 1}: the header is never closed with {opener}"
        return Header(line_fields(inside, first), 0, problem, inside)
    if style != "plain" and opener == "---":
        return Header(line_fields(inside, first, notes=style == "note"), close + 1)
    try:
        text = "\n".join(inside)
        if len(text) > MAX_HEADER_CHARS:
            raise BadHeader(first, f"the header is over the limit of {MAX_HEADER_CHARS:,} characters")
        fields = (yaml_fields if opener == "---" else toml_fields)(text, first)
    except BadHeader as error:
        if not _looks_like_keys(inside):
            return Header(doubtful=inside)  # Two rules with prose between them.
        return Header(line_fields(inside, first), close + 1, str(error), inside)
    if not fields and any(line.startswith("#") for line in inside):
        return Header(doubtful=inside)  # A heading between two rules.
    return Header(fields, close + 1, _repeated(fields))


def header_time(text: str) -> datetime | None:
    """An ISO 8601 time. A bare date is its first instant, and a time with no offset is in UTC."""
    try:
        moment = datetime.fromisoformat(text.strip())
    except ValueError:
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def _looks_like_keys(lines: Sequence[str]) -> bool:
    meant = (line for line in lines if line.strip() and not line.lstrip().startswith("#"))
    return _KEY_LINE.match(next(meant, "")) is not None


def _repeated(fields: Sequence[Field]) -> str | None:
    seen: set[str] = set()
    for each in fields:
        if each.key in seen and "." not in each.key:
            return f"line {each.line}: the key is given twice, and the first one counts"
        seen.add(each.key)
    return None
