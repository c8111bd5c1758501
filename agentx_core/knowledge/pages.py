"""Entity facts as pages: one fact, to be quoted from its own lines, or a whole file, to be read."""

import re
import tomllib
from bisect import bisect_left
from contextlib import suppress
from functools import lru_cache
from itertools import accumulate
from pathlib import Path

from agentx_core.errors import AgentxError
from agentx_core.knowledge.blocks import split
from agentx_core.knowledge.entities import folded
from agentx_core.knowledge.folder import SEED, sources, stamps_of, text_of
from agentx_core.knowledge.rows import fact_key
from agentx_core.knowledge.seed import SEED_FILE, seed_facts
from agentx_core.knowledge.store import Knowledge
from agentx_core.secrets import contains_secret, mask
from agentx_core.text import one_line
from agentx_core.wiki.stores import key_of
from agentx_core.workspace import Workspace
from agentx_models.knowledge import EntityFact
from agentx_models.pages import KNOWLEDGE_STORE, Page
from agentx_models.search import Entry

OBSERVED_TYPE = "observed fact"

_TYPES = {"observed": OBSERVED_TYPE, "seed": "built-in fact"}
_TEXT = re.compile(
    r"""\btext["']?[ \t]*=[ \t]*(?:"{3}((?:[^"\\]|\\.|"(?!""(?!")))*+)"{3}|'{3}(.*?)'{3}(?!')"""
    r"""|"((?:[^"\\\n]|\\.)*+)"|'([^'\n]*+)')""",
    re.S,
)
_ESCAPE = re.compile(r"\\(?:u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|[ \t]*\r?\n\s*|.)")
_STRIDE = 8192


def entry_of(fact: EntityFact, key: str | None = None) -> Entry:
    """`key` is the fact's `fact_key`, where that is known already."""
    return Entry(
        key=key_of(KNOWLEDGE_STORE, key or fact_key(fact)),
        store=KNOWLEDGE_STORE,
        path=fact.file or SEED_FILE.name,
        title=", ".join(dict.fromkeys(each.partition(":")[2] for each in fact.about)),
        type=_TYPES.get(fact.origin, "team fact"),
        summary=fact.text,
        last_updated=fact.last_confirmed or None,
    )


def fact_page(workspace: Workspace, key: str) -> Page | None:
    """The fact with this key as its file spells it now, on its true lines. None if it no longer stands."""
    knowledge = Knowledge(workspace)
    try:
        if knowledge.has_files():
            fact = knowledge.with_key(key)
        else:
            fact = next((fact for fact in seed_facts() if fact_key(fact) == key), None)
        path = fact and _files(knowledge).get(fact.file or SEED_FILE.name)
        if not (fact and path and fact.line_start and fact.line_end):
            return None
        row = _text_at(path, stamps_of([path])[0]).lines(fact.line_start, fact.line_end)
    except AgentxError:
        return None
    for match in _TEXT.finditer(row):
        group = match.lastindex or 0
        written = mask(match[group])
        if one_line(_unescaped(written) if group % 2 else written) == fact.text:
            first = fact.line_start + row.count("\n", 0, match.end(group) - len(match[group].lstrip()))
            lines = ("",) * (first - 1) + tuple(line.rstrip("\r") for line in written.strip().split("\n"))
            known = entry_of(fact, key).model_dump(by_alias=False, exclude={"summary"})
            # Validating would copy every empty line above it.
            return Page.model_construct(**known, lines=lines, body_start=first, fact=fact)
    return None


def as_said(page: Page, piece: str) -> str:
    """A piece of a fact's page without TOML's escapes, after its subjects if it names none."""
    is_literal = page.fact and one_line(page.text(page.body_start, len(page.lines))) == page.fact.text
    text = one_line(piece if is_literal else _unescaped(piece))
    names = folded(page.title).split(", ")
    return text if any(name in folded(text) for name in names) else f"{page.title}: {text}"


def file_page(workspace: Workspace, name: str) -> Page | None:
    """A file that answers cite, with the rows that do not stand left blank. The inbox is not among them."""
    knowledge = Knowledge(workspace)
    if (path := _files(knowledge).get(name)) is None:
        return None
    text = text_of(path)
    if knowledge.has_files():
        text = _only_standing(knowledge, SEED if path == SEED_FILE else name, text)
    lines = mask(text).replace("\r\n", "\n").removesuffix("\n").split("\n")
    for at, line in enumerate(lines):
        # An escaped quote can hide a secret from the screen.
        if "\\" in line and contains_secret(plain := one_line(_unescaped(line))):
            lines[at] = mask(plain)
    key = key_of(KNOWLEDGE_STORE, name)
    return Page(key=key, store=KNOWLEDGE_STORE, path=name, title=name, type="facts", lines=tuple(lines))


def _only_standing(knowledge: Knowledge, file: str, text: str) -> str:
    """A retired fact may be wrong or private, and so may the reason that was given."""
    query = (
        "select line from places join copies using (copy) where file = ?"
        " and (key not in (select key from facts)"
        " or coalesce(json_extract(json, '$.status'), 'approved') not in ('approved', 'observed'))"
    )
    hidden = {line for (line,) in knowledge.read(lambda database: database.execute(query, [file]).fetchall())}
    pieces = ((block.line, block.comment + block.text) for block in split(text))
    return "".join("\n" * piece.count("\n") if line in hidden else piece for line, piece in pieces)


def _files(knowledge: Knowledge) -> dict[str, Path]:
    stored = {source.name: source.path for source in sources(knowledge.folder) if source.origin != "seed"}
    return {**stored, SEED_FILE.name: SEED_FILE}


def _unescaped(text: str) -> str:
    def meaning(escape: re.Match[str]) -> str:
        with suppress(ValueError):
            return str(tomllib.loads(f'a = """{escape[0]}"""')["a"])
        return escape[0]

    return _ESCAPE.sub(meaning, text)


class _Text:
    """A file in which a line is found without cutting up all that stands before it."""

    def __init__(self, text: str) -> None:
        self._text = text
        counts = (text.count("\n", at, at + _STRIDE) for at in range(0, len(text), _STRIDE))
        self._breaks_before = [0, *accumulate(counts)]

    def lines(self, first: int, last: int) -> str:
        return self._text[self._start_of(first) : self._start_of(last + 1)]

    def _start_of(self, line: int) -> int:
        stride = max(bisect_left(self._breaks_before, line - 1) - 1, 0)
        at = stride * _STRIDE
        for _ in range(line - 1 - self._breaks_before[stride]):
            at = self._text.find("\n", at) + 1 or len(self._text)
        return at


@lru_cache(maxsize=4)
def _text_at(path: Path, stamp: str) -> _Text:
    return _Text(text_of(path))
