"""Contradictions between related pages. A model finds them, and code checks that it quotes both pages."""

import asyncio
import hashlib
import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Annotated, NamedTuple

from pydantic import BaseModel

from agentx_core.errors import AgentxError
from agentx_core.files import write_atomic
from agentx_core.lint.rules import Fault
from agentx_core.llm.model import Model, ModelError, OddOutput
from agentx_core.llm.prompts import at_most, load_prompt
from agentx_core.rules.ignore_markers import ignored_lines
from agentx_core.search.index import SearchIndex
from agentx_core.secrets import mask
from agentx_core.text import one_line
from agentx_core.wiki.inline import plain_text
from agentx_models.pages import Page, PageFile, Viewer

PAGE_CHARS = 12_000
"""How much of each page the model reads."""

_NEIGHBOURS = 3
_MOST_FOR_A_PAIR = 5
_SHORTEST_QUOTE = 6
_CALLS_AT_ONCE = 4


class Contradiction(BaseModel):
    first_line: int
    first_quote: str
    second_line: int
    second_quote: str
    about: str


class Contradictions(BaseModel):
    contradictions: Annotated[list[Contradiction], at_most(_MOST_FOR_A_PAIR)]


class Comparison(NamedTuple):
    faults: list[Fault]
    pairs: int
    left: int
    """The pairs that were not compared: past the limit, or the model failed."""
    failure: str | None


class _Pair(NamedTuple):
    location: str
    """The first page's file, where a fault is reported."""
    first: Page
    second: Page
    second_cited: str


async def compare_pages(
    index: SearchIndex,
    viewer: Viewer,
    files: list[PageFile],
    model: Model,
    *,
    model_name: str,
    max_pairs: int,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Comparison:
    """A verdict is kept until a page or the model changes, so each run goes on where the last one stopped."""
    turns, identity = asyncio.Semaphore(_CALLS_AT_ONCE), model.identity(model_name)
    faults: list[Fault] = []
    failures: list[str] = []
    due: list[tuple[_Pair, Path]] = []
    pairs = done = 0
    model_is_down = False
    for pair in _related(index, viewer, files):
        pairs += 1
        digest = hashlib.sha256(json.dumps([identity, pair.first.lines, pair.second.lines]).encode())
        kept = index.wiki.cache_dir / "contradictions" / f"{digest.hexdigest()[:32]}.json"
        if found := _remembered(kept):
            faults += _proved(found, pair)
            done += 1
        elif len(due) < max_pairs:
            due.append((pair, kept))

    async def compare(pair: _Pair, kept: Path) -> None:
        nonlocal done, model_is_down
        async with turns:
            if model_is_down:
                return
            try:
                found = await _ask(model, model_name, pair.first, pair.second)
            except ModelError as error:
                # A model that cannot be reached would cost every later pair its whole deadline too.
                model_is_down |= not isinstance(error, OddOutput)
                failures.append(str(error))
                return
        with suppress(AgentxError):
            write_atomic(kept, found.model_dump_json().encode(), mode=0o600)
        faults.extend(_proved(found, pair))
        done += 1
        progress(done, pairs)

    await asyncio.gather(*(compare(*each) for each in due))
    return Comparison(faults, pairs, pairs - done, next(iter(failures), None))


def _remembered(file: Path) -> Contradictions | None:
    with suppress(OSError, ValueError):
        return Contradictions.model_validate_json(file.read_bytes())
    return None


def _related(index: SearchIndex, viewer: Viewer, files: list[PageFile]) -> Iterator[_Pair]:
    """Each page with those that it links to, and with the best matches for its title."""
    wiki, seen = index.wiki, set[frozenset[str]]()
    scope = wiki.scope(viewer)
    for file in files:
        if page := wiki.open(file.key, viewer):
            alike = [hit for hit in index.search(page.title, scope, _NEIGHBOURS + 1) if hit.is_relevant]
            for entry in [*index.named(page.links, scope), *alike]:
                pair = frozenset({page.key, entry.key})
                if len(pair) == 2 and pair not in seen and (other := wiki.open(entry.key, viewer)):
                    seen.add(pair)
                    yield _Pair(file.location, page, other, wiki.cite(other.store, other.path, Viewer()))


async def _ask(model: Model, name: str, first: Page, second: Page) -> Contradictions:
    def shown(page: Page) -> dict[str, str]:
        body = list(enumerate(page.lines, 1))[page.body_start - 1 :]
        return {
            "title": page.title,
            "text": "\n".join(f"{n} {line}" for n, line in body if line)[:PAGE_CHARS],
        }

    return await model.ask(
        Contradictions,
        model=name,
        system=load_prompt(__file__, "contradictions"),
        user=json.dumps({"first": shown(first), "second": shown(second)}, ensure_ascii=False),
        purpose="lint",
    )


def _proved(found: Contradictions, pair: _Pair) -> Iterator[Fault]:
    location, first, second, cited = pair
    for each in found.contradictions[:_MOST_FOR_A_PAIR]:
        here, there = plain_text(each.first_quote[:400]), plain_text(each.second_quote[:400])
        if here != there and _says(first, each.first_line, here) and _says(second, each.second_line, there):
            about = one_line(mask(each.about), 200)
            message = f'This says "{here}", but {cited}:{each.second_line} says "{there}". {about}'
            yield Fault(location, each.first_line, "contradiction", message.strip())


def _says(page: Page, line: int, quote: str) -> bool:
    in_body = page.body_start <= line <= len(page.lines) and line not in ignored_lines(page)
    return (
        in_body and len(quote) >= _SHORTEST_QUOTE and quote in plain_text(page.lines[line - 1][:PAGE_CHARS])
    )
