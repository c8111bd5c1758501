"""Which entries go together, and the work on one batch."""

import asyncio
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from agentx_core.absorb.drafting import Drafted, WriterCall, within_budget
from agentx_core.absorb.ledger import begin, settle
from agentx_core.absorb.library import KnownPage, Library
from agentx_core.absorb.placing import Desk, submit
from agentx_core.capture.entries import read_entry
from agentx_core.errors import Conflict
from agentx_core.llm.model import Model
from agentx_core.proposals.applying import PageChanged, carry_out
from agentx_core.search.index import SearchIndex
from agentx_core.wiki.writing import Readers
from agentx_models.absorb import EntryState, PageChange
from agentx_models.entries import RawEntry
from agentx_models.proposals import Proposal

_MAX_CHARS = 24_000


def batches_of(entries: Sequence[RawEntry], size: int) -> Iterator[list[RawEntry]]:
    """A batch is all private or not at all, and all from public channels or not at all.

    Those from public channels come last, so that their proposals start from the night's pages.
    """

    def lane(entry: RawEntry) -> tuple[bool, bool]:
        return entry.trust == "external", entry.private

    for _, alike in groupby(sorted(entries, key=lane), lane):
        batch, room = list[RawEntry](), _MAX_CHARS
        for entry in alike:
            if batch and (len(batch) == size or len(entry.content) > room):
                yield batch
                batch, room = [], _MAX_CHARS
            batch.append(entry)
            room -= len(entry.content)
        yield batch


@dataclass
class Tally:
    """What has been done for one agent so far."""

    states: dict[str, EntryState] = field(default_factory=dict)
    pages: list[PageChange] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


@dataclass
class Batch:
    """A call holds only what every reader of the pages that it writes may read.

    So entries that touch a restricted page take a call for that page first, and one for public pages after.
    """

    index: SearchIndex
    entries: list[RawEntry]
    days: Mapping[str, str]
    tally: Tally
    cited: set[str]
    """The entries that pages cite, which grows as pages are written."""
    _proposed: set[str] = field(default_factory=set)
    _blocked: set[str] = field(default_factory=set)
    _handled: set[str] = field(default_factory=set)

    @property
    def agent(self) -> str:
        return self.entries[0].agent

    @property
    def reviewed(self) -> bool:
        return self.entries[0].trust == "external"

    async def absorb(self, model: Model, name: str) -> None:
        """Entries that are not settled in the end stay pending."""
        for entries in _in_parts(self.entries):
            self._handled.clear()
            left, is_private = entries, entries[0].private
            restricted = [] if is_private else await asyncio.to_thread(self._restricted_pages, entries)
            own: Readers = frozenset({self.agent}) if is_private else None
            for audience, pages in (*restricted, (own, [])):
                if left:
                    left = await self._call(model, name, left, audience, pages)
            self._blocked.update(entry.id for entry in left)
        await asyncio.to_thread(self._settle)

    async def _call(
        self, model: Model, name: str, entries: list[RawEntry], audience: Readers, only: Sequence[KnownPage]
    ) -> list[RawEntry]:
        """Returns the entries that it did not finish."""
        desk = await asyncio.to_thread(self._desk, entries, audience, only)
        drafted = await WriterCall(desk, entries, bool(only), self._handled).drafted(model, name)
        await asyncio.to_thread(self._apply, drafted)
        return [entry for entry in entries if entry.id not in drafted.finished]

    def _restricted_pages(self, entries: list[RawEntry]) -> list[tuple[Readers, list[KnownPage]]]:
        library, found = (
            Library(self.index, self.agent, reviewed=self.reviewed),
            dict[Readers, list[KnownPage]](),
        )
        for page in (page for entry in entries for page in library.restricted_subjects(entry)):
            found.setdefault(page.readers, []).append(page)
        return sorted(found.items(), key=lambda each: len(each[0] or ()))

    def _desk(self, entries: list[RawEntry], audience: Readers, only: Sequence[KnownPage]) -> Desk:
        library = Library(self.index, self.agent, reviewed=self.reviewed)
        desk = Desk(library, audience, [], self.days)
        again = (library.page(page.key) for page in only)
        pages = (
            [page for page in again if page and desk.may_write(page)]
            if only
            else library.about(entries, audience)
        )
        desk.shown.extend(within_budget(desk, pages))
        return desk

    def _apply(self, drafted: Drafted) -> None:
        self.tally.warnings += drafted.refusals
        self._blocked |= drafted.blocked
        if drafted.changes:
            begin(self.index.wiki, self.agent, [entry.id for entry in self.entries])
        for change in drafted.changes:
            try:
                self._make(change)
            except Conflict as error:
                edited = f"{change.article.path} was edited meanwhile, and is left as it is."
                self.tally.warnings.append(edited if isinstance(error, PageChanged) else str(error))
                self._blocked.update(change.article.promoted_from)

    def _settle(self) -> None:
        done = []
        for entry in (each for each in self.entries if each.id not in self._blocked):
            # Capture rewrites a pending entry when its note is edited or its turn goes on.
            if (now := read_entry(self.index.wiki, entry.id)) and now.content != entry.content:
                self.tally.warnings.append(f"{entry.id} changed while it was being absorbed.")
            else:
                done.append(entry.id)
        settle(self.index.wiki, self.agent, {id: id in self.cited for id in done})
        for id in done:
            is_proposed = id in self._proposed
            self.tally.states[id] = "proposed" if is_proposed else "absorbed" if id in self.cited else "read"

    def _make(self, change: Proposal) -> None:
        article, id = change.article, None
        if self.reviewed:
            id = submit(self.index.wiki, change).id
            self._proposed.update(article.promoted_from)
        else:
            carry_out(self.index.wiki, change)
            self.cited.update(article.promoted_from)
        self._handled.add(article.path)
        self.tally.pages.append(
            PageChange(
                action="proposed" if id else "updated" if change.replaces else "created",
                path=article.path,
                title=article.title,
                access=change.access or "public",
                proposal=id,
            )
        )


def _in_parts(entries: list[RawEntry]) -> Iterator[list[RawEntry]]:
    """An entry that is too long for a call has a batch of its own, and takes a call for each part."""
    text = entries[0].content
    if len(text) <= _MAX_CHARS:
        yield entries
        return
    while text:
        end = _end_of_part(text)
        yield [entries[0].model_copy(update={"content": text[:end]})]
        text = text[end:].lstrip("\n")


def _end_of_part(text: str) -> int:
    if len(text) <= _MAX_CHARS:
        return len(text)
    breaks = (text.rfind(mark, _MAX_CHARS // 2, _MAX_CHARS) for mark in ("\n#", "\n\n", "\n", " "))
    return next((at for at in breaks if at > 0), _MAX_CHARS)
