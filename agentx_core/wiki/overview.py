"""What surrounds a page: its folder, where its links lead, what links to it, and when it goes stale."""

import posixpath
from collections import Counter
from datetime import UTC, datetime
from typing import NamedTuple

from agentx_core.search.index import SearchIndex
from agentx_core.text import one_line
from agentx_core.wiki import layout
from agentx_core.wiki.folder import Wiki
from agentx_core.wiki.header import header_time, read_header
from agentx_core.wiki.links import MAX_LINKS, Link, local_path, names_meant
from agentx_models.pages import PLAIN_STORE, Page, PageFile, Viewer
from agentx_models.search import Entry

_PAGE_SUFFIXES = ("", ".md", ".mdx", ".markdown", ".html", ".htm")


class Subfolder(NamedTuple):
    path: str
    pages: int


class Expiry(NamedTuple):
    written: str
    has_passed: bool | None
    """None when it is not a date."""


def folder_contents(wiki: Wiki, entries: list[Entry], viewer: Viewer, folder: str) -> list[Subfolder | Entry]:
    """What lies directly in a folder of cited paths: the folders, then the pages, each by name."""
    prefix = f"{folder}/" if folder else ""
    folders, pages = Counter[str](), list[Entry]()
    for entry in entries:
        if (path := wiki.cite(entry.store, entry.path, viewer)).startswith(prefix):
            name, is_deeper, _ = path.removeprefix(prefix).partition("/")
            if is_deeper:
                folders[name] += 1
            else:
                pages.append(entry)
    names = sorted(folders, key=lambda name: (name.startswith("@"), name.casefold()))
    pages.sort(key=lambda entry: (entry.title.casefold(), entry.path))
    return [*(Subfolder(prefix + name, folders[name]) for name in names), *pages]


def backlinks(index: SearchIndex, page: Page, viewer: Viewer) -> list[Entry]:
    """Newest first."""
    found = index.linking_to(page.names, index.wiki.scope(viewer)) if page.names else []
    return [entry for entry in found if entry.key != page.key]


def expiry_of(page: Page) -> Expiry | None:
    """The header's `stale_after`."""
    written = read_header(page.lines, "plain" if page.store == PLAIN_STORE else "agentx").text("stale_after")
    if written is None:
        return None
    moment = header_time(written)
    return Expiry(one_line(written, 40), None if moment is None else datetime.now(UTC) >= moment)


class LinkFinder:
    """The pages that one page's links lead to."""

    def __init__(self, index: SearchIndex, page: Page, viewer: Viewer) -> None:
        wiki = index.wiki
        self._index, self._scope = index, wiki.scope(viewer)
        self._file = PageFile(page.key, page.store, page.path, "", "")
        self._by_name = page.store == PLAIN_STORE and layout.is_vault(wiki.root)
        self._named: dict[str, list[Entry]] = {}

    def find(self, link: Link) -> Entry | None:
        """Of several pages with the name, the one in the same store, and then in the same folder."""
        for name in self._names(link):
            if name not in self._named and len(self._named) < MAX_LINKS:
                self._named[name] = self._index.named([name], self._scope)
            if found := self._named.get(name):
                return min(found, key=self._distance)
        return None

    def is_broken(self, link: Link) -> bool:
        """For a link that led nowhere: whether it was meant for a page, and not for some other file."""
        names = self._names(link)
        suffix = posixpath.splitext(local_path(link.target))[1].lower() if link.kind == "path" else ""
        return bool(names) and suffix in _PAGE_SUFFIXES and all(name in self._named for name in names)

    def _names(self, link: Link) -> list[str]:
        return names_meant(self._file, link, self._index.wiki.root.name, self._by_name)

    def _distance(self, entry: Entry) -> tuple[bool, bool]:
        file = self._file
        return entry.store != file.store, posixpath.dirname(entry.path) != posixpath.dirname(file.path)
