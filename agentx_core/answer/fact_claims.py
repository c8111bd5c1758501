"""Which checked facts an answer states, and their proof: the ledger's lines as they are when it is ready."""

from typing import NamedTuple

from agentx_core.answer.checked_facts import PageLine, Weighed
from agentx_core.answer.evidence import Evidence
from agentx_core.answer.inquiry import Inquiry
from agentx_core.answer.passages import best_relevance, holds_quote
from agentx_core.errors import AgentxError
from agentx_core.facts.citing import Place, cited, place_of
from agentx_core.facts.questions import disputes, read_questions
from agentx_core.facts.storing import LEDGER, text_of
from agentx_core.facts.wording import provenance
from agentx_core.search.analysis import content_terms
from agentx_core.text import one_line
from agentx_models.answers import Citation, Claim, StaleStatement
from agentx_models.facts import CheckedFact, FactQuestion
from agentx_models.pages import SHARED_STORE

_SHARE_OF_BEST = 0.85


class Stated(NamedTuple):
    before: list[Claim]
    """Those that go ahead of the pages' claims."""
    after: list[Claim]
    stale: list[StaleStatement]
    """The page lines that these facts correct, and the facts that a source overrules."""
    doubted: bool
    """A fact is disputed, or changed meanwhile."""


def settles(evidence: Evidence) -> bool:
    """Whether fresh facts are the whole answer, so that a page which shares their words adds nothing."""
    asked = [item for item in evidence.checked if item.asked]
    return bool(asked) and all(item.outranks_pages and item.asked and item.asked.exact for item in asked)


def to_state(inquiry: Inquiry, evidence: Evidence, chosen: list[Weighed]) -> list[Weighed]:
    """What the question asks for, what a model has `chosen`, and what corrects the best line of the pages."""
    return [
        item
        for item in evidence.checked
        if item.asked or item in chosen or any(_is_best(inquiry, evidence, line) for line in item.corrected)
    ]


def state(inquiry: Inquiry, evidence: Evidence, said: list[Weighed], claims: list[Claim]) -> Stated:
    """`claims` are the pages'. A corrected line is reported if it stood beside one, or its fact is said."""
    quoted = {(citation.path, citation.heading_path) for claim in claims for citation in claim.citations}
    stale = [
        _correction(item.fact, line)
        for item in evidence.checked
        for line in item.corrected
        if item in said or (line.page.path, line.sentence.block.heading_path) in quoted
        if _still_stands(inquiry, line)
    ]
    if not said:
        return Stated([], [], stale, False)
    wiki, stated = inquiry.services.wiki, Stated([], [], stale, False)
    path, questions = wiki.cite(SHARED_STORE, LEDGER.name, inquiry.viewer), _questions(inquiry)
    for item, fact, place in _placed(inquiry, said):
        if not (fact and place):
            inquiry.journal.warnings.append("A checked fact changed during the question. Ask again.")
            stated = stated._replace(doubted=True)
        elif source := item.overruled_by:
            says = one_line(fact.statement)
            stale.append(
                StaleStatement(
                    path=path, line=place.value_line, page_says=says, source_says=source.line, url=source.url
                )
            )
        elif item.is_fresh or not item.confirmed_by:
            dispute = next((question.id for question in questions if disputes(question, fact)), None)
            claim = _claim(fact, path, place, dispute)
            (stated.after if claim.unverified and item.lines else stated.before).append(claim)
            stated = stated._replace(doubted=stated.doubted or bool(dispute))
    stated.before.sort(key=lambda claim: claim.unverified)
    return stated


def _placed(inquiry: Inquiry, said: list[Weighed]) -> list[tuple[Weighed, CheckedFact | None, Place | None]]:
    """Each fact as the ledger has it now, and its lines there; None if its value is no longer the same."""
    try:
        now = LEDGER.read(inquiry.services.wiki)
    except AgentxError:
        return [(item, None, None) for item in said]
    text, placed = text_of(now.data), list[tuple[Weighed, CheckedFact | None, Place | None]]()
    for item in said:
        same = (
            fact for fact in now.content.facts if (fact.id, fact.value) == (item.fact.id, item.fact.value)
        )
        fact = next(same, None)
        placed.append((item, fact, place_of(fact, text) if fact else None))
    return placed


def _claim(fact: CheckedFact, path: str, place: Place, dispute: str | None) -> Claim:
    shown = cited(fact, dispute)
    citation = Citation(
        title=f"{shown.subject} · {shown.attribute}",
        path=path,
        type="fact",
        line_start=place.line_start,
        line_end=place.line_end,
        heading_path=(),
        quote=place.quote,
        fact=shown,
    )
    text = f"{citation.title}: {shown.value}"
    return Claim(text=text, citations=(citation,), unverified=shown.freshness != "fresh")


def _questions(inquiry: Inquiry) -> list[FactQuestion]:
    try:
        return read_questions(inquiry.services.wiki)
    except AgentxError as error:
        inquiry.journal.warnings.append(f"Whether a checked fact is disputed is not known. {error}")
        return []


def _correction(fact: CheckedFact, line: PageLine) -> StaleStatement:
    return StaleStatement(
        path=line.page.path,
        line=line.sentence.line_start,
        page_says=one_line(line.sentence.flat),
        source_says=one_line(f"{fact.statement} ({provenance(fact)})"),
        fact_id=fact.id,
    )


def _still_stands(inquiry: Inquiry, line: PageLine) -> bool:
    page = inquiry.services.wiki.open(line.page.page.key, inquiry.viewer)
    return holds_quote(page, line.page.cite(line.sentence.text, line.sentence.line_start))


def _is_best(inquiry: Inquiry, evidence: Evidence, line: PageLine) -> bool:
    page, block = line.page, line.sentence.block
    best = best_relevance(evidence.pages)
    asked = inquiry.terms(page.language)
    words = " ".join((*page.headings_over(line.sentence), line.sentence.text))
    held = asked.intersection(content_terms(words, page.language))
    return (
        page.relevance[block] >= _SHARE_OF_BEST * best
        and held >= page.find_terms(block)
        and 2 * len(held) > len(asked)
    )
