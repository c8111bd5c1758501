"""Clustering questions that are paraphrases of each other, with a static embedder.

The similarity of whole questions cannot decide this: "How do I start the daemon?" and "How do I stop the
daemon?" score 0.92, above most paraphrases. It only selects candidates. The words in which two candidates
differ must then be similar too.
"""

import re
from collections.abc import Sequence
from functools import cache
from itertools import product
from typing import TYPE_CHECKING

from agentx_core.rules.vocabulary import environment_pattern
from agentx_core.search.analysis import content_terms

if TYPE_CHECKING:
    from agentx_core.inference.encoders import StaticEmbedder

MAX_CLUSTERED_QUESTIONS = 2000

# Chosen on tests/data/question-pairs.json, which benchmarks/gap_grouping.py scores.
_MIN_QUESTION_SIMILARITY = 0.5
_MIN_DIFFERENCE_SIMILARITY = 0.3
_MAX_CANDIDATES = 5
_MAX_DIFFERING_WORDS = 2
_SHARED_SUFFIX_CHARS = 3
# These frame a question without changing what it is about.
_FRAMING_WORDS = "find get make new store locate work policy procedure process rule step way allow need"


def cluster_questions(questions: Sequence[str], embedder: "StaticEmbedder") -> list[list[int]]:
    """Return clusters of indexes into `questions`.

    A question is compared with the first member of each cluster only, so that clusters cannot drift.
    Questions after the first `MAX_CLUSTERED_QUESTIONS` stay alone, since the cost is quadratic.
    """
    vectors = embedder.embed(questions[:MAX_CLUSTERED_QUESTIONS])
    similarities = vectors @ vectors.T
    clusters: dict[int, list[int]] = {}
    for index, question in enumerate(questions):
        row = similarities[index, :index] if index < len(vectors) else similarities[0, :0]
        similar = [
            int(other) for other in (row >= _MIN_QUESTION_SIMILARITY).nonzero()[0] if other in clusters
        ]
        candidates = sorted(similar, key=row.__getitem__, reverse=True)[:_MAX_CANDIDATES]
        matches = (other for other in candidates if _differ_by_synonyms(question, questions[other], embedder))
        clusters.setdefault(next(matches, index), []).append(index)
    return list(clusters.values())


def _is_discriminating(word: str) -> bool:
    """Return whether `word` is a name, number, identifier or environment. These have no synonyms."""
    return bool(re.search(r"[A-Z\d_./]|^--", word) or re.fullmatch(environment_pattern(), word))


def _differ_by_synonyms(first: str, second: str, embedder: "StaticEmbedder") -> bool:
    first_words, second_words = _subtract_words(first, second), _subtract_words(second, first)
    if any(map(_is_discriminating, first_words + second_words)):
        return False
    if max(len(first_words), len(second_words)) > _MAX_DIFFERING_WORDS:
        return False
    if not (first_words and second_words):
        return first_words == second_words
    # Embeddings put contrasts such as install/uninstall and frontend/backend close together.
    for first_word, second_word in product(first_words, second_words):
        if first_word[-_SHARED_SUFFIX_CHARS:] == second_word[-_SHARED_SUFFIX_CHARS:]:
            return False
    first_vector, second_vector = embedder.embed([" ".join(first_words), " ".join(second_words)])
    return bool(first_vector @ second_vector >= _MIN_DIFFERENCE_SIMILARITY)


def _subtract_words(text: str, other_text: str) -> list[str]:
    """Return the content words of `text` whose stems are not in `other_text`."""
    ignored_terms = _stem_framing_words().union(content_terms(other_text, "en"))
    words = re.findall(r"[\w./-]*\w", text[:1].lower() + text[1:])
    return [word for word in words if not ignored_terms.issuperset(content_terms(word, "en"))]


@cache
def _stem_framing_words() -> frozenset[str]:
    return frozenset(content_terms(_FRAMING_WORDS, "en"))
