"""The promote flow: notes, recurring failures and procedures become lessons that wait for review."""

from contextlib import aclosing

from agentx_core.lessons.gathering import Wanted
from agentx_core.lessons.notes import SHAREABLE_TYPES
from agentx_core.lessons.outcome import failed_candidates
from agentx_core.lessons.run import DEFAULT_BUDGET, DEFAULT_LIMIT, PromotionRun
from agentx_core.schedules.handover import flow_workspace
from agentx_core.wiki.folder import own_wiki
from agentx_models.lessons import PromotionReport
from tasks.promote import (
    find_due,
    find_retirements,
    gather_notes,
    gather_traces,
    judge_batch,
    propose_drafts,
    train_triggers,
)
from tasks.runtime import job


@job(
    "wiki-promote",
    run_name=lambda agent, commit, **_: f"{'promote' if commit else 'preview'} {agent or 'all'}",
    failure=lambda report: failed_candidates(report.failed),
)
async def promote(
    folder: str,
    agent: str | None = None,
    dir: str | None = None,
    commit: bool = False,
    failures: bool = False,
    procedures: bool = False,
    since_ms: int | None = None,
    types: tuple[str, ...] = SHAREABLE_TYPES,
    min_sessions: int | None = None,
    limit: int = DEFAULT_LIMIT,
    budget: int = DEFAULT_BUDGET,
    model: str | None = None,
    path: str | None = None,
) -> PromotionReport:
    """Propose lessons, or without `commit` say what is due. `dir` and `path` start at `folder`."""
    workspace = flow_workspace(folder)
    wiki = own_wiki(workspace, workspace.path(dir) if dir else None)
    sessions = workspace.config.lessons.min_sessions if min_sessions is None else min_sessions
    database = workspace.path(path) if path else None
    wanted = Wanted(agent, since_ms, tuple(types), failures, procedures, sessions, database)
    async with aclosing(PromotionRun(wiki, wanted, model)) as run:
        notes, traces = await gather_notes(run), await gather_traces(run)
        await find_due(run, notes, traces, limit, budget)
        if commit:
            await _propose(run)
            await train_triggers(run)
        await find_retirements(run, commit=commit)
        return run.report(notes, traces, committed=commit)


async def _propose(run: PromotionRun) -> None:
    await propose_drafts(run)
    # One at a time, so that the judge sees what the batch before proposed.
    for batch in run.batches:
        await judge_batch(run, batch)
