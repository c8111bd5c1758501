"""The steps of the promote flow."""

import asyncio

from agentx_core.lessons.candidates import Candidate
from agentx_core.lessons.gathering import Traces, read_notes, read_traces
from agentx_core.lessons.notes import Notes
from agentx_core.lessons.outcome import failed_candidates
from agentx_core.lessons.run import PromotionRun
from agentx_core.text import count
from tasks.runtime import step


@step("read notes")
async def gather_notes(run: PromotionRun) -> Notes:
    return await asyncio.to_thread(read_notes, run.wiki, run.wanted, run.warnings)


@step("find failures and procedures")
async def gather_traces(run: PromotionRun) -> Traces:
    return await asyncio.to_thread(read_traces, run.wiki.workspace, run.wanted)


@step("find what is due")
async def find_due(run: PromotionRun, notes: Notes, traces: Traces, limit: int, budget: int) -> None:
    await asyncio.to_thread(run.plan, notes, traces, limit, budget)


@step("propose drafts", failure=failed_candidates)
async def propose_drafts(run: PromotionRun) -> int:
    return await asyncio.to_thread(run.propose_drafts)


@step(
    "judge batch",
    run_name=lambda batch, **_: f"judge {count(len(batch), 'candidate')}",
    failure=failed_candidates,
)
async def judge_batch(run: PromotionRun, batch: list[Candidate]) -> int:
    return await run.judge_batch(batch)


@step("train triggers")
async def train_triggers(run: PromotionRun) -> None:
    await asyncio.to_thread(run.train_triggers)


@step("find lessons that hurt")
async def find_retirements(run: PromotionRun, *, commit: bool) -> None:
    await asyncio.to_thread(run.find_retirements, commit=commit)
