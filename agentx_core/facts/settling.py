"""The rule for disagreement: what a reported value does to the fact that stands. No I/O."""

from dataclasses import dataclass

from agentx_core.facts.sameness import fact_id, find_fact, plain, similar_fact
from agentx_core.facts.volatility import freshness_of, volatility_of
from agentx_core.text import parse_time, timestamp
from agentx_models.facts import Check, CheckedFact, SetOutcome

_HISTORY = 10


@dataclass(frozen=True)
class Report:
    """A value that someone has found, already screened."""

    subject: str
    attribute: str
    value: str
    source: str
    by: str
    checked_at: str | None
    volatility: str | None = None
    ttl_days: float | None = None
    confirmed_by: str | None = None


def settle(facts: list[CheckedFact], report: Report) -> SetOutcome:
    old = find_fact(facts, report.subject, report.attribute)
    if old is None:
        return _created(facts, report)
    if plain(old.value) == plain(report.value):
        return _repeated(old, report)
    if why_kept := _why_kept(old, report):
        return SetOutcome(status="contradiction", fact=old, why_kept=why_kept)
    now = timestamp()
    earlier = Check(
        value=old.value,
        source=old.source,
        verified_at=old.verified_at,
        verified_by=old.verified_by,
        replaced_at=now,
        undated=old.undated,
    )
    changes = {
        **_check(report, now),
        **_limits(report),
        "confirmed_by": report.confirmed_by,
        "history": (*(old.history or ()), earlier)[-_HISTORY:],
    }
    return SetOutcome(status="replaced", fact=old.model_copy(update=changes))


def _created(facts: list[CheckedFact], report: Report) -> SetOutcome:
    now, similar = timestamp(), similar_fact(facts, report.subject, report.attribute, report.value)
    fields = {
        "id": fact_id(report.subject, report.attribute),
        "subject": report.subject,
        "attribute": report.attribute,
        "volatility": volatility_of(report.subject, report.attribute, report.value),
        "created_at": now,
        "confirmed_by": report.confirmed_by,
        "likely_duplicate_of": similar and similar.id,
    }
    fact = CheckedFact.model_validate({**fields, **_check(report, now), **_limits(report)})
    return SetOutcome(status="created", fact=fact, similar=similar)


def _repeated(old: CheckedFact, report: Report) -> SetOutcome:
    """Saying it again renews nothing: only a later check does. A confirmed fact keeps its time limit."""
    now, changes = timestamp(), dict[str, object]()
    is_check = report.checked_at and (freshness_of(old) == "unchecked" or _is_later(report, old))
    if is_check:
        changes |= _check(report, now)
    if report.confirmed_by:
        changes["confirmed_by"] = report.confirmed_by
    if report.confirmed_by or (report.checked_at and not old.confirmed_by):
        changes |= _limits(report)
    if old.model_copy(update=changes) == old:
        return SetOutcome(status="unchanged", fact=old)
    return SetOutcome(status="refreshed", fact=old.model_copy(update={**changes, "updated_at": now}))


def _why_kept(old: CheckedFact, report: Report) -> str | None:
    if report.confirmed_by:
        return None
    if old.confirmed_by:
        return "a person confirmed the recorded value"
    if not report.checked_at:
        return "the new value has no check time"
    # A stored time that is unreadable, or in the future, must not hold off every real check.
    if _is_later(report, old) or (freshness_of(old) == "unchecked" and not old.undated):
        return None
    return "the recorded value is at least as recent"


def _is_later(report: Report, old: CheckedFact) -> bool:
    new, standing = parse_time(report.checked_at), parse_time(old.verified_at)
    return new is not None and (standing is None or new > standing)


def _check(report: Report, now: str) -> dict[str, object]:
    return {
        "value": report.value,
        "source": report.source,
        "verified_at": report.checked_at or now,
        "verified_by": report.by,
        "undated": None if report.checked_at else True,
        "updated_at": now,
    }


def _limits(report: Report) -> dict[str, object]:
    """A new class brings its own limit, unless one is given with it."""
    if report.volatility:
        return {"volatility": report.volatility, "ttl_days": report.ttl_days}
    return {} if report.ttl_days is None else {"ttl_days": report.ttl_days}
