"""What an answer may stand on: the opened pages set against what the sources said."""

from dataclasses import dataclass, field
from typing import NamedTuple

from agentx_core.answer.checked_facts import Weighed, weigh_checked
from agentx_core.answer.inquiry import Inquiry
from agentx_core.answer.passages import OpenedPage
from agentx_core.answer.subject import adds_to
from agentx_core.live.session import Outcome
from agentx_core.rules.doubts import Doubt, can_change
from agentx_core.rules.sentences import Sentence
from agentx_core.rules.staleness import facts_about, judge
from agentx_core.rules.statements import Statement
from agentx_core.rules.timelines import Timelines
from agentx_core.text import one_line
from agentx_models.answers import StaleStatement
from agentx_models.reads import FailedRead, LiveFact
from agentx_models.search import Hit


class Contradiction(NamedTuple):
    page: OpenedPage
    sentence: Sentence
    line: int
    fact: LiveFact

    def record(self) -> StaleStatement:
        return StaleStatement(
            path=self.page.path,
            line=self.line,
            page_says=one_line(self.sentence.flat),
            source_says=self.fact.line,
            url=self.fact.url,
        )


@dataclass
class Evidence:
    candidates: list[Hit]
    pages: list[OpenedPage]
    facts: list[LiveFact]
    failed: list[FailedRead]
    contradictions: list[Contradiction] = field(default_factory=list)
    withheld: set[tuple[str, Sentence]] = field(default_factory=set)
    """By page path: the sentences that must not be given as current."""
    unchecked: set[tuple[str, Sentence]] = field(default_factory=set)
    """By page path: the sentences that can change and that no source confirmed."""
    checked: list[Weighed] = field(default_factory=list)


def weigh(
    inquiry: Inquiry, candidates: list[Hit], pages: list[OpenedPage], outcomes: list[Outcome]
) -> Evidence:
    facts = [outcome for outcome in outcomes if isinstance(outcome, LiveFact)]
    failed = [outcome for outcome in outcomes if isinstance(outcome, FailedRead)]
    evidence = Evidence(
        candidates, pages, facts, [*failed, *(fact.unchecked for fact in facts if fact.unchecked)]
    )
    for page in pages:
        judged = {_judge(inquiry, evidence, page, statement) for statement in page.findings.statements}
        for doubt in page.findings.doubts:
            about = doubt.read and doubt.read.number
            as_deploy, as_state = ((doubt.sentence, about, deploys) in judged for deploys in (True, False))
            if doubt.cause == "revert" or not (as_deploy or (as_state and doubt.cause != "deploy")):
                _doubt(inquiry, evidence, page, doubt)
        if inquiry.intent.is_about_now:
            # Asked how things stand, a page cannot vouch for itself, whether or not it names a source.
            settled = {sentence for sentence, *_ in judged}
            evidence.unchecked |= {
                (page.path, item) for item in page.shown if item not in settled and can_change(item)
            }
    _set_checked_facts_against_pages(inquiry, evidence)
    return evidence


def _set_checked_facts_against_pages(inquiry: Inquiry, evidence: Evidence) -> None:
    """A line that a fresh fact plainly contradicts is withheld. Any other that differs is only marked."""
    evidence.checked = weigh_checked(inquiry, evidence.pages, evidence.facts)
    if not any(item.lines for item in evidence.checked):
        return
    read_live = {
        (page.path, statement.sentence)
        for page in evidence.pages
        for statement in page.findings.statements
        if judge(statement, evidence.facts, inquiry.listed).result != "unchecked"
    }
    for item in evidence.checked:
        item.lines = [line for line in item.lines if (line.page.path, line.sentence) not in read_live]
        for line in item.lines:
            if line in item.corrected:
                evidence.withheld.add((line.page.path, line.sentence))
            elif (line.stance != "agrees" and not item.overruled_by) or (
                line.stance == "agrees" and item.has_lapsed
            ):
                evidence.unchecked.add((line.page.path, line.sentence))


def _judge(
    inquiry: Inquiry, evidence: Evidence, page: OpenedPage, statement: Statement
) -> tuple[Sentence, int | None, bool]:
    """Record the verdict. Returns what was judged: the sentence, the number, and whether its deploy."""
    verdict, key = judge(statement, evidence.facts, inquiry.listed), (page.path, statement.sentence)
    if verdict.result == "unchecked" and not (statement.value == "landed" and statement.problem):
        evidence.unchecked.add(key)
        # "Not deployed" decays by itself, so a source that cannot tell has the last word.
        if statement.value == "not deployed" and facts_about(statement.read, evidence.facts, inquiry.listed):
            evidence.withheld.add(key)
    elif verdict.result == "contradicted" and _timelines(inquiry, evidence, page).have_replaced(statement):
        evidence.unchecked.add(key)
    elif verdict.result == "contradicted" and (fact := verdict.fact):
        known = any(
            (other.page, other.line, other.sentence.text, other.fact)
            == (page, statement.line, statement.sentence.text, fact)
            for other in evidence.contradictions
        )
        evidence.withheld.add(key)
        if not known:
            evidence.contradictions.append(Contradiction(page, statement.sentence, statement.line, fact))
    return statement.sentence, statement.read.number, statement.aspect == "deployed"


def _timelines(inquiry: Inquiry, evidence: Evidence, page: OpenedPage) -> Timelines:
    said = page.findings.statements
    return Timelines(
        each for each in said if judge(each, evidence.facts, inquiry.listed).result == "confirmed"
    )


def _doubt(inquiry: Inquiry, evidence: Evidence, page: OpenedPage, doubt: Doubt) -> None:
    """Too unclear to call stale, so it is marked. It is left out if the source says all that it could."""
    facts = facts_about(doubt.read, evidence.facts, inquiry.listed) if doubt.read else []
    item, about_now = facts[0].item if facts else None, inquiry.intent.is_about_now
    # What is told next to a closed issue may be the very fault that was fixed.
    if doubt.cause == "beside" and not (item and (item.kind, item.state) == ("issue", "closed")):
        return
    if doubt.cause == "names" and item and item.state == "merged" and not about_now:
        return
    evidence.unchecked.add((page.path, doubt.sentence))
    # No host tells of a revert, so there the page knows more than the source.
    replaced = about_now and facts and doubt.cause not in ("revert", "beside")
    if (
        replaced
        and not (item and item.state == "open")
        and not adds_to(inquiry, page, doubt.sentence, facts[0])
    ):
        evidence.withheld.add((page.path, doubt.sentence))
