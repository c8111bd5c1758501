"""Checked facts that lean on a listed source: checking them, renewing them, and disputing them."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from agentx_core.errors import AgentxError
from agentx_core.facts.ledger import read_facts, set_fact
from agentx_core.facts.questions import raise_contradiction, read_questions
from agentx_core.facts.screening import holds_secret
from agentx_core.facts.storing import LEDGER, text_of
from agentx_core.rules.mentions import Mention
from agentx_core.rules.repositories import named_in
from agentx_core.rules.sentences import split
from agentx_core.rules.staleness import subject_of
from agentx_core.rules.statements import Statement, find_statements
from agentx_core.text import one_line, timestamp
from agentx_core.verify.current_state import state_words, versions_now
from agentx_core.verify.judging import FactsFor, Judged, judged
from agentx_core.wiki.folder import Wiki
from agentx_models.facts import CheckedFact
from agentx_models.reads import LiveFact, Repository

SIGNATURE = "wiki verify"

# A door's "position" can be "open" too, with an issue as its source.
_OF_PROGRESS = re.compile(
    r"\b(?:status|state|progress|deploy\w*|rollout|merged?|fix(?:ed)?|resolution|prod\w*|staging)\b", re.I
)
_ID = re.compile(r'"id"\s*:\s*"([^"]+)"')


class LeaningFact(NamedTuple):
    fact: CheckedFact
    line: int
    statements: list[Statement]
    is_sourced: bool
    """Its source is what the statements are about, and they are all that its value says."""

    def verdicts(self, facts_for: FactsFor, listed: Sequence[Repository]) -> list[Judged]:
        return [judged(each, facts_for, listed) for each in self.statements]


def leaning_facts(wiki: Wiki, listed: Sequence[Repository]) -> list[LeaningFact]:
    facts = [fact for fact in read_facts(wiki) if not holds_secret(fact)]
    lines = _lines(wiki) if facts else {}
    found = ((fact, *_statements(fact, listed)) for fact in facts)
    return [LeaningFact(fact, lines.get(fact.id, 1), said, sourced) for fact, said, sourced in found if said]


def renew(wiki: Wiki, leaning: LeaningFact, verdicts: list[Judged]) -> bool:
    """Whether the fact was given a new check time. One that was changed during the run is left alone."""
    fact = leaning.fact
    if not leaning.is_sourced or any(each.result != "confirmed" for each in verdicts):
        return False
    if fact not in read_facts(wiki):
        return False
    outcome = set_fact(
        wiki,
        subject=fact.subject,
        attribute=fact.attribute,
        value=fact.value,
        source=fact.source,
        by=SIGNATURE,
        checked_at="now",
    )
    return outcome.status == "refreshed"


def dispute(wiki: Wiki, leaning: LeaningFact, stale: Judged) -> tuple[str | None, bool]:
    """The id of the open question about it, and whether that is new."""
    assert stale.fact
    fact, value = leaning.fact, _value_now(leaning.fact, stale.statement, stale.fact)
    source = stale.fact.url or fact.source
    if asked := raise_contradiction(
        wiki, fact, value=value, source=source, by=SIGNATURE, checked_at=timestamp()
    ):
        return asked.id, True
    waiting = (each.id for each in read_questions(wiki) if (each.fact_id, each.status) == (fact.id, "open"))
    return next(waiting, None), False


def _statements(fact: CheckedFact, listed: Sequence[Repository]) -> tuple[list[Statement], bool]:
    """The detector reads sentences, so the fact is put to it as one."""
    subject, attribute, value, source = map(one_line, (fact.subject, fact.attribute, fact.value, fact.source))
    if not re.search(r"\d", f"{subject}{attribute}{value}{source}"):
        return [], False
    context = [source, subject]

    def said_by(sentence: str) -> list[Statement]:
        return find_statements(split(sentence), listed, context).statements

    def named_by(text: str) -> list[Mention]:
        return find_statements(split(text), listed, context).mentions

    cited = {subject_of(each.read, listed) for each in named_by(source) if not each.problem}
    if named_by(value):
        said = said_by(f"{subject} is {value}.") or said_by(value)
        return said, False
    for mention in (named_by(subject) or named_by(source))[:1] if _OF_PROGRESS.search(attribute) else ():
        name = mention.sentence.text[mention.reference.start : mention.reference.end]
        if said := next(
            (found for text in _as_sentences(name, attribute, value) if (found := said_by(text))), []
        ):
            said = [each for each in said if not each.problem or named_by(subject)]
            return said, cited == {subject_of(mention.read, listed)} and len(value.split()) <= 6
    if named_in(source, listed) or named_in(subject, listed):
        said = said_by(f"{attribute}: {value}") or said_by(f"The {attribute} is {value}.")
        is_sourced = any(each.repo.lower() in source.lower() for each in listed)
        return [each for each in said if not each.problem], is_sourced and len(value.split()) == 1
    return [], False


def _as_sentences(name: str, attribute: str, value: str) -> Iterator[str]:
    if place := re.search(r"\b(?:prod\w*|staging)\b", attribute, re.I):
        held = {"yes": "deployed", "true": "deployed", "no": "not deployed", "false": "not deployed"}
        yield f"{name} is {held.get(value.lower(), value)} in {place[0]}."
    yield f"{name} is {value}."
    yield f"{name}: {value}"


def _value_now(fact: CheckedFact, said: Statement, live: LiveFact) -> str:
    """In our own words, since an answer may make it the fact's value."""
    if live.item and said.aspect == "state":
        name = f"{'!' if '!' in fact.value else '#'}{live.item.number}"
        return f"{name} is " * (str(live.item.number) in fact.value) + state_words(live.item)
    if said.aspect == "deployed":
        where = f" to {said.place}" if said.place and "*" not in said.place else ""
        return ("not deployed" if said.value == "deployed" else "deployed") + where
    if said.aspect == "unreleased":
        return f"{said.value} is released"
    return ", ".join(version for version, _ in versions_now(said, live)) or f"not {said.value}"


def _lines(wiki: Wiki) -> dict[str, int]:
    with suppress(AgentxError):
        lines = text_of(LEDGER.read(wiki).data).split("\n")
        return {id: number for number, line in enumerate(lines, 1) for id in _ID.findall(line)}
    return {}
