"""A page's bytes in AgentX's format. An edit changes the lines that it must, and keeps every other byte."""

import hashlib
import json
import re
from collections.abc import Mapping, Sequence
from difflib import SequenceMatcher
from functools import cached_property

from agentx_core.errors import AgentxError
from agentx_core.files import decode, encode_like
from agentx_core.text import one_line
from agentx_core.wiki.header import read_header
from agentx_core.wiki.reading import JS_SPACE, split_lines
from agentx_core.wiki.restriction import owner_of, restriction_of
from agentx_models.pages import Access

Values = Mapping[str, str | Sequence[str] | None]
"""Header values by key. An optional key with no value is left out."""

Readers = frozenset[str] | None
"""The agents that may read a page. None is everyone."""

FOLDERS = {
    "person": "people",
    "project": "projects",
    "place": "places",
    "concept": "concepts",
    "event": "events",
    "decision": "decisions",
    "pattern": "patterns",
}
"""The types of page, in the catalog's order, each with its folder."""

_ORDER = (
    *("title", "type", "related", "tags", "owner", "access", "shared_with", "created", "last_updated"),
    *("sources", "graph_path", "class", "importance", "importance_proposed", "date", "rolled_up_into"),
    *("aliases", "statements"),
)
_ALWAYS = ("tags", "sources")
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_WIKILINK = re.compile(
    r"```.*?```|`[^`\n]*`|(?<!!)\[\[(?P<title>[^\[\]|\n]{1,500})(?:\|[^\[\]\n]{0,500})?\]\]", re.DOTALL
)
# Items are never escaped, so one with a comma after a quote would read as two.
_ENDS_ITEM = re.compile(r'"\s*,')


class StoredPage:
    """A page of an AgentX store as it is on disk, with no secret masked."""

    def __init__(self, data: bytes) -> None:
        self.data = data
        self._text = decode(data)
        lines = split_lines(self._text)
        self.header = read_header(lines, "agentx")
        self.body = "\n".join(lines[self.header.end :]).strip(JS_SPACE)
        self._restriction = restriction_of(self.header, lines)

    @property
    def title(self) -> str:
        return self.header.text("title") or ""

    @property
    def type(self) -> str | None:
        return self.header.text("type", "kind")

    @property
    def last_updated(self) -> str:
        return self.header.text("last_updated") or ""

    @property
    def owner(self) -> str | None:
        return owner_of(self.header)

    @property
    def access(self) -> Access:
        return self._restriction.access

    @property
    def shared_with(self) -> tuple[str, ...]:
        return self._restriction.shared_with

    @cached_property
    def sources(self) -> list[str]:
        return self.header.items("sources")

    @property
    def body_hash(self) -> str:
        """What a proposal records of the page that it replaces."""
        return hashlib.sha256(self.body.encode(errors="replace")).hexdigest()[:16]

    @property
    def problem(self) -> str | None:
        """Why the page must not be rewritten."""
        if not self._text.startswith("---") or not self.header.end:
            return self.header.problem or "it does not start with a header between --- lines"
        return self.header.problem or self._restriction.problem

    def edited(self, name: str, values: Values, body: str | None = None) -> bytes:
        """The page with these header values, and this body. `name` is for the refusal."""
        if self.problem:
            raise AgentxError(
                f"The header of {name} cannot be read ({self.problem}), so the page is not rewritten.",
                "Correct it by hand.",
            )
        lines = _LINE.findall(self._text)
        newline = _ending(lines[0])
        head, rest = lines[: self.header.end], "".join(lines[self.header.end :])
        for key, value in values.items():
            if (value or None) != (self._value(key, value) or None):
                head = _with_key(head, key, _line(key, value), newline)
        if body is not None and body != self.body:
            head[-1] += "" if _ending(head[-1]) else newline
            rest = _with_body(rest, body, newline)
        return encode_like(self.data, "".join(head) + rest)

    def _value(self, key: str, like: str | Sequence[str] | None) -> str | list[str] | None:
        return self.header.text(key) if isinstance(like, str) else self.header.items(key)


def new_page(values: Values, body: str) -> bytes:
    lines = filter(None, (_line(key, values.get(key)) for key in _ORDER))
    return "\n".join(("---", *lines, "---", "", body)).encode(errors="replace")


def wikilinks(body: str) -> list[str]:
    """The titles that the text links to, outside code."""
    found = (match["title"].strip() for match in _WIKILINK.finditer(body) if match["title"])
    return list(dict.fromkeys(filter(None, found)))


def readers_for(access: Access, owner: str, shared_with: Sequence[str] = ()) -> Readers:
    return None if access == "public" else frozenset({owner, *(shared_with if access == "shared" else ())})


def within(narrow: Readers, wide: Readers) -> bool:
    """Whether everyone in `narrow` is in `wide`."""
    return wide is None or (narrow is not None and narrow <= wide)


def _line(key: str, value: str | Sequence[str] | None) -> str | None:
    if not value and key not in _ALWAYS:
        return None
    if key == "aliases":
        return f"{key}: {json.dumps(value, ensure_ascii=False, separators=(',', ':'))}"
    if isinstance(value, str):
        return (
            f"{key}: {json.dumps(one_line(value), ensure_ascii=False) if key == 'title' else one_line(value)}"
        )
    items = (_ENDS_ITEM.sub("”,", one_line(item)) for item in value or ())
    return f"{key}: [" + ", ".join(f'"{item}"' for item in items if item) + "]"


def _with_key(head: list[str], key: str, line: str | None, newline: str) -> list[str]:
    fields = read_header([each.rstrip("\r\n") for each in head], "agentx").fields
    starts = {field.key: field.line - 1 for field in reversed(fields) if "." not in field.key}
    if key in starts:
        start, end = starts[key], starts[key] + 1
        newline = _ending(head[start])
        # A list or a folded text that a person wrote over several lines.
        while end < len(head) - 1 and end not in starts.values() and head[end].startswith((" ", "\t", "- ")):
            end += 1
        is_folded = head[start].partition(":")[2].lstrip().startswith((">", "|"))
        comments = [] if is_folded else [each for each in head[start:end] if each.lstrip().startswith("#")]
    else:
        later = (starts[each] for each in _ORDER[_ORDER.index(key) + 1 :] if each in starts)
        start = end = next(later, len(head) - 1)
        comments = []
    return [*head[:start], *([line + newline] if line else []), *comments, *head[end:]]


def _with_body(before: str, body: str, newline: str) -> str:
    """A line that stays keeps its own ending, and so does the file."""
    if not before.strip(JS_SPACE):
        return newline + body.replace("\n", newline)
    lead = before[: len(before) - len(before.lstrip(JS_SPACE))]
    tail = before[len(before.rstrip(JS_SPACE)) :]
    old, new = _LINE.findall(before.strip(JS_SPACE)), body.split("\n")
    endings = _endings_kept(old, new)
    ended = (line + (endings.get(at) or newline) for at, line in enumerate(new[:-1]))
    return lead + "".join(ended) + new[-1] + tail


def _endings_kept(old: list[str], new: list[str]) -> dict[int, str]:
    """By a new line's place: the ending of the old line that it is, or that it replaces."""
    if len(used := set(map(_ending, old)) - {""}) <= 1:
        return dict.fromkeys(range(len(new)), "".join(used))
    texts = [line.rstrip("\r\n") for line in old]
    if len(old) == len(new) and sum(map(str.__ne__, texts, new)) <= 1:
        return dict(enumerate(map(_ending, old)))
    return {
        at: _ending(line)
        for _, start, end, new_start, new_end in SequenceMatcher(None, texts, new).get_opcodes()
        for at, line in zip(range(new_start, new_end), old[start:end], strict=False)
    }


def _ending(line: str) -> str:
    return line[len(line.rstrip("\r\n")) :]
