"""What `agentx doctor` says of the jobs, and of an AgentX that may run them too."""

import asyncio
import json
from collections.abc import Iterator

import httpx

from agentx_core.daemon.home import DaemonHome
from agentx_core.errors import AgentxError
from agentx_core.replies import ACCEPT_ENCODING, BodyDamaged, BodyTooLarge, read_body
from agentx_core.schedules.control import status_of
from agentx_core.schedules.crons import agentx_crons
from agentx_core.schedules.jobs import Job, scheduled_jobs
from agentx_core.text import one_line
from agentx_core.workspace import Workspace
from agentx_models import __version__
from agentx_models.checks import Check

_SECONDS = 2
_MAX_BYTES = 1_000_000
_EVERY_ADDRESS = {"": "127.0.0.1", "0.0.0.0": "127.0.0.1", "[::]": "[::1]"}


async def check_schedules(workspace: Workspace) -> list[Check]:
    version = await _running_agentx(workspace)
    checks = []
    if version is not None:
        detail = f"{f'version {version}' if version else 'it'} is running at {workspace.config.node.bind}"
        step = "Where `agentx` is its command, call this one `agentx-wiki`."
        checks.append(Check(name="AgentX", status="ok", detail=detail, next_step=step))
    for job in scheduled_jobs(workspace):
        checks += _job(workspace, job, beside_agentx=version is not None)
    return checks


def _job(workspace: Workspace, job: Job, *, beside_agentx: bool) -> Iterator[Check]:
    def warning(detail: str, step: str) -> Check:
        return Check(name=f"Job {job.name}", status="warning", detail=detail, next_step=step)

    try:
        status, settings = status_of(workspace, job), job.settings(workspace)
    except AgentxError as error:
        yield Check(name=f"Job {job.name}", status="failed", detail=error.cause, next_step=error.next_step)
        return
    if status.state == "disabled":
        yield warning("it is disabled after failing", f"Run `agentx schedule resume {job.name}`.")
    elif status.last_run and status.last_run.status == "failed":
        yield warning("its last run failed", "See why with `agentx schedule list`.")
    else:
        detail = (
            "paused" if status.state == "paused" else f"scheduled at {status.schedule} ({status.timezone})"
        )
        yield Check(name=f"Job {job.name}", status="ok", detail=detail)
    if "on_error" in settings.model_fields_set and "notify" in settings.on_error and not settings.notify:
        yield warning("onError has notify, but no address is set", f"Set {job.key}.notify.")
    if beside_agentx and status.state == "active" and (keys := list(_agentx_keys(workspace, job))):
        step = f"To leave it to AgentX, run `agentx-wiki schedule pause {job.name}`."
        yield warning(f"AgentX runs it too ({', '.join(keys)}), so the work may be paid for twice", step)


def _agentx_keys(workspace: Workspace, job: Job) -> Iterator[str]:
    """The settings by which AgentX does this job's work."""
    if job.is_agentx_job:
        yield f"{job.key}.schedule"
    yield from (one_line(f"crons.{name}", 60) for name in agentx_crons(workspace, job))


async def _running_agentx(workspace: Workspace) -> str | None:
    """The version of the AgentX at `node.bind`, or None if there is none."""
    node = workspace.config.node
    # AgentX does not start without both, so no other folder has its address asked.
    if not (node.id and node.name):
        return None
    host, _, port = node.bind.strip().rpartition(":")
    url = f"http://{_EVERY_ADDRESS.get(host, host)}:{port}"
    if (ours := DaemonHome(workspace.root).running()) and (ours.url or "").endswith(f":{port}"):
        return None
    try:
        async with (
            asyncio.timeout(_SECONDS),
            httpx.AsyncClient(trust_env=False) as client,
            client.stream("GET", f"{url}/health", headers=ACCEPT_ENCODING) as reply,
        ):
            health = json.loads(await read_body(reply, _MAX_BYTES))
        # Another folder's daemon answers in the same shape.
        is_ours = health.get("version") == __version__ and not health.get("commit")
        is_agentx = reply.is_success and isinstance(health["node"], dict) and not is_ours
    except (
        httpx.HTTPError,
        httpx.InvalidURL,
        OSError,
        ValueError,
        LookupError,
        AttributeError,
        OverflowError,
        RecursionError,
        BodyDamaged,
        BodyTooLarge,
    ):
        return None
    return one_line(str(health.get("version") or ""), 40) if is_agentx else None
