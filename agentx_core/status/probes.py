"""The checks that call out. Each replaces the lines that `local` leaves unchecked, and changes nothing."""

import asyncio

from agentx_core.errors import AgentxError
from agentx_core.live.reader import LiveReader
from agentx_core.llm.model import open_model
from agentx_core.mesh.peers import Peer, PeerClient, listed_peers, misshapen
from agentx_core.status.lines import Line, failed, line_of
from agentx_core.team.status import sync_status
from agentx_core.text import count
from agentx_core.workspace import Workspace

_AGENTS = "/wiki/agents"


async def sources(workspace: Workspace) -> list[Line]:
    async with LiveReader(workspace) as reader:
        return list(map(line_of, await reader.check()))


async def model(workspace: Workspace) -> list[Line]:
    if (found := open_model(workspace)) is None:
        return []
    try:
        return [line_of(await found.check())]
    finally:
        await found.aclose()


async def git(workspace: Workspace) -> list[Line]:
    status, name = await asyncio.to_thread(sync_status, workspace), "Team repository"
    if status.problem:
        lines = [Line(name, "warning" if status.reachable else "failed", status.problem)]
    else:
        to_pull = f"{status.available_ref} is newer" if status.newer else "there is nothing new to pull"
        detail = f"It answers at {status.repo}: {to_pull}, with {count(status.unpushed, 'change')} to push."
        lines = [Line(name, "ok", detail)]
    if held := status.held_back:
        detail = f"{count(len(held), 'fact')}, such as {held[0].name}: {held[0].reason}"
        lines.append(Line("Held back", "warning", detail, "Edit or retire each under Knowledge."))
    return lines


async def mesh(workspace: Workspace) -> list[Line]:
    return await asyncio.gather(*(_peer(workspace, peer) for peer in listed_peers(workspace) if peer.url))


async def _peer(workspace: Workspace, peer: Peer) -> Line:
    try:
        client = PeerClient(workspace, peer)
        try:
            agents = (await client.get(_AGENTS, brief="true")).get("agents")
        finally:
            await client.aclose()
        if not isinstance(agents, list):
            raise misshapen(_AGENTS)
    except AgentxError as error:
        return failed(peer.name, error)
    return Line(peer.name, "ok", f"It answers, and has {count(len(agents), 'agent')}.")
