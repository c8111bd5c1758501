"""Grouping the failures in a stream of tasks, by agent, tool and kind of error."""

from dataclasses import dataclass, field

from agentx_core.lessons.error_classes import agentx_class
from agentx_core.lessons.messages import telling_line
from agentx_core.lessons.recovery import Watch
from agentx_core.lessons.requests import REQUEST_CHARS, is_reply
from agentx_core.lessons.signatures import Failure, failures_of, message_of
from agentx_core.lessons.stamping import NO_TOOL, failure_subject
from agentx_models.traces import Step, TaskTrace

_EXAMINED_SESSIONS = 50
_CARRIED = 10


@dataclass
class Sighting:
    """A failure within one session."""

    task_id: str
    line: str
    request: str
    solved: bool | None
    watch: Watch | None = None
    in_vain: int = 0
    """How often the very same call was made again, and failed again."""


@dataclass
class FailureGroup:
    agent: str
    tool: str
    status: str
    error_class: str
    sessions: set[str] = field(default_factory=set)
    tasks: set[str] = field(default_factory=set)
    errors: int = 0
    last_at: int = 0
    sightings: dict[str, Sighting] = field(default_factory=dict)
    """Of the latest sessions."""
    aliases: set[str] = field(default_factory=set)
    """What AgentX's stamps call it, where AgentX draws its classes differently."""

    @property
    def subject(self) -> str:
        return failure_subject(self.agent, self.tool, self.status, self.error_class)

    @property
    def recovered(self) -> list[Sighting]:
        return [each for each in self.sightings.values() if each.watch and each.watch.fix]


class FailureLog:
    def __init__(self) -> None:
        self.failed_tasks = 0
        self._groups: dict[tuple[str, str, str, str], FailureGroup] = {}
        self._watches: dict[tuple[str, str], list[Watch]] = {}
        self._requests: dict[tuple[str, str], str] = {}

    def add(self, task: TaskTrace) -> None:
        """Give the tasks of a session in their order."""
        session = (task.agent_id, task.session_id)
        if not is_reply(task.message):
            self._requests[session] = task.message[:REQUEST_CHARS]
        failures = {failure.seq: failure for failure in failures_of(task)}
        self.failed_tasks += bool(failures)
        watches = self._watches.pop(session, [])
        for step in task.steps if failures or watches else ():
            for watch in watches:
                watch.see(step, task.task_id)
            watches = [watch for watch in watches if not watch.is_over]
            if step.seq in failures:
                watches += self._note(task, failures[step.seq], step)
        if None in failures:
            watches += self._note(task, failures[None], None)
        if watches:
            self._watches[session] = watches

    def recurring(self, min_sessions: int) -> list[FailureGroup]:
        """The most widespread first."""
        found = [group for group in self._groups.values() if len(group.sessions) >= min_sessions]
        return sorted(found, key=lambda g: (-len(g.sessions), -g.errors, g.agent, g.tool, g.error_class))

    def _note(self, task: TaskTrace, failure: Failure, step: Step | None) -> list[Watch]:
        """Count it, and return the watch on what follows, unless the session has shown a fix already."""
        key = (task.agent_id, failure.tool, failure.status, failure.error_class)
        group = self._groups.get(key) or self._groups.setdefault(key, FailureGroup(*key))
        message = message_of(step) if step else task.error or ""
        group.sessions.add(task.session_id)
        group.tasks.add(task.task_id)
        group.errors += 1
        group.last_at = max(group.last_at, task.started_at)
        if task.source == "agentx" and task.status in ("error", "timeout"):
            group.aliases.add(
                failure_subject(task.agent_id, failure.tool, task.status, agentx_class(message))
            )
        request = self._requests.get((task.agent_id, task.session_id), "")
        first = Sighting(task.task_id, telling_line(message), request, task.success)
        seen = group.sightings.setdefault(task.session_id, first)
        if len(group.sightings) > _EXAMINED_SESSIONS:
            del group.sightings[next(iter(group.sightings))]
        if failure.tool == NO_TOOL or (seen.watch and seen.watch.fix and seen.watch.fix.is_retry):
            return []
        failed = step or task.steps[-1]
        earlier, seen.watch = seen.watch, Watch(failed, task.task_id)
        if earlier:
            seen.in_vain += bool(failed.input) and failed.input == earlier.failed.input
            # A look-up stays useful after a second failure. A command that did not help was no fix.
            seen.watch.since = [move for move in earlier.since if not move.command][-_CARRIED:]
        return [seen.watch]
