"""Listing and reading pages as one viewer, for every interface."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from agentx_core.errors import AgentxError, UsageError
from agentx_core.text import count, one_line
from agentx_core.wiki.folder import Wiki
from agentx_models.pages import PLAIN_STORE, Excerpt, ListedPage, NumberedLine, Page, Viewer

if TYPE_CHECKING:
    from agentx_core.search.index import SearchIndex

_RANGE = re.compile(r"(\d{1,9})(?:([-:–])(\d{1,9})?)?")
_CITATION = re.compile(r"(.+):(\d{1,9}(?:-\d{1,9})?)")


class PageNotFound(AgentxError):
    """There is no such page, or the viewer may not know of it."""


def no_such_page(path: str, viewer: Viewer) -> PageNotFound:
    next_step = "Run `agentx wiki tree` for the paths."
    if viewer.is_person and not viewer.operator:
        next_step += " A restricted page needs --agent or --private."
    return PageNotFound(f"There is no page {one_line(path, 200)} that you may read.", next_step)


def page_tree(index: "SearchIndex", viewer: Viewer, under: str = "") -> list[ListedPage]:
    """The pages that the viewer may read, by path, with the viewer's own first."""
    wiki, prefix = index.wiki, under.removeprefix("./").strip("/")
    cited = (
        (wiki.cite(entry.store, entry.path, viewer), entry) for entry in index.entries(wiki.scope(viewer))
    )
    pages = [
        ListedPage(path=path, title=e.title, type=e.type, summary=e.summary, last_updated=e.last_updated)
        for path, e in cited
        if prefix in ("", ".", path) or path.startswith(f"{prefix}/")
    ]
    return sorted(
        pages, key=lambda page: (page.path[0] == "@", page.path.casefold().split("/"), page.path.split("/"))
    )


def read_page(wiki: Wiki, path: str, viewer: Viewer, lines: str | None = None) -> Excerpt:
    """`path` may end in a citation's `:start-end`. `lines` is `7`, `7-12` or `7-`."""
    page = _find(wiki, path, viewer)
    if page is None and (citation := _CITATION.fullmatch(path)):
        path, lines = citation[1], lines or citation[2]
        page = _find(wiki, path, viewer)
    if page is None:
        if viewer.is_person:
            # A person could open the file anyway, so loading it may raise the reason why it is unreadable.
            wiki.check_readable(path.removeprefix("./"), viewer)
        raise no_such_page(path, viewer)
    start, end = _line_range(lines, len(page.lines))
    return Excerpt(
        path=wiki.cite(page.store, page.path, viewer),
        title=page.title,
        type=page.type,
        access=page.access,
        last_updated=page.last_updated,
        header_problem=page.header_problem,
        total_lines=len(page.lines),
        lines=tuple(
            NumberedLine(number=number, text=text)
            for number, text in enumerate(page.lines[start - 1 : end], start)
        ),
    )


def as_cited(wiki: Wiki, path: str, viewer: Viewer) -> str:
    """The cited path for a readable page's file as a shell names it. A path that is a citation stays one."""
    citation = _CITATION.fullmatch(path)
    name, lines = (citation[1], f":{citation[2]}") if citation else (path, "")
    if "\0" in path or _find(wiki, path, viewer) or _find(wiki, name, viewer):
        return path
    cited = (wiki.cite(store, within, viewer) for store, within in places_of_file(wiki, name))
    return next((each + lines for each in cited if wiki.find(each, viewer)), path)


def places_of_file(wiki: Wiki, name: str) -> Iterator[tuple[str, str]]:
    """Each store that a file, as a shell names it, lies in, with its path there."""
    file = Path(os.path.realpath(name))
    for store in wiki.stores():
        if (folder := wiki.store_dir(store)) and file.is_relative_to(folder):
            yield store, file.relative_to(folder).as_posix()
    yield from ((PLAIN_STORE, path) for path, location in wiki.included.items() if location == str(file))


def _find(wiki: Wiki, path: str, viewer: Viewer) -> Page | None:
    path = path.removeprefix("./")
    # An included file may also be named as `wiki.include` names it.
    location = os.path.join(wiki.workspace.root, path)
    candidates = [path, f"{path}.md", *(cited for cited, other in wiki.included.items() if other == location)]
    return next(filter(None, (wiki.find(candidate, viewer) for candidate in candidates)), None)


def _line_range(lines: str | None, total: int) -> tuple[int, int]:
    if lines is None:
        return 1, total
    match = _RANGE.fullmatch(lines.replace(" ", ""))
    start = int(match[1]) if match else 0
    if not match or start < 1 or (match[3] and int(match[3]) < start):
        raise UsageError(f'"{one_line(lines, 40)}" is not a range of lines.', "Write it as 7, 7-12 or 7-.")
    if start > total:
        raise UsageError(f"The page has only {count(total, 'line')}.", "Ask for lines within it.")
    return start, int(match[3] or total) if match[2] else start
