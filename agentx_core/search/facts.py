"""The entity facts' part of the search index: the pages' words and ranking, in segments of its own.

Kept apart, facts shift no page's score and slow no search of pages. It is as fresh as a few `stat` calls
tell, and only the facts that changed are indexed again.
"""

from collections.abc import Iterator

from agentx_core.knowledge.entities import entity_key, folded
from agentx_core.knowledge.pages import entry_of
from agentx_core.knowledge.store import Knowledge
from agentx_core.search.documents import Documents, number_for, statement_documents
from agentx_core.search.hits import find_keyword_hits
from agentx_core.search.kept import KeptIndex
from agentx_core.search.refreshing import Progress
from agentx_core.search.store import Snapshot, kept_and_removed
from agentx_core.workspace import Workspace
from agentx_models.knowledge import EntityFact
from agentx_models.pages import KNOWLEDGE_STORE, Scope
from agentx_models.search import Hit

_APPROVED = "approved"
_STORES = frozenset({KNOWLEDGE_STORE})
# Words that a question may have for a kind, and that the fact's own text seldom has.
_KIND_WORDS = {"location": "located location", "glossary": "mean", "arg-habit": "arguments"}


class FactIndex(KeptIndex):
    """It holds the facts that stand, but the built-in ones. With no file of facts, nothing is built."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace.cache_dir() / "search-facts")
        self._knowledge = Knowledge(workspace)

    def refresh(self, progress: Progress | None = None) -> None:
        if self._knowledge.has_files():
            super().refresh(progress)

    def search(
        self, query: str, limit: int, *, kind: str | None = None, entity: str | None = None
    ) -> list[Hit]:
        """`entity` is `type:name`, or a name of any type. The filters apply before the cut to `limit`."""
        if limit <= 0 or not self._knowledge.has_files():
            return []
        named = entity and (entity_key(entity) if ":" in entity else folded(entity))
        scope = Scope(readers=frozenset({_label(kind, named)}) if kind or named else None, stores=_STORES)
        return self.read(scope, lambda view: find_keyword_hits(query, view, limit))

    def has_approved(self) -> bool:
        scope = Scope(readers=frozenset({_APPROVED}), stores=_STORES)
        return self._knowledge.has_files() and self.read(scope, lambda view: view.pages.size) > 0

    def _listing(self) -> str:
        return self._knowledge.stamp()

    def _catch_up(self, snapshot: Snapshot, progress: Progress | None) -> Snapshot:
        # Stamped before it is read, so that a change meanwhile is taken next time.
        if (listing := self._listing()) == snapshot.listing:
            return snapshot
        wanted = {number_for(key + json): (key, json) for key, json in self._knowledge.stored_rows()}
        kept, removed = kept_and_removed(snapshot, wanted.keys())
        due = sorted(wanted.keys() - kept, key=wanted.__getitem__)

        def documents() -> Iterator[Documents]:
            for done, id in enumerate(due, 1):
                key, json = wanted[id]
                yield _documents(id, key, EntityFact.model_validate_json(json))
                if progress:
                    progress(done, len(due))

        return self._store.update(listing, removed, documents())


def _documents(id: int, key: str, fact: EntityFact) -> Documents:
    keys = [entity_key(each) for each in fact.about]
    types, names = zip(*(each.split(":", 1) for each in keys), strict=True)
    labels = [_label(kind, name) for kind in (None, fact.kind) for name in (None, *keys, *map(folded, names))]
    labels += [_APPROVED] * (fact.origin != "observed")
    keywords = " ".join([*sorted(set(types) - {"topic"}), _KIND_WORDS.get(fact.kind, "")])
    return statement_documents(id, entry_of(fact, key), keywords, labels)


def _label(kind: str | None, entity: str | None) -> str:
    """The index filters by a document's readers, so each filter that fits a fact is listed as one."""
    return f"{kind or ''}|{entity or ''}"
