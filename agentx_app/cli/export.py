"""`wiki export`."""

from pathlib import Path
from typing import Annotated

import typer

from agentx_app.cli.options import Corpus, Cwd, Dir, Json, workspace_at
from agentx_app.cli.terminal import note, print_json, progress_bar, say, warn
from agentx_core.errors import UsageError
from agentx_core.text import count, one_line

_SHOWN = 10


def export(
    folder: Annotated[
        Path | None, typer.Argument(metavar="[DIR]", help="Where to write the Open Knowledge Format bundle.")
    ] = None,
    okf: Annotated[Path | None, typer.Option("--okf", metavar="DIR", help="The same as giving DIR.")] = None,
    force: Annotated[
        bool, typer.Option("--force", help="Also replace exported files that were edited since.")
    ] = False,
    drafts: Annotated[bool, typer.Option("--drafts", help="Also export pages with `draft: true`.")] = False,
    dir: Dir = None,
    corpus: Corpus = None,
    as_json: Json = False,
    cwd: Cwd = None,
) -> None:
    """Write the public pages as a bundle that other tools and MkDocs can read."""
    from agentx_core.team.export.bundle import export_okf
    from agentx_core.wiki.folder import open_wiki

    if folder and okf and folder != okf:
        raise UsageError("Two folders are named for the bundle.", "Give one, with or without --okf.")
    if (target := folder or okf) is None:
        raise UsageError("No folder is named for the bundle.", "Try: agentx wiki export ../bundle")
    wiki = open_wiki(workspace_at(cwd), dir, corpus)
    with progress_bar("Exporting") as progress:
        result = export_okf(wiki, target, force=force, drafts=drafts, progress=progress)
    if as_json:
        print_json(result.to_json())
        return
    for each in result.skipped[:_SHOWN]:
        warn(f"{one_line(each.name)} is skipped: {each.reason}.")
    notes = [f"{before} is written as {after}." for before, after in result.renamed.items()]
    notes += [f"{each.name}: {each.reason}, so only the link's words stay." for each in result.unlinked]
    for line in notes[:_SHOWN]:
        note(one_line(line))
    if more := len(notes[_SHOWN:]) + len(result.skipped[_SHOWN:]):
        note(f"{count(more, 'more note')}: --json lists them all.")
    say(
        f"Exported {count(result.pages, 'page')} and {count(result.attachments, 'attachment')} to "
        f"{result.dir}: {count(result.written, 'file')} written, {result.removed:,} removed."
    )
