"""The sync with one peer. A bad item is refused and named; a peer that fails keeps what it had sent."""

import asyncio
from collections import Counter
from collections.abc import Iterator
from contextlib import aclosing, contextmanager
from typing import Any, NamedTuple

from agentx_core.errors import AgentxError
from agentx_core.mesh.articles import clean_text
from agentx_core.mesh.copies import Copies, Copy, Source
from agentx_core.mesh.echoes import is_echo
from agentx_core.mesh.entries import EntryShelf, arrived
from agentx_core.mesh.names import is_agent_id, is_page_path, node_id, node_name
from agentx_core.mesh.offer import whole_stores
from agentx_core.mesh.peers import (
    Peer,
    PeerClient,
    PeerError,
    Refused,
    TooLarge,
    misplaced,
    misshapen,
    unusable,
    validated,
)
from agentx_core.wiki.folder import Wiki
from agentx_models.entries import RawEntry
from agentx_models.mesh import ArticleRow, CopyReport, EntryCounts, MeshArticle, MeshEntry, PeerReport

MAX_SECONDS = 3600
MAX_AGENTS = 1000
MAX_ITEMS = 200_000

_MAX_PROBLEMS = 10
_AT_ONCE = 8


class _Due(NamedTuple):
    agent: str
    name: str | None
    """That of its copy here, if it has one."""
    is_offered: bool


class Pull:
    def __init__(self, wiki: Wiki, peer: Peer, shelf: EntryShelf, copies: Copies) -> None:
        self._wiki, self._peer, self._shelf, self._copies = wiki, peer, shelf, copies
        self._own = node_id(wiki.workspace)
        self._node = ""
        self._listings: dict[str, list[Any]] = {}
        self._entries = Counter[str]()
        self._pages: dict[tuple[str, str], Counter[str]] = {}
        self._problems: list[str] = []
        self._items = 0
        self._knows_every_agent = False

    async def run(self, *, articles: bool) -> PeerReport:
        error = None
        try:
            self._client = PeerClient(self._wiki.workspace, self._peer)
            async with aclosing(self._client), asyncio.timeout(MAX_SECONDS):
                agents = await self._agents()
                if self._node != self._own:
                    new, known = await self._copies_due(agents) if articles else ([], [])
                    # An entry that came before its agent's copy would be absorbed into a local agent.
                    await self._pull_copies(new)
                    await self._pull_entries(agents)
                    await self._pull_copies(known)
        except TimeoutError:
            error = f"It took over {MAX_SECONDS // 60} minutes. Run the sync again to carry on."
        except AgentxError as failure:
            error = str(failure)
        return PeerReport(
            peer=self._peer.name,
            node=self._node or None,
            entries=EntryCounts(**self._entries),
            copies=tuple(
                CopyReport(agent=agent, stored_as=name, **counts)
                for (agent, name), counts in self._pages.items()
                if counts.total()
            ),
            refused=len(self._problems),
            problems=tuple(self._problems[:_MAX_PROBLEMS]),
            skipped="it has this node's own id (node.id)" if self._node == self._own else None,
            error=error,
        )

    @contextmanager
    def _item(self) -> Iterator[None]:
        self._items += 1
        if self._items > MAX_ITEMS:
            raise PeerError(f"It offers over {MAX_ITEMS:,} entries and pages.", "Archive some at the peer.")
        try:
            yield
        except Refused as refusal:
            self._problems.append(str(refusal))

    async def _agents(self) -> list[str]:
        reply = await self._client.get("/wiki/agents", brief="true")
        if not isinstance(listed := reply.get("agents"), list) or len(listed) > MAX_AGENTS:
            raise misshapen("/wiki/agents")
        said = reply.get("nodeId")
        self._node = node_name(said if isinstance(said, str) else "") or node_name(self._peer.name) or "peer"
        agents, ids = [], _texts(listed, "agentId")
        self._knows_every_agent = None not in ids
        for agent in ids:
            with self._item():
                if agent is None or not is_agent_id(agent):
                    raise unusable("The agent", agent, "its id cannot name a folder")
                agents.append(agent)
        return list(dict.fromkeys(agents))

    async def _listing(self, agent: str) -> list[Any]:
        if agent not in self._listings:
            parts = self._client.parts("/wiki/articles", "articles", agent=agent)
            self._listings[agent] = [row async for part in parts for row in part]
        return self._listings[agent]

    async def _pull_entries(self, agents: list[str]) -> None:
        try:
            await self._pull_some_entries(agents)
        except TooLarge:
            if not agents:
                raise
            # AgentX sends a list whole, but can be asked for one agent's.
            for agent in agents:
                with self._item():
                    await self._pull_some_entries(agents, agent=agent)

    async def _pull_some_entries(self, agents: list[str], **query: str) -> None:
        async for part in self._client.parts("/wiki/entries", "entries", **query):
            new = await asyncio.to_thread(self._new_entries, part)
            for agent in dict.fromkeys(entry.agent for entry in new):
                with self._item():
                    # AgentX also sends the entries behind its restricted pages.
                    restricted = _restricted_sources(await self._listing(agent) if agent in agents else [])
                    await asyncio.to_thread(self._add, [one for one in new if one.agent == agent], restricted)

    def _new_entries(self, part: list[Any]) -> list[RawEntry]:
        new = []
        for item in part:
            with self._item():
                sent = validated(MeshEntry, item, "The entry", "id")
                if sent.private or "@" in (sent.source or ""):
                    self._entries["left_out"] += 1
                elif self._shelf.has(entry := arrived(sent, self._node)):
                    self._entries["known"] += 1
                else:
                    new.append(entry)
        return new

    def _add(self, entries: list[RawEntry], restricted: set[str]) -> None:
        for entry in entries:
            try:
                outcome = "left_out" if entry.id in restricted else self._shelf.add(entry)
            except Refused as refusal:
                self._problems.append(str(refusal))
            else:
                self._entries.update(["added", outcome] if outcome == "renamed" else [outcome])

    @property
    def _source(self) -> Source:
        return Source(self._node, self._peer.url or "")

    async def _copies_due(self, agents: list[str]) -> tuple[list[_Due], list[_Due]]:
        """Those to be made, and those that exist."""
        known = await asyncio.to_thread(self._copies.of, self._source)
        ours = whole_stores(self._own).values()
        theirs = [agent for agent in agents if agent not in ours and not agent.endswith(f"@{self._own}")]
        wanted = dict.fromkeys([*theirs, *(known if self._knows_every_agent else ())])
        due = [_Due(agent, known.get(agent), agent in theirs) for agent in wanted]
        return [each for each in due if not each.name], [each for each in due if each.name]

    async def _pull_copies(self, due: list[_Due]) -> None:
        for agent, name, is_offered in due:
            with self._item():
                listing = await self._listing(agent) if is_offered else []
                copy = await asyncio.to_thread(self._copies.open, self._source, agent, name)
                try:
                    await self._pull_copy(agent, listing, copy)
                finally:
                    await asyncio.to_thread(copy.close)

    async def _pull_copy(self, agent: str, listing: list[Any], copy: Copy) -> None:
        counts = self._pages.setdefault((agent, copy.name), Counter())
        rows: dict[str, ArticleRow] = {}
        for item in (public := list(filter(_is_public, listing))):
            with self._item():
                row = validated(ArticleRow, item, "The page", "path")
                if not is_page_path(row.path):
                    raise misplaced(row.path)
                rows[row.path] = row
        # A row that cannot be read may be any page's, so it is no proof that one was deleted.
        if None not in (paths := _texts(public, "path")):
            counts["removed"] += await asyncio.to_thread(copy.keep_only, set(filter(None, paths)))
        due = [row for row in rows.values() if not copy.holds(row)]
        counts["unchanged"] += len(rows) - len(due)
        for start in range(0, len(due), _AT_ONCE):
            some = due[start : start + _AT_ONCE]
            asked = (self._client.get("/wiki/article", agent=agent, path=row.path) for row in some)
            replies = await asyncio.gather(*asked, return_exceptions=True)
            await asyncio.to_thread(self._store, agent, copy, list(zip(some, replies, strict=True)), counts)

    def _store(
        self, agent: str, copy: Copy, fetched: list[tuple[ArticleRow, Any]], counts: Counter[str]
    ) -> None:
        for row, reply in sorted(fetched, key=lambda pair: isinstance(pair[1], BaseException)):
            if isinstance(reply, BaseException) and not isinstance(reply, Refused):
                raise reply
            try:
                if isinstance(reply, Refused):
                    raise Refused(f'The page "{row.path}" was not fetched. {reply.cause}', reply.next_step)
                # Where it goes is what was asked for, whatever the reply says.
                listed = {"title": row.title, "type": row.type, "related": row.related, "tags": row.tags}
                given = listed | reply | {"path": row.path, "agentId": agent}
                article = validated(MeshArticle, given, "The page", "path")
                is_wanted = _is_public(reply) and clean_text(article.content)
                if is_wanted and not is_echo(self._wiki, agent, row.path, article.content):
                    counts[copy.put(article)] += 1
                else:
                    counts["removed"] += copy.drop(row.path)
            except Refused as refusal:
                self._problems.append(str(refusal))


def _texts(items: list[Any], key: str) -> list[str | None]:
    values = (item.get(key) if isinstance(item, dict) else None for item in items)
    return [value if isinstance(value, str) else None for value in values]


def _is_public(item: Any) -> bool:
    return not isinstance(item, dict) or item.get("access") in (None, "public")


def _restricted_sources(listing: list[Any]) -> set[str]:
    cited = (row.get("sources") for row in listing if not _is_public(row))
    return {id for ids in cited if isinstance(ids, list) for id in ids if isinstance(id, str)}
