"""Errors as HTTP shows them: a status, and `{"error": one or two sentences}`."""

from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse

from agentx_app.daemon.logs import logger
from agentx_core.errors import AgentxError, Conflict, UsageError
from agentx_core.knowledge.graph import EntityNotFound
from agentx_core.knowledge.store import FactNotFound
from agentx_core.query.history import AnswerNotFound
from agentx_core.text import one_line, printable
from agentx_core.wiki.browse import PageNotFound

_STATUSES = (
    (UsageError, 400),
    ((PageNotFound, FactNotFound, EntityNotFound, AnswerNotFound), 404),
    (Conflict, 409),
)
_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "1"}, 503: {"Retry-After": "5"}}
_PLAIN = {
    400: "The body is not a JSON object. Send one, with Content-Type: application/json.",
    404: "There is no such route. /openapi.json lists them.",
    405: "That route does not take this method. /openapi.json lists those that it does.",
}


class Refusal(AgentxError):
    def __init__(self, status: int, cause: str, next_step: str = "") -> None:
        super().__init__(cause, next_step)
        self.status = status


def explain(error: BaseException) -> tuple[int, str]:
    if isinstance(error, Refusal):
        return error.status, str(error)
    if isinstance(error, AgentxError):
        return next((status for kind, status in _STATUSES if isinstance(error, kind)), 500), str(error)
    if isinstance(error, HTTPException):
        return error.status_code, _PLAIN.get(error.status_code, f"{error.detail}.")
    if isinstance(error, RequestValidationError):
        return 400, _invalid(error)
    logger("http").error("A request met a fault of the daemon's own.", exc_info=error)
    return 500, "The daemon met a fault of its own. See `agentx daemon logs`, and report that."


def error_response(error: Exception) -> JSONResponse:
    status, message = explain(error)
    return JSONResponse({"error": printable(message)}, status, _HEADERS.get(status))


def _invalid(error: RequestValidationError) -> str:
    first = error.errors()[0]
    if first["type"] == "json_invalid" or tuple(first["loc"]) == ("body",):
        return _PLAIN[400]
    return f"{one_line('.'.join(map(str, first['loc'][1:])), 80)}: {first['msg']}. See /openapi.json."
