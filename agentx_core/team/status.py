"""Where this machine stands with the team repository."""

from typing import Any

from agentx_core.errors import AgentxError
from agentx_core.knowledge.state import read_state
from agentx_core.team.git import open_git
from agentx_core.team.records import last_attempt, pushed_versions, section_for
from agentx_core.team.releases import newest_release, ref_to_pull, short
from agentx_core.team.repository import Repository
from agentx_core.team.target import target_of
from agentx_core.team.unpushed import own_versions
from agentx_core.workspace import Workspace
from agentx_models.team import SyncState, SyncStatus


def sync_state(workspace: Workspace) -> SyncState:
    """With no network, and no git. Raises `ConfigError` if sync is not set up."""
    target, state = target_of(workspace), read_state(workspace)
    (now, held_back), before = own_versions(workspace), pushed_versions(workspace, target)
    pulled = {key: str(value) for key, value in section_for(state, target, "pulled").items()}
    return SyncState(
        repo=target.repo,
        lane=target.lane,
        branch=target.lane_branch,
        team_branch=target.team_branch,
        pull_from=target.settings.pull_from,
        unpushed=sum(now.get(key) != before.get(key) for key in now.keys() | before.keys()),
        held_back=tuple(held_back),
        pulled_ref=pulled.get("ref"),
        pulled_commit=pulled.get("commit"),
        last_push=last_attempt(state, target, "push"),
        last_pull=last_attempt(state, target, "pull"),
    )


def sync_status(workspace: Workspace) -> SyncStatus:
    """Asks the repository once, and downloads nothing. One that cannot be reached is a result."""
    target, local = target_of(workspace), sync_state(workspace)
    found: dict[str, Any] = {"reachable": False}
    try:
        with open_git(workspace, target) as git:
            refs = Repository(git).refs()
        found |= {
            "reachable": True,
            "team_branch_exists": f"refs/heads/{target.team_branch}" in refs,
            "branch_exists": f"refs/heads/{target.lane_branch}" in refs,
            "newest_release": newest_release(refs, target.settings.tag_prefix),
        }
        ref = ref_to_pull(target, refs)
        found |= {
            "available_ref": short(ref),
            "available_commit": refs[ref],
            "newer": refs[ref] != local.pulled_commit,
        }
    except AgentxError as error:
        found["problem"] = str(error)
    return SyncStatus(**dict(local), **found)


def offered(workspace: Workspace) -> tuple[str, str]:
    """The branch or tag that a pull would take, and its commit. It downloads nothing."""
    target = target_of(workspace)
    with open_git(workspace, target) as git:
        refs = Repository(git).refs()
    ref = ref_to_pull(target, refs)
    return short(ref), refs[ref]
