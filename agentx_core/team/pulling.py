"""Taking the team's facts: every lane of one commit, or none."""

from agentx_core.knowledge.rows import fact_key, render_facts
from agentx_core.knowledge.state import update_state
from agentx_core.knowledge.store import Knowledge
from agentx_core.knowledge.team_files import replace_team
from agentx_core.secrets import contains_secret, mask
from agentx_core.team.failures import SyncFailed
from agentx_core.team.git import open_git
from agentx_core.team.records import attempting, pushed_versions, record_attempt
from agentx_core.team.releases import ref_to_pull, short
from agentx_core.team.repository import Repository, Tree
from agentx_core.team.sharing import Rows, parsed, shared
from agentx_core.team.target import lane_of, target_of
from agentx_core.text import count, one_line
from agentx_core.workspace import Workspace
from agentx_models.team import LeftOut, PullResult

MAX_LANES = 1000
MAX_TOTAL_BYTES = 100_000_000


def pull(workspace: Workspace) -> PullResult:
    target = target_of(workspace)
    with attempting(workspace, target, "pull"), open_git(workspace, target) as git:
        repository = Repository(git)
        ref = ref_to_pull(target, repository.refs())
        [commit] = repository.fetch([ref])
        files, ignored = _lane_files(repository.tree(commit, "facts/"))
        lanes: dict[str, Rows] = {}
        for path, data in repository.read(files).items():
            rows, held_back = shared(parsed(data, f"{path} on {short(ref)}"))
            ignored += [LeftOut(name=f"{each.name} in {path}", reason=each.reason) for each in held_back]
            if path == target.lane_file:
                # Only what another machine put in this lane is news here.
                here = {*map(fact_key, Knowledge(workspace).own()), *pushed_versions(workspace, target)}
                rows = {key: fact for key, fact in rows.items() if key not in here}
            if rows:
                lanes[_lane(path)] = rows
        replace_team(workspace, {lane: render_facts(rows.values()) for lane, rows in lanes.items()})
        result = PullResult(
            repo=target.repo,
            ref=short(ref),
            commit=commit,
            facts=sum(map(len, lanes.values())),
            lanes={lane: len(rows) for lane, rows in lanes.items()},
            ignored=tuple(ignored),
        )
        update_state(workspace, "pulled", {"repo": target.name, "ref": result.ref, "commit": commit})
        record_attempt(workspace, target, "pull", describe_pull(result), ok=True)
        return result


def describe_pull(result: PullResult) -> str:
    what = f"{count(result.facts, 'fact')} in {count(len(result.lanes), 'lane')}"
    return f"Pulled {what} from {result.ref} ({result.commit[:7]})."


def _lane(path: str) -> str:
    return path.removeprefix("facts/").removesuffix(".toml")


def _lane_files(tree: Tree) -> tuple[Tree, list[LeftOut]]:
    files: Tree = {}
    ignored: list[LeftOut] = []
    for path, entry in tree.items():
        if not path.lower().endswith(".toml"):
            continue
        if lane_of(_lane(path)) != _lane(path) or not path.endswith(".toml") or contains_secret(path):
            ignored.append(LeftOut(name=one_line(mask(path), 200), reason="its name is not a lane's"))
        elif not entry.is_file:
            ignored.append(LeftOut(name=path, reason="it is a link, and not a file"))
        else:
            files[path] = entry
    if len(files) > MAX_LANES or sum(entry.size for entry in files.values()) > MAX_TOTAL_BYTES:
        raise SyncFailed(
            f"The team's facts are over the limit of {MAX_LANES:,} files or {MAX_TOTAL_BYTES:,} bytes.",
            "Nothing was changed. Remove the lanes that are no longer used.",
        )
    return files, ignored
