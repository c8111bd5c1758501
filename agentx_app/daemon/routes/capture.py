"""Taking in what running agents send: finished turns, and OpenTelemetry spans."""

import asyncio
from collections.abc import Callable
from typing import TypeVar

from fastapi import APIRouter, Request
from starlette.responses import JSONResponse, Response

from agentx_app.daemon import otlp, otlp_schema
from agentx_app.daemon.callers import Calling
from agentx_app.daemon.refusals import Refusal
from agentx_app.daemon.state import Serving
from agentx_core.errors import AgentxError, UsageError
from agentx_core.wiki.folder import own_wiki
from agentx_models.conversations import SentTurn, TurnReceipt
from agentx_models.daemon import Caller

router = APIRouter(tags=["capture"])

_T = TypeVar("_T")


@router.post("/api/turns", response_model=TurnReceipt)
async def turns(turn: SentTurn, daemon: Serving, caller: Calling) -> Response:
    """Capture a finished turn. Its facts are extracted after the reply."""
    from agentx_core.capture.sent import capture_turn

    agent, workspace = _agent_of(caller), daemon.settings.warm.workspace
    if agent and (turn.agent or "").strip() not in ("", agent):
        raise Refusal(403, f"This token captures only as {agent}.", "Leave `agent` out.")
    receipt = await _stored(lambda: capture_turn(own_wiki(workspace), turn, running_as=agent))
    daemon.extractor.wake([receipt.agent])
    daemon.extractor.warn(receipt.warnings or ())
    return JSONResponse(receipt.to_json())


@router.post(
    otlp.TRACES_PATH, openapi_extra={"requestBody": otlp_schema.REQUEST}, responses=otlp_schema.REPLIES
)
async def traces(request: Request, daemon: Serving, caller: Calling) -> Response:
    """Capture OpenTelemetry GenAI spans: OTLP as JSON or protobuf, with or without gzip."""
    from agentx_core.capture.sent import capture_spans

    agent, workspace, body = _agent_of(caller), daemon.settings.warm.workspace, await request.body()
    limit = workspace.config.wiki.capture.max_body_bytes
    sent = await asyncio.to_thread(otlp.read_request, body, request.headers, limit)
    taken = await _stored(lambda: capture_spans(own_wiki(workspace), sent, running_as=agent))
    daemon.extractor.wake(taken.agents)
    daemon.extractor.warn(taken.warnings)
    return otlp.accepted(request.headers, taken.rejected)


def _agent_of(caller: Caller) -> str | None:
    """None for the operator, who may capture as any agent."""
    if caller.kind != "operator" and not (caller.kind == "agent" and caller.agent):
        raise Refusal(403, "A peer cannot capture here.", "Use a token from `agentx token create`.")
    return caller.agent if caller.kind == "agent" else None


async def _stored(capture: Callable[[], _T]) -> _T:
    try:
        return await asyncio.to_thread(capture)
    except UsageError:
        raise
    except AgentxError as error:
        # Exporters send again after a 503, and drop the spans after a 500.
        raise Refusal(503, error.cause, error.next_step) from None
