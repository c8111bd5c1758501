"""The steps of the absorb flow."""

import asyncio

from agentx_core.absorb.run import AbsorbRun, AgentWork, not_absorbed
from agentx_core.text import count
from agentx_models.entries import RawEntry
from tasks.runtime import step


@step("find pending entries", run_name=lambda work, **_: f"find pending entries: {work.agent}")
async def find_pending_entries(run: AbsorbRun, work: AgentWork) -> None:
    await asyncio.to_thread(run.plan, work)


@step(
    "absorb batch",
    run_name=lambda work, batch, **_: f"absorb {count(len(batch), 'entry')}: {work.agent}",
    failure=not_absorbed,
)
async def absorb_batch(run: AbsorbRun, work: AgentWork, batch: list[RawEntry]) -> int:
    return await run.absorb(work, batch)


@step("rebuild catalog", run_name=lambda work, **_: f"rebuild catalog: {work.agent}")
async def rebuild_catalog(run: AbsorbRun, work: AgentWork) -> None:
    await asyncio.to_thread(run.finish, work)
