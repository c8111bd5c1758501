"""Which environments to ask about, and gathering what they run."""

import asyncio
import re
from collections.abc import Awaitable, Callable, Iterable, Sequence
from typing import NamedTuple

from agentx_core.live.failures import ReadError, attempt, worst
from agentx_core.live.outside import NAME_CHARS, clean
from agentx_models.reads import Environment

MAX_ENVIRONMENTS = 6
PRODUCTION = "production"
NOTHING_RECORDED = "no deployment is recorded at the source"

_KINDS = (
    (0, re.compile(r"^(?:production|prod|prd|live)$")),
    (4, re.compile(r"(?<![a-z])(?:p?review|(?:pr|mr|pull)[-_/ #]?\d)")),
    (2, re.compile(r"(?<![a-z])(?:stag(?:e|ing)|(?:pre|non)[-_ ]?prod(?:uction)?|uat|qa|canary)(?![a-z])")),
    (1, re.compile(r"(?<![a-z])(?:production|prod|prd|live)(?![a-z])")),
)


class Survey(NamedTuple):
    running: tuple[Environment, ...] = ()
    note: str | None = None
    """What is missing from `running`."""
    error: ReadError | None = None
    """Why some of it could not be read."""


def rank(name: str) -> int:
    """Production, its regions, staging, the rest, and previews last."""
    return next((place for place, pattern in _KINDS if pattern.search(name.lower())), 3)


def choose(names: Iterable[str], *, first: Iterable[str] = (), whole: bool) -> tuple[list[str], str | None]:
    """The host's environments that are asked about, and a note if there are others.

    `first` are those that the host calls production; `whole` says whether `names` is all that it has.
    """
    production = set(first)
    ranked = sorted(dict.fromkeys(names), key=lambda name: min(rank(name), 1 if name in production else 4))
    left_out = len(ranked) > MAX_ENVIRONMENTS or not whole
    return ranked[:MAX_ENVIRONMENTS], "other environments were not read" if left_out else None


async def survey_each(
    names: Sequence[str], runs: Callable[[str], Awaitable[Environment]], note: str | None = None
) -> Survey:
    """Ask about all at once. One that fails is not known, and does not take the others with it."""
    names = sorted(dict.fromkeys(names), key=lambda name: rank(name) > 0)
    results = await asyncio.gather(*(attempt(runs(name)) for name in names))
    # Cleaning can make two names alike. The one that was not changed keeps its name.
    taken = {name for name in names if clean(name, NAME_CHARS) == name}
    running = []
    for name, result in zip(names, results, strict=True):
        label = base = clean(name, NAME_CHARS) or "unnamed"
        copy = 1
        while label != name and label in taken:
            label = f"{base}+{(copy := copy + 1)}"
        taken.add(label)
        if isinstance(result, ReadError):
            running.append(Environment(name=label, note=result.cause))
        else:
            running.append(result.model_copy(update={"name": label}))
    return Survey(
        tuple(running), note, worst([result for result in results if isinstance(result, ReadError)])
    )


def newer_deploy(state: str, on: str | None) -> str:
    return f"newest deploy {state.replace('_', ' ')} {on or ''}".rstrip()


def nothing_running(name: str, newer: str | None) -> Environment:
    """`newer` tells of a deployment that did not succeed, if there is one."""
    note = f"no successful deployment was found, {newer}" if newer else NOTHING_RECORDED
    return Environment(name=name, note=note)
