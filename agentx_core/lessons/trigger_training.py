"""Train the trigger of each approved or pending failure lesson on the captured sessions."""

import time
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from agentx_core.analytics.traces import read_tasks
from agentx_core.capture.entries import read_entries
from agentx_core.inference.registry import load_static_embedder
from agentx_core.inference.text_ranking import truncate_prompt
from agentx_core.lessons.calls import command_of, programs, short_name
from agentx_core.lessons.failures import FailureGroup, FailureLog
from agentx_core.lessons.history import History
from agentx_core.lessons.moves import move_of
from agentx_core.lessons.signatures import is_learning_job
from agentx_core.lessons.stamping import split_stamp
from agentx_core.lessons.trigger_regression import Example, TriggerFitter
from agentx_core.lessons.triggers import extract_term_features, read_triggers, write_triggers
from agentx_core.wiki.folder import Wiki
from agentx_models.traces import TaskTrace

TRAINING_DAYS = 90

_MIN_POSITIVE_SESSIONS, _MIN_NEGATIVE_SESSIONS = 3, 5
_MAX_POSITIVE_SESSIONS, _MAX_NEGATIVE_SESSIONS = 100, 300
_MAX_SESSIONS_PER_AGENT = 2000
_MAX_PROMPTS_PER_EXAMPLE = 20
_MAX_PROMPTS_PER_SESSION = 200
# With more, a classifier can fit whatever else the few sessions with the call have in common.
_PROMPTS_BEFORE_CALL = 2


class _Call(NamedTuple):
    tool: str
    program: str = ""
    """For a shell tool, such as `git push`."""


@dataclass
class _Session:
    prompts: list[str] = field(default_factory=list)
    first_calls: dict[_Call, int] = field(default_factory=dict)
    """The number of prompts that preceded the first occurrence of each call."""
    lacks_later_prompts: bool = False
    """Its one task is a chat that version 0.1.0 captured, whose trace has only the first prompt."""

    def add_task(self, task: TaskTrace) -> None:
        is_conversation = task.source == "chat" and not self.prompts and (task.turns or 0) > 1
        self.lacks_later_prompts = is_conversation and task.later_prompts is None
        if task.message.strip() and task.parent_task_id is None:
            self.prompts.append(truncate_prompt(task.message.strip()))
        later_prompts = task.later_prompts or ()
        step_counts = [prompt.preceding_step_count for prompt in later_prompts]
        for step in task.steps:
            prompt_count = len(self.prompts) + bisect_left(step_counts, step.seq)
            for program in ("", *programs(command_of(step))):
                self.first_calls.setdefault(_Call(step.tool, program), prompt_count)
        self.prompts += [truncate_prompt(prompt.text) for prompt in later_prompts]

    def build_example(self, calls: Iterable[_Call]) -> Example:
        """Return the prompts directly before the first of `calls`, or the latest ones if there is none."""
        end = min((self.first_calls[call] for call in calls if call in self.first_calls), default=None)
        is_located = end is not None and not self.lacks_later_prompts
        prompts = self.prompts[:end] if is_located else self.prompts
        # "Yes, go ahead" precedes many calls, but says nothing about which one.
        prompts = [prompt for prompt in prompts[-_MAX_PROMPTS_PER_EXAMPLE:] if _has_keywords(prompt)]
        return Example(prompts[-_PROMPTS_BEFORE_CALL:] if is_located else prompts, end is not None)


def train_triggers(wiki: Wiki, since_ms: int | None = None, path: Path | None = None) -> None:
    """Retrain the triggers. One whose failure no longer occurs in the traces is retained as it is.

    Args:
        since_ms: Extends the training window if it is earlier than `TRAINING_DAYS` ago.
        path: Another trace database to read.
    """
    subjects = _find_failure_subjects(History(wiki))
    previous = read_triggers(wiki)
    triggers = []
    if subjects:
        default_start = int(time.time() * 1000) - TRAINING_DAYS * 86_400_000
        start = default_start if since_ms is None else min(since_ms, default_start)
        failures, sessions = _read_sessions(read_tasks(wiki.workspace, since_ms=start, path=path))
        subjects_by_calls: dict[tuple[str, frozenset[_Call]], list[str]] = defaultdict(list)
        for group in failures:
            if matching := subjects & {group.subject, *group.aliases}:
                subjects_by_calls[group.agent, _find_failed_calls(group)] += sorted(matching)
        for agent in {agent for agent, _ in subjects_by_calls}:
            _add_chat_prompts(wiki, agent, sessions[agent])
        fitter: TriggerFitter | None = None
        for (agent, calls), call_subjects in subjects_by_calls.items():
            if examples := _select_examples(sessions[agent].values(), calls):
                fitter = fitter or TriggerFitter(load_static_embedder(wiki.workspace))
                name = " ".join(sorted(call.program or short_name(call.tool) for call in calls))
                triggers.append(fitter.fit_trigger(examples, name, call_subjects))
        _has_keywords.cache_clear()
    untrained = subjects.difference(*(trigger.subjects for trigger in triggers))
    for trigger in previous:
        if retained := tuple(subject for subject in trigger.subjects if subject in untrained):
            triggers.append(trigger.model_copy(update={"subjects": retained}))
    if tuple(triggers) != previous:
        write_triggers(wiki, triggers)


@lru_cache(maxsize=_MAX_SESSIONS_PER_AGENT * _MAX_PROMPTS_PER_EXAMPLE)
def _has_keywords(prompt: str) -> bool:
    return bool(extract_term_features(prompt))


def _find_failure_subjects(history: History) -> set[str]:
    stamps = [
        *(stamp for lesson in history.lessons.values() for stamp in lesson.stamps),
        *(stamp for proposal in history.pending.values() for stamp in proposal.article.promoted_from),
    ]
    return {split_stamp(stamp)[0] for stamp in stamps if stamp.startswith("failure:")}


def _read_sessions(tasks: Iterable[TaskTrace]) -> tuple[list[FailureGroup], dict[str, dict[str, _Session]]]:
    """Return every failure, and the latest sessions by agent and session id."""
    failures = FailureLog()
    sessions: dict[str, dict[str, _Session]] = defaultdict(dict)
    for task in tasks:
        if is_learning_job(task):
            continue
        failures.add(task)
        agent_sessions = sessions[task.agent_id]
        session = agent_sessions.setdefault(task.session_id, _Session())
        if len(session.prompts) < _MAX_PROMPTS_PER_SESSION:
            session.add_task(task)
        if len(agent_sessions) > _MAX_SESSIONS_PER_AGENT:
            del agent_sessions[next(iter(agent_sessions))]
    return failures.recurring(1), sessions


def _find_failed_calls(group: FailureGroup) -> frozenset[_Call]:
    """Return the tool, or for a shell tool the programs that failed in at least half of the sessions."""
    moves = [move_of(sighting.watch.failed) for sighting in group.sightings.values() if sighting.watch]
    commands = [
        {program for program in programs(move.command) if program in move.what}
        for move in moves
        if move and move.command
    ]
    if not commands:
        return frozenset([_Call(group.tool)])
    return frozenset(
        _Call(group.tool, program)
        for program in set().union(*commands)
        if 2 * sum(program in command for command in commands) >= len(commands)
    )


def _add_chat_prompts(wiki: Wiki, agent: str, sessions: dict[str, _Session]) -> None:
    """Add the later prompts that traces lack from the entries, which do not say when a call was made."""
    if not any(session.lacks_later_prompts for session in sessions.values()):
        return
    for entry in read_entries(wiki, agent):
        session = sessions.get(entry.session or "")
        if session and session.lacks_later_prompts and entry.content.startswith("User: "):
            prompt = truncate_prompt(entry.content.removeprefix("User: ").partition("\n\nAgent: ")[0].strip())
            if prompt and prompt not in session.prompts and len(session.prompts) < _MAX_PROMPTS_PER_EXAMPLE:
                session.prompts.append(prompt)


def _select_examples(sessions: Iterable[_Session], calls: frozenset[_Call]) -> list[Example]:
    """Return the latest sessions with and without a call, or none if either kind is too rare."""
    examples = [example for session in sessions if (example := session.build_example(calls)).prompts]
    positives = [example for example in examples if example.has_call][-_MAX_POSITIVE_SESSIONS:]
    negatives = [example for example in examples if not example.has_call][-_MAX_NEGATIVE_SESSIONS:]
    is_sufficient = len(positives) >= _MIN_POSITIVE_SESSIONS and len(negatives) >= _MIN_NEGATIVE_SESSIONS
    return [*positives, *negatives] if is_sufficient else []
