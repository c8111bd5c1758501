"""The daemon's life on its event loop, from taking requests to its last child's end."""

import asyncio
import socket
import threading
from collections.abc import Callable
from dataclasses import dataclass

import uvicorn
from fastapi import FastAPI

from agentx_app.daemon.app import create_app
from agentx_app.daemon.listener import url_of
from agentx_app.daemon.logs import logger
from agentx_app.daemon.prefect_server import EmbeddedServer, PrefectAddress
from agentx_app.daemon.prefect_watch import PrefectWatch
from agentx_app.daemon.state import Daemon
from agentx_app.daemon.upkeep import Upkeep
from agentx_app.daemon.warm_up import warm_answering
from agentx_core.daemon.home import Claim
from agentx_core.tokens import Tokens
from agentx_core.workspace import Workspace
from agentx_models.daemon import DaemonStatus

QUERY_GRACE_SECONDS = 5
MAX_HEAD_BYTES = 100_000
"""The default of 16 KiB is less than the address of a long search in Chinese."""

log = logger("daemon")


@dataclass(frozen=True)
class Prepared:
    """What was set up before Prefect was imported."""

    workspace: Workspace
    claim: Claim
    tokens: Tokens
    listener: socket.socket
    prefect: PrefectAddress
    embedded: EmbeddedServer | None
    problems: dict[str, str]


def http_server(app: FastAPI) -> uvicorn.Server:
    return uvicorn.Server(
        uvicorn.Config(
            app,
            log_config=None,
            access_log=False,
            server_header=False,
            proxy_headers=False,
            http="h11",  # httptools, which is used if it happens to be installed, takes a head of any size.
            h11_max_incomplete_event_size=MAX_HEAD_BYTES,
            ws="none",
            timeout_graceful_shutdown=1,
        )
    )


async def serve(prepared: Prepared, stop: threading.Event, on_ready: Callable[[DaemonStatus], None]) -> None:
    daemon = Daemon(
        prepared.workspace, url_of(prepared.listener), prepared.tokens, prepared.prefect, "starting"
    )
    daemon.problems.update(prepared.problems)
    prefect, upkeep = PrefectWatch(daemon, prepared.embedded), Upkeep(daemon)
    server = http_server(create_app(daemon))

    async def announce() -> None:
        prepared.claim.publish(daemon.url)
        await warm_answering(daemon.settings.warm)
        await prefect.settled.wait()
        await daemon.schedules.caught_up()
        daemon.events.publish("daemon.started", f"The daemon answers at {daemon.url}")
        prepared.claim.publish(daemon.url, ready=True)
        on_ready(daemon.status())
        await asyncio.Event().wait()

    http = asyncio.create_task(server.serve([prepared.listener]))
    work = [asyncio.create_task(each) for each in (prefect.run(), daemon.schedules.follow(), announce())]
    upkeep.start()
    try:
        await _until_stopped(daemon, prepared.claim, stop, [http, *work])
    finally:
        stop.set()
        daemon.events.publish("daemon.stopping", "The daemon is stopping.")
        upkeep.stop()
        for task in work:
            task.cancel()
        await asyncio.gather(daemon.queries.close(QUERY_GRACE_SECONDS), daemon.schedules.stop())
        daemon.has_stopped = server.should_exit = True
        await asyncio.gather(prefect.flush(), asyncio.wait([http, *work], timeout=3))


async def _until_stopped(
    daemon: Daemon, claim: Claim, stop: threading.Event, tasks: list[asyncio.Task[None]]
) -> None:
    while not stop.is_set():
        ended, _ = await asyncio.wait(tasks, timeout=0.25, return_when=asyncio.FIRST_COMPLETED)
        for task in ended:
            return task.result()
        if not claim.is_intact():
            return log.warning("The daemon's folder was deleted or moved, so it stops.")
        claim.follow_host_name()
        daemon.settings.current()
    return None
