"""Measure how `wiki gaps` groups paraphrases and near misses, with and without the static embedder."""

import json
from datetime import UTC, datetime
from pathlib import Path

from agentx_core.analytics.gaps import find_gaps
from agentx_core.inference.encoders import StaticEmbedder
from agentx_core.inference.registry import load_static_embedder
from agentx_core.search.analysis import content_terms
from agentx_core.workspace import open_workspace

PAIRS_PATH = Path(__file__).parents[1] / "tests" / "data" / "question-pairs.json"


def count_groups(questions: list[str], embedder: StaticEmbedder | None) -> int:
    asking = {"at": datetime.now(UTC), "who": "ops", "confidence": "not-in-wiki", "gaps": []}
    rows = [
        {
            "terms": content_terms(question),
            "answered_at": None,
            "askings": [{**asking, "question": question, "reason": "unanswered", "id": "", "note": None}],
        }
        for question in questions
    ]
    return len(find_gaps(rows, embedder))


def main() -> None:
    pairs, embedder = json.loads(PAIRS_PATH.read_text()), load_static_embedder(open_workspace())
    if embedder is None:
        raise SystemExit("The static embedder is not installed. Run `agentx wiki index`.")
    for method, model in (("terms", None), ("terms and embeddings", embedder)):
        for label in ("same", "different"):
            grouped_count = sum(count_groups(pair, model) == 1 for pair in pairs[label])
            print(f"{method}: {grouped_count} of {len(pairs[label])} {label} pairs grouped")


if __name__ == "__main__":
    main()
