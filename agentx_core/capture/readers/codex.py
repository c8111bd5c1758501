"""Codex's rollouts."""

from dataclasses import asdict, dataclass
from typing import Any

from agentx_core.capture.origin import Origin
from agentx_core.capture.readers.base import Bookmark, LogReader
from agentx_core.capture.readers.codex_turn import CALLS, REPLIES, Turn
from agentx_core.capture.records import Place
from agentx_core.capture.untyped import amount, epoch_ms, obj, string, text_of
from agentx_core.capture.values import clean, digest, joined, label
from agentx_models.conversations import Said, Tokens, Work

_TYPES = ("session_meta", "turn_context", "response_item", "event_msg", "compacted")
# In an editor, the open tabs and the selection come before this line.
_REQUEST = "## My request for Codex:"
_USAGE = ("input", "output", "cached_input", "cache_write_input")
_REPLAY_MS, _REPLAY_GAP_MS = 1000, 100


@dataclass
class _Thread:
    """What the lines so far have said that later ones depend on."""

    id: str = ""
    session: str = ""
    by_agent: bool = False
    model: str | None = None
    began: int = 0
    replay_until: int = 0
    """A fork opens with a copy of its parent, written in one burst and dated then."""
    marks_turns: bool = False
    totals: list[int] | None = None
    goal: str = ""
    """A digest of the objective, which each change of the goal's state repeats."""


class CodexReader(LogReader):
    source = "codex"

    def __init__(self, origin: Origin, state: Any = None) -> None:
        super().__init__(origin)
        self._thread = _Thread(**state) if state else _Thread()
        self._turn: Turn | None = None
        self._announced: Bookmark | None = None
        """Where a turn began that has shown neither a prompt nor work yet."""

    @staticmethod
    def recognises(record: Any) -> bool:
        return obj(record).get("type") in _TYPES and isinstance(record.get("payload"), dict)

    def feed(self, record: Any, place: Place) -> None:
        kind, payload = obj(record).get("type"), obj(obj(record).get("payload"))
        at, thread = epoch_ms(obj(record).get("timestamp")), self._thread
        if at and at <= thread.replay_until:
            thread.replay_until = max(thread.replay_until, at + _REPLAY_GAP_MS)
        if kind == "session_meta":
            self._meta(payload, at or 0)
        elif kind == "turn_context":
            thread.model = label(payload.get("model")) or thread.model
        elif kind == "compacted":
            if (text := clean(string(payload.get("message")))) and not (thread.by_agent or self._is_copy(at)):
                self.finish_as_summary(self._work(text, at), text)
        elif kind == "event_msg":
            self._event(payload, at, place)
        elif kind == "response_item":
            if payload.get("type") in CALLS:
                self._begin_work(at)
            if self._turn:
                self._turn.take_item(payload, at)

    def take(self, at_end: bool) -> list[Work]:
        last = [self._turn.work] if at_end and self._turn else []
        return [*super().take(at_end), *(work for work in last if not self._is_copy(work.ended_at))]

    def bookmark(self, here: Place) -> Bookmark:
        return self._turn.bookmark if self._turn else self._announced or self._mark(here)

    def _mark(self, place: Place) -> Bookmark:
        return Bookmark(place, asdict(self._thread))

    def _is_copy(self, at: int | None) -> bool:
        return at is not None and at <= self._thread.replay_until

    def _meta(self, payload: dict[str, Any], at: int) -> None:
        thread, id = self._thread, label(payload.get("id"))
        if not thread.id:
            source = obj(payload.get("source"))
            spawner = source.get("subagent") or source.get("internal")
            parent = obj(obj(spawner).get("thread_spawn")).get("parent_thread_id")
            thread.id, thread.session = id, label(parent) or id
            thread.by_agent, thread.began = bool(spawner), at
        if payload.get("forked_from_id") or id != thread.id:
            thread.replay_until = max(thread.replay_until, thread.began + _REPLAY_MS)

    def _event(self, payload: dict[str, Any], at: int | None, place: Place) -> None:
        item = obj(payload.get("item")) if payload.get("type") == "item_completed" else payload
        kind = item.get("type")
        if kind in ("task_started", "turn_started"):
            self._announced, self._thread.marks_turns = self._mark(place), True
        elif kind in ("user_message", "UserMessage"):
            self._prompt(text_of(item.get("message") or item.get("content")), at, place)
        elif kind == "thread_goal_updated":
            self._goal(obj(item.get("goal")), at, place)
        elif kind == "token_count":
            self._count(obj(item.get("info")), at)
        else:
            if kind in REPLIES:
                self._begin_work(at)
            if self._turn and not self._announced:
                self._turn.take_event(item, at, self._thread.marks_turns)

    def _prompt(self, sent: str, at: int | None, place: Place) -> None:
        turn, text = self._turn, clean(sent.rpartition(_REQUEST)[2])
        if turn and turn.work.status == "in-flight":
            said = turn.work.said[0]
            if text == said.user and not turn.work.size:
                self._announced = None
                return
            if self._thread.marks_turns and not self._announced and not self._is_copy(turn.work.ended_at):
                said.user = joined(said.user, text)  # Typed while it worked.
                turn.grew(at)
                return
        self._start(self._work(clean(sent), at), text, self._mark(place)).prompts = 1

    def _goal(self, goal: dict[str, Any], at: int | None, place: Place) -> None:
        """`/goal` writes no prompt. A goal that is set during a turn may be the model's own words."""
        turn, objective = self._turn, string(goal.get("objective"))
        is_idle = turn is None or turn.work.status != "in-flight"
        if objective and goal.get("status") == "active" and digest(objective) != self._thread.goal:
            if is_idle and not self._is_stored_beyond_here():
                self._prompt(objective, at, place)
            self._thread.goal = digest(objective)

    def _is_stored_beyond_here(self) -> bool:
        """Whether the last task, as stored, has what follows too. A new task would count that twice."""
        if self._turn is None:
            return False
        known = self.origin.ledger.task(self._turn.work.id)
        return known is not None and known.size > self._turn.work.size

    def _begin_work(self, at: int | None) -> None:
        """A turn with no prompt carries the last task on. A subagent may have none to carry on."""
        if self._announced and (self._turn is None or self._is_copy(self._turn.work.ended_at)):
            self._start(self._work("", at), "", self._announced)
        self._announced = None

    def _start(self, work: Work, text: str, bookmark: Bookmark) -> Work:
        turn, thread = self._turn, self._thread
        if turn and not self._is_copy(turn.work.ended_at):
            self.finish(turn.work)
        work.kind, work.model = "subagent" if thread.by_agent else "task", thread.model
        work.message, work.said = text, [Said(text)]
        self._turn, self._announced = Turn(work, bookmark), None
        return work

    def _count(self, info: dict[str, Any], at: int | None) -> None:
        if not any(total := _tokens(info.get("total_token_usage"))):
            return
        before, self._thread.totals = self._thread.totals, list(total)
        if before is None or sum(total) < sum(before):
            # The total may have been carried over from another thread, or begun again.
            added = last if any(last := _tokens(info.get("last_token_usage"))) else total
        else:
            added = total.minus(Tokens(*before))
        if any(added) and (turn := self._turn):
            turn.work.replies = turn.work.replies + 1 if turn.work.tokens else 1
            turn.work.tokens = added.plus(turn.work.tokens or Tokens())
            turn.grew(at)

    def _work(self, text: str, at: int | None) -> Work:
        origin, thread = self.origin, self._thread
        session = self.session_named(thread.session)
        agent = origin.agent_of_session(self.source, session)
        id = digest(self.source, agent, thread.id or session, at, text)
        return self.new_work(id, agent, session, at)


def _tokens(usage: Any) -> Tokens:
    given, output, read, written = (amount(obj(usage).get(f"{name}_tokens")) for name in _USAGE)
    return Tokens(max(given - read - written, 0), output, read, written)
