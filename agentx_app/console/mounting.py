"""The console's place in the daemon's application."""

from pathlib import Path

from fastapi import Depends, FastAPI
from starlette.exceptions import HTTPException
from starlette.responses import RedirectResponse, Response
from starlette.staticfiles import StaticFiles
from starlette.types import Scope

from agentx_app.console import approvals, ask, knowledge, lessons, signing_in, status, wiki
from agentx_app.console.approvals_count import WaitingCount
from agentx_app.console.ask_history import Answers
from agentx_app.console.door import ROOT, STATIC
from agentx_app.console.sessions import Sessions
from agentx_app.console.visit import url, visit_of
from agentx_core.tokens import Tokens


class _Static(StaticFiles):
    async def get_response(self, path: str, scope: Scope) -> Response:
        if "\0" in path:
            raise HTTPException(404)
        reply = await super().get_response(path, scope)
        # Kept by the browser, but checked each time, so that an upgrade shows at once.
        reply.headers["Cache-Control"] = "no-cache"
        return reply


def mount_console(app: FastAPI, tokens: Tokens) -> None:
    app.state.sessions, app.state.waiting, app.state.answers = Sessions(tokens), WaitingCount(), Answers()
    app.include_router(signing_in.router, include_in_schema=False)
    for screen in (ask, approvals, wiki, knowledge, lessons, status):
        app.include_router(
            screen.router, prefix=ROOT, dependencies=[Depends(visit_of)], include_in_schema=False
        )
    for path in (ROOT, f"{ROOT}/"):
        app.add_api_route(path, _home, include_in_schema=False)
    app.mount(STATIC, _Static(directory=Path(__file__).with_name("static")))


async def _home() -> Response:
    return RedirectResponse(url("ask"), 303)
