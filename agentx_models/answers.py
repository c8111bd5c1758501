"""A question, and its answer with the proof."""

from typing import Any, Literal

from pydantic import Field

from agentx_models.base import Record
from agentx_models.calls import ModelCall
from agentx_models.config import Method
from agentx_models.facts import CitedFact
from agentx_models.knowledge import Origin
from agentx_models.reads import FailedRead, LiveFact, Read

Confidence = Literal["certain", "partial", "not-in-wiki"]
Match = Literal["strong", "weak"]
Verdict = Literal["right", "wrong"]
AskerKind = Literal["person", "agent", "guest"]


class Question(Record):
    """What is asked, and how. A value of None leaves the choice to the settings."""

    question: str
    method: Method | None = None
    live: bool = True
    notes: bool = True
    own_only: bool = False
    deep: bool = False
    linked: int | None = Field(default=None, ge=0, le=50)
    max_candidates: int | None = Field(default=None, ge=1, le=50)
    max_hops: int = Field(default=2, ge=0, le=3)
    max_articles: int = Field(default=8, ge=1, le=50)
    selector_model: str | None = None
    synth_model: str | None = None
    follow_up: str | None = Field(default=None, description="The id of the answer that this follows up.")


class PageRef(Record):
    title: str
    path: str
    type: str | None = None
    hop: int | None = None
    """For an opened page: how many links lie between it and a picked one."""


class CitedKnowledge(Record):
    """The entity fact that a citation quotes."""

    id: str
    kind: str
    about: tuple[str, ...]
    origin: Origin
    lane: str | None = None


class Citation(Record):
    title: str
    path: str
    type: str | None = None
    line_start: int
    line_end: int
    heading_path: tuple[str, ...]
    quote: str
    out_of_date: bool = False
    """The quote is cited as what a source contradicted, and not as what is true."""
    fact: CitedFact | None = None
    """Set when the lines are those of a checked fact in the ledger."""
    knowledge: CitedKnowledge | None = None
    """Set when the lines are those of an entity fact."""
    locator: str | None = None
    """The page or section of a converted document, such as "page 3"."""

    @property
    def place(self) -> str:
        if self.locator:
            return f"{self.path}, {self.locator}"
        return f"{self.path}:{self.line_start}-{self.line_end}"


class Claim(Record):
    """One proved part of an answer."""

    text: str
    citations: tuple[Citation, ...] = ()
    live: bool = False
    unverified: bool = False
    """It can change, and no source was there to confirm it."""


class StaleStatement(Record):
    path: str
    line: int
    page_says: str
    source_says: str
    url: str | None = None
    fact_id: str | None = None
    """Set when a checked fact, and not a live read, contradicts the line."""


class DroppedClaim(Record):
    """Why a model's claim was left out. Its text is not kept, so that nobody can repeat it."""

    reason: str


class Trace(Record):
    prefilter_ms: int = 0
    selector_ms: int = 0
    plan_ms: int = 0
    live_ms: int = 0
    synthesis_ms: int = 0
    total_ms: int = 0
    selector_output: str = ""
    calls: tuple[ModelCall, ...] = ()
    input_tokens: int = 0
    output_tokens: int = 0
    cost_usd: float | None = None
    dropped: tuple[DroppedClaim, ...] = ()


class Answer(Record):
    id: str | None = None
    """Identifies the stored answer, for a follow-up or feedback. None if it was not stored."""
    standalone_question: str | None = None
    """What a follow-up was resolved to."""
    answer: str
    status: Literal["ok", "no-candidates", "no-catalog", "error"]
    confidence: Confidence
    match: Match | None = None
    """Whether the passages probably answer the question, or are only the closest. None without claims."""
    mode: Literal["model", "extractive"]
    method: Literal["summaries", "catalog"]
    basis: Literal["pages", "search"]
    claims: tuple[Claim, ...] = ()
    citations: tuple[Citation, ...] = ()
    live: tuple[LiveFact, ...] = ()
    live_asked: int = 0
    live_failed: tuple[FailedRead, ...] = ()
    stale: tuple[StaleStatement, ...] = ()
    gaps: tuple[str, ...] = ()
    assumptions: tuple[str, ...] | None = None
    sub_questions: tuple[str, ...] | None = None
    candidates: tuple[PageRef, ...] = ()
    walked: tuple[PageRef, ...] = ()
    warnings: tuple[str, ...] = ()
    trace: Trace = Field(default_factory=Trace)
    error: str | None = None
    flow_run_id: str | None = None

    def to_json(self) -> dict[str, Any]:
        """`flowRunId` and a citation's `type` are always there, as null if need be."""
        data = super().to_json()
        for citation in data["citations"]:
            citation.setdefault("type", None)
        return {**data, "flowRunId": self.flow_run_id}


class StoredAnswer(Record):
    """What a follow-up or feedback needs of an answer. All text is masked."""

    id: str
    created_at_ms: int
    asker: AskerKind
    agent_id: str | None = None
    has_operator_access: bool = False
    wiki: str
    question: str
    """In standalone form."""
    subject: str = ""
    references: tuple[Read, ...] = ()
    """The issues and merge requests that the answer is about."""
    answer: str = ""
    cited_keys: tuple[str, ...] = ()
    """Page keys, which unlike cited paths do not depend on the viewer."""
    verdict: Verdict | None = None
    expected_keys: tuple[str, ...] = ()


class Feedback(Record):
    verdict: Verdict
    note: str | None = None
    expected_paths: tuple[str, ...] = Field(default=(), description="The pages that hold the answer.")


class FeedbackReceipt(Feedback):
    id: str
