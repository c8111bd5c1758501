"""The only code that touches the network for a live read: one GET, within a time and a size.

It uses httpx's transports without its client, so there is nothing that could follow a redirect, keep a
cookie, read `.netrc` or log an address.
"""

import asyncio
import logging
import ssl
from collections.abc import Mapping
from contextvars import ContextVar
from pathlib import Path
from typing import NamedTuple
from urllib.request import getproxies, proxy_bypass

import httpx

from agentx_core.addresses import is_loopback, origin
from agentx_core.errors import AgentxError
from agentx_core.files import read_text
from agentx_core.live.endpoints import Endpoint
from agentx_core.live.failures import ReadError
from agentx_core.replies import ACCEPT_ENCODING, BodyDamaged, BodyTooLarge, read_body
from agentx_models import __version__

MAX_REPLY_BYTES = 8_000_000
MAX_CONNECTIONS = 24

# httpcore's debug log repeats each reply's headers, and those can hold a cookie or an echo of the token.
_reading = ContextVar("reading", default=False)
logging.getLogger("httpcore.http11").addFilter(lambda _: not _reading.get())


class Response(NamedTuple):
    status: int
    headers: Mapping[str, str]
    body: bytes


class Connections:
    """Warm connections to one host.

    Each has a transport of its own: httpcore's pool compares all its connections with each other for
    every request, which would take most of the time when hundreds of reads run at once.
    """

    def __init__(self, transport: httpx.AsyncBaseTransport | None) -> None:
        self._given = transport
        self._idle: list[httpx.AsyncBaseTransport] = []
        self._tls: ssl.SSLContext | None = None
        self.turn = asyncio.Semaphore(MAX_CONNECTIONS)
        """Held around a request, so that waiting for a connection does not count as the host's time."""

    async def aclose(self) -> None:
        while self._idle:
            await self._idle.pop().aclose()

    async def get(
        self, endpoint: Endpoint, target: str, etag: str | None, timeout_ms: int, max_bytes: int | None = None
    ) -> Response:
        headers = {"User-Agent": f"agentx-wiki/{__version__}", **ACCEPT_ENCODING}
        headers.update(endpoint.headers)
        if endpoint.token.value:
            headers["Authorization"] = f"Bearer {endpoint.token.value}"
        if etag:
            headers["If-None-Match"] = etag
        transport = self._given or (self._idle.pop() if self._idle else self._open(endpoint))
        quiet = _reading.set(True)
        try:
            request = httpx.Request("GET", endpoint.url + target, headers=headers)
            # One deadline for the whole exchange: a reply that drips in never trips a read time-out.
            async with asyncio.timeout(timeout_ms / 1000):
                response = await _send(transport, request)
                try:
                    body = await _body(response, endpoint, max_bytes or MAX_REPLY_BYTES)
                    return Response(response.status_code, response.headers, body)
                finally:
                    await response.aclose()
        except (TimeoutError, httpx.TimeoutException):
            raise ReadError(
                "timeout",
                f"{endpoint.name} did not answer within {timeout_ms:,} ms",
                "try again, or raise wiki.query.live.timeoutMs",
            ) from None
        except (httpx.TransportError, httpx.InvalidURL, OSError, UnicodeError) as error:
            raise _unreachable(endpoint, error) from None
        finally:
            _reading.reset(quiet)
            if transport is not self._given:
                self._idle.append(transport)

    def _open(self, endpoint: Endpoint) -> httpx.AsyncBaseTransport:
        if self._tls is None:
            # Loading certificates is the slow part of a first request, and plain http needs none.
            secure = origin(endpoint.url)[0] == "https"
            self._tls = _trust(endpoint.ca_file) if secure else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        limits = httpx.Limits(keepalive_expiry=30)
        try:
            return httpx.AsyncHTTPTransport(verify=self._tls, limits=limits, proxy=proxy_for(endpoint.url))
        except (ValueError, ImportError, httpx.InvalidURL):
            raise ReadError(
                "refused",
                f"the proxy that the environment names for {endpoint.name} cannot be used",
                "set HTTPS_PROXY to an http or https proxy, or list the host in NO_PROXY",
            ) from None


async def _send(transport: httpx.AsyncBaseTransport, request: httpx.Request) -> httpx.Response:
    try:
        return await transport.handle_async_request(request)
    except (httpx.RemoteProtocolError, httpx.ReadError, httpx.WriteError):
        # The host may have closed a warm connection just as it was used.
        return await transport.handle_async_request(request)


async def _body(response: httpx.Response, endpoint: Endpoint, max_bytes: int) -> bytes:
    try:
        return await read_body(response, max_bytes)
    except BodyDamaged:
        raise ReadError("bad-reply", f"{endpoint.name} sent a damaged reply", "try again") from None
    except BodyTooLarge:
        raise ReadError(
            "too-large",
            f"{endpoint.name} sent a reply over the limit of {max_bytes // 1_000_000} MB",
            "check the source's address",
        ) from None


def proxy_for(url: str) -> str | None:
    """The proxy that the environment names for an address. This machine is never reached through one."""
    scheme, host, port = origin(url)
    if is_loopback(host) or proxy_bypass(f"{host}:{port}"):
        return None
    proxies = getproxies()
    proxy = proxies.get(scheme) or proxies.get("all")
    return f"http://{proxy}" if proxy and "://" not in proxy else proxy


def _trust(ca_file: Path | None) -> ssl.SSLContext:
    try:
        if ca_file is None:
            return httpx.create_ssl_context()
        pem = read_text(ca_file, 4_000_000).encode("ascii", "ignore").decode()
        # An empty string would load the public authorities instead.
        return ssl.create_default_context(cadata=pem or "\n")
    except (AgentxError, OSError, ValueError):
        raise ReadError(
            "refused",
            f"no certificate can be read from {ca_file or 'SSL_CERT_FILE'}",
            "point it at a PEM file with the host's certificate authority",
        ) from None


def _unreachable(endpoint: Endpoint, error: BaseException) -> ReadError:
    """In our own words: a library's message can repeat a header or a proxy's password."""
    link: BaseException | None = error
    while link is not None and not isinstance(link, ssl.SSLCertVerificationError):
        link = link.__cause__ or link.__context__
    if link is not None:
        cause = f"the certificate of {endpoint.name} is not trusted: {link.verify_message.rstrip('.')}"
        return ReadError("unreachable", cause, "for a private certificate authority, set the source's caFile")
    if isinstance(error, httpx.ProxyError):
        return ReadError("unreachable", f"the proxy did not connect to {endpoint.name}", "check HTTPS_PROXY")
    if isinstance(error, httpx.RemoteProtocolError | httpx.ReadError):
        return ReadError("unreachable", f"{endpoint.name} broke off its reply", "try again")
    return ReadError("unreachable", f"{endpoint.name} cannot be reached", "check the address and the network")
