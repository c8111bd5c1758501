"""Score short stored texts against a prompt, by keywords and static embeddings.

Lessons, notes, memory facts, checked facts and entity facts share this score. It is absolute, from 0 to 1,
because most prompts match nothing and the best of several irrelevant texts must not be selected.
"""

import math
import re
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from agentx_core.errors import AgentxError
from agentx_core.inference.registry import load_static_embedder
from agentx_core.search.analysis import content_terms, index_terms, language_of, stemming_language
from agentx_core.search.english import GENERAL_WORDS
from agentx_core.workspace import Workspace

if TYPE_CHECKING:
    from agentx_core.inference.encoders import StaticEmbedder, Vectors

MIN_SCORE = 0.28
MODEL_LANGUAGE = "en"

_MIN_FRACTION_OF_BEST = 0.6
_KEYWORD_WEIGHT = 0.5
_SIMILARITY_ONLY_WEIGHT = 0.65
_MIN_SINGLE_KEYWORD_SIMILARITY, _MIN_RELATED_WORD_SIMILARITY = 0.35, 0.2
_RANK_SCORE_STEP = 0.05
_BODY_TERM_WEIGHT = 0.5
_SATURATION_WEIGHT = 3.0
# A one-word clause of a longer prompt says less than a one-word prompt does.
_MIN_CLAUSE_WEIGHT = 2.0
_MAX_BODY_CHARS = 2000
_MAX_EMBEDDED_BODY_CHARS = 300
# A long prompt has its request at the start or at the end, with pasted text between.
_START_CHARS, _END_CHARS = 1500, 500
_START_CLAUSES, _END_CLAUSES = 4, 3
_WORD = re.compile(r"\w+")
_CLAUSE_BREAK = re.compile(r"(?<=[.!?;])\s+|, (?:and|but|then) |[\n。]")
# Words that occur in any request or in any lesson.
_CONVERSATIONAL_STOP_WORDS = """hi hello hey thanks thank please yes yeah ok okay sure great fine sorry help
    like love hope proceed ahead continue confirm correct sound assist assistance possibly maybe recent
    recently upcoming agent tool task session lesson step error fail failure fix issue problem recurring
    worked instead first different last one two time try again something got went wrong value path
    wonder separate seen applies mention read same"""


class Document(NamedTuple):
    """A text prepared for scoring. Terms are stems separated by spaces."""

    embedding_text: str
    """Empty if the model does not cover the document's language."""
    head_terms: str
    """From the title, name, tags or description."""
    terms: str
    """From the head and the body."""
    language: str
    """The language in which the terms were stemmed."""


def build_document(head: str, body: str, language: str) -> Document:
    """Prepare a text for scoring, with terms stemmed in `language`."""
    body = body[:_MAX_BODY_CHARS]
    text = f"{head}\n{body[:_MAX_EMBEDDED_BODY_CHARS]}".replace("_", " ")
    head_terms = index_terms(head[:_MAX_BODY_CHARS], language)
    terms = f"{head_terms} {index_terms(body, language)}"
    is_covered = language == MODEL_LANGUAGE and (text.isascii() or language_of(text) == MODEL_LANGUAGE)
    return Document(text if is_covered else "", head_terms, terms, language)


def extract_keywords(text: str, language: str = "en") -> list[str]:
    """Return the distinct stems of `text` in order, without stop words and bare numbers."""
    stop_terms = _get_stop_terms(language)
    terms = dict.fromkeys(content_terms(text, language))
    return [term for term in terms if term not in stop_terms and not term.isdigit() and term != "n"]


def truncate_prompt(prompt: str) -> str:
    is_long = len(prompt) > _START_CHARS + _END_CHARS + 1
    return f"{prompt[:_START_CHARS]}\n{prompt[-_END_CHARS:]}" if is_long else prompt


def select_best(scores: Sequence[float], limit: int, min_score: float = MIN_SCORE) -> list[int]:
    """Return the indexes of the relevant scores, best first. Equal scores keep their order."""
    threshold = max(min_score, _MIN_FRACTION_OF_BEST * max(scores, default=0.0))
    indexes = (index for index, score in enumerate(scores) if score >= threshold)
    return sorted(indexes, key=lambda index: -scores[index])[: max(limit, 0)]


class PromptRanker:
    """Scores documents against one prompt. The model is loaded only when there is a document to score."""

    def __init__(self, workspace: Workspace, prompt: str, get_cache_directory: Callable[[], Path]) -> None:
        """`get_cache_directory` is called only when there are vectors to cache, since it creates it."""
        self.prompt = truncate_prompt(prompt.strip())
        self.language = stemming_language(self.prompt)
        self._workspace, self._get_cache_directory = workspace, get_cache_directory

    @cached_property
    def embedder(self) -> "StaticEmbedder | None":
        """None if there is no model, or it does not cover the prompt's language."""
        return load_static_embedder(self._workspace) if language_of(self.prompt) == MODEL_LANGUAGE else None

    @property
    def prompt_vector(self) -> list[float] | None:
        return None if self._segment_vectors is None else list(self._segment_vectors[0].tolist())

    def score_documents(self, documents: Sequence[Document], cache_name: str | None = None) -> list[float]:
        """Return each document's score for the whole prompt or its best clause, whichever is higher.

        Args:
            cache_name: Names the collection, whose vectors are then cached between calls.
        """
        if not documents or not self._segments:
            return [0.0] * len(documents)
        keyword_scores = self._score_keywords(documents)
        similarities = self._compute_similarities(documents, cache_name)
        return [
            max(map(_combine_scores, scores, similarities[index])) if index in similarities else max(scores)
            for index, scores in enumerate(keyword_scores)
        ]

    def is_covered_by_head(self, document: Document) -> bool:
        """Return whether the prompt has several keywords, all of them in the head of `document`."""
        keywords = extract_keywords(self.prompt, document.language)
        return len(keywords) > 1 and set(document.head_terms.split()).issuperset(keywords)

    def is_coincidental_match(self, document: Document) -> bool:
        """Return whether the prompt shares one keyword with `document`, and nothing else relates them.

        "Book a table" and a text on booking flights are such a pair, while "Book a ticket" has a second
        word that is similar to one in the head. Always false without the model.
        """
        language = document.language
        shared_terms = set(extract_keywords(self.prompt, language)).intersection(document.terms.split())
        if len(shared_terms) != 1 or not (self.embedder and document.embedding_text):
            return False
        if any(set(extract_keywords(segment, language)) == shared_terms for segment in self._segments):
            return False
        prompt_words, head_words = (
            [word for word in _WORD.findall(text) if set(extract_keywords(word, language)) - shared_terms]
            for text in (self.prompt, document.embedding_text.partition("\n")[0])
        )
        vectors = self.embedder.embed([self.prompt, document.embedding_text, *prompt_words, *head_words])
        word_similarities = vectors[2 : 2 + len(prompt_words)] @ vectors[2 + len(prompt_words) :].T
        return bool(
            vectors[0] @ vectors[1] < _MIN_SINGLE_KEYWORD_SIMILARITY
            and word_similarities.max(initial=0) < _MIN_RELATED_WORD_SIMILARITY
        )

    def rank_texts(self, texts: Sequence[str]) -> list[int]:
        """Return every index of `texts`, best first. Texts with similar scores keep their order."""
        if len(texts) < 2:
            return list(range(len(texts)))
        scores = self.score_documents([build_document(text, "", self.language) for text in texts])
        best_score = max(scores)
        return sorted(
            range(len(texts)), key=lambda index: int((best_score - scores[index]) / _RANK_SCORE_STEP)
        )

    @cached_property
    def _segments(self) -> list[str]:
        """The prompt, then its clauses that have a keyword. Empty if it has no keyword."""
        if not extract_keywords(self.prompt, self.language):
            return []
        clauses = [
            clause
            for clause in dict.fromkeys(_CLAUSE_BREAK.split(self.prompt))
            if clause != self.prompt and extract_keywords(clause, self.language)
        ]
        return [self.prompt, *clauses[:_START_CLAUSES], *clauses[_START_CLAUSES:][-_END_CLAUSES:]]

    @cached_property
    def _segment_vectors(self) -> "Vectors | None":
        return self.embedder.embed(self._segments or [self.prompt]) if self.embedder else None

    def _score_keywords(self, documents: Sequence[Document]) -> list[list[float]]:
        """Return a score for each document and segment.

        It is the geometric mean of the fraction of the segment that matches and the amount that matches,
        both weighted by IDF. One shared word is therefore enough for a short prompt and not for a long one.
        """
        segment_terms = {
            language: [extract_keywords(segment, language) for segment in self._segments]
            for language in {document.language for document in documents}
        }
        prompt_terms = {language: set(terms[0]) for language, terms in segment_terms.items()}
        matches = [prompt_terms[doc.language].intersection(doc.terms.split()) for doc in documents]
        frequencies = Counter(term for terms in matches for term in terms)
        idf = {term: _compute_idf(frequency, len(documents)) for term, frequency in frequencies.items()}
        segment_weights = {
            language: [
                max(sum(idf.get(term, 1.0) for term in terms), _MIN_CLAUSE_WEIGHT if index else 0.0) or 1.0
                for index, terms in enumerate(segments)
            ]
            for language, segments in segment_terms.items()
        }
        scores = []
        for document, matched_terms in zip(documents, matches, strict=True):
            if not matched_terms:
                scores.append([0.0] * len(self._segments))
                continue
            head_terms = matched_terms.intersection(document.head_terms.split())
            weights = {t: idf[t] * (1 if t in head_terms else _BODY_TERM_WEIGHT) for t in matched_terms}
            sums = (sum(weights.get(t, 0.0) for t in terms) for terms in segment_terms[document.language])
            scores.append(
                [
                    math.sqrt(matched / total * min(1.0, matched / _SATURATION_WEIGHT))
                    for matched, total in zip(sums, segment_weights[document.language], strict=True)
                ]
            )
        return scores

    def _compute_similarities(
        self, documents: Sequence[Document], cache_name: str | None
    ) -> dict[int, list[float]]:
        """Return the similarity to each segment, by the index of each document that the model covers."""
        texts = {index: doc.embedding_text for index, doc in enumerate(documents) if doc.embedding_text}
        if not (texts and self.embedder) or self._segment_vectors is None:
            return {}
        from agentx_core.inference.vector_cache import compute_similarities, load_vectors

        cache_path = None
        with suppress(AgentxError):
            cache_path = self._get_cache_directory() / f"{cache_name}.vectors" if cache_name else None
        vectors = load_vectors(self.embedder, list(texts.values()), cache_path)
        return dict(zip(texts, compute_similarities(vectors, self._segment_vectors), strict=True))


def _combine_scores(keyword_score: float, similarity: float) -> float:
    """Return the weighted mean. A high similarity also counts alone, since a paraphrase shares no keyword."""
    mean = _KEYWORD_WEIGHT * keyword_score + (1 - _KEYWORD_WEIGHT) * similarity
    return max(mean, _SIMILARITY_ONLY_WEIGHT * similarity)


def _compute_idf(document_frequency: int, document_count: int) -> float:
    """Return 1 for a term in one document, and less for a common one. Small collections are smoothed."""
    smoothed_count = document_count + 20
    return math.log(1 + smoothed_count / document_frequency) / math.log(1 + smoothed_count)


@cache
def _get_stop_terms(language: str) -> frozenset[str]:
    return frozenset(content_terms(f"{GENERAL_WORDS} {_CONVERSATIONAL_STOP_WORDS}", language))
