"""Running the report's SQL. Each family of comparisons has a folder in `sql/` with the same three steps."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, Literal

from agentx_core.analytics.connection import fetch
from agentx_core.analytics.engine import Connection
from agentx_core.analytics.sqltext import literal
from agentx_core.report.intervals import Sample
from agentx_core.report.verdicts import Comparison
from agentx_models.report import Side, TaughtFailure, TrendPoint

Family = Literal["tasks", "failures"]
Row = dict[str, Any]

# A run counts once for each lesson of its task, and a median cannot spill to disk.
_BATCH_RUNS = 1_500_000


@cache
def load_sql(name: str) -> str:
    return (Path(__file__).with_name("sql") / f"{name}.sql").read_text(encoding="utf-8")


class Comparer:
    """It keeps the runs in tables of the connection, so every figure is of one moment."""

    def __init__(self, connection: Connection, since_ms: int | None, agent: str | None) -> None:
        self._connection = connection
        self._scope = {"since": int(since_ms or 0), "agent": "NULL" if agent is None else literal(agent)}
        self._found: dict[Family, dict[int, Comparison]] = {"tasks": {}, "failures": {}}
        self._sizes: dict[Family, dict[int, int]] = {}
        connection.execute(load_sql("setup"))

    def compare(self, least: int, taught: Mapping[str, Sequence[TaughtFailure]]) -> list[Comparison]:
        """The comparisons with `least` runs on both sides. `taught` has the failures of each lesson."""
        self._run("runs", **self._scope, for_failures=load_sql("failures/columns") if taught else "")
        self._run("given")
        self._run("tasks/compared", least=int(least))
        self._measure("tasks")
        if taught:
            listed = [
                {"lesson": lesson, "tool": each.tool, "classes": each.error_classes}
                for lesson, failures in taught.items()
                for each in failures
            ]
            self._run("failures/compared", taught=literal(json.dumps(listed)))
            self._measure("failures")
            tasks = self._found["tasks"]
            ids = [id for id, each in tasks.items() if each.lesson in taught and each.could_hurt()]
            for row in self._run("failures/followed", ids=ids) if ids else ():
                tasks[row["id"]].follows_failures = True
        return [each for found in self._found.values() for each in found.values() if each.has_runs(least)]

    def trends(self, wanted: Iterable[tuple[str, str, str]]) -> dict[tuple[str, str, str], list[TrendPoint]]:
        """By agent, cluster and lesson."""
        points: dict[tuple[str, str, str], list[TrendPoint]] = {key: [] for key in wanted}
        for family, found in self._found.items():
            for row in self._in_batches("trend", family, [id for id in found if found[id].key in points]):
                points[found[row.pop("id")].key].append(TrendPoint(**row))
        return points

    def _measure(self, family: Family) -> None:
        rows = fetch(
            self._connection, f"SELECT *, epoch_ms(added_at) AS added_ms FROM work.{family}_compared"
        )
        self._sizes[family] = {row["id"]: row["size"] for row in rows}
        found = self._found[family] = {row["id"]: _comparison(row) for row in rows}
        for row in self._in_batches(f"{family}/sides", family, sorted(found)):
            _add_side(found[row["id"]], row)

    def _in_batches(self, name: str, family: Family, ids: Sequence[int]) -> Iterator[Row]:
        batch: list[int] = []
        runs = 0
        for id in ids:
            batch.append(id)
            runs += self._sizes[family][id]
            if runs >= _BATCH_RUNS or id == ids[-1]:
                yield from self._run(name, sided=load_sql(f"{family}/sided").format(ids=batch))
                batch, runs = [], 0

    def _run(self, name: str, **parts: object) -> list[Row]:
        """`parts` are SQL, since DuckDB plans a query with parameters twice."""
        return fetch(self._connection, load_sql(name).format(**parts))


def _comparison(row: Row) -> Comparison:
    failure = TaughtFailure(tool=row["tool"], error_classes=row["classes"]) if "tool" in row else None
    key = row["agent_id"], row["cluster"], row["lesson"]
    return Comparison(*key, row["added_ms"], failure, is_causal=row["opened"] is not None)


def _add_side(comparison: Comparison, row: Row) -> None:
    name, n, sessions = row["side"], row["n"], row["sessions"]
    if comparison.failure:
        comparison.sides[name] = Side(n=n, sessions=sessions, failed_sessions=row["failed_sessions"])
        comparison.samples[name, "failure"] = Sample(sessions, row["failed_sessions"] / sessions)
        return
    medians = {key: _whole(row[key]) for key in ("median_tokens", "median_turns", "median_duration_ms")}
    comparison.sides[name] = Side(n=n, success_rate=row["success_rate"], sessions=sessions, **medians)
    comparison.samples |= {
        (name, "tokens"): Sample(row["token_sessions"], row["token_mean"] or 0, row["token_variance"] or 0),
        (name, "success"): Sample(row["success_sessions"], row["success_mean"] or 0),
    }
    if name == "after":
        comparison.runs_given = row["runs_given"]


def _whole(value: float | None) -> float | None:
    return int(value) if value is not None and value == int(value) else value
