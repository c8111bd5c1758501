"""The questions that wait for a person. `deciding.py` closes them."""

from contextlib import suppress
from typing import TYPE_CHECKING

from agentx_core.errors import AgentxError
from agentx_core.facts.sameness import digest, norm, plain
from agentx_core.facts.screening import labelled, screened
from agentx_core.facts.storing import LEDGER, QUESTIONS, Draft, Questions
from agentx_core.secrets import contains_secret
from agentx_core.text import one_line, timestamp
from agentx_models.facts import Check, CheckedFact, FactQuestion
from agentx_models.review import Decision

if TYPE_CHECKING:
    from agentx_core.wiki.folder import Wiki


def read_questions(wiki: "Wiki") -> list[FactQuestion]:
    """All of them, as stored, oldest first. Raises an error that names a damaged file."""
    return list(QUESTIONS.read(wiki).content.questions)


def questions_shown(wiki: "Wiki") -> list[FactQuestion]:
    """A question about a page names it, and the page may be private: an agent sees only its own of those."""
    agent = wiki.workspace.env.agent_id
    return [
        question
        for question in read_questions(wiki)
        if agent in (None, question.agent_id) or question.kind == "contradiction"
    ]


def disputes(question: FactQuestion, fact: CheckedFact) -> bool:
    """Whether it is open, and sets another value against the one that the fact has now."""
    reported = _reported(question, fact)
    return reported is not None and reported != plain(fact.value)


def raise_contradiction(
    wiki: "Wiki", fact: CheckedFact, *, value: str, source: str, by: str, checked_at: str | None
) -> FactQuestion | None:
    """Ask a person which value is true. None if that was asked before, or if the report holds a secret."""
    if contains_secret(f"{labelled(fact.subject, fact.attribute, value)}\n{value}\n{source}"):
        return None
    value, source, by = one_line(value, 2000), one_line(source, 1000), one_line(by, 100)
    question, is_new = ask_once(wiki, fact, value=value, source=source, by=by, checked_at=checked_at)
    return question if is_new else None


def ask_once(
    wiki: "Wiki", fact: CheckedFact, *, value: str, source: str, by: str, checked_at: str | None
) -> tuple[FactQuestion, bool]:
    """The question about this disagreement, and whether it is new."""
    now, field = timestamp(), f"{fact.attribute}={norm(value)}"
    fact = screened(fact)
    standing = _provenance(fact.source, None if fact.undated else fact.verified_at)
    question = FactQuestion(
        id=digest(12, "contradiction", by, fact.subject.strip().lower(), field),
        kind="contradiction",
        agent_id=by,
        path=LEDGER.name,
        subject=fact.subject,
        field=field,
        tier="pillar",
        question=f'{fact.subject} · {fact.attribute}: the wiki says "{fact.value}" ({standing}), '
        f'but {by} reports "{value}" ({_provenance(source, checked_at)}). Which is true?',
        fact_id=fact.id,
        proposed=Check(
            value=value,
            source=source,
            verified_at=checked_at or now,
            verified_by=by,
            undated=None if checked_at else True,
        ),
        asked=now,
    )

    def add(draft: Draft[Questions]) -> tuple[FactQuestion, bool]:
        for known in draft.content.questions:
            if known.id == question.id or _is_open_about(known, fact, value):
                return known, False
        draft.put("questions", question)
        return question, True

    return QUESTIONS.change(wiki, add)


def closed(question: FactQuestion, decision: Decision, answer: str | None) -> FactQuestion:
    """The question once it is answered or, with no answer, dismissed."""
    return question.model_copy(
        update={
            "status": "dismissed" if answer is None else "answered",
            "answered": decision.at,
            "answer": answer,
            "decided_by": decision.by,
            "reason": decision.reason,
        }
    )


def close_settled(wiki: "Wiki", fact: CheckedFact, decision: Decision) -> None:
    """A person who confirms a reported value has answered the question about it."""

    def close(draft: Draft[Questions]) -> None:
        for question in draft.content.questions:
            if _is_open_about(question, fact, fact.value):
                draft.put("questions", closed(question, decision, fact.value))

    # The fact is saved by now. A question that cannot be closed stays listed, and disputes nothing.
    with suppress(AgentxError):
        if any(_is_open_about(question, fact, fact.value) for question in read_questions(wiki)):
            QUESTIONS.change(wiki, close)


def _is_open_about(question: FactQuestion, fact: CheckedFact, value: str) -> bool:
    return _reported(question, fact) == plain(value)


def _reported(question: FactQuestion, fact: CheckedFact) -> str | None:
    """The value that it sets against this fact, if it is open."""
    is_open = (question.status, question.fact_id) == ("open", fact.id)
    return plain(question.proposed.value) if is_open and question.proposed else None


def _provenance(source: str, checked_at: str | None) -> str:
    return f"{source}, {checked_at[:10] if checked_at else 'no check time'}"
