"""Setting up the team repository, and keeping its generated pages current."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from agentx_core.team import okf
from agentx_core.team.failures import SyncFailed
from agentx_core.team.generated import FOLDER, INDEX, generated_pages, refreshed
from agentx_core.team.git import open_git
from agentx_core.team.releases import no_team_branch
from agentx_core.team.repository import Repository, Tree, until_settled
from agentx_core.team.target import Target, target_of
from agentx_core.text import timestamp
from agentx_core.workspace import Workspace
from agentx_models.team import RepoChange

SETUP_BRANCH = "setup/wiki-template"
REFRESH_BRANCH = "refresh/agentx-docs"

_FILES = {
    "README.md": "README.md",
    "CONTRIBUTING.md": "CONTRIBUTING.md",
    ".gitignore": "gitignore",
    ".gitlab-ci.yml": "gitlab-ci.yml",
    ".github/workflows/wiki.yml": "github-workflow.yml",
}
_FOLDERS = {
    "services": "What we run, and who depends on it.",
    "hosts": "Machines and clusters.",
    "tools": "The tools that people and agents call, and how we use them.",
    "runbooks": "What to do, step by step.",
    "terms": "Words that mean something particular here.",
    "teams": "Who owns what.",
    "topics": "Everything else.",
}


def _starter_files() -> dict[str, bytes]:
    entries = [(name.capitalize(), f"{name}/index.md", about) for name, about in _FOLDERS.items()]
    entries += [
        ("About agentx-wiki", INDEX, "Generated pages about the tool that reads this wiki."),
        ("Contributing", "CONTRIBUTING.md", "How to add a page, share facts and make a release."),
        ("Log", "log.md", "What changed, newest first."),
    ]
    texts = {
        "index.md": okf.ROOT_HEADER + okf.index_lines("Team wiki", entries),
        "log.md": f"# Log\n\n## {timestamp()[:10]}\n\n* Started the wiki.\n",
        **{f"{name}/index.md": okf.index_lines(name.capitalize(), []) for name in _FOLDERS},
    }
    return {
        **{path: (Path(__file__).parent / "starter" / name).read_bytes() for path, name in _FILES.items()},
        **{path: text.encode() for path, text in texts.items()},
        **okf.site_files(),
        **generated_pages(),
    }


def init_repo(workspace: Workspace) -> RepoChange:
    """A team branch that exists is never written, and no file of the team's is replaced."""
    workspace.require_a_person("Setting up the team repository")
    with open_git(workspace, target_of(workspace)) as git:
        repository = Repository(git)
        return until_settled(lambda: _init(repository))


def refresh_docs(workspace: Workspace) -> RepoChange:
    workspace.require_a_person("Refreshing the team repository's pages")
    with open_git(workspace, target_of(workspace)) as git:
        repository = Repository(git)
        return until_settled(lambda: _refresh(repository))


def _init(repository: Repository) -> RepoChange:
    target, refs, files = repository.target, repository.refs(), _starter_files()
    is_new = f"refs/heads/{target.team_branch}" not in refs
    branch = target.team_branch if is_new else SETUP_BRANCH
    start = repository.start(branch)
    if _is_a_wiki(repository, start.team):
        raise SyncFailed(
            f"{target.team_branch} in {target.repo} is a wiki already.",
            "Run `agentx knowledge refresh-docs` to update its generated pages.",
        )
    if is_new and start.team_exists:
        return _init(repository)  # It appeared just now.
    if is_new and not any(ref.startswith("refs/heads/contrib/") for ref in refs):
        start = start._replace(parents=())
    changes = {path: data for path, data in files.items() if path not in start.tree}
    commit = repository.publish(branch, start, changes, "Start the team wiki") if changes else None
    return _result(target, branch, commit, changes, sorted(files.keys() & start.team.keys()), not is_new)


def _refresh(repository: Repository) -> RepoChange:
    target, start, wanted = repository.target, repository.start(REFRESH_BRANCH), generated_pages()
    if not start.team_exists:
        raise no_team_branch(target)
    if not _is_a_wiki(repository, start.team):
        raise SyncFailed(
            f"{target.team_branch} in {target.repo} is not a wiki yet.",
            f"Run `agentx knowledge init-repo`, and merge {SETUP_BRANCH}.",
        )
    due, kept = refreshed(_pages(repository, start.team), wanted)
    changes = refreshed(_pages(repository, start.tree), wanted)[0] if due else {}
    commit = None
    if changes or (due and start.is_behind):
        commit = repository.publish(REFRESH_BRANCH, start, changes, "Refresh the pages about agentx-wiki")
    return _result(target, REFRESH_BRANCH, commit, changes, kept, bool(due))


def _pages(repository: Repository, tree: Tree) -> dict[str, bytes]:
    pages = {
        path: entry for path, entry in tree.items() if path.startswith(f"{FOLDER}/") and path.endswith(".md")
    }
    return repository.read(pages)


def _is_a_wiki(repository: Repository, tree: Tree) -> bool:
    index = repository.read({path: tree[path] for path in ["index.md"] if path in tree})
    return INDEX in tree or b"okf_version" in index.get("index.md", b"")[:200]


def _result(
    target: Target,
    branch: str,
    commit: str | None,
    changes: Mapping[str, bytes | None],
    kept: Sequence[str],
    needs_merge: bool,
) -> RepoChange:
    return RepoChange(
        repo=target.repo,
        branch=branch,
        team_branch=target.team_branch,
        pushed=commit is not None,
        needs_merge=needs_merge,
        commit=commit,
        written=tuple(sorted(path for path, data in changes.items() if data is not None)),
        removed=tuple(sorted(path for path, data in changes.items() if data is None)),
        kept=tuple(kept),
    )
