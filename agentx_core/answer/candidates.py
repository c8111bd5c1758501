"""The prefilter: the pages that the navigator gets to see."""

from agentx_core.answer.entity_facts import add_built_in_facts, find_fact_hits, is_chance_match
from agentx_core.answer.inquiry import Inquiry
from agentx_core.query.retrieval import build_statement_candidate
from agentx_core.search.analysis import content_terms
from agentx_core.text import count
from agentx_core.wiki.passage_search import Candidate
from agentx_models.pages import KNOWLEDGE_STORE, Scope, SkippedDocument
from agentx_models.search import Hit

_CATALOG_LINES = 200
_MAX_OTHER_CANDIDATES = 8


def find_candidates(inquiry: Inquiry) -> list[Hit]:
    """Rank pages, notes and entity facts together into `inquiry.ranked`, and return them by page."""
    _refresh_index(inquiry)
    retriever, wiki, settings = inquiry.retriever, inquiry.services.wiki, inquiry.settings
    own_scope, notes_scope = wiki.own_scope(inquiry.viewer), wiki.notes_scope(inquiry.viewer)
    limits = {
        "own": settings.candidates,
        "shared": settings.shared_candidates,
        "note": settings.notes.candidates,
    }
    candidates: list[Candidate] = []
    others: list[Candidate] = []
    if not inquiry.by_catalog:
        scope = page_scope(inquiry) if limits["shared"] else own_scope
        candidates = retriever.search(scope, limits["own"] + limits["shared"] * (scope != own_scope))
        if inquiry.options.notes and limits["note"] and notes_scope.stores:
            others += retriever.search(notes_scope, limits["note"])
    facts = find_fact_hits(inquiry) if _reads_shared(inquiry) else []
    others += (build_statement_candidate(hit) for hit in facts if not is_chance_match(inquiry, hit))
    inquiry.ranked = retriever.rerank(retriever.add_candidates(candidates, others, _MAX_OTHER_CANDIDATES))

    hits = _catalog(inquiry) if inquiry.by_catalog else []
    for hit in retriever.build_hits(inquiry.ranked):
        group = (
            "own"
            if hit.store in own_scope.stores
            else "note"
            if hit.store in notes_scope.stores
            else "shared"
        )
        if hit.store == KNOWLEDGE_STORE:
            hits.append(hit)
        elif limits[group]:
            hits.append(hit)
            limits[group] -= 1
    return add_built_in_facts(inquiry, hits) if _reads_shared(inquiry) else hits


def _refresh_index(inquiry: Inquiry) -> None:
    index, viewer = inquiry.services.index, inquiry.viewer
    index.refresh()
    # Documents of a type that is not read are named by `wiki index`, `doctor` and a weak answer.
    if skipped := [file for file in index.skipped_for(viewer) if not isinstance(file, SkippedDocument)]:
        others = (
            f" {count(len(skipped) - 1, 'more file')} too: agentx doctor lists them." if skipped[1:] else ""
        )
        inquiry.journal.warnings.append(f"Skipped {skipped[0].path}: it {skipped[0].reason}.{others}")


def page_scope(inquiry: Inquiry) -> Scope:
    """Every page that this question may open."""
    wiki = inquiry.services.wiki
    return wiki.scope(inquiry.viewer) if _reads_shared(inquiry) else wiki.own_scope(inquiry.viewer)


def _reads_shared(inquiry: Inquiry) -> bool:
    return inquiry.settings.shared and not inquiry.options.own_only


def _catalog(inquiry: Inquiry) -> list[Hit]:
    """Titles only. A catalog too long to show is cut to the pages that share words with the question."""
    index, scope = inquiry.services.index, page_scope(inquiry)
    fits_whole = index.count(scope) <= _CATALOG_LINES
    entries = index.entries(scope) if fits_whole else index.search(inquiry.question, scope, _CATALOG_LINES)
    terms = inquiry.terms("en")
    hits = []
    for entry in entries:
        shared = len(terms & set(content_terms(entry.title, "en")))
        fields = entry.model_dump(by_alias=False, include={"key", "store", "path", "title", "type"})
        hits.append(Hit(**fields, score=shared, is_relevant=shared > 0))
    return sorted(hits, key=lambda hit: -hit.score)
