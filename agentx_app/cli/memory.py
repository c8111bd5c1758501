"""`memory`: the notes that agents keep, and the facts that they remember."""

from pathlib import Path
from typing import Annotated

import typer

from agentx_app.cli import memory_facts, memory_notes
from agentx_app.cli.options import Cwd, Json, workspace_at
from agentx_app.cli.terminal import note, print_json, say
from agentx_core.text import count

app = typer.Typer(help="The notes that agents keep, and the facts that they remember.", no_args_is_help=True)
app.command()(memory_notes.add)
app.command("list")(memory_notes.list_)
app.command()(memory_notes.show)
app.command()(memory_notes.remove)
app.command()(memory_notes.versions)
app.command()(memory_notes.restore)
app.add_typer(memory_facts.app, name="facts")


@app.command()
def check(
    agent: Annotated[
        str | None,
        typer.Option("--agent", help="Whose notes. By default AGENTX_AGENT_ID, or node.defaultAgent."),
    ] = None,
    dir: Annotated[Path | None, typer.Option("--dir", help="Read the notes from this folder.")] = None,
    missing: Annotated[
        bool, typer.Option("--missing", help="Only notes that lack a source or a check date.")
    ] = False,
    as_json: Json = False,
    cwd: Cwd = None,
) -> None:
    """Show which notes say where and when they were checked."""
    from agentx_core.memory.check import check_notes

    report = check_notes(workspace_at(cwd), agent, dir, only_missing=missing)
    if as_json:
        print_json(report.model_dump(mode="json"))
        return
    note(report.dir)
    width = max((len(each.file) for each in report.notes), default=0)
    for each in report.notes:
        lacks = " and ".join("check date" if key == "checked" else key for key in each.missing)
        detail = f"needs a {lacks}" if lacks else f"checked {each.checked}: {each.source}"
        say(("✗ ", "yellow") if lacks else ("✓ ", "green"), each.file.ljust(width), (f"  {detail}", "dim"))
        for problem in each.problems:
            say((f"    {problem}", "yellow"))
    for skipped in report.skipped:
        say(("- ", "dim"), f"{skipped.file} is left out: it {skipped.reason}.")
    if report.total:
        say(
            f"{report.agent}: {count(report.total, 'note')}, {report.complete} with a source and a check date"
        )
    else:
        say(f"{report.agent}: no notes" + ("" if Path(report.dir).is_dir() else ", and no such folder"))
