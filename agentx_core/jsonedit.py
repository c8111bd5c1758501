"""Changing one value in JSON that a person typed. Every other character stays as it is."""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

Step = str | int
MISSING: Any = object()

_DECODER = json.JSONDecoder()
_SPACE = re.compile(r"[ \t\r\n]*")


class _Member(NamedTuple):
    step: Step
    start: int
    value_start: int
    end: int


def value_at(value: Any, path: Sequence[Step]) -> Any:
    """The value, or `MISSING`."""
    for step in path:
        in_list = isinstance(value, list) and isinstance(step, int) and step < len(value)
        if not (in_list or (isinstance(value, dict) and step in value)):
            return MISSING
        value = value[step]
    return value


def with_value(text: str, path: Sequence[Step], value: Any) -> str:
    """`text` must be valid JSON that has the path's parent. An index one past a list's end appends."""
    opening, members = _parent(text, path)
    for member in members:
        if member.step == path[-1]:
            written = _written(text, value, _indent_at(text, member.start), _starts_line(text, member.start))
            return text[: member.value_start] + written + text[member.end :]
    label = f"{_written(text, path[-1], '', False)}: " if isinstance(path[-1], str) else ""
    if members:
        last = members[-1]
        indent, own_line = _indent_at(text, last.start), _starts_line(text, last.start)
        gap = _newline(text) + indent if own_line else " "
        return f"{text[: last.end]},{gap}{label}{_written(text, value, indent, own_line)}{text[last.end :]}"
    outer = _indent_at(text, opening)
    inner = outer + _indent_unit(text)
    entry = _newline(text) + inner + label + _written(text, value, inner, True) + _newline(text) + outer
    return text[: opening + 1] + entry + text[_skip(text, opening + 1) :]


def without(text: str, path: Sequence[Step]) -> str:
    """`text` must be valid JSON that has the path."""
    opening, members = _parent(text, path)
    at = [member.step for member in members].index(path[-1])
    if at + 1 < len(members):
        return text[: members[at].start] + text[members[at + 1].start :]
    if at:
        return text[: members[at - 1].end] + text[members[at].end :]
    return text[: opening + 1] + text[_skip(text, members[at].end) :]


def _parent(text: str, path: Sequence[Step]) -> tuple[int, list[_Member]]:
    opening = _skip(text, 0)
    for step in path[:-1]:
        opening = next(member.value_start for member in _members(text, opening) if member.step == step)
    return opening, _members(text, opening)


def _members(text: str, opening: int) -> list[_Member]:
    members: list[_Member] = []
    at = _skip(text, opening + 1)
    while text[at] not in "]}":
        start = at
        step: Step = len(members)
        if text[opening] == "{":
            step, at = _DECODER.raw_decode(text, at)
            at = _skip(text, _skip(text, at) + 1)
        _, end = _DECODER.raw_decode(text, at)
        members.append(_Member(step, start, at, end))
        at = _skip(text, end)
        if text[at] == ",":
            at = _skip(text, at + 1)
    return members


def _written(text: str, value: Any, indent: str, spread: bool) -> str:
    written = json.dumps(value, ensure_ascii=False, indent=_indent_unit(text) if spread else None)
    return written.replace("\n", _newline(text) + indent)


def _skip(text: str, at: int) -> int:
    space = _SPACE.match(text, at)
    return space.end() if space else at


def _line_before(text: str, at: int) -> str:
    return text[max(text.rfind("\n", 0, at), text.rfind("\r", 0, at)) + 1 : at]


def _starts_line(text: str, at: int) -> bool:
    return not _line_before(text, at).strip()


def _indent_at(text: str, at: int) -> str:
    line = _line_before(text, at)
    return line[: len(line) - len(line.lstrip())]


def _indent_unit(text: str) -> str:
    first = re.search(r"[\r\n]([ \t]+)\"", text)
    return first[1] if first else "  "


def _newline(text: str) -> str:
    first = re.search(r"\r\n?|\n", text)
    return first[0] if first else "\n"
