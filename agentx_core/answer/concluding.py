"""From the evidence to the claims that the answer makes."""

from typing import NamedTuple

from agentx_core.answer.evidence import Evidence
from agentx_core.answer.fact_claims import settles, state, to_state
from agentx_core.answer.inquiry import Inquiry
from agentx_core.answer.limits import MAX_ANSWER_CHARS
from agentx_core.answer.live_claims import facts_to_say, live_claim
from agentx_core.answer.model_claims import Written
from agentx_core.answer.passages import holds_quote
from agentx_core.answer.subject import is_about_subject
from agentx_core.answer.wording import WEAK_MATCH
from agentx_core.query.extractive_answer import measure_claims, quote_passages
from agentx_core.rules.staleness import environments_named
from agentx_core.rules.vocabulary import ANYWHERE
from agentx_core.search.analysis import language_of
from agentx_core.text import count
from agentx_models.answers import Citation, Claim, StaleStatement
from agentx_models.reads import LiveFact

_STATUS_LINE_CHARS = 80
_MAX_UNKNOWN_WORDS = 2


class Conclusion(NamedTuple):
    """The substance of an answer, before it is worded."""

    claims: list[Claim]
    gaps: list[str]
    direct: bool
    by_model: bool
    stale: tuple[StaleStatement, ...] = ()
    """What checked facts correct, and the checked facts that a source corrects."""
    is_weak: bool = False
    """The claims are only the closest passages."""


def conclude(inquiry: Inquiry, evidence: Evidence, written: Written | None) -> Conclusion:
    """What the sources said, then the checked facts, then the model's proved claims or quoted passages."""
    if written and written.dropped:
        instead = "" if written.proved else " The pages are quoted instead."
        inquiry.journal.warnings.append(
            f"Dropped {count(written.dropped, 'claim')} of the model's for lack of proof.{instead}"
        )
    max_chars = MAX_ANSWER_CHARS - _STATUS_LINE_CHARS * len(evidence.contradictions or evidence.failed)
    conclusion = _assemble_claims(inquiry, evidence, written, max_chars)
    excess = measure_claims(conclusion.claims) + conclusion.is_weak * (len(WEAK_MATCH) + 1) - max_chars
    if excess > 0 and not conclusion.by_model:
        # Which live lines and checked facts are stated depends on the passages, so they are known only now.
        passages = [claim for claim in conclusion.claims if not _is_proved(claim)]
        conclusion = _assemble_claims(inquiry, evidence, written, measure_claims(passages) - excess)
    if conclusion.is_weak:
        _warn_of_unknown_words(inquiry)
    return _on_disk_now(inquiry, evidence, conclusion)


def _assemble_claims(
    inquiry: Inquiry, evidence: Evidence, written: Written | None, max_chars: int
) -> Conclusion:
    """Return the conclusion with quoted passages of at most `max_chars`."""
    if written and (written.proved or not written.dropped):
        conclusion = Conclusion(written.claims, written.gaps, written.direct, by_model=True)
        facts = facts_to_say(inquiry, evidence, written.claims, chosen=written.facts)
        is_answered = not written.gaps
    else:
        claims = [] if settles(evidence) else quote_passages(inquiry, evidence, max_chars)
        facts = facts_to_say(inquiry, evidence, claims)
        is_answered = settles(evidence) or _answered_live(inquiry, evidence, facts)
        conclusion = Conclusion(claims, [], is_answered and not written, by_model=False)
    said = to_state(inquiry, evidence, list(written.checked) if written else [])
    read = filter(None, (item.overruled_by or item.confirmed_by for item in said))
    facts = list({fact.read: fact for fact in (*facts, *read)}.values())
    live = [live_claim(inquiry, evidence, fact) for fact in facts]
    gaps = [*conclusion.gaps, *_unknown_deploys(inquiry, facts)] if live else conclusion.gaps
    stated = state(inquiry, evidence, said, conclusion.claims)
    is_answered = (
        is_answered or any(item.asked for item in said) or any(page.is_built_in for page in evidence.pages)
    )
    return conclusion._replace(
        claims=[*live, *stated.before, *conclusion.claims, *stated.after],
        gaps=gaps,
        direct=conclusion.direct and not stated.doubted,
        stale=tuple(stated.stale),
        is_weak=bool(evidence.pages) and not (is_answered or inquiry.has_strong_match),
    )


def _is_proved(claim: Claim) -> bool:
    """Return whether `claim` states a live read or a checked fact, and not a passage."""
    return claim.live or any(citation.fact for citation in claim.citations)


def _warn_of_unknown_words(inquiry: Inquiry) -> None:
    """`Where are redis backups kept?` is close to a page on backups, even if no page has `redis`."""
    words = inquiry.retriever.find_unknown_words(inquiry.ranked)
    if 0 < len(words) <= _MAX_UNKNOWN_WORDS and language_of(inquiry.question) == "en":
        named = " or ".join(f'"{word}"' for word in words)
        inquiry.journal.warnings.append(f"No page mentions {named}, so this may be about something else.")


def _on_disk_now(inquiry: Inquiry, evidence: Evidence, conclusion: Conclusion) -> Conclusion:
    """Reads and model calls take time, so each quote is looked up once more in the file as it is now."""
    now = [(page.path, inquiry.services.wiki.open(page.page.key, inquiry.viewer)) for page in evidence.pages]

    def stands(citation: Citation) -> bool:
        return bool(citation.fact) or any(
            holds_quote(page, citation) for path, page in now if path == citation.path
        )

    evidence.contradictions[:] = [
        item
        for item in evidence.contradictions
        if stands(item.page.cite(item.sentence.text, item.sentence.line_start))
    ]
    claims = [claim for claim in conclusion.claims if all(map(stands, claim.citations))]
    if len(claims) == len(conclusion.claims):
        return conclusion
    inquiry.journal.warnings.append(
        "A page changed during the question, so what it said was dropped. Ask again."
    )
    uncited = [
        claim.model_copy(update={"citations": ()})
        for claim in conclusion.claims
        if claim.live and claim not in claims
    ]
    return conclusion._replace(claims=[*uncited, *claims], direct=False)


def _unknown_deploys(inquiry: Inquiry, facts: list[LiveFact]) -> list[str]:
    if not inquiry.intent.deploy:
        return []
    changes = [fact for fact in facts if fact.read.kind == "deploy" and fact.item and fact.item.kind == "mr"]
    if not changes:
        return ["Where the change runs: no merge request for it could be compared with the deployments."]
    return [
        f"Whether merge request {fact.read.number} runs {'anywhere' if place == ANYWHERE else f'in {place}'}."
        for fact in changes
        for place in inquiry.intent.environments or (ANYWHERE,)
        if all(item.holds == "not known" for item in environments_named(place, fact.running))
    ]


def _answered_live(inquiry: Inquiry, evidence: Evidence, facts: list[LiveFact]) -> bool:
    """With no model to judge, shared words prove nothing. Only a source can settle a question."""
    intent = inquiry.intent
    facts = [fact for fact in facts if intent.yes_or_no and is_about_subject(inquiry, evidence.pages, fact)]
    if wanted := inquiry.kinds_asked:
        return wanted <= {fact.read.kind for fact in facts}
    return intent.status and any(fact.item for fact in facts)
