"""Search results, pages and listings, cut to a size that a model can take in, as data and as text."""

from collections import Counter
from collections.abc import Callable, Iterable
from typing import TypeVar

from agentx_app.mcp.shapes import Corpora, Folder, Found, FoundPage, FoundPassage, PageText, Tree
from agentx_core.answer.limits import MAX_ANSWER_CHARS
from agentx_core.answer.wording import WEAK_MATCH
from agentx_core.query.page_passages import PagePassages
from agentx_core.query.rendering import render_passage
from agentx_core.query.retrieval import RankedPages
from agentx_core.text import count, one_line
from agentx_models.base import Record
from agentx_models.pages import Excerpt, ListedPage, Page
from agentx_models.search import ChunkHit

T = TypeVar("T")

MAX_CHARS = 20_000
_MAX_FOLDERS = 100
_LABEL_CHARS = 200


def build_found(ranked: RankedPages, pages: list[Page | None], paths: list[str], max_passages: int) -> Found:
    """Describe the hits of `ranked`, given each one's page as it is now and its cited path."""
    results = [
        FoundPage(
            rank=rank,
            path=path,
            title=_label(hit.title),
            last_updated=_label(page.last_updated or "") or None,
            chunks=tuple(_build_passages(page, hit.chunks[:max_passages])),
        )
        for rank, (hit, page, path) in enumerate(zip(ranked.hits, pages, paths, strict=True), 1)
        if page
    ]
    shown = _fitting(results, _json_size)
    note = _sentences(
        not results and "No page matches. Try other words, or browse with list_tree.",
        ranked.match == "weak" and WEAK_MATCH,
        len(shown) < len(results) and "Lower ranks were left out for length.",
        *ranked.warnings,
    )
    return Found(results=tuple(shown), match=ranked.match, note=note)


def found_text(found: Found) -> str:
    lines = []
    for page in found.results:
        updated = f", updated {page.last_updated}" if page.last_updated else ""
        lines.append(f"{page.rank}. {page.title} ({page.path}{updated})")
        for chunk in page.chunks:
            place = f"{page.path}:{chunk.line_start}-{chunk.line_end}"
            lines += [f"   {place}  {' > '.join(chunk.heading_path)}".rstrip(), chunk.text or chunk.snippet]
    return _joined(*lines, found.note)


def page(excerpt: Excerpt, numbered: bool) -> PageText:
    every = [f"{line.number}\t{line.text}" if numbered else line.text for line in excerpt.lines]
    shown = _fitting(every, lambda line: len(line) + 1)
    content = "\n".join(shown)
    start, end = (excerpt.lines[0].number, excerpt.lines[len(shown) - 1].number) if shown else (0, 0)
    rest = f"{end + 1}-{excerpt.lines[-1].number}" if len(shown) < len(every) else None
    return PageText(
        path=excerpt.path,
        title=_label(excerpt.title),
        type=_label(excerpt.type or "") or None,
        last_updated=_label(excerpt.last_updated or "") or None,
        line_start=start,
        line_end=end,
        total_lines=excerpt.total_lines,
        content=content[:MAX_CHARS],
        next_lines=rest,
        note=_sentences(
            len(content) > MAX_CHARS and f"Line {end} is cut at {MAX_CHARS:,} characters.",
            rest and f'There is more: call again with lines "{rest}".',
        ),
    )


def page_text(page: PageText) -> str:
    heading = f"{page.title} ({page.path}), lines {page.line_start}-{page.line_end} of {page.total_lines}"
    return "\n\n".join(filter(None, [heading, page.content, page.note]))


def tree(pages: list[ListedPage], under: str, offset: int) -> Tree:
    """The folders are those just below `under`, and count the pages at any depth."""
    depth = len([part for part in under.split("/") if part not in ("", ".")]) + 1
    places = (page.path.split("/") for page in pages)
    folders = Counter("/".join(parts[:depth]) for parts in places if len(parts) > depth)
    shown = _fitting(map(_short_entry, pages[offset:]), _json_size)
    following = offset + len(shown) if offset + len(shown) < len(pages) else None
    return Tree(
        total=len(pages),
        folders=tuple(Folder(path=path, pages=n) for path, n in list(folders.items())[:_MAX_FOLDERS]),
        pages=tuple(shown),
        next_offset=following,
        note=_sentences(
            bool(under) and not pages and "No page that you may read is there. Leave path out to list all.",
            len(folders) > _MAX_FOLDERS and f"Only the first {_MAX_FOLDERS} folders are named.",
            following is not None and f"There is more: give a folder as path, or offset {following}.",
        ),
    )


def tree_text(tree: Tree) -> str:
    return _joined(
        count(tree.total, "page"),
        *(f"{folder.path}/ ({count(folder.pages, 'page')})" for folder in tree.folders),
        *(f"- {page.path}: {page.title}" + f" — {page.summary}" * bool(page.summary) for page in tree.pages),
        tree.note,
    )


def corpora_text(offered: Corpora) -> str:
    live = offered.live
    sources = [
        f"- {item.repo} ({item.host})" + f": {item.about}" * bool(item.about) for item in live.repositories
    ]
    sources += ["- the fleet"] * live.fleet
    return _joined(
        f"You read as {offered.agent}." if offered.agent else "You read public pages only.",
        "Corpora:",
        *(
            f'- "{corpus.name}": {corpus.dir}{" (the default)" * corpus.default}'
            + " (not a folder)" * (not corpus.exists)
            for corpus in offered.corpora
        ),
        "live_read can check:" if sources else None,
        *(sources or ["No live source is listed." if live.enabled else "Live reads are switched off."]),
    )


def _fitting(items: Iterable[T], size: Callable[[T], int]) -> list[T]:
    """As many as fit, and at least one, so that a caller who goes on always gets further."""
    kept: list[T] = []
    room = MAX_CHARS
    for item in items:
        room -= size(item)
        if room < 0 and kept:
            break
        kept.append(item)
    return kept


def _json_size(record: Record) -> int:
    return len(record.model_dump_json(exclude_none=True))


def _build_passages(page: Page, chunks: Iterable[ChunkHit]) -> Iterable[FoundPassage]:
    content = PagePassages(page)
    for chunk in chunks:
        passage = content.passages_by_position.get((chunk.line_start, chunk.line_end, chunk.column))
        yield FoundPassage(
            **dict(chunk) | {"heading_path": tuple(map(_label, chunk.heading_path))},
            text=_truncate_passage(render_passage(page, content, passage)) if passage else None,
            locator=page.get_locator(chunk.line_start),
        )


def _truncate_passage(text: str) -> str:
    return text if len(text) <= MAX_ANSWER_CHARS else f"{text[: MAX_ANSWER_CHARS - 1]}…"


def _short_entry(page: ListedPage) -> ListedPage:
    labels = page.model_dump(by_alias=False, exclude={"path"}, exclude_none=True)
    return page.model_copy(update={name: _label(text) for name, text in labels.items()})


def _label(text: str) -> str:
    return one_line(text, _LABEL_CHARS)


def _sentences(*sentences: str | bool | None) -> str | None:
    return " ".join(text for text in sentences if text and isinstance(text, str)) or None


def _joined(*lines: str | None) -> str:
    return "\n".join(filter(None, lines))
