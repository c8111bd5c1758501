"""The checked facts that a question may use, and how each stands against the sources and the pages."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from agentx_core.answer.inquiry import Inquiry
from agentx_core.answer.passages import OpenedPage
from agentx_core.facts.answering import Reply
from agentx_core.facts.matching import KINDS_OF_THING, Text, subjects_named
from agentx_core.facts.screening import holds_secret
from agentx_core.facts.stance import Stance, has_earlier_value, holds, may_speak_of, stance_of
from agentx_core.facts.terms import terms
from agentx_core.facts.volatility import freshness_of, is_stale
from agentx_core.rules import repositories
from agentx_core.rules.sentences import Sentence, split
from agentx_core.rules.staleness import environments_named, facts_about, judge
from agentx_core.rules.statements import Statement, find_statements
from agentx_core.rules.vocabulary import PRODUCTION, names_version, version_key
from agentx_models.facts import CheckedFact
from agentx_models.reads import LiveFact

_MOST_FROM_A_PAGE = 50
_ANY_PRODUCT = KINDS_OF_THING | set(terms("production staging the our latest release fleet agentx"))


class PageLine(NamedTuple):
    page: OpenedPage
    sentence: Sentence
    stance: Stance


@dataclass(eq=False)
class Weighed:
    fact: CheckedFact
    asked: Reply | None
    """Set if the rules find that it answers the question."""
    is_fresh: bool
    confirmed_by: LiveFact | None = None
    overruled_by: LiveFact | None = None
    lines: list[PageLine] = field(default_factory=list)
    """The sentences that give a value for the same subject and attribute."""

    @property
    def outranks_pages(self) -> bool:
        return self.is_fresh and not self.overruled_by

    @property
    def has_lapsed(self) -> bool:
        """It was true once, so a page that says the same is no better."""
        return bool(self.overruled_by) or (freshness_of(self.fact) == "stale" and not self.confirmed_by)

    @property
    def corrected(self) -> list[PageLine]:
        return [line for line in self.lines if line.stance == "differs" and self.outranks_pages]


def weigh_checked(inquiry: Inquiry, pages: list[OpenedPage], live: list[LiveFact]) -> list[Weighed]:
    """The facts that the question is about, best first; then those that the pages speak of."""
    consulted = inquiry.checked
    asked = {reply.fact.id: reply for reply in consulted.replies}
    facts = {fact.id: fact for fact in (*(reply.fact for reply in consulted.replies), *consulted.related)}
    lines: dict[str, list[PageLine]] = {}
    for page in pages:
        for fact, line in _lines_of(page, consulted.facts, asked):
            facts.setdefault(fact.id, fact)
            lines.setdefault(fact.id, []).append(line)
    weighed = [
        Weighed(fact, asked.get(id), not is_stale(fact), lines=lines.get(id, []))
        for id, fact in facts.items()
    ]
    for item in weighed if live else ():
        for statement in statements_of(inquiry, item.fact):
            agrees, source = _verdict(inquiry, statement, live)
            if agrees:
                item.confirmed_by = source
            elif source:
                item.overruled_by = source
    return weighed


def statements_of(inquiry: Inquiry, fact: CheckedFact) -> list[Statement]:
    """What the fact says that a listed source could confirm, as the rules would read it on a page."""
    said = f"{fact.subject} {fact.attribute} is {fact.value}.\n\n{fact.subject} is {fact.value}."
    sentences = [sentence for part in said.split("\n\n") for sentence in split(part)]
    found = find_statements(sentences, inquiry.listed, [fact.statement, inquiry.question]).statements
    words = [word for word in re.findall(r"[^\W_]+", fact.subject.lower()) if terms(word)]
    # A version is compared only with the repository that the subject names: it may be another product's.
    is_ours = set(terms(fact.subject)) <= _ANY_PRODUCT or any(
        repositories.describes(word, inquiry.listed) for word in words if terms(word)[0] not in _ANY_PRODUCT
    )
    return [item for item in found if not item.problem and (is_ours or item.read.number is not None)]


def _verdict(inquiry: Inquiry, statement: Statement, live: list[LiveFact]) -> tuple[bool, LiveFact | None]:
    verdict = judge(statement, live, inquiry.listed)
    if verdict.result != "unchecked" or statement.aspect != "runs" or not version_key(statement.value):
        return verdict.result == "confirmed", verdict.fact
    # The rules doubt that a page means this product if the versions lie far apart. A fact names it.
    for source in facts_about(statement.read, live, inquiry.listed):
        running = environments_named(statement.place or PRODUCTION, source.running)
        if refs := [item.ref for item in running if item.ref and version_key(item.ref)]:
            return any(names_version(statement.value, ref) for ref in refs), source
    return False, None


def _lines_of(
    page: OpenedPage, facts: tuple[CheckedFact, ...], asked: dict[str, Reply]
) -> Iterator[tuple[CheckedFact, PageLine]]:
    if not facts:
        return
    headings = {heading for sentence in page.shown for heading in sentence.block.heading_path}
    whole = Text(" . ".join((page.page.title, *headings, *(sentence.flat for sentence in page.shown))))
    named = subjects_named(facts, whole)
    likely = [
        fact for fact in facts if (fact.id in asked or fact.subject in named) and may_speak_of(fact, whole)
    ]
    likely.sort(key=lambda fact: fact.id not in asked)
    likely = [fact for fact in likely[:_MOST_FROM_A_PAGE] if not holds_secret(fact)]
    for sentence, words in _prose(page) if likely else ():
        text, above = Text(words), " . ".join(page.headings_over(sentence))
        for fact in likely:
            stance = stance_of(fact, words, above) if may_speak_of(fact, text) else None
            if not stance and fact.id in asked and has_earlier_value(fact, text):
                stance = None if holds(text, fact.value) else "may differ"
            if stance:
                yield fact, PageLine(page, sentence, stance)


def _prose(page: OpenedPage) -> Iterator[tuple[Sentence, str]]:
    """A row of a table with three columns or more becomes `first cell column: cell`, for each cell."""
    header: list[str] | None = None
    shown = set(page.shown)
    for sentence in page.every_sentence:
        kind = sentence.block.kind
        cells = [cell.strip() for cell in sentence.flat.strip(" |").split("|")] if kind == "row" else None
        is_header, header = header is None, (header or cells) if cells else None
        if sentence not in shown or kind in ("code", "heading") or (cells and is_header):
            continue
        if cells and header:
            pairs = list(zip(header, cells, strict=False))[1:]
            labelled = "; ".join(f"{cells[0]} {column}: {cell}" for column, cell in pairs)
            yield sentence, f"{labelled}; {cells[0]}: {cells[1]}" if len(cells) == 2 else labelled
        else:
            yield sentence, sentence.flat
