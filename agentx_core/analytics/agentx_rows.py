"""AgentX's rows as traces. SQLite lets any column hold any type, so none is taken on trust."""

import json
import math
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, get_args

from agentx_core.analytics.agentx_db import Columns
from agentx_models.traces import Step, StepStatus, TaskStatus, TaskTrace

_STATUSES = get_args(TaskStatus)
_SUCCESS = {"ok": True, "error": False, "timeout": False}
_RESULTS: dict[Any, StepStatus] = {"ok": "ok", "error": "error", "timeout": "error", "denied": "denied"}


def traces_of(tasks: list[Columns], steps: list[Columns]) -> Iterator[TaskTrace]:
    by_task: defaultdict[Any, list[Columns]] = defaultdict(list)
    for step in steps:
        by_task[step["task_id"]].append(step)
    for task in tasks:
        if task.get("task_id") is not None:
            yield _trace(task, by_task[task["task_id"]])


def injected_context(value: Any) -> dict[str, Any] | None:
    try:
        context = json.loads(value)
    except (TypeError, ValueError, RecursionError):
        return None
    return context if isinstance(context, dict) else None


def _trace(task: Columns, steps: list[Columns]) -> TaskTrace:
    def tokens(kind: str) -> int | None:
        counts = [_whole(task.get(f"{tier}{kind}_tokens")) for tier in ("", "tier2_")]
        return None if counts == [None, None] else sum(filter(None, counts))

    status = task.get("status", "")
    return TaskTrace(
        task_id=str(task["task_id"]),
        agent_id=_text(task.get("agent_id")) or "unknown",
        session_id=str(task.get("final_session_id") or task.get("resume_session_id") or task["task_id"]),
        source="agentx",
        channel=_text(task.get("channel")),
        chat_id=_text(task.get("chat_id")),
        model=_text(task.get("model")),
        status=status if status in _STATUSES else "unknown",
        success=_SUCCESS.get(status),
        started_at=_whole(task.get("started_at")) or 0,
        duration_ms=_whole(task.get("duration_ms")),
        message=_text(task.get("original_message") or task.get("message_preview")) or "",
        error=_text(task.get("error")),
        turns=_whole(task.get("num_turns")),
        input_tokens=tokens("input"),
        output_tokens=tokens("output"),
        cache_read_tokens=tokens("cache_read"),
        cache_write_tokens=tokens("cache_create"),
        cost_usd=_number(task.get("cost_usd")),
        lessons=_lessons(injected_context(task.get("injected_context"))),
        steps=tuple(_step(seq, use, result) for seq, (use, result) in enumerate(_paired(steps))),
    )


def _lessons(context: dict[str, Any] | None) -> tuple[str, ...] | None:
    if context is None:
        return None
    lists = {"memory": context.get("memory"), "procedure": context.get("procedures")}
    ids = [f"{kind}:{each}" for kind, given in lists.items() if isinstance(given, list) for each in given]
    return (*ids, "wiki") if context.get("wiki") else tuple(ids)


def _paired(steps: list[Columns]) -> list[list[Columns]]:
    """A result does not name its call. Calls that were made together are answered in their order."""
    pairs: list[list[Columns]] = []
    waiting: list[list[Columns]] = []
    previous = None
    for step in steps:
        name = step.get("name")
        if name == "tool_use":
            pairs.append([step, {}])
            waiting = [*waiting, pairs[-1]] if previous == "tool_use" else [pairs[-1]]
        elif name == "tool_result" and waiting:
            waiting.pop(0)[1] = step
        elif name == "tool_result" or step.get("status") == "error":
            pairs.append([{"action": pairs[-1][0].get("action") if pairs else None}, step])
        if name in ("tool_use", "tool_result"):
            previous = name
    return pairs


def _step(seq: int, use: Columns, result: Columns) -> Step:
    outcome = result or use
    status = _RESULTS.get(outcome.get("status"), "unknown")
    started, ended = _whole(use.get("started_at")), _whole(result.get("started_at"))
    output, error = outcome.get("output_summary"), outcome.get("error") if status == "error" else None
    if status == "error" and not error:
        output, error = None, output
    return Step(
        seq=seq,
        tool=_text(result.get("action") or use.get("action")) or "no-tool",
        status=status,
        input=_text(use.get("input_summary")),
        output=_text(output),
        error=_text(error),
        started_at=started or ended,
        duration_ms=_whole(outcome.get("ms")) or (ended - started if started and ended else None),
    )


def _text(value: Any) -> str | None:
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return None if value is None else str(value)


def _number(value: Any) -> float | None:
    return value if isinstance(value, int | float) and math.isfinite(value) else None


def _whole(value: Any) -> int | None:
    return None if (number := _number(value)) is None else int(number)
