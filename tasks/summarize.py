"""The steps of the summarize flow."""

import asyncio

from agentx_core.summaries.planning import label_of
from agentx_core.summaries.run import StoreWork, SummaryRun, failed_pages
from agentx_core.text import count
from agentx_models.pages import PageFile
from tasks.runtime import step


@step("find due pages", run_name=lambda store, **_: f"find due pages: {label_of(store) or 'all'}")
async def find_due_pages(run: SummaryRun, store: str) -> StoreWork:
    return await asyncio.to_thread(run.plan, store)


@step(
    "summarize batch",
    run_name=lambda batch, **_: f"summarize {count(len(batch), 'page')}",
    failure=failed_pages,
)
async def summarize_batch(run: SummaryRun, work: StoreWork, batch: list[PageFile]) -> int:
    return await run.write(work, batch)


@step("remove lines of deleted pages")
async def remove_deleted(work: StoreWork) -> None:
    work.file.remove(work.plan.gone)
    await asyncio.to_thread(work.file.save)
