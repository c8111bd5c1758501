"""Generated tasks with a fixed seed, the same ones in the trace store and in AgentX's tables."""

import json
import math
import random
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any

from agentx_core.analytics.spool import record_tasks
from agentx_core.lessons.error_classes import error_class
from agentx_core.workspace import Workspace, open_workspace
from agentx_models.traces import Step, TaskTrace

DAYS = 90
AGENTS = 5
VERBS = ("Send", "Check", "Rebuild", "Review", "Archive")
THINGS = ("billing report", "backup logs", "search index", "open tickets", "release notes", "invoice export")
TOOLS = ("Bash", "Read", "WebFetch", "mcp__helpdesk__update_ticket")
SCHEMA = """
CREATE TABLE task_traces (
    task_id TEXT PRIMARY KEY, agent_id TEXT, channel TEXT, final_session_id TEXT, status TEXT,
    started_at INTEGER, duration_ms INTEGER, input_tokens INTEGER, output_tokens INTEGER,
    original_message TEXT, num_turns INTEGER, injected_context TEXT
);
CREATE TABLE task_trace_steps (
    task_id TEXT, seq INTEGER, name TEXT, action TEXT, status TEXT, error TEXT, PRIMARY KEY (task_id, seq)
);
"""
ERROR = "HTTP 429 on /tickets/{}: too many requests"
FAILURE_LESSONS = {tool: f"lesson:patterns/{tool.lower()}-429" for tool in TOOLS if tool != "Read"}


def generate(count: int, seed: int = 7) -> Iterator[TaskTrace]:
    """Oldest first, over the last 90 days: 5 agents, each with 30 repeated tasks.

    Each repeated task gains a lesson at some point, which 90% of its later runs get. Every second lesson
    saves 30% of the tokens. One task in 20 fails, and one in 10 is of a kind that never repeats.
    Halfway, three of the four tools gain a failure lesson, which each run gets in which that tool fails.
    """
    chance = random.Random(seed)
    end, span = int(time.time() // 86_400) * 86_400_000, DAYS * 86_400_000
    kinds = [f"{verb} the {thing}" for verb in VERBS for thing in THINGS]
    added = [[chance.uniform(0.3, 0.9) for _ in kinds] for _ in range(AGENTS)]
    for number in range(count):
        agent, kind = chance.randrange(AGENTS), chance.randrange(len(kinds))
        is_lone, failed = chance.random() < 0.1, chance.random() < 0.05
        given = not is_lone and number / count > added[agent][kind] and chance.random() < 0.9
        tokens = int(12_000 * math.exp(chance.gauss(0, 0.3)) * (0.7 if given and kind % 2 else 1))
        topic = "".join(chance.choices("abcdefghijklmnop", k=8))
        tool, error = TOOLS[kind % len(TOOLS)], ERROR.format(number) if failed else None
        taught = FAILURE_LESSONS.get(tool) if failed and number >= count / 2 else None
        yield TaskTrace(
            task_id=f"{number:08x}{chance.getrandbits(72):018x}",
            agent_id=f"agent-{agent}",
            session_id=f"session-{agent}-{number // 20:08x}",
            source="api",
            channel="cron",
            status="error" if failed else "ok",
            success=not failed,
            started_at=end - span + span * number // count,
            duration_ms=tokens * 7 + chance.randrange(5000),
            message=f"Explain {topic} to me" if is_lone else f"{kinds[kind]} for customer {number % 9973}",
            turns=max(1, tokens // 1500),
            input_tokens=tokens - tokens // 10,
            output_tokens=tokens // 10,
            lessons=tuple(filter(None, (f"memory:m{agent}-{kind}" * given, taught))),
            steps=(
                Step(seq=0, tool=tool, status="error" if failed else "ok", error=error),
                Step(seq=1, tool="Bash", status="ok"),
            ),
        )


def make_store(folder: Path, count: int) -> Workspace:
    """A workspace in `folder` with the failure lessons, and `count` tasks in its spool."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "agentx.json").write_text("{}")
    workspace = open_workspace(folder)
    for tool, lesson in FAILURE_LESSONS.items():
        _approve(workspace, tool, lesson)
    record_tasks(workspace, generate(count))
    return workspace


def _approve(workspace: Workspace, tool: str, lesson: str) -> None:
    from agentx_core.lessons.stamping import failure_subject
    from agentx_core.proposals import review
    from agentx_core.proposals.store import propose
    from agentx_core.review.deciding import decision_by
    from agentx_core.wiki.folder import own_wiki
    from agentx_models.proposals import Article, Evidence, EvidenceSource, FailureEvidence

    wiki, kind = own_wiki(workspace), error_class(ERROR.format(1))
    stamp = failure_subject("agent-0", tool, "error", kind) + "@2"
    failure = FailureEvidence(tool=tool, error_class=kind, runs=4)
    source = EvidenceSource(stamp=stamp, kind="failure", agent_id="agent-0", failure=failure)
    path = f"{lesson.removeprefix('lesson:')}.md"
    article = Article(path=path, title=f"Slow down on {tool}", content="Wait first.", promoted_from=(stamp,))
    propose(wiki, article, Evidence(agents=("agent-0",), occurrences=4, sources=(source,)))
    review.approve(wiki, review.items(wiki)[0], decision_by(workspace, "benchmark"))


def make_sqlite(file: Path, count: int) -> None:
    """The same tasks in AgentX's tables."""
    tasks = generate(count)
    with closing(sqlite3.connect(file)) as database, database:
        database.executescript(SCHEMA)
        while batch := list(islice(tasks, 10_000)):
            database.executemany(f"INSERT INTO task_traces VALUES ({', '.join('?' * 12)})", map(_row, batch))
            steps = (row for task in batch for step in task.steps for row in _step_rows(task, step))
            database.executemany("INSERT INTO task_trace_steps VALUES (?, ?, ?, ?, ?, ?)", steps)


def _row(task: TaskTrace) -> tuple[Any, ...]:
    """AgentX's context has no place for the wiki's lessons, so they get a key of their own."""
    memory = [each.removeprefix("memory:") for each in task.lessons or () if each.startswith("memory:")]
    context = {"memory": memory, "procedures": [], "wiki": False}
    if taught := [each for each in task.lessons or () if each.startswith("lesson:")]:
        context["lessons"] = taught
    who = (task.task_id, task.agent_id, task.channel, task.session_id, task.status)
    sizes = (task.started_at, task.duration_ms, task.input_tokens, task.output_tokens)
    return (*who, *sizes, task.message, task.turns, json.dumps(context))


def _step_rows(task: TaskTrace, step: Step) -> list[tuple[Any, ...]]:
    return [
        (task.task_id, 2 * step.seq, "tool_use", step.tool, "in-flight", None),
        (task.task_id, 2 * step.seq + 1, "tool_result", None, step.status, step.error),
    ]
