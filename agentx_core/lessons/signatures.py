"""What makes two tasks the same task, and two errors the same failure."""

import re
from functools import lru_cache
from itertools import groupby, islice
from typing import NamedTuple

from agentx_core.lessons.calls import command_of, programs, tool_class
from agentx_core.lessons.error_classes import error_class
from agentx_core.lessons.messages import exit_code, is_refusal, telling_line
from agentx_core.lessons.stamping import NO_TOOL
from agentx_models.traces import Step, TaskTrace

SIGNATURES_VERSION = 1
"""Stored with each task's cluster and failures. Raise it with any change to what the rules here give: the
next report or compaction then works out the stored ones again."""

_INTENT_WORDS = 6
_TOOL_CLASSES = 8
_MESSAGE_CHARS = 600
_MONTHS = "january|february|march|april|may|june|july|august|september|october|november|december"
_VALUES = (
    ("<email>", re.compile(r"(?<![\w.+-])[\w.+-]+@[\w-]+\.[\w.-]+")),
    ("<url>", re.compile(r"https?://\S+")),
    ("<file>", re.compile(r"(?<![\w./~-])[\w./~-]*\w\.[a-z][a-z0-9]{1,4}\b")),
    ("<date>", re.compile(rf"\b(?:\d{{4}}-\d\d(?:-\d\d)?|\d\d?/\d\d?/\d{{2,4}}|{_MONTHS})\b")),
    ("<n>", re.compile(r"\d+(?:[.,:]\d+)*")),
)
_INTENT_WORD = re.compile(r"<(?:email|url|file|date|n)>|[\u3041-\u9fff\uac00-\ud7a3]{2,20}|[^\W\d_]{4,40}")
# These answer "no" by exiting with 1.
_ASKING = frozenset(
    {"grep", "egrep", "rg", "diff", "cmp", "test", "[", "which", "pgrep", "git diff", "git grep"}
)


class Failure(NamedTuple):
    tool: str
    status: str
    """`error`, or `timeout` for a run that ran out of time."""
    error_class: str
    seq: int | None
    """The step that failed. None when the run failed as a whole."""


def cluster_of(task: TaskTrace) -> str:
    """`channel:intent:tools`, which the runs of a repeated task have in common."""
    classes = (name for name, _ in groupby(_tool_class(step.tool) for step in task.steps))
    tools = ">".join(islice(classes, _TOOL_CLASSES)) or "none"
    return f"{task.channel or 'unknown'}:{_intent(task.message[:_MESSAGE_CHARS])}:{tools}"


def failures_of(task: TaskTrace) -> list[Failure]:
    """Each tool error, whether or not the run recovered, and a run's own end when no error explains it."""
    if is_learning_job(task):
        return []
    found = [failure for step in task.steps if step.status == "error" and (failure := _of_step(step))]
    if task.status not in ("error", "timeout") or is_refusal(task.error or ""):
        return found
    last = task.steps[-1] if task.steps else None
    if last and last.status in ("error", "denied", "interrupted"):
        return found
    # A low reward says that the answer was wrong, not that something broke.
    if task.status == "error" and (found or (task.reward is not None and not task.error)):
        return found
    kind = error_class(task.error or "") or task.status
    return [*found, Failure(last.tool if last else NO_TOOL, task.status, kind, None)]


def is_learning_job(task: TaskTrace) -> bool:
    """AgentX records the runs of its own judge among the agents' tasks."""
    return (task.chat_id or "").startswith(("memory-promote", "procedure-miner"))


def message_of(step: Step) -> str:
    return step.error or step.output or ""


def _of_step(step: Step) -> Failure | None:
    message = message_of(step)
    if is_refusal(message):
        return None
    kind = error_class(message) or "error"
    if ran := programs(command_of(step)):
        if ran[-1] in _ASKING and exit_code(message) == 1 and len(ran) == 1:
            return None
        if not telling_line(message):
            # With nothing but an exit code, only the program tells one failure from another.
            return None if ran[-1] in _ASKING else Failure(step.tool, "error", f"{ran[-1]} {kind}", step.seq)
    return Failure(step.tool, "error", kind, step.seq)


_tool_class = lru_cache(maxsize=1024)(tool_class)


@lru_cache(maxsize=4096)
def _intent(message: str) -> str:
    text = message.lower()
    for name, pattern in _VALUES:
        text = pattern.sub(f" {name} ", text)
    return "-".join(_INTENT_WORD.findall(text)[:_INTENT_WORDS])
