"""Claude Code's transcripts."""

import os
import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from agentx_core.capture.origin import Origin
from agentx_core.capture.readers.base import Bookmark, LogReader
from agentx_core.capture.records import Place
from agentx_core.capture.untyped import amount, epoch_ms, obj, objects, string, text_of
from agentx_core.capture.values import (
    MAX_CALLS,
    MAX_STEP_CHARS,
    add_call,
    brief,
    clean,
    digest,
    joined,
    label,
)
from agentx_models.conversations import Call, Said, Tokens, Work
from agentx_models.traces import StepStatus

_USAGE = ("input_tokens", "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")
_OWN_TYPES = ("file-history-snapshot", "queue-operation")
_INTERRUPT = "[Request interrupted by user"
_NOT_A_PROMPT = re.compile(
    r"<(?:command-|local-command-|bash-(?:input|std)|task-notification|teammate-message|user-prompt-submit-hook)"
)
# Programs and other sessions also speak in user lines.
_NOT_A_PERSON = ("task-notification", "peer", "channel", "coordinator", "auto-continuation")
_ADDED = re.compile(r"<(system-reminder|ide_[a-z_]+)>.*?(?:</\1>|\Z)", re.DOTALL)
_COMMAND = re.compile(r"<command-(?:name|args)>([^<]*)")
_DENIED = re.compile(
    r"\s*(?:<tool_use_error>)?(?:The user doesn.t want to|Permission (?:to use|for this)"
    r"|User (?:rejected|denied)|Claude requested permissions|This command requires approval"
    r"|Tool use was rejected)"
)
_STOPPED = re.compile(r"\s*(?:Exit code \d+\s+)?(?:\[Request interrupted by user|Interrupted by user)")
_TIME = re.compile(rb'"timestamp":\s*"([^"]{10,40})"')
_TAIL_BYTES = 1_000_000


@dataclass
class _Turn:
    work: Work
    place: Place
    usage: dict[str, Tokens | None] = field(default_factory=dict)
    """By reply. None for one that belongs to another task."""
    calls: dict[str, Call] = field(default_factory=dict)
    texts: set[str] = field(default_factory=set)

    def is_new(self, *parts: object) -> bool:
        known = len(self.texts)
        self.texts.add(digest(*parts))
        return len(self.texts) > known

    def grew(self, at: int | None) -> None:
        self.work.size += 1
        self.work.ended_at = max(filter(None, (at, self.work.ended_at)), default=None)


class ClaudeCodeReader(LogReader):
    source = "claude-code"

    def __init__(self, origin: Origin, state: Any = None) -> None:
        super().__init__(origin)
        self._open: dict[str, _Turn] = {}
        """By subagent. The person's own turn is under the empty name."""
        self._command: tuple[dict[str, Any], str, Place] | None = None
        """A slash command, which is a prompt only if the model then works on it."""

    @staticmethod
    def recognises(record: Any) -> bool:
        record = obj(record)
        is_message = "message" in record and record.get("type") in ("user", "assistant")
        is_marked = "leafUuid" in record or ("sessionId" in record and "type" in record)
        return is_message or is_marked or record.get("type") in _OWN_TYPES

    def feed(self, record: Any, place: Place) -> None:
        record = obj(record)
        lane = (string(record.get("agentId")) or "subagent") if record.get("isSidechain") else ""
        kind, attachment = record.get("type"), obj(record.get("attachment"))
        if kind == "user":
            self._user(record, lane, place)
        elif kind == "assistant":
            self._assistant(record, lane, place)
        elif attachment.get("type") == "queued_command" and (turn := self._open.get(lane)):
            text = _typed(attachment.get("prompt"))
            is_typed = text and not _NOT_A_PROMPT.match(text) and _is_a_persons(attachment)
            if is_typed and turn.is_new(record.get("timestamp"), text):
                turn.work.said[0].user = joined(turn.work.said[0].user, clean(text))
                turn.grew(epoch_ms(record.get("timestamp")))

    def take(self, at_end: bool) -> list[Work]:
        return [*super().take(at_end), *(turn.work for turn in self._open.values() if at_end)]

    def bookmark(self, here: Place) -> Bookmark:
        waiting = [self._command[2]] if self._command else []
        return Bookmark(min([here, *waiting, *(turn.place for turn in self._open.values())]))

    def _user(self, record: dict[str, Any], lane: str, place: Place) -> None:
        content, turn = obj(record.get("message")).get("content"), self._open.get(lane)
        at, text = epoch_ms(record.get("timestamp")), _typed(content)
        results = [block for block in objects(content) if block.get("type") == "tool_result"]
        for block in results:
            if turn and (call := turn.calls.get(string(block.get("tool_use_id")))) and call.result is None:
                result = text_of(block.get("content"))
                call.status = _status(result, record) if block.get("is_error") else "ok"
                call.result, call.ended_at = brief(_ADDED.sub("", result)), at
                turn.grew(at)
        if text.startswith(_INTERRUPT):
            if turn and turn.is_new(at, text):
                turn.work.status, turn.work.error = "canceled", None
                turn.work.interrupts += 1
                turn.grew(at)
        elif record.get("isCompactSummary"):
            if not lane:
                self.finish_as_summary(self._work(record, text, at), clean(text))
        elif results or record.get("isMeta") or not (lane or self._may_be_a_prompt(record, text, at)):
            return
        elif _NOT_A_PROMPT.match(text):
            if not lane:
                command = " ".join(_COMMAND.findall(text)).strip() if text.startswith("<command-") else ""
                self._command = (record, command, place) if command else None
        elif text or any(block.get("type") in ("image", "document") for block in objects(content)):
            self._start(record, text, lane, place).work.prompts = 1

    def _may_be_a_prompt(self, record: dict[str, Any], text: str, at: int | None) -> bool:
        """A stored task keeps its first line, whoever wrote that, or the task would double."""
        if _is_a_persons(record):
            return True
        agent = self.origin.agent_of_session(self.source, self.session_named(record.get("sessionId")))
        return self.origin.ledger.get("uuid", agent, record.get("uuid"), at, text) is not None

    def _assistant(self, record: dict[str, Any], lane: str, place: Place) -> None:
        if self._command and not lane:
            self._start(*self._command[:2], lane, self._command[2]).work.prompts = 1
        message, at = obj(record.get("message")), epoch_ms(record.get("timestamp"))
        content, failed = message.get("content"), record.get("isApiErrorMessage")
        if message.get("model") == "<synthetic>" and not failed:
            return
        turn = self._open.get(lane) or self._start(record, "", lane, place)
        work, id = turn.work, str(message.get("id") or record.get("uuid") or place.lines)
        if id not in turn.usage:
            # A subagent's file or a resumed one can repeat a reply.
            names = [
                ("reply", work.agent, work.session, id),
                ("line", work.agent, record.get("uuid"), at, id),
            ]
            ours = self.origin.ledger.first(names if at else names[:1], work.id) == work.id
            turn.usage[id] = Tokens() if ours else None
            work.api_errors += bool(ours and failed)
            work.replies += bool(ours and not failed)
        if (counted := turn.usage[id]) is None:
            return
        if failed:
            work.status, work.error = "error", clean(text_of(content), MAX_STEP_CHARS)
            turn.grew(at)
            return
        usage = Tokens(*(amount(obj(message.get("usage")).get(key)) for key in _USAGE))
        if sum(usage) > sum(counted):
            work.tokens, turn.usage[id] = (work.tokens or Tokens()).minus(counted).plus(usage), usage
        work.model = work.model or label(message.get("model")) or None
        self._blocks(turn, id, message, at)

    def _blocks(self, turn: _Turn, id: str, message: dict[str, Any], at: int | None) -> None:
        work, content = turn.work, message.get("content")
        if (text := text_of(content)).strip() and turn.is_new(id, text):
            work.said[0].reply = joined(work.said[0].reply, clean(text))
            work.status, work.error = "in-flight" if message.get("stop_reason") == "tool_use" else "ok", None
            turn.grew(at)
        for block in objects(content):
            if block.get("type") == "tool_use" and (call_id := string(block.get("id"))) not in turn.calls:
                if len(turn.calls) < MAX_CALLS:
                    turn.calls[call_id] = add_call(work, block.get("name"), block.get("input"), at)
                work.status, work.error = "in-flight", None
                turn.grew(at)

    def _start(self, record: dict[str, Any], text: str, lane: str, place: Place) -> _Turn:
        work = self._work(record, text, epoch_ms(record.get("timestamp")))
        self._command = self._command if lane else None
        if (turn := self._open.get(lane)) and turn.work.id == work.id:
            return turn
        for name in [name for name in self._open if name == lane or not lane]:
            self.finish(self._open.pop(name).work)
        work.kind, work.message = "subagent" if lane else "task", clean(text)
        work.said = [Said(work.message)]
        self._open[lane] = turn = _Turn(work, place)
        return turn

    def _work(self, record: dict[str, Any], text: str, at: int | None) -> Work:
        origin = self.origin
        session = self.session_named(record.get("sessionId"))
        agent = origin.agent_of_session(self.source, session)
        # A resumed session repeats a line with its uuid, and a compaction repeats it with its parent.
        names = [(key, agent, record[key], at, text) for key in ("uuid", "parentUuid") if record.get(key)]
        names = names or [("prompt", agent, session, at, text)]
        id = origin.ledger.first(names, digest(self.source, *names[0]))
        work = self.new_work(id, agent, session, at)
        if not record.get("isSidechain"):
            work.rank = origin.ledger.first([("rank", session)], self._last_time)
        return work

    @cached_property
    def _last_time(self) -> int:
        """Copied lines keep their times, so a session that resumes another shows by ending later."""
        if self.origin.path is None:
            return 0
        with self.origin.path.open("rb") as file:
            status = os.fstat(file.fileno())
            file.seek(max(status.st_size - _TAIL_BYTES, 0))
            times = _TIME.findall(file.read(_TAIL_BYTES))
        return (times and epoch_ms(max(times).decode(errors="replace"))) or int(status.st_mtime * 1000)


def _typed(content: Any) -> str:
    """A message without what the client added to it."""
    return _ADDED.sub("", text_of(content)).strip()


def _is_a_persons(message: dict[str, Any]) -> bool:
    return obj(message.get("origin")).get("kind") not in _NOT_A_PERSON


def _status(error: str, record: dict[str, Any]) -> StepStatus:
    """Newer versions mark a denial, whatever a rule or a hook said. Older ones leave only the words."""
    denial = record.get("toolDenialKind")
    if denial in ("interrupted", "cancelled") or _STOPPED.match(error):
        return "interrupted"
    return "denied" if denial or _DENIED.match(error) else "error"
