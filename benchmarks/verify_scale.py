"""How many reads and requests verify makes for many pages that lean on few references, and how long it takes.

    python -m benchmarks.verify_scale [--pages 10000] [--references 500]

The pages are generated, and the tracker is the tests' fake GitHub on loopback. One reference in ten is a pull
request, written both as `#N` and as `PR #N`. The baseline opens every page and does nothing else.
"""

import argparse
import asyncio
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from agentx_core.verify.checking import check_wiki
from agentx_core.wiki.folder import open_wiki
from benchmarks.measuring import clean_home, table, verdict
from benchmarks.stale_scenarios import configure, write_pages
from tests.support.fake_github import FakeGitHub

_PROSE = """\
The service takes orders from the queue and writes them to the ledger. It retries 3 times, 30 s apart.

## Running it

- Deploy from the main branch, after the checks have passed.
- Watch the error rate for ten minutes, and roll back if it doubles.
"""


class Run(NamedTuple):
    reads: int
    at_the_wire: int
    unchanged: int
    """The requests that the host answered with 304."""
    statements: int
    stale: int
    seconds: float
    baseline_seconds: float


def measure(root: Path, pages: int, references: int) -> list[Run]:
    """A first run, and a second that finds the first one's cache."""
    write_pages(root, {f"{number // 100}/{number}.md": _page(number, references) for number in range(pages)})
    runs = []
    with FakeGitHub() as host:
        for number in range(1, references + 1):
            if number % 10:
                host.issue(number, "Something to do", "closed" if number % 5 == 1 else "open")
            else:
                host.merge_request(number, "A change")
        wiki = open_wiki(configure(root, [host.source()]))
        for _ in range(2):
            host.requests.clear()
            started = time.perf_counter()
            for file in wiki.files():
                wiki.load(file)
            loaded = time.perf_counter()
            report = asyncio.run(check_wiki(wiki))
            seconds = time.perf_counter() - loaded
            if not report.complete:
                raise SystemExit(f"The run was not complete: {report.paused or report.live_failed[:1]}")
            wire = len(host.requests), sum(request.status == 304 for request in host.requests)
            runs.append(
                Run(report.reads, *wire, report.checked, report.counts.stale, seconds, loaded - started)
            )
    return runs


def _page(number: int, references: int) -> str:
    first, second = number % references + 1, number * 7 % references + 1
    name = f"#{second}" if second % 10 else f"PR #{second}"
    return (
        f"# Service {number}\n\n{_PROSE}\n## Status\n\nThe move is blocked by #{first}.\n\n{name} is open.\n"
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--pages", type=int, default=10_000)
    parser.add_argument("--references", type=int, default=500)
    options = parser.parse_args()
    with clean_home(), tempfile.TemporaryDirectory() as root:
        runs = measure(Path(root), options.pages, options.references)
    head = ["Run", "Reads", "Requests", "Answered 304", "Statements", "Stale", "Time", "× opening the pages"]
    rows = [
        [
            name,
            *(f"{number:,}" for number in run[:5]),
            f"{run.seconds:.1f} s",
            f"{run.seconds / run.baseline_seconds:.1f}",
        ]
        for name, run in zip(("First", "Second"), runs, strict=True)
    ]
    met = all(max(run.reads, run.at_the_wire) <= options.references for run in runs)
    print(table(head, rows))
    print(f"{options.pages:,} pages, at most {options.references:,} reads and requests: {verdict(met)}")
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
