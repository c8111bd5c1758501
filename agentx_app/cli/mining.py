"""`knowledge capture` and `knowledge suggest`."""

from typing import TYPE_CHECKING, Annotated

import typer

from agentx_app.cli.options import Cwd, Json, workspace_at
from agentx_app.cli.terminal import at_most, fail, note, print_json, progress_bar, say, warn
from agentx_core.text import count

if TYPE_CHECKING:
    from agentx_models.knowledge import EntityFact
    from agentx_models.mining import SuggestReport

_MOST_SHOWN = 20


def capture(
    days: Annotated[
        str | None,
        typer.Option(
            "--days", metavar="N|all", help="How far back to look. By default as last time, at first 30."
        ),
    ] = None,
    as_json: Json = False,
    cwd: Cwd = None,
) -> None:
    """Observe facts in the traces and the settings: usual arguments, what runs after what, schedules."""
    from agentx_core.mining import capturing
    from agentx_core.mining.observation import MIN_SESSIONS

    workspace = workspace_at(cwd)
    workspace.require_a_person("knowledge capture")
    report = capturing.capture(workspace, None if days is None else capturing.days_in(days))
    if as_json:
        print_json({**report.to_json(), "days": report.days})
        return
    say(capturing.describe_capture(report))
    _list(report.facts)
    if not report.tasks:
        note(f"`agentx ingest` adds traces{', and --days all takes older ones too' * bool(report.days)}.")
    elif not any(fact.kind != "procedure" for fact in report.facts):
        note(f"No habit was found: one takes at least {MIN_SESSIONS} sessions that use a tool the same way.")


def suggest(
    days: Annotated[
        str, typer.Option("--days", metavar="N|all", help="Read only the turns of these last days.")
    ] = "all",
    batches: Annotated[
        int,
        typer.Option("--batches", min=1, max=1000, help="The most model calls, of 24,000 characters each."),
    ] = 10,
    model: Annotated[
        str | None, typer.Option("--model", help="The model to use. By default knowledge.suggestModel.")
    ] = None,
    as_json: Json = False,
    cwd: Cwd = None,
) -> None:
    """Have the small model read new conversation turns, and suggest facts for review."""
    import asyncio

    from agentx_core.llm.model import open_model
    from agentx_core.mining import suggesting
    from agentx_core.mining.capturing import days_in
    from agentx_core.wiki.folder import own_wiki

    workspace = workspace_at(cwd)
    workspace.require_a_person("knowledge suggest", "Propose a fact with the tool propose_fact.")
    wiki, span, client = own_wiki(workspace), days_in(days), open_model(workspace)

    async def work() -> "SuggestReport":
        try:
            with progress_bar("Reading turns") as progress:
                return await suggesting.suggest(
                    wiki, client, days=span, most_batches=batches, model_name=model, progress=progress
                )
        finally:
            if client:
                await client.aclose()

    report = asyncio.run(work())
    warn(*report.warnings)
    if as_json:
        print_json(report.to_json())
    else:
        _show_suggested(report)
    fail(*report.errors)
    raise typer.Exit(1 if report.errors else 0)


def _show_suggested(report: "SuggestReport") -> None:
    if not (report.turns or report.remaining):
        say("No new turn to read.")
        return
    say(
        f"Read {count(report.turns, 'turn')}: {count(len(report.proposed), 'fact')} suggested, "
        f"{report.known:,} known already, {report.dropped:,} dropped for lack of proof."
    )
    _list(report.proposed)
    if report.proposed:
        note("They wait for review: `agentx knowledge inbox`.")
    if report.remaining:
        failed = f", of which {report.failed:,} failed" if report.failed else ""
        note(f"{count(report.remaining, 'turn')} left{failed}. Run it again to go on.")


def _list(facts: "tuple[EntityFact, ...]") -> None:
    for fact in at_most(_MOST_SHOWN, facts):
        say((fact.id, "cyan"), f"  {fact.text}", indent=2)
