"""GitLab, hosted or self-managed."""

import asyncio
from typing import ClassVar, Literal
from urllib.parse import quote

from pydantic import Field

from agentx_core.live.client import Query
from agentx_core.live.environments import (
    PRODUCTION,
    Survey,
    choose,
    newer_deploy,
    nothing_running,
    survey_each,
)
from agentx_core.live.failures import ReadError, attempt
from agentx_core.live.hosts.base import MAX_FOUND, Host
from agentx_core.live.outside import MAX_LABELS, Commit, Key, Moment, Name, Reply, Tag, Title, day
from agentx_core.live.releases import named_as_prerelease
from agentx_models.reads import Environment, ItemState, Release, TrackerItem

_PAGE = 100
_RECENT = 30
# A merge request is locked while it is being merged.
_STATES: dict[str, ItemState] = {"opened": "open", "locked": "open", "closed": "closed", "merged": "merged"}


class _Item(Reply):
    iid: int
    title: Title
    labels: list[Name] | None = None
    updated_at: Moment | None = None
    closed_at: Moment | None = None


class _Links(Reply):
    closed_as_duplicate_of: Name | None = None


class _Issue(_Item):
    state: Literal["opened", "closed"]
    moved_to_id: int | None = None
    links: _Links | None = Field(None, alias="_links")


class _MergeRequest(_Item):
    state: Literal["opened", "locked", "closed", "merged"]
    draft: bool | None = None
    merged_at: Moment | None = None
    sha: Commit | None = None
    merge_commit_sha: Commit | None = None
    squash_commit_sha: Commit | None = None


class _Release(Reply):
    tag_name: Tag
    name: Tag | None = None
    released_at: Moment
    upcoming_release: bool = False


class _Environment(Reply):
    name: Key
    state: Name | None = None
    tier: Name | None = None


class _Job(Reply):
    finished_at: Moment | None = None


class _Deployment(Reply):
    id: int
    sha: Commit
    ref: Tag | None = None
    status: Literal["created", "running", "success", "failed", "canceled", "skipped", "blocked"]
    environment: _Environment
    created_at: Moment | None = None
    updated_at: Moment | None = None
    deployable: _Job | None = None

    @property
    def on(self) -> str | None:
        return day(
            (self.deployable.finished_at if self.deployable else None) or self.updated_at or self.created_at
        )


class _MergeBase(Reply):
    id: Commit


class GitLab(Host):
    probes: ClassVar = {
        "issues": "/issues",
        "merge requests": "/merge_requests",
        "releases": "/releases",
        "deployments": "/deployments",
        "commits": "/repository/commits",
    }
    tags_path = "/repository/tags"
    releases_page = "/-/releases"
    issues_page = "/-/issues"
    deployments_page = "/-/environments"

    @property
    def root(self) -> str:
        return f"/projects/{quote(self.repository.repo, safe='')}"

    async def issue(self, number: int) -> TrackerItem:
        issue = await self.get(f"/issues/{number}", _Issue)
        self.expect(number, issue.iid)
        return self._as_issue(issue)

    async def merge_request(self, number: int) -> TrackerItem:
        change = await self.get(f"/merge_requests/{number}", _MergeRequest)
        self.expect(number, change.iid)
        state = _STATES[change.state]
        # A fast-forward has no commit of its own, so its head is what landed.
        landed = (change.merge_commit_sha or change.squash_commit_sha) if state == "merged" else None
        return TrackerItem(
            kind="mr",
            number=number,
            title=change.title,
            state=state,
            since=day({"merged": change.merged_at, "closed": change.closed_at, "open": None}[state]),
            updated=day(change.updated_at),
            draft=bool(change.draft) and state == "open",
            labels=tuple(change.labels or ())[:MAX_LABELS],
            commit=landed or change.sha,
            url=f"{self.repository.web_url}/-/merge_requests/{number}",
        )

    async def search(self, words: str) -> list[TrackerItem]:
        query: Query = {"search": words, "order_by": "updated_at", "per_page": MAX_FOUND}
        return [self._as_issue(issue) for issue in await self.get("/issues", list[_Issue], query, keep=False)]

    async def published(self, count: int) -> list[Release]:
        replies = await self.get("/releases", list[_Release], {"per_page": count})
        return [
            Release(
                tag=reply.tag_name,
                name=reply.name or None,
                published=day(reply.released_at),
                prerelease=named_as_prerelease(reply.tag_name),
            )
            for reply in sorted(replies, key=lambda reply: reply.released_at, reverse=True)
            if not reply.upcoming_release
        ]

    async def ask_ancestry(self, deployed: str, change: str) -> bool:
        base = await self.get(
            "/repository/merge_base", _MergeBase, {"refs[]": [change, deployed]}, keep=False
        )
        return base.id == change

    async def survey(self) -> Survey:
        if self.repository.environments:
            return await survey_each(self.repository.environments, self._runs_unless_stopped)
        query: Query = {"states": "available", "per_page": _PAGE}
        listed = await attempt(self.get("/environments", list[_Environment], query))
        if isinstance(listed, ReadError):
            if listed.status not in (403, 404):
                raise listed
            return await self._survey_from_deployments()
        whole = len(listed) < _PAGE
        if not whole and PRODUCTION not in (environment.name for environment in listed):
            listed = listed + await self.get("/environments", list[_Environment], {**query, "search": "prod"})
        chosen, note = choose(
            (environment.name for environment in listed),
            first=(environment.name for environment in listed if environment.tier == PRODUCTION),
            whole=whole,
        )
        return await survey_each(chosen, self._runs, note)

    async def _survey_from_deployments(self) -> Survey:
        """For a token that may read deployments but not list environments."""
        query: Query = {"order_by": "id", "sort": "desc", "per_page": _RECENT}
        recent = await self.get("/deployments", list[_Deployment], query)
        names, whole = [deployment.environment.name for deployment in recent], len(recent) < _RECENT
        chosen, note = choose(names if whole else [*names, PRODUCTION], whole=whole)
        return await survey_each(chosen, self._runs, note)

    async def _runs_unless_stopped(self, name: str) -> Environment:
        """A stopped environment keeps its last deployment on record, though it runs nothing."""
        running, listed = await asyncio.gather(
            self._runs(name), attempt(self.get("/environments", list[_Environment], {"name": name}))
        )
        if not isinstance(listed, ReadError) and any((e.name, e.state) == (name, "stopped") for e in listed):
            return Environment(name=name, note="it is stopped")
        return running

    async def _runs(self, name: str) -> Environment:
        success, newest = await asyncio.gather(self._last_success(name), attempt(self._last(name, "id")))
        note = None
        if (
            isinstance(newest, _Deployment)
            and newest.status != "success"
            and not (success and success.id > newest.id)
        ):
            note = newer_deploy(newest.status, newest.on)
        if success is None:
            if isinstance(newest, ReadError):
                raise newest
            return nothing_running(name, note)
        return Environment(name=name, commit=success.sha, ref=success.ref, deployed_on=success.on, note=note)

    async def _last_success(self, name: str) -> _Deployment | None:
        """The last to finish, which need not be the last to start. Old versions cannot sort by that."""
        try:
            return await self._last(name, "finished_at", "success")
        except ReadError as error:
            if error.status != 400:
                raise
        return await self._last(name, "id", "success")

    async def _last(self, name: str, order: str, status: str | None = None) -> _Deployment | None:
        query: Query = {"environment": name, "order_by": order, "sort": "desc", "per_page": 1}
        found = await self.get(
            "/deployments", list[_Deployment], {**query, "status": status} if status else query
        )
        if found and (found[0].environment.name != name or status not in (None, found[0].status)):
            raise ReadError("bad-reply", f"{self.endpoint.name} answered about another deployment")
        return found[0] if found else None

    def _as_issue(self, issue: _Issue) -> TrackerItem:
        closed = issue.state == "closed"
        duplicate = issue.links and issue.links.closed_as_duplicate_of
        reason = "moved" if issue.moved_to_id else "duplicate" if duplicate else None
        return TrackerItem(
            kind="issue",
            number=issue.iid,
            title=issue.title,
            state=_STATES[issue.state],
            since=day(issue.closed_at) if closed else None,
            updated=day(issue.updated_at),
            reason=reason if closed else None,
            labels=tuple(issue.labels or ())[:MAX_LABELS],
            url=f"{self.repository.web_url}/-/issues/{issue.iid}",
        )
