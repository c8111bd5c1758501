"""Parsing JSON that a person typed, with errors that say where and what."""

import json
import re
from typing import Any

from agentx_core.errors import AgentxError

MAX_DEPTH = 64


def parse_json(text: str, name: str, line: int = 1) -> Any:
    """The value in `text`, which starts on `line` of the file `name`. A key given twice is an error."""

    def unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for key, value in pairs:
            if key in found:
                raise AgentxError(f'{name} gives the key "{key}" twice in one object.', "Keep one of them.")
            found[key] = value
        return found

    if not text.strip():
        raise AgentxError(f"{name} is empty.", "Write JSON in it, or delete it.")
    try:
        value = json.loads(text, object_pairs_hook=unique)
    except json.JSONDecodeError as error:
        where = f"line {line + error.lineno - 1}, column {error.colno}"
        raise AgentxError(
            f"{name} is not valid JSON at {where}: {error.msg}.", _fix(text, error.pos)
        ) from None
    except ValueError:
        raise AgentxError(f"{name} holds a number that is too long.", "Put it in quotes.") from None
    except RecursionError:
        raise _too_deep(name) from None
    if is_too_deep(value):
        raise _too_deep(name)
    return value


def is_too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(MAX_DEPTH + 1):
        if not (level := [child for item in level for child in _children(item)]):
            return False
    return True


def _children(value: Any) -> list[Any]:
    if isinstance(value, dict):
        return list(value.values())
    return value if isinstance(value, list) else []


def _too_deep(name: str) -> AgentxError:
    return AgentxError(f"{name} is nested more than {MAX_DEPTH} levels deep.", "Flatten it.")


def _fix(text: str, position: int) -> str:
    rest, before = text[position:], text[:position].rstrip()
    if rest.startswith(("//", "/*", "#")):
        return "JSON has no comments: remove it."
    if re.match(r",\s*[]}]", rest) or (before.endswith(",") and rest.startswith(("}", "]"))):
        return "Remove the comma before the closing bracket."
    if rest.startswith(("'", "“", "”", "‘", "’")):
        return 'Use straight double quotes (").'
    if rest.startswith("```"):
        return "Remove the ``` lines around the JSON."
    if rest.startswith("\\"):
        return "Write a backslash as \\\\, or use / in paths."
    if rest[:1].isspace():
        return "Replace the special space or line break there with a plain space."
    return "Correct it there." if rest.strip() else "The file ends too early: add what is missing."
