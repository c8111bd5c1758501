"""Storing what was read. Every write can be repeated, and the ledger is committed after them all."""

import os
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache, partial

from agentx_core.analytics.spool import record_tasks
from agentx_core.capture import conversion
from agentx_core.capture.entries import entry_path, is_less_trusted, write_entry
from agentx_core.capture.ledger import Known, Ledger
from agentx_core.capture.values import digest
from agentx_core.context.given import given_in
from agentx_core.errors import AgentxError
from agentx_core.memory.inbox import enqueue
from agentx_core.trust import trust_of
from agentx_core.wiki.folder import Wiki
from agentx_models.conversations import Work
from agentx_models.entries import Exchange, RawEntry
from agentx_models.traces import TaskTrace


def ready_for_analysts(wiki: Wiki) -> None:
    """Create `analytics.duckdb`. Compacting is left to the next report: its memory grows with the rows."""
    from agentx_core.analytics.database import ensure_database
    from agentx_core.analytics.preparing import prepare
    from agentx_core.analytics.store import Store

    with suppress(AgentxError, OSError):
        prepare(store := Store(wiki.workspace))
        ensure_database(store)


class Keeper:
    def __init__(self, wiki: Wiki, ledger: Ledger) -> None:
        self.wiki, self.ledger = wiki, ledger
        self.counts: Counter[str] = Counter()
        """By the names in `Counts`."""
        self.agents: set[str] = set()
        self.dropped: Counter[str] = Counter()
        """The turns that each agent's full inbox lost."""
        self.last_entry: str | None = None
        self._states: dict[str, Callable[[str], str]] = {}

    def keep(self, works: list[Work]) -> None:
        """Call it within a turn of the ledger."""
        now = int(time.time() * 1000)
        starts = [work.started_at or self.ledger.first([("seen", work.id)], now) for work in works]
        # A rerun after a crash must give the same ids and times to whatever is written below.
        self.ledger.commit()
        given = lru_cache(maxsize=None)(partial(given_in, self.wiki.workspace))
        counts, traces, exchanges = Counter[str](), list[TaskTrace](), list[Exchange]()
        for work, started_at in zip(works, starts, strict=True):
            self._limit_trust(work)
            if not self._is_news(work, started_at, counts):
                continue
            if work.kind == "subagent":
                parent = self.ledger.task_at(work.agent, work.session, started_at) or work.session
                traces.append(conversion.trace_of(work, started_at, parent, []))
                continue
            if work.kind == "task":
                traces.append(conversion.trace_of(work, started_at, None, given(work.agent, work.session)))
            # Absorb takes a turn once, and each extraction costs a call, so both wait for its reply.
            for index, said in enumerate(work.said[:-1] if work.status == "in-flight" else work.said):
                exchanges.append(conversion.exchange_of(work, said, index, started_at))
                if conversion.is_worth_an_entry(work, said):
                    name = conversion.entry_name(
                        work.agent, work.id, started_at, bool(work.started_at), index
                    )
                    date, id = self.ledger.first([("entry", work.id, index)], name)
                    counts["entries"] += self.write(conversion.entry_of(work, said, date, id))
        record_tasks(self.wiki.workspace, traces)
        self.dropped += enqueue(self.wiki, exchanges)
        self.commit(counts, {trace.agent_id for trace in traces})

    def commit(self, counts: Counter[str], agents: set[str]) -> None:
        self._states.clear()
        self.ledger.commit()
        self.counts.update(counts)
        self.agents.update(agents)

    def write(self, entry: RawEntry) -> bool:
        """An entry that was absorbed stays as its pages cite it."""
        if written := write_entry(self.wiki, entry, replace=self.is_pending(entry)):
            self.last_entry = entry.id
        return written

    def is_pending(self, entry: RawEntry) -> bool:
        """Whether it is stored and absorb has not taken it. With absorb's record damaged, it is not."""
        if not os.path.exists(entry_path(self.wiki, entry)):
            return False
        from agentx_core.absorb.backlog import Backlog

        if entry.agent not in self._states:
            try:
                self._states[entry.agent] = Backlog(self.wiki, entry.agent, []).state
            except AgentxError:
                return False
        return self._states[entry.agent](entry.id) == "pending"

    def _limit_trust(self, work: Work) -> None:
        """Capturing it again never raises its trust, and a summary has the least of all its session."""
        own, session = ("least trusted", work.id), ("least trusted in", work.agent, work.session)
        for name in (own, session):
            before = self.ledger.get(*name)
            if before and is_less_trusted(before, work.channel):
                if name is own or work.kind == "summary":
                    work.channel = before
            elif trust_of(work.channel) != "operator":
                self.ledger.put(name, work.channel)

    def _is_news(self, work: Work, started_at: int, counts: Counter[str]) -> bool:
        """If it is, the ledger takes it and `counts` rise by what it adds."""
        known = self.ledger.task(work.id)
        if known:
            if work.size < known.size:
                return False
            if work.rank and known.rank <= work.rank:
                work.session, work.rank = known.session, known.rank
            if work.size and work.size == known.size and work.status == "in-flight" and not known.running:
                work.status = "unknown"
        running, own = work.status == "in-flight", conversion.counts_of(work)
        now = Known(work.session, work.rank, work.size, running, digest(work), own)
        if known and known.digest == now.digest:
            return False
        self.ledger.keep_task(work.id, work.agent, work.kind, started_at, now)
        counts.update(own)
        counts.subtract(known.counts if known else {})
        return True
