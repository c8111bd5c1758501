"""The fleet read: which AgentX version each machine runs. No token is ever sent."""

import asyncio
import re
from collections.abc import Sequence
from dataclasses import replace

from pydantic import Field

from agentx_core.addresses import is_loopback, origin
from agentx_core.live import lines
from agentx_core.live.client import Requests
from agentx_core.live.endpoints import Endpoint, Token, web_address
from agentx_core.live.failures import ReadError, attempt, worst
from agentx_core.live.outside import Key, Moment, Name, Reply, Tag, clean, shown
from agentx_core.workspace import Workspace
from agentx_models.reads import FleetNode, LiveFact, Read
from agentx_models.sources import FleetSource

MAX_PEERS = 20

# The daemon chooses these addresses, so only a form that every parser reads alike is taken.
_PEER_URL = re.compile(r"https?://(?:[a-z0-9_.-]+|\[[0-9a-f:]+\])(?::[0-9]{1,5})?(?:/[\w-]+)*/?", re.A | re.I)
_NO_TOKEN = Token(fix="check that the address is an AgentX daemon whose /health is open")

_Asked = tuple[FleetNode, ReadError | None]


class _Node(Reply):
    name: Tag | None = None


class _Health(Reply):
    node: _Node | None = None
    version: Name
    commit: Tag | None = None
    started_at: Moment | None = Field(None, alias="startedAt")


class _Peer(Reply):
    name: Tag | None = Field(None, alias="peer")
    url: Key | None = Field(None, alias="peerUrl")


async def read_fleet(
    read: Read, sources: Sequence[FleetSource], workspace: Workspace, requests: Requests
) -> LiveFact:
    fleets = await asyncio.gather(*(_ask_fleet(source, workspace, requests) for source in sources))
    asked = [each for fleet in fleets for each in fleet]
    nodes = tuple(dict.fromkeys(node for node, _ in asked))
    error = worst([error for _, error in asked if error])
    if error and not any(node.version for node in nodes):
        raise error
    return LiveFact(
        read=read, line=lines.fleet_line(nodes), nodes=nodes, unchecked=error.of(read) if error else None
    )


def daemon_url(source: FleetSource, workspace: Workspace) -> str:
    bind = workspace.config.node.bind.strip()
    # A daemon that listens on every address is asked on this machine.
    bind = re.sub(r"^(?:0\.0\.0\.0)?:(?=\d+$)", "127.0.0.1:", bind).replace("[::]", "[::1]")
    if url := source.url or web_address(bind, "http"):
        return url
    raise ReadError("refused", "node.bind is not an address", "set the agentx source's url")


async def _ask_fleet(source: FleetSource, workspace: Workspace, requests: Requests) -> list[_Asked]:
    ca_file = workspace.path(source.ca_file) if source.ca_file else None
    daemon = Endpoint(daemon_url(source, workspace), _NO_TOKEN, ca_file)
    if not source.peers:
        return [await _ask(daemon, daemon.name, requests)]
    itself, peers = await asyncio.gather(
        _ask(daemon, daemon.name, requests), attempt(_ask_peers(daemon, source, workspace, requests))
    )
    if isinstance(peers, ReadError):
        node, error = itself
        note = node.note or f"its peers were not read: {peers.cause}"
        return [(node.model_copy(update={"note": note}), error or peers)]
    return [itself, *peers]


async def _ask_peers(
    daemon: Endpoint, source: FleetSource, workspace: Workspace, requests: Requests
) -> list[_Asked]:
    async def ask(peer: _Peer) -> _Asked:
        url = web_address(peer.url, "http") if _PEER_URL.fullmatch(peer.url or "") else None
        name = peer.name or clean(peer.url or "unnamed", 60)
        if url is None:
            return _skipped(name, "its address is not a plain http or https one", "correct it on the daemon")
        if not _allowed(url, daemon.url, source, workspace):
            cause = f"{shown(clean(origin(url)[1], 60))} is in neither mesh.peers nor allowHosts"
            return _skipped(name, cause, "add it to the source's allowHosts if it is yours")
        return await _ask(replace(daemon, url=url), name, requests)

    peers = await requests.get(daemon, "/mesh", list[_Peer], keep=False)
    asked = list(await asyncio.gather(*map(ask, peers[:MAX_PEERS])))
    if len(peers) > MAX_PEERS:
        asked.append(_skipped(f"{len(peers) - MAX_PEERS} more", f"at most {MAX_PEERS} peers are asked", ""))
    return asked


def _skipped(name: str, cause: str, next_step: str) -> _Asked:
    error = ReadError("refused", f"{shown(name)} was skipped: {cause}", next_step)
    return FleetNode(name=name, note=f"skipped: {cause}"), error


def _allowed(url: str, daemon: str, source: FleetSource, workspace: Workspace) -> bool:
    _, host, port = origin(url)
    own = origin(daemon)[1]
    if host == own or (is_loopback(host) and is_loopback(own)):
        return True
    peers = filter(None, (web_address(peer.url, "http") for peer in workspace.config.mesh.peers))
    if any(origin(peer)[1:] == (host, port) for peer in peers):
        return True
    for allowed in filter(None, (web_address(entry, "http") for entry in source.allow_hosts)):
        _, allowed_host, allowed_port = origin(allowed)
        if allowed_host == host and (allowed_port == port or not re.search(r":\d+(?:/|$)", allowed)):
            return True
    return False


async def _ask(daemon: Endpoint, name: str, requests: Requests) -> _Asked:
    health = await attempt(requests.get(daemon, "/health", _Health, keep=False))
    if isinstance(health, ReadError):
        return FleetNode(name=name, note=health.cause), health
    node = FleetNode(
        name=(health.node.name if health.node else None) or name,
        version=health.version,
        commit=health.commit[:8] if health.commit else None,
        started_at=f"{health.started_at:%Y-%m-%d %H:%M} UTC" if health.started_at else None,
    )
    return node, None
