"""Estimate the probability that the best passages hold the answer.

`python -m benchmarks.answer_quality --fit` fits the weights. docs/benchmarks.md gives the data.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

STRONG_THRESHOLD = 0.67
"""From this probability on, `match` is `strong`."""

# In a small wiki, a poor passage has no rival. Its rivals count as at least one passage with this score.
_MIN_RIVAL_SCORE = 6.0


class Features(NamedTuple):
    """The evidence for one question's ranked passages."""

    top_share: float
    """The best passage's softmax share among its rivals."""
    coverage: float
    """The IDF-weighted share of the question's words that the best passage has."""
    unknown_share: float
    """The same share for the words that no readable page has."""
    has_unknown_name: float
    """1 if one of those words is an identifier, a name or the subject of a short question, else 0."""


# The intercept, and then a weight for each feature.
_RERANKED_WEIGHTS = (-0.87, 3.53, 1.36, -0.67, -1.3)
_KEYWORD_WEIGHTS = (-2.4, 2.38, 2.84, -1.56, -1.02)


def estimate_probability(features: Features, *, is_reranked: bool) -> float:
    weights = _RERANKED_WEIGHTS if is_reranked else _KEYWORD_WEIGHTS
    logit = sum(weight * value for weight, value in zip(weights, (1, *features), strict=True))
    return 1 / (1 + math.exp(-logit))


def compute_top_share(scores: Sequence[float]) -> float:
    """Return the softmax share of the first of `scores`, which is the highest."""
    rival_odds = sum(math.exp(score - scores[0]) for score in scores[1:])
    return 1 / (1 + max(rival_odds, math.exp(_MIN_RIVAL_SCORE - scores[0])))
