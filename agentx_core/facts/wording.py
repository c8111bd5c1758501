"""Facts in words, the same for the terminal, for tools and for answers."""

from agentx_core.facts.screening import screened
from agentx_core.facts.volatility import freshness_of
from agentx_core.text import one_line, parse_time
from agentx_models.facts import CheckedFact, CitedFact, SetOutcome


def when(stored: str) -> str:
    time = parse_time(stored)
    return f"{time:%Y-%m-%d %H:%M} UTC" if time else "at an unknown time"


def provenance(fact: CheckedFact | CitedFact) -> str:
    """When, by whom and where, as in `checked 2026-05-09 14:00 UTC by ops-agent; source: GET /version`."""
    freshness = fact.freshness if isinstance(fact, CitedFact) else freshness_of(fact)
    verb = {"fresh": "checked", "stale": "last checked", "unchecked": "never checked, recorded"}[freshness]
    said = f"{verb} {when(fact.verified_at)} by {fact.verified_by or 'someone unknown'}"
    confirmed = f", confirmed by {fact.confirmed_by}" if fact.confirmed_by else ""
    if fact.confirmed_by == fact.verified_by:
        confirmed = ", confirmed"
    return one_line(f"{said}{confirmed}; source: {one_line(fact.source, 200) or 'unknown'}")


def outcome_lines(outcome: SetOutcome) -> list[str]:
    """What recording a value did, then what follows from it."""
    fact = screened(outcome.fact)
    named = f"{fact.id}  {fact.statement}"
    if outcome.status == "contradiction":
        return [
            f"Not replaced: {outcome.why_kept}.",
            f"It stays: {named} ({provenance(fact)})",
            _asked(outcome),
        ]
    verb = {
        "created": "Recorded",
        "replaced": "Replaced",
        "refreshed": "Refreshed",
        "unchanged": "Already recorded",
    }[outcome.status]
    lines = [f"{verb} {named}"]
    if outcome.status == "replaced" and fact.history:
        lines.append(f'The earlier value, "{fact.history[-1].value}", is kept in its history.')
    if (freshness := freshness_of(fact)) != "fresh":
        cause = "has no check time" if freshness == "unchecked" else "is past its time limit"
        lines.append(f"It {cause}, so it counts as UNVERIFIED until it is checked.")
    if outcome.similar:
        lines.append(
            f"It is a likely duplicate of {outcome.similar.id}  {screened(outcome.similar).statement}"
        )
    return lines


def _asked(outcome: SetOutcome) -> str:
    question = outcome.question
    if question and question.status == "open":
        return f"A person can settle it with `agentx wiki answer {question.id} VALUE`, or with --confirm."
    closed = f"The question about this, {question.id}, was {question.status} before. " if question else ""
    return f"{closed}A person can replace the value with --confirm."


def shown_outcome(outcome: SetOutcome) -> SetOutcome:
    """With secrets masked, since what stood in the ledger before was not screened here."""
    return outcome.model_copy(
        update={
            "fact": screened(outcome.fact),
            "question": outcome.question and screened(outcome.question),
            "similar": outcome.similar and screened(outcome.similar),
        }
    )
