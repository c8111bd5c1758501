"""The daemon itself: its health, its peers, its events and its settings."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress

from fastapi import APIRouter, Depends, Request
from sse_starlette import ServerSentEvent
from starlette.responses import Response

from agentx_app.daemon.callers import Calling, operator_only
from agentx_app.daemon.events import MAX_WATCHERS
from agentx_app.daemon.guard import identify
from agentx_app.daemon.listener import shown_url
from agentx_app.daemon.refusals import Refusal
from agentx_app.daemon.state import Serving
from agentx_app.daemon.streams import sent, stream
from agentx_core.errors import ConfigError
from agentx_models import __version__
from agentx_models.daemon import DaemonStatus, Health, HealthNode, MeshPeer, Reloaded

router = APIRouter(tags=["daemon"])

_NO_TOKEN: dict[str, list[dict[str, str]]] = {"security": [{}]}


@router.head("/health", include_in_schema=False)
@router.get("/health", openapi_extra=_NO_TOKEN)
async def health(daemon: Serving) -> Health:
    """This machine's name and version, in AgentX's shape."""
    node = daemon.settings.workspace.config.node
    return Health(
        node=HealthNode(id=node.id, name=node.name or node.id),
        version=__version__,
        started_at=daemon.started_at,
    )


@router.get("/mesh", openapi_extra=_NO_TOKEN)
async def mesh(daemon: Serving) -> list[MeshPeer]:
    """The machines in `mesh.peers`, in AgentX's shape."""
    peers = daemon.settings.workspace.config.mesh.peers
    urls = (shown_url(peer.url) for peer in peers)
    return [MeshPeer(peer=peer.name or url, peer_url=url) for peer, url in zip(peers, urls, strict=True)]


@router.get("/api/status", dependencies=[Depends(operator_only)])
async def status(daemon: Serving) -> DaemonStatus:
    """What `agentx daemon status --json` prints."""
    return daemon.status()


@router.post("/reload", dependencies=[Depends(operator_only)])
async def reload(daemon: Serving) -> Reloaded:
    """Read `agentx.json` and `.env` again. If they are not valid: 422, and the last good ones stay."""
    try:
        changed = daemon.settings.reload()
    except ConfigError as error:
        raise Refusal(422, str(error)) from None
    await daemon.schedules.caught_up()
    return Reloaded(changed=changed, warnings=daemon.status().warnings)


@router.get("/events", response_class=Response, responses={200: {"content": {"text/event-stream": {}}}})
async def events(request: Request, daemon: Serving, caller: Calling) -> Response:
    """What the daemon does, as server-sent events. An agent is told of its own queries only."""
    if caller.kind == "peer":
        raise Refusal(403, "Events are not for peers.", "Use an agent's token or the operator's.")
    if daemon.events.is_full:
        raise Refusal(429, f"{MAX_WATCHERS} callers are watching already.", "Close one of those streams.")

    async def follow() -> AsyncIterator[ServerSentEvent]:
        with daemon.events.feed(caller) as feed, suppress(Refusal):
            yield ServerSentEvent(comment="watching")
            while not (daemon.has_stopped and feed.empty()):
                event = None
                with suppress(TimeoutError):
                    async with asyncio.timeout(0.5):
                        event = await feed.get()
                # A token that was revoked meanwhile ends its stream.
                identify(request.headers, daemon.tokens, daemon.settings.workspace)
                if event:
                    yield sent(event.type, event.to_json())

    return stream(follow())
