"""Lists of chat messages. A task is a whole conversation, since a reward or a status is about all of it."""

import json
from typing import Any, cast, get_args

from agentx_core.capture.origin import Origin
from agentx_core.capture.readers.base import Bookmark, Reader
from agentx_core.capture.records import MAX_LINE_BYTES, Place
from agentx_core.capture.untyped import amount, epoch_ms, obj, objects, parsed, real, string, text_of
from agentx_core.capture.values import (
    MAX_STEP_CHARS,
    add_call,
    brief,
    clean,
    digest,
    joined,
    label,
    status_of_text,
)
from agentx_core.errors import AgentxError
from agentx_models.conversations import Call, Said, Tokens, Work
from agentx_models.traces import LaterPrompt, TaskStatus

_PARTS = {"content", "parts", "tool_calls", "function_call"}
_ROLES = {
    **dict.fromkeys(("system", "developer"), "system"),
    **dict.fromkeys(("user", "human"), "user"),
    **dict.fromkeys(("assistant", "ai", "model", "agent", "bot"), "assistant"),
    **dict.fromkeys(("tool", "function"), "tool"),
}
_STATUS_NAMES = {
    **dict.fromkeys(("success", "succeeded", "completed"), "ok"),
    **dict.fromkeys(("failed", "failure"), "error"),
    **{status: status for status in get_args(TaskStatus)},
    "cancelled": "canceled",
}


class ChatReader(Reader):
    source = "chat"

    def __init__(self, origin: Origin, state: Any = None) -> None:
        super().__init__(origin)
        self._loose: list[dict[str, Any]] = []
        """The messages of a file that has one on each line."""
        self._loose_chars = 0
        self._line, self._on_line = -1, 0

    @staticmethod
    def recognises(record: Any) -> bool:
        messages = record if isinstance(record, list) else obj(record).get("messages", [record])
        return any(string(each.get("role")) and each.keys() & _PARTS for each in objects(messages))

    def feed(self, record: Any, place: Place) -> None:
        if isinstance(record, dict) and "messages" not in record:
            self._loose.append(record)
            self._loose_chars += len(_text(record))
            if self._loose_chars > MAX_LINE_BYTES:
                raise AgentxError(
                    f"Its one conversation is over the limit of {MAX_LINE_BYTES:,} bytes.", "Split it."
                )
            return
        self._line, self._on_line = place.lines, self._on_line + 1 if place.lines == self._line else 0
        wrapper = {"messages": record} if isinstance(record, list) else record
        self.done.append(self._conversation(wrapper, (self._line, self._on_line)))

    def take(self, at_end: bool) -> list[Work]:
        if at_end and self._loose:
            self.done.append(self._conversation({"messages": self._loose}, (-1, 0)))
        return super().take(at_end)

    def bookmark(self, here: Place) -> Bookmark:
        return Bookmark(Place() if self._loose else here)

    def _conversation(self, wrapper: dict[str, Any], spot: tuple[int, int]) -> Work:
        def field(*names: str) -> Any:
            return next((wrapper[name] for name in names if wrapper.get(name) is not None), None)

        origin, messages = self.origin, objects(wrapper["messages"])
        agent = origin.agent_of(field("agent", "agent_id", "agentId"))
        session = label(field("session_id", "sessionId", "session", "conversation_id"))
        work = Work("", self.source, agent, session, origin.channel_of("file", field("channel")))
        _fill(work, messages)
        if strangers := sum(_role(each) is None for each in messages):
            self.left_out["message", "whose role is not system, user, assistant or tool"] += strangers
        work.id = digest(self.source, agent, session, work.message) if session else ""
        work.id = work.id or self._known_by_content(agent, wrapper, spot)
        work.session, work.private = session or work.id, origin.is_private(work.channel)
        work.model, work.size = label(field("model")) or None, len(messages)
        work.reward = real(field("reward"))
        work.error = clean(string(field("error")), MAX_STEP_CHARS) or None
        status = _STATUS_NAMES.get(
            string(field("status")).strip().lower(), "error" if work.error else "unknown"
        )
        work.status, work.tokens = cast(TaskStatus, status), _tokens(obj(field("usage")))
        work.started_at = epoch_ms(field("started_at", "startedAt", "timestamp", "created_at"))
        if work.started_at and (duration := amount(field("duration_ms", "durationMs"))):
            work.ended_at = work.started_at + duration
        if isinstance(lessons := field("lessons"), list):
            work.lessons = tuple(filter(None, map(label, lessons)))
        return work

    def _known_by_content(self, agent: str, wrapper: dict[str, Any], spot: tuple[int, int]) -> str:
        """With no session id: the same as any exact copy, or as a start of it that stood in its place."""
        chain, places = "", list[tuple[object, ...]]()
        for message in objects(wrapper["messages"]):
            chain = digest(chain, _text(message))
            places += [("chat", agent, name, spot, chain) for name in reversed(self.origin.path_names)]
        ledger = self.origin.ledger
        whole = digest(self.source, agent, chain, _text({**wrapper, "messages": None}))
        earlier = next(filter(None, (ledger.get(*place) for place in reversed(places))), whole)
        id: str = ledger.first([("chat", whole)], earlier)
        ledger.put(places[-1], id)
        return id


def _role(message: dict[str, Any]) -> str | None:
    return _ROLES.get(string(message.get("role")).strip().lower())


def _text(value: Any) -> str:
    return json.dumps(value, sort_keys=True)


def _tokens(usage: dict[str, Any]) -> Tokens | None:
    given = amount(usage.get("input_tokens") or usage.get("prompt_tokens"))
    # OpenAI counts the cached tokens within the input, and Anthropic beside it.
    within = obj(usage.get("prompt_tokens_details") or usage.get("input_tokens_details"))
    read = min(amount(within.get("cached_tokens")), given)
    written = min(amount(within.get("cache_write_tokens")), given - read)
    tokens = Tokens(
        given - read - written,
        amount(usage.get("output_tokens") or usage.get("completion_tokens")),
        read or amount(usage.get("cache_read_input_tokens")),
        written or amount(usage.get("cache_creation_input_tokens")),
    )
    return tokens if any(tokens) else None


def _fill(work: Work, messages: list[dict[str, Any]]) -> None:
    # Ids repeat, so a result belongs to the nearest earlier call that has its id.
    calls: dict[str, Call] = {}
    said, work.later_prompts = Said(), []
    for message in messages:
        role, content = _role(message), message.get("content") or message.get("parts")
        if role == "tool":
            _answer(work, calls, message.get("tool_call_id"), message)
        elif role == "user":
            results = [block for block in objects(content) if block.get("type") == "tool_result"]
            for block in results:
                _answer(work, calls, block.get("tool_use_id"), block)
            if (text := clean(text_of(content))) or not results:
                if text and work.message:
                    work.later_prompts.append(LaterPrompt(text=text, preceding_step_count=len(work.calls)))
                said = Said() if said.reply else said
                said.user, work.message = joined(said.user, text), work.message or text
                work.prompts += 1
        elif role == "assistant":
            work.replies += 1
            if text := clean(text_of(content)):
                work.said += [] if said.reply else [said]
                said.reply = joined(said.reply, text)
            uses = [block for block in objects(content) if block.get("type") == "tool_use"]
            for use in (*objects(message.get("tool_calls")), *objects([message.get("function_call")]), *uses):
                function = obj(use.get("function")) or use
                given = parsed(function.get("arguments", function.get("input")))
                call = add_call(work, function.get("name"), given)
                calls[str(use.get("id"))] = call


def _answer(work: Work, calls: dict[str, Call], id: Any, result: dict[str, Any]) -> None:
    call = calls.get(str(id)) if id else None
    if call is None or call.result is not None:
        name = result.get("name")
        waiting = [each for each in work.calls[-50:] if each.result is None and name in (None, each.tool)]
        if not waiting:
            return
        call = waiting[-1] if name else waiting[0]
    content = result.get("content")
    is_data = isinstance(content, dict) or (isinstance(content, list) and not text_of(content))
    call.result = brief(parsed(content) if is_data else text_of(content)) or ""
    flag = result.get("is_error", True if result.get("status") == "error" else None)
    call.status = status_of_text(call.result) if flag is None else "error" if flag else "ok"
