"""The ledger of checked facts: reading it, recording a value, and proposing a claim."""

from dataclasses import replace
from datetime import datetime
from typing import TYPE_CHECKING, get_args

from agentx_core.errors import UsageError
from agentx_core.facts.claims import Triple, read_claim
from agentx_core.facts.questions import ask_once, close_settled
from agentx_core.facts.sameness import digest, find_fact, norm, plain, reworded_among
from agentx_core.facts.screening import cleaned, labelled
from agentx_core.facts.settling import Report, settle
from agentx_core.facts.storing import LEDGER, Draft, Ledger, with_id
from agentx_core.facts.volatility import check_time, guess_volatility
from agentx_core.secrets import contains_secret, mask, refuse_secret
from agentx_core.text import one_line, timestamp
from agentx_models.facts import CheckedFact, FactProposal, SetOutcome, Volatility
from agentx_models.review import Decision

if TYPE_CHECKING:
    from agentx_core.wiki.folder import Wiki

_MOST_DAYS = 36_500


def read_facts(wiki: "Wiki") -> list[CheckedFact]:
    """As stored, so not screened for secrets: `facts_for` does that. Raises if the file is damaged."""
    return list(LEDGER.read(wiki).content.facts)


def read_fact_proposals(wiki: "Wiki") -> list[FactProposal]:
    return list(LEDGER.read(wiki).content.proposals)


def proposals_shown(wiki: "Wiki") -> list[FactProposal]:
    """A claim comes from one agent's conversation, so an agent sees only its own."""
    agent = wiki.workspace.env.agent_id
    return [proposal for proposal in read_fact_proposals(wiki) if agent in (None, proposal.agent_id)]


def fact_with_id(wiki: "Wiki", id: str) -> CheckedFact:
    return with_id(read_facts(wiki), id, "fact", "wiki facts list")


def set_fact(
    wiki: "Wiki",
    *,
    subject: str,
    attribute: str,
    value: str,
    source: str,
    by: str,
    checked_at: str | datetime | None = None,
    volatility: str | None = None,
    ttl_days: float | None = None,
    confirmed: Decision | None = None,
) -> SetOutcome:
    """Record a value. One that loses to the standing value becomes a question, and is no error.

    `checked_at` is `now` or an ISO time. A confirmation without one counts as a check made then.
    """
    _check_limits(volatility, ttl_days)
    days = int(ttl_days) if ttl_days and ttl_days == int(ttl_days) else ttl_days
    report = report_of(Triple(subject, attribute, value), source, by, confirmed, checked_at)
    report = replace(report, volatility=volatility, ttl_days=days)
    outcome = LEDGER.change(wiki, lambda draft: record(draft, report))
    if outcome.status == "contradiction":
        question, _ = ask_once(
            wiki,
            outcome.fact,
            value=report.value,
            source=report.source,
            by=report.by,
            checked_at=report.checked_at,
        )
        return outcome.model_copy(update={"question": question})
    if confirmed:
        close_settled(wiki, outcome.fact, confirmed)
    return outcome


def report_of(
    triple: Triple, source: str, by: str, confirmed: Decision | None, checked_at: str | datetime | None = None
) -> Report:
    """Every text that goes into a fact passes through here."""
    report = Report(
        subject=cleaned(triple.subject, "subject"),
        attribute=cleaned(triple.attribute, "attribute"),
        value=cleaned(triple.value, "value"),
        source=cleaned(source, "source"),
        by=cleaned(by, "name of who checked"),
        checked_at=check_time(checked_at) if checked_at is not None else confirmed.at if confirmed else None,
        confirmed_by=confirmed.by if confirmed else None,
    )
    refuse_secret(labelled(report.subject, report.attribute, report.value), "the fact")
    return report


def record(draft: Draft[Ledger], report: Report) -> SetOutcome:
    outcome = settle(list(draft.content.facts), report)
    if outcome.status not in ("unchanged", "contradiction"):
        draft.put("facts", outcome.fact)
    return outcome


def propose_fact(
    wiki: "Wiki", claim: str, *, agent: str, source: str, origin: str, chat: str | None = None
) -> FactProposal | None:
    """Queue an unchecked claim. None if it holds a secret, was proposed before, or is already a fact."""
    text = one_line(claim, 2000)
    triple = read_claim(text)
    if not text or contains_secret(f"{claim}\n{text}\n{labelled(*triple) if triple else ''}"):
        return None
    now = timestamp()
    proposal = FactProposal(
        id=f"fp-{digest(10, agent, norm(text))}",
        claim=text,
        subject=triple.subject if triple else None,
        attribute=triple.attribute if triple else None,
        value=triple.value if triple else None,
        volatility=guess_volatility(text),
        source=one_line(mask(source), 1000),
        verified_at=now,
        verified_by=agent,
        origin=one_line(origin, 100),
        agent_id=agent,
        chat=one_line(mask(chat or ""), 200) or None,
        created_at=now,
    )

    def add(draft: Draft[Ledger]) -> FactProposal | None:
        facts, known = draft.content.facts, draft.content.proposals
        fact = find_fact(facts, triple.subject, triple.attribute) if triple else None
        if fact and triple and plain(fact.value) == plain(triple.value):
            return None
        # Another agent's claim holds this one back only while it waits. Later, things may have changed.
        rivals = (old for old in known if old.agent_id == agent or old.status == "pending")
        if any(old.id == proposal.id or plain(old.claim) == plain(text) for old in rivals):
            return None
        said = [*((old.id, old.claim) for old in known), *((old.id, old.statement) for old in facts)]
        flagged = proposal.model_copy(update={"likely_duplicate_of": reworded_among(text, said)})
        draft.put("proposals", flagged)
        return flagged

    return LEDGER.change(wiki, add)


def _check_limits(volatility: str | None, ttl_days: float | None) -> None:
    if volatility is not None and volatility not in get_args(Volatility):
        raise UsageError("There is no such class.", f"Give one of: {', '.join(get_args(Volatility))}.")
    if ttl_days is not None and not 0 < ttl_days <= _MOST_DAYS:
        raise UsageError(f"The time limit must be over 0 and at most {_MOST_DAYS:,} days.", "Correct it.")
