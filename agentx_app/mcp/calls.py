"""What every tool call shares: who calls, progress, failures, and the two forms of a result."""

import asyncio
import itertools
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from functools import wraps
from typing import Any

from mcp.server.mcpserver import Context
from mcp.shared.exceptions import MCPError
from mcp.types import CallToolResult, TextContent

from agentx_app.mcp.backend import Backend, Progress
from agentx_core.errors import AgentxError
from agentx_core.text import one_line, printable
from agentx_models.base import Record
from agentx_models.pages import Viewer

BackendSource = Callable[[Context[Any, Any]], Awaitable[Backend]]
ToolContext = Context[BackendSource, Any]
Tool = Callable[..., Awaitable[CallToolResult]]

NAMELESS = "mcp-client"
"""Who signs what a caller with no agent's id records."""

_log = logging.getLogger(__name__)


async def caller(context: ToolContext, home: str | None = None) -> tuple[Backend, Viewer]:
    """Whoever calls a tool is an agent. One that holds a person's token reads public pages only.

    `home` is the agent whose pages the call starts from, which gives no rights.
    """
    backend = await context.request_context.lifespan_context(context)
    given = Viewer() if backend.viewer.is_person else backend.viewer
    return backend, Viewer(agent=given.agent, home=one_line(home or "", 200) or given.home)


def reply(text: str, data: Record) -> CallToolResult:
    """Some clients show their model only the text and others only the data, so each must stand alone."""
    return CallToolResult(content=_content(text), structured_content=_printable(data.to_json()))


def explaining_failure(tool: Tool) -> Tool:
    @wraps(tool)
    async def explained(**arguments: Any) -> CallToolResult:
        try:
            return await tool(**arguments)
        except AgentxError as error:
            text = str(error)
        except MCPError:
            raise
        except Exception as error:
            # Its text could name a page that the caller may not know of.
            _log.exception("The tool %s failed", tool.__name__)
            text = (
                f"agentx met a fault of its own ({type(error).__name__}). "
                "Try again; if it stays, report it with the server's log."
            )
        return CallToolResult(content=_content(text), is_error=True)

    return explained


@asynccontextmanager
async def reporting(context: ToolContext) -> AsyncIterator[Progress]:
    """Yield a function that sends each step as a progress notification. All are sent before the result."""
    loop, steps = asyncio.get_running_loop(), asyncio.Queue[str | None]()

    def report(step: str | None) -> None:
        loop.call_soon_threadsafe(steps.put_nowait, step)

    async def forward() -> None:
        numbers = itertools.count(1)
        while (step := await steps.get()) is not None:
            await context.report_progress(next(numbers), message=one_line(step, 200))

    forwarding = asyncio.create_task(forward())
    try:
        yield report
        report(None)
        await asyncio.gather(forwarding, return_exceptions=True)
    finally:
        forwarding.cancel()


def _content(text: str) -> list[Any]:
    return [TextContent(type="text", text=printable(text))]


def _printable(value: Any) -> Any:
    """Invisible characters can carry orders that a person who reviews the page would never see."""
    if isinstance(value, dict):
        return {key: _printable(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_printable(item) for item in value]
    return printable(value) if isinstance(value, str) else value
