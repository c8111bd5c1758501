"""Measuring how often search finds the right page for a wiki's own questions."""

import time
import unicodedata
from datetime import UTC, datetime
from pathlib import Path
from statistics import mean, median

from agentx_core.files import update
from agentx_core.query.retrieval import rank_pages
from agentx_core.search.analysis import fold
from agentx_core.search.index import SearchIndex
from agentx_core.text import one_line
from agentx_core.wiki.folder import Wiki
from agentx_models.pages import Viewer
from agentx_models.search import Case, CaseResult, Cases, Entry, Evaluation

DEPTH = 12

_LOG_HEAD = """# Retrieval scores

| Date (UTC) | Folder | Pages | Questions | Recall@3 | Recall@12 | MRR |
|---|---|---|---|---|---|---|
"""


def evaluate(index: SearchIndex, cases: Cases, viewer: Viewer, warnings: list[str]) -> Evaluation:
    """Rank each case as a query would, with the models that are installed."""
    wiki, scope = index.wiki, index.wiki.scope(viewer)
    results, seconds = [], []
    for case in cases.cases:
        started = time.perf_counter()
        hits, _, case_warnings = rank_pages(index, case.query, scope, DEPTH, None)
        warnings += case_warnings
        seconds.append(time.perf_counter() - started)
        ranks = (rank for rank, hit in enumerate(hits, 1) if _is_expected(case, hit, wiki, viewer))
        results.append(
            CaseResult(
                name=case.name or case.query,
                paths=tuple(wiki.cite(hit.store, hit.path, viewer) for hit in hits),
                picked=any(hit.is_relevant for hit in hits),
                rank=next(ranks, None),
            )
        )
    recall = mean(result.rank is not None and result.rank <= 3 for result in results)
    return Evaluation(
        recall_at_3=round(recall, 4),
        recall_at_12=round(mean(result.rank is not None for result in results), 4),
        mrr=round(mean(1 / result.rank if result.rank else 0 for result in results), 4),
        p50_ms=round(median(seconds) * 1000, 2),
        floor=cases.floor,
        passed=recall >= cases.floor,
        results=tuple(results),
    )


def unanswerable(index: SearchIndex, cases: Cases, evaluation: Evaluation, viewer: Viewer) -> list[str]:
    """The names of the misses that expect a page which is not there, so that no search could find it."""
    missed = [(c, r.name) for c, r in zip(cases.cases, evaluation.results, strict=True) if r.rank is None]
    entries = index.entries(index.wiki.scope(viewer)) if missed else []
    return [
        name for case, name in missed if not any(_is_expected(case, e, index.wiki, viewer) for e in entries)
    ]


def log_score(wiki: Wiki, evaluation: Evaluation, pages: int) -> Path:
    """Add a line to the score log, and return where that is."""
    workspace = wiki.workspace
    workspace.make_state_dir()
    path = (workspace.state_dir() if workspace.config_path else wiki.state_dir) / "RETRIEVAL_SCORES.md"
    cells = [
        f"{datetime.now(UTC):%Y-%m-%d %H:%M}",
        one_line(wiki.root.name).replace("|", "\\|"),
        str(pages),
        str(len(evaluation.results)),
        *(f"{value:.3f}" for value in (evaluation.recall_at_3, evaluation.recall_at_12, evaluation.mrr)),
    ]

    def append(before: bytes | None) -> bytes:
        log = before or b""
        # A log that AgentX began has other columns, so ours get a table of their own below it.
        if _LOG_HEAD.splitlines()[2].encode() not in log:
            log += (b"\n\n" if log else b"") + _LOG_HEAD.encode()
        return log + (b"" if log.endswith(b"\n") else b"\n") + f"| {' | '.join(cells)} |\n".encode()

    update(path, append)
    return path


def _is_expected(case: Case, entry: Entry, wiki: Wiki, viewer: Viewer) -> bool:
    """Paths decide where both are given, since a part of a title may fit other pages too."""
    if not any(case.expected_paths):
        return _spaced(case.expected_title_contains or "") in _spaced(entry.title)
    known_as = {_plain_path(entry.path), _plain_path(wiki.cite(entry.store, entry.path, viewer))}
    return not known_as.isdisjoint(map(_plain_path, case.expected_paths))


def _spaced(title: str) -> str:
    return " ".join(fold(title).replace("’", "'").split())


def _plain_path(path: str) -> str:
    return unicodedata.normalize("NFC", path).replace("\\", "/").removeprefix("./")
