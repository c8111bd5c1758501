"""Running a flow from a command, in this process."""

import asyncio
import os
import sys
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING

from agentx_app.cli.terminal import fail, warn
from agentx_app.entry import load_flows, use_prefect_server
from agentx_core.errors import AgentxError, ConfigError
from agentx_core.workspace import Workspace

if TYPE_CHECKING:
    from tasks.runtime import Runner

_DEFAULT_WAIT_MS = 900
_PATIENCE_SECONDS = 5.0


def run_command(
    workspace: Workspace, work: "Callable[[Runner], Awaitable[int]]", *, in_daemons_ui: bool = False
) -> int:
    """Run `work`, which starts flows, prints and returns the exit status. It may import from `flows`.

    With `in_daemons_ui`, a person's runs are recorded on the Prefect server of the daemon, if one is up.
    """
    if in_daemons_ui and not workspace.env.agent_id:
        _use_daemons_server(workspace)
    load_flows(workspace)
    return asyncio.run(_run(work, _wait_seconds(workspace)))


def _wait_seconds(workspace: Workspace) -> float:
    wait = workspace.env.get("AGENTX_PREFECT_WAIT_MS") or str(_DEFAULT_WAIT_MS)
    if not wait.isdecimal():
        raise ConfigError(
            "AGENTX_PREFECT_WAIT_MS is not a whole number.", "Give it in milliseconds, or unset it."
        )
    return int(wait) / 1000


def _use_daemons_server(workspace: Workspace) -> None:
    from agentx_app.client import DaemonUnavailable, find_daemon

    try:
        if daemon := find_daemon(workspace):
            use_prefect_server(daemon.prefect_env())
    except DaemonUnavailable as error:
        warn(f"{error.cause} This runs without it.")


async def _run(work: "Callable[[Runner], Awaitable[int]]", wait: float) -> int:
    from tasks.runtime import Runner, server_url

    if not server_url():
        return await work(Runner())
    if trouble := await _server_trouble(wait):
        warn(f"The Prefect server {trouble}, so this run is not recorded. Check PREFECT_API_URL and its key.")
        return await work(Runner(max_recorded=0))
    patience = max(wait, _PATIENCE_SECONDS)
    runner = Runner(patience=patience)
    try:
        status = await work(runner)
    except AgentxError as error:
        fail(str(error))
        status = error.exit_code
    sys.stdout.flush()
    if not runner.recorded:
        warn("The Prefect server did not take this run, so it is not recorded. Check the server's log.")
    if not await runner.drain(patience if runner.recorded else 0):
        # Prefect's exit handlers would wait for the same silent server.
        os._exit(status)
    return status


async def _server_trouble(wait: float) -> str | None:
    from prefect import get_client

    from tasks.runtime import server_trouble

    try:
        async with get_client() as client:
            # A server that is alive answers its health check at once, but its first real request slowly.
            if await asyncio.wait_for(client.api_healthcheck(), wait):
                return "does not answer"
            return await server_trouble(client, max(wait, _PATIENCE_SECONDS))
    except Exception:
        return "does not answer"
