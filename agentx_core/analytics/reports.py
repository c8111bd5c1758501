"""The reports behind the commands and the console. Each keeps an agent to its own rows."""

import json
from collections.abc import Callable, Sequence

from agentx_core.analytics.connection import fetch
from agentx_core.analytics.engine import Connection
from agentx_core.analytics.filters import agent_allowed, since_ms
from agentx_core.analytics.gaps import find_gaps
from agentx_core.analytics.queries import wiki_name
from agentx_core.analytics.results import Query
from agentx_core.analytics.sqltext import load_sql
from agentx_core.analytics.store import Store, files_in, size_of
from agentx_core.analytics.tables import FEEDBACK, TABLES
from agentx_core.inference.registry import load_static_embedder
from agentx_core.wiki.folder import Wiki
from agentx_core.workspace import Workspace
from agentx_models.analytics import TableStatus

USAGE_GROUPS = ("agent", "day", "week", "month", "model", "purpose")


def task_list(
    connection: Connection,
    workspace: Workspace,
    *,
    agent: str | None = None,
    since: str | None = None,
    status: str | None = None,
    session: str | None = None,
    limit: int | None = None,
) -> Query:
    """Newest first."""
    session = session and session.encode(errors="replace").decode()
    values = {"agent": agent_allowed(workspace, agent), "since": since_ms(since), "most": limit}
    return Query(connection, load_sql("trace_list"), {**values, "status": status, "session": session})


def usage(
    connection: Connection,
    workspace: Workspace,
    *,
    by: str | Sequence[str],
    agent: str | None,
    since: str | None,
) -> Query:
    """The agents' tasks and our own model calls, added up by one or more of `USAGE_GROUPS`."""
    groups = dict.fromkeys([by] if isinstance(by, str) else by)
    if not groups or groups.keys() - USAGE_GROUPS:
        raise ValueError(by)
    sql = load_sql("usage").format(by=", ".join(groups))
    return Query(connection, sql, _filters(workspace, agent, since))


def gaps(
    connection: Connection,
    wiki: Wiki,
    *,
    agent: str | None,
    since: str | None,
    limit: int | None = None,
    can_load_answer: Callable[[str], bool] | None = None,
) -> Query:
    """The most often asked first. A feedback note is included only if `can_load_answer(answer_id)`."""
    values = {**_filters(wiki.workspace, agent, since), "wiki": wiki_name(wiki)}
    rows = fetch(connection, load_sql("asked"), values)
    for asking in (asking for row in rows for asking in row["askings"] or ()):
        if asking["note"] and not (can_load_answer and can_load_answer(asking["id"])):
            asking["note"] = None
    has_several_gaps = sum(bool(row["askings"]) for row in rows) > 1
    found = find_gaps(rows, load_static_embedder(wiki.workspace) if has_several_gaps else None)[:limit]
    return Query(connection, load_sql("gaps"), {"gaps": json.dumps(found, default=str)})


def recurring_failures(
    connection: Connection, workspace: Workspace, *, agent: str | None, since: str | None
) -> Query:
    """Those met in the most sessions first."""
    values = {"agent": agent_allowed(workspace, agent), "since": since_ms(since)}
    return Query(connection, load_sql("failures_since"), values)


def agents_recorded(connection: Connection, workspace: Workspace) -> list[str]:
    found = fetch(connection, load_sql("agents"), {"agent": agent_allowed(workspace, None)})
    return sorted(row["agent_id"] for row in found)


def table_statuses(connection: Connection, workspace: Workspace) -> list[TableStatus]:
    """The feedback table is listed once it has a row."""
    store = Store(workspace)
    statuses = [
        TableStatus(
            name=table.name,
            spool_bytes=size_of(files_in(store.spool(table), ".jsonl")),
            parquet_bytes=size_of(store.month_files(table)),
            **fetch(connection, load_sql("status").format(table=table.name))[0],
        )
        for table in TABLES
    ]
    return [status for status in statuses if status.rows or status.name != FEEDBACK.name]


def _filters(workspace: Workspace, agent: str | None, since: str | None) -> dict[str, object]:
    is_person = not workspace.env.agent_id
    return {"agent": agent_allowed(workspace, agent), "since": since_ms(since), "is_person": is_person}
