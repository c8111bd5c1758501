"""What the routes work with."""

import os
from typing import Annotated

from fastapi import Depends, Request

from agentx_app.daemon.events import Events
from agentx_app.daemon.extractor import Extractor
from agentx_app.daemon.prefect_server import PrefectAddress
from agentx_app.daemon.queries import Queries
from agentx_app.daemon.schedules import Schedules
from agentx_app.daemon.settings import Settings
from agentx_core.errors import AgentxError
from agentx_core.text import timestamp
from agentx_core.tokens import Tokens
from agentx_core.workspace import Workspace
from agentx_models import __version__
from agentx_models.daemon import DaemonStatus, PrefectState


class Daemon:
    def __init__(
        self,
        workspace: Workspace,
        url: str,
        tokens: Tokens,
        prefect: PrefectAddress,
        prefect_state: PrefectState,
    ) -> None:
        self.url = url
        self.tokens = tokens
        self.prefect = prefect
        self.prefect_state = prefect_state
        self.events = Events()
        self.settings = Settings(workspace, self.events)
        self.queries = Queries(self.events)
        self.schedules = Schedules(self.settings, self.events)
        self.extractor = Extractor(self.settings)
        self.problems: dict[str, str] = {}
        """What `daemon status` warns of, by the part that it concerns."""
        self.has_stopped = False
        self.started_at = timestamp()

    def status(self) -> DaemonStatus:
        warnings = [*self.settings.warnings(), *self.problems.copy().values()]
        try:
            self.tokens.listed()
        except AgentxError as error:
            warnings.append(f"No agent's token works. {error}")
        return DaemonStatus(
            running=True,
            pid=os.getpid(),
            url=self.url,
            prefect_api_url=self.prefect.shown_api_url,
            prefect_ui_url=self.prefect.ui_url,
            prefect=self.prefect_state,
            recorded=self.queries.runner.recorded,
            unrecorded=self.queries.runner.unrecorded,
            active_queries=self.queries.active,
            version=__version__,
            started_at=self.started_at,
            warnings=tuple(warnings),
        )


async def daemon_of(request: Request) -> Daemon:
    daemon: Daemon = request.app.state.daemon
    return daemon


Serving = Annotated[Daemon, Depends(daemon_of)]
