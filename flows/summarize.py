"""The summarize flow: one line for each page that is new or has changed."""

import asyncio
from contextlib import aclosing

from agentx_core.schedules.handover import flow_workspace
from agentx_core.summaries.planning import stores_for
from agentx_core.summaries.run import DEFAULT_WORKERS, StoreWork, SummaryRun, outcome_of
from agentx_core.wiki.folder import open_wiki
from agentx_models.pages import PageFile, SummaryReport
from tasks.runtime import job
from tasks.summarize import find_due_pages, remove_deleted, summarize_batch


@job(
    "wiki-summarize",
    run_name=lambda agent, **_: f"summarize {agent or 'all'}",
    failure=lambda reports: outcome_of(reports).failure,
)
async def summarize(
    folder: str,
    agent: str | None = None,
    dir: str | None = None,
    corpus: str | None = None,
    model: str | None = None,
    batch: int | None = None,
    workers: int = DEFAULT_WORKERS,
    limit: int | None = None,
    dry_run: bool = False,
) -> list[SummaryReport]:
    """Summarise one agent's pages, or everyone's. `folder` holds agentx.json, and `dir` starts there."""
    workspace = flow_workspace(folder)
    wiki = open_wiki(workspace, workspace.path(dir) if dir else None, corpus)
    async with aclosing(SummaryRun(wiki, model, batch, workers, limit)) as run:
        stores = [await find_due_pages(run, store) for store in stores_for(wiki, agent)]
        if not dry_run:
            await _write(run, stores)
        return [run.report(work, dry_run=dry_run) for work in stores]


async def _write(run: SummaryRun, stores: list[StoreWork]) -> None:
    async def in_turn(work: StoreWork, batch: list[PageFile]) -> None:
        async with run.turns:
            await summarize_batch(run, work, batch)

    for work in stores:
        await remove_deleted(work)
    batches = [asyncio.create_task(in_turn(work, batch)) for work in stores for batch in work.plan.batches]
    try:
        await asyncio.gather(*batches)
    finally:
        for batch in batches:
            batch.cancel()
        for work in stores:
            work.file.save()
