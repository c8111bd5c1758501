"""Extracting facts from captured turns, once their replies have gone out."""

import asyncio
import time
from collections.abc import Iterable

from agentx_app.daemon.logs import logger
from agentx_app.daemon.settings import Settings
from agentx_core.errors import AgentxError
from agentx_core.wiki.folder import own_wiki

_REPEAT_SECONDS = 3600

log = logger("memory")


class Extractor:
    """One extraction at a time, however many turns come. What a stop cuts short stays pending."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._due: dict[str, None] = {}
        self._task: asyncio.Task[None] | None = None
        self._warned: dict[str, float] = {}

    def wake(self, agents: Iterable[str]) -> None:
        self._due.update(dict.fromkeys(agents))
        if self._due and (self._task is None or self._task.done()):
            self._task = asyncio.create_task(self._run())

    def warn(self, warnings: Iterable[str]) -> None:
        """A full inbox, or a model that is down, gives the same warning after every turn."""
        now = time.monotonic()
        self._warned = {said: at for said, at in self._warned.items() if now - at < _REPEAT_SECONDS}
        for warning in warnings:
            if warning not in self._warned:
                self._warned[warning] = now
                log.warning("%s", warning)

    async def _run(self) -> None:
        while self._due:
            del self._due[agent := next(iter(self._due))]
            try:
                await self._extract(agent)
            except AgentxError as error:
                self.warn([f"Facts were not extracted, and their turns stay pending. {error}"])
            except Exception:
                log.exception("Extracting facts met a fault of the daemon's own.")

    async def _extract(self, agent: str) -> None:
        from agentx_core.memory.extraction import extract_pending

        warm = self._settings.warm
        with warm.in_use():
            wiki = await asyncio.to_thread(own_wiki, warm.workspace)
            services = await asyncio.to_thread(warm.services_at, wiki.root)
            report = await extract_pending(wiki, services.model, agent=agent)
        self.warn(f"Facts were not extracted from some turns. {error}" for error in report.errors)
