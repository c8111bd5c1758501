"""`wiki verify`."""

import os
import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from agentx_app.cli.findings import Format, FormatOption, chosen_format, print_for_ci
from agentx_app.cli.options import Agent, Corpus, Cwd, Dir, Json, Private, not_together, workspace_at
from agentx_app.cli.terminal import fail, progress_bar, warn
from agentx_core.errors import UsageError
from agentx_core.text import count

if TYPE_CHECKING:
    from agentx_models.verify import VerifyReport
    from tasks.runtime import Runner


def verify(
    paths: Annotated[
        list[Path] | None, typer.Argument(metavar="[PATH]...", help="Check only these pages or folders.")
    ] = None,
    propose: Annotated[
        bool, typer.Option("--propose", help="Put a repair for each stale line in the review queue.")
    ] = False,
    allow_unchecked: Annotated[
        bool,
        typer.Option("--allow-unchecked", help="Do not fail when a source is missing or did not answer."),
    ] = False,
    format: FormatOption = None,
    repos: Annotated[
        list[str] | None,
        typer.Option("--repo", help="Also read this repository: owner/name on GitHub, or TYPE:ADDRESS."),
    ] = None,
    token_env: Annotated[
        str | None, typer.Option("--token-env", help="The variable that holds the read token for --repo.")
    ] = None,
    max_requests: Annotated[
        int | None,
        typer.Option("--max-requests", min=1, help="The most requests. By default wiki.verify.maxRequests."),
    ] = None,
    model: Annotated[
        str | None, typer.Option("--model", help="The model to use. By default wiki.verify.model.")
    ] = None,
    rules_only: Annotated[bool, typer.Option("--no-model", help="Use the rules alone.")] = False,
    show_unclear: Annotated[
        bool, typer.Option("--show-unclear", help="List the sentences that were too unclear to check.")
    ] = False,
    agent: Agent = None,
    private: Private = False,
    dir: Dir = None,
    corpus: Corpus = None,
    as_json: Json = False,
    cwd: Cwd = None,
) -> None:
    """Check what pages and facts say of issues, releases and deploys against their sources."""
    from agentx_app.cli.flow_runs import run_command
    from agentx_core.verify.sources import with_repositories
    from agentx_core.wiki.folder import open_wiki
    from agentx_core.wiki.locating import has_default

    shown_as = chosen_format(format, as_json)
    if token_env and not repos:
        raise UsageError("--token-env goes with --repo.", "For a listed source, set its tokenEnv.")
    if model and rules_only:
        raise not_together("--model", "--no-model")
    listed = [(repo, token_env) for repo in repos or ()]
    workspace = with_repositories(workspace_at(cwd), listed)
    if paths and not (dir or corpus or has_default(workspace) or workspace.config.wiki.corpora):
        dir = workspace.root
    wiki = open_wiki(workspace, dir, corpus)
    named = {"--dir": dir and os.path.relpath(wiki.root), "--corpus": corpus, "--cwd": cwd}
    same_wiki = "".join(f" {flag} {shlex.quote(str(value))}" for flag, value in named.items() if value)

    async def work(runner: "Runner") -> int:
        from agentx_core.verify.checking import progress
        from flows.verify import verify as flow

        with progress_bar("Verifying") as shown:
            progress.set(shown)
            report = await runner.run(
                flow,
                folder=str(workspace.root),
                dir=str(wiki.root) if dir else None,
                corpus=corpus,
                paths=[os.path.abspath(path) for path in paths or ()],
                agent=agent,
                private=private,
                propose=propose,
                model=model,
                rules_only=rules_only,
                max_requests=max_requests,
                repos=listed,
            )
        _show(
            report,
            shown_as,
            same_wiki,
            proposed=propose,
            allow_unchecked=allow_unchecked,
            unclear=show_unclear,
        )
        return _exit_status(report, allow_unchecked)

    raise typer.Exit(run_command(workspace, work, in_daemons_ui=propose))


def _show(
    report: "VerifyReport",
    format: Format,
    same_wiki: str,
    *,
    proposed: bool,
    allow_unchecked: bool,
    unclear: bool,
) -> None:
    from agentx_app.cli import verify_view

    report = verify_view.with_relative_files(report)
    warn(*report.warnings)
    if format is Format.text:
        verify_view.show_lines(report, same_wiki)
        if unclear:
            verify_view.show_unclear(report)
    else:
        found = list(verify_view.findings_of(report, allow_unchecked))
        found += verify_view.unclear_findings(report) if unclear else ()
        print_for_ci(format, found, verify_view.RULES, report.to_json())
    is_data = format in (Format.json, Format.sarif)
    verify_view.show_summary(
        report, proposed=proposed, is_data=is_data, listed_unclear=unclear or format is Format.json
    )


def _exit_status(report: "VerifyReport", allow_unchecked: bool) -> int:
    """It also says why, where not everything was checked."""
    from agentx_core.verify.reporting import NO_SOURCE

    if not report.complete:
        if not report.has_sources:
            cause = f"{NO_SOURCE} List one, or give --repo."
        elif report.paused:
            cause = f"The run paused: {report.paused}."
        elif any(each.cause == "refused" for each in report.live_failed):
            cause = "Not everything could be checked. List each repository, or mark the line agentx-ignore."
        else:
            cause = "Not everything could be checked."
        if allow_unchecked:
            warn(cause)
        else:
            fail(f"{cause} With --allow-unchecked, this does not fail the command.")
    elif report.unchecked:
        warn(f"{count(len(report.unchecked), 'statement')} could not be checked, and may be out of date.")
    return 1 if report.stale or not (report.complete or allow_unchecked) else 0
