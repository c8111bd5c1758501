"""Search speed beside SQLite FTS5, and how time and memory grow with the number of pages.

    python -m benchmarks.search_scale DATA [--pages 10000 100000]

Pages are put together from the sections of the largest set in DATA, to the size of its median page, each
with a few identifiers of its own so that the vocabulary keeps growing. The questions are that set's. Each
is timed once, so no cache has seen it; the two engines take turns. Each size runs in a process of its own.
"""

import argparse
import random
import re
import resource
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from statistics import median, quantiles

from agentx_core.search.languages import LATIN_STOP_WORDS
from agentx_models.pages import Scope, Viewer
from benchmarks.measuring import seconds, table, verdict
from benchmarks.search_support import Fts5, open_index, read_sets

LIMIT = 12
MIN_SPEED_UP, MAX_GROWTH, MAX_MIB = 15, 12, 1536

_PRIVATE_EVERY = 20
_WARM_UP = ["how are backups restored", "network settings", "permissions for a role"]


def write_pages(source: Path, folder: Path, pages: int) -> None:
    texts = [file.read_text(encoding="utf-8") for file in sorted(source.rglob("*.md"))]
    size = median(map(len, texts))
    sections = [part for text in texts for part in re.split(r"(?m)^#+ ", text) if 80 < len(part) < size]
    choose = random.Random(0)
    for number in range(pages):
        header = "---\naccess: private\nowner: other\n---\n" if number % _PRIVATE_EVERY == 0 else ""
        text = (
            f"{header}# {choose.choice(sections)}\nTicket OPS-{number}, build {choose.getrandbits(32):x}.\n"
        )
        while len(text) + len(section := choose.choice(sections)) / 2 < size:
            text += f"\n## {section}"
        file = folder / f"{number // 500:03}" / f"page-{number}.md"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, encoding="utf-8")


def milliseconds(work: Callable[[], object]) -> float:
    return seconds(work) * 1000


def measure(folder: Path, questions: list[str], with_baseline: bool) -> dict[str, float]:
    index = open_index(folder / "pages", folder / "work")
    started = time.process_time()
    found = {"Build, s": milliseconds(index.refresh) / 1000}
    # It tells a busy machine from a slow build.
    found["Build, CPU s"] = time.process_time() - started
    everything, public = index.wiki.scope(Viewer(operator=True)), index.wiki.scope(Viewer())

    def ours(scope: Scope) -> Callable[[str], object]:
        return lambda question: index.search(question, scope, LIMIT)

    engines = {"Search": ours(everything), "Search, 5% hidden": ours(public)}
    if with_baseline:
        fts5 = Fts5(folder / "pages", folder / "fts5.sqlite")
        engines["FTS5"] = lambda question: fts5.search(question, LIMIT)
        engines["FTS5 without stop words"] = lambda question: fts5.search(
            question, LIMIT, LATIN_STOP_WORDS["en"]
        )
    times: dict[str, list[float]] = {name: [] for name in engines}
    for number, question in enumerate(_WARM_UP + questions):
        names = list(engines)
        for name in names[number % len(names) :] + names[: number % len(names)]:
            times[name].append(milliseconds(partial(engines[name], question)))
    for name, taken in times.items():
        found[f"{name}, median ms"] = median(taken[len(_WARM_UP) :])
        found[f"{name}, p95 ms"] = quantiles(taken[len(_WARM_UP) :], n=20)[-1]

    found["Check for changed files, ms"] = median(milliseconds(index.refresh) for _ in range(5))
    with next((folder / "pages").rglob("*.md")).open("a") as page:
        page.write("\nOne more line.\n")
    found["Refresh after one edit, ms"] = milliseconds(index.refresh)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    found["Peak memory, MiB"] = peak / (2**20 if sys.platform == "darwin" else 2**10)
    for name, path in (("Pages", folder / "pages"), ("Index", index.wiki.cache_dir)):
        found[f"{name} on disk, MiB"] = sum(f.stat().st_size for f in path.rglob("*") if f.is_file()) / 2**20
    return found


def report(results: dict[int, dict[str, float]]) -> bool:
    first, last = results[min(results)], results[max(results)]
    rows = [[name, *(f"{r[name]:,.2f}" if name in r else "" for r in results.values())] for name in first]
    print(table(["Pages", *(f"{pages:,}" for pages in results)], rows))
    speed_up = first["FTS5, median ms"] / first["Search, median ms"]
    checks = {f"{speed_up:.1f}× faster than FTS5 (at least {MIN_SPEED_UP})": speed_up >= MIN_SPEED_UP}
    if len(results) > 1:
        allowed = MAX_GROWTH * max(results) / min(results) / 10
        for name in ("Build, s", "Search, median ms", "Peak memory, MiB"):
            growth = last[name] / first[name]
            checks[f"{name.partition(',')[0]} grows {growth:.1f}× (at most {allowed:g})"] = growth <= allowed
    peak = last["Peak memory, MiB"]
    checks[f"Peak memory is {peak:,.0f} MiB (under {MAX_MIB:,})"] = peak < MAX_MIB
    for check, met in checks.items():
        print(f"{check}: {verdict(met)}")
    return all(checks.values())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--pages", type=int, nargs="+", default=[10_000, 100_000])
    options = parser.parse_args()
    sets = read_sets(options.data)
    largest = max(sets, key=lambda name: len(list((options.data / name).rglob("*.md"))))
    questions = list(dict.fromkeys(case.query for case in sets[largest].cases))
    results: dict[int, dict[str, float]] = {}
    for pages in sorted(options.pages):
        with (
            tempfile.TemporaryDirectory() as scratch,
            ProcessPoolExecutor(1, get_context("spawn")) as process,
        ):
            write_pages(options.data / largest / "pages", Path(scratch) / "pages", pages)
            results[pages] = process.submit(measure, Path(scratch), questions, not results).result()
    sys.exit(not report(results))


if __name__ == "__main__":
    main()
