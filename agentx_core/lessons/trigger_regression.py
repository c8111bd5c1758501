"""Fit a trigger by multiple-instance logistic regression.

A session is labelled by whether it made the call, but only some of its prompts asked for it. So a session's
logit is a soft maximum over its prompts, which is also how a trigger is used: one matching prompt suffices.
"""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from agentx_core.inference.text_ranking import MODEL_LANGUAGE
from agentx_core.lessons.triggers import Classifier, Trigger, extract_term_features
from agentx_core.search.analysis import language_of

if TYPE_CHECKING:
    from agentx_core.inference.encoders import StaticEmbedder

Matrix = NDArray[np.float32]

_MIN_TERM_SESSIONS = 3
_MAX_TERMS = 1000
_ITERATIONS, _LEARNING_RATE, _MOMENTUM, _L2_PENALTY = 60, 8.0, 0.8, 0.01
_VECTOR_PRIOR_WEIGHT, _TERM_PRIOR_WEIGHT = 4.0, 3.0
_NEGATIVE_QUANTILE, _MIN_CLASS_GAP_FRACTION = 0.9, 0.4
_DECIMALS = 4


class Example(NamedTuple):
    """One session."""

    prompts: Sequence[str]
    has_call: bool


class TriggerFitter:
    """Caches each prompt's features, since an agent's triggers share their sessions."""

    def __init__(self, embedder: "StaticEmbedder | None") -> None:
        self._embedder = embedder
        self._terms: dict[str, dict[int, float]] = {}
        self._vectors: dict[str, Matrix] = {}

    def fit_trigger(self, examples: Sequence[Example], call_name: str, subjects: Sequence[str]) -> Trigger:
        """Fit on `examples`, which must have both labels. `call_name` gives the weights their prior."""
        prompts = [prompt for example in examples for prompt in example.prompts]
        sizes = np.array([len(example.prompts) for example in examples])
        labels = np.array([example.has_call for example in examples])
        vocabulary, terms = self._build_term_matrix(examples, prompts)
        call_name = call_name.replace("_", " ")
        # A word of the name starts with a weight in proportion to how well it separates the sessions.
        is_present = np.maximum.reduceat(terms, np.cumsum(sizes) - sizes) > 0
        separation = (is_present[labels].mean(axis=0) - is_present[~labels].mean(axis=0)).clip(min=0)
        is_in_name = np.isin(vocabulary, list(extract_term_features(call_name)))
        term_prior = (_TERM_PRIOR_WEIGHT * separation * is_in_name).astype(np.float32)
        weights, bias = _fit_weights(terms, sizes, labels, term_prior)
        trigger = Trigger(
            subjects=tuple(subjects), keyword_classifier=_build_classifier(vocabulary, weights, bias)
        )
        if self._embedder is None:
            return trigger
        vectors = np.stack([self._embed_prompt(self._embedder, prompt) for prompt in prompts])
        prior = np.concatenate([term_prior, _VECTOR_PRIOR_WEIGHT * self._embedder.embed([call_name])[0]])
        weights, bias = _fit_weights(np.hstack([terms, vectors]), sizes, labels, prior)
        topic = vectors[np.repeat(labels, sizes)].sum(axis=0)
        if not (norm := np.linalg.norm(topic)):
            return trigger
        return trigger.model_copy(
            update={
                "hybrid_classifier": _build_classifier(vocabulary, weights, bias),
                "topic_vector": _round_values(topic / norm),
                "model_digest": self._embedder.manifest.digest,
            }
        )

    def _build_term_matrix(
        self, examples: Sequence[Example], prompts: Sequence[str]
    ) -> tuple[list[int], Matrix]:
        """Return the terms that several sessions share, and their values in each prompt."""
        for prompt in set(prompts).difference(self._terms):
            self._terms[prompt] = extract_term_features(prompt)
        session_counts = Counter(
            term
            for example in examples
            for term in sorted({term for prompt in example.prompts for term in self._terms[prompt]})
        )
        vocabulary = [
            term for term, count in session_counts.most_common(_MAX_TERMS) if count >= _MIN_TERM_SESSIONS
        ]
        columns = {term: column for column, term in enumerate(vocabulary)}
        matrix = np.zeros((len(prompts), len(vocabulary)), np.float32)
        for row, prompt in enumerate(prompts):
            for term, value in self._terms[prompt].items():
                if term in columns:
                    matrix[row, columns[term]] = value
        return vocabulary, matrix

    def _embed_prompt(self, embedder: "StaticEmbedder", prompt: str) -> Matrix:
        """Return zeros for a prompt in a language that the model does not cover."""
        if prompt not in self._vectors:
            self._vectors[prompt] = embedder.embed([prompt if language_of(prompt) == MODEL_LANGUAGE else ""])[
                0
            ]
        return self._vectors[prompt]


def _fit_weights(
    features: Matrix, sizes: NDArray[np.int64], labels: NDArray[np.bool_], prior: Matrix
) -> tuple[Matrix, float]:
    """Return the weights, and the bias at which a positive margin is a match.

    Args:
        features: A row for each prompt, grouped by session.
        sizes: The number of prompts in each session.
        prior: The weights toward which the L2 penalty pulls.
    """
    centered, starts = features - features.mean(axis=0), np.cumsum(sizes) - sizes
    class_weights = np.where(labels, 0.5 / labels.sum(), 0.5 / (~labels).sum())
    weights, velocity, bias, bias_velocity = prior.copy(), np.zeros_like(prior), 0.0, 0.0
    for _ in range(_ITERATIONS):
        logits = centered @ weights + bias
        maximums = np.maximum.reduceat(logits, starts)
        exponentials = np.exp(logits - np.repeat(maximums, sizes))
        totals = np.add.reduceat(exponentials, starts)
        errors = class_weights * (1 / (1 + np.exp(-(maximums + np.log(totals / sizes)))) - labels)
        prompt_errors = (exponentials * np.repeat(errors / totals, sizes)).astype(np.float32)
        gradient = prompt_errors @ centered + _L2_PENALTY * (weights - prior)
        velocity = _MOMENTUM * velocity - _LEARNING_RATE * gradient
        bias_velocity = _MOMENTUM * bias_velocity - float(errors.sum())
        weights, bias = weights + velocity, bias + bias_velocity
    session_logits = np.maximum.reduceat(features @ weights, starts)
    positives, negatives = session_logits[labels], session_logits[~labels]
    # The quantile bounds the false positive rate. The minimum lowers it where the classes are far apart.
    class_gap = np.median(positives) - np.median(negatives)
    min_threshold = np.median(negatives) + _MIN_CLASS_GAP_FRACTION * class_gap
    return weights, -float(max(min_threshold, np.quantile(negatives, _NEGATIVE_QUANTILE)))


def _build_classifier(vocabulary: Sequence[int], weights: Matrix, bias: float) -> Classifier:
    values = _round_values(weights)
    return Classifier(
        bias=bias,
        term_weights=dict(zip(vocabulary, values, strict=False)),
        vector_weights=values[len(vocabulary) :],
    )


def _round_values(values: Matrix) -> tuple[float, ...]:
    return tuple(round(value, _DECIMALS) for value in values.tolist())
