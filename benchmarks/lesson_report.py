"""The lesson report at scale, against a plain Python pass over the same rows in SQLite.

    python -m benchmarks.lesson_report [--tasks 100000 1000000] [--keep FOLDER] [--agentx]

The plain pass gives n and the medians of each repeated task. The report must give the same, and adds
sessions, intervals, verdicts and the comparisons of failures. A second plain pass checks the last, and its
time is left out of the baseline, except where the output says so.
The plain pass works out which task each run repeats, which the store did when the run was written.

Each runs in a process of its own, in turns. The report is timed from opening the store to the finished JSON,
and again together with the import of its code and of DuckDB.
"""

import argparse
import json
import resource
import shutil
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

from agentx_core.workspace import open_workspace
from benchmarks.measuring import verdict
from benchmarks.plain_report import Effects, plain_failures, plain_pass
from benchmarks.trace_data import make_sqlite, make_store

ROUNDS = 3
FASTER, GROWTH, MOST_MIB = 10, 12, 1536
DATABASE = "agentx.sqlite"


def report(folder: Path, path: Path | None = None) -> tuple[Effects, float]:
    """The figures, and the seconds without the imports."""
    from agentx_core.report.building import lesson_report
    from agentx_core.wiki.folder import own_wiki

    started = time.perf_counter()
    workspace = open_workspace(folder)
    effects = lesson_report(workspace, own_wiki(workspace), path=path).effects
    json.dumps([effect.to_json() for effect in effects])
    seconds = time.perf_counter() - started
    figures: Effects = {
        (each.agent_id, each.cluster, each.lesson): tuple(
            figure or 0
            for side in (each.before, each.after)
            for figure in (side.n, side.failed_sessions if each.failure else side.median_tokens)
        )
        for each in effects
    }
    return figures, seconds


def _write(folder: Path, count: int) -> None:
    make_store(folder, count)


def _compact(folder: Path) -> None:
    from agentx_core.analytics.compaction import compact_spool

    compact_spool(open_workspace(folder))


def _timed(work: Callable[..., Any], *arguments: Any) -> tuple[Any, float, float, float]:
    started, cpu = time.perf_counter(), time.process_time()
    result = work(*arguments)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return result, time.perf_counter() - started, time.process_time() - cpu, peak


def measured(label: str, work: Callable[..., Any], *arguments: Any) -> tuple[Any, float, float]:
    """The result, the seconds and the peak MiB of `work`, run in a new process."""
    with ProcessPoolExecutor(1, mp_context=get_context("spawn")) as pool:
        result, seconds, cpu, peak = pool.submit(_timed, work, *arguments).result()
    print(f"  {label:34}{seconds:8.2f} s{cpu:8.2f} s CPU{peak:7.0f} MiB", flush=True)
    return result, seconds, peak


def run(folder: Path, count: int, agentx: bool) -> tuple[float, bool]:
    """The report's seconds, and whether it met the targets for speed and memory."""
    print(f"{count:,} tasks")
    database = folder / DATABASE
    if not database.exists():
        measured("generate and write the spool", _write, folder, count)
        measured("compact", _compact, folder)
        measured("generate and write SQLite", make_sqlite, database, count)
    failures, second, _ = measured("plain pass for the failures", plain_failures, database)
    times = []
    for _ in range(ROUNDS):
        expected, plain, _ = measured("plain Python over SQLite", plain_pass, database)
        (figures, alone), whole, peak = measured("the report, with its imports", report, folder)
        if not (expected and failures) or figures != expected | failures:
            raise SystemExit("The report and the plain pass disagree.")
        times.append((plain, alone, whole))
    plain, alone, whole = map(median, zip(*times, strict=True))
    both = plain + second
    print(
        f"  {len(expected)} comparisons of tasks and {len(failures)} of failures, the same in both."
        f" The report takes {alone:.2f} s: {plain / alone:.1f} times as fast,"
        f" or {plain / whole:.1f} times with its imports.\n"
        f"  Against both plain passes: {both / alone:.1f} and {both / whole:.1f} times."
    )
    if agentx:
        shutil.rmtree(folder / ".agentx" / "cache" / "agentx-traces", ignore_errors=True)
        measured("from db.sqlite, first read", report, folder, database)
        measured("from db.sqlite, second read", report, folder, database)
    is_fast, is_small = plain / alone >= FASTER, peak <= MOST_MIB
    print(f"  {FASTER} times as fast: {verdict(is_fast)}. Under {MOST_MIB:,} MiB: {verdict(is_small)}.")
    return float(alone), is_fast and is_small


def main() -> int:
    parser = argparse.ArgumentParser(description=(__doc__ or "").splitlines()[0])
    parser.add_argument("--tasks", type=int, nargs="+", default=[100_000, 1_000_000])
    parser.add_argument("--keep", type=Path, help="Build the stores here, and use them again next time.")
    parser.add_argument("--agentx", action="store_true", help="Also time the report on AgentX's database.")
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        base = options.keep or Path(scratch)
        results = [run(base / str(count), count, options.agentx) for count in options.tasks]
    met = all(is_met for _, is_met in results)
    if len(results) > 1:
        more, longer = options.tasks[-1] / options.tasks[0], results[-1][0] / results[0][0]
        grows_well = longer <= more * GROWTH / 10
        print(f"{more:g} times the tasks take {longer:.1f} times as long: {verdict(grows_well)}.")
        met = met and grows_well
    return 0 if met else 1


if __name__ == "__main__":
    raise SystemExit(main())
