"""The screen Status."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from fastapi import APIRouter
from starlette.responses import Response

from agentx_app.console.visit import Visit, Visiting, url, why_no_wiki
from agentx_app.daemon.refusals import Refusal
from agentx_core.daemon.warm import Warm
from agentx_core.errors import AgentxError
from agentx_core.schedules import control
from agentx_core.schedules.jobs import JOBS
from agentx_core.status import local, probes
from agentx_core.status.lines import Line, failed
from agentx_core.text import timestamp
from agentx_core.workspace import Workspace
from agentx_models.daemon import DaemonStatus

router = APIRouter(prefix="/status")


class Part(NamedTuple):
    title: str
    about: str
    read: Callable[[Workspace], list[Line]]
    check: Callable[[Workspace], Coroutine[Any, Any, list[Line]]] | None = None


class Checked(NamedTuple):
    at: str
    lines: list[Line]


class Section(NamedTuple):
    part: Part
    lines: list[Line]
    can_check: bool
    checked_at: str | None


_PARTS = {
    "sources": Part("Sources", "Where issues, releases and deploys are read.", local.sources, probes.sources),
    "model": Part("Model", "It writes answers. A check makes a small call to it.", local.model, probes.model),
    "git": Part("Git sync", "Knowledge shared with your team.", local.git, probes.git),
    "mesh": Part("Mesh sync", "Entries and pages from your other machines.", local.mesh, probes.mesh),
    "hooks": Part("Hooks", "Context and capture in coding agents.", local.hooks),
}

_checked: WeakKeyDictionary[Warm, dict[str, Checked]] = WeakKeyDictionary()
"""A result holds only for the settings that it was made with."""


@router.get("")
def status(visit: Visiting) -> Response:
    daemon, jobs = visit.daemon.status(), local.jobs(visit.workspace)
    sections, own = {key: _section(visit, key) for key in _PARTS}, [*_wiki(visit), *_daemon(daemon)]
    lines = {(key, each.part.title): each.lines for key, each in sections.items()}
    lines |= {("schedules", "Schedules"): [line for line, _ in jobs], ("daemon", "Daemon"): own}
    return visit.render(
        "status/status.html",
        daemon=daemon,
        own=own,
        jobs=jobs,
        sections=sections,
        troubled=[
            part for part, its in lines.items() if any(line.state in ("failed", "warning") for line in its)
        ],
        first_job=JOBS[0],
    )


@router.post("/check")
def check(visit: Visiting) -> Response:
    key = visit.field("part")
    if (part := _PARTS.get(key)) is None or part.check is None:
        raise Refusal(400, "There is no such check.", "Reload the page.")
    if _section(visit, key).can_check:
        try:
            lines = asyncio.run(part.check(visit.workspace))
        except AgentxError as error:
            lines = [failed(part.title, error)]
        _checked.setdefault(visit.warm, {})[key] = Checked(timestamp(), lines)
    return visit.redirect(f"{url('status')}#{key}")


@router.post("/resume")
def resume(visit: Visiting) -> Response:
    job = control.resume(visit.workspace, visit.field("job"))
    return visit.redirect(url("status"), f"{job.name} runs again, from its next time on.")


def _section(visit: Visit, key: str) -> Section:
    part, checked = _PARTS[key], _checked.get(visit.warm, {}).get(key)
    try:
        lines = part.read(visit.workspace)
    except AgentxError as error:
        lines = [failed(part.title, error)]
    settled = [line for line in lines if line.state != "unchecked"]
    shown = [*checked.lines, *settled] if checked else lines
    return Section(part, shown, len(settled) < len(lines), checked.at if checked else None)


def _wiki(visit: Visit) -> list[Line]:
    try:
        _ = visit.services
    except AgentxError as error:
        return [Line("Wiki", "failed", why_no_wiki(error))]
    return []


def _daemon(daemon: DaemonStatus) -> list[Line]:
    counts = f"Queries since the start: {daemon.recorded:,} recorded, {daemon.unrecorded:,} not."
    step = "If its UI asks for a password, `agentx daemon status` says where that is."
    prefect = Line("Prefect", "ok", counts, step)
    if not daemon.prefect_ui_url:
        prefect = Line("Prefect", "off", "There is no server, so no run is recorded or started.")
    elif daemon.prefect != "up":
        detail = f"It is {daemon.prefect}. Questions are answered, but no run is recorded or started."
        prefect = Line("Prefect", "warning", detail, "If that lasts, read `agentx daemon logs`.")
    return [
        Line("Running", "ok", f"Version {daemon.version} at {daemon.url}, started", at=daemon.started_at),
        prefect,
        *(Line("Warning", "warning", warning) for warning in daemon.warnings),
    ]
