"""The commands in the manual that no test can run as written: why, and what covers each instead."""

import re
from typing import NamedTuple


class NotRun(NamedTuple):
    command: str
    """A regular expression for its start."""
    reason: str
    covered_by: str
    """A file of this repository."""
    pages: str = ""
    """A regular expression for the pages on which this holds. By default all."""


NOT_RUN = (
    NotRun(r"make (demo|test|lint)\b", "It installs packages, or runs this suite", ".ci/run"),
    NotRun(r"source \.venv/", "The tests run in that environment already", ".ci/run"),
    NotRun(r"pip (install|wheel) ", "It needs a package index", ".ci/wheel"),
    NotRun(r"agentx demo --serve", "It serves until Ctrl-C", "tests/app/test_demo_console.py"),
    NotRun(
        r"agentx daemon start --detach",
        "A daemon takes seconds to start, and nothing later on the page needs it",
        "docs/operating.md",
        pages=r"README|schedules|mesh",
    ),
    NotRun(r"duckdb ", "DuckDB's shell is another program", "tests/app/test_analytics.py"),
    NotRun(
        r"sudo -u postgres |prefect ",
        "It needs PostgreSQL, or a Prefect server and its workers",
        "tests/deployments/test_work_pool.py",
    ),
)


def excuse_for(page, text):
    fitting = (each for each in NOT_RUN if re.match(each.command, text) and re.search(each.pages, page))
    return next(fitting, None)
