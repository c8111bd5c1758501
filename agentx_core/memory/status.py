"""Which memory facts an agent may be reminded of, and which of them it must check first."""

from datetime import UTC, datetime, timedelta

from agentx_core.facts.volatility import TRUSTED_DAYS, guess_volatility
from agentx_core.memory.fact_file import read_lines
from agentx_core.memory.times import days_since, time_in
from agentx_core.secrets import contains_secret
from agentx_core.trust import trust_of
from agentx_core.wiki.folder import Wiki
from agentx_models.memory import FactStatus, MemoryFact

WORK_DAYS = 7
OUTSIDE_SERVICES = ("billing", "account", "outage", "deploy")


def usable_facts(wiki: Wiki, agent: str) -> list[MemoryFact]:
    """Those that are not held, rejected, expired or secret, in the order they were learned."""
    now = datetime.now(UTC)
    facts = (line.fact for line in read_lines(wiki, agent))
    return [fact for fact in facts if fact and status_of(fact, now) == "used"]


def status_of(fact: MemoryFact, now: datetime) -> FactStatus:
    if fact.category == "secret" or contains_secret(_texts(fact)):
        return "secret"
    if fact.review == "rejected":
        return "rejected"
    if _has_expired(fact, now):
        return "expired"
    if fact.review == "approved" or (not fact.review and trust_in(fact) != "external"):
        return "used"
    return "held"


def trust_in(fact: MemoryFact) -> str:
    trust = fact.source.trust or trust_of(fact.source.channel)
    return trust if trust in ("operator", "internal") else "external"


def _has_expired(fact: MemoryFact, now: datetime) -> bool:
    if fact.expires_at:
        return time_in(fact.expires_at, now) < now
    return fact.category == "task-state" and now - time_in(fact.created_at, now) > timedelta(days=WORK_DAYS)


def is_unverified(fact: MemoryFact, now: datetime | None = None) -> bool:
    """Whether it was flagged, or can change on its own and was last checked too long ago."""
    if fact.unverified:
        return True
    known = fact.provenance
    days = known.ttl_days if known else None
    if days is None:
        if ((known and known.volatility) or guess_volatility(fact.content)) == "stable":
            return False
        days = TRUSTED_DAYS
    return days_since((known.verified_at if known else None) or fact.created_at, now) >= days


def _texts(fact: MemoryFact) -> str:
    source = fact.source
    parts = (fact.content, fact.quote, fact.edited_from, source.chat_id, source.sender)
    more = (fact.provenance.source if fact.provenance else None, *fact.keywords)
    # The full stops keep a keyword such as "password" from being read as the label of the next one.
    return "\n.\n".join(filter(None, (*parts, *more)))
