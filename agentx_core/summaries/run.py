"""One run of the summarize flow: its settings, and the work on each store."""

import asyncio
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field

from agentx_core.errors import UsageError
from agentx_core.llm.model import Model, ModelError, OddOutput, open_model
from agentx_core.summaries.planning import Plan, label_of, plan_store
from agentx_core.summaries.saving import SummaryFile
from agentx_core.summaries.writing import extracted_line, written_lines
from agentx_core.text import count, timestamp
from agentx_core.wiki.access import readers_of
from agentx_core.wiki.folder import Wiki
from agentx_models.pages import Page, PageFile, Summary, SummaryReport
from agentx_models.schedules import Outcome

DEFAULT_WORKERS = 4

progress: ContextVar[Callable[[int, int], None] | None] = ContextVar("summary_progress", default=None)
"""Told the pages done and the pages planned. It is set around the flow, whose parameters stay plain."""

_BATCH_WITHOUT_MODEL = 1000
_FAILURES_IN_A_ROW = 3


def failed_pages(failed: int) -> str | None:
    """Why a run or a batch counts as failed, in words that name no page."""
    return f"{count(failed, 'page')} got no summary." if failed else None


def outcome_of(reports: Sequence[SummaryReport]) -> Outcome:
    names = ("pages", "due", "written", "failed", "removed")
    counts = {name: sum(getattr(report, name) for report in reports) for name in names}
    warnings = tuple(warning for report in reports for warning in report.warnings)
    return Outcome(counts=counts, failure=failed_pages(counts["failed"]), details=warnings)


@dataclass
class StoreWork:
    plan: Plan
    file: SummaryFile
    can_save: bool = False
    written: int = 0
    failed: int = 0
    warnings: list[str] = field(default_factory=list)


class SummaryRun:
    def __init__(
        self, wiki: Wiki, model: str | None, batch: int | None, workers: int, limit: int | None
    ) -> None:
        if workers < 1 or (batch is not None and batch < 1) or (limit is not None and limit < 0):
            raise UsageError("batch and workers must be at least 1, and limit at least 0.", "Correct them.")
        settings = wiki.workspace.config.wiki.summaries
        self.wiki = wiki
        self.turns = asyncio.Semaphore(workers)
        self._model: Model | None = open_model(wiki.workspace)
        self._model_name = model or settings.model
        self._max_words = settings.max_words
        self._batch_size = (batch or settings.batch_size) if self._model else _BATCH_WITHOUT_MODEL
        self._limit = limit
        self._planned = self._done = self._failures = 0

    def plan(self, store: str) -> StoreWork:
        by_model = self._model is not None
        plan = plan_store(self.wiki, store, by_model=by_model, batch_size=self._batch_size, limit=self._limit)
        self._planned += sum(map(len, plan.batches))
        return StoreWork(plan, SummaryFile(self.wiki, store))

    async def write(self, work: StoreWork, batch: list[PageFile]) -> int:
        """Summarise the batch and save its lines. Returns how many of its pages failed."""
        if self._model and not work.can_save:
            await asyncio.to_thread(work.file.require_saving)
            work.can_save = True
        pages = await asyncio.to_thread(self._opened, work, batch)
        texts, now = await self._texts(work, pages), timestamp()
        mode = "model" if self._model else "extractive"
        lines = {
            page.path: Summary(s=texts[page.path], hash=page.content_hash, at=now, mode=mode)
            for page in pages
            if page.path in texts
        }
        await asyncio.to_thread(work.file.add, lines)
        work.written += len(lines)
        work.failed += len(pages) - len(lines)
        self._done += len(batch)
        if report := progress.get():
            report(self._done, self._planned)
        return len(pages) - len(lines)

    def report(self, work: StoreWork, *, dry_run: bool = False) -> SummaryReport:
        plan = work.plan
        return SummaryReport(
            agent=label_of(plan.store),
            pages=plan.pages,
            due=plan.due,
            written=work.written,
            failed=work.failed,
            removed=0 if dry_run else len(plan.gone),
            mode="model" if self._model else "extractive",
            warnings=tuple(dict.fromkeys([*plan.warnings, *work.warnings, *work.file.warnings])),
        )

    async def aclose(self) -> None:
        if self._model:
            await self._model.aclose()

    def _opened(self, work: StoreWork, batch: list[PageFile]) -> list[Page]:
        """The pages as they are now. One that is gone, or whose readers changed, waits for the next run."""
        pages = list(filter(None, (self.wiki.open(file.key, work.plan.viewer) for file in batch)))
        return [page for page in pages if set(readers_of(page)) == set(readers_of(pages[0]))]

    async def _texts(self, work: StoreWork, pages: list[Page]) -> dict[str, str]:
        if self._model is None or not pages:
            return {page.path: extracted_line(page) for page in pages}
        if self._failures >= _FAILURES_IN_A_ROW:
            work.warnings.append(f"After {_FAILURES_IN_A_ROW} failed calls in a row, no more were made.")
            return {}
        try:
            texts = await written_lines(self._model, self._model_name, pages, self._max_words)
        except OddOutput as error:
            work.warnings.append(f"{error.cause} Run again, with a smaller --batch if it recurs.")
            return {}
        except ModelError as error:
            self._failures += 1
            work.warnings.append(str(error))
            return {}
        self._failures = 0
        if len(texts) < len(pages):
            work.warnings.append(f"The model gave no line for {count(len(pages) - len(texts), 'page')}.")
        return texts
