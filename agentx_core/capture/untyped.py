"""Taking values from a transcript's JSON, which may have any shape. What does not fit counts as absent."""

import json
import math
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

_LAST_MS = 7_258_118_400_000  # The year 2200.
_LARGEST = 10**12


def obj(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def objects(value: Any) -> list[dict[str, Any]]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def string(value: Any) -> str:
    return value if isinstance(value, str) else ""


def real(value: Any) -> float | None:
    """A number, which may come as text."""
    with suppress(TypeError, ValueError, OverflowError):
        return number if math.isfinite(number := float(value)) else None
    return None


def amount(value: Any) -> int:
    number = real(value) or 0
    return int(number) if 0 < number <= _LARGEST else 0


def epoch_ms(value: Any) -> int | None:
    """From an ISO time, in UTC if it names no zone, or from seconds or milliseconds since 1970."""
    try:
        time = datetime.fromisoformat(value)
        ms = time.replace(tzinfo=time.tzinfo or UTC).timestamp() * 1000
    except (TypeError, ValueError):
        ms = real(value) or 0
        ms *= 1000 if ms < 10**11 else 1
    return round(ms) if 0 < ms < _LAST_MS else None


def parsed(value: Any) -> Any:
    """The JSON in a text. Anything else is returned as it is."""
    if isinstance(value, str) and value.lstrip()[:1] in ("{", "["):
        with suppress(ValueError, RecursionError):
            return json.loads(value)
    return value


def text_of(content: Any) -> str:
    """The text of a message, given whole or in parts. Thinking, images and calls are left out."""
    if isinstance(content, str):
        return content
    parts = (each if isinstance(each, dict) else {"text": each} for each in _listed(content))
    texts = (
        string(part.get("text")) or string(part.get("content"))
        for part in parts
        if string(part.get("type", "text")).lower().endswith("text")
    )
    return "\n".join(filter(None, texts))


def _listed(content: Any) -> list[Any]:
    return content if isinstance(content, list) else [content] if isinstance(content, dict) else []
