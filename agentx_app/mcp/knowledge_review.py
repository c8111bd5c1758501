"""The tools that need a person's confirmation, which the client asks for."""

from asyncio import to_thread
from collections.abc import Callable
from functools import partial
from typing import Annotated, Literal

from mcp.server.mcpserver import AcceptedElicitation, Elicit, ElicitationResult, Resolve
from mcp.types import CallToolResult
from pydantic import BaseModel, Field

from agentx_app.mcp.calls import ToolContext, caller
from agentx_app.mcp.knowledge import SOURCE, FactId, told, who_calls
from agentx_core.knowledge.confirming import Correction, Request, change_request, review_request
from agentx_core.workspace import Workspace
from agentx_models.knowledge import FactKind, FactOutcome

_ASKS_IN_ITS_REPLY = "2026-07-28"
"""From this protocol on, a question needs no channel back to the client."""

Text = Annotated[str | None, Field(description="The corrected text.")]
About = Annotated[list[str] | None, Field(description="The corrected entities, each as type:name.")]
Reason = Annotated[str | None, Field(description="Why, for the person who is asked.")]


class Confirmation(BaseModel):
    confirm: bool = Field(title="Do this", description="Yes changes the team wiki.")


class Prepared:
    """A request, or why there is none. The tool raises that, so that it is told like any other failure."""

    def __init__(self, made: Request | Exception) -> None:
        self.made = made


async def _prepared(context: ToolContext, make: Callable[[Workspace, str], Request]) -> Prepared:
    try:
        return Prepared(await to_thread(make, *await who_calls(context)))
    except Exception as error:
        return Prepared(error)


async def _review(
    context: ToolContext,
    id: str,
    decision: str,
    text: str | None,
    about: list[str] | None,
    kind: str | None,
    reason: str | None,
) -> Prepared:
    correction, approve = Correction(text or None, about, kind), decision == "approve"
    return await _prepared(
        context, partial(review_request, id=id, approve=approve, correction=correction, reason=reason)
    )


async def _edit(
    context: ToolContext,
    id: str,
    text: str | None,
    about: list[str] | None,
    kind: str | None,
    reason: str | None,
) -> Prepared:
    correction = Correction(text or None, about, kind)
    return await _prepared(
        context, partial(change_request, id=id, correction=correction, source=SOURCE, reason=reason)
    )


async def _retirement(context: ToolContext, id: str, reason: str | None) -> Prepared:
    return await _prepared(
        context, partial(change_request, id=id, correction=None, source=SOURCE, reason=reason)
    )


Review = Annotated[Prepared, Resolve(_review)]
Edit = Annotated[Prepared, Resolve(_edit)]
Retirement = Annotated[Prepared, Resolve(_retirement)]


async def _ask_review(context: ToolContext, request: Review) -> Elicit[Confirmation] | None:
    return await _question(context, request)


async def _ask_edit(context: ToolContext, request: Edit) -> Elicit[Confirmation] | None:
    return await _question(context, request)


async def _ask_retirement(context: ToolContext, request: Retirement) -> Elicit[Confirmation] | None:
    return await _question(context, request)


async def review_wiki_fact(
    id: FactId,
    decision: Literal["approve", "reject"],
    request: Review,
    answer: Annotated[ElicitationResult[Confirmation], Resolve(_ask_review)],
    text: Text = None,
    about: About = None,
    kind: FactKind | None = None,
    reason: Reason = None,
) -> Annotated[CallToolResult, FactOutcome]:
    """Approve or reject something in the inbox; to approve it with corrections, give them.

    The user is asked to confirm. Where they cannot be, it keeps waiting, with your advice attached.
    """
    return await _act(request, answer)


async def edit_wiki_fact(
    id: FactId,
    request: Edit,
    answer: Annotated[ElicitationResult[Confirmation], Resolve(_ask_edit)],
    text: Text = None,
    about: About = None,
    kind: FactKind | None = None,
    reason: Reason = None,
) -> Annotated[CallToolResult, FactOutcome]:
    """Correct a fact that is in the wiki. Its id may change, and its pin follows.

    The user is asked to confirm. Where they cannot be, the edit waits in the review queue.
    """
    return await _act(request, answer)


async def retire_wiki_fact(
    id: FactId,
    request: Retirement,
    answer: Annotated[ElicitationResult[Confirmation], Resolve(_ask_retirement)],
    reason: Reason = None,
) -> Annotated[CallToolResult, FactOutcome]:
    """Take a wrong or stale fact out of the wiki, with its pin.

    The user is asked to confirm. Where they cannot be, the retirement waits in the review queue.
    """
    return await _act(request, answer)


async def _question(context: ToolContext, request: Prepared) -> Elicit[Confirmation] | None:
    if isinstance(request.made, Request) and await _reaches_a_person(context):
        return Elicit(request.made.question, Confirmation)
    return None


async def _reaches_a_person(context: ToolContext) -> bool:
    """Whoever holds an agent's token could answer for the person, so over HTTP only a person's is asked."""
    backend, _ = await caller(context)
    if context.request_context.request is not None and not backend.viewer.is_person:
        return False
    can = context.client_capabilities.elicitation if context.client_capabilities else None
    has_a_way = (context.protocol_version or "") >= _ASKS_IN_ITS_REPLY or context.session.can_send_request
    return can is not None and (can.form is not None or can.url is None) and has_a_way


async def _act(prepared: Prepared, answer: ElicitationResult[Confirmation]) -> CallToolResult:
    request = prepared.made
    if isinstance(request, Exception):
        raise request
    if not isinstance(answer, AcceptedElicitation):
        return told(request.declined())
    if not isinstance(answer.data, Confirmation):
        return told(await to_thread(request.unasked))
    return told(await to_thread(request.confirmed) if answer.data.confirm else request.declined())
