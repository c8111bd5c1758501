"""What GitHub and Gitea share: issues and pull requests numbered together, and releases."""

from typing import ClassVar, Literal

from agentx_core.live.failures import ReadError
from agentx_core.live.hosts.base import Host
from agentx_core.live.outside import MAX_LABELS, Commit, Moment, Name, Reply, Tag, Title, day
from agentx_models.reads import ItemState, Release, TrackerItem

_NOT_DONE = {"not_planned": "not planned", "duplicate": "duplicate"}


class _Label(Reply):
    name: Name = ""


class _Item(Reply):
    number: int
    title: Title
    state: Literal["open", "closed"]
    labels: list[_Label | Name] | None = None
    draft: bool | None = None
    updated_at: Moment | None = None
    closed_at: Moment | None = None


class _Merge(Reply):
    merged_at: Moment | None = None
    draft: bool | None = None


class Issue(_Item):
    state_reason: Name | None = None
    pull_request: _Merge | None = None


class _Head(Reply):
    sha: Commit | Literal[""] | None = None


class _Pull(_Item):
    merged: bool
    merged_at: Moment | None = None
    merge_commit_sha: Commit | Literal[""] | None = None
    head: _Head | None = None


class _Release(Reply):
    tag_name: Tag
    name: Tag | None = None
    draft: bool = False
    prerelease: bool = False
    published_at: Moment | None = None


class GitHubLike(Host):
    pull_page: ClassVar[str]

    @property
    def root(self) -> str:
        return f"/repos/{self.repository.repo}"

    async def issue(self, number: int) -> TrackerItem:
        issue = await self._issue(number)
        if issue.pull_request is None:
            return self.as_issue(issue)
        try:
            return await self._pull(number)
        except ReadError:
            # The issue's own reply lacks only the commit, if it says whether there was a merge.
            if issue.state == "closed" and "merged_at" not in issue.pull_request.model_fields_set:
                raise
            merged_at = issue.pull_request.merged_at
            return self._as_change(issue, merged_at is not None, day(merged_at), None)

    async def state(self, number: int) -> TrackerItem:
        issue = await self._issue(number)
        if (merge := issue.pull_request) is None:
            return self.as_issue(issue)
        # GitHub marks a draft beside the title, Gitea with the merge, and old versions not at all.
        draft = merge.draft if issue.draft is None else issue.draft
        if "merged_at" not in merge.model_fields_set or (issue.state == "open" and draft is None):
            return await self._pull(number)
        change = issue.model_copy(update={"draft": draft})
        return self._as_change(change, merge.merged_at is not None, day(merge.merged_at), None)

    async def merge_request(self, number: int) -> TrackerItem:
        try:
            return await self._pull(number)
        except ReadError as error:
            if error.status != 404:
                raise
        return await self.issue(number)

    async def published(self, count: int) -> list[Release]:
        return _published(await self.get("/releases", list[_Release], {self.page_size: count}))

    async def newest_full_release(self) -> list[Release]:
        try:
            return _published([await self.get("/releases/latest", _Release)])
        except ReadError as error:
            if error.status != 404:
                raise
        return []

    def as_issue(self, issue: Issue) -> TrackerItem:
        closed = issue.state == "closed"
        return TrackerItem(
            kind="issue",
            number=issue.number,
            title=issue.title,
            state=issue.state,
            since=day(issue.closed_at) if closed else None,
            updated=day(issue.updated_at),
            reason=_NOT_DONE.get(issue.state_reason or "") if closed else None,
            labels=_labels(issue),
            url=f"{self.repository.web_url}/issues/{issue.number}",
        )

    async def _issue(self, number: int) -> Issue:
        issue = await self.get(f"/issues/{number}", Issue)
        self.expect(number, issue.number)
        return issue

    async def _pull(self, number: int) -> TrackerItem:
        pull = await self.get(f"/pulls/{number}", _Pull)
        self.expect(number, pull.number)
        # Until it is merged, `merge_commit_sha` is a trial merge that is on no branch.
        commit = pull.merge_commit_sha if pull.merged else (pull.head.sha if pull.head else None)
        return self._as_change(pull, pull.merged, day(pull.merged_at), commit or None)

    def _as_change(self, item: _Item, merged: bool, merged_on: str | None, commit: str | None) -> TrackerItem:
        state: ItemState = "merged" if merged else item.state
        return TrackerItem(
            kind="mr",
            number=item.number,
            title=item.title,
            state=state,
            since={"merged": merged_on, "closed": day(item.closed_at), "open": None}[state],
            updated=day(item.updated_at),
            draft=bool(item.draft) and state == "open",
            labels=_labels(item),
            commit=commit,
            url=f"{self.repository.web_url}{self.pull_page}/{item.number}",
        )


def _published(replies: list[_Release]) -> list[Release]:
    dated = [(reply.published_at, reply) for reply in replies if reply.published_at and not reply.draft]
    return [
        Release(tag=reply.tag_name, name=reply.name or None, published=day(at), prerelease=reply.prerelease)
        for at, reply in sorted(dated, key=lambda pair: pair[0], reverse=True)
    ]


def _labels(item: _Item) -> tuple[str, ...]:
    names = (label if isinstance(label, str) else label.name for label in item.labels or ())
    return tuple(filter(None, names))[:MAX_LABELS]
