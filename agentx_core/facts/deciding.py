"""What only a person does: deciding a proposed fact, and closing a question.

Each decision looks its item up before it takes the lock too, so that a wrong id creates no file.
"""

from agentx_core.errors import Conflict, UsageError
from agentx_core.facts.claims import Triple, read_claim
from agentx_core.facts.ledger import record, report_of
from agentx_core.facts.questions import close_settled, closed
from agentx_core.facts.sameness import plain
from agentx_core.facts.screening import cleaned, labelled, screened
from agentx_core.facts.storing import LEDGER, QUESTIONS, Draft, Ledger, Questions, with_id
from agentx_core.review.deciding import AlreadyDecided
from agentx_core.secrets import refuse_secret
from agentx_core.text import parse_time
from agentx_core.wiki.folder import Wiki
from agentx_core.wiki.stores import agent_store, key_of
from agentx_models.entries import RawEntry
from agentx_models.facts import CheckedFact, FactProposal, FactQuestion
from agentx_models.pages import Viewer
from agentx_models.review import Decision

_PROPOSAL = ("fact proposal", "wiki facts proposals list --all")
_QUESTION = ("question", "wiki questions --status all")


def approve_proposal(
    wiki: Wiki,
    id: str,
    decision: Decision,
    *,
    subject: str | None = None,
    attribute: str | None = None,
    value: str | None = None,
    source: str | None = None,
) -> CheckedFact:
    """Record the claim as checked and confirmed now. The fact and the decision are saved in one write."""

    def approve(draft: Draft[Ledger]) -> CheckedFact:
        proposal = _pending(draft.content, id)
        read = triple_of(proposal, decision.text) or (None, None, None)
        parts = [
            own if given is None else given
            for given, own in zip((subject, attribute, value), read, strict=True)
        ]
        if None in parts:
            raise UsageError(
                f"Couldn't read a subject, attribute and value from the claim of {proposal.id}.",
                f"Run `agentx wiki facts proposals approve {proposal.id}` "
                "with --subject, --attribute and --value.",
            )
        triple = Triple(*map(str, parts))
        where = f"approved proposal {proposal.id}" if source is None else source
        fact = record(draft, report_of(triple, where, decision.by, decision)).fact
        draft.put("proposals", _decided(proposal, "approved", decision))
        return fact

    _pending(LEDGER.read(wiki).content, id)
    fact = LEDGER.change(wiki, approve)
    close_settled(wiki, fact, decision)
    return fact


def reject_proposal(wiki: Wiki, id: str, decision: Decision) -> FactProposal:
    def reject(draft: Draft[Ledger]) -> FactProposal:
        proposal = _decided(_pending(draft.content, id), "rejected", decision)
        draft.put("proposals", proposal)
        return proposal

    _pending(LEDGER.read(wiki).content, id)
    return LEDGER.change(wiki, reject)


def triple_of(proposal: FactProposal, edited: str | None = None) -> Triple | None:
    if edited is not None:
        return read_claim(cleaned(edited, "claim"))
    if proposal.subject and proposal.attribute and proposal.value:
        return Triple(proposal.subject, proposal.attribute, proposal.value)
    return read_claim(proposal.claim)


def answer_question(wiki: Wiki, id: str, decision: Decision) -> tuple[FactQuestion, CheckedFact | None]:
    """Answer with `decision.text`; without it, a disagreement takes the reported value.

    The answer takes effect before the question is closed, and taking effect twice changes nothing. So after a
    crash between the two, the question is still open, and answering it again completes the work.
    """

    def answer(draft: Draft[Questions]) -> tuple[FactQuestion, CheckedFact | None]:
        question = _open(draft.content, id)
        reported = question.proposed.value if question.proposed else None
        given = reported if decision.text is None else decision.text
        if given is None:
            raise UsageError(
                f"The question {question.id} needs an answer.", "Give it with --text, or reject the question."
            )
        text, fact = cleaned(given, "answer"), None
        if question.kind == "contradiction":
            fact = LEDGER.change(wiki, lambda ledger: _confirm(ledger, question, text, decision))
        else:
            _hand_to_absorb(wiki, question, text)
        draft.put("questions", answered := closed(question, decision, text))
        return answered, fact

    _open(QUESTIONS.read(wiki).content, id)
    return QUESTIONS.change(wiki, answer)


def dismiss_question(wiki: Wiki, id: str, decision: Decision) -> FactQuestion:
    def dismiss(draft: Draft[Questions]) -> FactQuestion:
        question = closed(_open(draft.content, id), decision, None)
        draft.put("questions", question)
        return question

    _open(QUESTIONS.read(wiki).content, id)
    return QUESTIONS.change(wiki, dismiss)


def overtaken(question: FactQuestion, fact: CheckedFact | None) -> str | None:
    """Why the reported value should not be taken unseen: the fact has had another value since."""
    asked = parse_time(question.asked)
    replaced = parse_time(fact.history[-1].replaced_at) if fact and fact.history else None
    if not (fact and question.proposed and asked and replaced and replaced > asked):
        return None
    if plain(fact.value) == plain(question.proposed.value):
        return None
    return f'Since this was asked, the fact has become "{screened(fact).value}".'


def _confirm(draft: Draft[Ledger], question: FactQuestion, value: str, decision: Decision) -> CheckedFact:
    fact = next((fact for fact in draft.content.facts if fact.id == question.fact_id), None)
    if decision.text is None and not decision.force and (why := overtaken(question, fact)):
        raise Conflict(why, f"Give the true value with `agentx wiki answer {question.id} VALUE`.")
    # A ledger that was moved aside no longer has the fact, and the question still names it.
    subject = fact.subject if fact else question.subject
    attribute = fact.attribute if fact else (question.field or "").partition("=")[0]
    source = f"answer to question {question.id}"
    return record(draft, report_of(Triple(subject, attribute, value), source, decision.by, decision)).fact


def _hand_to_absorb(wiki: Wiki, question: FactQuestion, answer: str) -> None:
    """AgentX also asks for what a page lacks. The answer becomes an entry, which absorb takes to the page."""
    from agentx_core.capture.entries import write_entry

    refuse_secret(labelled(question.subject, question.field or "value", answer), "the answer")
    if not question.agent_id:
        return
    is_public = wiki.open(key_of(agent_store(question.agent_id), question.path), Viewer()) is not None
    asked = parse_time(question.asked)
    entry = RawEntry(
        id=f"{question.agent_id}-answer-{question.id}",
        # Not today's date, so that a rerun on another day writes the same file.
        date=asked.date().isoformat() if asked else "1970-01-01",
        agent=question.agent_id,
        source="cli",
        content=f"User: On {question.subject}: {question.question} Answer: {answer}\n\nAgent: Noted.",
        trust="operator",
        private=not is_public,
    )
    write_entry(wiki, entry, replace=True)


def _pending(ledger: Ledger, id: str) -> FactProposal:
    proposal = with_id(ledger.proposals, id, *_PROPOSAL)
    if proposal.status != "pending":
        raise AlreadyDecided(proposal.id, proposal.status, proposal.decided_by)
    return proposal


def _open(questions: Questions, id: str) -> FactQuestion:
    question = with_id(questions.questions, id, *_QUESTION)
    if question.status != "open":
        raise AlreadyDecided(question.id, question.status, question.decided_by)
    return question


def _decided(proposal: FactProposal, status: str, decision: Decision) -> FactProposal:
    return proposal.model_copy(
        update={
            "status": status,
            "decided_at": decision.at,
            "decided_by": decision.by,
            "reason": decision.reason,
        }
    )
