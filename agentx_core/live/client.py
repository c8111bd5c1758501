"""Asking a host for one thing: within its rate limit, conditionally, and parsed."""

import asyncio
import json
import re
from collections.abc import Callable, Coroutine
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import quote, urlencode

from pydantic import TypeAdapter, ValidationError

from agentx_core.addresses import origin
from agentx_core.live.cache import Cache
from agentx_core.live.endpoints import Endpoint
from agentx_core.live.failures import ReadError, over_budget
from agentx_core.live.limits import RateLimits
from agentx_core.live.outside import clean, shown
from agentx_core.secrets import MASK
from agentx_core.workspace import Workspace

if TYPE_CHECKING:
    import httpx

    from agentx_core.live.wire import Connections, Response

T = TypeVar("T")
Query = dict[str, str | int | list[str]]

_ETAG = re.compile(r'(W/)?"[\w.:=+/-]{1,200}"', re.ASCII)


class Client:
    """What outlives a question: connections, rate limits and caches."""

    def __init__(self, workspace: Workspace, transport: "httpx.AsyncBaseTransport | None") -> None:
        self.ancestry = Cache(workspace, "ancestry")
        self._replies = Cache(workspace, "replies")
        self._limits = RateLimits(Cache(workspace, "limits"))
        self._timeout_ms = workspace.config.wiki.query.live.timeout_ms
        self._transport = transport
        self._hosts: dict[tuple[tuple[str, str, int], Path | None], Connections] = {}
        self._running: set[asyncio.Task[Any]] = set()

    def start(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        """A task that ends with the client at the latest, and that nobody has to wait for."""
        task = asyncio.create_task(work)
        self._running.add(task)
        task.add_done_callback(self._running.discard)
        task.add_done_callback(lambda done: done.cancelled() or done.exception())
        return task

    async def aclose(self) -> None:
        while self._running:
            for task in self._running:
                task.cancel()
            await asyncio.wait(self._running)
        while self._hosts:
            await self._hosts.popitem()[1].aclose()

    async def fetch(
        self,
        endpoint: Endpoint,
        target: str,
        shape: type[T],
        quota: str,
        keep: bool,
        sent: Callable[[], None],
    ) -> T:
        """A remembered reply is used only when the host has just said that it still holds."""
        key = f"{endpoint.identity} {target} {shape}"
        etag, remembered = self._remembered(key, shape) if keep else (None, None)
        connections = self._connections(endpoint)
        async with connections.turn:
            self._limits.check(endpoint, quota)
            sent()
            response = await connections.get(endpoint, target, etag, self._timeout_ms)
            said = _message(response.body, endpoint) if response.status >= 400 else ""
            self._limits.notice(endpoint, quota, response.status, response.headers, said)
        if response.status == 304 and remembered is not None:
            return remembered
        if response.status != 200:
            raise _turned_down(endpoint, response, said)
        value = _parse(response.body, shape, endpoint)
        etag, token = response.headers.get("etag", ""), endpoint.token.value
        if keep and _ETAG.fullmatch(etag) and not (token and token in etag):
            record = (
                etag.encode() + b"\n" + _adapter(shape).dump_json(value, by_alias=True, exclude_unset=True)
            )
            await asyncio.to_thread(self._replies.put, key, record)
        return value

    def _remembered(self, key: str, shape: type[T]) -> tuple[str | None, T | None]:
        if record := self._replies.get(key):
            etag, _, body = record.partition(b"\n")
            with suppress(ValueError):
                return etag.decode(), _adapter(shape).validate_json(body)
        return None, None

    def _connections(self, endpoint: Endpoint) -> "Connections":
        from agentx_core.live.wire import Connections

        key = (origin(endpoint.url), endpoint.ca_file)
        if key not in self._hosts:
            self._hosts[key] = Connections(self._transport)
        return self._hosts[key]


class Requests:
    """The requests of one question. The same request is sent once, however many reads need it."""

    def __init__(self, client: Client, budget: int | None = None) -> None:
        self.client = client
        self.sent = 0
        self._budget = budget
        self._shared: dict[tuple[Endpoint, str, object], asyncio.Task[Any]] = {}

    async def get(
        self,
        endpoint: Endpoint,
        path: str,
        shape: type[T],
        query: Query | None = None,
        *,
        quota: str = "core",
        keep: bool = True,
    ) -> T:
        target = f"{path}?{urlencode(query, doseq=True, quote_via=quote)}" if query else path
        key = (endpoint, target, shape)
        if key not in self._shared:
            work = self.client.fetch(endpoint, target, shape, quota, keep, self._count)
            self._shared[key] = self.client.start(work)
        # Waited for, not awaited: a caller that gives up must not cancel it for the others.
        await asyncio.wait([task := self._shared[key]])
        if task.cancelled():
            raise ReadError("unreachable", f"agentx stopped before {endpoint.name} answered", "ask again")
        value: T = task.result()
        return value

    def _count(self) -> None:
        if self._budget is not None and self.sent >= self._budget:
            raise over_budget(self._budget)
        self.sent += 1


_adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)


def _parse(body: bytes, shape: type[T], endpoint: Endpoint) -> T:
    # A host could repeat the token. A very short one is no secret, and would match the JSON around it.
    if (token := endpoint.token.value) and len(token) >= 8:
        body = body.replace(token.encode(), MASK.encode())
    try:
        value: T = _adapter(shape).validate_json(body)
    except ValidationError as error:
        what = "not JSON" if error.errors()[0]["type"] == "json_invalid" else "not what its API should send"
        raise ReadError(
            "bad-reply", f"the reply of {endpoint.name} is {what}", "check the source's type and address"
        ) from None
    return value


def _message(body: bytes, endpoint: Endpoint) -> str:
    try:
        reply = json.loads(body[:20_000])
    except (ValueError, RecursionError):
        return ""
    keys = ("message", "error_description", "error") if isinstance(reply, dict) else ()
    said = next((reply[key] for key in keys if isinstance(reply.get(key), str)), "")
    return clean(said.replace(endpoint.token.value, MASK) if endpoint.token.value else said, 120)


def _turned_down(endpoint: Endpoint, response: "Response", said: str) -> ReadError:
    status, token = response.status, endpoint.token
    answered = f"{endpoint.name} answered {status}"
    quoted = f'{answered} "{said}"' if said else answered
    no_token = f"{token.problem or 'no token was sent'}: {token.fix}"
    if status in (301, 302, 303, 307, 308):
        cause = f"{answered}: it has moved or needs a sign-in, and redirects are not followed"
        return ReadError("moved", cause, "list the repository's present name and address", status=status)
    if status == 401:
        fix = f"replace the token in {token.origin}" if token.value else no_token
        return ReadError("denied", quoted, fix, status=status)
    if status == 403:
        needs = clean(response.headers.get("x-accepted-github-permissions", ""), 80)
        access = shown(needs) if needs and token.value and token.value not in needs else "read access"
        fix = f"give the token in {token.origin} {access}" if token.value else no_token
        return ReadError("denied", quoted, fix, status=status)
    if status == 404:
        fix = f"check the name, the number and what the token in {token.origin} may read"
        cause = f"{answered}: it is missing or private"
        return ReadError("not-found", cause, fix if token.value else no_token, status=status)
    if status == 410:
        return ReadError("not-found", f"{answered}: it was deleted or switched off", status=status)
    return ReadError("bad-reply", quoted, "try again later" if status >= 500 else "", status=status)
