"""`agentx sql`."""

from typing import Annotated

import typer

from agentx_app.cli.options import Cwd, Json, workspace_at
from agentx_app.cli.piped import piped_text
from agentx_app.cli.reading_traces import ready_traces
from agentx_app.cli.tabular import DbPath, FormatOption, Out, output_for, show_rows


def sql(
    query: Annotated[str, typer.Argument(help="DuckDB's SQL in quotes, or - to read it from stdin.")],
    format: FormatOption = None,
    out: Out = None,
    as_json: Json = False,
    path: DbPath = None,
    cwd: Cwd = None,
) -> None:
    """Query the trace store: tasks, steps, lessons, questions, reads and model calls. For people only."""
    workspace, output = workspace_at(cwd), output_for(format, as_json, out)
    workspace.require_a_person("`agentx sql`", "Use `agentx trace list` for your own tasks.")

    from agentx_core.analytics.adhoc import own_query
    from agentx_core.analytics.connection import connect

    text = piped_text() if query == "-" else query
    ready_traces(workspace, path)
    with connect(workspace, path) as connection:
        show_rows(own_query(connection, text), output)
