"""How often retrieval finds the right page, beside keywords alone and SQLite FTS5.

    python -m benchmarks.retrieval DATA [--work DIRECTORY]

DATA holds a directory for each set, with `pages/` and `cases.json`. `--work` keeps the vectors between runs.
"""

import argparse
import sys
import tempfile
from pathlib import Path
from statistics import mean

from agentx_core.inference.registry import load_embedder
from agentx_core.query.evaluation import DEPTH, evaluate
from agentx_core.search.analysis import language_of
from agentx_core.wiki.vectors.builder import build_vectors
from agentx_models.pages import Viewer
from agentx_models.search import Cases, Evaluation
from benchmarks.measuring import clean_home, table, verdict
from benchmarks.search_support import Fts5, open_index, read_sets

# Recall@3 with keywords alone, and by default.
TARGETS = {
    "hallouminate": (0.87, 0.958),
    "aws-docs": (0.88, 0.925),
    "or-sharc": (0.82, 0.85),
    "xquad-de": (0.96, 0.9675),
    "xquad-ru": (0.96, 0.9775),
    "xquad-zh": (0.96, 0.98),
}
MIN_GAIN = 0.05
"""Over keywords alone, for a set that has no target of its own."""


def baseline(pages: Path, cases: Cases, work: Path) -> str:
    fts5, ranks = Fts5(pages, work / "fts5.sqlite"), []
    for case in cases.cases:
        found = enumerate(fts5.search(case.query, DEPTH), 1)
        ranks.append(next((rank for rank, (path, _) in found if path in case.expected_paths), 0))
    recall_3, recall_12 = (mean(0 < rank <= depth for rank in ranks) for depth in (3, DEPTH))
    return f"{recall_3:.3f} / {recall_12:.3f} / {mean(1 / rank if rank else 0 for rank in ranks):.3f}"


def figures(score: Evaluation, target: float) -> list[str]:
    shown = f"{score.recall_at_3:.3f} / {score.recall_at_12:.3f} / {score.mrr:.3f}"
    return [shown, f"{target:.3f} {verdict(score.recall_at_3 >= target)}"]


def run_benchmark(data: Path, work: Path) -> bool:
    rows, is_met = [], True
    for name, cases in read_sets(data).items():
        pages, warnings = data / name / "pages", list[str]()
        keyword_score = evaluate(
            open_index(pages, work / "keywords", semantic=False), cases, Viewer(), warnings
        )
        index = open_index(pages, work / "default")
        if language_of(" ".join(case.query for case in cases.cases)) == "en":
            build_vectors(index, load_embedder(index.wiki.workspace))
        score = evaluate(index, cases, Viewer(), warnings)
        keyword_target, target = TARGETS.get(name, (0, keyword_score.recall_at_3 + MIN_GAIN))
        is_met &= keyword_score.recall_at_3 >= keyword_target and score.recall_at_3 >= target
        cells = [*figures(keyword_score, keyword_target), *figures(score, target)]
        rows.append([name, str(len(cases.cases)), baseline(pages, cases, work), *cells])
    print("Recall@3 / Recall@12 / MRR@12, by path\n")
    print(table(["Set", "Questions", "FTS5", "Keywords", "Target", "Default", "Target"], rows))
    return is_met


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--work", type=Path, help="where indexes and vectors are kept")
    options = parser.parse_args()
    with clean_home(), tempfile.TemporaryDirectory() as scratch:
        sys.exit(not run_benchmark(options.data, options.work or Path(scratch)))


if __name__ == "__main__":
    main()
