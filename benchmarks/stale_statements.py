"""Precision and recall of `wiki verify` with no model, on the labelled statements in `statements/`."""

import argparse
import asyncio
import re
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from agentx_core.verify.checking import check_wiki
from agentx_core.wiki.folder import open_wiki
from benchmarks.measuring import clean_home, table, verdict
from benchmarks.stale_scenarios import HOSTS, configure, write_pages

DATA = Path(__file__).with_name("statements")
PRECISION, RECALL = 0.95, 0.80


class Case(NamedTuple):
    host: str
    text: str

    @property
    def marked(self) -> list[range]:
        """The lines of each piece of stale wording."""
        spans = (mark.span() for mark in re.finditer("«.*?»", self.text, re.S))
        return [range(self.text.count("\n", 0, a) + 1, self.text.count("\n", 0, b) + 2) for a, b in spans]


class Score(NamedTuple):
    cases: int
    stale: int
    missed: list[Case]
    wrong: list[Case]
    """A case once for each line that was reported and is not stale."""

    @property
    def precision(self) -> float:
        found = self.stale - len(self.missed)
        return found / max(found + len(self.wrong), 1)

    @property
    def recall(self) -> float:
        return 1 - len(self.missed) / self.stale


def read_cases(paths: Iterable[Path]) -> list[Case]:
    text = "\n".join(path.read_text(encoding="utf-8") for path in paths)
    _, *parts = re.split(r"(?m)^== (github|gitlab)\n", text)
    return [Case(host, page.strip("\n") + "\n") for host, page in zip(parts[::2], parts[1::2], strict=True)]


def score(cases: list[Case]) -> Score:
    """A statement is found when a reported line is one of its own."""
    missed: list[Case] = []
    wrong: list[Case] = []
    for host in HOSTS:
        own = [case for case in cases if case.host == host]
        for case, lines in zip(own, _reported(host, own), strict=True):
            missed += [case for marked in case.marked if lines.isdisjoint(marked)]
            wrong += [case for line in lines if not any(line in marked for marked in case.marked)]
    return Score(len(cases), sum(len(case.marked) for case in cases), missed, wrong)


def _reported(name: str, cases: list[Case]) -> list[set[int]]:
    with clean_home(), tempfile.TemporaryDirectory() as folder, HOSTS[name]("acme/shop") as host:
        _seed(host, {int(n) for case in cases for n in re.findall(r"(?<!\d)[1-7]\d\d(?!\d)", case.text)})
        url = f"{host.url}/{host.repo}"
        pages = {
            f"{at}.md": re.sub("[«»]", "", case.text).replace("{url}", url) for at, case in enumerate(cases)
        }
        write_pages(Path(folder), pages)
        workspace = configure(Path(folder), [host.source()])
        report = asyncio.run(check_wiki(open_wiki(workspace)))
    if report.paused:
        raise SystemExit(f"The run did not finish: {report.paused}")
    return [{stale.line for stale in report.stale if stale.path == path} for path in pages]


def _seed(host: Any, numbers: set[int]) -> None:
    def each(hundred: int) -> list[int]:
        return sorted(number for number in numbers if number // 100 == hundred)

    for hundred, state in ((1, "open"), (2, "closed")):
        for number in each(hundred):
            host.issue(number, "An issue", state)
    for hundred, state, then in (
        (3, "open", ()),
        (7, "closed", ()),
        (6, "merged", ("production", "v2.4.0")),
        (5, "merged", ("staging", "v2.5.0")),
        (4, "merged", ()),
    ):
        for number in each(hundred):
            host.merge_request(number, "A change", state)
        if then:
            host.deploy(then[0], ref=then[1])
    for tag, day in (("v2.3.0", "2026-08-03"), ("v2.4.0", "2026-09-07"), ("v2.5.0", "2026-10-05")):
        host.release(tag, on=day)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--show", action="store_true", help="Print each case that went wrong.")
    show = parser.parse_args().show
    sets = {name: sorted(DATA.glob(f"{name}*.txt")) for name in ("tuning", "blind")}
    scores = {name: score(read_cases(paths)) for name, paths in sets.items() if paths}
    for each in scores.values() if show else ():
        for label, cases in (("MISSED", each.missed), ("WRONG", each.wrong)):
            print(*(f"{label} ({case.host}) {case.text}" for case in cases), sep="")
    rows = [
        [
            name,
            *map(str, (s.cases, s.stale, len(s.missed), len(s.wrong))),
            f"{s.precision:.3f}",
            f"{s.recall:.3f}",
        ]
        for name, s in scores.items()
    ]
    print(table(["Set", "Cases", "Stale", "Missed", "Wrongly reported", "Precision", "Recall"], rows))
    blind = scores.get("blind")
    met = blind is not None and blind.precision >= PRECISION and blind.recall >= RECALL
    print(f"Precision of {PRECISION} and recall of {RECALL} on the blind set: {verdict(met)}")
    return 0 if met else 1


if __name__ == "__main__":
    raise SystemExit(main())
