"""`agentx schedule`."""

from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from agentx_app.cli.options import Cwd, Json, workspace_at
from agentx_app.cli.terminal import as_called, fail, note, print_json, say, warn

if TYPE_CHECKING:
    from agentx_models.schedules import JobStatus, RunReport
    from tasks.runtime import Runner

app = typer.Typer(help="See and control the jobs that run on their own.", no_args_is_help=True)

Name = Annotated[str, typer.Argument(metavar="JOB", help="The job, such as wiki-summarize.")]

_STYLES = {"active": "green", "ok": "green", "running": "cyan", "failed": "red", "disabled": "red"}


@app.command("list")
def list_(as_json: Json = False, cwd: Cwd = None) -> None:
    """Show each job's schedule, next run and last result."""
    from agentx_app.client import find_daemon
    from agentx_core.schedules.control import how_to_schedule, list_jobs, not_scheduled
    from agentx_core.schedules.jobs import JOBS

    workspace = workspace_at(cwd)
    jobs = list_jobs(workspace)
    if as_json:
        print_json([job.model_dump(mode="json") for job in jobs])
        return
    for job in jobs:
        _show(job)
    if not jobs:
        note(f"No job has a schedule. {how_to_schedule(JOBS[0])}")
    elif any(job.state == "active" for job in jobs) and find_daemon(workspace) is None:
        note("No daemon is up, so only Prefect workers could run these. Start one: agentx daemon start")
    for line in not_scheduled(workspace):
        note(line)


@app.command()
def run(name: Name, as_json: Json = False, cwd: Cwd = None) -> None:
    """Run a job now, once, and wait for it. It may be paused, or have no schedule."""
    from agentx_app.cli.flow_runs import run_command
    from agentx_core.schedules.control import job_for_a_person

    workspace = workspace_at(cwd)
    job = job_for_a_person(workspace, name, "run")

    async def work(runner: "Runner") -> int:
        from agentx_models.schedules import RunReport
        from flows.nightly import nightly

        report = await runner.run(nightly, job=job.name, folder=str(workspace.root), tags=[f"job:{job.name}"])
        assert isinstance(report, RunReport), "Only a deployment's run is skipped or split."
        return _show_run(report, workspace.root.name, as_json)

    raise typer.Exit(run_command(workspace, work, in_daemons_ui=True))


@app.command()
def pause(name: Name, as_json: Json = False, cwd: Cwd = None) -> None:
    """Start no more runs of a job until it is resumed. One that has begun goes on."""
    from agentx_core.schedules import control

    _show(control.pause(workspace_at(cwd), name), as_json)


@app.command()
def resume(name: Name, as_json: Json = False, cwd: Cwd = None) -> None:
    """Let a paused or disabled job run again, from its next time on."""
    from agentx_core.schedules import control

    _show(control.resume(workspace_at(cwd), name), as_json)


@app.command()
def export(
    out: Annotated[
        Path | None, typer.Option("--out", help="The file, or - for stdout. By default beside agentx.json.")
    ] = None,
    pool: Annotated[str, typer.Option("--pool", help="The work pool.")] = "agentx",
    folder: Annotated[
        str | None, typer.Option("--folder", help="This folder's path on the workers, if it differs.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace a file that has other content.")] = False,
    cwd: Cwd = None,
) -> None:
    """Write a prefect.yaml that deploys the scheduled jobs to a work pool."""
    import shlex

    from agentx_app.entry import load_deployments

    load_deployments()
    from deployments.prefect_file import exported, save

    workspace = workspace_at(cwd)
    text = exported(workspace, pool, folder)
    if str(out) == "-":
        print(text, end="")
        return
    path = (out or workspace.root / "prefect.yaml").expanduser().absolute()
    save(path, text, force=force)
    say(("✓", "green"), f" Wrote {path}")
    say(("Next, with PREFECT_API_URL set:", "bold"))
    say(f"prefect work-pool create {shlex.quote(pool)} --type process", indent=2)
    say(f"prefect deploy --all --prefect-file {shlex.quote(str(path))}", indent=2)
    say(f"prefect worker start --pool {shlex.quote(pool)}", indent=2)


def _show(job: "JobStatus", as_json: bool = False) -> None:
    if as_json:
        print_json(job.model_dump(mode="json"))
        return
    say((job.name, "bold"), "  ", _styled(job.state), f"  {job.description}")
    say(
        f"Schedule: {job.schedule} ({job.timezone})" + (f", under {job.agent}" if job.agent else ""), indent=2
    )
    if job.state != "active":
        say(
            as_called(f"{job.reason or ''} Resume it with: agentx schedule resume {job.name}".strip()),
            indent=2,
        )
    for label, time in (("Next run", job.next_run), ("Retry", job.retry_at)):
        if time:
            say(f"{label}: {_local(time, job)}", indent=2)
    if (last := job.last_run) is None:
        say("Last run: none yet", indent=2)
        return
    counts = f" ({_counts(last.counts)})" if last.counts else ""
    say(f"Last run: {_local(last.started_at, job)}, ", _styled(last.status), counts, indent=2)
    for line in filter(None, (last.failure, *last.details)):
        say(line, indent=4)


def _show_run(report: "RunReport", folder: str, as_json: bool) -> int:
    if as_json:
        facts = report.model_dump(mode="json", include={"job", "started_at", "ended_at", "flow_run_id"})
        agents = [
            {"agent": key or None, **each.model_dump(mode="json")} for key, each in report.outcomes.items()
        ]
        print_json({**facts, "status": "failed" if report.failure else "ok", "agents": agents})
    for agent, outcome in () if as_json else report.outcomes.items():
        say((agent or folder, "bold"), ": ", _counts(outcome.counts) or "not done")
    warn(*dict.fromkeys(detail for outcome in report.outcomes.values() for detail in outcome.details))
    if report.failure:
        fail(f"{report.job} failed. {report.failure} Run it again once the cause is gone.")
    return 1 if report.failure else 0


def _counts(counts: dict[str, int]) -> str:
    """The first count always, and the others unless they are zero."""
    shown = [(name, number) for at, (name, number) in enumerate(counts.items()) if number or at == 0]
    return ", ".join(f"{number:,} {_singular(name) if number == 1 else name}" for name, number in shown)


def _singular(name: str) -> str:
    return f"{name[:-3]}y" if name.endswith("ies") else name.removesuffix("s")


def _styled(word: str) -> tuple[str, str]:
    return word, _STYLES.get(word, "yellow")


def _local(time: datetime, job: "JobStatus") -> str:
    from zoneinfo import ZoneInfo

    return f"{time.astimezone(ZoneInfo(job.timezone)):%Y-%m-%d %H:%M:%S %Z}"
