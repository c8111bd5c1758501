"""The tool that rates an answer."""

from asyncio import to_thread
from typing import Annotated

from mcp.types import CallToolResult
from pydantic import Field

from agentx_app.mcp.calls import ToolContext, caller, reply
from agentx_core.query.feedback import record_feedback
from agentx_models.answers import Feedback, FeedbackReceipt, Verdict


async def wiki_feedback(
    context: ToolContext,
    id: Annotated[str, Field(description="The id of an answer that agentx_wiki_query gave you.")],
    verdict: Annotated[Verdict, Field(description="Whether it answered the question correctly.")],
    note: Annotated[str | None, Field(description="What was right or wrong.")] = None,
    expected_paths: Annotated[
        list[str] | None, Field(description="The pages that hold the answer, if you found them.")
    ] = None,
) -> Annotated[CallToolResult, FeedbackReceipt]:
    """Give feedback on an answer from agentx_wiki_query, once you know whether it was right or wrong.

    Wrong answers are listed for the wiki's maintainers. Rating an answer again replaces the earlier rating.
    """
    backend, viewer = await caller(context)
    feedback = Feedback(verdict=verdict, note=note, expected_paths=tuple(expected_paths or ()))
    receipt = await to_thread(record_feedback, backend.workspace, viewer, id, feedback)
    return reply(f"Recorded answer {receipt.id} as {receipt.verdict}.", receipt)
