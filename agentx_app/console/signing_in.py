"""From the operator's token to a code, from the code to a cookie, and out again."""

from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request
from starlette.responses import RedirectResponse, Response

from agentx_app.console.door import ROOT, SIGN_IN
from agentx_app.console.rendering import url
from agentx_app.console.sessions import CODE_SECONDS, Sessions
from agentx_app.console.visit import Visiting
from agentx_app.daemon.callers import operator_only
from agentx_app.daemon.refusals import Refusal

router = APIRouter()


@router.post("/local/console", dependencies=[Depends(operator_only)])
async def new_link(request: Request, by: Annotated[str | None, Query(max_length=200)] = None) -> str:
    """For `agentx console`. It is outside the console, so it takes the token and not the cookie."""
    return url("sign-in", code=_sessions(request).new_code(by))


@router.get(SIGN_IN)
async def sign_in(request: Request, code: str = "") -> Response:
    sessions, reply = _sessions(request), RedirectResponse(url(), 303)
    earlier = request.cookies.get(sessions.cookie_name, "")
    if cookie := sessions.sign_in(code):
        sessions.sign_out(earlier)
        is_tls = request.headers.get("x-forwarded-proto", request.url.scheme) == "https"
        reply.set_cookie(
            sessions.cookie_name, cookie, path=ROOT, httponly=True, samesite="lax", secure=is_tls
        )
    elif not sessions.find(earlier):
        raise Refusal(
            401,
            f"A link works once, within {CODE_SECONDS // 60} minutes, and this one no longer does.",
            "Run `agentx console` for another.",
        )
    return reply


@router.post(f"{ROOT}/sign-out")
async def sign_out(request: Request, visit: Visiting) -> Response:
    sessions = _sessions(request)
    sessions.sign_out(request.cookies[sessions.cookie_name])
    request.state.session = None
    reply = visit.render("error.html", heading="Signed out", message="Run `agentx console` to sign in again.")
    reply.delete_cookie(sessions.cookie_name, path=ROOT, httponly=True)
    return reply


def _sessions(request: Request) -> Sessions:
    sessions: Sessions = request.app.state.sessions
    return sessions
