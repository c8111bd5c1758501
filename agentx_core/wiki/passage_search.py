"""The first stage of retrieval: candidate passages from keywords and vectors, with their scores."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from agentx_core.inference.registry import load_embedder, load_static_embedder
from agentx_core.search.analysis import language_of, words
from agentx_core.search.passage_records import PassageRecord
from agentx_core.search.question import Concept
from agentx_core.search.ranking import Keywords, Match
from agentx_core.search.store import numbers, stored
from agentx_core.search.view import View
from agentx_core.wiki.folder import Wiki
from agentx_core.wiki.vectors.settings import get_embedder_name
from agentx_models.search import Entry

if TYPE_CHECKING:
    from agentx_core.inference.ensemble import EmbedderEnsemble
    from agentx_core.wiki.vectors.store import Similarities, VectorStore

MAX_INLINE_EMBEDDINGS = 12
"""How many passages without a stored vector are embedded during one search."""

# Scores are logits: a passage that leads by 1 is e times as likely to hold the answer.
_KEYWORD_ONLY_WEIGHT = 7.0
_PASSAGE_WEIGHT = 2.0
_PAGE_WEIGHT = 2.8
_SIMILARITY_WEIGHT = 16.5
_STATIC_WEIGHT = 8.0
_MIN_SIMILARITY = 0.3
_KEYWORD_DEPTH = 40
_VECTOR_DEPTH = 40


@dataclass(eq=False)
class Candidate:
    """One passage, and the evidence that it answers the query."""

    entry: Entry
    record: PassageRecord
    passage_score: float = 0
    """BM25 of the passage, as a share of the best one."""
    page_score: float = 0
    """BM25 of its page, as a share of the best one."""
    score: float = 0
    similarity: float | None = None
    """0 for an unrelated text, and 1 for the query itself. None if it was not embedded."""
    logit: float | None = None
    """The reranker's, if it has read the passage."""

    @cached_property
    def model_input(self) -> str:
        return self.record.format_model_input(self.entry.title)

    @property
    def stage(self) -> int:
        """0 after keywords, 1 after embedding, and 2 after reranking. Scores compare only within a stage."""
        return 2 if self.logit is not None else int(self.similarity is not None)

    def set_keyword_share(self, share: float) -> None:
        """Replace both BM25 scores by `share`, and discard the later stages' scores."""
        self.passage_score = self.page_score = share
        self.score, self.similarity, self.logit = _KEYWORD_ONLY_WEIGHT * share, None, None

    @property
    def is_related(self) -> bool:
        """Some passage is always the nearest. With no word in common, it also has to be near."""
        return self.passage_score > 0 or (self.similarity or 0) >= _MIN_SIMILARITY

    @property
    def keyword_logit(self) -> float:
        return _PASSAGE_WEIGHT * self.passage_score + _PAGE_WEIGHT * self.page_score


class SemanticQuery:
    """A query's vector under the wiki's embedding model."""

    def __init__(self, wiki: Wiki, text: str, embedder: "EmbedderEnsemble") -> None:
        self.text, self.embedder, self._wiki = text, embedder, wiki
        self._vector = embedder.embed_query(text)

    def compare(self, store: "VectorStore", view: View) -> "Similarities":
        return store.compare(self._vector, view)

    def set_similarity(self, candidate: Candidate, cosine: float) -> None:
        candidate.similarity = self.embedder.compute_similarity(cosine)
        candidate.score = candidate.keyword_logit + _SIMILARITY_WEIGHT * candidate.similarity

    def embed_best(
        self, candidates: Sequence[Candidate], limit: int = MAX_INLINE_EMBEDDINGS
    ) -> list[Candidate]:
        """Embed and return the `limit` best of `candidates` by keywords and static vectors."""
        estimates = [candidate.keyword_logit for candidate in candidates]
        if len(candidates) > limit and (static := load_static_embedder(self._wiki.workspace)):
            vectors = static.embed([self.text, *(candidate.model_input for candidate in candidates)])
            estimates = (_STATIC_WEIGHT * (vectors[1:] @ vectors[0]) + estimates).tolist()
        order = sorted(range(len(candidates)), key=lambda index: -estimates[index])
        best = [candidates[index] for index in order[:limit]]
        for candidate, vector in zip(
            best, self.embedder.embed_passages(c.model_input for c in best), strict=True
        ):
            self.set_similarity(candidate, float(vector @ self._vector))
        return best


def build_semantic_query(wiki: Wiki, text: str, default_language: str) -> SemanticQuery | None:
    """Return None where vectors would mislead: for identifiers alone, or a language that the model lacks.

    Raises:
        InferenceError: The embedding model is not installed or cannot be used.
    """
    if not (wiki.workspace.config.wiki.search.semantic and any(word.kind == "word" for word in words(text))):
        return None
    embedder = load_embedder(wiki.workspace, get_embedder_name(wiki))
    is_covered = language_of(text, default_language) in embedder.languages
    return SemanticQuery(wiki, text, embedder) if is_covered else None


def find_keyword_candidates(concepts: list[Concept], view: View, page_limit: int) -> list[Candidate]:
    """Return passages by keywords alone, best first. Their pages come in the order of `wiki search`."""
    keywords = Keywords(concepts, view)
    return sort_candidates(_build_candidates(keywords, keywords.best_chunks(page_limit), view).values())


def find_hybrid_candidates(
    concepts: list[Concept], view: View, page_limit: int, query: SemanticQuery, similarities: "Similarities"
) -> list[Candidate]:
    """Return passages by keywords and vectors, best first. Those that stay without a vector come last."""
    keywords = Keywords(concepts, view)
    # Keywords have to reach deeper when they alone can find most passages.
    depth = _KEYWORD_DEPTH * (4 if similarities.missing_count > len(similarities.digests) else 1)
    matches = [
        *(match for page in keywords.best_chunks(page_limit).values() for match in page),
        *keywords.find_passages(depth, include_unmatched=similarities.missing_count > 0),
        *keywords.score_digests(similarities.find_nearest(max(_VECTOR_DEPTH, 4 * page_limit))),
    ]
    unique = {match.key: match for match in matches}
    matches_by_page: dict[int, list[Match]] = {}
    for match in unique.values():
        matches_by_page.setdefault(match.page_id, []).append(match)
    candidates = _build_candidates(keywords, matches_by_page, view)
    digests = numbers(view.chunks.searcher, "digest", [unique[key].address for key in candidates])
    for candidate, digest in zip(candidates.values(), digests, strict=True):
        if (cosine := similarities.get_cosine(digest)) is not None:
            query.set_similarity(candidate, cosine)
    query.embed_best([candidate for candidate in candidates.values() if candidate.similarity is None])
    return sort_candidates(candidates.values())


def sort_candidates(candidates: Iterable[Candidate]) -> list[Candidate]:
    return sorted(candidates, key=lambda item: (-item.stage, -item.score))


def _build_candidates(
    keywords: Keywords, matches_by_page: dict[int, list[Match]], view: View
) -> dict[tuple[int, int], Candidate]:
    pages = keywords.rank(matches_by_page)
    max_total = max((page.score for page in pages), default=0) or 1
    max_page = max((page.page_score for page in pages), default=0) or 1
    max_passage = max((match.score for page in pages for match in page.chunks), default=0) or 1
    candidates = {}
    for page in pages:
        entry = Entry(**stored(view.pages.searcher, page.address))
        for match in page.chunks:
            record = PassageRecord(*stored(view.chunks.searcher, match.address))
            score = _KEYWORD_ONLY_WEIGHT * page.combine_with(match) / max_total
            candidates[match.key] = Candidate(
                entry, record, match.score / max_passage, page.page_score / max_page, score
            )
    return candidates
