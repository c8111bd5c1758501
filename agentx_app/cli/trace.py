"""`trace list` and `trace show`."""

from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from agentx_app.cli.options import Cwd, Json, workspace_at
from agentx_app.cli.reading_traces import ready_traces
from agentx_app.cli.tabular import DbPath, FormatOption, OneAgent, Out, Since, output_for, show_rows
from agentx_app.cli.terminal import print_json, say
from agentx_core.text import count, one_line, tally

if TYPE_CHECKING:
    from agentx_models.traces import TaskTrace

app = typer.Typer(help="See what agents did, and whether their lessons help.", no_args_is_help=True)


class Status(StrEnum):
    ok = "ok"
    error = "error"
    timeout = "timeout"
    stopped = "stopped"
    canceled = "canceled"
    in_flight = "in-flight"
    unknown = "unknown"


_HEADINGS = {
    "task_id": "Task",
    "started_at": "Started (UTC)",
    "agent_id": "Agent",
    "status": "Status",
    "duration_ms": "Time",
    "tokens": "Tokens",
    "message": "Message",
}
_STYLES = {"ok": "green", "error": "red", "timeout": "red"}


@app.command("list")
def list_tasks(
    agent: OneAgent = None,
    since: Since = "all",
    status: Annotated[Status | None, typer.Option("--status", help="Only tasks that ended so.")] = None,
    session: Annotated[str | None, typer.Option("--session", help="Only this conversation's.")] = None,
    limit: Annotated[
        int | None,
        typer.Option(
            "--limit",
            "--max",
            min=0,
            max=10**9,
            help="The most tasks; 0 shows all. By default 20, or all with --out.",
        ),
    ] = None,
    format: FormatOption = None,
    out: Out = None,
    as_json: Json = False,
    path: DbPath = None,
    cwd: Cwd = None,
) -> None:
    """List tasks, newest first."""
    from agentx_core.analytics.connection import connect
    from agentx_core.analytics.reports import task_list

    workspace, output = workspace_at(cwd), output_for(format, as_json, out)
    most = 20 if limit is None and not out else limit or None
    is_filtered = agent or status or session or since != "all"
    ready_traces(workspace, path)
    with connect(workspace, path, only=["tasks"]) as connection:
        ended = status.value if status else None
        show_rows(
            task_list(
                connection, workspace, agent=agent, since=since, status=ended, session=session, limit=most
            ),
            output,
            headings=_HEADINGS,
            empty="No task matches."
            if is_filtered
            else "No task is recorded. `agentx ingest` reads transcripts.",
        )


@app.command()
def show(
    task_id: Annotated[str, typer.Argument(help="As `agentx trace list` gives it.")],
    as_json: Json = False,
    path: DbPath = None,
    cwd: Cwd = None,
) -> None:
    """Show one task: its steps, and the lessons that it was given."""
    from agentx_core.analytics.task_details import as_agentx_json, task_to_show

    workspace = workspace_at(cwd)
    ready_traces(workspace, path)
    task = task_to_show(workspace, task_id, path)
    if as_json:
        print_json(as_agentx_json(workspace, task, path))
        return
    for name, value in _fields(task).items():
        if value:
            say(
                (f"{name:9}", "dim"),
                (one_line(value, 2000), _STYLES.get(value, "") if name == "status" else ""),
            )
    if task.steps:
        say()
    for step in task.steps:
        status = "no result" if step.status == "unknown" else step.status
        call = f"  {one_line(step.input, 200)}" if step.input else ""
        say(f"{step.seq:3}  ", (one_line(step.tool), "bold"), "  ", (status, _STYLES.get(status, "")), call)
        if result := step.error or step.output:
            say((one_line(result, 400 if step.error else 200), "dim"), indent=5)


def _fields(task: "TaskTrace") -> dict[str, str | None]:
    from datetime import datetime, timedelta

    from agentx_app.cli.cells import duration, readable

    counts = {
        "in": task.input_tokens,
        "out": task.output_tokens,
        "cache read": task.cache_read_tokens,
        "cache write": task.cache_write_tokens,
    }
    took = (
        task.duration_ms is not None and duration(task.duration_ms),
        task.turns and count(task.turns, "turn"),
    )
    started = readable(datetime(1970, 1, 1) + timedelta(milliseconds=task.started_at))
    return {
        "task": task.task_id,
        "agent": task.agent_id,
        "session": task.session_id,
        "part of": task.parent_task_id,
        "from": ", ".join(dict.fromkeys(filter(None, (task.source, task.channel, task.chat_id)))),
        "model": task.model,
        "status": task.status,
        "reward": readable(task.reward),
        "started" if task.dated else "ingested": f"{started} UTC",
        "took": ", ".join(str(each) for each in took if each),
        "tokens": tally(counts),
        "cost": readable(task.cost_usd, "cost_usd"),
        "lessons": "not recorded" if task.lessons is None else ", ".join(task.lessons) or "none",
        "withheld": ", ".join(task.withheld),
        "message": task.message,
        "error": task.error,
    }
