"""Whether verify accuses pages that merely contain a `#` and a number.

    python -m benchmarks.verify_mentions FOLDER

FOLDER holds Markdown that has nothing to do with the tracker, at any depth. The tracker is a fake GitHub on
loopback, where every number exists and is closed. Each finding is printed, to be read.
"""

import argparse
import asyncio
import re
import sys
import tempfile
from pathlib import Path
from typing import Any

from agentx_core.verify.checking import check_wiki
from agentx_core.wiki.folder import open_wiki
from agentx_models.pages import Viewer
from agentx_models.verify import VerifyReport
from benchmarks.measuring import clean_home, table, verdict
from benchmarks.stale_scenarios import configure
from tests.support.fake_github import FakeGitHub


def measure(pages: Path, work: Path) -> tuple[VerifyReport, int]:
    """The report, and how many pages hold a `#` and a number. Nothing is written beside the pages."""
    with FakeGitHub() as host:
        answer = host.answer

        def all_closed(request: Any) -> Any:
            if asked := re.search(r"/(?:issues|pulls)/(\d+)$", request.path):
                host.issue(int(asked[1]), "Closed long ago", "closed")
            return answer(request)

        host.answer = all_closed
        wiki = open_wiki(configure(work, [host.source()]), pages)
        report = asyncio.run(check_wiki(wiki, Viewer(operator=True, is_person=True)))
    return report, sum(bool(re.search(rb"#\d", Path(file.location).read_bytes())) for file in wiki.files())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder.resolve()
    with clean_home(), tempfile.TemporaryDirectory() as work:
        report, with_a_number = measure(folder, Path(work))
    counts = report.counts
    figures = (report.pages, with_a_number, report.reads, counts.fresh, counts.unchecked, counts.stale)
    head = ["Pages", "With # and a number", "Reads", "Fresh", "Unchecked", "Findings"]
    print(table(head, [[f"{figure:,}" for figure in figures]]))
    for stale in report.stale:
        print(f"{stale.path}:{stale.line}: {stale.page_says}")
    for each in report.unchecked:
        print(f"(unchecked) {each.path}:{each.line}: {each.page_says[:200]}")
    met = bool(with_a_number) and report.complete and not report.stale
    print(f"No finding, in a complete run: {verdict(met)}")
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
