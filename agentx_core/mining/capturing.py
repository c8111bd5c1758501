"""`knowledge capture`: facts from the traces and the settings, with no model."""

import time
from datetime import UTC, datetime, timedelta
from typing import Any

from agentx_core.errors import UsageError
from agentx_core.knowledge.drafting import today
from agentx_core.knowledge.entities import entities
from agentx_core.knowledge.folder import OBSERVED, knowledge_dir, require_a_home, text_of
from agentx_core.knowledge.observed import replace_observed
from agentx_core.knowledge.rows import fact_id, parse_facts
from agentx_core.knowledge.state import read_state, update_state
from agentx_core.mining.habits import Habits
from agentx_core.mining.observation import Observation
from agentx_core.mining.scheduled import schedule_observations
from agentx_core.secrets import contains_secret
from agentx_core.text import count, one_line, parse_time, timestamp
from agentx_core.workspace import Workspace
from agentx_models.knowledge import EntityFact
from agentx_models.mining import CaptureReport

ALL_DAYS = 0

_USUAL_DAYS = 30
_MOST_DAYS = 18_000
_SECTION = "capture"


def days_in(text: str) -> int:
    """`30`, `30d` or `all`."""
    written = text.strip().lower()
    number = written.removesuffix("d")
    if written == "all":
        return ALL_DAYS
    if not (number.isascii() and number.isdigit() and number.strip("0")):
        raise UsageError(f'"{one_line(text, 40)}" is not a number of days.', "Give one such as 30, or all.")
    return int(number) if len(number) < 6 and int(number) <= _MOST_DAYS else ALL_DAYS


def capture(workspace: Workspace, days: int | None = None) -> CaptureReport:
    """Replace the observed facts. With no `days`, the range is the last capture's, at first 30 days."""
    from agentx_core.analytics.traces import read_tasks

    require_a_home(workspace)
    if days is None:
        kept = _state(workspace).get("days")
        days = kept if type(kept) is int and 0 <= kept <= _MOST_DAYS else _USUAL_DAYS
    path = knowledge_dir(workspace) / OBSERVED
    before = {(fact.about, fact.text): fact for fact in parse_facts(text_of(path), str(path), "observed")}
    habits = Habits(files_are_private=workspace.config.wiki.capture.private)
    for task in read_tasks(workspace, since_ms=int((time.time() - days * 86_400) * 1000) if days else None):
        habits.add(task)
    found = [*habits.observations(), *schedule_observations(workspace)]
    facts = [
        _fact(each, before.get((entities(each.about), each.text)))
        for each in found
        if not contains_secret("\n".join([each.text, *each.about]))
    ]
    replace_observed(workspace, facts)
    update_state(workspace, _SECTION, {"days": days, "at": timestamp()})
    added = sum((fact.about, fact.text) not in before for fact in facts)
    removed = len(before) - (len(facts) - added)
    return CaptureReport(
        days=days or None, tasks=habits.tasks, facts=tuple(facts), added=added, removed=removed
    )


def describe_capture(report: CaptureReport) -> str:
    span = f"the last {count(report.days, 'day')}" if report.days else "all time"
    return (
        f"Observed {count(len(report.facts), 'fact')} in the settings and in {count(report.tasks, 'task')} "
        f"of {span}: {report.added:,} new, {report.removed:,} no longer seen."
    )


def captured_within(workspace: Workspace, span: timedelta) -> bool:
    """A time in the future, as a clock that was set back leaves, does not count."""
    last = parse_time(str(_state(workspace).get("at")))
    return last is not None and timedelta(0) <= datetime.now(UTC) - last < span


def _state(workspace: Workspace) -> dict[str, Any]:
    section = read_state(workspace).get(_SECTION)
    return section if isinstance(section, dict) else {}


def _fact(found: Observation, before: EntityFact | None) -> EntityFact:
    return EntityFact(
        id=fact_id(found.kind, found.about, found.text),
        kind=found.kind,
        about=entities(found.about),
        text=found.text,
        status="observed",
        source="capture",
        first_seen=(before and before.first_seen) or today(),
        last_confirmed=today(),
        confirmations=found.sessions,
        origin="observed",
        file=OBSERVED,
    )
