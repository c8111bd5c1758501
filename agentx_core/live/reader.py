"""The way in to every live read."""

from typing import TYPE_CHECKING, Self

from agentx_core.live.client import Client
from agentx_core.live.listing import Listing
from agentx_core.live.session import ReadSession
from agentx_core.workspace import Workspace
from agentx_models.checks import Check
from agentx_models.reads import Repository

if TYPE_CHECKING:
    import httpx


class LiveReader:
    """Reads the sources that a workspace lists, whatever `live.enabled` says: that is the caller's choice.

    Nothing is opened until the first request. One reader serves many questions at once, on one event loop.
    """

    def __init__(self, workspace: Workspace, *, transport: "httpx.AsyncBaseTransport | None" = None) -> None:
        self._workspace = workspace
        self._listing = Listing(workspace)
        self._client = Client(workspace, transport)
        self.repositories: tuple[Repository, ...] = tuple(
            repository for repository, _ in self._listing.entries
        )
        self.has_fleet = bool(self._listing.fleets)

    def session(
        self, *, max_reads: int | None = None, max_requests: int | None = None, state_only: bool = False
    ) -> ReadSession:
        """For one question. A job that checks many pages gives its own limits.

        With `state_only`, an issue read that finds a pull request spends no request on its commit.
        """
        limit = self._workspace.config.wiki.query.live.max_reads if max_reads is None else max_reads
        return ReadSession(self._workspace, self._listing, self._client, limit, max_requests, state_only)

    async def check(self) -> list[Check]:
        """For `agentx doctor`: each source's token, and what can be read of each repository."""
        from agentx_core.live.doctor import check_sources

        return await check_sources(self._workspace, self._listing, self._client)

    async def aclose(self) -> None:
        await self._client.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()
