"""One run of the absorb flow: its settings, and the work for each agent."""

import asyncio
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cached_property

from agentx_core.absorb.backlog import Backlog, Period, entries_by_agent
from agentx_core.absorb.batches import Batch, Tally, batches_of
from agentx_core.absorb.ledger import agent_dir, ledger_files, reopen
from agentx_core.errors import AgentxError, Conflict, UsageError
from agentx_core.files import locked
from agentx_core.llm.model import ModelError, OddOutput, open_model
from agentx_core.proposals.store import proposal_folder, read_proposals
from agentx_core.search.index import SearchIndex
from agentx_core.text import count, one_line
from agentx_core.wiki.catalog import rebuild_catalog
from agentx_core.wiki.folder import Wiki
from agentx_core.wiki.stores import agent_store
from agentx_core.wiki.versions import is_copy, store_folder
from agentx_core.writable import require_writable
from agentx_models.absorb import AbsorbReport
from agentx_models.entries import RawEntry
from agentx_models.schedules import Outcome

progress: ContextVar[Callable[[int, int], None] | None] = ContextVar("absorb_progress", default=None)
"""Told the entries done and the entries planned. It is set around the flow, whose parameters stay plain."""

_AGENTS_AT_ONCE = 4
_FAILURES_IN_A_ROW = 3


class NoModel(AgentxError):
    def __init__(self, pending: int) -> None:
        super().__init__(
            f"Writing pages takes a model and none is set, so {count(pending, 'entry')} "
            f"{'stays' if pending == 1 else 'stay'} pending.",
            "Set ANTHROPIC_API_KEY or llm.baseUrl, or have your agent call the MCP tools "
            "list_pending_entries and propose_page.",
        )


def not_absorbed(entries: int) -> str | None:
    return f"{count(entries, 'entry')} could not be absorbed." if entries else None


def failure_of(reports: Sequence[AbsorbReport]) -> str | None:
    """Why the run counts as failed, in words that quote no entry and no page."""
    if failed := sum(report.failed for report in reports):
        return not_absorbed(failed)
    stopped = [report.agent for report in reports if report.error]
    return f"The run stopped for {', '.join(stopped)}." if stopped else None


def outcome_of(reports: Sequence[AbsorbReport]) -> Outcome:
    """For a scheduled run's report, which goes to Prefect and to a chat. Warnings can quote private pages."""
    names = ("pending", "absorbed", "proposed", "read", "failed")
    failure = failure_of(reports)
    return Outcome(
        counts={name: sum(getattr(report, name) for report in reports) for name in names},
        failure=failure,
        details=("`agentx wiki absorb` tries again, and prints the reasons.",) if failure else (),
    )


@dataclass
class AgentWork:
    agent: str
    entries: list[RawEntry]
    pending: int = 0
    batches: list[list[RawEntry]] = field(default_factory=list)
    cited: set[str] = field(default_factory=set)
    tally: Tally = field(default_factory=Tally)
    skipped: str | None = None
    error: str | None = None

    def report(self, *, dry_run: bool) -> AbsorbReport:
        states = Counter(self.tally.states.values())
        return AbsorbReport(
            agent=self.agent,
            pending=self.pending,
            batches=len(self.batches),
            absorbed=states["absorbed"],
            proposed=states["proposed"],
            read=states["read"],
            failed=0 if dry_run else sum(map(len, self.batches)) - states.total(),
            pages=tuple(self.tally.pages),
            skipped=self.skipped,
            error=self.error,
            warnings=tuple(dict.fromkeys(self.tally.warnings)),
        )


class AbsorbRun:
    def __init__(
        self, wiki: Wiki, period: Period, model: str | None, batch: int | None, limit: int | None
    ) -> None:
        if (batch is not None and batch < 1) or (limit is not None and limit < 0):
            raise UsageError("batch must be at least 1, and max at least 0.", "Correct them.")
        settings = wiki.workspace.config.wiki.absorb
        self.wiki = wiki
        self.turns = asyncio.Semaphore(_AGENTS_AT_ONCE)
        self._model, self._model_name = open_model(wiki.workspace), model or settings.model
        self._period, self._batch_size, self._limit = period, batch or settings.batch_size, limit
        self._planned = self._done = self._failures = 0

    def agents(self, agent: str | None) -> list[AgentWork]:
        warnings: list[str] = []
        works = [AgentWork(*each) for each in entries_by_agent(self.wiki, agent, warnings).items()]
        for work in works[:1]:
            work.tally.warnings += warnings
        return works

    @contextmanager
    def claim(self, work: AgentWork) -> Iterator[None]:
        """Keep other runs away from the agent's entries. An agent that another run has is skipped."""
        with ExitStack() as held:
            with _stopping(work):
                try:
                    held.enter_context(locked(agent_dir(self.wiki, work.agent), timeout=0))
                except Conflict:
                    work.skipped = "another run is absorbing its entries"
            yield

    def plan(self, work: AgentWork) -> None:
        if work.skipped or work.error:
            return
        with _stopping(work):
            if is_copy(self.wiki, agent_store(work.agent)):
                work.skipped = "its pages are a copy from another node"
                return
            backlog = Backlog(self.wiki, work.agent, work.entries)
            pending = list(filter(self._period.holds, backlog.pending()))
            work.pending, work.cited = len(pending), backlog.cited
            work.batches = list(batches_of(pending[: self._limit], self._batch_size))
            self._planned += sum(map(len, work.batches))

    def require_model(self) -> None:
        if self._planned and self._model is None:
            raise NoModel(self._planned)

    async def absorb(self, work: AgentWork, entries: list[RawEntry]) -> int:
        """Returns how many of the entries stay pending."""
        if not work.error:
            with _stopping(work):
                self._require_writable(work, entries)
                await self._attempt(work, entries)
        self._done += len(entries)
        if report := progress.get():
            report(self._done, self._planned)
        return sum(entry.id not in work.tally.states for entry in entries)

    def finish(self, work: AgentWork) -> None:
        """Also when nothing was pending, since an earlier run may have been killed before this."""
        if not work.skipped and (work.tally.pages or not work.error):
            with _stopping(work):
                rebuild_catalog(self.wiki, agent_store(work.agent))

    async def aclose(self) -> None:
        if self._model:
            await self._model.aclose()

    @cached_property
    def _index(self) -> SearchIndex:
        return SearchIndex(self.wiki)

    def _require_writable(self, work: AgentWork, entries: list[RawEntry]) -> None:
        if any(entry.trust == "external" for entry in entries):
            folder = proposal_folder(self.wiki, "page")
        else:
            folder = store_folder(self.wiki, agent_store(work.agent))
        require_writable(*ledger_files(self.wiki, work.agent), folder / "page")

    async def _attempt(self, work: AgentWork, entries: list[RawEntry]) -> None:
        assert self._model
        if self._failures >= _FAILURES_IN_A_ROW:
            work.tally.warnings.append(
                f"After {_FAILURES_IN_A_ROW} failed calls in a row, no more were made."
            )
            return
        days = {entry.id: entry.date for entry in work.entries}
        try:
            await Batch(self._index, entries, days, work.tally, work.cited).absorb(
                self._model, self._model_name
            )
        except OddOutput as error:
            if len(entries) == 1:
                work.tally.warnings.append(f"{entries[0].id}: {error}")
                return
            # A shorter reply may fit, and one bad entry should not hold up the others night after night.
            for half in (entries[: len(entries) // 2], entries[len(entries) // 2 :]):
                await self._attempt(work, half)
        except ModelError as error:
            self._failures += 1
            work.tally.warnings.append(str(error))
        else:
            self._failures = 0


def absorb_again(wiki: Wiki, agent: str | None, ids: Sequence[str]) -> None:
    """Make these entries, or those behind these page proposals, pending again."""
    wiki.workspace.require_a_person("--again")
    behind = {each.id: each.article.promoted_from for each in read_proposals(wiki, ["page"])}
    wanted = {entry for id in ids for entry in behind.get(id, [id])}
    found = {
        each: [entry.id for entry in entries if entry.id in wanted]
        for each, entries in entries_by_agent(wiki, agent, []).items()
    }
    if unknown := wanted.difference(*found.values()):
        raise UsageError(f'There is no entry "{one_line(min(unknown), 80)}".', "See `agentx wiki entries`.")
    for each, own in found.items():
        if own:
            reopen(wiki, each, own)


@contextmanager
def _stopping(work: AgentWork) -> Iterator[None]:
    """A damaged ledger or a full disk ends one agent's work, and the others go on."""
    try:
        yield
    except AgentxError as error:
        work.error = work.error or str(error)
