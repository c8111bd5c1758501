"""The nightly step of the memory."""

from agentx_core.memory.extraction import extract_as_asked
from agentx_core.schedules.handover import flow_workspace
from agentx_core.text import count
from agentx_core.wiki.folder import own_wiki
from agentx_models.schedules import Outcome
from tasks.runtime import step


@step("extract facts", failure=lambda outcome: outcome.failure)
async def extract_facts(folder: str, agent: str | None) -> Outcome:
    report = await extract_as_asked(own_wiki(flow_workspace(folder)), agent, None)
    failure = f"No facts could be extracted from {count(report.pending, 'turn')}." if report.errors else None
    return Outcome(counts={"facts": report.added}, failure=failure, details=report.errors)
