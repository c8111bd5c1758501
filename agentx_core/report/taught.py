"""What the shared wiki knows of its lessons: their titles, and the failures that they were made from."""

from collections import defaultdict
from collections.abc import Mapping

from agentx_core.analytics.connection import fetch
from agentx_core.analytics.engine import Connection
from agentx_core.lessons.fitting import lesson_id
from agentx_core.lessons.shelf import Shelved, shelved_lessons
from agentx_core.lessons.stamping import failure_key, failure_subject, split_stamp
from agentx_core.report.comparing import load_sql
from agentx_core.wiki.access import tokens_of
from agentx_core.wiki.folder import Wiki
from agentx_models.pages import Viewer
from agentx_models.report import TaughtFailure


def readable_lessons(wiki: Wiki) -> dict[str, Shelved]:
    """By id. A person gets them all, and an agent those that it may read."""
    agent = wiki.workspace.env.agent_id
    tokens = tokens_of(Viewer(agent=agent, home=agent)) if agent else None
    return {
        lesson_id(lesson.path): lesson
        for lesson in shelved_lessons(wiki)
        if tokens is None or not tokens.isdisjoint(lesson.readers)
    }


def taught_failures(
    connection: Connection, lessons: Mapping[str, Shelved], agent: str | None
) -> dict[str, list[TaughtFailure]]:
    """By lesson, one for each tool."""
    keys = {id: set(lesson.failures) for id, lesson in lessons.items()}
    subjects = {
        id: {split_stamp(stamp)[0] for stamp in lesson.stamps if stamp.startswith("failure:")}
        for id, lesson in lessons.items()
        if not lesson.failures
    }
    # With its proposal gone, a stamp's hash can still be matched to a failure in the traces.
    if any(subjects.values()):
        for row in fetch(connection, load_sql("failures/kinds"), {"agent": agent}):
            subject = failure_subject(*row.values())
            for id in (id for id, stamped in subjects.items() if subject in stamped):
                keys[id].add(failure_key(row["tool"], row["error_class"]))
    return {id: _by_tool(failures) for id, failures in keys.items() if failures}


def _by_tool(keys: set[str]) -> list[TaughtFailure]:
    classes: defaultdict[str, list[str]] = defaultdict(list)
    for tool, _, error_class in (key.partition("|") for key in sorted(keys)):
        classes[tool].append(error_class)
    return [TaughtFailure(tool=tool, error_classes=tuple(each)) for tool, each in classes.items()]
