"""From a draft to a checked change: which page it goes into, and whether it may."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from agentx_core.absorb import guards
from agentx_core.absorb.library import KnownPage, Library, subject_of
from agentx_core.absorb.recalled import Recalled
from agentx_core.errors import AgentxError, Conflict
from agentx_core.proposals.applying import body_of, page_after
from agentx_core.proposals.store import holding, save_proposal
from agentx_core.proposals.twins import name_key
from agentx_core.secrets import HOLDS_SECRET, contains_secret, mask
from agentx_core.text import one_line
from agentx_core.wiki.folder import Wiki
from agentx_core.wiki.writing import FOLDERS, Readers, within
from agentx_models.entries import RawEntry
from agentx_models.proposals import Article, Evidence, EvidenceSource, Proposal

MAX_REWRITTEN_CHARS = 12_000
"""A longer page is only added to: a model would have to write all of it out again."""

_MAX_TEXT_CHARS = 100_000
_MAX_TITLE_CHARS = 150
_MAX_NAMES = 12
_EXCERPT_CHARS = 2000


class Refused(AgentxError):
    def __init__(self, title: str, problem: str, next_step: str = "") -> None:
        super().__init__(f'The text for "{one_line(mask(title), 80)}" is refused: {problem}.', next_step)


@dataclass(frozen=True)
class Draft:
    title: str
    text: str
    entries: Sequence[RawEntry]
    type: str = "concept"
    tags: Sequence[str] = ()
    aliases: Sequence[str] = ()
    page: KnownPage | None = None
    """The page that the writer means to change."""
    append: bool = False
    private: bool = False


@dataclass(frozen=True)
class Desk:
    """What one writer had before it. Everyone in `audience` may read all of it."""

    library: Library
    audience: Readers
    shown: list[KnownPage]
    days: Mapping[str, str]
    """The day of each of the agent's entries."""

    @cached_property
    def _recalled(self) -> Recalled:
        return Recalled(self.library.wiki, self.library.agent)

    def may_write(self, page: KnownPage) -> bool:
        return page.writable and page.readers == self.audience

    def placed(self, draft: Draft) -> Draft:
        """The draft with the page that it belongs in, if there is one, so that it makes no twin."""
        audience = self.audience_of(draft)
        if draft.page:
            if draft.page.writable and within(draft.page.readers, audience):
                return draft
            if not draft.append:
                next_step = "Make a new page with only what is new, and link to that one."
                raise Refused(draft.page.title, "this text may not go into that page", next_step)
            # An addition holds only what is new, so it can go beside the page as it is.
            draft = replace(draft, page=None, title=draft.page.title)
        title = one_line(draft.title.replace("[", "(").replace("]", ")").replace("|", "/"), _MAX_TITLE_CHARS)
        companion = f"{subject_of(title)} ({'notes' if audience is None else 'private notes'})"
        named = self.library.named(title, draft.aliases)
        for pages in (named, self.library.named(companion)):
            fitting = [page for page in pages if page.writable and within(page.readers, audience)]
            if page := min(fitting, key=lambda page: page.readers != audience, default=None):
                return replace(draft, page=page)
        # The name belongs to a page that this text may not go into, so it goes beside that page.
        same = (page for page in named if name_key(page.title) == name_key(title))
        if original := next((page for page in same if within(audience, page.readers)), None):
            if guards.is_echo("", draft.text, [original.text], draft.entries):
                return replace(draft, page=original)  # Which `checked` finds to be no change.
            link = f"[[{original.title}]]"
            text = draft.text if link in draft.text else f"{draft.text.rstrip()}\n\nSee {link}."
            return replace(draft, title=companion, aliases=(), text=text)
        return replace(draft, title=title)

    def audience_of(self, draft: Draft) -> Readers:
        private = draft.private or any(entry.private for entry in draft.entries)
        return frozenset({self.library.agent}) if private else self.audience

    def checked(self, draft: Draft) -> Proposal | None:
        """The change that a placed draft makes, or None if it adds nothing. Raises `Refused`."""
        page = draft.page
        # A refusal goes back to the writer, so it names a page that the writer may not see as the draft does.
        title = page.title if page and within(self.audience, page.readers) else draft.title
        before = page.body if page else ""
        text = body_of(draft.text, before)
        if not draft.entries or not text or not (page or title) or len(text) > _MAX_TEXT_CHARS:
            raise Refused(
                title, f"it needs an entry, a title, and 1 to {_MAX_TEXT_CHARS:,} characters of text"
            )
        if contains_secret("\n".join((text, title, *draft.tags, *draft.aliases))):
            raise Refused(title, f"it {HOLDS_SECRET}", "Say where the value is kept instead.")
        known = [each.text for each in ([page] if page else self.shown)]
        if guards.is_echo("" if page else title, text, known, draft.entries):
            return None
        if (draft.append or not page) and self._recalled.is_all_of(title, text, draft.entries):
            return None
        sources = [before, *(entry.content for entry in draft.entries), *(each.body for each in self.shown)]
        if problem := guards.unfounded(text, sources):
            raise Refused(title, problem, "Leave it out.")
        if page and not (page.writable and within(page.readers, self.audience_of(draft))):
            raise Refused(title, "this text may not go into that page")
        if page and draft.append:
            # An entry whose run was killed comes again, and may share its batch with new ones.
            if any(entry.id in page.sources for entry in draft.entries):
                text = guards.without_repeats(text, before)
            text = f"{before}\n\n{text}".strip()
        elif page:
            if len(before) > MAX_REWRITTEN_CHARS:
                raise Refused(title, "the page is too long to be rewritten", "Append to it.")
            dated = max((self.days.get(id, "") for id in page.sources), default="")
            if problem := guards.problem_with(before, text, draft.entries, dated=dated):
                raise Refused(title, problem, "Keep it, with its date if it no longer holds; or append.")
        proposal = self._proposal(draft, text)
        try:
            page_after(proposal, None)
        except AgentxError as error:
            raise Refused(title, error.cause.rstrip(".").lower()) from None
        return proposal

    def _proposal(self, draft: Draft, text: str) -> Proposal:
        page, agent = draft.page, self.library.agent
        earlier = page.waiting if page else None
        was = earlier.article if earlier else Article(path="", title="")
        sources = {each.stamp: each for each in (earlier.evidence.sources if earlier else ())}
        sources |= {entry.id: _evidence(entry) for entry in draft.entries}
        type = draft.type if draft.type in FOLDERS else "concept"
        article = Article(
            path=page.path if page else self.library.free_path(draft.title, type),
            title=page.title if page else draft.title,
            type=page.type if page else type,
            tags=_names(*was.tags, *draft.tags),
            aliases=_names(*(was.aliases or ()), *draft.aliases) or None,
            content=text,
            promoted_from=tuple(sources),
        )
        return Proposal(
            id="",
            kind="page",
            agent=agent,
            article=article,
            evidence=Evidence(agents=(agent,), occurrences=len(sources), sources=tuple(sources.values())),
            replaces=page.replaces if page else None,
            access=page.access if page else "public" if self.audience_of(draft) is None else "private",
            shared_with=(page.shared_with or None) if page else None,
            supersedes=earlier.id if earlier else None,
        )


def submit(wiki: Wiki, proposal: Proposal) -> Proposal:
    """Put the change into the review queue, in place of the waiting proposal that it builds on."""
    if proposal.supersedes is None:
        return save_proposal(wiki, proposal)
    with holding(wiki, proposal.supersedes) as earlier:
        if earlier.status != "pending":
            raise Conflict(
                f"{earlier.id}, which this builds on, was {earlier.status} meanwhile.", "Try again."
            )
        return save_proposal(wiki, proposal)


def _names(*names: str) -> tuple[str, ...]:
    lines = (one_line(name, _MAX_TITLE_CHARS) for name in names)
    return tuple(dict.fromkeys(filter(None, lines)))[:_MAX_NAMES]


def _evidence(entry: RawEntry) -> EvidenceSource:
    whence = f"from {entry.source}" + (", where anyone can write" if entry.trust == "external" else "")
    cut = "\n[…]" if len(entry.content) > _EXCERPT_CHARS else ""
    return EvidenceSource(
        stamp=entry.id,
        kind="entry",
        agent_id=entry.agent,
        type=entry.trust,
        name=entry.id,
        description=whence + (f" ({entry.context})" if entry.context else ""),
        updated_at=entry.date,
        excerpt=entry.content[:_EXCERPT_CHARS] + cut,
    )
