"""The context block, for an agent that runs outside this machine's shell."""

from typing import Annotated

from fastapi import APIRouter, Query
from starlette.responses import JSONResponse, Response

from agentx_app.daemon.callers import Calling, viewer_of
from agentx_app.daemon.refusals import Refusal
from agentx_app.daemon.state import Serving
from agentx_core.context.request import Request, agent_of
from agentx_core.wiki.folder import own_wiki
from agentx_models.context import ContextBlock

router = APIRouter(prefix="/api", tags=["context"])


def _id(description: str) -> object:
    return Query(max_length=200, description=description)


@router.get("/context", response_model=ContextBlock)
def context(
    daemon: Serving,
    caller: Calling,
    message: Annotated[str, Query(description="The task. Empty for the start of a session.")] = "",
    agent: Annotated[str | None, _id("Whose context. By default the token's agent.")] = None,
    session: Annotated[str | None, _id("With one, nothing is given twice, and ids are recorded.")] = None,
    task: Annotated[str | None, _id("The id of the task that gets the block.")] = None,
    fresh: Annotated[bool, Query(description="The session has lost what it was given.")] = False,
    max_tokens: Annotated[int | None, Query(alias="maxTokens", description="The budget.")] = None,
    failed_tool: Annotated[
        str | None, Query(alias="failedTool", description="A tool that just failed.")
    ] = None,
    error: Annotated[str | None, Query(description="What that tool said.")] = None,
) -> Response:
    """What an agent should know before a task: checked facts, its notes, and lessons."""
    from agentx_core.context.building import build_context

    workspace = daemon.settings.warm.workspace
    viewer = viewer_of(caller, workspace, agent)
    if caller.kind == "peer" or viewer.agent != viewer.home:
        raise Refusal(403, "A context block is for its own agent alone.", "Use that agent's token.")
    request = Request(
        agent=agent_of(viewer),
        message=message,
        session=session,
        task=task,
        fresh=fresh,
        failed_tool=failed_tool,
        error=error,
        max_tokens=max_tokens,
    )
    block = build_context(own_wiki(workspace), request)
    return JSONResponse(block.to_json(), headers={"Cache-Control": "no-store"})
