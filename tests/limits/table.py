"""The rows of docs/limits.md, and the trial of each."""

import importlib
import os
import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import NamedTuple

from tests.limits.caps import MEMORY_BYTES, under_caps
from tests.limits.project import Project, warm_up

PAGE = Path(__file__).parents[2] / "docs" / "limits.md"


class Trial(NamedTuple):
    work: Callable
    figures: tuple = ()
    lowered: dict | None = None
    """For the test suite: by module, smaller values of the limits that take seconds to reach."""
    memory: int = MEMORY_BYTES

    def run(self, folder, *, full):
        def work():
            os.environ["HOME"] = str(folder)
            for module, values in ({} if full else self.lowered or {}).items():
                assert values.keys() <= vars(module).keys()
                vars(module).update(values)
            self.work(Project(folder / "project", full=full))

        warm_up()
        return under_caps(work, memory=self.memory)


_TRIALS = {}


def trial(row, *figures, lowered=None, memory=MEMORY_BYTES):
    """`row` is the first cell, and `figures` are the constants behind the numbers in the second."""

    def register(work):
        assert row not in _TRIALS
        _TRIALS[row] = Trial(work, figures, lowered, memory)
        return work

    return register


@cache
def trials():
    for file in sorted(Path(__file__).with_name("trials").glob("*.py")):
        importlib.import_module(f"tests.limits.trials.{file.stem}")
    return _TRIALS


def rows(heading):
    """The numbers in the second cell of each row of the table under a heading, by the first cell."""
    section = PAGE.read_text().partition(f"{heading}\n")[2].partition("\n#")[0]
    cells = [line.split("|")[1:3] for line in section.splitlines() if line.startswith("|")][2:]
    found = {what.strip(): numbers_in(limit) for what, limit in cells}
    assert found and len(found) == len(cells)
    return found


def numbers_in(text):
    return tuple(int(each.replace(",", "")) for each in re.findall(r"\d+(?:,\d{3})*", text))
