"""The one form into which every transcript is read, and what capture is sent and reports."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import ConfigDict, Field

from agentx_models.base import Record
from agentx_models.traces import LaterPrompt, StepStatus, TaskStatus


class Tokens(NamedTuple):
    """`input` leaves out the cached ones, so that the four add up to the total."""

    input: int = 0
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0

    def plus(self, other: "Tokens") -> "Tokens":
        return Tokens(*(mine + theirs for mine, theirs in zip(self, other, strict=True)))

    def minus(self, other: "Tokens") -> "Tokens":
        return Tokens(*(max(mine - theirs, 0) for mine, theirs in zip(self, other, strict=True)))


@dataclass(slots=True)
class Call:
    tool: str
    input: str | None = None
    status: StepStatus = "unknown"
    result: str | None = None
    started_at: int | None = None
    ended_at: int | None = None
    duration_ms: int | None = None
    """For a call with no times."""


@dataclass(slots=True)
class Said:
    """What was asked, and the reply."""

    user: str = ""
    reply: str = ""


@dataclass(slots=True)
class Work:
    """A task, or a conversation's summary. A reader fills it in, with every text already masked."""

    id: str
    source: str
    agent: str
    session: str
    channel: str
    kind: Literal["task", "subagent", "summary"] = "task"
    private: bool = False
    chat: str | None = None
    sender: str | None = None
    model: str | None = None
    message: str = ""
    said: list[Said] = field(default_factory=list)
    calls: list[Call] = field(default_factory=list)
    status: TaskStatus = "in-flight"
    error: str | None = None
    reward: float | None = None
    started_at: int | None = None
    ended_at: int | None = None
    prompts: int = 0
    replies: int = 0
    interrupts: int = 0
    api_errors: int = 0
    tokens: Tokens | None = None
    cost_usd: float | None = None
    lessons: tuple[str, ...] | None = None
    withheld: tuple[str, ...] = ()
    given_until: int | None = None
    """The time up to which the session's context counts as this task's, where that is not its end."""
    later_prompts: list[LaterPrompt] | None = field(default=None, repr=False)
    """Not in the repr, so that a chat that an earlier release captured retains its digest."""
    size: int = field(default=0, repr=False)
    """Rises as the task grows. A smaller copy never replaces a larger one."""
    rank: int = field(default=0, repr=False)
    """Of two sessions that hold this task, the one with the lower rank began it. 0 if there is no contest."""


class Counts(Record):
    """What was new. Reading the same thing again adds nothing."""

    sessions: int = 0
    tasks: int = 0
    subagent_tasks: int = 0
    turns: int = 0
    """Prompts that started work, apart from those that an agent wrote for a subagent."""
    model_replies: int = 0
    tool_calls: int = 0
    tool_errors: int = 0
    denials: int = 0
    interrupts: int = 0
    api_errors: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    tokens: int = 0
    entries: int = 0
    """Raw entries written or brought up to date, notes included."""
    notes: int = 0


class SkippedFile(Record):
    path: str
    reason: str
    failed: bool = False
    """Whether it was meant to be read. If so, the command exits with 1."""


class IngestReport(Counts):
    files: int = 0
    """Those that were read."""
    unchanged: int = 0
    agents: tuple[str, ...] = ()
    skipped: tuple[SkippedFile, ...] = ()
    warnings: tuple[str, ...] = ()
    dropped: dict[str, int] = Field(default_factory=dict)
    """By agent, the turns that a full inbox lost before their memory facts were extracted."""

    @property
    def failed(self) -> bool:
        return any(each.failed for each in self.skipped)


_Name = Annotated[str, Field(max_length=200)]
_Amount = Annotated[int, Field(ge=0, le=10**12)]


class _Sent(Record):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True)


class SentStep(_Sent):
    tool: str = Field(min_length=1, max_length=200)
    status: StepStatus | None = Field(
        default=None, description="By default `error` if there is one, or `ok`."
    )
    input: Any = None
    output: Any = None
    error: str | None = None
    duration_ms: _Amount | None = None


class SentTurn(_Sent):
    """A finished turn, over HTTP."""

    agent: _Name | None = Field(default=None, description="By default the token's, or `node.defaultAgent`.")
    id: _Name | None = Field(default=None, description="A turn sent again with this id replaces the first.")
    session: _Name | None = None
    channel: _Name | None = Field(default=None, description="Where it was said. It can only lower trust.")
    chat: _Name | None = None
    sender: _Name | None = None
    private: bool = False
    user: str = Field(description="What the person wrote.")
    reply: str = ""
    summary: str = Field(default="", description="A summary of the conversation, if one was just made.")
    at: datetime | None = Field(default=None, description="When it began. By default, now less its duration.")
    duration_ms: _Amount | None = None
    status: TaskStatus | None = Field(default=None, description="By default `error` if there is one.")
    error: str | None = None
    reward: float | None = Field(default=None, description="1 or more is a success.")
    model: _Name | None = None
    model_replies: _Amount | None = None
    input_tokens: _Amount | None = Field(default=None, description="Without the cached ones.")
    output_tokens: _Amount | None = None
    cache_read_tokens: _Amount | None = None
    cache_write_tokens: _Amount | None = None
    cost_usd: float | None = Field(default=None, ge=0)
    steps: tuple[SentStep, ...] = Field(default=(), max_length=10_000)
    lessons: tuple[_Name, ...] | None = Field(
        default=None,
        max_length=1000,
        description="The ids given. By default, all that the session was given.",
    )
    withheld: tuple[_Name, ...] = Field(default=(), max_length=1000)


class TurnReceipt(Record):
    task_id: str
    agent: str
    session: str
    channel: str
    trust: str
    entry: str | None = None
    """The raw entry's id, if this request wrote one."""
    changed: bool
    warnings: tuple[str, ...] | None = None
