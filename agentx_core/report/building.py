"""The lesson report. Making it changes nothing in the wiki."""

from pathlib import Path

from agentx_core.analytics.agentx_db import find_database
from agentx_core.analytics.connection import connect
from agentx_core.analytics.filters import agent_allowed
from agentx_core.analytics.store import Store
from agentx_core.errors import AgentxError
from agentx_core.report.comparing import Comparer
from agentx_core.report.taught import readable_lessons, taught_failures
from agentx_core.report.verdicts import judge
from agentx_core.wiki.folder import Wiki
from agentx_core.workspace import Workspace
from agentx_models.report import LessonReport


def can_have_traces(workspace: Workspace, path: Path | None = None) -> bool:
    return bool(find_database(workspace, path) or workspace.config_path or Store(workspace).exists())


def lesson_report(
    workspace: Workspace,
    wiki: Wiki | None = None,
    *,
    since_ms: int | None = None,
    agent: str | None = None,
    min_runs: int = 2,
    path: Path | None = None,
    trends: int = 0,
) -> LessonReport:
    """An agent gets its own rows only. `wiki` supplies the titles, and the failures of failure lessons.

    The first `trends` effects come with their course over time.
    """
    agent = agent_allowed(workspace, agent)
    if not can_have_traces(workspace, path):
        raise AgentxError(
            f"No db at {workspace.root / '.agentx' / 'db.sqlite'}.",
            "Run this in the folder that holds agentx.json, name that folder with --cwd, or give --path.",
        )
    lessons = readable_lessons(wiki) if wiki else {}
    with connect(workspace, path, only=["raw.tasks"]) as connection:
        comparer = Comparer(connection, since_ms, agent)
        comparisons = comparer.compare(max(min_runs, 1), taught_failures(connection, lessons, agent))
        effects, tests = judge(comparisons, {id: lesson.title for id, lesson in lessons.items()})
        courses = comparer.trends((each.agent_id, each.cluster, each.lesson) for each in effects[:trends])
    return LessonReport(
        effects=tuple(effects),
        tests=tests,
        since_ms=since_ms,
        agent=agent,
        trends=tuple(map(tuple, courses.values())),
    )
