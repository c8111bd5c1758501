"""Triggers: linear classifiers that predict from a prompt that a session will make a given tool call.

A failure lesson describes an error, which shares few words with the requests that lead to it. Its trigger
is trained on those requests by `trigger_training`. Since they can be private, triggers are stored outside
the wiki, in a file that only its owner can read, and contain weights and hashed terms but no text.
"""

import math
import zlib
from collections.abc import Sequence
from operator import mul
from pathlib import Path

from pydantic import ConfigDict, ValidationError

from agentx_core.files import write_atomic
from agentx_core.inference.text_ranking import PromptRanker, extract_keywords
from agentx_core.search.analysis import stemming_language
from agentx_core.wiki.folder import Wiki
from agentx_models.base import Record

# A classifier has seen only one agent's prompts, so its output is arbitrary for a prompt on another
# subject. These two limits reject such a prompt, with and without the model.
_MIN_TOPIC_SIMILARITY = 0.18
_MIN_POSITIVE_TERMS = 2
_MIN_NORMALIZED_TERMS = 4


class Classifier(Record):
    model_config = ConfigDict(allow_inf_nan=False)

    bias: float
    """Includes the threshold: a prompt matches if its margin is positive."""
    term_weights: dict[int, float]
    """By the hash of the term."""
    vector_weights: tuple[float, ...] = ()

    def compute_margin(self, terms: dict[int, float], vector: Sequence[float] = ()) -> float:
        term_sum = sum(self.term_weights.get(term, 0.0) * value for term, value in terms.items())
        return self.bias + term_sum + _compute_dot_product(self.vector_weights, vector)


class Trigger(Record):
    subjects: tuple[str, ...]
    """The stamp subjects of the failures of this tool call."""
    keyword_classifier: Classifier
    hybrid_classifier: Classifier | None = None
    topic_vector: tuple[float, ...] = ()
    """The unit mean of the prompts of the sessions that made the call."""
    model_digest: str = ""

    def match_prompt(self, ranker: PromptRanker, terms: dict[int, float]) -> float | None:
        """Return the positive margin of the ranker's prompt, or None if it does not match."""
        if not terms:
            return None
        is_same_model = ranker.embedder is not None and ranker.embedder.manifest.digest == self.model_digest
        if self.hybrid_classifier and is_same_model and (vector := ranker.prompt_vector):
            margin = self.hybrid_classifier.compute_margin(terms, vector)
            is_on_topic = _compute_dot_product(self.topic_vector, vector) >= _MIN_TOPIC_SIMILARITY
        else:
            margin, weights = (
                self.keyword_classifier.compute_margin(terms),
                self.keyword_classifier.term_weights,
            )
            positive_count = sum(weights.get(term, 0.0) > 0 for term in terms)
            is_on_topic = positive_count >= _MIN_POSITIVE_TERMS or terms.keys() <= weights.keys()
        return margin if margin > 0 and is_on_topic else None


class _TriggerFile(Record):
    triggers: tuple[Trigger, ...]


def extract_term_features(prompt: str) -> dict[int, float]:
    """Return the length-normalized value of each keyword, by its hash. Identifiers are left out."""
    terms = {term for term in extract_keywords(prompt, stemming_language(prompt)) if term.isalpha()}
    value = 1 / math.sqrt(max(len(terms), _MIN_NORMALIZED_TERMS))
    return {zlib.crc32(term.encode()): value for term in sorted(terms)}


def get_triggers_path(wiki: Wiki) -> Path:
    return wiki.workspace.state_dir(wiki.home) / "lessons" / "triggers.json"


def read_triggers(wiki: Wiki) -> tuple[Trigger, ...]:
    """Return no triggers if the file is missing or corrupt. The next promotion writes it again."""
    try:
        return _TriggerFile.model_validate_json(get_triggers_path(wiki).read_bytes()).triggers
    except (OSError, ValidationError):
        return ()


def write_triggers(wiki: Wiki, triggers: Sequence[Trigger]) -> None:
    path = get_triggers_path(wiki)
    wiki.workspace.make_own_dir(path.parent)
    write_atomic(path, _TriggerFile(triggers=tuple(triggers)).model_dump_json().encode(), mode=0o600)


def _compute_dot_product(left: Sequence[float], right: Sequence[float]) -> float:
    return float(sum(map(mul, left, right)))
