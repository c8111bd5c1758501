"""Sharing this machine's approved facts: one file, on a branch of one's own."""

from agentx_core.knowledge.rows import fact_key, render_fact, render_facts
from agentx_core.knowledge.store import Knowledge
from agentx_core.team.failures import SyncFailed
from agentx_core.team.git import open_git
from agentx_core.team.records import attempting, pushed_versions, record_attempt, record_pushed, versions_of
from agentx_core.team.repository import MAX_FILE_BYTES, Repository, Start, Tree, until_settled
from agentx_core.team.sharing import Rows, Shared, parsed, shared
from agentx_core.team.target import target_of
from agentx_core.text import count, tally
from agentx_core.workspace import Workspace
from agentx_models.team import PushResult


def push(workspace: Workspace) -> PushResult:
    workspace.require_a_person("Pushing to the team")
    target = target_of(workspace)
    with attempting(workspace, target, "push"), open_git(workspace, target) as git:
        own = Knowledge(workspace).own()
        mine, before = shared(own), pushed_versions(workspace, target)
        now = versions_of(mine.rows)
        withdrawn = {*before, *(fact_key(fact) for fact in own if fact.status == "retired")} - now.keys()
        unchanged = {key for key, version in now.items() if before.get(key) == version}
        repository = Repository(git)
        result = until_settled(lambda: _push(repository, mine, withdrawn, unchanged))
        record_pushed(workspace, target, now)
        record_attempt(workspace, target, "push", describe_push(result), ok=True)
        return result


def describe_push(result: PushResult) -> str:
    if not result.pushed:
        return f"Nothing to push: the repository has your {count(result.facts, 'fact')}."
    return f"Pushed {count(result.facts, 'fact')} to {result.branch}: {_changes(result)}."


def after_push(result: PushResult) -> str | None:
    """What must still happen for the team to get the facts."""
    if not result.team_branch_exists:
        return f"There is no branch {result.team_branch} yet: `agentx knowledge init-repo` makes it."
    if result.pushed:
        return f"The team gets them once {result.branch} is merged into {result.team_branch}."
    return None


def _push(repository: Repository, mine: Shared, withdrawn: set[str], unchanged: set[str]) -> PushResult:
    target, path = repository.target, repository.target.lane_file
    start = repository.start(target.lane_branch)
    theirs = _lane(repository, start)
    # What this machine did not put there is another machine's, and stays.
    rows = {key: fact for key, fact in shared(theirs.values()).rows.items() if key not in withdrawn}
    rows |= {key: fact for key, fact in mine.rows.items() if key not in unchanged or key not in rows}
    result = PushResult(
        repo=target.repo,
        lane=target.lane,
        branch=target.lane_branch,
        team_branch=target.team_branch,
        team_branch_exists=start.team_exists,
        pushed=False,
        facts=len(rows),
        added=len(rows.keys() - theirs.keys()),
        changed=sum(
            render_fact(rows[key]) != render_fact(theirs[key]) for key in rows.keys() & theirs.keys()
        ),
        removed=len(theirs.keys() - rows.keys()),
        kept=len(rows.keys() - mine.rows.keys()),
        held_back=tuple(mine.held_back),
    )
    would_conflict = start.is_behind and start.side.get(path) != start.team.get(path)
    if not (result.added or result.changed or result.removed or would_conflict):
        return result
    if len(data := render_facts(rows.values()).encode(errors="replace")) > MAX_FILE_BYTES:
        raise SyncFailed(
            f"{path} would be over {MAX_FILE_BYTES:,} bytes.", "Retire the facts that are stale."
        )
    message = f"Update the facts of {target.lane}\n\n{_changes(result)}."
    commit = repository.publish(target.lane_branch, start, {path: data}, message)
    return result.model_copy(update={"pushed": True, "commit": commit})


def _lane(repository: Repository, start: Start) -> Rows:
    """The lane as it will be once its branch is merged: that branch's changes over the team branch's."""
    path, read = repository.target.lane_file, dict[str, Rows]()

    def rows(tree: Tree, branch: str) -> Rows:
        if (entry := tree.get(path)) is None:
            return {}
        if entry.id not in read:
            facts = parsed(repository.read({path: entry}).get(path, b""), f"{path} on {branch}")
            read[entry.id] = {fact_key(fact): fact for fact in facts}
        return read[entry.id]

    team = rows(start.team, repository.target.team_branch)
    side = rows(start.side, repository.target.lane_branch)
    try:
        base = rows(start.base, "")
    except SyncFailed:
        base = {}  # Both have mended it since.
    kept = {key: fact for key, fact in team.items() if key in side or key not in base}
    return kept | {k: f for k, f in side.items() if k not in base or render_fact(f) != render_fact(base[k])}


def _changes(result: PushResult) -> str:
    numbers = {"added": result.added, "changed": result.changed, "removed": result.removed}
    return tally(numbers) or f"brought up to date with {result.team_branch}"
