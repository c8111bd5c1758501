"""Proof by code: a model's claim is kept only if the file and the sources bear it out.

A model never words what a source said. A claim that cites a read only chooses it, and code writes the line.
"""

import re
from typing import Annotated, NamedTuple

from pydantic import BaseModel

from agentx_core.answer.checked_facts import Weighed
from agentx_core.answer.evidence import Evidence
from agentx_core.answer.inquiry import Inquiry
from agentx_core.answer.particulars import particulars_of, particulars_of_fact
from agentx_core.answer.quote_lookup import Quoted, find_quote
from agentx_core.answer.quoting import quote
from agentx_core.answer.support import evidence_in, is_exact, objection
from agentx_core.facts.stance import stance_of
from agentx_core.llm.prompts import at_most
from agentx_core.rules.clauses import simplify
from agentx_core.rules.deploys import asserted_deploys
from agentx_core.rules.sentences import split
from agentx_core.rules.staleness import deploy_agrees, judge
from agentx_core.rules.statements import find_statements
from agentx_core.rules.vocabulary import environment_pattern
from agentx_core.text import one_line
from agentx_models.answers import Claim
from agentx_models.reads import LiveFact

_MOST_CHARS = 1000
_OWN_MARKS = re.compile(r"\s*(?:\(\s*live\s*\)|\[[^\[\]]*:\d+(?:-\d+)?\])", re.I)


class DraftClaim(BaseModel):
    text: str
    path: str | None
    line_start: int | None
    line_end: int | None
    quote: str | None
    live: Annotated[list[int], at_most(6)]
    facts: Annotated[list[int], at_most(6)] = []


class Proof(NamedTuple):
    """What becomes of one of the model's claims."""

    claims: list[Claim]
    """The claim; or, where only its quote could be proved, the page's own words."""
    facts: list[LiveFact]
    dropped: str | None = None
    """Why its words are left out. It never repeats them."""
    exact: bool = True
    """False for a paraphrase, which code cannot prove to be faithful."""
    checked: tuple[Weighed, ...] = ()


def prove(draft: DraftClaim, inquiry: Inquiry, evidence: Evidence) -> Proof:
    """A checked fact is only chosen too, and code writes its line from the ledger."""
    chosen = tuple(item for number, item in enumerate(evidence.checked, 1) if number in draft.facts)
    if draft.facts and not (draft.path or draft.quote or draft.live):
        return Proof(
            [], [], None if chosen else "it cites a checked fact that was not offered", checked=chosen
        )
    return _prove(draft, inquiry, evidence)._replace(checked=chosen)


def _prove(draft: DraftClaim, inquiry: Inquiry, evidence: Evidence) -> Proof:
    text = one_line(_OWN_MARKS.sub("", draft.text))
    facts = [fact for number, fact in enumerate(evidence.facts, 1) if number in draft.live]
    if not text or len(text) > _MOST_CHARS:
        return Proof([], [], "it is empty, or too long to check")
    if not (draft.path or draft.quote):
        if not facts:
            return Proof(
                [], [], "it cites a live read that was not made" if draft.live else "it cites nothing"
            )
        reason = _against_sources(text, None, facts, inquiry, evidence)
        return Proof([], [] if reason else facts, reason)
    quoted = _locate(draft, evidence)
    if isinstance(quoted, str):
        return Proof([], [], quoted)

    keys = [(quoted.page.path, sentence) for sentence in quoted.sentences]
    stale = any(key in evidence.withheld for key in keys)
    own_words = quote(quoted.page, quoted.sentences, evidence)
    if facts:
        reason = _against_sources(text, None if stale else quoted, facts, inquiry, evidence)
        if reason or stale or objection(text, quoted, inquiry.question):
            return Proof(own_words, [] if reason else facts, reason)
    elif stale:
        return Proof(own_words, [], "it rests on a line that is out of date")
    elif reason := objection(text, quoted, inquiry.question) or _contradicted(text, inquiry, evidence):
        return Proof(own_words, [], reason)
    above = " . ".join(quoted.headings)
    stances = {stance_of(item.fact, text, above) for item in evidence.checked if item.outranks_pages}
    if "differs" in stances:
        return Proof([], facts, "a checked fact contradicts it")
    unverified = "may differ" in stances or any(key in evidence.unchecked for key in keys)
    citation = quoted.page.cite(quoted.text, quoted.line)
    claim = Claim(text=text, citations=(citation,), unverified=unverified)
    return Proof([claim], facts, exact=is_exact(text, quoted, inquiry.question))


def _locate(draft: DraftClaim, evidence: Evidence) -> Quoted | str:
    # Each entity fact is opened by itself, so several may share a file.
    pages = [page for page in evidence.pages if page.path == draft.path]
    if not pages:
        return "it cites a page that was not opened"
    start, end = draft.line_start or 0, draft.line_end or 0
    pages = [page for page in pages if 1 <= start <= end <= len(page.page.lines)]
    if not pages:
        return "it cites lines that the page does not have"
    found = (find_quote(page, start, end, draft.quote or "") for page in pages)
    return next(filter(None, found), "its quote is not on the cited lines")


def _against_sources(
    text: str, quoted: Quoted | None, facts: list[LiveFact], inquiry: Inquiry, evidence: Evidence
) -> str | None:
    """Why the reads that a claim cites, with its quote, do not bear it out."""
    known = [*map(particulars_of_fact, facts), *([evidence_in(quoted)] if quoted else [])]
    if particulars_of(text).beyond(*known):
        return "it gives a number, date or state that its evidence does not"
    if deploys := [fact for fact in facts if fact.read.kind == "deploy" and fact.read.number]:
        names = environment_pattern(item.name for fact in deploys for item in fact.running)
        for place, holds in asserted_deploys("", simplify(text), names).items():
            if not any(deploy_agrees(place, holds, fact.running) for fact in deploys):
                return "the deploy read does not say that of the environment"
    return _contradicted(text, inquiry, evidence)


def _contradicted(text: str, inquiry: Inquiry, evidence: Evidence) -> str | None:
    context = [" ".join(fact.read.repo or "" for fact in evidence.facts), inquiry.question]
    statements = find_statements(split(text), inquiry.listed, context).statements
    verdicts = (judge(statement, evidence.facts, inquiry.listed).result for statement in statements)
    return "a live read contradicts it" if "contradicted" in verdicts else None
