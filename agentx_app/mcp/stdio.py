"""The tools on standard input and output, for one agent."""

import asyncio
import os
import signal
import sys
from pathlib import Path
from typing import Any

from mcp.server.stdio import stdio_server
from mcp.shared.message import SessionMessage

from agentx_app.mcp.local import LocalWiki
from agentx_app.mcp.messages import Messages
from agentx_app.mcp.server import build_server


def serve(cwd: Path | None, agent: str | None, dir: Path | None) -> None:
    """Serve until the client closes standard input. No setting is read before the first tool call."""
    # A thread is blocked reading standard input, and would keep an interrupted process alive.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    asyncio.run(_serve(LocalWiki(_absolute(cwd or Path()), agent, dir and _absolute(dir))))


async def _serve(wiki: LocalWiki) -> None:
    # The SDK's `run_stdio_async` takes no input of ours.
    server = build_server(lambda _: wiki.backend())._lowlevel_server
    lines: Any = Messages().lines(lambda refusal: replies.send(SessionMessage(refusal)))
    try:
        async with stdio_server(lines) as (requests, replies):
            await server.run(requests, replies, server.create_initialization_options())
    finally:
        # While it serves, the SDK sends stray output to stderr. What is still buffered must go there too.
        os.dup2(sys.stderr.fileno(), 1)
    if not await wiki.aclose():
        # Prefect's exit handlers would wait for the same silent server.
        os._exit(0)


def _absolute(path: Path) -> Path:
    """The working folder changes for a moment while Prefect is imported."""
    return Path(os.path.abspath(os.path.expanduser(path)))
