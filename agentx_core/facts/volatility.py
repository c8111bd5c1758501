"""How quickly a fact changes, and whether its check still counts."""

import re
from datetime import UTC, datetime, timedelta

from agentx_core.errors import UsageError
from agentx_core.text import one_line, parse_time, timestamp
from agentx_models.facts import CheckedFact, Freshness, Volatility

TRUSTED_DAYS = 2
_CLOCK_SKEW = timedelta(seconds=10)
_BEING = r"(?:\b(?:is|are|was|were|been|went|gone|still|now|back|currently)|'s|:) (?:not )?"
_KINDS: tuple[tuple[Volatility, str], ...] = (
    (
        "billing",
        r"\b(?:past[ -]due|overdue|unpaid|in arrears|balance|out of credits?|credits? (?:left|remaining)"
        r"|(?:remaining|\d+) credits|quota (?:left|used|remaining|exceeded)|amount (?:due|owed)"
        r"|(?:billing|payment|invoice|subscription) (?:status|state|plan|tier)|(?:plan|tier|subscription):"
        r"|(?:payment|card|charge) (?:\w+ ){0,2}(?:failed|declined|bounced)"
        r"|on the \w+ (?:plan|tier)|we owe)(?!\w)"
        r"|\b(?:bill|invoice|subscription|payment)s?\b[^.]{0,40}"
        r"\b(?:paid|due|lapsed|cancell?ed|active|\d+)\b",
    ),
    (
        "account",
        r"\b(?:suspended|expired|banned|deactivated|locked out|revoked|(?:account|licen[cs]e) stat(?:us|e))\b"
        r"|\bblocked\b(?! (?:by|on) (?:issue |pr |mr )?[#!]?\d)"
        r"|\b(?:account|licen[cs]e|trial)s?\b[^.]{0,40}\b(?:(?:in)?active|locked|disabled|closed|frozen)\b",
    ),
    (
        "outage",
        r"\b(?:outage|downtime|offline|unreachable|unavailable|degraded|unhealthy|not responding|health:)"
        rf"(?!\w)|{_BEING}(?:down|up|online|healthy|operational|failing|broken)\b(?! to\b)",
    ),
    (
        "deploy",
        r"\b(?:deployed(?! (?:with|by|using|via|through|every|on \w+days)\b)|rolled (?:out|back)"
        r"|(?:deploy|deployment|rollout) (?:status|state|failed|succeeded|is|was)"
        r"|(?:production|prod|staging|live|running|current|latest) (?:version|release|build|commit))\b"
        rf"|{_BEING}live\b|\b(?:version|release|build|commit):"
        r"|\b(?:runs|running|is (?:on|at)) (?:version |release )?v?\d+\.\d+(?!\.\d+\.\d)",
    ),
    (
        "work-state",
        r"\b(?:in progress|in review|under review|waiting (?:for|on)|working on|blocked|stat(?:us|e):)(?!\w)"
        rf"|{_BEING}(?:open|closed|merged|pending|done|paused)\b(?! (?:source|to|on|from)\b)",
    ),
)
_LASTING = (
    r"\b(?:owner|owns|owned|name|contact|email|phone|folder|directory|path|host|hostname|region|url|address"
    r"|repo|repository|policy|rule|schedule|day|currency|runbook|page|channel|lead|manager|id)(?: \w\w)?$"
)


def guess_volatility(text: str) -> Volatility:
    """From English wording. What shows no sign of changing by itself is `stable`."""
    words = " ".join(text.lower().replace("’", "'").split())
    return next((kind for kind, signs in _KINDS if re.search(signs, words)), "stable")


def volatility_of(subject: str, attribute: str, value: str) -> Volatility:
    """The owner of an invoice lasts, though the invoice's state does not."""
    if re.search(_LASTING, attribute.lower()):
        return "stable"
    return guess_volatility(f"{subject} {attribute.replace('_', ' ')}: {value}")


def freshness_of(fact: CheckedFact, now: datetime | None = None) -> Freshness:
    now = now or datetime.now(UTC)
    checked = parse_time(fact.verified_at)
    if fact.undated or checked is None or checked > now + _CLOCK_SKEW:
        return "unchecked"
    if fact.ttl_days is None and fact.volatility == "stable":
        return "fresh"
    days = TRUSTED_DAYS if fact.ttl_days is None else fact.ttl_days
    return "fresh" if (now - checked) / timedelta(days=1) < days else "stale"


def is_stale(fact: CheckedFact, now: datetime | None = None) -> bool:
    """Whether it must be called unverified: past its time limit, or with no check time that can be true."""
    return freshness_of(fact, now) != "fresh"


def check_time(given: str | datetime) -> str:
    """`now`, a date (UTC) or a time (local unless it has a zone), as it is stored. The future is refused."""
    now = datetime.now(UTC)
    text = given.isoformat() if isinstance(given, datetime) else given.strip().upper()
    try:
        time = now if text == "NOW" else datetime.fromisoformat(text)
        if len(text) <= len("2026-05-09"):
            # East of Greenwich, today starts before it does in UTC.
            is_today = time.date() == now.astimezone().date()
            time = min(time.replace(tzinfo=UTC), now) if is_today else time.replace(tzinfo=UTC)
        time = time.astimezone(UTC)
    except (ValueError, OverflowError, OSError):
        raise UsageError(
            "The check time is not a time that can be read.",
            'Give "now", a date such as 2026-05-09, or a time such as 2026-05-09T14:00Z.',
        ) from None
    if time > now + _CLOCK_SKEW:
        raise UsageError(
            f"The check time {one_line(text, 40)} is in the future.", 'Give when you checked, or "now".'
        )
    return timestamp(min(time, now))
