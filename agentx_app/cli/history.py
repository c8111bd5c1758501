"""`wiki history` and `wiki restore`."""

import shlex
from typing import Annotated

import typer

from agentx_app.cli.options import Agent, Corpus, Cwd, Dir, Json, Private, wiki_at
from agentx_app.cli.terminal import note, print_json, say, say_diff, warn

PagePath = Annotated[str, typer.Argument(help="As cited, or the file's own path.")]


def history(
    path: PagePath,
    limit: Annotated[int, typer.Option("--limit", "--max", min=1, help="The most versions to show.")] = 10,
    dir: Dir = None,
    corpus: Corpus = None,
    agent: Agent = None,
    private: Private = False,
    as_json: Json = False,
    cwd: Cwd = None,
) -> None:
    """Show a page's versions, newest first, each with what it changed."""
    from agentx_core.wiki.history import history_of

    wiki, viewer = wiki_at(cwd, dir, corpus, agent, private)
    found = history_of(wiki, path, viewer, limit)
    if as_json:
        print_json(found.to_json())
        return
    for number, version in enumerate(found.versions):
        until = f"  until {version.replaced_at[:16].replace('T', ' ')} UTC" if version.replaced_at else ""
        say("\n" if number else "", (version.id, "bold"), (f"  {version.access}{until}", "dim"))
        say_diff(version.diff.split("\n")[2:])
    if older := found.total - len(found.versions):
        note(f"--limit {found.total} shows the older {older:,} too.")
    elif found.versions[-1].replaced_at is None:
        note("There is no earlier version.")


def restore(
    path: PagePath,
    version: Annotated[
        str | None, typer.Argument(help="An id from `wiki history`. By default the newest.")
    ] = None,
    widen: Annotated[
        bool, typer.Option("--widen", help="Also restore readers that the page has lost since. For people.")
    ] = False,
    dir: Dir = None,
    corpus: Corpus = None,
    agent: Agent = None,
    private: Private = False,
    as_json: Json = False,
    cwd: Cwd = None,
) -> None:
    """Put an earlier version of a page back. What it replaces is kept."""
    from agentx_core.wiki import history

    wiki, viewer = wiki_at(cwd, dir, corpus, agent, private)
    done = history.restore(wiki, path, viewer, version, widen=widen)
    if done.note:
        warn(done.note)
    if as_json:
        print_json(done.to_json())
        return
    say(
        f"Restored {done.path} to {done.version}."
        if done.changed
        else f"{done.path} is that version already."
    )
    if done.undo:
        note(f"To undo it: agentx wiki restore {shlex.quote(done.path)} {done.undo}")
