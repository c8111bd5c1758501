"""How often `wiki query`, with no API key, shows the answer to a question about real docs.

    python -m benchmarks.answer_quality CLONES QUESTIONS... [--work DIRECTORY] [--tier TIER] [--fit]

CLONES holds each repository as OWNER/NAME, at the commit that its questions name. Each QUESTIONS file is
scored separately. `--work` keeps the vectors between runs, and `--fit` prints weights for
agentx_core/query/calibration.py.
"""

import argparse
import asyncio
import json
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from statistics import mean, median
from typing import NamedTuple

import numpy as np

from agentx_core.answer.inquiry import Inquiry
from agentx_core.answer.limits import MAX_ANSWER_CHARS
from agentx_core.inference.registry import load_embedder
from agentx_core.query.calibration import Features
from agentx_core.services import open_services
from agentx_core.wiki.vectors.builder import build_vectors
from agentx_core.workspace import open_workspace
from agentx_models.answers import Question
from agentx_models.base import Record
from agentx_models.pages import Viewer
from benchmarks.measuring import IMPORT_PREFECT, clean_home, compile_product, process_seconds, table, verdict
from flows.query import ask
from tasks.runtime import Runner

TARGETS = {"Shown": 0.75, "Precision": 0.85, "Coverage": 0.50, "Abstention": 0.85}
MAX_TIME_RATIO = 0.3
TIERS = ("indexed", "unindexed", "keywords")

_SMALL_WIKI_QUESTIONS = 4


class Case(Record):
    repo: str
    subdir: str
    question: str
    expected_paths: list[str]
    answer_contains: list[str] | None
    """Any one of these shows the answer. None if the docs do not answer the question."""


class Outcome(NamedTuple):
    case: Case
    answer: str
    is_shown: bool
    is_asserted: bool
    seconds: float
    features: Features | None


def read_cases(path: Path) -> list[list[Case]]:
    """Return the cases of each docs tree."""
    cases = sorted(map(Case.model_validate, json.loads(path.read_bytes())), key=lambda case: case.repo)
    return [list(group) for _, group in groupby(cases, key=lambda case: case.repo)]


def contains_answer(answer: str, case: Case) -> bool:
    text = " ".join(answer[:MAX_ANSWER_CHARS].split()).casefold()
    return any(" ".join(expected.split()).casefold() in text for expected in case.answer_contains or ())


async def run_cases(pages: Path, cases: list[Case], work_directory: Path, tier: str) -> list[Outcome]:
    if not pages.is_dir():
        raise SystemExit(f"{pages} is missing. Clone {cases[0].repo} there.")
    work_directory.mkdir(parents=True, exist_ok=True)
    (work_directory / "agentx.json").write_text(
        json.dumps({"wiki": {"search": {"semantic": tier != "keywords"}}})
    )
    outcomes = []
    async with open_services(open_workspace(work_directory), pages.resolve()) as services:
        if tier == "indexed":
            build_vectors(services.index, load_embedder(services.workspace))
        for case in cases:
            started = time.perf_counter()
            query_context = Inquiry(services, Viewer(), Question(question=case.question))
            answer = await ask(Runner(max_recorded=0), query_context)
            seconds = time.perf_counter() - started
            is_asserted = answer.confidence != "not-in-wiki" and answer.match != "weak"
            features = (
                query_context.retriever.compute_features(query_context.ranked) if answer.claims else None
            )
            outcomes.append(
                Outcome(
                    case, answer.answer, contains_answer(answer.answer, case), is_asserted, seconds, features
                )
            )
    return outcomes


def compute_metrics(outcomes: list[Outcome]) -> dict[str, float]:
    answerable = [outcome for outcome in outcomes if outcome.case.answer_contains]
    samples = {
        "Shown": [outcome.is_shown for outcome in answerable],
        "Precision": [outcome.is_shown for outcome in outcomes if outcome.is_asserted],
        "Coverage": [outcome.is_asserted for outcome in answerable],
        "Abstention": [not outcome.is_asserted for outcome in outcomes if not outcome.case.answer_contains],
    }
    return {name: mean(values or [0]) for name, values in samples.items()}


def copy_small_wikis(pages: Path, cases: list[Case], directory: Path) -> Iterator[tuple[Path, list[Case]]]:
    """Yield wikis of a few pages, each with as many questions that it answers as that it does not.

    A passage has few rivals there, so without them the fit would trust any passage of a small wiki.
    """
    answerable = [case for case in cases if case.expected_paths]
    for index, own_cases in enumerate(
        (answerable[:_SMALL_WIKI_QUESTIONS], answerable[-_SMALL_WIKI_QUESTIONS:])
    ):
        smallest = (
            min(case.expected_paths, key=lambda path: (pages / path).stat().st_size) for case in own_cases
        )
        paths = sorted(set(smallest), key=lambda path: (pages / path).stat().st_size)[: 1 + 3 * index]
        for path in paths:
            (directory / str(index) / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(pages / path, directory / str(index) / path)
        related = [case for case in cases if set(case.expected_paths) & set(paths)]
        others = [case for case in cases if case not in related][index::2]
        yield directory / str(index), [*related, *others[: len(related) + 2]]


def fit_weights(outcomes: list[Outcome]) -> list[float]:
    """Return the intercept and weights of an L2-regularized logistic regression, by Newton's method."""
    inputs = np.array([(1, *outcome.features) for outcome in outcomes if outcome.features])
    labels = np.array([outcome.is_shown for outcome in outcomes if outcome.features])
    penalty, weights = np.diag(inputs.var(axis=0) + 1e-6), np.zeros(inputs.shape[1])
    for _ in range(25):
        probabilities = 1 / (1 + np.exp(-inputs @ weights))
        hessian = (inputs.T * probabilities * (1 - probabilities)) @ inputs + penalty
        weights -= np.linalg.solve(hessian, inputs.T @ (probabilities - labels) + penalty @ weights)
    return [round(float(weight), 2) for weight in weights]


def run_benchmark(
    clones: Path, question_files: list[Path], work_directory: Path, tier: str, fit: bool
) -> bool:
    rows, all_outcomes, small_outcomes, is_met = [], list[Outcome](), list[Outcome](), True
    for path in question_files:
        outcomes = []
        for cases in read_cases(path):
            pages = clones / cases[0].repo / cases[0].subdir
            outcomes += asyncio.run(run_cases(pages, cases, work_directory / tier, tier))
            metrics = compute_metrics(outcomes[-len(cases) :])
            rows.append([cases[0].repo, str(len(cases)), *(f"{value:.2f}" for value in metrics.values())])
            small_wikis = (
                copy_small_wikis(pages, cases, work_directory / "small" / cases[0].repo) if fit else ()
            )
            for small_pages, small_cases in small_wikis:
                small_outcomes += asyncio.run(
                    run_cases(small_pages, small_cases, work_directory / tier, tier)
                )
        metrics = compute_metrics(outcomes)
        is_met &= all(metrics[name] >= target for name, target in TARGETS.items())
        cells = [
            f"{metrics[name]:.3f} {verdict(metrics[name] >= target)}" for name, target in TARGETS.items()
        ]
        rows.append([f"**{path.name}**", str(len(outcomes)), *cells])
        all_outcomes += outcomes
    print(table(["Docs", "Questions", *(f"{name} ({target})" for name, target in TARGETS.items())], rows))
    answer_seconds = median(outcome.seconds for outcome in all_outcomes)
    import_seconds = median(process_seconds(IMPORT_PREFECT, work_directory) for _ in range(5))
    ratio = answer_seconds / import_seconds
    print(
        f"A warm answer takes {answer_seconds:.3f} s, and importing Prefect {import_seconds:.2f} s: "
        f"{ratio:.2f} (at most {MAX_TIME_RATIO}: {verdict(ratio <= MAX_TIME_RATIO)})"
    )
    if fit:
        print(f"Intercept, {', '.join(Features._fields)}: {fit_weights(all_outcomes + small_outcomes)}")
    return is_met and ratio <= MAX_TIME_RATIO


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("clones", type=Path)
    parser.add_argument("questions", type=Path, nargs="+")
    parser.add_argument("--work", type=Path, help="where indexes and vectors are kept")
    parser.add_argument(
        "--tier", choices=TIERS, default=TIERS[0], help="after `wiki index`, before it, or offline"
    )
    parser.add_argument("--fit", action="store_true", help="also fit the calibration to these questions")
    options = parser.parse_args()
    compile_product()
    with clean_home(), tempfile.TemporaryDirectory() as scratch:
        work_directory = options.work or Path(scratch)
        sys.exit(
            not run_benchmark(options.clones, options.questions, work_directory, options.tier, options.fit)
        )


if __name__ == "__main__":
    main()
