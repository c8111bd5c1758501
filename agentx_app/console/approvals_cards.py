"""A review item as Approvals shows it."""

from dataclasses import dataclass
from typing import NamedTuple

from agentx_app.console.rendering import outside
from agentx_app.console.visit import Visit, url
from agentx_core.review.receipts import can_force, receipt_of
from agentx_core.text import printable
from agentx_models.review import ReviewItem, ReviewKind


class Kind(NamedTuple):
    name: str
    plural: str
    effect: str
    is_page: bool = False


KINDS: dict[ReviewKind, Kind] = {
    "repair": Kind("Repair", "Repairs", "Changes this line and nothing else.", True),
    "lesson": Kind("Lesson", "Lessons", "Writes the lesson, which then reaches agents.", True),
    "page": Kind("Page", "Pages", "Writes the page.", True),
    "retirement": Kind("Retirement", "Retirements", "Moves the lesson to its history.", True),
    "knowledge": Kind("Knowledge", "Knowledge", "Changes what the team's knowledge says."),
    "fact": Kind("Fact", "Facts", "Records a checked fact."),
    "question": Kind("Question", "Questions", ""),
    "memory": Kind("Memory", "Memories", "Lets the agent use it."),
}


class Evidence(NamedTuple):
    text: str
    quote: str
    source: str
    """Where it was read, if that was a listed source. An address in anybody's text is not linked."""


@dataclass(frozen=True)
class Card:
    item: ReviewItem
    kind: Kind
    title: str
    address: str
    receipt: str
    can_force: bool
    page: str | None
    """The address of the page that it concerns, if there is one yet."""
    evidence: list[Evidence]


def address_of(item: ReviewItem) -> str:
    return url("approvals/item", id=item.id, kind=item.kind, agent=item.agent)


def card_of(visit: Visit, item: ReviewItem) -> Card:
    kind = KINDS[item.kind]
    has_page = kind.is_page and item.target and visit.wiki.find(item.target, visit.viewer)
    return Card(
        item=item,
        kind=kind,
        # The page is named just below.
        title=item.title.replace(f"{item.target}:", "Line ", 1) if item.kind == "repair" else item.title,
        address=address_of(item),
        receipt=receipt_of(item),
        can_force=can_force(visit.wiki, item),
        page=url("wiki/page", path=item.target) if has_page else None,
        evidence=[_evidence(item, printable(each)) for each in item.evidence],
    )


def _evidence(item: ReviewItem, given: str) -> Evidence:
    text, *quoted = given.split("\n  > ")
    words, _, last = text.rpartition(" ")
    if item.kind == "repair" and outside(last):
        return Evidence(words, "", last)
    return Evidence(text, "\n".join(quoted), "")
