"""Entities, written `type:name`, and when two spellings mean the same one."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from agentx_core.text import one_line

LINKED_TYPES = frozenset({"agent", "repo", "schedule", "tool", "page"})
"""The things that a workspace knows of, to which a mention in a fact's text is attached."""

_REMEMBERED = 20_000
_SAME_TYPE = {"runnable": "tool", "repository": "repo"}
_TYPED = re.compile(r"([^\W\d][\w-]*) ?:(?!//|:)(.*)")
_DRIVE = re.compile(r"[A-Za-z]:[\\/]")
_EDGE = r"[^\W\u2e80-\ud7ff]"
"""A letter or digit of a script that puts spaces between its words."""
_JOINED_BEFORE = re.compile(rf"(?:{_EDGE}[-./]?|/)\Z")
_JOINED_AFTER = re.compile(rf"[-./]?{_EDGE}")


@lru_cache(_REMEMBERED)
def entity(written: str) -> str:
    """As it is stored. A bare name is a topic; one with no name is empty."""
    stored = _typed(one_line(written))
    # `host: ::1` gives `host:::1`, which is a bare name when it is read again.
    return _typed(stored)


def _typed(written: str) -> str:
    match = None if _DRIVE.match(written) else _TYPED.fullmatch(written)
    type, name = (match[1].lower(), match[2].strip()) if match else ("topic", written)
    return f"{type}:{name}" if name else ""


def entities(written: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted(set(filter(None, map(entity, written)))))


def listed_in(written: str) -> list[str]:
    """`host:a, app:b` is two entities, and `team:Sales, Europe` is one."""
    return re.split(r",\s*(?=[A-Za-z][\w-]+:(?!//))", written)


def folded(text: str) -> str:
    return unicodedata.normalize("NFC", text).casefold()


@lru_cache(_REMEMBERED)
def entity_key(entity: str) -> str:
    """Case makes no difference, but in a file's name."""
    type, _, name = entity.partition(":")
    return f"{_SAME_TYPE.get(type, type)}:{name if type == 'file' else folded(name)}"


def united(*groups: Iterable[str]) -> tuple[str, ...]:
    """Each entity once, in its first spelling."""
    first: dict[str, str] = {}
    for group in groups:
        for each in group:
            first.setdefault(entity_key(each), each)
    return tuple(sorted(first.values()))


def places_of(name: str, text: str) -> list[int]:
    """Where the whole name stands in the text: `db` is not in `db-02`, `db.example` or `dbt`."""
    places, at = [], text.find(name)
    while at >= 0:
        if not _JOINED_BEFORE.search(text[max(at - 2, 0) : at]) and not _JOINED_AFTER.match(
            text, at + len(name)
        ):
            places.append(at)
        at = text.find(name, at + 1)
    return places
