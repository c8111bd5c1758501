"""Finding a task that succeeded the same way in several sessions, and writing its steps down."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from agentx_core.lessons.candidates import Candidate
from agentx_core.lessons.moves import Move, instruction, move_of
from agentx_core.lessons.requests import REQUEST_CHARS, applies_to, common_words, topic_of
from agentx_core.lessons.signatures import is_learning_job
from agentx_core.lessons.stamping import level_of, subject_of
from agentx_core.secrets import mask
from agentx_core.text import iso_time, one_line
from agentx_models.proposals import EvidenceSource
from agentx_models.traces import TaskTrace

_MIN_STEPS, _MAX_STEPS = 3, 20
_MIN_SPECIFIC = 2
_EXAMINED_SESSIONS = 50
_EXAMPLES = 5
_ALIKE = 0.5
_TITLE_WORDS = 6

Way = tuple[tuple[str, str], ...]


class Run(NamedTuple):
    task_id: str
    request: str
    moves: tuple[Move, ...]
    at: int


class Procedure(NamedTuple):
    candidate: Candidate
    steps: tuple[str, ...]
    sessions: int
    tasks: int


@dataclass
class _Tally:
    runs: dict[str, Run] = field(default_factory=dict)
    """The latest success of each session."""
    tasks: Counter[str] = field(default_factory=Counter)
    failed: set[str] = field(default_factory=set)


class ProcedureLog:
    def __init__(self) -> None:
        self._tallies: dict[tuple[str, Way], _Tally] = defaultdict(_Tally)

    def add(self, task: TaskTrace) -> None:
        if task.success is None or len(task.steps) < _MIN_STEPS or is_learning_job(task):
            return
        worked = filter(None, (move_of(step) for step in task.steps if step.status == "ok"))
        moves = tuple(next(same) for _, same in groupby(worked, lambda move: move.key))
        # Looking around differs from run to run, so only what was done decides whether the way is the same.
        way = tuple(key for key, _ in groupby(move.key for move in moves if not move.looks))
        if not _MIN_SPECIFIC <= len(way) <= _MAX_STEPS:
            return
        tally = self._tallies[task.agent_id, way]
        if task.success:
            tally.runs[task.session_id] = Run(
                task.task_id, task.message[:REQUEST_CHARS], moves, task.started_at
            )
            tally.tasks[task.session_id] += 1
        else:
            tally.failed.add(task.session_id)

    def repeated(self, min_sessions: int) -> list[Procedure]:
        """The most widespread first. A way that failed as often as it worked is no procedure."""
        found = []
        for (agent, way), tally in self._tallies.items():
            if len(tally.runs) >= min_sessions and len(tally.runs) > len(tally.failed):
                sessions = _same_task(tally.runs)
                if len(sessions) >= min_sessions and (procedure := _written(agent, way, tally, sessions)):
                    found.append(procedure)
        return sorted(found, key=lambda each: (-each.sessions, each.candidate.stamp))


def _same_task(runs: dict[str, Run]) -> list[str]:
    """The largest set of sessions whose requests are alike."""
    topics = {session: set(topic_of(run.request)) for session, run in runs.items()}

    def like(seed: set[str]) -> list[str]:
        return [
            session
            for session, topic in topics.items()
            if (shared := len(topic & seed)) and shared >= _ALIKE * min(len(topic), len(seed))
        ]

    return max(map(like, list(topics.values())[-_EXAMINED_SESSIONS:]), key=len)


def _written(agent: str, way: Way, tally: _Tally, sessions: Sequence[str]) -> Procedure | None:
    runs = [tally.runs[session] for session in sessions[-_EXAMINED_SESSIONS:]]
    words, shared = common_words([run.request for run in runs]), list(_shared_moves(runs))
    specific = {moves[0].key for moves in shared if moves[0].is_specific and not moves[0].looks}
    if not words or len({moves[0].key for moves in shared}) < _MIN_STEPS or len(specific) < _MIN_SPECIFIC:
        return None
    steps = tuple(f"{instruction(moves)}." for moves in shared)
    title = f"Procedure: {' '.join(words[:_TITLE_WORDS])}"
    opening = f"These steps did the task in {len(sessions):,} separate sessions:"
    listed = "\n".join(f"{number}. {step}" for number, step in enumerate(steps, 1))
    examples = [f"Task {run.task_id}: {one_line(mask(run.request), 160)}" for run in runs[-_EXAMPLES:]]
    failed = (
        [f"Sessions in which the same steps did not succeed: {len(tally.failed):,}."] if tally.failed else []
    )
    signature = "|".join([agent, *(f"{tool} {what}" for tool, what in way)])
    source = EvidenceSource(
        stamp=f"{subject_of('procedure', signature)}@{level_of(len(sessions))}",
        kind="procedure",
        agent_id=agent,
        type="procedure",
        name=" > ".join(what or tool for tool, what in way),
        description=title,
        updated_at=iso_time(max(run.at for run in runs)),
        excerpt="\n".join([*examples, *failed]),
        occurrences=len(sessions),
        sessions=len(sessions),
        tasks=tuple(run.task_id for run in runs[-_EXAMPLES:]),
    )
    candidate = Candidate(
        source, agent, title, f"{opening}\n\n{listed}\n\n{applies_to(words)}", ("procedure",)
    )
    return Procedure(candidate, steps, len(sessions), sum(tally.tasks[session] for session in sessions))


def _shared_moves(runs: Sequence[Run]) -> Iterator[list[Move]]:
    """Each step as every run made it. A look at a file is a step only if all of them took it there."""
    staged = [_by_stage(run.moves) for run in runs]
    for key, move in staged[-1].items():
        if all(key in stages for stages in staged) and not (move.looks and move.command):
            yield [stages[key] for stages in staged]


def _by_stage(moves: Sequence[Move]) -> dict[tuple[int, tuple[str, str]], Move]:
    found: dict[tuple[int, tuple[str, str]], Move] = {}
    stage, last = 0, None
    for move in moves:
        if not move.looks and move.key != last:
            stage, last = stage + 1, move.key
        found.setdefault((stage, move.key), move)
    return found
