"""One sync: its peers, what they share, and how it went."""

from collections.abc import Sequence
from contextlib import AbstractContextManager

from agentx_core.errors import Conflict
from agentx_core.files import locked
from agentx_core.mesh.copies import Copies
from agentx_core.mesh.entries import EntryShelf
from agentx_core.mesh.peers import Peer, listed_peers
from agentx_core.mesh.pulling import Pull
from agentx_core.wiki.folder import Wiki
from agentx_core.workspace import Workspace
from agentx_models.mesh import PeerReport
from agentx_models.schedules import Outcome

NO_PEERS = "mesh.peers lists no peer to sync with."


def peers_to_sync(workspace: Workspace, only: str | None = None) -> list[Peer]:
    workspace.require_a_person("`agentx wiki sync`, which writes every agent's entries,")
    return listed_peers(workspace, only)


def one_sync_at_a_time(wiki: Wiki) -> AbstractContextManager[None]:
    busy = Conflict("Another sync is running in this folder.", "Wait for it to end.")
    return locked(wiki.home / "_sync", timeout=0, busy=busy)


class SyncRun:
    def __init__(self, wiki: Wiki, *, articles: bool | None, dry_run: bool) -> None:
        """With `articles` None, the setting decides."""
        self._wiki = wiki
        self._articles = wiki.workspace.config.wiki.sync.articles if articles is None else articles
        self._shelf = EntryShelf(wiki, dry_run=dry_run)
        urls = [peer.url for peer in listed_peers(wiki.workspace) if peer.url]
        self._copies = Copies(wiki, self._shelf.local_agents, urls, dry_run=dry_run)

    async def pull(self, peer: Peer) -> PeerReport:
        """What goes wrong with the peer is in the report, and is not raised."""
        return await Pull(self._wiki, peer, self._shelf, self._copies).run(articles=self._articles)


def failure_of(reports: Sequence[PeerReport]) -> str | None:
    """Why the run counts as failed, in words that quote nothing that a peer sent."""
    failed = [report.peer for report in reports if report.failed]
    return f"The sync with {', '.join(failed)} is not complete." if failed else None


def outcome_of(reports: Sequence[PeerReport]) -> Outcome:
    copies = [copy for report in reports for copy in report.copies]
    counts = {
        "peers": len(reports),
        "entries": sum(report.entries.added for report in reports),
        "pages": sum(copy.added + copy.updated for copy in copies),
        "removed": sum(copy.removed for copy in copies),
        "refused": sum(report.refused for report in reports),
    }
    details = [f"{each.peer}: {text}" for each in reports for text in (*each.problems, each.error) if text]
    return Outcome(
        counts=counts, failure=failure_of(reports), details=tuple(details) if reports else (NO_PEERS,)
    )
