"""Checking a wiki against its sources. Nothing here changes a page, a fact or a proposal."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import aclosing
from contextvars import ContextVar
from functools import cached_property

from agentx_core.errors import AgentxError
from agentx_core.facts.storing import LEDGER
from agentx_core.live.reader import LiveReader
from agentx_core.llm.model import open_model
from agentx_core.rules.statements import Statement
from agentx_core.text import one_line
from agentx_core.verify import reporting
from agentx_core.verify.facts import LeaningFact, leaning_facts
from agentx_core.verify.judging import Judged, judge_page
from agentx_core.verify.reads import Readings
from agentx_core.verify.reporting import Located
from agentx_core.verify.scanning import Scan, Scanned, covers, scan_wiki
from agentx_core.verify.unclear_lines import settle
from agentx_core.wiki.access import viewer_for
from agentx_core.wiki.folder import Wiki
from agentx_models.pages import Viewer
from agentx_models.reads import Read
from agentx_models.verify import Finding, VerifyReport

progress: ContextVar[Callable[[int, int], None] | None] = ContextVar("verify_progress", default=None)
"""Told how far the scan is, and then the reads. It is set around the flow, whose parameters stay plain."""


async def check_wiki(wiki: Wiki, viewer: Viewer | None = None) -> VerifyReport:
    """Verify by the rules alone and with no flow, as the benchmarks do."""
    async with aclosing(WikiCheck(wiki, viewer or viewer_for(wiki.workspace))) as check:
        check.find()
        await check.read()
        return check.report()


class WikiCheck:
    """One run: `find`, then `settle` if wanted, then `read`, then `report`."""

    def __init__(
        self, wiki: Wiki, viewer: Viewer, paths: Sequence[str] = (), max_requests: int | None = None
    ) -> None:
        settings = wiki.workspace.config.wiki
        self.wiki, self.viewer, self.paths = wiki, viewer, paths
        self._reader = LiveReader(wiki.workspace)
        self.listed = self._reader.repositories
        self.has_sources = settings.query.live.enabled and bool(self.listed or self._reader.has_fleet)
        budget = max_requests or settings.verify.max_requests
        self.readings = Readings(wiki, self._reader, budget)
        self.scan = Scan()
        self.facts: list[LeaningFact] = []
        self.warnings: list[str] = []
        self.outcomes: dict[tuple[str, Statement], tuple[str | None, str | None]] = {}
        """By page key or fact id: what waits for a stale statement, or why nothing does."""
        self._by_model = False

    def find(self, hints: Mapping[str, Sequence[str]] | None = None) -> None:
        """`hints` gives, by page key, the repositories that questions about the page have named."""
        self.scan = scan_wiki(self.wiki, self.viewer, self.listed, self.paths, hints or {}, progress.get())
        ledger = self.wiki.home / LEDGER.name
        try:
            self.facts = leaning_facts(self.wiki, self.listed) if covers(self.paths, ledger) else []
        except AgentxError as error:
            self.scan.unreadable.append(
                Finding(rule="unreadable", level="error", file=str(ledger), line=1, message=str(error))
            )

    async def settle(self, name: str | None = None) -> None:
        workspace = self.wiki.workspace
        settings = workspace.config.wiki.verify
        if self.has_sources and settings.max_unclear and (model := open_model(workspace)):
            async with aclosing(model):
                self.warnings += await settle(workspace, model, name or settings.model, self.scan.pages)
            self._by_model = True

    async def read(self, first: Iterable[Read] = ()) -> None:
        said = (each for page in self.scan.pages for each in (*page.statements, *page.settled))
        of_facts = (each for fact in self.facts for each in fact.statements)
        wanted = [*first, *(each.read for each in (*said, *of_facts) if not each.problem)]
        await self.readings.read_all(filter(self._can_read, wanted), progress.get())

    @cached_property
    def verdicts(self) -> list[tuple[Scanned, list[Judged]]]:
        return [(page, judge_page(page, self.readings.facts, self.listed)) for page in self.scan.pages]

    def report(self) -> VerifyReport:
        pages = self.scan.pages
        located = reporting.distinct(self._located(), self.listed)
        unclear = tuple(reporting.unclear_lines(pages))
        counts = reporting.counts_of(located, sum(page.ignored for page in pages), len(unclear))
        unchecked = tuple(reporting.unchecked_lines(located, self.readings))
        return VerifyReport(
            checked=counts.fresh + counts.stale,
            stale=tuple(reporting.stale_lines(located)),
            live_failed=(*self.readings.failures, *reporting.refused_reads(located)),
            unchecked=unchecked,
            unclear=unclear,
            counts=counts,
            pages=len(self.scan.opened),
            facts=len(self.facts),
            reads=len(self.readings.made),
            requests=self.readings.requests,
            has_sources=self.has_sources,
            complete=self.has_sources
            and not (self.scan.unreadable or any(each.failed for each in unchecked)),
            unreadable=tuple(self.scan.unreadable),
            paused=self.readings.paused,
            mode="model" if self._by_model else "rules",
            warnings=(*self.scan.warnings, *self.warnings),
        )

    async def aclose(self) -> None:
        await self._reader.aclose()

    def _located(self) -> Iterator[Located]:
        for page, judged in self.verdicts:
            for each in judged:
                outcome = self.outcomes.get((page.page.key, each.statement), (None, None))
                yield Located(each, page.path, page.file, each.statement.line, each.page_says, None, *outcome)
        file = str(self.wiki.home / LEDGER.name)
        for leaning in self.facts:
            fact = leaning.fact
            for each in leaning.verdicts(self.readings.facts, self.listed):
                outcome = self.outcomes.get((fact.id, each.statement), (None, None))
                yield Located(
                    each, LEDGER.name, file, leaning.line, one_line(fact.statement), fact.id, *outcome
                )

    def _can_read(self, read: Read) -> bool:
        is_listed = (
            self._reader.has_fleet
            if read.kind == "fleet"
            else any(each.repo == read.repo for each in self.listed)
        )
        return self.has_sources and is_listed
