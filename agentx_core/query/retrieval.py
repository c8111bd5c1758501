"""Rank passages for a question. Answers, the model's prompt, `ground` and `wiki eval` all use this."""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from agentx_core.errors import AgentxError
from agentx_core.inference.manifest import InferenceError
from agentx_core.inference.registry import (
    DownloadProgress,
    install_missing_models,
    load_reranker,
    resolve_models,
)
from agentx_core.query.calibration import STRONG_THRESHOLD, Features, compute_top_share, estimate_probability
from agentx_core.search.analysis import index_terms, is_reference, language_of, stem, stemming_language, words
from agentx_core.search.english import GENERAL_WORDS
from agentx_core.search.hits import build_hits
from agentx_core.search.index import SearchIndex
from agentx_core.search.passage_records import PassageRecord, build_passage_record
from agentx_core.search.question import Concept, concepts_of
from agentx_core.search.view import View, rarity
from agentx_core.wiki.passage_search import (
    Candidate,
    SemanticQuery,
    build_semantic_query,
    find_hybrid_candidates,
    find_keyword_candidates,
    sort_candidates,
)
from agentx_core.wiki.passages import Passage
from agentx_core.wiki.vectors.settings import get_embedder_name
from agentx_models.answers import Match
from agentx_models.pages import Page, Scope
from agentx_models.search import Entry, Hit

if TYPE_CHECKING:
    from agentx_core.inference.encoders import Reranker

RERANK_DEPTH = 14
MAX_SCORE_GAP = 4.5
"""A passage that trails the best by more than this is not quoted."""

_PAGE_WEIGHT = 1.9
_SIMILARITY_WEIGHT = 9.0
_LOGIT_WEIGHT = 0.36
_ASIDE_PENALTY = 3.0
_MIN_LOGIT = -9.0
_MIN_SIMILARITY = 0.2
_MIN_COVERAGE = 0.4
_MIN_PAGE_LIMIT = 12
_MAX_SHORT_QUESTION_WORDS = 3
_MAX_MISSING_SHARE = 0.1
_CAPITALIZED = re.compile(r"(?<=[^\s.!?:] )[A-Z]\w*[a-z]\w*")


class Retriever:
    """Retrieval for one question. If a model fails, it continues with keywords and adds to `warnings`."""

    def __init__(self, index: SearchIndex, question: str, scope: Scope, warnings: list[str]) -> None:
        """Word frequencies are counted in `scope`, so pages outside it cannot move the probability."""
        self._index, self._question, self._warnings = index, question, warnings
        self._languages, self.concepts, self._weights = index.read(scope, self._weigh_concepts)
        self._names = _find_names(question)
        self._subject_words = self._names | {
            concept.word
            for concept in self.concepts
            if concept.share == 1 and stem(concept.word, "en") not in _get_general_terms()
        }
        # A short question has no word to spare. Only English has a list of words that are not a subject.
        if self._languages[0] == "en" and len(self._subject_words) <= _MAX_SHORT_QUESTION_WORDS:
            self._names = self._subject_words
        self._matches: dict[Candidate, set[int]] = {}
        self._semantic_query: SemanticQuery | None = None
        self._reranker: Reranker | None = None

    def load_models(self, progress: DownloadProgress | None) -> None:
        """Load the local models. With `progress`, first download those that are missing."""
        wiki = self._index.wiki
        try:
            if progress:
                models = resolve_models(wiki.workspace, get_embedder_name(wiki))
                install_missing_models(models, progress, self._warnings.append, wait=False)
            self._semantic_query = build_semantic_query(wiki, self._question, self._languages[0])
            if self._semantic_query:
                reranker = load_reranker(wiki.workspace)
                if language_of(self._question, self._languages[0]) in reranker.manifest.languages:
                    self._reranker = reranker
        except AgentxError as error:
            self._fall_back(error)

    def search(self, scope: Scope, page_limit: int) -> list[Candidate]:
        """Return the first stage's passages in `scope`, best first."""
        try:
            return self._index.read(scope, lambda view: self._search_view(view, page_limit))
        except InferenceError as error:
            self._fall_back(error)
            return self.search(scope, page_limit)

    def add_candidates(
        self, candidates: list[Candidate], others: Sequence[Candidate], limit: int
    ) -> list[Candidate]:
        """Return `candidates` with the best `limit` of `others`, whose BM25 is not comparable."""
        max_coverage = max(map(self.compute_coverage, (*candidates[:1], *others)), default=0) or 1
        for other in others:
            other.set_keyword_share(self.compute_coverage(other) / max_coverage)
        try:
            if self._semantic_query:
                return sort_candidates([*candidates, *self._semantic_query.embed_best(others, limit)])
        except InferenceError as error:
            self._fall_back(error)
        return sort_candidates([*candidates, *sort_candidates(others)[:limit]])

    def rerank(self, candidates: list[Candidate], depth: int = RERANK_DEPTH) -> list[Candidate]:
        """Order the first `depth` of the ranked `candidates` by the cross-encoder. The rest follow them."""
        best = candidates[:depth]
        try:
            logits = (
                self._reranker.score_passages(self._question, [item.model_input for item in best])
                if self._reranker
                else []
            )
        except InferenceError as error:
            self._fall_back(error)
            return candidates
        for candidate, logit in zip(best, logits, strict=False):
            candidate.logit = logit
            candidate.score = (
                _PAGE_WEIGHT * candidate.page_score
                + _SIMILARITY_WEIGHT * (candidate.similarity or 0)
                + _LOGIT_WEIGHT * logit
                - _ASIDE_PENALTY * candidate.record.is_aside
            )
        return sort_candidates(candidates)

    def rank_passages(
        self, page: Page, passages: Sequence[Passage], rivals: list[Candidate], limit: int
    ) -> list[Candidate]:
        """Return the best `limit` passages of a page that no search ranked, scored like `rivals`."""
        entry = Entry(key=page.key, store=page.store, path=page.path, title=page.title, type=page.type)
        candidates = [Candidate(entry, build_passage_record(page, passage)) for passage in passages]
        return self.rerank(
            [item for item in self.add_candidates(rivals, candidates, limit) if item not in rivals]
        )

    def select_relevant(self, candidates: Sequence[Candidate]) -> list[Candidate]:
        """Return those of the ranked `candidates` that are worth quoting: none if all are off the subject."""
        rivals = _get_rivals(candidates)
        leaders = [candidate for candidate in rivals if candidate.score >= rivals[0].score - MAX_SCORE_GAP]
        leaders = leaders[:1] + [candidate for candidate in leaders[1:] if not candidate.record.is_aside]
        return leaders if any(map(self._is_on_subject, leaders)) else []

    def build_hits(self, candidates: Sequence[Candidate]) -> list[Hit]:
        """Group the ranked `candidates` by page."""
        relevant = self.select_relevant(candidates)
        keys = {candidate.entry.key for candidate in relevant}
        related = [item for item in candidates if item.is_related or item in relevant]
        return [
            hit.model_copy(update={"is_relevant": hit.key in keys})
            for hit in build_hits(related, self.concepts)
        ]

    def compute_features(self, candidates: Sequence[Candidate]) -> Features:
        """Describe the ranked `candidates`, of which there is at least one."""
        rivals = _get_rivals(candidates)
        return Features(
            top_share=compute_top_share([candidate.score for candidate in rivals]),
            coverage=self.compute_coverage(rivals[0]),
            unknown_share=self._sum_weights(self._find_unknown(rivals)),
            has_unknown_name=not self._names.isdisjoint(self.find_unknown_words(rivals)),
        )

    def is_strong_match(self, candidates: Sequence[Candidate]) -> bool:
        """Return whether the best of the ranked `candidates` probably hold the answer."""
        if not self.select_relevant(candidates):
            return False
        features = self.compute_features(candidates)
        if features.has_unknown_name:
            return False
        return estimate_probability(features, is_reranked=candidates[0].logit is not None) >= STRONG_THRESHOLD

    def find_unknown_words(self, candidates: Sequence[Candidate]) -> list[str]:
        """Return the question's subject words that neither a readable page nor one of `candidates` has."""
        concepts = (self.concepts[index] for index in self._find_unknown(_get_rivals(candidates)))
        return [concept.word for concept in concepts if concept.word in self._subject_words]

    def compute_coverage(self, candidate: Candidate) -> float:
        return self._sum_weights(self._match_concepts(candidate))

    def _weigh_concepts(self, view: View) -> tuple[list[str], list[Concept], list[float]]:
        concepts = concepts_of(self._question, view)
        frequencies = (max(map(view.chunks.frequency, concept.terms), default=1) for concept in concepts)
        # In a wiki of a few passages, a word that all of them have is not yet known to be common.
        weights = [
            concept.share * rarity(frequency, view.chunks.size + 10)
            for concept, frequency in zip(concepts, frequencies, strict=True)
        ]
        return view.languages, concepts, [weight / (sum(weights) or 1) for weight in weights]

    def _search_view(self, view: View, page_limit: int) -> list[Candidate]:
        concepts, query = concepts_of(self._question, view), self._semantic_query
        if not (concepts and query):
            return find_keyword_candidates(concepts, view, page_limit) if concepts else []
        similarities = query.compare(self._index.open_vectors(query.embedder), view)
        candidates = find_hybrid_candidates(concepts, view, page_limit, query, similarities)
        if similarities.missing_count > max(_MAX_MISSING_SHARE * view.chunks.size, 3 * RERANK_DEPTH):
            self._warnings.append(
                f"{similarities.missing_count / view.chunks.size:.0%} of the passages have no vector yet, so "
                "only keywords find them. Run `agentx wiki index`, or leave the daemon running."
            )
        return candidates

    def _is_on_subject(self, candidate: Candidate) -> bool:
        concepts = [self.concepts[index] for index in self._match_concepts(candidate)]
        if sum(concept.share for concept in concepts) >= 2 or any(
            is_reference(item.word) for item in concepts
        ):
            return True
        if self.compute_coverage(candidate) >= _MIN_COVERAGE:
            return True
        return (candidate.similarity or 0) >= _MIN_SIMILARITY or (candidate.logit or _MIN_LOGIT) > _MIN_LOGIT

    def _match_concepts(self, candidate: Candidate) -> set[int]:
        """Return the indexes of the question's concepts that the passage or its headings have."""
        if candidate not in self._matches:
            language = stemming_language(candidate.model_input, self._languages[0])
            terms = set(index_terms(candidate.model_input, language).split())
            self._matches[candidate] = {
                index
                for index, concept in enumerate(self.concepts)
                if not terms.isdisjoint((*concept.terms, stem(concept.word, language)))
            }
        return self._matches[candidate]

    def _find_unknown(self, candidates: Sequence[Candidate]) -> list[int]:
        matched = set[int]().union(*map(self._match_concepts, candidates))
        return [
            index for index, concept in enumerate(self.concepts) if not concept.terms and index not in matched
        ]

    def _sum_weights(self, indexes: Iterable[int]) -> float:
        return sum(self._weights[index] for index in indexes)

    def _fall_back(self, error: AgentxError) -> None:
        self._semantic_query = self._reranker = None
        self._warnings.append(f"Only keywords were used. {error}")


class RankedPages(NamedTuple):
    hits: list[Hit]
    match: Match | None
    warnings: list[str]


def rank_pages(
    index: SearchIndex, question: str, scope: Scope, limit: int, progress: DownloadProgress | None
) -> RankedPages:
    """Return the best `limit` pages in `scope`, ranked as a query ranks them."""
    warnings: list[str] = []
    retriever = Retriever(index, question, scope, warnings)
    retriever.load_models(progress)
    candidates = retriever.rerank(retriever.search(scope, max(limit, _MIN_PAGE_LIMIT)))
    hits = retriever.build_hits(candidates)[:limit]
    match: Match = "strong" if retriever.is_strong_match(candidates) else "weak"
    return RankedPages(hits, match if hits else None, warnings)


def build_statement_candidate(hit: Hit) -> Candidate:
    """Return an entity fact as a passage."""
    entry = Entry(**{field: getattr(hit, field) for field in Entry.model_fields})
    return Candidate(entry, PassageRecord((), 0, 0, None, "", entry.summary))


def _find_names(question: str) -> set[str]:
    """Return the folded identifiers of `question`, and the words that have a capital within a sentence."""
    capitalized = "" if question.istitle() or question.isupper() else " ".join(_CAPITALIZED.findall(question))
    identifiers = {word.text for word in words(question) if word.kind == "identifier"}
    return identifiers | {word.text for word in words(capitalized) if word.kind != "part"}


@cache
def _get_general_terms() -> frozenset[str]:
    return frozenset(stem(word, "en") for word in GENERAL_WORDS.split())


def _get_rivals(candidates: Sequence[Candidate]) -> list[Candidate]:
    """Return the leading `candidates` that reached the same stage as the best, so that scores compare."""
    return [item for item in candidates[:RERANK_DEPTH] if item.stage == candidates[0].stage]
