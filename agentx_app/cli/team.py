"""`knowledge push`, `pull`, `status`, `init-repo` and `refresh-docs`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from agentx_app.cli.options import Cwd, Json, workspace_at
from agentx_app.cli.terminal import as_called, at_most, fail, note, print_json, say, warn
from agentx_core.text import count

if TYPE_CHECKING:
    from agentx_models.team import LeftOut, RepoChange, SyncState, SyncStatus

_SHOWN = 10


def push(as_json: Json = False, cwd: Cwd = None) -> None:
    """Share your approved facts, on your own branch of the team repository."""
    from agentx_core.team import pushing

    result = pushing.push(workspace_at(cwd))
    if as_json:
        print_json(result.to_json())
        return
    _left_out(result.held_back, "stays here")
    say(pushing.describe_push(result))
    if result.kept:
        note(f"Kept {count(result.kept, 'fact')} that another machine put in the lane {result.lane}.")
    if next_step := pushing.after_push(result):
        note(next_step)


def pull(as_json: Json = False, cwd: Cwd = None) -> None:
    """Take the team's facts from the team branch or a release."""
    from agentx_core.team import pulling

    result = pulling.pull(workspace_at(cwd))
    if as_json:
        print_json(result.to_json())
    else:
        _left_out(result.ignored, "is ignored")
        say(pulling.describe_pull(result))


def status(
    offline: Annotated[bool, typer.Option("--offline", help="Do not ask the repository.")] = False,
    as_json: Json = False,
    cwd: Cwd = None,
) -> None:
    """Test the connection to the team repository, and say what is unpushed and what is newer."""
    from agentx_core.team.status import sync_state, sync_status

    workspace = workspace_at(cwd)
    remote = None if offline else sync_status(workspace)
    state = remote or sync_state(workspace)
    if as_json:
        print_json(state.to_json())
    else:
        for label, value in _rows(state, remote):
            say((f"{label:<11}", "bold"), value)
    if remote and not remote.reachable:
        fail(remote.problem or "")
        raise typer.Exit(1)


def init_repo(as_json: Json = False, cwd: Cwd = None) -> None:
    """Push a starter wiki, with CI and a site, to the team repository."""
    from agentx_core.team import repo_setup

    _show(repo_setup.init_repo(workspace_at(cwd)), as_json, "Pushed the starter")


def refresh_docs(as_json: Json = False, cwd: Cwd = None) -> None:
    """Push the generated pages about agentx-wiki that have changed, on a branch of their own."""
    from agentx_core.team import repo_setup

    _show(repo_setup.refresh_docs(workspace_at(cwd)), as_json, "Pushed the generated pages")


def _show(change: "RepoChange", as_json: bool, done: str) -> None:
    if as_json:
        print_json(change.to_json())
        return
    for path in change.kept:
        note(f"{path} is the team's own, and is left as it is.")
    if change.pushed:
        removed = f", {len(change.removed):,} removed" if change.removed else ""
        say(f"{done} to {change.branch}: {count(len(change.written), 'file')} written{removed}.")
    else:
        say(f"Nothing to push: {change.branch if change.needs_merge else change.team_branch} is up to date.")
    if change.needs_merge:
        note(f"Merge {change.branch} into {change.team_branch}.")


def _rows(state: "SyncState", remote: "SyncStatus | None") -> list[tuple[str, str]]:
    reached = "" if remote is None else " (reachable)" if remote.reachable else " (not reachable)"
    absent = ", which is not in the repository" if remote and remote.branch_exists is False else ""
    held = f"; {len(state.held_back):,} held back" if state.held_back else ""
    pulled = f"{state.pulled_ref} ({state.pulled_commit[:7]})" if state.pulled_commit else "nothing yet"
    rows = [
        ("Repository", state.repo + reached),
        ("Lane", f"{state.lane}, on {state.branch}{absent}"),
        ("Unpushed", count(state.unpushed, "fact") + held),
        ("Pulled", pulled),
    ]
    if remote and remote.reachable:
        available = f"{remote.available_ref} ({(remote.available_commit or '')[:7]})"
        newer = as_called(f"{available}: run `agentx knowledge pull`") if remote.newer else "nothing"
        rows.append(("Newer", remote.problem or newer))
        if state.pull_from == "tag" and remote.newest_release not in (None, remote.available_ref):
            rows.append(("Release", f"{remote.newest_release} is the newest; pulls stay on the pinned tag"))
    for label, attempt in (("Last push", state.last_push), ("Last pull", state.last_pull)):
        if attempt:
            when = attempt.at[:16].replace("T", " ")
            rows.append((label, f"{when} UTC{'' if attempt.ok else ', failed'}: {attempt.message}"))
    return rows


def _left_out(items: "Sequence[LeftOut]", what: str) -> None:
    for each in at_most(_SHOWN, items):
        warn(f"{each.name} {what}: {each.reason}.")
