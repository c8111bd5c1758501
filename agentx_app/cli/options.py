"""The options that commands share, and opening what they name."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from agentx_app.cli.terminal import progress_bar, warn
from agentx_core.errors import UsageError

if TYPE_CHECKING:
    from agentx_core.daemon.home import DaemonHome
    from agentx_core.search.index import SearchIndex
    from agentx_core.wiki.folder import Wiki
    from agentx_core.workspace import Workspace
    from agentx_models.pages import Viewer

_MAX_WARNINGS = 10

Cwd = Annotated[
    Path | None, typer.Option("--cwd", help="The folder with agentx.json. By default it is found upward.")
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Dir = Annotated[Path | None, typer.Option("--dir", help="An AgentX wiki folder, or any folder of Markdown.")]
Corpus = Annotated[str | None, typer.Option("--corpus", help="A folder named in wiki.corpora.")]
Agent = Annotated[
    str | None,
    typer.Option("--agent", help="Act as this agent. By default AGENTX_AGENT_ID, or node.defaultAgent."),
]
Private = Annotated[
    bool, typer.Option("--private", help="Include every shared and private page. Refused to agents.")
]
DecidedBy = Annotated[str | None, typer.Option("--by", help="Who decides. By default your account's name.")]
Reason = Annotated[str | None, typer.Option("--reason", help="Why. It is kept with the decision.")]
AlsoDecided = Annotated[bool, typer.Option("--all", help="Also what was decided.")]
Anyway = Annotated[bool, typer.Option("--force", help="Approve even if the page has changed since.")]


def not_together(first: str, second: str, next_step: str = "Give one of them.") -> UsageError:
    return UsageError(f"{first} and {second} do not go together.", next_step)


def workspace_at(cwd: Path | None) -> "Workspace":
    """Open the workspace and pass on its warnings."""
    from agentx_core.workspace import open_workspace

    workspace = open_workspace(cwd)
    warn(*workspace.warnings)
    return workspace


def own_wiki_at(cwd: Path | None, dir: Path | None = None) -> "Wiki":
    """Open the wiki that the workspace learns into."""
    from agentx_core.wiki.folder import own_wiki

    return own_wiki(workspace_at(cwd), dir)


def wiki_at(
    cwd: Path | None, dir: Path | None, corpus: str | None, agent: str | None = None, private: bool = False
) -> "tuple[Wiki, Viewer]":
    """Open the wiki, find out who is asking, and warn of an agent that it does not know."""
    from agentx_core.wiki.access import viewer_for
    from agentx_core.wiki.folder import open_wiki

    workspace = workspace_at(cwd)
    viewer = viewer_for(workspace, agent, private=private)
    wiki = open_wiki(workspace, dir, corpus)
    if warning := wiki.unknown_agent_warning(viewer):
        warn(warning)
    return wiki, viewer


def operators_home(cwd: Path | None, what: str) -> "DaemonHome":
    """The daemon's folder, for a command that is refused to agents."""
    from agentx_core.daemon.home import DaemonHome

    home = DaemonHome.find(cwd)
    home.bare_workspace().require_a_person(what)
    return home


@contextmanager
def index_progress(label: str, viewer: "Viewer") -> Iterator[Callable[[int, int], None]]:
    """The index holds hidden pages too, so an agent's bar counts to a hundred."""
    with progress_bar(label) as report:
        yield report if viewer.is_person else lambda done, total: report(100 * done // max(total, 1), 100)


def current_index(wiki: "Wiki", viewer: "Viewer", *, rebuild: bool = False) -> "SearchIndex":
    """Bring the wiki's index up to date, and warn of the files that it skips."""
    from agentx_core.search.index import SearchIndex
    from agentx_core.wiki.formats.skipped import format_skip_warnings

    index = SearchIndex(wiki)
    with index_progress("Indexing", viewer) as progress:
        (index.rebuild if rebuild else index.refresh)(progress)
    skipped = index.skipped_for(viewer)
    warnings = format_skip_warnings(skipped)
    for warning in warnings[:_MAX_WARNINGS]:
        warn(warning)
    if len(warnings) > _MAX_WARNINGS:
        warn(f"{len(skipped):,} files are skipped in all; `agentx wiki index --json` lists them.")
    return index
