"""The trace of one task: a prompt, and what the agent did about it."""

from typing import Literal

from agentx_models.base import Record

TaskStatus = Literal["ok", "error", "timeout", "stopped", "canceled", "in-flight", "unknown"]
StepStatus = Literal["ok", "error", "denied", "interrupted", "unknown"]


class Step(Record):
    """A tool call together with its result. Its text is masked and cut short."""

    seq: int
    tool: str
    status: StepStatus
    """`unknown` when no result was recorded."""
    input: str | None = None
    output: str | None = None
    error: str | None = None
    started_at: int | None = None
    duration_ms: int | None = None


class LaterPrompt(Record):
    """A prompt after the first, in a task that is a whole conversation."""

    text: str
    preceding_step_count: int


class TaskTrace(Record):
    """Times are epoch milliseconds. A later trace with the same `task_id` replaces an earlier one."""

    task_id: str
    agent_id: str
    session_id: str
    source: str
    """Where it was read: `claude-code`, `codex`, `otlp`, `chat`, `api` or `agentx`."""
    channel: str | None = None
    chat_id: str | None = None
    parent_task_id: str | None = None
    """Set for a subagent's work, whose prompt an agent wrote."""
    model: str | None = None
    status: TaskStatus
    success: bool | None = None
    """From the recorded status or reward. None when neither says."""
    reward: float | None = None
    started_at: int
    dated: bool = True
    """False when the source has no times, and `started_at` is when it was ingested."""
    duration_ms: int | None = None
    message: str = ""
    error: str | None = None
    turns: int | None = None
    """The model's replies."""
    interrupts: int = 0
    input_tokens: int | None = None
    """Without the cached ones, so that the four counts add up to the total."""
    output_tokens: int | None = None
    cache_read_tokens: int | None = None
    cache_write_tokens: int | None = None
    cost_usd: float | None = None
    lessons: tuple[str, ...] | None = None
    """The ids of what the agent was given. None when that was not recorded."""
    withheld: tuple[str, ...] = ()
    """The lessons that fitted the task and that the holdout kept back."""
    steps: tuple[Step, ...] = ()
    later_prompts: tuple[LaterPrompt, ...] | None = None
    """None unless the task is a chat, and for a chat that version 0.1.0 captured."""
