"""The faults between pages: broken links, orphans and duplicate titles."""

import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from agentx_core.lint.pages import Sheet
from agentx_core.lint.rules import Fault
from agentx_core.text import one_line
from agentx_core.wiki.folder import Wiki
from agentx_core.wiki.formats.file_types import is_markdown, is_native_page
from agentx_core.wiki.layout import is_vault
from agentx_core.wiki.links import Link, local_path, names_meant, normal, written_links
from agentx_core.wiki.outline import outline
from agentx_core.wiki.reading import MAX_PAGE_BYTES, peek
from agentx_models.pages import PLAIN_STORE, SHARED_STORE, PageFile

_FRONT_PAGES = ("index", "readme", "_index", "home", "summary", "_sidebar", "changelog", "contributing")
_GENERIC = {*_FRONT_PAGES, "overview", "introduction", "getting started", "installation", "examples", "faq"}
_MENUS = ("mkdocs.yml", "mkdocs.yaml", "sidebars.js", "sidebars.ts", "sidebars.json", "toc.yml")
_TEMPLATE = re.compile(r"\{\{|\{%|\$\{|<%")
_NAMED_PLACE = re.compile(r"""(?:\b(?:id|name)=["']?|\{:? ?#)([^\s"'<>{}]{1,200})""")
_ANY_PAGE_HAS = re.compile(r"top|L\d+.*|\^.*|:~:.*|/.*|")
_MAX_MENU_PATH_CHARS = 300


class _Known(NamedTuple):
    """What is kept of each page, so that the pages themselves need not stay in memory."""

    file: PageFile
    title: str
    title_line: int
    links: list[Link]
    places: frozenset[str] | None
    """Its headings and anchors. None when a site generator adds more."""


class LinkGraph:
    """Told of each page in turn, and then asked for the faults."""

    def __init__(self, wiki: Wiki) -> None:
        self._wiki = wiki
        self._by_name = not wiki.is_agentx and is_vault(wiki.root)
        self._pages: list[_Known] = []
        self._named: dict[str, list[_Known]] = defaultdict(list)
        self._linked: set[str] = set()

    def add(self, sheet: Sheet) -> None:
        page = sheet.page
        if not is_markdown(page.path):
            # A link may lead here. Its anchors are unknown, and it is not checked itself.
            for name in page.names:
                self._named[name].append(_Known(sheet.file, page.title, 1, [], None))
            return
        body = outline(page.lines, page.body_start, page.dialect)
        related = [
            Link("related", each, sheet.line_of("related") or 1) for each in sheet.header.items("related")
        ]
        text = "\n".join(page.lines)
        headings = [heading for block in body.blocks for heading in block.heading_path[-1:]]
        is_generated = re.search(r"(?m)^(?:::: \w+\.|--8<--|import )|\{%", text)
        places = frozenset(map(_letters, [page.title, *headings, *_NAMED_PLACE.findall(text)]))
        links = [*related, *written_links(body)]
        known = _Known(sheet.file, page.title, sheet.title_line, links, None if is_generated else places)
        self._pages.append(known)
        for name in page.names:
            self._named[name].append(known)

    def faults(self) -> Iterator[Fault]:
        for known in self._pages:
            for link in dict.fromkeys(known.links):
                if problem := self._follow(known, link):
                    yield Fault(known.file.location, link.line, "broken-link", problem)
        yield from self._orphans()
        yield from self._duplicates()

    def _follow(self, source: _Known, link: Link) -> str | None:
        """Note where the link leads. The result is what is wrong with it."""
        shown = one_line(link.target, 120)
        names = names_meant(source.file, link, self._wiki.root.name, self._by_name)
        targets = [known for name in names for known in self._named.get(name, ())]
        self._linked.update(t.file.key for t in targets if t is not source and is_markdown(t.file.path))
        if link.kind != "path":
            name = shown.strip("[]").partition("|")[0].rstrip("\\")
            return f'No page is called "{name}".' if names and not targets else None
        path, fragment = local_path(link.target), unquote(link.target.partition("#")[2])
        if _TEMPLATE.search(link.target) or not (path or link.target.startswith("#")):
            return None
        if path and not targets:
            return None if self._may_exist(source.file, path) else f"{shown} leads to no page or file."
        if not any(_has_place(known, fragment) for known in targets or [source]):
            return f"{shown} names a heading that the page does not have."
        return None

    def _may_exist(self, file: PageFile, path: str) -> bool:
        if not path.startswith("/"):
            is_found_by_name = self._by_name and not path.lower().endswith(".md")
            return is_found_by_name or os.path.exists(os.path.join(os.path.dirname(file.location), path))
        if not path.lower().endswith((".md", ".mdx")):
            return True  # An address on the published site, of which the pages may be only a part.
        roots = (self._wiki.store_dir(file.store), self._wiki.workspace.root)
        return any(os.path.exists(f"{root}{path}") for root in roots)

    def _orphans(self) -> Iterator[Fault]:
        if not self._linked:
            return  # Where no page links to any other, being unlinked says nothing.
        listed = _listed_in_menus(self._wiki.root, (known.file for known in self._pages))
        for known in self._pages:
            path = posixpath.splitext(known.file.path)[0]
            is_reached_otherwise = (
                known.file.store == SHARED_STORE
                or not is_native_page(known.file.path)
                or posixpath.basename(path).lower() in _FRONT_PAGES
                # A name that starts with an underscore is a partial, which other pages include.
                or (known.file.store == PLAIN_STORE and (path in listed or "/_" in f"/{path}"))
            )
            if known.file.key not in self._linked and not is_reached_otherwise:
                yield Fault(known.file.location, known.title_line, "orphan", "No other page links here.")

    def _duplicates(self) -> Iterator[Fault]:
        """In plain docs, each folder may have its own "Overview", unless links go by title."""
        by_title = {normal(link.target) for k in self._pages for link in k.links if link.kind != "path"}
        first: dict[tuple[str, str, str], _Known] = {}
        for known in (known for known in self._pages if is_native_page(known.file.path)):
            title = normal(known.title)
            is_local = known.file.store == PLAIN_STORE and title in _GENERIC and title not in by_title
            folder = posixpath.dirname(known.file.path) if is_local else ""
            if (other := first.setdefault((known.file.store, folder, title), known)) is not known:
                message = f'{other.file.path} is also called "{known.title}". Merge the two, or rename one.'
                yield Fault(known.file.location, known.title_line, "duplicate-title", message)


def _has_place(known: _Known, fragment: str) -> bool:
    """Site generators spell an anchor in many ways, so only its letters and digits are compared."""
    if known.places is None or _ANY_PAGE_HAS.fullmatch(fragment):
        return True
    return not known.places.isdisjoint((_letters(fragment), _letters(re.sub(r"[-_]\d+$", "", fragment))))


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, normal(text)))


def _listed_in_menus(root: Path, files: Iterable[PageFile]) -> set[str]:
    """The paths, less their extension, that a site's menu or a bundle's index names."""
    menus = {("", folder / name) for folder in (root, root.parent) for name in _MENUS}
    for folder in {posixpath.dirname(file.path) for file in files} | {""}:
        menus.add((folder, root / folder / "index.md"))
    return {
        posixpath.splitext(posixpath.normpath(posixpath.join(folder, unquote(word))).lstrip("/"))[0]
        for folder, menu in menus
        for word in re.findall(rf"[\w./%-]{{1,{_MAX_MENU_PATH_CHARS}}}", peek(menu, MAX_PAGE_BYTES))
    }
