"""Read-only copies of peers' stores: where each lies, and the only code that changes one."""

import hashlib
import os
import threading
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, NamedTuple

from agentx_core.errors import AgentxError
from agentx_core.files import write_atomic
from agentx_core.live.endpoints import web_address
from agentx_core.mesh.articles import page_of, stored_hash
from agentx_core.mesh.names import day_of, node_name
from agentx_core.mesh.peers import misplaced, unusable
from agentx_core.text import timestamp
from agentx_core.wiki.catalog import rebuild_catalog, stored_pages
from agentx_core.wiki.documents import DamagedFile, parsed, read_bytes, serialised
from agentx_core.wiki.folder import Wiki
from agentx_core.wiki.reading import MAX_PAGE_BYTES
from agentx_core.wiki.stores import agent_of, agent_store, key_of
from agentx_core.wiki.versions import BadPath, keep_version, page_file, store_folder
from agentx_core.wiki.writing import StoredPage
from agentx_models.mesh import ArticleRow, MeshArticle
from agentx_models.pages import SHARED_STORE

MARKER = "_synced.json"

Change = Literal["added", "updated", "unchanged"]


class Source(NamedTuple):
    """The peer that a copy comes from."""

    node: str
    url: str


class Copy:
    """Its folder is made with its first page. The sync's own lock keeps other writers away."""

    def __init__(self, wiki: Wiki, source: Source, agent: str, name: str, *, dry_run: bool) -> None:
        self.name = name
        self._wiki, self._source, self._agent, self._dry_run = wiki, source, agent, dry_run
        self._store = agent_store(name)
        self._pages = stored_pages(wiki, self._store)
        self._listed: set[Path] = set()
        self._marked = False

    def holds(self, row: ArticleRow) -> bool:
        """Whether the listing alone shows that the page has not changed."""
        page = self._pages.get(row.path)
        return page is not None and (
            row.hash == stored_hash(page) and day_of(row.last_updated) in (None, page.last_updated)
        )

    def put(self, article: MeshArticle) -> Change:
        path, before = article.path, self._pages.get(article.path)
        data = page_of(article, before)
        if before and before.data == data:
            return "unchanged"
        if len(data) > MAX_PAGE_BYTES:
            raise unusable("The page", path, f"it is over the limit of {MAX_PAGE_BYTES // 1_000_000} MB")
        file = self._file(path)
        if not self._dry_run:
            self._mark()
            self._keep_version(path, file)
            write_atomic(file, data)
            # Nothing would ever read or remove one under node_modules/. A look-up waits, so once a folder.
            if file.parent not in self._listed and not self._wiki.file(key_of(self._store, path)):
                _remove(file)
                raise misplaced(path)
            self._listed.add(file.parent)
        self._pages[path] = StoredPage(data)
        return "updated" if before else "added"

    def keep_only(self, paths: Collection[str]) -> int:
        """Move every other page to its versions, and say how many."""
        return sum(self.drop(path) for path in list(self._pages) if path not in paths)

    def drop(self, path: str) -> bool:
        if path in self._pages and not self._dry_run:
            self._mark()
            file = self._file(path)
            self._keep_version(path, file)
            _remove(file)
        return self._pages.pop(path, None) is not None

    def close(self) -> None:
        """Also when nothing changed, since the last run may have been killed before this."""
        if not self._dry_run:
            rebuild_catalog(self._wiki, self._store)

    def _file(self, path: str) -> Path:
        try:
            return page_file(self._wiki, self._store, path)
        except BadPath:
            raise misplaced(path) from None

    def _keep_version(self, path: str, file: Path) -> None:
        if (data := read_bytes(file)) is not None:
            keep_version(self._wiki, self._store, path, data)

    def _mark(self) -> None:
        """Before any page, so that a copy is never taken for a store of this node."""
        if not self._marked:
            self._wiki.make_home()
            marker = {"node": self._source.node, "peerUrl": self._source.url, "at": timestamp()}
            marker = _marker(self._wiki, self.name) | marker | {"agent": self._agent}
            write_atomic(_folder(self._wiki, self.name) / MARKER, serialised(marker))
            self._marked = True


class Copies:
    """Gives each peer's agent its folder, for all the peers of one run. Safe in any thread."""

    def __init__(
        self, wiki: Wiki, local_agents: Collection[str], urls: Collection[str], *, dry_run: bool
    ) -> None:
        config = wiki.workspace.config
        local = (*local_agents, *config.agents, config.node.default_agent or "", SHARED_STORE)
        self._local = {name.casefold() for name in local}
        self._wiki, self._urls, self._dry_run = wiki, urls, dry_run
        self._lock = threading.Lock()
        self._given: set[str] = set()

    def of(self, source: Source) -> dict[str, str]:
        """The names of the copies that came from this peer, by its agents' ids."""
        found = {}
        for name in filter(None, map(agent_of, self._wiki.stores())):
            if self._is_from(marker := _marker(self._wiki, name), source):
                found[agent if isinstance(agent := marker.get("agent"), str) else name] = name
        return found

    def open(self, source: Source, agent: str, name: str | None) -> Copy:
        """`name` is that of the copy that exists. If a local agent has come to go by it, the copy moves."""
        with self._lock:
            if name is None or name.casefold() in self._local:
                free = self._free_name(source, agent)
                if name is None:
                    name = free
                elif not self._dry_run:
                    _move(_folder(self._wiki, name), _folder(self._wiki, free))
                    name = free
            self._given.add(name.casefold())
        return Copy(self._wiki, source, agent, name, dry_run=self._dry_run)

    def _free_name(self, source: Source, agent: str) -> str:
        apart = f"{agent}@{source.node}"
        for name in (agent, apart, f"{apart}-{hashlib.sha256(source.url.encode()).hexdigest()[:6]}"):
            if name.casefold() not in self._local | self._given and self._is_vacant(name, source):
                return name
        raise unusable("The agent", agent, "every name for its copy is in use here")

    def _is_vacant(self, name: str, source: Source) -> bool:
        """A run that was killed at the start leaves a folder with nothing in it but the marker."""
        folder = self._wiki.home / "agents" / name
        try:
            held = {each for each in os.listdir(folder) if not each.startswith(".")}
        except OSError:
            return not os.path.lexists(folder)
        if os.path.islink(folder) or held - {MARKER}:
            return False
        return not held or self._is_from(_marker(self._wiki, name), source)

    def _is_from(self, marker: dict[str, Any], source: Source) -> bool:
        """A peer names itself, so its name counts only for a copy whose address is no longer listed."""
        url, node = marker.get("peerUrl"), marker.get("node")
        address = web_address(url, "http") if isinstance(url, str) else None
        moved = address not in self._urls and isinstance(node, str) and node_name(node) == source.node
        return address == source.url or moved


def _folder(wiki: Wiki, name: str) -> Path:
    return store_folder(wiki, agent_store(name)).parent


def _marker(wiki: Wiki, name: str) -> dict[str, Any]:
    """Empty if there is none that can be read, and then the folder is left alone."""
    with suppress(DamagedFile, BadPath):
        path = _folder(wiki, name) / MARKER
        if (data := read_bytes(path)) and isinstance(marker := parsed(path, data), dict):
            return marker
    return {}


def _remove(file: Path) -> None:
    try:
        file.unlink(missing_ok=True)
    except OSError as error:
        raise AgentxError(f"{file} cannot be removed: {error.strerror}.", "Check its rights.") from None


def _move(folder: Path, to: Path) -> None:
    try:
        folder.rename(to)
    except OSError as error:
        raise AgentxError(f"{folder} cannot be moved: {error.strerror}.", "Check its rights.") from None
