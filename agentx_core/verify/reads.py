"""The reads of one run: each thing once, within a budget, the least recently checked first."""

import asyncio
import json
import time
from collections import Counter, deque
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import NamedTuple

from agentx_core.analytics.recording import record_live_read
from agentx_core.errors import AgentxError
from agentx_core.files import update
from agentx_core.live.failures import over_budget
from agentx_core.live.reader import LiveReader
from agentx_core.live.session import Outcome
from agentx_core.rules.staleness import subject_of
from agentx_core.wiki.folder import Wiki
from agentx_models.reads import FailedRead, LiveFact, Read

# GitHub advises against many calls at once, and allows 900 a minute.
_AT_ONCE = 3
# What a deploy read of several environments can take. Below it, reads go one at a time, so that they end.
_ROOM_FOR_A_READ = 30
_FAILURES_IN_A_ROW = 3
_PAUSES = ("rate-limit", "budget")
_OF_THE_HOST = ("timeout", "unreachable")
_FORGET_AFTER_SECONDS = 180 * 86_400


class Made(NamedTuple):
    read: Read
    outcome: Outcome


class Readings:
    def __init__(self, wiki: Wiki, reader: LiveReader, budget: int) -> None:
        self._workspace = wiki.workspace
        self._listed = reader.repositories
        self._session = reader.session(max_reads=2**31, max_requests=budget, state_only=True)
        self._budget = budget
        self._order_file = wiki.cache_dir / "verify-order.json"
        self._outcomes: dict[tuple[object, ...], Outcome] = {}
        self._silent: Counter[str | None] = Counter()
        self._halted: dict[str | None, FailedRead] = {}
        self.made: list[Made] = []

    @property
    def requests(self) -> int:
        return self._session.requests_sent

    @property
    def failures(self) -> list[FailedRead]:
        return list(filter(None, map(failure_of, self._outcomes.values())))

    @property
    def paused(self) -> str | None:
        """Why reads were left for the next run."""
        return next((each.reason for each in self.failures if each.cause in _PAUSES), None)

    def about(self, read: Read) -> Outcome | None:
        return self._outcomes.get(subject_of(read, self._listed))

    def facts(self, read: Read) -> list[LiveFact]:
        outcome = self.about(read)
        return [outcome] if isinstance(outcome, LiveFact) else []

    async def read_all(
        self, wanted: Iterable[Read], progress: Callable[[int, int], None] | None = None
    ) -> None:
        """Among reads that were last made at the same time, or never, the order of `wanted` holds."""
        last: dict[str, float] = {}
        with suppress(OSError):
            last = _parsed(self._order_file.read_bytes())
        waiting = deque(sorted(self._distinct(wanted), key=lambda read: last.get(self._name(read), 0)))
        total = len(waiting)

        async def work(alone: bool) -> None:
            while waiting and (alone or self._budget - self.requests > _ROOM_FOR_A_READ * _AT_ONCE):
                read = waiting.popleft()
                self._outcomes[subject_of(read, self._listed)] = await self._read(read)
                if progress:
                    progress(total - len(waiting), total)

        try:
            await asyncio.gather(*(work(alone=False) for _ in range(_AT_ONCE)))
            await work(alone=True)
        finally:
            self._remember()

    def _distinct(self, wanted: Iterable[Read]) -> list[Read]:
        """A deploy read brings the state with it, and an issue read finds a pull request too."""
        rank = {"deploy": 2, "issue": 1}
        best: dict[tuple[object, ...], Read] = {}
        for read in wanted:
            other = best.setdefault(subject := subject_of(read, self._listed), read)
            if rank.get(read.kind, 0) > rank.get(other.kind, 0):
                best[subject] = read
        return list(best.values())

    async def _read(self, read: Read) -> Outcome:
        if halted := self._halted.get(read.repo):
            return halted.model_copy(update={"read": read})
        if self.requests >= self._budget:
            return over_budget(self._budget).of(read)
        started = time.monotonic()
        outcome = await self._session.read(read)
        if isinstance(outcome, LiveFact):
            outcome = await self._session.compare(outcome)
        self.made.append(Made(read, outcome))
        record_live_read(self._workspace, outcome, round((time.monotonic() - started) * 1000))
        failure = failure_of(outcome)
        is_silent = isinstance(outcome, FailedRead) and outcome.cause in _OF_THE_HOST
        self._silent[read.repo] = self._silent[read.repo] + 1 if is_silent else 0
        if failure and (failure.cause == "rate-limit" or self._silent[read.repo] >= _FAILURES_IN_A_ROW):
            self._halted[read.repo] = failure
        return outcome

    def _remember(self) -> None:
        """A read that failed has had its turn too, as has one that a whole budget could not pay for."""
        causes = [(made.read, (failure := failure_of(made.outcome)) and failure.cause) for made in self.made]
        had = [read for read, cause in causes if cause not in _PAUSES]
        had = had or [read for read, cause in causes if cause == "budget"]
        now = time.time()

        def merged(before: bytes | None) -> bytes:
            kept = {name: at for name, at in _parsed(before).items() if 0 <= now - at < _FORGET_AFTER_SECONDS}
            return json.dumps(kept | {self._name(read): now for read in had}).encode()

        if had:
            with suppress(AgentxError):
                update(self._order_file, merged)

    def _name(self, read: Read) -> str:
        return " ".join(map(str, subject_of(read, self._listed)))


def failure_of(outcome: Outcome | None) -> FailedRead | None:
    """Why all or part of a read got no answer. A host that records no deployments has not failed."""
    if isinstance(outcome, LiveFact):
        return outcome.unchecked if outcome.unchecked and outcome.unchecked.cause != "refused" else None
    return outcome


def _parsed(data: bytes | None) -> dict[str, float]:
    """The order is a cache: a damaged one is no order."""
    with suppress(ValueError, AttributeError, TypeError, RecursionError):
        return {name: float(at) for name, at in json.loads(data or b"{}").items()}
    return {}
