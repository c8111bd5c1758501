"""A task as a stored row: masked, cut to size, and with what the reports group by."""

import math
from typing import Any

from agentx_core.analytics.lines import MAX_TEXT, Row, encode, kept
from agentx_core.lessons import signatures
from agentx_models.traces import Step, TaskTrace

MAX_STEPS = 20_000
_MAX_LATER_PROMPTS = 200
_MAX_ROW_BYTES = 8_000_000
_LAST_MS = 253_402_300_799_999
_MAX_COUNT = 2**53


def task_line(trace: TaskTrace) -> bytes:
    """DuckDB refuses a line over 16 MB, so a huge task keeps less of each step's text."""
    for limit in (MAX_TEXT, 400, 16):
        if len(line := encode(_task_row(trace, limit))) <= _MAX_ROW_BYTES:
            break
    return line


def _task_row(trace: TaskTrace, step_text: int = MAX_TEXT) -> Row:
    steps = tuple(_kept_step(step, step_text) for step in trace.steps[-MAX_STEPS:])
    task = trace.model_copy(
        update={"message": kept(trace.message), "error": kept(trace.error), "steps": steps}
    )
    counts = (task.input_tokens, task.output_tokens, task.cache_read_tokens, task.cache_write_tokens)
    known = [count for count in map(_number, counts) if count is not None]
    row = {
        **{name: _number(value) for name, value in vars(task).items()},
        "started_at": _time(task.started_at),
        "lessons": task.lessons and list(dict.fromkeys(task.lessons)),
        "withheld": [each for each in dict.fromkeys(task.withheld) if each not in (task.lessons or ())],
        "steps": [vars(step) for step in steps],
        "later_prompts": task.later_prompts
        and [
            {**vars(prompt), "text": kept(prompt.text, step_text)}
            for prompt in task.later_prompts[:_MAX_LATER_PROMPTS]
        ],
        "tokens": sum(known) if known else None,
        "tool_calls": len(trace.steps),
        "tool_errors": sum(step.status == "error" for step in trace.steps),
        "tools": sorted({step.tool for step in steps}),
        **signatures_of(task),
    }
    return {name: value for name, value in row.items() if value is not None}


def signatures_of(task: TaskTrace) -> Row:
    return {
        "cluster": signatures.cluster_of(task),
        "failures": [each._asdict() for each in signatures.failures_of(task)],
        "signatures_version": signatures.SIGNATURES_VERSION,
    }


def _kept_step(step: Step, limit: int) -> Step:
    changes = {
        "tool": step.tool[:200],
        "input": kept(step.input, limit),
        "output": kept(step.output, limit),
        "error": kept(step.error, limit),
        "started_at": step.started_at and _time(step.started_at),
        "duration_ms": _number(step.duration_ms),
    }
    same = all(value == getattr(step, name) for name, value in changes.items())
    return step if same else step.model_copy(update=changes)


def _time(ms: int) -> int:
    return min(max(ms, 0), _LAST_MS)


def _number(value: Any) -> Any:
    """A number that no sum could hold is not known. Anything else passes."""
    if type(value) is int:
        return value if abs(value) < _MAX_COUNT else None
    return None if type(value) is float and not math.isfinite(value) else value
