"""The spans in an OTLP export request, each cut down to what a task needs."""

import base64
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from agentx_core.capture.untyped import amount, epoch_ms, obj, objects, parsed, real, string, text_of
from agentx_core.capture.values import MAX_STEP_CHARS, brief, clean, label

_MODEL_CALLS = ("chat", "generate_content", "text_completion")
_KINDS = {"invoke_agent": "agent", "invoke_workflow": "agent", "execute_tool": "tool"}
_REMOTE_PARENT = 0x200
_MAX_DEPTH = 32


@dataclass
class Span:
    id: str
    parent: str
    kind: str
    """`agent`, `model`, `tool`, or empty for any other."""
    start: int | None
    end: int | None
    is_entry: bool = False
    """Its parent, if it has one, is in another service and may never come here."""
    name: str = ""
    """The agent's, the model's or the tool's."""
    service: str = ""
    session: str = ""
    channel: str = ""
    error: str | None = None
    input: str | None = None
    output: str | None = None
    tokens: list[int] | None = None


def spans_in(request: Any) -> Iterator[tuple[str, Span] | None]:
    """Each span with its trace's id, or None for one that lacks an id."""
    for group in objects(_field(obj(request), "resourceSpans")):
        resource = _attributes(obj(group.get("resource")))
        for scope in objects(_field(group, "scopeSpans")):
            for span in objects(scope.get("spans")):
                trace, id = _id(_field(span, "traceId"), 16), _id(_field(span, "spanId"), 8)
                yield (trace, _span(id, span, resource)) if trace and id else None


def _span(id: str, raw: dict[str, Any], resource: dict[str, Any]) -> Span:
    attributes = resource | _attributes(raw)

    def get(*names: str) -> Any:
        return next((attributes[key] for name in names if (key := f"gen_ai.{name}") in attributes), None)

    tokens = _tokens(get)
    operation = string(get("operation.name"))
    is_model = operation in _MODEL_CALLS or (tokens and not operation)
    parent = _id(_field(raw, "parentSpanId"), 8)
    span = Span(
        id,
        parent,
        "model" if is_model else _KINDS.get(operation, ""),
        _time(_field(raw, "startTimeUnixNano")),
        _time(_field(raw, "endTimeUnixNano")),
        is_entry=not parent or bool(amount(raw.get("flags")) & _REMOTE_PARENT),
        service=label(resource.get("service.name")),
        session=label(get("conversation.id") or attributes.get("session.id")),
        channel=label(attributes.get("agentx.channel")),
    )
    if not span.kind:
        return span
    status, error_type = obj(raw.get("status")), label(attributes.get("error.type"))
    if error_type or status.get("code") in (2, "2", "STATUS_CODE_ERROR"):
        told = filter(None, (error_type, string(status.get("message"))))
        span.error = clean(": ".join(dict.fromkeys(told)), MAX_STEP_CHARS)
    if span.kind == "tool":
        span.name = label(get("tool.name") or string(raw.get("name")).removeprefix("execute_tool "))
        span.input, span.output = brief(parsed(get("tool.call.arguments"))), brief(get("tool.call.result"))
    else:
        span.name = label(
            get("agent.name") if span.kind == "agent" else get("request.model", "response.model")
        )
        span.input = _last_text(get("input.messages"), "user")
        span.output, span.tokens = _last_text(get("output.messages"), "assistant"), tokens
    return span


def _time(nanoseconds: Any) -> int | None:
    return epoch_ms((real(nanoseconds) or 0) / 1e6)


def _tokens(get: Callable[..., Any]) -> list[int] | None:
    read = amount(get("usage.cache_read.input_tokens"))
    written = amount(get("usage.cache_creation.input_tokens", "usage.cache_write.input_tokens"))
    given = amount(get("usage.input_tokens", "usage.prompt_tokens"))
    # The input should include the cached tokens. Where it is less than they are, it plainly does not.
    fresh = given - read - written if given >= read + written else given
    tokens = [fresh, amount(get("usage.output_tokens", "usage.completion_tokens")), read, written]
    return tokens if any(tokens) else None


def _last_text(messages: Any, role: str) -> str | None:
    """The input repeats the whole conversation, so only its last message is new."""
    own = (each for each in reversed(objects(parsed(messages))) if each.get("role", role) == role)
    texts = (text_of(each.get("parts") or each.get("content")) for each in own)
    return clean(next(filter(None, texts), "")) or None


def _field(record: dict[str, Any], name: str) -> Any:
    """Some exporters keep the schema's snake_case."""
    return record[name] if name in record else record.get(re.sub("(?=[A-Z])", "_", name).lower())


def _id(value: Any, size: int) -> str:
    """In hex. Protobuf's own JSON mapping gives base64."""
    text = string(value)
    with suppress(ValueError):
        data = bytes.fromhex(text) if len(text) == size * 2 else base64.b64decode(text, validate=True)
        return data.hex() if len(data) == size and any(data) else ""
    return ""


def _attributes(holder: dict[str, Any], key: str = "attributes", depth: int = 0) -> dict[str, Any]:
    return {string(each.get("key")): _value(each.get("value"), depth) for each in objects(holder.get(key))}


def _value(value: Any, depth: int) -> Any:
    kind, inner = next(iter(obj(value).items()), ("", None))
    if depth > _MAX_DEPTH:
        return None
    if kind.startswith("array"):
        return [_value(each, depth + 1) for each in objects(obj(inner).get("values"))]
    return _attributes(obj(inner), "values", depth + 1) if kind.startswith("kvlist") else inner
