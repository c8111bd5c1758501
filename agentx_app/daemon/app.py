"""The HTTP application."""

import warnings
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.responses import Response
from starlette.routing import Route

from agentx_app.console.mounting import mount_console
from agentx_app.daemon.guard import Guard, refusal_for
from agentx_app.daemon.routes import capture, context, local, memory, mesh, node, wiki
from agentx_app.daemon.state import Daemon
from agentx_app.daemon.tools import backend_for
from agentx_app.mcp.http import McpEndpoint
from agentx_models import __version__
from agentx_models.daemon import ErrorReply


class _Api(FastAPI):
    def openapi(self) -> dict[str, Any]:
        """The guard asks for the token, so FastAPI does not know of it."""
        document = super().openapi()
        document["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
        document["security"] = [{"token": []}]
        return document


def create_app(daemon: Daemon) -> FastAPI:
    # FastAPI hides this warning about its own use of pydantic, but not for a model that is built late.
    warnings.filterwarnings("ignore", message="The 'alias' attribute")
    mcp = McpEndpoint(backend_for)
    app = _Api(
        title="agentx-wiki",
        version=__version__,
        lifespan=lambda app: mcp.lifespan(),
        # These pages would load their scripts from the internet.
        docs_url=None,
        redoc_url=None,
        responses={"default": {"model": ErrorReply, "description": "The cause, and the next step."}},
        exception_handlers={HTTPException: _refuse, RequestValidationError: _refuse},
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.daemon = daemon
    app.add_middleware(Guard, settings=daemon.settings, tokens=daemon.tokens)
    for routes in (wiki, capture, context, memory, mesh, node, local):
        app.include_router(routes.router)
    app.router.routes.append(Route("/mcp", mcp))  # A Mount would redirect to /mcp/.
    mount_console(app, daemon.tokens)
    return app


async def _refuse(request: Request, error: Exception) -> Response:
    return refusal_for(request.scope, error)
