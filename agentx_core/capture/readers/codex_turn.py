"""One Codex task, built up from the records that follow its prompt."""

from dataclasses import dataclass, field
from typing import Any

from agentx_core.capture.readers.base import Bookmark
from agentx_core.capture.readers.codex_steps import Ended, ended_in, outcome_of
from agentx_core.capture.untyped import obj, parsed, string, text_of
from agentx_core.capture.values import MAX_CALLS, MAX_STEP_CHARS, add_call, brief, clean, joined, label
from agentx_models.conversations import Call, Work

CALLS = ("function_call", "custom_tool_call", "local_shell_call")
REPLIES = ("agent_message", "AgentMessage")


@dataclass
class Turn:
    work: Work
    bookmark: Bookmark
    _calls: dict[str, Call] = field(default_factory=dict)
    _waiting: Call | None = None
    """The call that waits for its output, within which commands may run."""
    _last_reply: str = ""

    def grew(self, at: int | None) -> None:
        self.work.size += 1
        self.work.ended_at = at or self.work.ended_at

    def take_event(self, event: dict[str, Any], at: int | None, marks_turns: bool) -> None:
        """Old versions do not mark a turn's end, so there each reply may be it."""
        kind, work = event.get("type"), self.work
        if kind in REPLIES:
            if not self._reply(text_of(event.get("message") or event.get("content"))):
                return
            work.status = "in-flight" if marks_turns else "ok"
        elif ended := ended_in(event):
            self._step(string(event.get("id") or event.get("call_id")), ended, at)
        elif kind in ("task_complete", "turn_complete"):
            work.size += self._reply(string(event.get("last_agent_message")))
            if error := obj(event.get("error")):
                self._fail(error)
            work.status = "error" if work.error else "ok"
        elif kind == "turn_aborted":
            work.status = "canceled"
            work.interrupts += 1
        elif kind == "error":
            self._fail(event)
        else:
            return
        self.grew(at)

    def take_item(self, item: dict[str, Any], at: int | None) -> None:
        kind, id, work = item.get("type"), string(item.get("call_id")), self.work
        if kind in CALLS and len(self._calls) < MAX_CALLS:
            given = parsed(item.get("arguments") or item.get("input") or item.get("action"))
            self._calls[id] = self._waiting = add_call(work, item.get("name", "shell"), given, at)
            work.status = "in-flight"
            self.grew(at)
        elif string(kind).endswith("_call_output") and id in self._calls:
            call, self._waiting = self._calls[id], None
            status, text = outcome_of(item.get("output"))
            if call.result is not None and text.startswith("Script failed") and work.calls[-1].status == "ok":
                call = add_call(work, "exec", None, at)  # The script failed after what it ran.
            if call.result is None:
                call.status, call.result, call.ended_at = status, brief(text), at
            self.grew(at)

    def _reply(self, text: str) -> bool:
        """Whether it is new."""
        if is_new := bool(text.strip()) and text != self._last_reply:
            self._last_reply, work = text, self.work
            work.said[0].reply, work.error = joined(work.said[0].reply, clean(text)), None
            work.replies = work.replies if work.tokens else work.replies + 1
        return is_new

    def _fail(self, error: dict[str, Any]) -> None:
        """An `error` event may be repeated when the turn ends."""
        text = clean(string(error.get("message")), MAX_STEP_CHARS) or "The turn failed."
        self.work.api_errors += text != self.work.error
        self.work.status, self.work.error = "error", text

    def _step(self, id: str, ended: Ended, at: int | None) -> None:
        """What ran is a step. The first one within a call takes that call's place."""
        call, waiting = self._calls.get(id), self._waiting
        if call is None and waiting and waiting.result is None:
            if waiting.tool == "exec":
                call, waiting.tool, waiting.input = waiting, ended.tool, brief(ended.input)
            elif ended.tool == "exec_command":
                call, waiting.input = waiting, brief(ended.input)
        call = call or add_call(self.work, ended.tool, ended.input, at)
        if ended.tool.startswith("mcp__"):
            call.tool = label(ended.tool)  # The call itself may name the tool without its server.
        call.status, call.result, call.ended_at = ended.status, brief(ended.text), at
