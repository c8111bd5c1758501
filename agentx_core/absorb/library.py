"""The pages that one agent may read, as a writer needs them: what each says, and if it may change."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain, count, zip_longest

from agentx_core.errors import AgentxError
from agentx_core.proposals.applying import change_since
from agentx_core.proposals.store import replaces_of, waiting_pages
from agentx_core.proposals.twins import name_key
from agentx_core.search.analysis import content_terms, fold
from agentx_core.search.index import SearchIndex
from agentx_core.secrets import contains_secret
from agentx_core.wiki.access import tokens_of
from agentx_core.wiki.links import normal
from agentx_core.wiki.markdown import visible_text
from agentx_core.wiki.stores import agent_store, key_of
from agentx_core.wiki.versions import page_bytes, page_file
from agentx_core.wiki.writing import FOLDERS, Readers, StoredPage, readers_for, within
from agentx_models.entries import RawEntry
from agentx_models.pages import Access, Scope, Viewer
from agentx_models.proposals import Proposal, Replaces

_OWN_HITS = 3
_OTHER_HITS = 2
_MAX_SLUG_BYTES = 80


@dataclass(frozen=True)
class KnownPage:
    key: str
    path: str
    title: str
    type: str | None
    aliases: tuple[str, ...]
    body: str
    access: Access
    shared_with: tuple[str, ...]
    readers: Readers
    writable: bool = False
    """The agent's own, with a sound header, and with no secret that a rewrite would mask."""
    sources: tuple[str, ...] = ()
    replaces: Replaces | None = None
    waiting: Proposal | None = None
    """The undecided proposal whose text `body` is."""

    @property
    def text(self) -> str:
        return f"# {self.title}\n{self.body}"


def subject_of(title: str) -> str:
    """The title of the page that a page of notes stands beside."""
    return re.sub(r" \((?:private )?notes\)$", "", title)


class Library:
    """For one call. With `reviewed`, a page reads as its waiting proposal would leave it."""

    def __init__(self, index: SearchIndex, agent: str, *, reviewed: bool) -> None:
        index.refresh()
        self.wiki, self.agent, self.store = index.wiki, agent, agent_store(agent)
        self._index, self._viewer = index, Viewer(agent=agent, home=agent)
        self._scope = self.wiki.scope(self._viewer)
        self._own = Scope(readers=self._scope.readers, stores=frozenset({self.store}))
        self._opened: dict[str, KnownPage | None] = {}
        self._titles = {entry.key: entry.title for entry in index.entries(self._own)}
        mine = waiting_pages(self.wiki, agent)
        self._proposed_paths = {each.article.path for each in mine}
        self._taken = set(self._proposed_paths)
        self.waiting = [page for each in mine if reviewed and (page := self._as_proposed(each))]
        self._opened |= {page.key: page for page in self.waiting}
        self._titles |= {page.key: page.title for page in self.waiting}
        self._names = {key: name_key(title) for key, title in self._titles.items()}

    def page(self, key: str) -> KnownPage | None:
        if key not in self._opened:
            self._opened[key] = self._open(key)
        return self._opened[key]

    def own_pages(self) -> list[KnownPage]:
        return self._pages(self._titles)

    def about(self, entries: Sequence[RawEntry], audience: Readers) -> list[KnownPage]:
        """The pages that the entries may belong in, and that all of `audience` may read. Best first."""
        readers = tokens_of(Viewer()) if audience is None else self._scope.readers
        own = Scope(readers=readers, stores=self._own.stores)
        others = Scope(readers=readers, stores=self._scope.stores - own.stores)
        lists = [
            [
                *self._mentioned(entry),
                *self._hits(entry, own, _OWN_HITS),
                *self._hits(entry, others, _OTHER_HITS),
            ]
            for entry in entries
        ]
        keys = filter(None, chain.from_iterable(zip_longest(*lists)))
        found = [page for page in self._pages(keys) if within(audience, page.readers)]
        return sorted(found, key=lambda page: not page.writable)

    def restricted_subjects(self, entry: RawEntry) -> list[KnownPage]:
        """The agent's own restricted pages whose subject the entry names."""
        held = (self._scope.readers or frozenset()) - (tokens_of(Viewer()) or frozenset())
        restricted = Scope(readers=held, stores=self._own.stores)
        terms = set(content_terms(entry.content, "en"))
        near = self._pages(self._hits(entry, restricted, _OWN_HITS))
        named = [
            page for page in near if terms & set(content_terms(" ".join((page.title, *page.aliases)), "en"))
        ]
        found = [*self._pages(self._mentioned(entry)), *named]
        return [page for page in found if page.writable and page.readers is not None]

    def titles(self, audience: Readers, limit: int) -> list[str]:
        """The agent's newest pages that all of `audience` may read."""
        readers = self._scope.readers if audience == frozenset({self.agent}) else tokens_of(Viewer())
        return [
            entry.title
            for entry in self._index.entries(Scope(readers=readers, stores=self._own.stores), limit)
        ]

    def named(self, title: str, aliases: Iterable[str] = ()) -> list[KnownPage]:
        """The pages that go by this title, or whose title is one of the aliases."""
        name, names = name_key(title), {name_key(each) for each in (title, *aliases)}
        own = [key for key, each in self._names.items() if each in names]
        indexed = self._index.named(map(normal, (title, *aliases)), self._scope)
        found = self._pages([*own, *(each.key for each in indexed), *(page.key for page in self.waiting)])
        found = [
            page for page in found if name_key(page.title) in names or name in map(name_key, page.aliases)
        ]
        return sorted(found, key=lambda page: name_key(page.title) != name)

    def free_path(self, title: str, type: str) -> str:
        """A path for a new page. The title only ever gives its letters and digits."""
        letters = "".join(c if c.isalnum() or unicodedata.category(c)[0] == "M" else " " for c in fold(title))
        slug = "-".join(unicodedata.normalize("NFC", letters).split()).encode()[:_MAX_SLUG_BYTES]
        stem = f"{FOLDERS[type]}/{slug.decode(errors='ignore').strip('-') or 'page'}"
        paths = (f"{stem}{f'-{number}' if number > 1 else ''}.md" for number in count(1))
        path = next(
            path
            for path in paths
            if path not in self._taken and not page_file(self.wiki, self.store, path).exists()
        )
        self._taken.add(path)
        return path

    def release_paths(self) -> None:
        """Forget the paths that were given to drafts which will not be written."""
        self._taken = set(self._proposed_paths)

    def _pages(self, keys: Iterable[str]) -> list[KnownPage]:
        return list(filter(None, map(self.page, dict.fromkeys(keys))))

    def _hits(self, entry: RawEntry, scope: Scope, limit: int) -> list[str]:
        has_pages = scope.stores and self._index.count(scope)
        return [hit.key for hit in self._index.search(entry.content, scope, limit)] if has_pages else []

    def _mentioned(self, entry: RawEntry) -> list[str]:
        text = name_key(entry.content)
        subjects = ((key, subject_of(name)) for key, name in self._names.items())
        # Only Latin letters and digits make a longer word of a name: other scripts need no spaces.
        named = [
            k
            for k, name in subjects
            if name in text and re.search(rf"(?<![a-z\d]){re.escape(name)}(?![a-z\d])", text)
        ]
        return [*(page.key for page in self.waiting if entry.id in page.sources), *named]

    def _open(self, key: str) -> KnownPage | None:
        if (page := self.wiki.open(key, self._viewer)) is None:
            return None
        known = KnownPage(
            key=key,
            path=page.path,
            title=page.title,
            type=page.type,
            aliases=page.aliases,
            body=visible_text(page, page.body_start, len(page.lines)).strip(),
            access=page.access,
            shared_with=page.shared_with,
            readers=readers_for(page.access, page.owner or "", page.shared_with),
        )
        try:
            data = page_bytes(self.wiki, self.store, page.path) if page.store == self.store else None
        except AgentxError:
            return known
        if data is None or page.owner != self.agent:
            return known
        stored = StoredPage(data)
        # The file was read twice, and its readers must be those that were checked.
        same = (stored.access, stored.shared_with) == (page.access, page.shared_with)
        if stored.problem or not same or contains_secret(stored.body):
            return known
        return replace(
            known, body=stored.body, writable=True, sources=tuple(stored.sources), replaces=replaces_of(data)
        )

    def _as_proposed(self, proposal: Proposal) -> KnownPage | None:
        """None if the page has changed since, or has other readers by now."""
        article = proposal.article
        access, shared_with = proposal.access or "public", proposal.shared_with or ()
        key, readers = key_of(self.store, article.path), readers_for(access, self.agent, shared_with)
        page = self._open(key)
        if change_since(proposal, page_bytes(self.wiki, self.store, article.path)):
            return None
        if proposal.replaces and not (page and page.writable and page.readers == readers):
            return None
        page = page or KnownPage(
            key=key,
            path=article.path,
            title=article.title,
            type=article.type,
            aliases=article.aliases or (),
            body="",
            access=access,
            shared_with=shared_with,
            readers=readers,
            writable=True,
        )
        sources = (*page.sources, *article.promoted_from)
        return replace(page, body=article.content, sources=sources, waiting=proposal)
