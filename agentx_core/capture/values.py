"""A transcript's names, texts and calls, made safe to store. Text is masked first, and then cut."""

import hashlib
import json
import re
from functools import lru_cache
from typing import Any

from agentx_core.context.echo import without_context
from agentx_core.secrets import mask
from agentx_core.text import one_line, printable
from agentx_models.conversations import Call, Work
from agentx_models.traces import StepStatus

MAX_SAID_CHARS = 20_000
MAX_STEP_CHARS = 1000
MAX_CALLS = 10_000

_LABEL_CHARS = 200
_ERROR = re.compile(
    r"\s*(?:(?:error|exception|fatal)\b(?![ -](?:rate|count|log|code|free|budget)s?\b(?!:))"
    r"|(?-i:[\w.]+(?:Error|Exception)[:(])|traceback \(most recent|<tool_use_error>|an error occurred"
    r'|\{\s*"error"\s*:\s*(?!\s|null|false|0|""|\{\}|\[\]))',
    re.IGNORECASE,
)


def label(value: Any) -> str:
    """A name or an id."""
    text = str(value) if isinstance(value, str | int) else ""
    return (_label if len(text) <= _LABEL_CHARS else _label.__wrapped__)(text)


def clean(text: str, limit: int = MAX_SAID_CHARS) -> str:
    text = printable(text.replace("\r\n", "\n").replace("\r", "\n"))
    return cut(mask(without_context(text)).strip(), limit)


def cut(text: str, limit: int) -> str:
    """The start and the end of masked text."""
    if len(text) <= limit:
        return text
    return f"{text[: limit * 2 // 3]} … {text[len(text) - limit // 3 + 3 :]}"


def joined(first: str, second: str) -> str:
    return cut(f"{first}\n\n{second}", MAX_SAID_CHARS) if first and second else first or second


def brief(value: Any) -> str | None:
    """A tool's input or result."""
    if value is None:
        return None
    if isinstance(value, str):
        return clean(value, MAX_STEP_CHARS)
    try:
        text = json.dumps(value, ensure_ascii=False)
        if "\\" in text:  # An escaped quote or line break can hide a secret.
            text = json.dumps(_cleaned_inside(value), ensure_ascii=False)
    except RecursionError:
        return "…"
    return clean(text, MAX_STEP_CHARS)


def status_of_text(result: str) -> StepStatus:
    """For a result with no error flag."""
    return "error" if _ERROR.match(result) else "ok"


def add_call(work: Work, tool: Any, input: Any, at: int | None = None) -> Call:
    call = Call(label(tool) or "unknown", brief(input), started_at=at)
    if len(work.calls) < MAX_CALLS:
        work.calls.append(call)
    return call


def digest(*parts: object) -> str:
    data = "\0".join(map(str, parts)).encode(errors="surrogatepass")
    return hashlib.sha256(data).hexdigest()[:24]


@lru_cache(maxsize=256)
def _label(text: str) -> str:
    return one_line(mask(printable(text)), _LABEL_CHARS)


def _cleaned_inside(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _cleaned_inside(each) for key, each in value.items()}
    if isinstance(value, list):
        return [_cleaned_inside(each) for each in value]
    return clean(value, MAX_STEP_CHARS) if isinstance(value, str) else value
