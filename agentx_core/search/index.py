"""The one search index of a wiki. It is a cache: damaged or missing, it is built again."""

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

from tantivy import Query

from agentx_core.inference.manifest import InferenceError
from agentx_core.search.documents import PAGE_SCHEMA
from agentx_core.search.hits import build_hits, find_keyword_hits
from agentx_core.search.kept import KeptIndex
from agentx_core.search.question import concepts_of
from agentx_core.search.refreshing import Progress, catch_up, listing_of
from agentx_core.search.store import Snapshot, matching, stored
from agentx_core.search.view import View, has
from agentx_core.wiki.access import tokens_of
from agentx_core.wiki.folder import Wiki
from agentx_core.wiki.stores import writer_of
from agentx_core.wiki.vectors.settings import get_vector_path, read_selection
from agentx_models.pages import Scope, SkippedPage, Viewer
from agentx_models.search import Entry, Hit

if TYPE_CHECKING:
    from agentx_core.inference.ensemble import EmbedderEnsemble
    from agentx_core.search.facts import FactIndex
    from agentx_core.wiki.vectors.store import VectorStore

T = TypeVar("T")


class SearchIndex(KeptIndex):
    """The pages and notes, with the entity facts beside them in `facts`."""

    def __init__(self, wiki: Wiki) -> None:
        super().__init__(wiki.cache_dir / "search")
        self.wiki = wiki
        self.semantic_error: str | None = None
        """Why the last `search` used keywords alone although `wiki index --embed` was run."""
        self._vector_store: VectorStore | None = None

    @cached_property
    def facts(self) -> "FactIndex":
        """It has its own `refresh`, so that a search of pages never waits for it."""
        from agentx_core.search.facts import FactIndex

        return FactIndex(self.wiki.workspace)

    def open_vectors(self, embedder: "EmbedderEnsemble") -> "VectorStore":
        """Return the passages' vectors under `embedder`."""
        from agentx_core.wiki.vectors.store import VectorStore

        store, path = self._vector_store, get_vector_path(self.wiki, embedder.digest)
        if store is None or store.path != path:
            store = self._vector_store = VectorStore(path, embedder.dimensions)
        return store

    def search(self, query: str, scope: Scope, limit: int) -> list[Hit]:
        """The best pages for any text, with no reranker. Access is applied before the cut to `limit`."""
        if limit <= 0:
            return []
        self.semantic_error = None
        if read_selection(self.wiki):
            try:
                return self.read(scope, lambda view: self._find_hybrid_hits(query, view, limit))
            except InferenceError as error:
                self.semantic_error = str(error)
        return self.read(scope, lambda view: find_keyword_hits(query, view, limit))

    def count(self, scope: Scope) -> int:
        return self.read(scope, lambda view: view.pages.size)

    def entries(self, scope: Scope, limit: int | None = None) -> list[Entry]:
        """The pages, newest first."""
        return _newest_first(self.read(scope, lambda view: view.entries(Query.all_query())))[:limit]

    def named(self, names: Iterable[str], scope: Scope) -> list[Entry]:
        """The pages that go by one of these names, in the order of the names."""
        queries = [has(PAGE_SCHEMA, "name", [name]) for name in names]
        found = self.read(scope, lambda view: [_newest_first(view.entries(query)) for query in queries])
        return list({entry.key: entry for entries in found for entry in entries}.values())

    def linking_to(self, names: Iterable[str], scope: Scope) -> list[Entry]:
        """The pages that link to one of these names, newest first."""
        query = has(PAGE_SCHEMA, "link", list(names))
        return _newest_first(self.read(scope, lambda view: view.entries(query)))

    def skipped(self, scope: Scope) -> list[SkippedPage]:
        """The files that could not be read as pages.

        Nobody knows whose such a page is, so a scope with an agent's rights is told of none but its notes.
        """
        as_agent = scope.readers not in (None, tokens_of(Viewer()))
        query = has(PAGE_SCHEMA, "unreadable", [s for s in scope.stores if not as_agent or writer_of(s)])
        found = self.read(
            scope, lambda view: [stored(view.snapshot.pages, a) for a in matching(view.snapshot.pages, query)]
        )
        named = sorted((self.wiki.cite(f["store"], f["path"], Viewer()), f["reason"]) for f in found)
        return [SkippedPage(path=path, reason=reason) for path, reason in named]

    def skipped_for(self, viewer: Viewer) -> list[SkippedPage]:
        """What to warn this viewer of. A person, who has the files, hears of all, whoever they ask as."""
        if not viewer.is_person:
            return self.skipped(self.wiki.scope(viewer)) if viewer.agent else []
        return [*self.skipped(self.wiki.scope(Viewer(operator=True))), *self.wiki.unlisted]

    def with_snapshot(self, work: Callable[[Snapshot], T]) -> T:
        """Run `work` on the whole index, with no access check; a second time if it meets damage."""
        return self._recovering(lambda snapshot, _: work(snapshot))

    def _find_hybrid_hits(self, query: str, view: View, limit: int) -> list[Hit]:
        from agentx_core.wiki.passage_search import build_semantic_query, find_hybrid_candidates

        semantic_query = build_semantic_query(self.wiki, query, view.languages[0])
        if not (semantic_query and (concepts := concepts_of(query, view))):
            return find_keyword_hits(query, view, limit)
        similarities = semantic_query.compare(self.open_vectors(semantic_query.embedder), view)
        candidates = find_hybrid_candidates(concepts, view, limit, semantic_query, similarities)
        return build_hits((candidate for candidate in candidates if candidate.is_related), concepts)[:limit]

    def _listing(self) -> str:
        return listing_of(self.wiki, self.wiki.files())

    def _catch_up(self, snapshot: Snapshot, progress: Progress | None) -> Snapshot:
        return catch_up(self.wiki, self._store, snapshot, progress)


def _newest_first(entries: list[Entry]) -> list[Entry]:
    by_key = sorted(entries, key=lambda entry: entry.key)
    return sorted(by_key, key=lambda entry: entry.last_updated or "", reverse=True)
