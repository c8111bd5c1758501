"""`agentx usage` and `wiki gaps`."""

from enum import StrEnum
from functools import partial
from typing import Annotated

import typer

from agentx_app.cli.options import Corpus, Cwd, Dir, Json, workspace_at
from agentx_app.cli.reading_traces import ready_traces
from agentx_app.cli.tabular import DbPath, FormatOption, OneAgent, Out, Since, output_for, show_rows


class By(StrEnum):
    agent = "agent"
    day = "day"
    week = "week"
    month = "month"
    model = "model"
    purpose = "purpose"


class Period(StrEnum):
    today = "today"


_USAGE = {
    "kind": "Kind",
    "runs": "Runs",
    "failed": "Failed",
    "unsolved": "Unsolved",
    "input_tokens": "In",
    "output_tokens": "Out",
    "tokens": "All tokens",
    "duration_ms": "Time",
    "cost_usd": "Cost",
    "unpriced": "Unpriced",
}
_GAPS = {
    "times": "Times",
    "last_asked": "Last (UTC)",
    "askers": "By",
    "reason": "Answer",
    "question": "Question",
}


def usage(
    period: Annotated[Period | None, typer.Argument(help="The same as --since today.")] = None,
    by: Annotated[
        list[By] | None,
        typer.Option("--by", help="What to add up by; agent by default. Repeat it for several."),
    ] = None,
    since: Since = "30d",
    agent: OneAgent = None,
    format: FormatOption = None,
    out: Out = None,
    as_json: Json = False,
    path: DbPath = None,
    cwd: Cwd = None,
) -> None:
    """Show tokens, cost and time: of the agents' tasks, and of the wiki's own model calls."""
    from agentx_core.analytics import reports
    from agentx_core.analytics.connection import connect

    workspace, output, since = workspace_at(cwd), output_for(format, as_json, out), period or since
    groups = [each.value for each in by or [By.agent]]
    ready_traces(workspace, path)
    with connect(workspace, path, only=["tasks", "model_calls", "queries"]) as connection:
        show_rows(
            reports.usage(connection, workspace, by=groups, agent=agent, since=since),
            output,
            headings={group: group.title() for group in groups} | _USAGE,
            empty="No task and no model call is recorded." + " Try --since all." * (since != "all"),
        )


def gaps(
    since: Since = "30d",
    agent: OneAgent = None,
    limit: Annotated[
        int, typer.Option("--limit", "--max", min=0, help="The most questions to show. 0 shows all.")
    ] = 50,
    format: FormatOption = None,
    out: Out = None,
    as_json: Json = False,
    dir: Dir = None,
    corpus: Corpus = None,
    cwd: Cwd = None,
) -> None:
    """List the questions with no answer, a weak one or a wrong one, the most asked first."""
    from agentx_core.analytics import reports
    from agentx_core.analytics.connection import connect
    from agentx_core.query.history import AnswerStore
    from agentx_core.wiki.access import viewer_for
    from agentx_core.wiki.folder import open_wiki, own_wiki

    workspace, output = workspace_at(cwd), output_for(format, as_json, out)
    wiki = open_wiki(workspace, dir, corpus) if corpus else own_wiki(workspace, dir)
    can_load_answer = partial(AnswerStore(workspace).can_load, viewer=viewer_for(workspace, agent))
    ready_traces(workspace)
    with connect(workspace, only=["queries"]) as connection:
        show_rows(
            reports.gaps(
                connection,
                wiki,
                agent=agent,
                since=since,
                limit=limit or None,
                can_load_answer=can_load_answer,
            ),
            output,
            headings=_GAPS,
            empty="No question is waiting for an answer." + " Try --since all." * (since != "all"),
        )
