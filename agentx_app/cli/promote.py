"""`wiki promote`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from agentx_app.cli.options import Cwd, Dir, Json, workspace_at
from agentx_app.cli.reading_traces import convert_traces
from agentx_app.cli.terminal import at_most, fail, note, print_json, say, warn
from agentx_core.text import count, one_line, tally

if TYPE_CHECKING:
    from agentx_models.lessons import PromotionReport
    from tasks.runtime import Runner

_STATES = {"new": "due", "waiting": "waits for review", "decided": "offered before"}
_LISTED = 20


def promote(
    commit: Annotated[
        bool, typer.Option("--commit", help="Make the proposals. Without it, only say what is due.")
    ] = False,
    failures: Annotated[bool, typer.Option("--failures", help="Also take failures that recur.")] = False,
    procedures: Annotated[
        bool, typer.Option("--procedures", help="Also take tasks that succeeded the same way.")
    ] = False,
    min_sessions: Annotated[
        int | None,
        typer.Option(
            "--min-sessions", min=2, help="Sessions that make a pattern. By default lessons.minSessions."
        ),
    ] = None,
    since: Annotated[
        str | None,
        typer.Option(
            "--since",
            help="How far back: 90d, or all. By default 7d for failures, all for notes, else 30d.",
        ),
    ] = None,
    agent: Annotated[str | None, typer.Option("--agent", help="Only what this agent learned.")] = None,
    types: Annotated[
        str, typer.Option("--types", help="The types of note to take, with commas between.")
    ] = "feedback,project,reference",
    limit: Annotated[
        int, typer.Option("--max", "--limit", min=0, help="The most candidates for this run.")
    ] = 50,
    budget: Annotated[
        int, typer.Option("--budget", min=1, help="About how many tokens of candidates go in a model call.")
    ] = 6000,
    model: Annotated[
        str | None, typer.Option("--model", help="The model to use. By default wiki.promote.model.")
    ] = None,
    via: Annotated[
        str | None,
        typer.Option("--via", help="Accepted for AgentX's scripts. No agent is run: the model is the judge."),
    ] = None,
    path: Annotated[
        Path | None, typer.Option("--path", help="Read the traces of this AgentX db.sqlite alone.")
    ] = None,
    dir: Dir = None,
    as_json: Json = False,
    cwd: Cwd = None,
) -> None:
    """Propose lessons that all agents can use, from notes, recurring failures and procedures."""
    from agentx_app.cli.flow_runs import run_command
    from agentx_core.analytics.filters import since_ms
    from agentx_core.wiki.folder import own_wiki

    workspace = workspace_at(cwd)
    wiki = own_wiki(workspace, dir)
    start = None if since is None else since_ms(since) or 0
    if via:
        note(f"--via {one_line(via, 60)} has no effect: no agent is run, and the model is the judge.")
    if (path or min_sessions) and not (failures or procedures):
        warn("--path and --min-sessions have no effect without --failures or --procedures.")

    if failures or procedures:
        convert_traces(workspace, path)

    async def work(runner: "Runner") -> int:
        from flows.promote import promote as flow

        report = await runner.run(
            flow,
            folder=str(workspace.root),
            agent=(agent or "").strip() or None,
            dir=str(wiki.root) if dir else None,
            commit=commit,
            failures=failures,
            procedures=procedures,
            since_ms=start,
            types=tuple(types.lower().replace(",", " ").split()),
            min_sessions=min_sessions,
            limit=limit,
            budget=budget,
            model=model,
            path=str(path.expanduser().absolute()) if path else None,
        )
        warn(*report.warnings)
        if as_json:
            print_json(report.model_dump(mode="json", exclude={"warnings"}))
        else:
            _show_notes(report)
            _show_traces(report, failures, procedures)
            _show_outcome(report)
        if report.failed:
            fail(
                f"{count(report.failed, 'candidate')} got no verdict. Run the command again: it takes those."
            )
        return 1 if report.failed else 0

    raise typer.Exit(run_command(workspace, work, in_daemons_ui=commit))


def _show_notes(report: "PromotionReport") -> None:
    due = [each for each in report.notes if each.state == "new"]
    others = {
        "about people": report.personal_notes,
        "waiting for review": sum(each.state == "waiting" for each in report.notes),
        "kept by one agent alone, for a model to judge": sum(
            each.state == "unshared" for each in report.notes
        ),
    }
    say(("Notes", "bold"), ": ", tally(others, f"{report.notes_read:,} read", f"{len(due):,} due"))
    _list([f"[{each.agent_id}] {each.name}: {each.description}" for each in due])


def _show_traces(report: "PromotionReport", failures: bool, procedures: bool) -> None:
    often = f"in {report.min_sessions} or more sessions"
    if failures:
        read = count(report.failed_tasks, "failed task")
        say(("Failures", "bold"), f": {read} read, {count(len(report.failures), 'failure')} {often}")
        _list(
            [
                f"[{each.agent_id}] {each.tool}: {each.error_class} "
                f"({count(each.sessions, 'session')}, {count(each.tasks, 'task')}, {_STATES[each.state]})"
                for each in report.failures
            ]
        )
    if procedures:
        say(("Procedures", "bold"), f": {len(report.procedures):,} {often}")
        _list(
            [
                f"[{each.agent_id}] {each.title} "
                f"({len(each.steps)} steps, {each.sessions:,} sessions, {_STATES[each.state]})"
                for each in report.procedures
            ]
        )


def _show_outcome(report: "PromotionReport") -> None:
    if report.retirements:
        say(("Lessons that hurt", "bold"), f": {len(report.retirements):,}")
        states = {"new": "due for retirement", "waiting": "retirement waits for review", "decided": "kept"}
        _list([f"{r.title} ({r.proposal.id if r.proposal else states[r.state]})" for r in report.retirements])
    left = f" {report.left:,} left for a later run." if report.left else ""
    if not report.committed:
        how = "ask the judge about" if report.mode == "model" else "propose"
        retiring = sum(each.state == "new" for each in report.retirements)
        due = [f"{how} the {report.offered:,} due"] * bool(report.offered)
        due += [f"propose {count(retiring, 'retirement')}"] * bool(retiring)
        next_step = f" Add --commit to {' and '.join(due)}." if due else ""
        say(f"Nothing was written.{next_step}{left}")
        return
    skipped = f" The judge skipped {report.skipped:,}." if report.skipped else ""
    retired = sum(bool(each.proposal) for each in report.retirements)
    also = f" and {count(retired, 'retirement')}" if retired else ""
    say(f"Proposed {count(len(report.proposals), 'lesson')}{also}.{skipped}{left}")
    _list([f"{each.id}: {each.title}{' (update)' * each.updates}" for each in report.proposals])
    if report.proposals or retired:
        note("Read one with `agentx wiki proposals show <id>`, then approve or reject it.")


def _list(lines: list[str]) -> None:
    for line in at_most(_LISTED, lines):
        say(one_line(line, 300), indent=2)
