"""What the search index returns."""

from pydantic import ConfigDict, Field

from agentx_models.base import Record


class Entry(Record):
    """A page as the index knows it, without opening the file."""

    key: str
    store: str
    path: str
    title: str
    type: str | None = None
    summary: str = ""
    """The written summary if it still fits the page, else its description or lead sentence."""
    last_updated: str | None = None


class ChunkHit(Record):
    heading_path: tuple[str, ...]
    line_start: int
    line_end: int
    snippet: str
    column: int | None = Field(default=None, exclude=True)
    """Where the passage starts, if it is only a part of one long line."""


class Hit(Entry):
    """A page that matches a query, with its best chunks first."""

    score: float
    chunks: tuple[ChunkHit, ...] = ()
    is_relevant: bool = Field(default=False, exclude=True)
    """Whether it matches well enough to be picked when there is no model to judge."""


class SearchResult(Record):
    """A hit as it is shown to whoever asked."""

    path: str
    title: str
    rank: int
    score: float
    chunks: tuple[ChunkHit, ...]


class Case(Record):
    """A question, and how to know its page: by path, else by a part of the title."""

    model_config = ConfigDict(extra="allow", str_strip_whitespace=True, coerce_numbers_to_str=True)

    name: str | None = None
    query: str = Field(min_length=1)
    expected_paths: list[str] = []
    expected_title_contains: str | None = None


class Cases(Record):
    """`retrieval-cases.json`."""

    model_config = ConfigDict(extra="allow")

    floor: float = Field(default=0.6, ge=0, le=1)
    """The share of questions whose page must be in the top three."""
    cases: list[Case] = Field(min_length=1)


class CaseResult(Record):
    name: str
    paths: tuple[str, ...]
    """The top 12."""
    picked: bool
    """Whether any page would be picked with no model."""
    rank: int | None = None
    """Of the first expected page, if it is among `paths`."""


class Evaluation(Record):
    recall_at_3: float
    recall_at_12: float
    mrr: float
    p50_ms: float = Field(alias="p50Ms")
    floor: float
    passed: bool
    results: tuple[CaseResult, ...]


class Embedded(Record):
    """What one run of embedding did, in chunks."""

    model: str
    added: int
    remaining: int
