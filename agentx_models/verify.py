"""What verify found, and the repairs that it proposes."""

from typing import Literal

from pydantic import ConfigDict

from agentx_models.base import Record
from agentx_models.reads import FailedRead, Read, Repository

Level = Literal["error", "warning", "note"]


class Finding(Record):
    """Something wrong at one line of one file, as CI systems show it."""

    rule: str
    level: Level
    file: str
    """Relative to the working folder, with forward slashes."""
    line: int
    message: str


class StaleLine(Record):
    """A statement that its source contradicts."""

    path: str
    """As a query would cite it."""
    line: int
    page_says: str
    source_says: str
    url: str | None = None
    found_by: Literal["rules", "model"] = "rules"
    file: str
    """On disk."""
    fact: str | None = None
    """The id, when it is a checked fact and not a page."""
    proposal: str | None = None
    """The repair or question that waits for it."""
    note: str | None = None
    """Why none waits, in a run that proposes."""


class UncheckedLine(Record):
    """A statement that no source confirmed or contradicted."""

    path: str
    line: int
    page_says: str
    reason: str
    failed: bool
    """A read failed or was not made. Otherwise the source could not tell, or the line may need none."""
    file: str
    fact: str | None = None
    reference: str | None = None
    """What could not be read, as in `#42 in harbor/billing`."""


class UnclearLine(Record):
    """A sentence that may lean on a source, which neither the rules nor a model made a statement of."""

    path: str
    line: int
    page_says: str
    file: str


class Counts(Record):
    """Statements, by verdict."""

    fresh: int = 0
    stale: int = 0
    unchecked: int = 0
    ignored: int = 0
    unclear: int = 0


class VerifyReport(Record):
    checked: int
    """The statements that a source confirmed or contradicted."""
    stale: tuple[StaleLine, ...] = ()
    live_failed: tuple[FailedRead, ...] = ()
    unchecked: tuple[UncheckedLine, ...] = ()
    unclear: tuple[UnclearLine, ...] = ()
    counts: Counts = Counts()
    pages: int = 0
    facts: int = 0
    reads: int = 0
    requests: int = 0
    has_sources: bool = True
    complete: bool = True
    """A source is listed, every page was opened, and every read that a statement needs was answered."""
    unreadable: tuple[Finding, ...] = ()
    """Files that should have been checked and could not be opened."""
    paused: str | None = None
    """Why some reads were left for the next run."""
    proposed: tuple[str, ...] = ()
    withdrawn: tuple[str, ...] = ()
    renewed: tuple[str, ...] = ()
    questions: tuple[str, ...] = ()
    mode: Literal["rules", "model"] = "rules"
    warnings: tuple[str, ...] = ()


class Basis(Record):
    """One stale statement of a repair, and what its source said. Only `source_says` holds its free text."""

    page_says: str
    read: Read
    aspect: str
    place: str | None = None
    state: str
    """Differs whenever the source has changed in a way that bears on the statement."""
    source_says: str
    url: str | None = None
    found_by: Literal["rules", "model"] = "rules"


class Attempt(Record):
    """An approval that is about to write its page, by which a rerun knows that it did."""

    lines: tuple[str, ...]
    digest: str
    by: str
    at: str
    reason: str | None = None


class Repair(Record):
    """A proposed edit to some lines. All text in it has been through the secret screen."""

    model_config = ConfigDict(extra="allow")

    id: str
    status: Literal["pending", "approved", "rejected", "withdrawn"] = "pending"
    key: str
    """The page's key."""
    line: int
    """The first line of `before`, when last seen."""
    before: tuple[str, ...]
    after: tuple[str, ...]
    twins: int = 1
    """How many places on the page said the same of the same thing."""
    basis: tuple[Basis, ...]
    repositories: tuple[Repository, ...] = ()
    """Those that were read, which the command that approves need not list."""
    met_by_query: bool = False
    created_at: str
    attempt: Attempt | None = None
    decided_by: str | None = None
    decided_at: str | None = None
    reason: str | None = None
    lapsed: bool = False
    """The source has changed since the decision, which so holds back no new proposal."""
