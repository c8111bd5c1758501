"""`wiki absorb`."""

from typing import TYPE_CHECKING, Annotated

import typer

from agentx_app.cli.entries import NO_ENTRIES, Since, Until, Whose
from agentx_app.cli.options import Cwd, Dir, Json, not_together, own_wiki_at
from agentx_app.cli.terminal import as_called, fail, note, print_json, progress_bar, say, warn
from agentx_core.text import one_line, tally

if TYPE_CHECKING:
    from agentx_core.wiki.folder import Wiki
    from agentx_models.absorb import AbsorbReport
    from tasks.runtime import Runner


def absorb(
    agent: Whose = None,
    limit: Annotated[
        int | None, typer.Option("--max", "--limit", min=0, help="The most entries for each agent.")
    ] = None,
    since: Since = None,
    until: Until = None,
    model: Annotated[
        str | None, typer.Option("--model", help="The model to use. By default wiki.absorb.model.")
    ] = None,
    batch: Annotated[
        int | None, typer.Option("--batch", min=1, max=100, help="Entries per model call.")
    ] = None,
    again: Annotated[
        list[str] | None,
        typer.Option(
            "--again", metavar="ID", help="First make this entry, or this proposal's, pending again."
        ),
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Count what is pending and write nothing.")
    ] = False,
    dir: Dir = None,
    as_json: Json = False,
    cwd: Cwd = None,
) -> None:
    """Turn pending entries into pages."""
    from agentx_app.cli.flow_runs import run_command
    from agentx_core.absorb.backlog import Period
    from agentx_core.absorb.run import absorb_again, progress

    wiki, period = own_wiki_at(cwd, dir), Period.of(since, until)
    if again and dry_run:
        raise not_together("--again", "--dry-run")
    if again:
        absorb_again(wiki, agent, again)

    async def work(runner: "Runner") -> int:
        from flows.absorb import absorb as flow

        with progress_bar("Absorbing") as report:
            progress.set(report)
            reports = await runner.run(
                flow,
                folder=str(wiki.workspace.root),
                agent=agent,
                dir=str(wiki.root) if dir else None,
                model=model,
                batch=batch,
                limit=limit,
                since=period.since,
                until=period.until,
                dry_run=dry_run,
            )
        return _show(wiki, reports, dry_run, as_json)

    raise typer.Exit(run_command(wiki.workspace, work, in_daemons_ui=not dry_run))


def _show(wiki: "Wiki", reports: "list[AbsorbReport]", dry_run: bool, as_json: bool) -> int:
    from agentx_core.absorb.run import failure_of
    from agentx_core.wiki.access import viewer_for
    from agentx_core.wiki.stores import agent_store

    viewer = viewer_for(wiki.workspace)
    for report in reports:
        warn(*report.warnings)
        if not as_json and (report.pending or not report.error):
            say((report.agent, "bold"), ": ", _counts(report, dry_run))
            for page in report.pages:
                restricted = "" if page.access == "public" else f" ({page.access})"
                after = f"  {page.proposal}" if page.proposal else restricted
                cited = wiki.cite(agent_store(report.agent), page.path, viewer)
                say(f"{page.action:<8}  {cited}", (after, "dim"), indent=2)
        if report.error:
            fail(report.error)
    if as_json:
        print_json([report.to_json() for report in reports])
    elif not reports:
        say(as_called(NO_ENTRIES))
    hidden = (each for each in reports if any(page.access == "private" for page in each.pages))
    if owner := next((each.agent for each in hidden if each.agent != viewer.agent), None):
        note(f"To ask about a private page, or to read it, add --agent {one_line(owner)} or --private.")
    if any(report.proposed for report in reports):
        note("Text from public channels waits for you: `agentx wiki proposals list`.")
    if any(report.failed for report in reports):
        fail(f"{failure_of(reports)} Run the command again: it takes only what is still pending.")
    return 1 if failure_of(reports) else 0


def _counts(report: "AbsorbReport", dry_run: bool) -> str:
    if report.skipped or not report.pending:
        return f"skipped, {report.skipped}" if report.skipped else "nothing is pending"
    if dry_run:
        batches = "batch" if report.batches == 1 else "batches"
        return f"{report.pending:,} pending, {report.batches:,} {batches} to do"
    done = {
        "absorbed": report.absorbed,
        "proposed": report.proposed,
        "gave no page": report.read,
        "failed": report.failed,
    }
    done["left for later"] = report.pending - sum(done.values())
    return tally(done, f"{report.pending:,} pending")
