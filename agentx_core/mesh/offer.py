"""What this node lets its peers have: its own public pages, and the entries that give nothing else away."""

import os
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from agentx_core.absorb.ledger import Records, read_ledger
from agentx_core.capture.entries import entries_dir, read_entries
from agentx_core.errors import AgentxError
from agentx_core.mesh.names import day_of, is_agent_id, is_entry_id, is_page_path, node_id, travelling_path
from agentx_core.mesh.screening import LinkScreen
from agentx_core.proposals.store import read_proposals
from agentx_core.secrets import contains_secret
from agentx_core.wiki.folder import UnreadablePage, Wiki
from agentx_core.wiki.formats.file_types import CONVERTED_FORMATS, get_suffix, is_native_page
from agentx_core.wiki.header import Header, read_header
from agentx_core.wiki.reading import JS_SPACE
from agentx_core.wiki.stamps import Stamper
from agentx_core.wiki.stores import agent_of
from agentx_core.wiki.versions import is_copy
from agentx_models.absorb import EntryState
from agentx_models.entries import RawEntry
from agentx_models.mesh import MeshArticle, MeshEntry
from agentx_models.pages import PLAIN_STORE, SHARED_STORE, Page, PageFile

_RECENT_SECONDS = 5


class Opened(NamedTuple):
    file: PageFile
    page: Page
    header: Header


@dataclass(frozen=True)
class Offer:
    node: str
    pages: dict[str, dict[str, Opened]]
    """By the agent's id and the path, as peers know them."""
    entries: dict[str, tuple[MeshEntry, EntryState]]
    screen: LinkScreen

    def article(self, agent: str, path: str) -> MeshArticle:
        file, page, header = self.pages[agent][path]
        updated = day_of(page.last_updated)
        return MeshArticle(
            node_id=self.node,
            agent_id=agent,
            path=path,
            title=page.title,
            type=page.type,
            related=self.screen.related(file, header.items("related")) or None,
            tags=page.tags,
            owner=page.owner or agent,
            created=day_of(header.text("created")) or updated or "",
            last_updated=updated or "",
            # Any other source is a withheld entry, or the stamp of a note or a failure.
            sources=tuple(id for id in header.items("sources") if id in self.entries),
            content=self.screen.body(file, _body(page)),
        )


def whole_stores(node: str) -> dict[str, str]:
    """The routes know only agents, so the stores that are no agent's go by these ids."""
    return {PLAIN_STORE: f"{node}-pages", SHARED_STORE: f"{node}-shared"}


class Offering:
    """Kept between requests, it opens only the files that changed. Safe in any thread."""

    def __init__(self, wiki: Wiki) -> None:
        self.wiki = wiki
        self._lock = threading.Lock()
        self._opened: dict[str, Opened] = {}
        self._entries: tuple[object, list[RawEntry]] = (None, [])
        self._last: tuple[float, Offer] | None = None

    def now(self) -> Offer:
        with self._lock:
            offer = self._survey()
            self._last = (time.monotonic(), offer)
            return offer

    def for_page(self, agent: str, path: str) -> Offer:
        """Right about this page. A peer fetches thousands in a row, so the rest may be a few seconds old."""
        if (last := self._last) and time.monotonic() - last[0] < _RECENT_SECONDS:
            opened = last[1].pages.get(agent, {}).get(path)
            if opened and Stamper.of_file(opened.file.location) == opened.file.stamp:
                return last[1]
        return self.now()

    def _survey(self) -> Offer:
        stores, node = self.wiki.stores(), node_id(self.wiki.workspace)
        # Text files are opened so that links to restricted ones are withheld. Nothing is converted.
        files = [file for file in self.wiki.files(stores) if get_suffix(file.path) not in CONVERTED_FORMATS]
        everything = self._open(files)
        agents = {store: agent for store in stores if (agent := agent_of(store)) and is_agent_id(agent)}
        ids = {store: id for store, id in whole_stores(node).items() if id not in agents.values()}
        ids |= {store: agent for store, agent in agents.items() if not is_copy(self.wiki, store)}
        pages: dict[str, dict[str, Opened]] = {}
        cited, restricted = set[str](), set[str]()
        for each in everything:
            if each.page.access != "public":
                restricted.update(each.header.items("sources"))
            elif each.file.store in ids and is_native_page(each.file.path):
                cited.update(each.header.items("sources"))
                if _body(each.page) and is_page_path(path := travelling_path(each.file.path)):
                    pages.setdefault(ids[each.file.store], {}).setdefault(path, each)
        for proposal in read_proposals(self.wiki, ["page"]):
            if proposal.access not in (None, "public"):
                restricted.update(proposal.article.promoted_from)
        screen = LinkScreen((each.page for each in everything), self.wiki.root.name)
        return Offer(node, pages, self._offered_entries(cited, restricted), screen)

    def _open(self, files: list[PageFile]) -> list[Opened]:
        known, self._opened = self._opened, {}
        for file in sorted(files):
            with suppress(UnreadablePage):
                if (opened := known.get(file.key)) is None or opened.file != file:
                    page = self.wiki.load(file)
                    header = read_header(page.lines, "plain" if file.store == PLAIN_STORE else "agentx")
                    opened = Opened(file, page, header)
                self._opened[file.key] = opened
        return list(self._opened.values())

    def _offered_entries(
        self, cited: set[str], restricted: set[str]
    ) -> dict[str, tuple[MeshEntry, EntryState]]:
        entries = [entry for entry in self._own_entries() if entry.id not in restricted]
        ledgers = {agent: self._ledger(agent) for agent in {entry.agent for entry in entries}}
        offered: dict[str, tuple[MeshEntry, EntryState]] = {}
        for entry in entries:
            ledger = ledgers[entry.agent]
            if entry.id in cited:
                offered[entry.id] = (_sent(entry), "absorbed")
            # A page that cited it and is gone may have been private, and a damaged ledger cannot say.
            elif ledger is not None and not ledger.get(entry.id, {}).get("cited"):
                offered[entry.id] = (_sent(entry), "read" if entry.id in ledger else "pending")
        return offered

    def _own_entries(self) -> list[RawEntry]:
        stamper, stamps = Stamper(), None
        with suppress(OSError), os.scandir(entries_dir(self.wiki)) as found:
            stamps = {each.name: stamper.stamp(each.stat()) for each in found}
        stamper.settle()
        if stamps is None or stamps != self._entries[0]:
            self._entries = (stamps, list(filter(_may_leave, read_entries(self.wiki))))
        return self._entries[1]

    def _ledger(self, agent: str) -> Records | None:
        try:
            return read_ledger(self.wiki, agent)
        except AgentxError:
            return None


def _may_leave(entry: RawEntry) -> bool:
    """One with `channel@node` came from a peer, and only its own node passes it on."""
    named = is_entry_id(entry.id) and is_agent_id(entry.agent) and day_of(entry.date)
    return bool(named) and not (entry.private or "@" in entry.source or contains_secret(entry.source))


def _sent(entry: RawEntry) -> MeshEntry:
    return MeshEntry(
        id=entry.id,
        date=entry.date,
        agent_id=entry.agent,
        source=entry.source,
        source_context=entry.context,
        content=entry.content,
        trust="external" if entry.trust == "external" else None,
    )


def _body(page: Page) -> str:
    return "\n".join(page.lines[page.body_start - 1 :]).strip(JS_SPACE)
