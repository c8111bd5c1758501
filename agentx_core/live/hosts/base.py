"""The one interface of a repository's host."""

import asyncio
from abc import ABC, abstractmethod
from typing import ClassVar, TypeVar

from agentx_core.live.client import Query, Requests
from agentx_core.live.endpoints import Endpoint
from agentx_core.live.environments import Survey
from agentx_core.live.failures import ReadError
from agentx_core.live.outside import Reply, Tag
from agentx_core.live.releases import highest_tags, newest_releases
from agentx_models.reads import Release, Repository, TrackerItem

T = TypeVar("T")

MAX_FOUND = 8


class TagReply(Reply):
    name: Tag


class Host(ABC):
    """One listed repository, for the length of one question."""

    probes: ClassVar[dict[str, str]]
    """For `agentx doctor`: what a token must be able to read, and the list that shows whether it can."""
    tags_path: ClassVar[str] = "/tags"
    page_size: ClassVar[str] = "per_page"
    releases_page: ClassVar[str] = "/releases"
    issues_page: ClassVar[str] = "/issues"
    deployments_page: ClassVar[str] = "/deployments"

    def __init__(self, repository: Repository, endpoint: Endpoint, requests: Requests) -> None:
        self.repository = repository
        self.endpoint = endpoint
        self.requests = requests

    @property
    @abstractmethod
    def root(self) -> str:
        """The repository's path in the API."""

    @abstractmethod
    async def issue(self, number: int) -> TrackerItem: ...

    @abstractmethod
    async def merge_request(self, number: int) -> TrackerItem: ...

    @abstractmethod
    async def search(self, words: str) -> list[TrackerItem]: ...

    @abstractmethod
    async def published(self, count: int) -> list[Release]:
        """Published releases, newest first."""

    @abstractmethod
    async def survey(self) -> Survey:
        """What each environment runs."""

    @abstractmethod
    async def ask_ancestry(self, deployed: str, change: str) -> bool: ...

    async def get(self, path: str, shape: type[T], query: Query | None = None, *, keep: bool = True) -> T:
        return await self.requests.get(self.endpoint, self.root + path, shape, query, keep=keep)

    async def state(self, number: int) -> TrackerItem:
        """As `issue`, in one request where that is enough: a pull request may lack its commit."""
        return await self.issue(number)

    async def releases(self) -> list[Release]:
        try:
            published = await self.published(30)
        except ReadError as error:
            if error.kind != "too-large":
                raise
            # Each release lists all its files, and some projects attach hundreds.
            published = await self.published(4)
        if published:
            if all(release.prerelease for release in published):
                published += await self.newest_full_release()
            return newest_releases(published)
        tags = await self.get(self.tags_path, list[TagReply], {self.page_size: 30})
        return highest_tags([tag.name for tag in tags])

    async def newest_full_release(self) -> list[Release]:
        """If there is one. Nightly builds can push it off the first page."""
        return [release for release in await self.published(100) if not release.prerelease][:1]

    async def holds(self, deployed: str, change: str) -> bool:
        """Whether `change` is in the history of `deployed`. That never changes, so it is asked once."""
        if deployed == change:
            return True
        cache = self.requests.client.ancestry
        key = f"{self.endpoint.identity} {self.root} {deployed} {change}"
        if (known := cache.get(key)) is not None:
            return known == b"yes"
        held = await self.ask_ancestry(deployed, change)
        await asyncio.to_thread(cache.put, key, b"yes" if held else b"no")
        return held

    def expect(self, number: int, given: int) -> None:
        if given != number:
            raise ReadError("bad-reply", f"{self.endpoint.name} answered about another number")
