"""Keeping track of one question's live reads, which run side by side with everything else."""

import asyncio
from collections.abc import Callable, Coroutine, Iterable
from typing import Any, Self

from agentx_core.answer.inquiry import Inquiry
from agentx_core.answer.planning import Planned
from agentx_core.live.session import Outcome
from agentx_core.rules.staleness import subject_of
from agentx_core.text import count
from agentx_models.reads import FailedRead, Read

Perform = Callable[[Inquiry, Read], Coroutine[Any, Any, Outcome]]

_MOST_LISTED = 10


class Reads:
    """Starts each read once, up to `maxReads`. Leaving the block cancels whatever still runs."""

    def __init__(self, inquiry: Inquiry, perform: Perform, whole: "Reads | None" = None) -> None:
        self._inquiry = inquiry
        self._perform = perform
        self._whole = whole
        self._running: dict[Read, asyncio.Task[Outcome]] = {}
        self._unmade: dict[Read, FailedRead] = {}

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *error: object) -> None:
        for task in self._running.values():
            task.cancel()
        await asyncio.gather(*self._running.values(), return_exceptions=True)

    def part(self) -> "Reads":
        """For one part of a deep question: it sees its own reads, and shares them and their limit."""
        return Reads(self._inquiry, self._perform, self)

    @property
    def under_way(self) -> list[Read]:
        return list(self._running)

    def start(self, planned: Iterable[Planned]) -> None:
        planned = list(planned)
        deploys = [item for item in planned if isinstance(item, Read) and item.kind == "deploy"]
        for item in planned:
            self._add(item if isinstance(item, FailedRead) else self._covering(item, deploys) or item)

    async def outcomes(self) -> list[Outcome]:
        """Every read's result, in the order started, then those that were not made and why."""
        journal = self._inquiry.journal
        with journal.timing("live"):
            made = [await task for task in list(self._running.values())]
        unmade = [failed for read, failed in self._unmade.items() if not self._covering(read, self._running)]
        if len(unmade) > _MOST_LISTED:
            journal.warnings.append(f"{count(len(unmade) - _MOST_LISTED, 'more reference')} went unread.")
        return [*made, *unmade[:_MOST_LISTED]]

    def _add(self, item: Planned) -> Planned:
        """The read that serves for `item`, now running; or why there is none."""
        whole, most = self._whole, self._inquiry.settings.live.max_reads
        if whole:
            item = whole._add(item)
        elif isinstance(item, Read):
            item = self._covering(item, self._running) or item
            if item not in self._running and len(self._running) >= most:
                limit = f"one question makes at most {count(most, 'read')} (wiki.query.live.maxReads)"
                item = FailedRead(read=item, reason=limit)
        if isinstance(item, FailedRead):
            if not self._covering(item.read, self._unmade):
                self._unmade[item.read] = item
        elif item not in self._running:
            self._running[item] = (
                whole._running[item] if whole else asyncio.create_task(self._perform(self._inquiry, item))
            )
        return item

    def _covering(self, read: Read, others: Iterable[Read]) -> Read | None:
        """One that tells all that `read` would. A deploy read brings the merge request's state with it."""
        listed = self._inquiry.listed
        same = (other for other in others if subject_of(other, listed) == subject_of(read, listed))
        return next((other for other in same if other.kind == "deploy" or read.kind != "deploy"), None)
