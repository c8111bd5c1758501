"""An agent's entries, and how far each has come."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta

from agentx_core.absorb.ledger import read_ledger, read_unfinished
from agentx_core.capture.entries import read_entries
from agentx_core.errors import AgentxError, UsageError
from agentx_core.proposals.store import waiting_pages
from agentx_core.text import one_line
from agentx_core.wiki.catalog import stored_pages
from agentx_core.wiki.folder import Wiki
from agentx_core.wiki.stores import agent_of, agent_store
from agentx_models.absorb import AgentStatus, EntryState, ListedEntry
from agentx_models.entries import RawEntry
from agentx_models.pages import SkippedPage, Viewer


@dataclass(frozen=True)
class Period:
    since: str | None = None
    until: str | None = None

    @classmethod
    def of(cls, since: str | None, until: str | None) -> "Period":
        period = cls(_day(since, "--since"), _day(until, "--until"))
        if period.since and period.until and period.since > period.until:
            raise UsageError("--since is later than --until.", "Swap them.")
        return period

    def holds(self, entry: RawEntry) -> bool:
        return (self.since or "") <= entry.date <= (self.until or entry.date)


class Backlog:
    """As the files stood when it was made. Raises if the agent's ledger is damaged."""

    def __init__(self, wiki: Wiki, agent: str, entries: list[RawEntry]) -> None:
        self.agent = agent
        self._ledger = read_ledger(wiki, agent)
        self._unfinished = read_unfinished(wiki, agent) - self._ledger.keys()
        pages = stored_pages(wiki, agent_store(agent)).values()
        self.pages = len(pages)
        self.cited = {id for page in pages for id in page.sources}
        self._proposed = {id for each in waiting_pages(wiki, agent) for id in each.article.promoted_from}
        # What only private pages cite was found to be private, and stays so when it is absorbed again.
        seen = {id for page in pages if page.access != "private" for id in page.sources}
        self.entries = [
            entry.model_copy(update={"private": True})
            if entry.id in self.cited and entry.id not in seen
            else entry
            for entry in entries
        ]

    def state(self, id: str) -> EntryState:
        if id in self._unfinished:
            return "pending"
        if id in self._proposed:
            return "proposed"
        if id in self.cited or self._ledger.get(id, {}).get("cited"):
            return "absorbed"
        return "read" if id in self._ledger else "pending"

    def pending(self) -> list[RawEntry]:
        return [entry for entry in self.entries if self.state(entry.id) == "pending"]

    def listed(self, entry: RawEntry, *, with_text: bool = True) -> ListedEntry:
        reason = self._ledger.get(entry.id, {}).get("reason")
        return ListedEntry(
            id=entry.id,
            date=entry.date,
            agent_id=entry.agent,
            source=entry.source,
            source_context=entry.context if with_text else None,
            trust=entry.trust,
            private=entry.private,
            state=self.state(entry.id),
            reason=reason if with_text and isinstance(reason, str) else None,
            content=entry.content if with_text else None,
        )


def entries_by_agent(wiki: Wiki, agent: str | None, warnings: list[str]) -> dict[str, list[RawEntry]]:
    """One agent's entries, or everyone's. A process that runs as an agent gets its own, and no others."""
    running_as, agent = wiki.workspace.env.agent_id, (agent or "").strip() or None
    if running_as and agent not in (None, running_as):
        raise UsageError(f"The agent {running_as} may work on its own entries only.", "Leave out --agent.")
    agent, skipped = running_as or agent, list[SkippedPage]()
    stores = filter(None, map(agent_of, wiki.stores()))
    found: dict[str, list[RawEntry]] = {each: [] for each in stores if agent in (None, each)}
    for entry in read_entries(wiki, agent, skipped):
        found.setdefault(entry.agent, []).append(entry)
    if agent and not found and not running_as and agent not in wiki.workspace.config.agents:
        raise UsageError(
            f'The agent "{one_line(agent, 80)}" has no entries here.', "See `agentx wiki status`."
        )
    if not running_as:
        warnings += [f"{each.path} is skipped: it {each.reason}." for each in skipped]
    return dict(sorted(found.items())) or ({agent: []} if agent else {})


def statuses(wiki: Wiki, agent: str | None, warnings: list[str]) -> Iterator[AgentStatus]:
    for each, entries in entries_by_agent(wiki, agent, warnings).items():
        try:
            backlog = Backlog(wiki, each, entries)
        except AgentxError as error:
            yield AgentStatus(agent_id=each, total_entries=len(entries), error=str(error))
            continue
        states = Counter(backlog.state(entry.id) for entry in entries)
        yield AgentStatus(
            agent_id=each,
            total_entries=len(entries),
            total_articles=backlog.pages,
            cited=states["absorbed"],
            read_not_cited=states["read"],
            proposed=states["proposed"],
            unabsorbed=states["pending"],
            oldest_unabsorbed=min((entry.date for entry in backlog.pending()), default=None),
        )


def listed_entries(
    wiki: Wiki, viewer: Viewer, agent: str | None, period: Period, warnings: list[str]
) -> list[ListedEntry]:
    """Oldest first. The text of a private entry is shown to those who may read its agent's private pages."""
    listed = []
    for each, entries in entries_by_agent(wiki, agent, warnings).items():
        backlog, trusted = Backlog(wiki, each, entries), viewer.operator or viewer.agent == each
        within = filter(period.holds, backlog.entries)
        listed += [backlog.listed(entry, with_text=trusted or not entry.private) for entry in within]
    return sorted(listed, key=lambda entry: (entry.date, entry.id))


def _day(value: str | None, flag: str) -> str | None:
    if value is None:
        return None
    try:
        if ago := re.fullmatch(r"(\d{1,4})d", value.strip()):
            return (datetime.now(UTC).date() - timedelta(days=int(ago[1]))).isoformat()
        return date.fromisoformat(value.strip().partition("T")[0]).isoformat()
    except ValueError:
        raise UsageError(
            f'{flag} is "{one_line(value, 40)}", which is not a day.', "Write it as 2026-10-08, or as 7d."
        ) from None
