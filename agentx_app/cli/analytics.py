"""`agentx analytics`."""

from typing import TYPE_CHECKING, Annotated

import typer

from agentx_app.cli.options import Cwd, Json, workspace_at
from agentx_app.cli.reading_traces import convert_traces
from agentx_app.cli.terminal import print_json, say, warn
from agentx_core.text import count

if TYPE_CHECKING:
    from tasks.runtime import Runner

app = typer.Typer(help="Keep the trace store, and open it in DuckDB.", no_args_is_help=True)


@app.command()
def path(
    repair: Annotated[
        bool, typer.Option("--repair", help="Rewrite the views even if they seem current.")
    ] = False,
    as_json: Json = False,
    cwd: Cwd = None,
) -> None:
    """Print the path of analytics.duckdb, after creating it or bringing its views up to date."""
    from agentx_core.analytics.database import forget_views
    from agentx_core.analytics.store import Store
    from agentx_core.analytics.upkeep import ready_database

    workspace = workspace_at(cwd)
    workspace.require_a_person("The analytics database")
    convert_traces(workspace)
    if repair:
        forget_views(Store(workspace))
    database = str(ready_database(workspace))
    print_json({"database": database}) if as_json else say(database)


@app.command()
def status(as_json: Json = False, cwd: Cwd = None) -> None:
    """Show where the store is and what it holds."""
    from agentx_core.analytics.agentx_db import find_database
    from agentx_core.analytics.connection import connect
    from agentx_core.analytics.reports import table_statuses
    from agentx_core.analytics.store import Store
    from agentx_core.analytics.upkeep import ready_database
    from agentx_core.errors import AgentxError

    workspace = workspace_at(cwd)
    workspace.require_a_person("The analytics database")
    convert_traces(workspace)
    try:
        ready_database(workspace)
    except AgentxError as error:
        warn(str(error))
    with connect(workspace) as connection:
        tables = table_statuses(connection, workspace)
    database, agentx = str(Store(workspace).database), find_database(workspace)
    days = workspace.config.wiki.analytics.retention_days
    if as_json:
        about = {"database": database, "agentxDatabase": agentx and str(agentx), "retentionDays": days}
        print_json({**about, "tables": [table.model_dump() for table in tables]})
        return
    say(("Database     ", "dim"), database)
    if agentx:
        say(("AgentX       ", "dim"), str(agentx))
    say(("Kept         ", "dim"), f"for {count(days, 'day')}" if days else "for good")
    for table in tables:
        sizes = f"spool {table.spool_bytes / 1e6:,.1f} MB, Parquet {table.parquet_bytes / 1e6:,.1f} MB"
        details = f", {table.first_day} to {table.last_day}; {sizes}" if table.rows else ""
        say((f"{table.name:13}", "dim"), count(table.rows, "row"), details)


@app.command()
def compact(as_json: Json = False, cwd: Cwd = None) -> None:
    """Move new rows to Parquet, and drop those older than wiki.analytics.retentionDays."""
    from agentx_app.cli.flow_runs import run_command

    workspace = workspace_at(cwd)
    workspace.require_a_person("Compacting the trace store")

    async def work(runner: "Runner") -> int:
        from flows.compact import compact as flow

        report = await runner.run(flow, folder=str(workspace.root))
        warn(*report.warnings)
        if as_json:
            print_json(report.model_dump(mode="json", exclude={"warnings"}))
        else:
            say(
                f"Moved {count(report.moved, 'row')} to Parquet,"
                f" and dropped {count(report.expired, 'expired row')}"
                f" and {count(report.sessions_pruned, 'old session file')}."
            )
            say(("Database: ", "dim"), report.database)
        return 0

    raise typer.Exit(run_command(workspace, work, in_daemons_ui=True))
