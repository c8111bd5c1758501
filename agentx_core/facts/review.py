"""Proposed facts and open questions in the review queue."""

from contextlib import suppress

from agentx_core.facts import deciding
from agentx_core.facts.ledger import proposals_shown, read_facts
from agentx_core.facts.questions import questions_shown, read_questions
from agentx_core.facts.sameness import fact_id, find_fact
from agentx_core.facts.screening import screened
from agentx_core.facts.storing import Unreadable
from agentx_core.facts.wording import provenance, when
from agentx_core.review.damage import errors_of
from agentx_core.review.deciding import diff_of
from agentx_core.text import one_line
from agentx_core.wiki.folder import Wiki
from agentx_models.facts import CheckedFact, FactProposal, FactQuestion
from agentx_models.review import Decision, ReviewItem, ReviewStatus

_STATUS: dict[str, ReviewStatus] = {
    "pending": "pending",
    "open": "pending",
    "approved": "approved",
    "answered": "approved",
}


def items(wiki: Wiki, *, everything: bool = False) -> list[ReviewItem]:
    """One damaged file does not hide what the other holds."""
    facts, proposals, questions = list[CheckedFact](), list[FactProposal](), list[FactQuestion]()
    with suppress(Unreadable):
        facts = read_facts(wiki)
        proposals = [item for item in proposals_shown(wiki) if everything or item.status == "pending"]
    with suppress(Unreadable):
        questions = [item for item in questions_shown(wiki) if everything or item.status == "open"]
    by_id = {fact.id: fact for fact in facts}
    return [
        *(_proposal_item(screened(item), facts) for item in proposals),
        *(_question_item(screened(item), by_id.get(item.fact_id or "")) for item in questions),
    ]


def damage(wiki: Wiki) -> list[str]:
    return errors_of(lambda: read_facts(wiki), lambda: read_questions(wiki))


def approve(wiki: Wiki, item: ReviewItem, decision: Decision) -> str:
    if item.kind == "fact":
        approved = deciding.approve_proposal(wiki, item.id, decision)
        return f"Recorded {approved.id}  {approved.statement}"
    return answered(*deciding.answer_question(wiki, item.id, decision))


def reject(wiki: Wiki, item: ReviewItem, decision: Decision) -> str:
    if item.kind == "fact":
        return f"Rejected {deciding.reject_proposal(wiki, item.id, decision).id}."
    return f"Dismissed {deciding.dismiss_question(wiki, item.id, decision).id}."


def answered(question: FactQuestion, fact: CheckedFact | None) -> str:
    if fact:
        return f"Answered {question.id}, and confirmed {fact.id}  {fact.statement}"
    return f"Answered {question.id}" + (
        "; the next absorb takes it to the page." if question.agent_id else "."
    )


def _proposal_item(proposal: FactProposal, facts: list[CheckedFact]) -> ReviewItem:
    triple, is_pending = deciding.triple_of(proposal), proposal.status == "pending"
    found = find_fact(facts, triple.subject, triple.attribute) if triple and is_pending else None
    fact = screened(found) if found else None
    text = f"{triple.subject} · {triple.attribute}: {triple.value}" if triple else proposal.claim
    evidence = [
        f'{proposal.agent_id} claimed "{proposal.claim}" on {when(proposal.created_at)}.',
        f"From: {proposal.source or proposal.origin}" + (f", chat {proposal.chat}" if proposal.chat else ""),
        fact and f"The wiki says: {fact.statement} ({provenance(fact)})",
        proposal.likely_duplicate_of and f"A likely duplicate of {proposal.likely_duplicate_of}.",
    ]
    unread = 'The claim is not a simple statement. Edit it to "subject · attribute: value".'
    return ReviewItem(
        id=proposal.id,
        kind="fact",
        status=_STATUS.get(proposal.status, "rejected"),
        title=one_line(proposal.claim, 200),
        agent=proposal.agent_id or None,
        created_at=proposal.created_at,
        target=fact.id if fact else fact_id(triple.subject, triple.attribute) if triple else None,
        text=text,
        evidence=tuple(one_line(line) for line in evidence if line),
        diff=diff_of(fact.statement if fact else "", text, "fact") if is_pending else "",
        conflict=unread if is_pending and not triple else None,
        decided_by=proposal.decided_by,
        decided_at=proposal.decided_at,
        reason=proposal.reason,
    )


def _question_item(question: FactQuestion, found: CheckedFact | None) -> ReviewItem:
    reported, is_open = question.proposed, question.status == "open"
    fact = screened(found) if found else None
    evidence = [
        fact and f"The wiki says: {fact.statement} ({provenance(fact)})",
        reported
        and f"{reported.verified_by} reports: {reported.value} "
        f"({'no check time' if reported.undated else when(reported.verified_at)}; source: {reported.source})",
        question.kind != "contradiction" and f"About {question.path or question.subject}",
    ]
    after = fact.model_copy(update={"value": reported.value}) if fact and reported and is_open else None
    return ReviewItem(
        id=question.id,
        kind="question",
        status=_STATUS.get(question.status, "rejected"),
        title=one_line(question.question, 400),
        agent=question.agent_id or None,
        created_at=question.asked,
        target=question.fact_id or question.path or None,
        text=question.answer or (reported.value if reported else ""),
        evidence=tuple(one_line(line) for line in evidence if line),
        diff=diff_of(fact.statement, after.statement, "fact") if fact and after else "",
        conflict=deciding.overtaken(question, found) if is_open else None,
        decided_by=question.decided_by,
        decided_at=question.answered,
        reason=question.reason,
    )
