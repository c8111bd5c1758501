"""The screen Lessons: what the agents' traces and the wiki's own questions show."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Annotated, Any, get_args

from fastapi import APIRouter, Depends
from starlette.responses import Response

from agentx_app.console import lessons_charts
from agentx_app.console.visit import Visit, Visiting
from agentx_app.daemon.refusals import Refusal
from agentx_core.analytics.filters import since_ms
from agentx_core.report import charts, wording
from agentx_core.text import one_line
from agentx_models.traces import TaskStatus

# DuckDB is loaded by the first visit, and not with the daemon.
if TYPE_CHECKING:
    from agentx_core.analytics.engine import Connection

router = APIRouter(prefix="/lessons")

_PERIODS = {"7d": "7 days", "30d": "30 days", "90d": "90 days", "all": "All time"}
_STATUSES = get_args(TaskStatus)
_EFFECTS_A_PAGE = 10


@dataclass
class _Filters:
    visit: Visiting
    since: str = "30d"
    agent: str = ""

    @contextmanager
    def connected(self, *views: str) -> Iterator["Connection"]:
        from agentx_core.analytics.connection import connect

        with connect(self.visit.workspace, only=["tasks", "queries", *views]) as connection:
            yield connection

    def render(self, connection: "Connection", tab: str, **values: Any) -> Response:
        from agentx_core.analytics.reports import agents_recorded

        agents = agents_recorded(connection, self.visit.workspace)
        return _render(
            self.visit,
            tab,
            tab=tab,
            since=self.since,
            agent=self.agent,
            periods=_PERIODS | {self.since: _PERIODS.get(self.since, f"Since {self.since}")},
            agents=dict.fromkeys(filter(None, (*agents, self.agent))),
            **values,
        )


Filters = Annotated[_Filters, Depends()]


@router.get("")
def effects(visit: Visiting, wanted: Filters) -> Response:
    from agentx_core.report.building import lesson_report

    charted = _EFFECTS_A_PAGE * visit.page_number()
    report = lesson_report(
        visit.workspace, visit.wiki, since_ms=since_ms(wanted.since), agent=wanted.agent, trends=charted
    )
    shown = visit.paged(report.effects, _EFFECTS_A_PAGE)
    trends = map(charts.trend, shown.items, report.trends[shown.first - 1 :])
    axes = charts.change_axes(shown.items)
    with wanted.connected() as connection:
        return wanted.render(
            connection, "effects", report=report, shown=shown, trends=list(trends), axes=axes
        )


@router.get("/failures")
def failures(visit: Visiting, wanted: Filters) -> Response:
    from agentx_core.analytics.reports import recurring_failures

    with wanted.connected("failures") as connection:
        query = recurring_failures(connection, visit.workspace, agent=wanted.agent, since=wanted.since)
        return wanted.render(connection, "failures", rows=visit.fetched(query.count(), query.page))


@router.get("/tasks")
def tasks(visit: Visiting, wanted: Filters, status: str = "") -> Response:
    from agentx_core.analytics.reports import task_list

    with wanted.connected() as connection:
        query = task_list(
            connection, visit.workspace, agent=wanted.agent, since=wanted.since, status=status or None
        )
        return wanted.render(
            connection,
            "tasks",
            rows=visit.fetched(query.count(), query.page),
            status=status,
            statuses=_STATUSES,
        )


@router.get("/task")
def task(visit: Visiting, id: str = "") -> Response:
    from agentx_core.analytics.traces import find_task

    visit.workspace.require_a_person("Reading any agent's task")
    if (found := find_task(visit.workspace, id)) is None:
        raise Refusal(404, f'There is no task "{one_line(id, 100)}".', "Choose one under Lessons, Tasks.")
    counts = (found.input_tokens, found.output_tokens, found.cache_read_tokens, found.cache_write_tokens)
    known = [each for each in counts if each is not None]
    return _render(
        visit, "task", task=found, tokens=sum(known) if known else None, steps=visit.paged(found.steps)
    )


@router.get("/questions")
def questions(visit: Visiting, wanted: Filters) -> Response:
    from agentx_core.analytics.reports import gaps

    with wanted.connected() as connection:
        query = gaps(connection, visit.wiki, agent=wanted.agent, since=wanted.since)
        return wanted.render(connection, "questions", rows=visit.fetched(query.count(), query.page))


@router.get("/cost")
def cost(visit: Visiting, wanted: Filters) -> Response:
    from agentx_core.analytics.reports import usage

    with wanted.connected("model_calls") as connection:
        rows = usage(connection, visit.workspace, by="day", agent=wanted.agent, since=wanted.since).page()
        known = {
            name: [row[name] for row in rows if row[name] is not None]
            for name in ("cost_usd", "tokens", "runs", "unpriced")
        }
        totals = {name: sum(values) if values else None for name, values in known.items()}
        return wanted.render(connection, "cost", days=rows, rows=visit.paged(rows[::-1]), totals=totals)


def _render(visit: Visit, template: str, /, **values: Any) -> Response:
    helpers = {"wording": wording, "charts": lessons_charts, "moment": _moment, "line": one_line}
    return visit.render(f"lessons/{template}.html", **helpers, **values)


def _moment(ms: int) -> datetime | None:
    try:
        return datetime.fromtimestamp(ms / 1000, UTC)
    except (ValueError, OverflowError, OSError):
        return None
