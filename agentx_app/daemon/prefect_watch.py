"""Watching the Prefect server: queries are recorded while it answers, and our own is restarted if it dies."""

import asyncio
import logging
import time
from contextlib import suppress
from datetime import UTC, datetime

from prefect import get_client
from prefect.client.orchestration import PrefectClient
from prefect.events.worker import EventsWorker

from agentx_app.daemon.logs import logger
from agentx_app.daemon.prefect_server import EmbeddedServer
from agentx_app.daemon.state import Daemon
from agentx_app.daemon.warm_up import warm_recording
from agentx_core.schedules.identity import folder_id
from agentx_models.daemon import PrefectState
from deployments import runs
from deployments.definitions import folder_tag
from flows.query import deep_query, query
from tasks.runtime import server_trouble

_CHECK_SECONDS = 2
_SILENCE_SECONDS = 5
_START_SECONDS = 120
_MAX_RESTART_WAIT_SECONDS = 300

log = logger("prefect")


class PrefectWatch:
    def __init__(self, daemon: Daemon, embedded: EmbeddedServer | None) -> None:
        self._daemon, self._embedded = daemon, embedded
        self._began = datetime.now(UTC)
        self._restarts, self._restart_at = 0, 0.0
        self._is_tidy = self._is_warm = False
        self.settled = asyncio.Event()
        """The server has answered, or has been given up on for now."""

    async def run(self) -> None:
        deadline = time.monotonic() + (_START_SECONDS if self._embedded else 0)
        async with get_client() as client:
            while True:
                died = bool(self._embedded and not self._embedded.is_running)
                trouble = "has ended" if died else await server_trouble(client, _SILENCE_SECONDS)
                if trouble is None:
                    await self._prepare(client)
                    self._restarts = 0
                    self._note("up")
                else:
                    log.debug("The Prefect server %s.", trouble)
                    if died or self.settled.is_set() or time.monotonic() > deadline:
                        self._note("down", trouble)
                if died:
                    await self._restart()
                await asyncio.sleep(_CHECK_SECONDS if self.settled.is_set() else 0.1)

    async def flush(self) -> None:
        """Give the server a moment to take the last runs. One that is silent is not waited for."""
        if self._daemon.prefect_state == "up" and await self._daemon.queries.runner.drain(2):
            with suppress(Exception):
                async with asyncio.timeout(2):
                    await asyncio.to_thread(EventsWorker.drain_all, 1)

    def _note(self, state: PrefectState, trouble: str = "") -> None:
        daemon = self._daemon
        if state == daemon.prefect_state:
            return
        daemon.prefect_state, daemon.queries.can_record = state, state == "up"
        if state == "up":
            daemon.problems.pop("prefect", None)
            daemon.events.publish(
                "prefect.up", f"The Prefect server answers at {daemon.prefect.shown_api_url}"
            )
            daemon.schedules.server_is_up.set()
        else:
            fix = f"See {self._embedded.log}." if self._embedded else "Check PREFECT_API_URL and its key."
            daemon.problems["prefect"] = problem = (
                f"The Prefect server {trouble}, so queries are not recorded and no job runs. {fix}"
            )
            daemon.events.publish("prefect.down", problem, level=logging.WARNING)
        self.settled.set()

    async def _restart(self) -> None:
        if self._embedded and time.monotonic() >= self._restart_at:
            self._restart_at = time.monotonic() + min(10 * 2**self._restarts, _MAX_RESTART_WAIT_SECONDS)
            self._restarts = min(self._restarts + 1, 10)
            log.info("The Prefect server ended, and is started again.")
            self._embedded.start()

    async def _prepare(self, client: PrefectClient) -> None:
        if not self._is_tidy:
            with suppress(Exception):
                async with asyncio.timeout(_SILENCE_SECONDS):
                    await self._close_killed_runs(client)
                self._is_tidy = True
        # Our own server is cold each time that it comes up. With another's, only this end is, and once.
        if self._daemon.prefect_state != "up" and (self._embedded or not self._is_warm):
            self._is_warm = True
            await warm_recording(client)

    async def _close_killed_runs(self, client: PrefectClient) -> None:
        """The queries of a daemon that was killed would stay Running for ever."""
        runner = self._daemon.queries.runner
        if not self._embedded:
            # Other folders' queries are on that server too.
            runner.tags = (folder_tag(await asyncio.to_thread(folder_id, self._daemon.settings.workspace)),)
        for run in await runs.left_open(client, [query.name, deep_query.name], runner.tags, self._began):
            await runs.close_dead(client, run)
