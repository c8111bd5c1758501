"""Text for people and for files: safe to show, on one line, counted, dated."""

import re
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime, timedelta

# Escape sequences go whole, so that their parameters are not left behind as text.
_ESCAPES = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]{0,2000}(?:\x07|\x1b\\))")
# Controls, marks that reorder or hide text, and lone surrogates. Joiners stay: some scripts need them.
_HIDDEN = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u200b\u2028-\u202e\u2066-\u2069\ufeff\ud800-\udfff\U000e0000-\U000e007f]"
)


def printable(text: str) -> str:
    """The text without anything that could drive a terminal. Tabs and line feeds stay."""
    return _HIDDEN.sub("", _ESCAPES.sub("", text))


def one_line(text: str, limit: int | None = None) -> str:
    """Printable text on a single line, cut with an ellipsis to at most `limit` characters."""
    # Split first, since some line breaks are controls; and again, since a hidden mark can stand alone.
    line = " ".join(printable(" ".join(_ESCAPES.sub("", text).split())).split())
    return line if limit is None or len(line) <= limit else (line[: limit - 1].rstrip() + "…")[:limit]


def count(number: int, noun: str) -> str:
    """`1 page`, `2 pages`, `2 entries`."""
    plural = re.sub(r"(?<=[^aeiou])y$", "ie", noun) + "s"
    return f"{number:,} {noun if number == 1 else plural}"


def in_prose(names: Sequence[str], word: str = "and") -> str:
    """`a, b and c`."""
    return f" {word} ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def tally(numbers: Mapping[str, int | None], *first: str) -> str:
    """`2 added, 1 failed`, after any `first` phrases. What is zero is left out."""
    return ", ".join(
        [*first, *(f"{number:,} {one_line(what)}" for what, number in numbers.items() if number)]
    )


def timestamp(at: datetime | None = None) -> str:
    """A time in UTC, or now, as AgentX writes it."""
    return (at or datetime.now(UTC)).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def iso_time(ms: int) -> str:
    """The `timestamp` of so many milliseconds since 1970."""
    return timestamp(datetime(1970, 1, 1, tzinfo=UTC) + timedelta(milliseconds=ms))


def parse_time(stored: str | None) -> datetime | None:
    """A stored time in UTC, which is also its zone if it names none. None if it cannot be read."""
    try:
        time = datetime.fromisoformat(stored or "")
        return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return None
