"""`wiki summarize`."""

from typing import TYPE_CHECKING, Annotated

import typer

from agentx_app.cli.options import Corpus, Cwd, Dir, Json, workspace_at
from agentx_app.cli.terminal import fail, note, print_json, progress_bar, say, warn
from agentx_core.text import count, tally

if TYPE_CHECKING:
    from agentx_models.pages import SummaryReport
    from tasks.runtime import Runner


def summarize(
    agent: Annotated[
        str | None,
        typer.Option("--agent", help="Whose pages. By default AGENTX_AGENT_ID, or node.defaultAgent."),
    ] = None,
    every: Annotated[bool, typer.Option("--all", help="Every agent's pages, and the shared ones.")] = False,
    model: Annotated[
        str | None, typer.Option("--model", help="The model to use. By default wiki.summaries.model.")
    ] = None,
    batch: Annotated[
        int | None, typer.Option("--batch", min=1, max=200, help="Pages per model call.")
    ] = None,
    workers: Annotated[int, typer.Option("--workers", min=1, max=64, help="Model calls at once.")] = 4,
    limit: Annotated[
        int | None, typer.Option("--limit", "--max", min=0, help="The most pages for each agent.")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Count what is due and write nothing.")] = False,
    dir: Dir = None,
    corpus: Corpus = None,
    as_json: Json = False,
    cwd: Cwd = None,
) -> None:
    """Write a one-line summary of each page that is new or has changed."""
    from agentx_app.cli.flow_runs import run_command
    from agentx_core.summaries.planning import agent_meant
    from agentx_core.summaries.run import progress
    from agentx_core.wiki.folder import open_wiki

    workspace = workspace_at(cwd)
    wiki = open_wiki(workspace, dir, corpus)
    meant = agent_meant(wiki, agent, every)

    async def work(runner: "Runner") -> int:
        from flows.summarize import summarize as flow

        with progress_bar("Summarising") as report:
            progress.set(report)
            reports = await runner.run(
                flow,
                folder=str(workspace.root),
                agent=meant,
                dir=str(wiki.root) if dir else None,
                corpus=corpus,
                model=model,
                batch=batch,
                workers=workers,
                limit=limit,
                dry_run=dry_run,
            )
        return _show(reports, wiki.root.name, dry_run, as_json)

    raise typer.Exit(run_command(workspace, work, in_daemons_ui=not dry_run))


def _show(reports: "list[SummaryReport]", folder: str, dry_run: bool, as_json: bool) -> int:
    warn(*dict.fromkeys(warning for report in reports for warning in report.warnings))
    if as_json:
        print_json([report.model_dump(mode="json", exclude={"warnings"}) for report in reports])
    else:
        for report in reports:
            say((report.agent or folder, "bold"), ": ", _counts(report, dry_run))
    if any(report.mode == "extractive" and report.written for report in reports):
        note("No model is set, so each line is the page's description or first sentence until one is.")
    if failed := sum(report.failed for report in reports):
        fail(f"{count(failed, 'page')} got no summary. Run the command again: it takes only those.")
    return 1 if failed else 0


def _counts(report: "SummaryReport", dry_run: bool) -> str:
    if dry_run:
        return f"{count(report.pages, 'page')}, {report.due:,} due"
    left = report.due - report.written - report.failed
    others = {"failed": report.failed, "still due": left, "removed": report.removed}
    return tally(others, count(report.pages, "page"), f"{report.written:,} written")
