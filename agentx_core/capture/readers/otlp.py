"""OpenTelemetry's GenAI spans. A task is a trace, built again whenever one of its spans comes."""

import json
from typing import Any

from agentx_core.capture.origin import Origin
from agentx_core.capture.readers.base import Reader
from agentx_core.capture.readers.spans import Span, spans_in
from agentx_core.capture.records import Place
from agentx_core.capture.untyped import obj
from agentx_core.capture.values import MAX_CALLS, digest
from agentx_models.conversations import Call, Said, Tokens, Work
from agentx_models.traces import StepStatus, TaskStatus

MAX_SPANS = 50_000
NO_ID = "span", "without a valid trace id and span id"
TOO_MANY = "trace", f"in part (it has over {MAX_SPANS:,} spans)"


class OtlpReader(Reader):
    source = "otlp"

    def __init__(self, origin: Origin, state: Any = None) -> None:
        super().__init__(origin)
        self._touched: dict[str, str] = {}

    @staticmethod
    def recognises(record: Any) -> bool:
        return "resourceSpans" in obj(record) or "resource_spans" in obj(record)

    def feed(self, record: Any, place: Place) -> None:
        self.add(record)

    def add(self, request: Any) -> None:
        rows = []
        for found in spans_in(request):
            if found is None:
                self.left_out[NO_ID] += 1
                continue
            trace, span = found
            # An agent's spans are kept apart, so that it cannot add to the trace of another.
            id = digest(self.source, self.origin.agent or "", trace)
            self._touched[id] = trace
            rows.append((id, span.id, json.dumps(vars(span))))
        self.origin.ledger.keep_spans(rows)

    def take(self, at_end: bool) -> list[Work]:
        touched, self._touched = self._touched, {}
        for id, trace in touched.items():
            kept = self.origin.ledger.spans(id, MAX_SPANS + 1)
            if len(kept) > MAX_SPANS:
                self.left_out[TOO_MANY] += 1
            spans = [Span(**json.loads(text)) for text in kept[:MAX_SPANS]]
            if any(span.kind for span in spans):
                self.done.append(self._work(id, trace, sorted(spans, key=lambda span: span.start or 0)))
        return super().take(at_end)

    def _work(self, id: str, trace: str, spans: list[Span]) -> Work:
        order = _parents_first(spans)
        agents_above: dict[str, int] = {}
        for span in order:
            agents_above[span.id] = agents_above.get(span.parent, 0) + (span.kind == "agent")
        models = [span for span in spans if span.kind == "model"]
        tops = [span for span in spans if span.kind == "agent" and agents_above[span.id] == 1]
        # What a subagent was asked, an agent wrote.
        speakers = [*tops, *(span for span in models if agents_above[span.id] <= 1)]
        named = (span.name for span in (*tops, *spans) if span.kind == "agent" and span.name)
        agent = self.origin.agent_of(next(named, None), spans[0].service)
        session = next((span.session for span in (*tops, *spans) if span.session), trace)
        channel = self.origin.channel_of(self.source, *(span.channel for span in spans if span.channel))
        work = Work(id, self.source, agent, session, channel, size=len(spans), tokens=_tokens(order))
        work.message = next((span.input for span in speakers if span.input), "")
        replies = (span.output for span in (*reversed(tops), *reversed(speakers)) if span.output)
        work.said, work.prompts = [Said(work.message, next(replies, ""))], 1
        work.model = next((span.name for span in models if span.name), None)
        work.api_errors = sum(span.error is not None for span in models)
        work.replies = len(models) - work.api_errors
        work.calls = [_call(span) for span in spans if span.kind == "tool"][:MAX_CALLS]
        work.started_at = min((span.start for span in spans if span.kind and span.start), default=None)
        work.ended_at = max((span.end for span in spans if span.kind and span.end), default=None)
        if any(span.is_entry for span in spans) or any(span.session for span in tops):
            work.status, work.error = _outcome(tops or models)
        # It is one task whether the caller or the spans name its agent. Spans may do so only with their root.
        name, ledger = ("trace", agent, trace), self.origin.ledger
        if self.origin.agent or work.status != "in-flight":
            work.id = ledger.first([name], id)
        else:
            work.id = ledger.get(*name) or id
        return work


def _outcome(spans: list[Span]) -> tuple[TaskStatus, str | None]:
    if not spans:
        return "unknown", None
    if (error := spans[-1].error) is None:
        return "ok", None
    return "timeout" if "timeout" in error.partition(":")[0].lower() else "error", error


def _parents_first(spans: list[Span]) -> list[Span]:
    """Spans that are each other's parents come last."""
    ids, children = {span.id for span in spans}, dict[str, list[Span]]()
    for span in spans:
        children.setdefault(span.parent if span.parent in ids else "", []).append(span)
    order = children.pop("", [])
    for span in order:
        order += children.pop(span.id, [])
    return [*order, *(span for rest in children.values() for span in rest)]


def _tokens(order: list[Span]) -> Tokens | None:
    """A span's usage may repeat that of the spans under it, so the larger of the two counts."""
    ids, under = {span.id for span in order}, dict[str, Tokens]()
    for span in reversed(order):
        counted = max(under.pop(span.id, Tokens()), Tokens(*span.tokens or ()), key=sum)
        parent = span.parent if span.parent in ids else ""
        under[parent] = counted.plus(under.get(parent, Tokens()))
    return total if any(total := under.get("", Tokens())) else None


def _call(span: Span) -> Call:
    result = span.output if span.error is None else span.error or span.output
    status: StepStatus = "ok" if span.error is None else "error"
    return Call(span.name or "unknown", span.input, status, result, span.start, span.end)
