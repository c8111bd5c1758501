"""`wiki tree`, `wiki read` and `wiki corpora`."""

from typing import TYPE_CHECKING, Annotated

import typer

from agentx_app.cli.options import (
    Agent,
    Corpus,
    Cwd,
    Dir,
    Json,
    Private,
    current_index,
    wiki_at,
    workspace_at,
)
from agentx_app.cli.terminal import note, print_json, say, warn
from agentx_core.text import count, one_line

if TYPE_CHECKING:
    from agentx_models.pages import ListedPage


def tree(
    under: Annotated[str, typer.Argument(metavar="[FOLDER]", help="List only this part of the wiki.")] = "",
    dir: Dir = None,
    corpus: Corpus = None,
    agent: Agent = None,
    private: Private = False,
    as_json: Json = False,
    cwd: Cwd = None,
) -> None:
    """List the pages that you may read, by folder."""
    from agentx_core.wiki.browse import page_tree

    wiki, viewer = wiki_at(cwd, dir, corpus, agent, private)
    pages = page_tree(current_index(wiki, viewer), viewer, under)
    if as_json:
        print_json([page.to_json() for page in pages])
        return
    _print_tree(pages)
    note(count(len(pages), "page"))


def read(
    path: Annotated[str, typer.Argument(help="As cited, or the file's own path; :START-END may follow.")],
    lines: Annotated[str | None, typer.Option("--lines", help="Only these lines: 7, 7-12 or 7-.")] = None,
    dir: Dir = None,
    corpus: Corpus = None,
    agent: Agent = None,
    private: Private = False,
    as_json: Json = False,
    cwd: Cwd = None,
) -> None:
    """Print a page with its line numbers."""
    from agentx_core.wiki.browse import as_cited, read_page

    wiki, viewer = wiki_at(cwd, dir, corpus, agent, private)
    excerpt = read_page(wiki, as_cited(wiki, path, viewer), viewer, lines)
    if excerpt.header_problem:
        warn(f"{excerpt.path}, {excerpt.header_problem}.")
    if as_json:
        print_json(excerpt.to_json())
        return
    width = len(str(excerpt.total_lines))
    for line in excerpt.lines:
        say((f"{line.number:>{width}}", "dim"), f"  {line.text}" if line.text else "")


def corpora(as_json: Json = False, cwd: Cwd = None) -> None:
    """List the folders that --corpus can name."""
    from agentx_core.wiki import locating

    folders = locating.corpora(workspace_at(cwd))
    if as_json:
        print_json([{"name": name, "dir": str(dir), "exists": dir.is_dir()} for name, dir in folders.items()])
        return
    width = max(map(len, folders), default=0)
    for name, dir in folders.items():
        say((name.ljust(width), "bold"), f"  {dir}", ("" if dir.is_dir() else "  (not a folder)", "yellow"))
    if not folders:
        note("No corpora are named. Add one with `agentx config set wiki.corpora.NAME FOLDER`.")


def _print_tree(pages: "list[ListedPage]") -> None:
    shown: list[str] = []
    for page in pages:
        *folders, name = page.path.split("/")
        for depth, folder in enumerate(folders):
            if shown[: depth + 1] != folders[: depth + 1]:
                say("  " * depth, (f"{one_line(folder)}/", "bold"))
        shown = folders
        title = "" if page.title == name.rpartition(".")[0] else f"  {page.title}"
        say("  " * len(folders), name.replace("\n", " "), (title, "dim"))
