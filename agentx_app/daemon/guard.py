"""What every request passes first: its Host, its Origin, its token and its size."""

import asyncio
import ipaddress
import socket
import time
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from agentx_app.console import door
from agentx_app.console.rendering import error_page
from agentx_app.daemon import otlp
from agentx_app.daemon.listener import bind_host
from agentx_app.daemon.logs import logger
from agentx_app.daemon.refusals import Refusal, error_response
from agentx_app.daemon.settings import Settings
from agentx_core.errors import AgentxError
from agentx_core.text import one_line
from agentx_core.tokens import Tokens
from agentx_core.workspace import Workspace
from agentx_models.config import Config
from agentx_models.daemon import Caller

OPEN_PATHS = ("/health", "/mesh")
CAPTURE_PATHS = ("/api/turns", otlp.TRACES_PATH)
BODY_SECONDS = 30

_PROXY_HEADERS = ("forwarded", "x-forwarded-for", "x-real-ip", "via")

log = logger("http")


class Guard:
    """A route is closed unless it is in `OPEN_PATHS`. The caller is left in `request.state.caller`."""

    def __init__(self, app: ASGIApp, settings: Settings, tokens: Tokens) -> None:
        self._app, self._settings, self._tokens = app, settings, tokens

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started, status = time.monotonic(), 0

        async def reply(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status, headers = message["status"], MutableHeaders(scope=message)
                headers.setdefault("Cache-Control", "no-store")
                headers.setdefault("X-Content-Type-Options", "nosniff")
                if door.is_console(scope["path"]):
                    headers.update(door.HEADERS)
            await send(message)

        try:
            await self._app(scope, await self._admit(scope, receive), reply)
        except Exception as error:
            if status:
                raise
            is_otlp = scope["path"] == otlp.TRACES_PATH
            refusal = otlp.refused(Headers(scope=scope), error) if is_otlp else refusal_for(scope, error)
            await refusal(scope, receive, reply)
        # The route's pattern, since a path or a query string may be somebody's text.
        route = getattr(scope.get("route"), "path", "-")
        log.debug("%s %s %d (%d ms)", scope["method"], route, status, (time.monotonic() - started) * 1000)
        return None

    async def _admit(self, scope: Scope, receive: Receive) -> Receive:
        workspace, headers = self._settings.current().workspace, Headers(scope=scope)
        _check_host(headers, workspace.config)
        _check_origin(headers, workspace.config)
        if scope["path"] in OPEN_PATHS:
            return receive
        settings = workspace.config.wiki
        if door.is_console(scope["path"]):
            door.admit(scope)
            return await _with_body_read(headers, receive, settings.daemon.max_body_bytes, "daemon")
        if not _is_local_memory_call(scope, headers):
            caller = identify(headers, self._tokens, workspace)
        elif settings.daemon.trust_loopback:
            caller = Caller(kind="operator")
        else:
            raise _no_token(" Or set wiki.daemon.trustLoopback, to do without one as AgentX does.")
        scope.setdefault("state", {})["caller"] = caller
        if scope["path"] in CAPTURE_PATHS:
            return await _with_body_read(headers, receive, settings.capture.max_body_bytes, "capture")
        return await _with_body_read(headers, receive, settings.daemon.max_body_bytes, "daemon")


def refusal_for(scope: Scope, error: Exception) -> Response:
    return error_page(Request(scope), error) if door.is_console(scope["path"]) else error_response(error)


def identify(headers: Headers, tokens: Tokens, workspace: Workspace) -> Caller:
    scheme, _, token = headers.get("authorization", "").partition(" ")
    try:
        caller = tokens.caller(token.strip(), workspace) if scheme.lower() == "bearer" else None
    except AgentxError:
        caller = None
    if caller is None:
        raise _no_token()
    return caller


def _no_token(otherwise: str = "") -> Refusal:
    return Refusal(
        401,
        "This needs a valid token, as Authorization: Bearer TOKEN.",
        "The operator's is in .agentx/daemon/operator.token, "
        f"and `agentx token create --agent NAME` makes an agent's.{otherwise}",
    )


def _is_local_memory_call(scope: Scope, headers: Headers) -> bool:
    """A token is always checked. A proxy on this machine may be passing on anybody's request."""
    if not f"{scope['path']}/".startswith("/api/memory/"):
        return False
    if any(name in headers for name in ("authorization", *_PROXY_HEADERS)):
        return False
    try:
        address = ipaddress.ip_address((scope.get("client") or ("",))[0])
    except ValueError:
        return False
    return (getattr(address, "ipv4_mapped", None) or address).is_loopback


def _check_host(headers: Headers, config: Config) -> None:
    """A web page can point a name of its own at this machine. It cannot do so with a bare address."""
    host = _host_in(headers.get("host", ""))
    try:
        ipaddress.ip_address(host)
    except ValueError:
        own = ("localhost", socket.gethostname(), bind_host(config), *config.wiki.daemon.allow_hosts)
        if not host or host not in map(_host_in, own):
            raise Refusal(
                403,
                f'The daemon does not go by the name "{one_line(host, 80)}".',
                "If it should, add the name to wiki.daemon.allowHosts.",
            ) from None


def _check_origin(headers: Headers, config: Config) -> None:
    if (origin := headers.get("origin")) is None:
        return
    scheme, _, address = origin.lower().partition("://")
    # Behind a proxy, the browser's name for the daemon may not be the one in Host.
    proxied = scheme == "https" and address in map(_host_in, config.wiki.daemon.allow_hosts)
    if scheme not in ("http", "https") or not (proxied or address == headers["host"].lower()):
        raise Refusal(403, "Requests from another site's pages are refused.", "Send no Origin header.")


def _host_in(address: str) -> str:
    try:
        return (urlsplit(address if "://" in address else f"//{address.strip()}").hostname or "").rstrip(".")
    except ValueError:
        return ""


async def _with_body_read(headers: Headers, receive: Receive, limit: int, section: str) -> Receive:
    too_large = Refusal(
        413,
        f"The body is over the limit of {limit:,} bytes.",
        f"Send less, or raise wiki.{section}.maxBodyBytes.",
    )
    if int(headers.get("content-length", 0)) > limit:
        raise too_large
    body, more = bytearray(), True
    try:
        async with asyncio.timeout(BODY_SECONDS):
            while more:
                message = await receive()
                if message["type"] != "http.request":
                    raise Refusal(400, "The request ended early.")
                body += message.get("body", b"")
                more = message.get("more_body", False)
                if len(body) > limit:
                    raise too_large
    except TimeoutError:
        raise Refusal(408, f"The body did not arrive within {BODY_SECONDS} s.", "Send it again.") from None
    unread: list[Message] = [{"type": "http.request", "body": bytes(body)}]

    async def replay() -> Message:
        return unread.pop() if unread else await receive()

    return replay
