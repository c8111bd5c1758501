"""The tools' structured results. Keys are those of the commands' JSON, less what a model has no use for."""

from typing import Literal

from agentx_models.answers import Citation, Confidence, Match, StaleStatement
from agentx_models.base import Record
from agentx_models.pages import ListedPage
from agentx_models.reads import DeployState, ItemState, Read, Repository
from agentx_models.search import ChunkHit


class LiveLine(Record):
    """What a source answered just now."""

    read: Read
    line: str
    url: str | None = None
    state: ItemState | None = None
    environments: dict[str, DeployState] | None = None
    not_checked: str | None = None


class UnansweredRead(Record):
    read: Read
    reason: str


class WikiAnswer(Record):
    answer: str
    status: Literal["ok", "no-candidates"]
    confidence: Confidence
    match: Match | None = None
    mode: Literal["model", "extractive"]
    basis: Literal["pages", "search"]
    citations: tuple[Citation, ...]
    live: tuple[LiveLine, ...]
    live_failed: tuple[UnansweredRead, ...]
    stale: tuple[StaleStatement, ...]
    gaps: tuple[str, ...]
    warnings: tuple[str, ...]
    flow_run_id: str | None = None
    id: str | None = None
    standalone_question: str | None = None


class FoundPassage(ChunkHit):
    text: str | None = None
    """The whole passage, with its lead-in or table header. None if the page has changed meanwhile."""
    locator: str | None = None


class FoundPage(Record):
    rank: int
    path: str
    title: str
    last_updated: str | None = None
    chunks: tuple[FoundPassage, ...]


class Found(Record):
    results: tuple[FoundPage, ...]
    match: Match | None = None
    note: str | None = None


class PageText(Record):
    path: str
    title: str
    type: str | None = None
    last_updated: str | None = None
    line_start: int
    line_end: int
    total_lines: int
    content: str
    next_lines: str | None = None
    note: str | None = None


class Folder(Record):
    path: str
    pages: int


class Tree(Record):
    total: int
    folders: tuple[Folder, ...]
    pages: tuple[ListedPage, ...]
    next_offset: int | None = None
    note: str | None = None


class Corpus(Record):
    name: str
    dir: str
    exists: bool
    default: bool


class LiveSources(Record):
    enabled: bool
    repositories: tuple[Repository, ...] = ()
    fleet: bool = False


class Corpora(Record):
    corpora: tuple[Corpus, ...]
    live: LiveSources
    agent: str | None = None
