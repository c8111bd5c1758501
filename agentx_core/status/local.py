"""What the settings and the folder say of each part. Nothing here calls out."""

from agentx_core.context.doctor import check_hooks
from agentx_core.errors import AgentxError
from agentx_core.knowledge.state import read_state
from agentx_core.live.endpoints import Endpoint
from agentx_core.live.listing import SETTING, Listing
from agentx_core.llm.model import open_model
from agentx_core.mesh.peers import listed_peers
from agentx_core.schedules.control import status_of
from agentx_core.schedules.jobs import scheduled_jobs
from agentx_core.status.lines import Line, failed, line_of
from agentx_core.team.records import last_attempt
from agentx_core.team.target import target_of
from agentx_core.workspace import Workspace
from agentx_models.schedules import JobStatus
from agentx_models.team import Attempt


def sources(workspace: Workspace) -> list[Line]:
    if not workspace.config.wiki.query.live.enabled:
        step = "Run `agentx config set wiki.query.live.enabled true`."
        return [Line("Live sources", "off", "Switched off, so answers are not checked at the source.", step)]
    listing = Listing(workspace)
    lines = [Line(each.repo, "unchecked", f"At {each.web_url}") for each, _ in listing.entries]
    lines += [Line("Fleet", "unchecked", "The versions that your machines run.") for _ in listing.fleets[:1]]
    none = "None is listed, so answers are not checked at the source."
    return lines or [Line("Live sources", "off", none, f"List a repository in `{SETTING}`.")]


def model(workspace: Workspace) -> list[Line]:
    if found := open_model(workspace):
        return [Line("Model", "unchecked", found.description)]
    step = f"For written answers, {how_to_get_a_model(workspace)}."
    return [Line("Model", "off", "None is set up, so answers quote the best passages.", step)]


def how_to_get_a_model(workspace: Workspace) -> str:
    if workspace.config.llm.provider == "none":
        return "remove `llm.provider`, which is set to none"
    return "put `ANTHROPIC_API_KEY` in `.env`, or set `llm.baseUrl` to a local model"


def jobs(workspace: Workspace) -> list[tuple[Line, JobStatus | None]]:
    """One job's damaged record does not hide the others."""
    found: list[tuple[Line, JobStatus | None]] = []
    for job in scheduled_jobs(workspace):
        try:
            status = status_of(workspace, job)
            found.append((_job(status), status))
        except AgentxError as error:
            found.append((failed(job.name, error), None))
    return found


def git(workspace: Workspace) -> list[Line]:
    if not (workspace.config.knowledge.sync.repo or "").strip():
        step = "Run `agentx config set knowledge.sync.repo ADDRESS`."
        return [Line("Team repository", "off", "None is set, so knowledge stays on this machine.", step)]
    # What is left to push takes reading every fact, so that is left to the check.
    target, state = target_of(workspace), read_state(workspace)
    pushed, pulled = last_attempt(state, target, "push"), last_attempt(state, target, "pull")
    where = Line("Team repository", "unchecked", f"At {target.repo}, as {target.lane}")
    return [where, *_attempt("push", pushed), *_attempt("pull", pulled)]


def mesh(workspace: Workspace) -> list[Line]:
    lines = [
        Line(peer.name, "unchecked", f"At {Endpoint(peer.url).name}")
        if peer.url
        else Line(peer.name, "failed", "Its url is not an address.", "Correct it in `mesh.peers`.")
        for peer in listed_peers(workspace)
    ]
    step = "To share entries and pages between machines, list them in `mesh.peers`."
    return lines or [Line("Peers", "off", "None is listed.", step)]


def hooks(workspace: Workspace) -> list[Line]:
    line = line_of(check_hooks(workspace, workspace.root))._replace(name="Claude Code")
    if line.detail.startswith("none installed"):
        step = "Run `agentx connect claude-code` to give it context and capture its sessions."
        return [Line(line.name, "off", "No hook is installed.", step)]
    return [line]


def _job(job: JobStatus) -> Line:
    last, run = job.last_run, f"`agentx schedule run {job.name}`"
    why = last.failure if last and last.failure else ""
    if job.state == "disabled":
        reason = job.reason or "It is disabled after failing."
        detail = reason if why in reason else f"{reason} {why}"
        return Line(job.name, "failed", detail, f"Mend the cause, try it with {run}, then resume it.")
    if job.state == "paused":
        return Line(job.name, "off", job.reason or "It is paused.")
    if last and last.status == "failed":
        return Line(job.name, "failed", f"Its last run failed. {why}", f"Mend the cause, then try {run}.")
    if last and last.status in ("interrupted", "cancelled"):
        return Line(job.name, "warning", f"Its last run was {last.status}.", f"Wait for the next, or {run}.")
    return Line(job.name, "ok", job.description)


def _attempt(what: str, last: Attempt | None) -> list[Line]:
    if last is None:
        return []
    step = None if last.ok else f"Mend the cause, then {what} again under Knowledge."
    return [Line(f"Last {what}", "ok" if last.ok else "failed", last.message, step, last.at)]
