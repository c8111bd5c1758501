"""`ingest`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from agentx_app.cli.options import Cwd, Json, own_wiki_at
from agentx_app.cli.terminal import at_most, fail, note, print_json, progress_bar, say, warn
from agentx_core.text import count, one_line

if TYPE_CHECKING:
    from agentx_models.conversations import IngestReport

_MAX_LISTED = 10


def ingest(
    paths: Annotated[
        list[Path], typer.Argument(metavar="PATH...", readable=False, help="Files, or folders of them.")
    ],
    agent: Annotated[
        str | None,
        typer.Option(
            "--agent", help="Whose they are. By default AGENTX_AGENT_ID, or the one that they name."
        ),
    ] = None,
    channel: Annotated[
        str | None, typer.Option("--channel", help="Where it was said, such as webchat. It can lower trust.")
    ] = None,
    as_json: Json = False,
    cwd: Cwd = None,
) -> None:
    """Learn from Claude Code and Codex logs, OTLP/JSON, chat message lists and notes."""
    from agentx_core.capture.ingest import ingest as read
    from agentx_core.capture.keeping import ready_for_analysts

    wiki = own_wiki_at(cwd)
    with progress_bar("Reading") as progress:
        report = read(wiki, paths, agent=agent, channel=channel, progress=progress)
    if as_json:
        print_json(report.to_json())
    else:
        _show(report)
    for warning in at_most(_MAX_LISTED, report.warnings):
        warn(warning)
    for file in report.skipped:
        if file.failed:
            fail(f"{one_line(file.path)}: {file.reason}")
    if report.files or report.unchanged:
        ready_for_analysts(wiki)
    raise typer.Exit(1 if report.failed else 0)


def _show(report: "IngestReport") -> None:
    unchanged = f", {report.unchanged:,} unchanged" if report.unchanged else ""
    files = f"{count(report.files, 'file')} read{unchanged}"
    if not (report.sessions or report.entries):
        say(f"Nothing new: {files}.")
    else:
        say(f"{files}. New for ", (", ".join(report.agents) or "the memory", "bold"), ":")
        rows = _rows(report)
        width = max(len(f"{number or 0:,}") for _, number, _ in rows)
        for name, number, detail in rows:
            shown = "-" if number is None else f"{number:,}"
            say(f"{name:<15}{shown:>{width}}", (f"  {detail}" if detail else "", "dim"), indent=2)
    for file in at_most(_MAX_LISTED, [file for file in report.skipped if not file.failed]):
        note(f"Skipped {one_line(file.path)}: {file.reason}")
    if report.entries:
        note("`agentx wiki absorb` turns the entries into pages.")


def _rows(report: "IngestReport") -> list[tuple[str, int | None, str]]:
    tokens = (
        f"{report.input_tokens:,} input, {report.cache_write_tokens:,} cache write, "
        f"{report.cache_read_tokens:,} cache read, {report.output_tokens:,} output"
    )
    subagents, failures = count(report.subagent_tasks, "subagent task"), count(report.api_errors, "API error")
    entries = ("Entries", report.entries, f"with {count(report.notes, 'note')}" if report.notes else "")
    if not report.sessions:
        return [entries]
    return [
        ("Sessions", report.sessions, ""),
        ("Turns", report.turns, f"and {subagents}" if report.subagent_tasks else ""),
        ("Model replies", report.model_replies, f"and {failures}" if report.api_errors else ""),
        ("Tool calls", report.tool_calls, ""),
        ("Tool errors", report.tool_errors, ""),
        ("Denials", report.denials, ""),
        ("Interrupts", report.interrupts, ""),
        ("Tokens", report.tokens or None, tokens if report.tokens else "the source records none"),
        entries,
    ]
