"""Where else facts come from: capture, suggest, and the team's repository."""

from collections.abc import Sequence

from anyio import to_thread
from fastapi import APIRouter
from starlette.responses import Response

from agentx_app.console.visit import Visit, Visiting, url, why_no_wiki
from agentx_core.errors import AgentxError
from agentx_core.knowledge.state import read_state
from agentx_core.llm.model import open_model
from agentx_core.mining import capturing, suggesting
from agentx_core.status import local
from agentx_core.team import pulling, pushing
from agentx_core.team.records import last_attempt
from agentx_core.team.status import offered, sync_state, sync_status
from agentx_core.team.target import target_of
from agentx_core.text import count
from agentx_core.workspace import Workspace
from agentx_models.mining import SuggestReport
from agentx_models.team import Attempt, LeftOut

router = APIRouter()

_RANGES = (7, 30, 90)
_MOST_NAMED = 5


@router.get("/capture")
def capture_page(visit: Visiting) -> Response:
    section = read_state(visit.workspace).get("capture")
    last = section if isinstance(section, dict) else {}
    days = last["days"] if type(last.get("days")) is int else 30
    try:
        has_model, problem = visit.services.model is not None, None
    except AgentxError as error:
        has_model, problem = False, why_no_wiki(error)
    return visit.render(
        "knowledge/capture.html",
        days=days,
        ranges=sorted({*_RANGES, days} - {capturing.ALL_DAYS}),
        last_at=str(last.get("at", "")),
        is_hourly=visit.workspace.config.knowledge.capture_hourly,
        has_model=has_model,
        how_to_get_one=local.how_to_get_a_model(visit.workspace),
        problem=problem,
    )


@router.post("/capture")
def capture(visit: Visiting) -> Response:
    report = capturing.capture(visit.workspace, capturing.days_in(visit.field("days")))
    visit.flash(capturing.describe_capture(report))
    hint = None if report.tasks else "No task is recorded in this range. `agentx ingest` adds traces."
    return visit.redirect(url("knowledge/capture"), hint, "info")


@router.post("/suggest")
async def suggest(visit: Visiting) -> Response:
    model = None
    try:
        days = capturing.days_in(visit.field("days"))
        wiki, model = await to_thread.run_sync(lambda: (visit.wiki, open_model(visit.workspace)))
        _tell_suggested(visit, await suggesting.suggest(wiki, model, days=days))
    except AgentxError as error:
        visit.flash(str(error), "bad")
    finally:
        if model:
            await model.aclose()
    return visit.redirect(url("knowledge/capture"))


@router.get("/team")
def team(visit: Visiting, check: bool = False) -> Response:
    """With `check`, the repository is asked whether it has anything newer."""
    try:
        status = sync_status(visit.workspace) if check else None
        state, problem = status or sync_state(visit.workspace), None
    except AgentxError as error:
        state, status, problem = None, None, str(error)
    is_set = bool(visit.workspace.config.knowledge.sync.repo)
    return visit.render("knowledge/team.html", state=state, status=status, problem=problem, is_set=is_set)


@router.get("/marks")
def marks(visit: Visiting) -> dict[str, str | None]:
    """Why each button has a dot, if it has. The repository may be slow, so a page does not wait for this."""
    found: dict[str, str | None] = dict.fromkeys(("push", "pull", "problem"))
    try:
        state = sync_state(visit.workspace)
        if state.unpushed:
            found["push"] = f"{count(state.unpushed, 'fact')} to push"
        ref, commit = offered(visit.workspace)
        if commit != state.pulled_commit:
            found["pull"] = f"{ref} ({commit[:7]}) is there to pull"
    except AgentxError as error:
        found["problem"] = str(error)
    return found


@router.post("/push")
def push(visit: Visiting) -> Response:
    try:
        result = pushing.push(visit.workspace)
    except AgentxError as error:
        return _back(visit, error)
    visit.flash(pushing.describe_push(result))
    if next_step := pushing.after_push(result):
        visit.flash(next_step, "info")
    _tell_left_out(visit, result.held_back, "stays here")
    return _back(visit)


@router.post("/pull")
def pull(visit: Visiting) -> Response:
    try:
        result = pulling.pull(visit.workspace)
    except AgentxError as error:
        return _back(visit, error)
    visit.flash(pulling.describe_pull(result))
    _tell_left_out(visit, result.ignored, "is ignored")
    return _back(visit)


def last_results(workspace: Workspace) -> dict[str, Attempt | None] | None:
    """Of push and pull, without reading a fact. None while sync is not set up."""
    try:
        target, state = target_of(workspace), read_state(workspace)
    except AgentxError:
        return None
    return {"push": last_attempt(state, target, "push"), "pull": last_attempt(state, target, "pull")}


def _back(visit: Visit, error: AgentxError | None = None) -> Response:
    return visit.redirect(visit.field("back") or url("knowledge"), str(error) if error else None, "bad")


def _tell_left_out(visit: Visit, items: Sequence[LeftOut], what: str) -> None:
    for each in items[:_MOST_NAMED]:
        visit.flash(f"{each.name} {what}: {each.reason}.", "warn")
    if len(items) > _MOST_NAMED:
        visit.flash(f"{len(items) - _MOST_NAMED:,} more are left out.", "warn")


def _tell_suggested(visit: Visit, report: SuggestReport) -> None:
    if report.turns:
        visit.flash(
            f"Read {count(report.turns, 'turn')}: {count(len(report.proposed), 'fact')} sent to Approvals, "
            f"{report.known:,} known already, {report.dropped:,} dropped for lack of proof."
        )
    if report.remaining:
        visit.flash(f"{count(report.remaining, 'turn')} left. Suggest again to go on.", "info")
    elif not report.turns:
        visit.flash("There is no new turn to read.", "info")
    for warning in report.warnings[:_MOST_NAMED]:
        visit.flash(warning, "warn")
    for error in report.errors[:_MOST_NAMED]:
        visit.flash(error, "bad")
