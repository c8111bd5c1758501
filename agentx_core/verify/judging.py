"""A page's statements set against what the run read."""

from collections.abc import Callable, Iterable, Sequence
from typing import Literal, NamedTuple

from agentx_core.rules.staleness import judge
from agentx_core.rules.statements import Statement
from agentx_core.rules.timelines import Timelines
from agentx_core.text import one_line
from agentx_core.verify.scanning import Scanned
from agentx_models.reads import LiveFact, Read, Repository

FactsFor = Callable[[Read], list[LiveFact]]


class Judged(NamedTuple):
    statement: Statement
    result: Literal["confirmed", "contradicted", "unchecked"]
    fact: LiveFact | None
    found_by: Literal["rules", "model"] = "rules"

    @property
    def page_says(self) -> str:
        return one_line(self.statement.sentence.flat)


def judged(said: Statement, facts_for: FactsFor, listed: Sequence[Repository]) -> Judged:
    return Judged(said, *judge(said, facts_for(said.read), listed))


def contradicted(verdicts: Iterable[Judged]) -> list[Judged]:
    return [each for each in verdicts if each.result == "contradicted"]


def judge_page(scanned: Scanned, facts_for: FactsFor, listed: Sequence[Repository]) -> list[Judged]:
    """In the order of the page. An entry of a timeline that a later one has replaced is history."""
    said = (each for each in scanned.statements if not _is_a_credit(each, facts_for(each.read)))
    verdicts = [
        *(judged(each, facts_for, listed) for each in said),
        *(judged(each, facts_for, listed)._replace(found_by="model") for each in scanned.settled),
    ]
    timelines = Timelines(each.statement for each in verdicts if each.result == "confirmed")
    kept = (
        each
        for each in verdicts
        if each.result != "contradicted" or not timelines.have_replaced(each.statement)
    )
    return sorted(kept, key=lambda each: each.statement.line)


def _is_a_credit(said: Statement, facts: list[LiveFact]) -> bool:
    """ "Exports still fail (#7)" calls an issue open, but says nothing of a merge request."""
    return said.loose and said.aspect == "state" and any(f.item and f.item.kind == "mr" for f in facts)
