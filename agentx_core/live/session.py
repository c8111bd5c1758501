"""The reads of one question: checked against the settings, counted, and turned into facts."""

import logging
from urllib.parse import quote

from agentx_core.live import deploys, lines
from agentx_core.live.client import Client, Requests
from agentx_core.live.endpoints import Endpoint, tracker_endpoint
from agentx_core.live.failures import ReadError
from agentx_core.live.fleet import read_fleet
from agentx_core.live.hosts.base import MAX_FOUND, Host
from agentx_core.live.hosts.gitea import Gitea
from agentx_core.live.hosts.github import GitHub
from agentx_core.live.hosts.gitlab import GitLab
from agentx_core.live.listing import SETTING, Listing
from agentx_core.live.outside import clean, search_words
from agentx_core.text import count
from agentx_core.workspace import Workspace
from agentx_models.reads import FailedRead, HostType, LiveFact, Read

Outcome = LiveFact | FailedRead

MAX_NUMBER = 2**31 - 1
HOSTS: dict[HostType, type[Host]] = {"github": GitHub, "gitlab": GitLab, "gitea": Gitea}

_log = logging.getLogger(__name__)


class ReadSession:
    def __init__(
        self,
        workspace: Workspace,
        listing: Listing,
        client: Client,
        max_reads: int,
        max_requests: int | None = None,
        state_only: bool = False,
    ) -> None:
        self._state_only = state_only
        self._workspace = workspace
        self._listing = listing
        self._requests = Requests(client, max_requests)
        self._max_reads = max_reads
        self._reads: set[Read] = set()
        self._endpoints: dict[int, Endpoint] = {}

    @property
    def requests_sent(self) -> int:
        return self._requests.sent

    async def read(self, read: Read) -> Outcome:
        """What the source says now, or why that is not known. Never raises.

        The result names the read as it was made: the listed spelling, cleaned words, no unused field.
        """
        try:
            checked = self._checked(read)
        except ReadError as error:
            repo, words = (text and clean(text, 100) for text in (read.repo, read.words))
            return error.of(read.model_copy(update={"repo": repo, "words": words}))
        try:
            self._admit(checked)
            return await self._run(checked)
        except ReadError as error:
            return error.of(checked)
        except Exception as error:
            return _unexpected(error).of(checked)

    async def compare(self, fact: LiveFact) -> LiveFact:
        """A deploy read's fact, with whether each environment holds the change. Any other fact as it is."""
        is_change = fact.item is not None and fact.item.kind == "mr"
        if fact.read.kind != "deploy" or not is_change or fact.environments is not None:
            return fact
        try:
            return await deploys.compare(self._host(fact.read.repo), fact)
        except Exception as error:
            failure = error if isinstance(error, ReadError) else _unexpected(error)
            unknown = {environment.name: "not known" for environment in fact.running}
            return fact.model_copy(update={"environments": unknown, "unchecked": failure.of(fact.read)})

    def _checked(self, read: Read) -> Read:
        if read.kind == "fleet":
            if not self._listing.fleets:
                raise ReadError(
                    "refused", f"no agentx source is listed in {SETTING}", "list one to read the fleet"
                )
            return Read(kind="fleet")
        repo = self._listing.find(read.repo)[0].repo
        if read.kind == "search":
            if not (words := search_words(read.words or "")):
                raise ReadError("refused", "the search has no word to look for", "name two or three words")
            return Read(kind="search", repo=repo, words=words)
        if read.kind == "release" or (read.kind == "deploy" and read.number is None):
            return Read(kind=read.kind, repo=repo)
        if read.number is None or not 1 <= read.number <= MAX_NUMBER:
            raise ReadError("refused", f"the read needs a number from 1 to {MAX_NUMBER:,}")
        return Read(kind=read.kind, repo=repo, number=read.number)

    def _admit(self, read: Read) -> None:
        if read not in self._reads and len(self._reads) >= self._max_reads:
            cause = f"the limit of {count(self._max_reads, 'read')} for one question is reached"
            raise ReadError("refused", cause, "ask about fewer things, or raise wiki.query.live.maxReads")
        self._reads.add(read)

    def _host(self, name: str | None) -> Host:
        repository, source = self._listing.find(name)
        if id(source) not in self._endpoints:
            self._endpoints[id(source)] = tracker_endpoint(source, self._workspace)
        return HOSTS[repository.host](repository, self._endpoints[id(source)], self._requests)

    async def _run(self, read: Read) -> LiveFact:
        if read.kind == "fleet":
            return await read_fleet(read, self._listing.fleets, self._workspace, self._requests)
        host = self._host(read.repo)
        repository = host.repository
        if read.words:
            found = tuple(await host.search(read.words))[:MAX_FOUND]
            parameter = "state=all&search" if repository.host == "gitlab" else "state=all&q"
            url = f"{repository.web_url}{host.issues_page}?{parameter}={quote(read.words)}"
            return LiveFact(
                read=read, line=lines.search_line(repository, read.words, found), url=url, found=found
            )
        if read.kind == "release":
            releases = tuple(await host.releases())
            url = repository.web_url + host.releases_page
            return LiveFact(
                read=read, line=lines.release_line(repository, releases), url=url, releases=releases
            )
        if read.number is None:
            return await deploys.read_running(host, read)
        if read.kind == "deploy":
            return await deploys.read_change(host, read, read.number)
        of_issue = host.state if self._state_only else host.issue
        item = await (of_issue if read.kind == "issue" else host.merge_request)(read.number)
        return LiveFact(
            read=read, line=lines.item_line(repository, item), url=item.url, state=item.state, item=item
        )


def _unexpected(error: Exception) -> ReadError:
    """Only the error's type is told, since its text could hold a part of the request."""
    _log.debug("A live read failed with %s", type(error).__name__)
    return ReadError("bad-reply", f"the read failed unexpectedly with {type(error).__name__}", "try again")
