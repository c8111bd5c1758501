"""One task, for `trace show`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic.alias_generators import to_camel

from agentx_core.analytics.agentx_db import Columns, find_database, opened
from agentx_core.analytics.agentx_rows import injected_context
from agentx_core.analytics.filters import agent_allowed
from agentx_core.analytics.traces import find_task, ids_starting
from agentx_core.errors import AgentxError
from agentx_core.secrets import mask
from agentx_core.text import one_line
from agentx_core.workspace import Workspace
from agentx_models.traces import Step, TaskTrace

_SHORTEST_START = 4


def task_to_show(workspace: Workspace, task_id: str, path: Path | None = None) -> TaskTrace:
    """By its id or the start of it. To an agent, another agent's task and a missing one look alike."""
    agent = agent_allowed(workspace, None)
    wanted = task_id.strip().encode(errors="replace").decode()
    task = find_task(workspace, wanted, path)
    if task and agent in (None, task.agent_id):
        return task
    ids = ids_starting(workspace, wanted, agent, path) if len(wanted) >= _SHORTEST_START else []
    if len(ids) == 1 and (task := find_task(workspace, ids[0], path)):
        return task
    named, hint = f'"{one_line(mask(task_id), 100)}"', "`agentx trace list` shows the ids."
    if ids[1:]:
        raise AgentxError(f"The ids of several tasks start with {named}.", "Give more of the id.")
    if agent:
        raise AgentxError(
            f"The agent {agent} has no task {named}, and only a person reads the others'.", hint
        )
    raise AgentxError(f"There is no task {named}.", hint)


def as_agentx_json(workspace: Workspace, task: TaskTrace, path: Path | None = None) -> dict[str, Any]:
    """`{task, steps}` with AgentX's columns in camelCase, and our own keys beside them."""
    columns, steps = _columns(task), [row for step in task.steps for row in _step_rows(task, step)]
    steps = [{"task_id": task.task_id, "seq": seq, **row} for seq, row in enumerate(steps)]
    if task.source == "agentx" and (file := find_database(workspace, path)):
        with opened(file) as database:
            stored, stored_steps = database.task(task.task_id)
        if stored:
            context = injected_context(stored[0].get("injected_context"))
            columns, steps = {**columns, **stored[0], "injected_context": context}, stored_steps
    return {"task": _camel(columns), "steps": [_camel(step) for step in steps]}


def _columns(task: TaskTrace) -> Columns:
    def given(kind: str) -> list[str]:
        return [each.removeprefix(kind) for each in task.lessons or () if each.startswith(kind)]

    context = {
        "memory": given("memory:"),
        "procedures": given("procedure:"),
        "wiki": "wiki" in (task.lessons or ()),
    }
    excluded = {"steps", "message", "turns", "cache_write_tokens", "later_prompts"}
    return {
        **{name: value for name, value in vars(task).items() if name not in excluded},
        "resume_session_id": None,
        "final_session_id": task.session_id,
        "finished_at": None if task.duration_ms is None else task.started_at + task.duration_ms,
        "cache_create_tokens": task.cache_write_tokens,
        "message_preview": one_line(task.message, 200),
        "original_message": task.message,
        "num_turns": task.turns,
        "injected_context": None if task.lessons is None else context,
    }


def _step_rows(task: TaskTrace, step: Step) -> Iterator[Columns]:
    """AgentX keeps a call and its result as two steps."""
    started = step.started_at or task.started_at
    blank = dict.fromkeys(("name", "action", "status", "input_summary", "output_summary", "error", "ms"))
    call = {"name": "tool_use", "action": step.tool, "status": "in-flight", "input_summary": step.input}
    yield {**blank, **call, "started_at": started}
    if step.status != "unknown":
        result = {
            "name": "tool_result",
            "status": step.status,
            "output_summary": step.output,
            "error": step.error,
        }
        yield {**blank, **result, "ms": step.duration_ms, "started_at": started + (step.duration_ms or 0)}


def _camel(columns: Columns) -> dict[str, Any]:
    return {to_camel(name): _shown(value) for name, value in columns.items()}


def _shown(value: Any) -> Any:
    if isinstance(value, bytes):
        value = value.decode(errors="replace")
    return mask(value) if isinstance(value, str) else value
