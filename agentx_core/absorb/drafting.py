"""One audience's pages, drafted by the model and checked. A reply that is refused gets a second try."""

import asyncio
import json
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import Annotated, Literal

from pydantic import BaseModel

from agentx_core.absorb.library import KnownPage
from agentx_core.absorb.placing import MAX_REWRITTEN_CHARS, Desk, Draft, Refused
from agentx_core.llm.model import Model
from agentx_core.llm.prompts import at_most, load_prompt
from agentx_core.proposals.twins import name_key
from agentx_models.entries import RawEntry
from agentx_models.proposals import Proposal

_MAX_PAGES = 12
_MAX_PAGES_CHARS = 48_000
_CONTEXT_CHARS = 2000
_MAX_TITLES = 200
_MAX_TOKENS = 16_000


class WrittenPage(BaseModel):
    page: int | None = None
    title: str = ""
    type: Literal["person", "project", "place", "concept", "event", "decision", "pattern"] = "concept"
    entries: list[int]
    append: bool = False
    text: str
    tags: Annotated[list[str], at_most(8)] = []
    aliases: Annotated[list[str], at_most(8)] = []
    private: bool = False


class Absorption(BaseModel):
    pages: list[WrittenPage]
    nothing_more: list[int] = []


@dataclass
class Drafted:
    changes: list[Proposal] = field(default_factory=list)
    finished: set[str] = field(default_factory=set)
    """The entries that need no other call, once the changes are made."""
    blocked: set[str] = field(default_factory=set)
    """The entries behind a refused page."""
    refusals: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class WriterCall:
    """With `updates_only`, the call is for restricted pages, and the entries go on to the public ones."""

    desk: Desk
    entries: Sequence[RawEntry]
    updates_only: bool
    handled: Collection[str]
    """The paths that an earlier call has changed for these entries, and that need no addition."""

    async def drafted(self, model: Model, name: str) -> Drafted:
        drafted = Drafted()
        for is_last in (False, True):
            system = [load_prompt(__file__, each) for each in ("writer", *["restricted"] * self.updates_only)]
            reply = await model.ask(
                Absorption,
                model=name,
                system="\n\n".join(system),
                user=await asyncio.to_thread(self._input, drafted),
                purpose="absorb",
                max_tokens=_MAX_TOKENS,
            )
            drafted = await asyncio.to_thread(self._checked, reply, is_last)
            if not drafted.refusals:
                break
        return drafted

    def _input(self, earlier: Drafted) -> str:
        desk = self.desk
        entries = [
            {"number": number, "date": entry.date, "context": entry.context, "text": entry.content}
            for number, entry in enumerate(self.entries, 1)
        ]
        pages = [
            {
                "number": number,
                "title": page.title,
                "type": page.type,
                "may": _may(desk, page),
                "text": _text(desk, page),
            }
            for number, page in enumerate(desk.shown, 1)
        ]
        shown = {page.title for page in desk.shown}
        titles = [title for title in desk.library.titles(desk.audience, _MAX_TITLES) if title not in shown]
        refused = {"refused": earlier.refusals} if earlier.refusals else {}
        return json.dumps(
            {"entries": entries, "pages": pages, "titles": titles, **refused}, ensure_ascii=False
        )

    def _checked(self, reply: Absorption, is_last: bool) -> Drafted:
        drafted, cited, subjects = Drafted(), set[str](), set[str]()
        numbered = dict(enumerate(self.entries, 1))
        self.desk.library.release_paths()
        seen = list(self.desk.shown)
        for written in reply.pages:
            entries = [numbered[number] for number in dict.fromkeys(written.entries) if number in numbered]
            # Small models leave the list empty, and one entry leaves no doubt.
            entries = entries or ([*self.entries] if len(self.entries) == 1 else [])
            try:
                if (draft := self._placed(written, entries, seen, is_last)) is None:
                    continue
                subject = draft.page.key if draft.page else name_key(draft.title)
                if subject in subjects:
                    raise Refused(written.title, "the reply gives that page twice", "Give it once.")
                subjects.add(subject)
                if not (draft.page and draft.page not in seen and draft.page.path in self.handled):
                    drafted.changes += filter(None, [self.desk.checked(draft)])
                cited.update(entry.id for entry in entries)
            except Refused as refusal:
                drafted.refusals.append(str(refusal))
                drafted.blocked.update(entry.id for entry in entries or self.entries)
        rest = {numbered[number].id for number in reply.nothing_more if number in numbered}
        drafted.finished = (cited & rest if self.updates_only else cited | rest) - drafted.blocked
        missed = [
            str(n) for n, entry in numbered.items() if entry.id not in drafted.finished | drafted.blocked
        ]
        if missed and not self.updates_only:
            drafted.refusals.append(f"The reply passes over these entries of the batch: {', '.join(missed)}.")
        return drafted

    def _placed(
        self, written: WrittenPage, entries: list[RawEntry], seen: list[KnownPage], is_last: bool
    ) -> Draft | None:
        desk = self.desk
        if written.page is not None and not 1 <= written.page <= len(seen):
            raise Refused(written.title, f"there is no page {written.page}", "For a new page, give null.")
        if not entries:
            raise Refused(written.title, "it names none of the entries", 'Give their numbers in "entries".')
        meant = None if written.page is None else seen[written.page - 1]
        fields = written.model_dump(exclude={"page", "entries"})
        draft = desk.placed(Draft(**fields, entries=entries, page=meant))
        if self.updates_only and not (draft.page and desk.may_write(draft.page)):
            return None
        if draft.page is None or draft.page in seen:
            return draft
        if desk.may_write(draft.page) and not is_last:
            if draft.page not in desk.shown:
                desk.shown.append(draft.page)
            raise Refused(draft.title, "that page exists, and is now among the pages", "Change that one.")
        # The model has not seen this page, and may not if it is restricted. So the text is added to it.
        return replace(draft, append=True)


def within_budget(desk: Desk, pages: Sequence[KnownPage]) -> list[KnownPage]:
    """As many of the pages, in their order, as one call has room for."""
    chosen, room = list[KnownPage](), _MAX_PAGES_CHARS
    for page in pages:
        if len(chosen) < _MAX_PAGES and page not in chosen and (size := len(_text(desk, page))) <= room:
            chosen.append(page)
            room -= size
    return chosen


def _may(desk: Desk, page: KnownPage) -> str:
    if not desk.may_write(page):
        return "read only"
    return "append" if len(page.body) > MAX_REWRITTEN_CHARS else "rewrite or append"


def _text(desk: Desk, page: KnownPage) -> str:
    limit = MAX_REWRITTEN_CHARS if desk.may_write(page) else _CONTEXT_CHARS
    return (
        page.body
        if len(page.body) <= limit
        else f"{page.body[: limit // 2]}\n[…]\n{page.body[-limit // 2 :]}"
    )
