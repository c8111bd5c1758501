"""Times as memory files hold them."""

from datetime import UTC, datetime, timedelta
from string import ascii_lowercase, digits

from agentx_core.text import parse_time

_LONG_AGO = datetime(1970, 1, 1, tzinfo=UTC)


def time_in(text: str | None, default: datetime = _LONG_AGO) -> datetime:
    return parse_time(text) or default


def days_since(text: str | None, now: datetime | None = None) -> float:
    return ((now or datetime.now(UTC)) - time_in(text)) / timedelta(days=1)


def as_file_name(time: str) -> str:
    return time.replace(":", "-").replace(".", "-")


def base36(number: int) -> str:
    """As AgentX writes the time that starts an id."""
    rest, last = divmod(number, 36)
    return (base36(rest) if rest else "") + (digits + ascii_lowercase)[last]
