"""The peers in the settings, and asking one of them: GET only, bounded, and never along a redirect."""

import json
import re
import ssl
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from typing import Any, TypeVar
from urllib.parse import quote, urlencode

import httpx
from pydantic import ValidationError

from agentx_core.addresses import origin
from agentx_core.errors import AgentxError, UsageError
from agentx_core.live.endpoints import Endpoint, Token, web_address
from agentx_core.live.failures import ReadError
from agentx_core.live.outside import clean
from agentx_core.live.wire import MAX_REPLY_BYTES, Connections
from agentx_core.secrets import MASK
from agentx_core.text import one_line
from agentx_core.workspace import Workspace
from agentx_models.base import Record

MAX_BYTES = 500_000_000
"""From one peer in one run."""
MAX_LIST_BYTES = 100_000_000
"""Of one reply with a list, which AgentX sends whole."""
MAX_PARTS = 1000

R = TypeVar("R", bound=Record)

_IS_A_DAEMON = "Check that its url in mesh.peers is an AgentX or agentx-wiki daemon."


class PeerError(AgentxError):
    """The cause does not name the peer, since it is shown under the peer's name."""


class Refused(PeerError):
    """About one reply or one item of it. The peer may still be asked for the rest."""


class TooLarge(Refused):
    pass


@dataclass(frozen=True)
class Peer:
    name: str
    url: str | None
    """None if the setting is not an address."""
    token: str | None = field(repr=False)


def listed_peers(workspace: Workspace, only: str | None = None) -> list[Peer]:
    """Each address once. `only` is a peer's name or address."""
    peers: list[Peer] = []
    for number, each in enumerate(workspace.config.mesh.peers):
        url = web_address(each.url, "http")
        name = one_line(each.name or "", 60) or (Endpoint(url).name if url else f"mesh.peers.{number}")
        token = (each.token or "").strip() or (workspace.env.get("MESH_TOKEN") or "").strip()
        if url is None or all(url != peer.url for peer in peers):
            peers.append(Peer(name, url, token or None))
    if only is None:
        return peers
    address = web_address(only, "http")
    named = [peer for peer in peers if peer.name.casefold() == only.strip().casefold()]
    if chosen := named or [peer for peer in peers if address and peer.url == address]:
        return chosen
    known = f"The peers are: {', '.join(peer.name for peer in peers)}." if peers else "Add it there."
    raise UsageError(f'"{clean(only, 60)}" is not in mesh.peers.', known)


class PeerClient:
    def __init__(self, workspace: Workspace, peer: Peer) -> None:
        if peer.url is None:
            raise PeerError("Its url is not an address.", "Write it in mesh.peers as http://HOST:18800.")
        if peer.token and not re.fullmatch(r"[!-~]{1,4096}", peer.token):
            raise PeerError("Its token holds a character that no token has.", "Copy the token again.")
        settings = workspace.config.wiki.sync
        ca_file = workspace.path(settings.ca_file) if settings.ca_file else None
        self._endpoint = Endpoint(peer.url, Token(peer.token), ca_file)
        self._timeout_ms, self._received = settings.timeout_ms, 0
        # A proxy would see the token of a plain http request, so such a peer is reached directly.
        unused = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        self._direct = httpx.AsyncHTTPTransport(verify=unused) if origin(peer.url)[0] == "http" else None
        self._connections = Connections(self._direct)

    async def aclose(self) -> None:
        await self._connections.aclose()
        if self._direct:
            await self._direct.aclose()

    async def get(self, route: str, **query: str) -> dict[str, Any]:
        target = f"{route}?{urlencode(query, quote_via=quote, errors='replace')}"
        limit = _limit_of(route)
        try:
            answer = await self._connections.get(self._endpoint, target, None, self._timeout_ms, limit)
        except ReadError as error:
            self._count(limit if error.kind == "too-large" else 0)
            raise self._explained(error, route) from None
        self._count(len(answer.body))
        if answer.status != 200:
            raise self._turned_down(answer.status, route)
        # A peer could repeat the token. A very short one is no secret, and would match the JSON around it.
        token = (self._endpoint.token.value or "").encode()
        try:
            reply = json.loads(answer.body.replace(token, MASK.encode()) if len(token) >= 8 else answer.body)
        except (ValueError, RecursionError):
            reply = None
        if not isinstance(reply, dict):
            raise misshapen(route)
        return reply

    async def parts(self, route: str, key: str, **query: str) -> AsyncIterator[list[Any]]:
        """The list under `key`, a part at a time. AgentX ignores the cursor, and sends it whole."""
        seen, cursor = set[str](), ""
        while cursor not in seen and len(seen) < MAX_PARTS and len(cursor) < 2000:
            seen.add(cursor)
            reply = await self.get(route, **query, cursor=cursor)
            following = reply.get("next") or ""
            if not isinstance(reply.get(key), list) or not isinstance(following, str):
                raise misshapen(route)
            yield reply[key]
            if not (cursor := following):
                return
        raise PeerError(f"Its reply to {route} does not end.", _IS_A_DAEMON)

    def _count(self, size: int) -> None:
        self._received += size
        if self._received > MAX_BYTES:
            raise PeerError(f"It sent over {MAX_BYTES // 1_000_000} MB in one run.", _IS_A_DAEMON)

    def _explained(self, error: ReadError, route: str) -> PeerError:
        cause = f"{error.cause}."
        if error.kind == "too-large":
            limit = f"Its reply to {route} is over the limit of {_limit_of(route) // 1_000_000} MB."
            return TooLarge(limit, "Serve its folder with agentx-wiki's daemon, which sends lists in parts.")
        if error.kind == "timeout":
            return PeerError(cause, "Run the sync again, or raise wiki.sync.timeoutMs.")
        if "certificate" in cause:
            return PeerError(cause, "Point wiki.sync.caFile at a PEM file with its certificate authority.")
        if error.kind == "refused":
            return PeerError(cause, f"{error.next_step[:1].upper()}{error.next_step[1:]}.")
        return PeerError(cause, "Check that its daemon is up and listens there, and run the sync again.")

    def _turned_down(self, status: int, route: str) -> PeerError:
        answered = f"It answered {status} to {route}"
        if 300 <= status < 400:
            return PeerError(f"{answered}, and redirects are not followed.", "Correct its url in mesh.peers.")
        if status == 401:
            lack = "it does not know the token" if self._endpoint.token.value else "no token is set"
            return PeerError(f"{answered}: {lack}.", "Put the same MESH_TOKEN in .env on both machines.")
        if status == 403:
            host = origin(self._endpoint.url)[1]
            return PeerError(
                f"{answered}.", f"Check its token, and that its wiki.daemon.allowHosts has {host}."
            )
        if status == 404:
            moved = route == "/wiki/article"
            return Refused(f"{answered}.", "Run the sync again." if moved else _IS_A_DAEMON)
        kind = Refused if status == 500 else PeerError
        return kind(f"{answered}.", "Read its daemon's log, and run the sync again.")


def _limit_of(route: str) -> int:
    return MAX_REPLY_BYTES if route == "/wiki/article" else MAX_LIST_BYTES


def misshapen(route: str) -> Refused:
    return Refused(f"Its reply to {route} is not what that route should send.", _IS_A_DAEMON)


def unusable(what: str, name: object, why: str) -> Refused:
    shown = f' "{clean(name, 80)}"' if isinstance(name, str) else ""
    return Refused(f"{what}{shown} is not taken: {why}.", "Correct or remove it at the peer.")


def misplaced(path: str) -> Refused:
    return unusable("The page", path, "that is no place for a page")


def validated(shape: type[R], item: Any, what: str, key: str) -> R:
    """`key` is the one that names the item."""
    try:
        given = {name: value for name, value in item.items() if value is not None}
        return shape.model_validate(given)
    except (ValidationError, AttributeError):
        raise unusable(what, item.get(key) if isinstance(item, dict) else None, "it is malformed") from None
