"""Listing, pausing and resuming jobs. It needs no daemon: the daemon and the workers obey the same record."""

from collections import Counter
from datetime import datetime
from typing import Any

from agentx_core.errors import UsageError
from agentx_core.schedules.crons import agentx_crons
from agentx_core.schedules.jobs import JOBS, Job, job_named, scheduled_jobs
from agentx_core.schedules.state import JobFile, now
from agentx_core.schedules.timing import next_retry, next_tick
from agentx_core.text import one_line
from agentx_core.workspace import Workspace
from agentx_models.schedules import Attempt, Hold, JobState, JobStatus, LastRun, RunStatus, failure_of

_MOST_TELLING: tuple[RunStatus, ...] = ("running", "failed", "interrupted", "cancelled", "ok")


def list_jobs(workspace: Workspace) -> list[JobStatus]:
    return [status_of(workspace, job) for job in scheduled_jobs(workspace)]


def status_of(workspace: Workspace, job: Job) -> JobStatus:
    settings, state = job.settings(workspace), JobFile(workspace, job).read()
    hold, last, retry = state.hold, _last_run(state.attempts), next_retry(state)
    if workspace.env.agent_id:
        # Counts and errors tell of other agents' private pages.
        last = last and LastRun(status=last.status, started_at=last.started_at, ended_at=last.ended_at)
        hold = hold and hold.model_copy(update={"reason": ""})
    return JobStatus(
        name=job.name,
        description=job.description,
        agent=job.listed_under(workspace),
        schedule=settings.schedule or "",
        timezone=settings.timezone,
        state=hold.state if hold else "active",
        reason=(hold.reason or None) if hold else None,
        next_run=None if hold else next_tick(settings, now()),
        retry_at=None if hold else retry,
        last_run=last,
    )


def job_for_a_person(workspace: Workspace, name: str, action: str) -> Job:
    workspace.require_a_person(f"`agentx schedule {action}`")
    return job_named(name)


def pause(workspace: Workspace, name: str) -> JobStatus:
    job = _scheduled(workspace, job_for_a_person(workspace, name, "pause"))
    JobFile(workspace, job).update(lambda state: paused(state, "It was paused by `agentx schedule pause`."))
    return status_of(workspace, job)


def resume(workspace: Workspace, name: str) -> JobStatus:
    job = _scheduled(workspace, job_for_a_person(workspace, name, "resume"))
    JobFile(workspace, job).update(lambda state: resumed(state, now()))
    return status_of(workspace, job)


def paused(state: JobState, reason: str) -> dict[str, Any]:
    return {} if state.hold else {"hold": Hold(state="paused", reason=reason, at=now())}


def resumed(state: JobState, at: datetime) -> dict[str, Any]:
    """What was skipped meanwhile is not made up for, and the retries start afresh."""
    fresh = {
        agent: each.model_copy(update={"tries": 0, "retry_at": None})
        for agent, each in state.attempts.items()
    }
    return {"hold": None, "since": at, "attempts": fresh} if state.hold else {}


def _scheduled(workspace: Workspace, job: Job) -> Job:
    if job.settings(workspace).schedule is None:
        raise UsageError(f"{job.name} has no schedule.", how_to_schedule(job))
    return job


def how_to_schedule(job: Job) -> str:
    return f'Give it one with: agentx config set {job.key}.schedule "{job.usual_schedule}"'


def not_scheduled(workspace: Workspace) -> list[str]:
    """What will not happen on its own here, above all where AgentX's `crons` suggest that it would."""
    scheduled, lines, others = scheduled_jobs(workspace), [], []
    for job in (each for each in JOBS if each not in scheduled):
        if names := one_line(", ".join(f"crons.{name}" for name in agentx_crons(workspace, job)), 100):
            lines.append(f"{job.name} has no schedule here: only AgentX runs {names}. {how_to_schedule(job)}")
        elif workspace.config.mesh.peers or not job.needs_peers:
            others.append(job)
    if others and scheduled:
        names = ", ".join(job.name for job in others)
        how = f'agentx config set {others[0].key}.schedule "{others[0].usual_schedule}"'
        lines.append(f"Not scheduled: {names}. Schedule one like this: {how}")
    return lines


def _last_run(attempts: dict[str, Attempt]) -> LastRun | None:
    """The agents' latest attempts, as one."""
    if not attempts:
        return None
    latest = max(attempts.values(), key=lambda each: each.started_at)
    statuses = {each.status for each in attempts.values()}
    counts = Counter[str]()
    for attempt in attempts.values():
        counts.update(attempt.counts)
    return LastRun(
        status=next(status for status in _MOST_TELLING if status in statuses),
        started_at=latest.started_at,
        ended_at=None if "running" in statuses else latest.ended_at,
        counts=dict(counts),
        failure=failure_of(attempts),
        details=tuple(dict.fromkeys(detail for each in attempts.values() for detail in each.details)),
        flow_run_id=latest.flow_run_id,
    )
