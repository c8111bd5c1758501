"""GitHub and GitHub Enterprise."""

import asyncio
from functools import partial
from typing import Annotated, ClassVar, Literal

from pydantic import Field

from agentx_core.live.environments import (
    PRODUCTION,
    Survey,
    choose,
    newer_deploy,
    nothing_running,
    survey_each,
)
from agentx_core.live.failures import ReadError, attempt
from agentx_core.live.hosts.base import MAX_FOUND
from agentx_core.live.hosts.github_like import GitHubLike, Issue
from agentx_core.live.outside import Commit, Key, Moment, Reply, Tag, day
from agentx_models.reads import Environment, TrackerItem

_RECENT = 30
_PER_ENVIRONMENT = 10
# Each state is a request of its own. Nearly always the newest deployment settles it.
_WAVES = (slice(0, 1), slice(1, 4), slice(4, _PER_ENVIRONMENT))


class _Hit(Issue):
    repository_url: Key


class _Hits(Reply):
    items: list[_Hit]
    incomplete_results: bool = False


class _Named(Reply):
    name: Key


class _Environments(Reply):
    total_count: int = 0
    environments: list[_Named] = Field(default_factory=list)


class _Deployment(Reply):
    id: Annotated[int, Field(ge=0)]
    sha: Commit
    ref: Tag | None = None
    environment: Key
    created_at: Moment


class _Status(Reply):
    id: int
    state: Literal["error", "failure", "inactive", "pending", "success", "queued", "in_progress", "waiting"]
    created_at: Moment


class _Comparison(Reply):
    status: Literal["diverged", "ahead", "behind", "identical"]


class GitHub(GitHubLike):
    probes: ClassVar = {
        "issues": "/issues",
        "pull requests": "/pulls",
        "releases": "/releases",
        "deployments": "/deployments",
        "commits": "/commits",
    }
    pull_page = "/pull"

    async def search(self, words: str) -> list[TrackerItem]:
        query = f"{words} repo:{self.repository.repo} is:issue"
        try:
            hits = await self.requests.get(
                self.endpoint,
                "/search/issues",
                _Hits,
                {"q": query, "per_page": MAX_FOUND},
                quota="search",
                keep=False,
            )
        except ReadError as error:
            if error.status == 422:
                # A search says only "Validation Failed" of a repository that is missing, private or renamed.
                await self.get("", Reply, keep=False)
            raise
        own = [hit for hit in hits.items if hit.repository_url.lower().endswith(self.root.lower())]
        if hits.incomplete_results and not own:
            raise ReadError("timeout", f"{self.endpoint.name} did not finish the search", "try again")
        return [self.as_issue(hit) for hit in own if hit.pull_request is None]

    async def ask_ancestry(self, deployed: str, change: str) -> bool:
        path = f"/compare/{deployed}...{change}"
        try:
            comparison = await self.get(path, _Comparison, {"per_page": 1}, keep=False)
        except ReadError as error:
            if error.kind != "too-large":
                raise
            # Only the first page carries the patches.
            comparison = await self.get(path, _Comparison, {"per_page": 1, "page": 2}, keep=False)
        return comparison.status in ("behind", "identical")

    async def survey(self) -> Survey:
        if self.repository.environments:
            return await survey_each(self.repository.environments, partial(self._runs, [], False))
        # Production is asked for before the host has named it, which saves a round when previews hide it.
        listed, recent, production = await asyncio.gather(
            attempt(self.get("/environments", _Environments, {"per_page": 100})),
            self._deployments(None),
            attempt(self._deployments(PRODUCTION)),
        )
        whole = len(recent) < _RECENT
        seen = recent if isinstance(production, ReadError) else recent + production
        names = {deployment.environment.lower(): deployment.environment for deployment in seen}
        # Listing environments takes a permission (Actions) that many read tokens lack.
        if isinstance(listed, ReadError):
            all_named = whole
        else:
            all_named = whole or listed.total_count <= len(listed.environments)
            for environment in listed.environments:
                names.setdefault(environment.name.lower(), environment.name)
        chosen, note = choose(names.values(), whole=all_named)
        return await survey_each(chosen, partial(self._runs, recent, whole), note)

    async def _deployments(self, environment: str | None) -> list[_Deployment]:
        if environment is None:
            found = await self.get("/deployments", list[_Deployment], {"per_page": _RECENT})
        else:
            found = await self.get(
                "/deployments", list[_Deployment], {"environment": environment, "per_page": _PER_ENVIRONMENT}
            )
            found = _of(environment, found)
        return sorted(found, key=lambda deployment: (deployment.created_at, deployment.id), reverse=True)

    async def _runs(self, recent: list[_Deployment], whole: bool, name: str) -> Environment:
        """From the repository's recent deployments if they settle it, else from the environment's own."""
        deployments = _of(name, recent)
        running, settled = await self._judge(name, deployments)
        if settled or whole or len(deployments) >= _PER_ENVIRONMENT:
            return running
        return (await self._judge(name, await self._deployments(name)))[0]

    async def _judge(self, name: str, deployments: list[_Deployment]) -> tuple[Environment, bool]:
        """The newest deployment that succeeded. An unreadable state above it leaves everything open."""
        note = None
        for wave in _WAVES:
            statuses = await asyncio.gather(*(attempt(self._status(each)) for each in deployments[wave]))
            for deployment, status in zip(deployments[wave], statuses, strict=True):
                if isinstance(status, ReadError):
                    raise status
                on = day(status.created_at if status else deployment.created_at)
                if status and status.state == "success":
                    ref = None if deployment.sha.startswith(deployment.ref or "") else deployment.ref
                    return Environment(
                        name=name, commit=deployment.sha, ref=ref, deployed_on=on, note=note
                    ), True
                if status and status.state == "inactive":
                    return Environment(name=name, note=f"its last deployment is inactive since {on}"), True
                note = note or newer_deploy(status.state if status else "pending", on)
        return nothing_running(name, note), False

    async def _status(self, deployment: _Deployment) -> _Status | None:
        statuses = await self.get(f"/deployments/{deployment.id}/statuses", list[_Status], {"per_page": 100})
        return max(statuses, key=lambda status: (status.created_at, status.id), default=None)


def _of(name: str, deployments: list[_Deployment]) -> list[_Deployment]:
    return [deployment for deployment in deployments if deployment.environment.lower() == name.lower()]
