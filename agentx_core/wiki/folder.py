"""A wiki: a folder of pages, as AgentX keeps it or as anyone keeps Markdown."""

import os
import unicodedata
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from agentx_core.errors import AgentxError
from agentx_core.memory.notes import note_page
from agentx_core.memory.shelves import NoteFiles, Shelf, memory_dir, named_folders, shelves
from agentx_core.wiki import layout
from agentx_core.wiki.access import can_read, note_tokens_of, tokens_of
from agentx_core.wiki.gitignore import inherited, parse_exclude_patterns
from agentx_core.wiki.included import resolve_included_paths, stat_included_file
from agentx_core.wiki.listing import Store, find_page, list_pages
from agentx_core.wiki.locating import corpora, has_default, locate
from agentx_core.wiki.page import Folder, load_page
from agentx_core.wiki.reading import UnreadablePage
from agentx_core.wiki.stamps import Stamper
from agentx_core.wiki.stores import agent_of, agent_store, key_of, note_store, split_key, writer_of
from agentx_core.workspace import Workspace
from agentx_models.pages import (
    KNOWLEDGE_STORE,
    PLAIN_STORE,
    SHARED_STORE,
    Page,
    PageFile,
    Scope,
    SkippedPage,
    Viewer,
)

__all__ = ["UnreadablePage", "Wiki", "corpora", "open_wiki", "own_wiki"]


def open_wiki(workspace: Workspace, dir: Path | None = None, corpus: str | None = None) -> "Wiki":
    """The wiki in `dir`, else the named corpus, else the workspace's own, which may have only facts."""
    if dir is None and corpus is None and _has_only_facts(workspace):
        return own_wiki(workspace)
    return Wiki(workspace, locate(workspace, dir, corpus))


def own_wiki(workspace: Workspace, dir: Path | None = None) -> "Wiki":
    """The wiki that the workspace learns into. Unlike `open_wiki`'s, it need not exist yet."""
    if dir is None and workspace.config_path and not has_default(workspace):
        return Wiki(workspace, workspace.state_dir() / "wiki")
    return open_wiki(workspace, dir)


def _has_only_facts(workspace: Workspace) -> bool:
    if not workspace.config_path or workspace.config.wiki.corpora or has_default(workspace):
        return False
    return any(os.path.exists(workspace.state_dir() / "knowledge" / name) for name in ("facts.toml", "team"))


class Wiki:
    """It keeps no listing, so one that lives long sees new pages and new stores.

    A plain folder is never written into. What is learned about it is kept in `home`, as AgentX would keep
    it, and those stores are read together with the folder's own pages.
    """

    def __init__(self, workspace: Workspace, root: Path) -> None:
        self.workspace = workspace
        self.root = root
        self.is_agentx = layout.is_agentx_folder(root)
        self.unlisted: list[SkippedPage] = []
        """What the last listing had to pass over, such as a folder with no rights. Not for agents' eyes."""
        self._folder = Folder(root.name, False, not self.is_agentx and layout.is_vault(root))
        self._learned = Folder(root.name, True, False)
        self._notes = NoteFiles()

    @cached_property
    def state_dir(self) -> Path:
        return self.workspace.state_dir(self.root)

    @cached_property
    def cache_dir(self) -> Path:
        return self.workspace.cache_dir(self.root)

    @cached_property
    def home(self) -> Path:
        """The folder, laid out as AgentX's, with the entries, facts, proposals and learned pages."""
        if self.is_agentx:
            return self.root
        named = self.workspace.config.wiki.dir
        is_own = named and Path(os.path.realpath(self.workspace.path(named))) == self.root
        return (self.workspace.state_dir() if is_own else self.state_dir) / "wiki"

    @cached_property
    def is_own(self) -> bool:
        """Whether it is the workspace's own wiki, to which the entity facts belong."""
        try:
            return Path(os.path.realpath(own_wiki(self.workspace).root)) == Path(os.path.realpath(self.root))
        except AgentxError:
            return False

    @cached_property
    def included(self) -> dict[str, str]:
        """The location of each file of `wiki.include`, by its path in the plain store."""
        return {} if self.is_agentx else resolve_included_paths(self.workspace, self.root)

    def shows_facts(self, viewer: Viewer) -> bool:
        return self.is_own and not viewer.is_peer

    def make_home(self) -> Path:
        """Call this before the first write under `home`."""
        if not os.path.isdir(self.home):
            try:
                self.workspace.make_own_dir(self.home)
            except OSError as error:
                raise AgentxError(
                    f"{self.home} cannot be created: {error.strerror}.",
                    "Check its rights and the free space.",
                ) from None
        return self.home

    def stores(self) -> list[str]:
        """The stores of pages. Notes are not among them."""
        learned = [SHARED_STORE, *map(agent_store, self._agents())]
        if self.is_agentx:
            return learned
        return [PLAIN_STORE, *learned] if os.path.isdir(self.home) else [PLAIN_STORE]

    def store_dir(self, store: str) -> Path | None:
        if store == PLAIN_STORE:
            return None if self.is_agentx else self.root
        if store == SHARED_STORE:
            return self.home if self.is_agentx or os.path.isdir(self.home) else None
        agent = agent_of(store)
        return layout.agent_folder(self.home, agent) if agent else None

    def files(self, stores: Iterable[str] | None = None) -> list[PageFile]:
        """Every page and searchable note, in no set order; or only the pages of `stores`."""
        stamper, unlisted = Stamper(), list[SkippedPage]()
        files: list[PageFile] = []
        for store in filter(None, map(self._store, self.stores() if stores is None else stores)):
            skipped: list[SkippedPage] = []
            files += list_pages(store, stamper, skipped)
            if store.name == PLAIN_STORE:
                extra = [
                    stat_included_file(*item)
                    for item in self.included.items()
                    if not find_page(store, item[0])
                ]
                files += (file for file in extra if isinstance(file, PageFile))
                skipped += (file for file in extra if isinstance(file, SkippedPage))
            cited = self.cite(store.name, "", Viewer()) if skipped else ""
            unlisted += [each.model_copy(update={"path": cited + each.path}) for each in skipped]
        if stores is None:
            files += [file for shelf in self._shelves().values() for file in self._notes.on(shelf)]
        stamper.settle()
        self.unlisted = unlisted
        return files

    def file(self, key: str) -> PageFile | None:
        """One page as a listing would give it now."""
        name, path = split_key(key)
        if writer := writer_of(name):
            shelf = self._shelves().get(writer)
            note = self._notes.named(shelf, path) if shelf else None
            return note if note and note.key == key else None
        file = self._find_file(name, path)
        return file if isinstance(file, PageFile) else None

    def check_readable(self, cited_path: str, viewer: Viewer) -> None:
        """Raise `UnreadablePage` if `cited_path` names a skipped file. There is no access check."""
        for key in self.keys_for(cited_path, viewer):
            if file := self.file(key):
                self.load(file)
            elif isinstance(skipped := self._find_file(*split_key(key)), SkippedPage):
                raise UnreadablePage(skipped.path, skipped.reason)

    def load(self, file: PageFile) -> Page:
        """The page, with no access check. Raises `UnreadablePage`."""
        writer = writer_of(file.store)
        if writer:
            return note_page(file, writer)
        folder = self._folder if file.store == PLAIN_STORE else self._learned
        return load_page(file, folder, lambda: self.cache_dir)

    def open(self, key: str, viewer: Viewer) -> Page | None:
        """The page as it is now. One that is missing, unreadable or hidden from the viewer is None alike."""
        store, path = split_key(key)
        if store == KNOWLEDGE_STORE:
            from agentx_core.knowledge.pages import fact_page

            return fact_page(self.workspace, path) if self.shows_facts(viewer) else None
        if writer_of(store) and store not in self.notes_scope(viewer).stores:
            return None
        try:
            page = self.load(file) if (file := self.file(key)) else None
        except UnreadablePage:
            return None
        return page if page and can_read(viewer, page) else None

    def cite(self, store: str, path: str, viewer: Viewer) -> str:
        """The path by which this viewer knows the page."""
        if writer_of(store):
            return f"note:{path}"
        agent = agent_of(store)
        is_own = self.is_agentx and agent and agent == viewer.home
        if store == PLAIN_STORE or (is_own and not path.startswith(("@", "note:"))):
            return path
        # An agent that is itself called `shared` keeps its prefix.
        return f"@{agent if agent and agent != SHARED_STORE and not agent_of(agent) else store}/{path}"

    def find(self, cited_path: str, viewer: Viewer) -> Page | None:
        """The page that `cite` gave this path for."""
        store, _, path = cited_path.partition("/")
        if store == f"@{KNOWLEDGE_STORE}" and path.endswith(".toml") and self.shows_facts(viewer):
            from agentx_core.knowledge.pages import file_page

            return file_page(self.workspace, path)
        pages = (self.open(key, viewer) for key in self.keys_for(cited_path, viewer))
        return next(filter(None, pages), None)

    def keys_for(self, cited_path: str, viewer: Viewer) -> list[str]:
        """The keys that a cited path could stand for, best first."""
        places = [] if self.is_agentx else [(PLAIN_STORE, cited_path)]
        if cited_path.startswith("note:"):
            places += [(store, cited_path[5:]) for store in sorted(self.notes_scope(viewer).stores)]
        elif cited_path.startswith("@"):
            name, _, path = cited_path[1:].partition("/")
            places.append((name if name == SHARED_STORE or agent_of(name) else agent_store(name), path))
        elif self.is_agentx:
            places.append((agent_store(viewer.home) if viewer.home else SHARED_STORE, cited_path))
        # macOS stores an accent apart from its letter, and people type them as one.
        keys = (
            key_of(store, spelling)
            for store, path in places
            if "//" not in path
            for spelling in (path, unicodedata.normalize("NFC", path), unicodedata.normalize("NFD", path))
        )
        return list(dict.fromkeys(keys))

    def scope(self, viewer: Viewer) -> Scope:
        """Every page that the viewer may read."""
        return Scope(readers=tokens_of(viewer), stores=frozenset(self.stores()))

    def own_scope(self, viewer: Viewer) -> Scope:
        if not (self.is_agentx and viewer.home):
            return self.scope(viewer)
        return Scope(readers=tokens_of(viewer), stores=frozenset({agent_store(viewer.home)}))

    def notes_scope(self, viewer: Viewer) -> Scope:
        settings, tokens = self.workspace.config.wiki.query.notes, note_tokens_of(viewer)
        types = settings.types if settings.enabled and tokens else []
        return Scope(readers=tokens, stores=frozenset(note_store(viewer.agent or "", kind) for kind in types))

    def unknown_agent_warning(self, viewer: Viewer) -> str | None:
        """What to tell a person who asks as an agent that this wiki has never heard of."""
        known = sorted({*self.workspace.config.agents, *self._agents()})
        if not (viewer.is_person and self.is_agentx and viewer.home) or viewer.home in known:
            return None
        others = f" The agents are: {', '.join(known)}." if known else ""
        return f'The agent "{viewer.home}" is not in agentx.json and has no pages here.{others}'

    def _agents(self) -> list[str]:
        return list(layout.agent_folders(self.home))

    def _store(self, name: str) -> Store | None:
        if (folder := self.store_dir(name)) is None:
            return None
        ignores = inherited(folder, self.workspace.root) if name == PLAIN_STORE else ()
        notes = frozenset(map(os.fspath, named_folders(self.workspace).values()))
        excludes = parse_exclude_patterns(self.workspace.config.wiki.exclude if name == PLAIN_STORE else ())
        return Store(name, os.fspath(folder), ignores, notes, excludes)

    def _find_file(self, store_name: str, path: str) -> PageFile | SkippedPage | None:
        store = self._store(store_name)
        file = find_page(store, path) if store else None
        if file is None and store_name == PLAIN_STORE and path in self.included:
            return stat_included_file(path, self.included[path])
        return file

    def _shelves(self) -> dict[str, Shelf]:
        if not self.workspace.config.wiki.query.notes.enabled:
            return {}
        return shelves(self.workspace, memory_dir(self.workspace, self.root), self._agents())
