"""A job's record in `.agentx/schedules/`, and its locks.

The locks are in the folder too, so that they hold for workers on other machines. They end with their process.
"""

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from agentx_core.errors import AgentxError, Conflict
from agentx_core.files import lock_file, read_text, unwritable, write_atomic
from agentx_core.schedules.jobs import Job
from agentx_core.workspace import Workspace
from agentx_models.schedules import Attempt, JobState

_MAX_BYTES = 5_000_000
# Long enough to outlast a process that only looks whether the lock is free.
_CLAIM_SECONDS = 1


class Busy(Conflict):
    pass


def now() -> datetime:
    return datetime.now(UTC)


def schedules_dir(workspace: Workspace) -> Path:
    return workspace.state_dir() / "schedules"


class JobFile:
    def __init__(self, workspace: Workspace, job: Job) -> None:
        self._workspace = workspace
        self._name = job.name
        self.path = schedules_dir(workspace) / f"{job.name}.json"

    def read(self) -> JobState:
        """The record, in which a run whose process is gone counts as interrupted."""
        state = self._stored()
        if not any(attempt.status == "running" for attempt in state.attempts.values()):
            return state
        free = {agent: each for agent, each in state.attempts.items() if self._is_free(agent, each)}
        # Read again, since a run may have ended or begun meanwhile.
        state = self._stored()
        gone = {
            agent: attempt.model_copy(update={"status": "interrupted"})
            for agent, attempt in state.attempts.items()
            if free.get(agent) == attempt
        }
        return state.model_copy(update={"attempts": state.attempts | gone})

    def update(self, change: Callable[[JobState], dict[str, Any]]) -> JobState:
        """Set the fields that `change` gives for the record as it is stored."""
        with self._holding("record", 10, Conflict(f"Another process is writing {self.path}.", "Try again.")):
            before = self._stored()
            after = before.model_copy(update=change(before))
            if after != before:
                write_atomic(self.path, json.dumps(after.to_json(), indent=2).encode() + b"\n")
            return after

    @contextmanager
    def claim(self, agents: Iterable[str]) -> Iterator[None]:
        """Keep every other run of the job off these agents' work. Raises `Busy`."""
        busy = Busy(f"{self._name} is running already.", "See it with `agentx schedule list`.")
        with ExitStack() as locks:
            for agent in sorted(agents):
                locks.enter_context(self._holding(_lock_name(agent), _CLAIM_SECONDS, busy))
            yield

    def _stored(self) -> JobState:
        if not self.path.exists():
            return JobState()
        try:
            return JobState.model_validate(json.loads(read_text(self.path, _MAX_BYTES)))
        except (ValueError, ValidationError, RecursionError):
            raise AgentxError(
                f"{self.path} is damaged, or was written by a newer release, so the job does not run.",
                "Delete it, which forgets only the job's last result and whether it is paused.",
            ) from None

    def _is_free(self, agent: str, attempt: Attempt) -> bool:
        if attempt.status != "running":
            return False
        try:
            with self._holding(_lock_name(agent), 0, Busy("")):
                return True
        except AgentxError:
            return False

    @contextmanager
    def _holding(self, name: str, seconds: float, taken: Conflict) -> Iterator[None]:
        try:
            self._workspace.make_own_dir(self.path.parent)
        except OSError as error:
            raise unwritable(self.path.parent, error) from None
        with lock_file(self.path.parent / "locks" / f"{self._name}.{name}", seconds, taken):
            yield


def _lock_name(agent: str) -> str:
    return hashlib.sha256(agent.encode(errors="backslashreplace")).hexdigest()[:16]
