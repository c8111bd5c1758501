"""`trace lessons`."""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from agentx_app.cli.options import Cwd, Json, workspace_at
from agentx_app.cli.outfile import written_whole
from agentx_app.cli.reading_traces import convert_traces
from agentx_app.cli.tabular import (
    DbPath,
    Format,
    FormatOption,
    OneAgent,
    Out,
    Output,
    Since,
    output_for,
    show_rows,
)
from agentx_app.cli.terminal import note, print_json, say
from agentx_core.errors import AgentxError, UsageError
from agentx_core.text import count, one_line

if TYPE_CHECKING:
    from agentx_models.report import LessonReport

_STYLES = {"helps": "bold green", "hurts": "bold red"}
_HEADINGS = {
    "lesson": "Lesson",
    "agent_id": "Agent",
    "verdict": "Verdict",
    "comparison": "Comparison",
    "before_n": "Before",
    "after_n": "After",
    "withheld_n": "Withheld",
    "cluster": "Task",
}


def lessons(
    since: Since = "30d",
    agent: OneAgent = None,
    min_runs: Annotated[
        int,
        typer.Option("--min", min=1, max=10**9, help="Show a lesson only with this many runs on each side."),
    ] = 2,
    html: Annotated[
        Path | None, typer.Option("--html", help="Write a page with charts to this file.")
    ] = None,
    format: FormatOption = None,
    out: Out = None,
    as_json: Json = False,
    path: DbPath = None,
    cwd: Cwd = None,
) -> None:
    """Show whether each lesson helps: repeated tasks without it and with it, and a verdict."""
    from agentx_core.analytics.filters import since_ms
    from agentx_core.report.building import lesson_report
    from agentx_core.wiki.folder import own_wiki

    if out and not (format or as_json) and out.suffix.lower() in (".html", ".htm"):
        raise UsageError("--out writes rows, not a page.", "Give the file to --html.")
    workspace, output = workspace_at(cwd), output_for(format, as_json, out)
    wiki, charted = None, 0
    # The traces can be compared in a folder that has no wiki.
    with suppress(AgentxError):
        wiki = own_wiki(workspace)
    if html:
        from agentx_core.report.page import CHARTED, render_page

        charted = CHARTED
    start = since_ms(since)
    convert_traces(workspace, path)
    report = lesson_report(
        workspace, wiki, since_ms=start, agent=agent, min_runs=min_runs, path=path, trends=charted
    )
    if html:
        _write(html, render_page(report), report)
    if format or as_json or out:
        _show_rows(report, output)
    elif not html:
        _show_text(report)
    if not report.effects:
        from agentx_core.report.wording import NOTHING

        note(NOTHING)


def _show_text(report: "LessonReport") -> None:
    from agentx_core.report import wording

    for effect in report.effects:
        title = f"  {one_line(effect.title)}" if effect.title else ""
        say((one_line(effect.lesson), "bold"), title)
        about = f"{one_line(effect.agent_id)} · {wording.subject(effect)}"
        say((f"{about} · first given {wording.day(effect.added_at)}", "dim"), indent=2)
        for label, text in wording.lines(effect):
            style = _STYLES.get(effect.verdict, "") if label == "verdict" else ""
            say((f"{label:10}", "dim"), (text, style), indent=2)
        say()
    if report.effects:
        tally = ", ".join(f"{verdict}: {number:,}" for verdict, number in wording.tally(report).items())
        say(f"{count(len(report.effects), 'comparison')}. {tally.capitalize()}.")
        for line in wording.method(report):
            say((line, "dim"))


def _show_rows(report: "LessonReport", output: Output) -> None:
    from agentx_core.analytics.engine import open_engine
    from agentx_core.report.flat import flat_rows

    if output.format is not Format.json:
        with open_engine() as connection:
            show_rows(flat_rows(connection, report), output, headings=_HEADINGS)
    elif output.file:
        _write(output.file, json.dumps([each.to_json() for each in report.effects], indent=2) + "\n", report)
    else:
        print_json([each.to_json() for each in report.effects])


def _write(path: Path, text: str, report: "LessonReport") -> None:
    with written_whole(Path(os.path.expanduser(path))) as file:
        file.write(text.encode(errors="replace"))
    note(f"Wrote {count(len(report.effects), 'comparison')} to {path}.")
