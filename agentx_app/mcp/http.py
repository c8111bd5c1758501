"""The tools over streamable HTTP, for the daemon to serve at `/mcp`."""

import sys
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager
from typing import cast

from mcp.server.transport_security import TransportSecuritySettings
from starlette.requests import Request
from starlette.types import Receive, Scope, Send

from agentx_app.mcp.backend import Backend
from agentx_app.mcp.calls import ToolContext
from agentx_app.mcp.server import build_server

_BACKEND = "agentx.backend"


class McpEndpoint:
    """An ASGI endpoint. It keeps no session, in either protocol, so each request has its own token's rights.

    `lifespan()` must be held for as long as the app serves. The token, `Host`, `Origin` and size must be
    checked in front of it. `backend_for` is called for every request, before the body is read.
    """

    def __init__(self, backend_for: Callable[[Request], Backend]) -> None:
        self._backend_for = backend_for
        server = build_server(_backend_of_request)
        server.streamable_http_app(
            stateless_http=True,
            max_request_body_size=sys.maxsize,  # The daemon's own limit, which is a setting, comes first.
            transport_security=TransportSecuritySettings(enable_dns_rebinding_protection=False),
        )
        self._manager = server.session_manager

    def lifespan(self) -> AbstractAsyncContextManager[None]:
        return self._manager.run()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        backend = self._backend_for(Request(scope))
        await self._manager.handle_request({**scope, _BACKEND: backend}, receive, send)


async def _backend_of_request(context: ToolContext) -> Backend:
    return cast(Backend, cast(Request, context.request_context.request).scope[_BACKEND])
