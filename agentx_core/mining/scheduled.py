"""What each schedule in `agentx.json` runs: our jobs, and AgentX's `crons`."""

import re
from collections.abc import Iterator
from typing import Any

from agentx_core.mining.observation import Observation
from agentx_core.schedules.crons import agentx_crons
from agentx_core.schedules.jobs import JOBS, scheduled_jobs
from agentx_core.workspace import Workspace

_NAME = re.compile(r"\w[\w.-]{0,63}")
_CRON = re.compile(r"[\w*/,?#@-]{1,40}(?: [\w*/,?#-]{1,40}){0,5}")
_ZONE = re.compile(r"[\w/+-]{1,60}")
_DAILY = re.compile(r"(\d{1,2}) (\d{1,2}) \* \* \*")


def schedule_observations(workspace: Workspace) -> Iterator[Observation]:
    for job in scheduled_jobs(workspace):
        settings = job.settings(workspace)
        when = _when(settings.schedule or "", settings.timezone)
        purpose = job.description[:1].lower() + job.description[1:]
        text = f"The schedule {job.name} runs `agentx {job.command}` {when}, to {purpose}."
        yield Observation("procedure", (f"schedule:{job.name}",), text)
    for name, cron in agentx_crons(workspace).items():
        if _NAME.fullmatch(name):
            yield from _agentx_cron(name, cron)


def _agentx_cron(name: str, cron: dict[str, Any]) -> Iterator[Observation]:
    """A prompt or a command line can hold anything, so only a command of ours in it is named."""
    if not (schedule := _matching(_CRON, cron.get("schedule"))):
        return
    said = f"{cron.get('command', '')} {cron.get('prompt', '')}"
    ours = [f"`agentx {job.command}`" for job in JOBS if re.search(rf"\b{job.command}\b", said)]
    what = " and ".join(ours) or ("a command" if cron.get("command") else "a prompt")
    agent = _matching(_NAME, cron.get("agent"))
    when = _when(schedule, _matching(_ZONE, cron.get("timezone")))
    text = f"The AgentX schedule {name} runs {what}{f' as {agent}' if agent else ''} {when}."
    yield Observation("procedure", (*([f"agent:{agent}"] if agent else []), f"schedule:{name}"), text)


def _matching(pattern: re.Pattern[str], value: object) -> str | None:
    text = " ".join(value.split()) if isinstance(value, str) else ""
    return text if pattern.fullmatch(text) else None


def _when(cron: str, zone: str | None) -> str:
    daily = _DAILY.fullmatch(cron := " ".join(cron.split()))
    when = f"every day at {int(daily[2]):02}:{int(daily[1]):02}" if daily else f"on the cron `{cron}`"
    return f"{when} ({zone})" if zone else when
