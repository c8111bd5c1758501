"""The one list of jobs. A new one needs an entry here, and its work in `flows.jobs.WORK`."""

from collections.abc import Callable
from dataclasses import dataclass

from agentx_core.errors import UsageError
from agentx_core.text import one_line
from agentx_core.workspace import Workspace
from agentx_models.job_settings import JobConfig

WHOLE = ""
"""In place of an agent, for work that is not split."""


@dataclass(frozen=True)
class Job:
    name: str
    section: str
    """Its settings are `wiki.<section>`, a `JobConfig`."""
    description: str
    usual_schedule: str
    """What `agentx init` offers: once a day."""
    command: str
    """The command that does the same work, by which one of AgentX's own cron jobs is recognised."""
    is_agentx_job: bool = False
    """Whether AgentX runs a job of its own for the same `schedule` key."""
    needs_peers: bool = False
    """A new folder has none, so `agentx init` does not offer such a job."""
    needs_source: bool = False
    """It would fail each night with no live source, so `agentx init` schedules it only with one."""
    agents: Callable[[Workspace], list[str]] = lambda workspace: [WHOLE]
    """The parts of its work that can run side by side."""

    @property
    def key(self) -> str:
        return f"wiki.{self.section}"

    @property
    def usual_time(self) -> str:
        minute, hour, *_ = self.usual_schedule.split()
        return f"{int(hour):02}:{int(minute):02}"

    def settings(self, workspace: Workspace) -> JobConfig:
        settings: JobConfig = getattr(workspace.config.wiki, self.section)
        return settings

    def usual_settings(self) -> dict[str, str]:
        """The usual schedule, in this machine's time zone."""
        from tzlocal import get_localzone_name

        try:
            zone = JobConfig(timezone=get_localzone_name()).timezone
        except (LookupError, ValueError, OSError):
            zone = "UTC"
        return {"schedule": self.usual_schedule, "timezone": zone}

    def listed_under(self, workspace: Workspace) -> str | None:
        config = workspace.config
        return self.settings(workspace).agent or config.node.default_agent or next(iter(config.agents), None)


def _stores(workspace: Workspace) -> list[str]:
    from agentx_core.summaries.planning import label_of, stores_for
    from agentx_core.wiki.folder import open_wiki

    # A person's run on a plain folder covers what was learned beside it too, whichever agent is named.
    if not (wiki := open_wiki(workspace)).is_agentx:
        return [WHOLE]
    labels = [label_of(store) or WHOLE for store in stores_for(wiki, None)]
    # An agent that is called "shared" hides the shared store from `--agent`.
    return labels if len(set(labels)) == len(labels) else [WHOLE]


JOBS = (
    Job(
        name="wiki-summarize",
        section="summaries",
        description="Summarise new and changed pages",
        usual_schedule="30 23 * * *",
        command="wiki summarize",
        is_agentx_job=True,
        agents=_stores,
    ),
    Job("wiki-absorb", "absorb", "Turn captured conversations into pages", "0 22 * * *", "wiki absorb"),
    Job("wiki-promote", "promote", "Propose lessons from notes and failures", "40 22 * * *", "wiki promote"),
    Job(
        "wiki-verify",
        "verify",
        "Check pages against their sources",
        "0 23 * * *",
        "wiki verify",
        needs_source=True,
    ),
    Job("analytics-compact", "analytics", "Compact the trace store", "15 3 * * *", "analytics compact"),
    Job("wiki-sync", "sync", "Pull from the mesh's peers", "30 21 * * *", "wiki sync", needs_peers=True),
)


def job_named(name: str) -> Job:
    for job in JOBS:
        if name in (job.name, job.name.removeprefix("wiki-"), job.section):
            return job
    names = ", ".join(job.name for job in JOBS)
    raise UsageError(f'There is no job named "{one_line(name, 60)}".', f"The jobs are: {names}.")


def scheduled_jobs(workspace: Workspace) -> list[Job]:
    return [job for job in JOBS if job.settings(workspace).schedule]
