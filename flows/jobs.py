"""What each scheduled job does: one flow, and its result as counts that name no page."""

from collections.abc import Awaitable, Callable

from agentx_core.absorb.run import NoModel
from agentx_core.absorb.run import outcome_of as absorb_outcome
from agentx_core.analytics.compaction import outcome_of as compact_outcome
from agentx_core.lessons.outcome import outcome_of as promote_outcome
from agentx_core.mesh.run import outcome_of as sync_outcome
from agentx_core.summaries.run import outcome_of as summaries_outcome
from agentx_core.verify.reporting import nightly_outcome as verify_outcome
from agentx_models.schedules import Outcome
from flows.absorb import absorb
from flows.compact import compact
from flows.promote import promote
from flows.summarize import summarize
from flows.sync import sync
from flows.verify import verify
from tasks.memory import extract_facts
from tasks.nightly import agent_tags, subflow


async def _summaries(folder: str, agent: str | None) -> Outcome:
    return summaries_outcome(await subflow(summarize, agent_tags(agent), folder=folder, agent=agent))


async def _absorb(folder: str, agent: str | None) -> Outcome:
    """It also takes the turns whose facts were not extracted when they were captured."""
    facts = await extract_facts(folder, agent)
    try:
        pages = absorb_outcome(await subflow(absorb, agent_tags(agent), folder=folder, agent=agent))
    except NoModel as error:
        # A retry would find no model either, and an agent may be doing the writing over MCP.
        pages = Outcome(details=(str(error),))
    return Outcome(
        counts=pages.counts | facts.counts,
        failure=pages.failure or facts.failure,
        details=(*pages.details, *facts.details),
    )


async def _promote(folder: str, agent: str | None) -> Outcome:
    everything = {"commit": True, "failures": True, "procedures": True}
    return promote_outcome(
        await subflow(promote, agent_tags(agent), folder=folder, agent=agent, **everything)
    )


async def _verify(folder: str, agent: str | None) -> Outcome:
    whose = {"agent": agent} if agent else {"private": True}
    return verify_outcome(await subflow(verify, agent_tags(agent), folder=folder, propose=True, **whose))


async def _compact(folder: str, agent: str | None) -> Outcome:
    return compact_outcome(await subflow(compact, (), folder=folder))


async def _sync(folder: str, agent: str | None) -> Outcome:
    return sync_outcome(await subflow(sync, (), folder=folder))


WORK: dict[str, Callable[[str, str | None], Awaitable[Outcome]]] = {
    "wiki-summarize": _summaries,
    "wiki-absorb": _absorb,
    "wiki-promote": _promote,
    "wiki-verify": _verify,
    "analytics-compact": _compact,
    "wiki-sync": _sync,
}
"""What each of `agentx_core.schedules.jobs.JOBS` does for one agent, or for all."""
