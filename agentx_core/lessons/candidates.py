"""What may become a lesson, and the lesson drafted from it."""

import re
from typing import NamedTuple

from agentx_core.lessons.stamping import failure_key, split_stamp
from agentx_core.search.analysis import fold
from agentx_models.proposals import Article, EvidenceSource

_SLUG_CHARS = 60


class Candidate(NamedTuple):
    """A note, a recurring failure or a procedure."""

    source: EvidenceSource
    agent: str
    title: str
    text: str
    """Fit for a public page. What only the reviewer should see is in `source`."""
    tags: tuple[str, ...] = ()
    aliases: frozenset[str] = frozenset()
    """Other subjects under which it may have been stamped."""

    @property
    def stamp(self) -> str:
        return self.source.stamp

    @property
    def subjects(self) -> frozenset[str]:
        return self.aliases | {split_stamp(self.stamp)[0]}

    @property
    def is_note(self) -> bool:
        return self.source.kind == "memory"

    @property
    def failure(self) -> str | None:
        failure = self.source.failure
        return failure_key(failure.tool, failure.error_class) if failure else None


class Draft(NamedTuple):
    article: Article
    candidates: tuple[Candidate, ...]
    """The evidence."""
    due: tuple[Candidate, ...]
    """Those of them that had not been offered before."""
    base: str | None = None
    """The file stamp of the lesson that it updates, as it was read. None for a new one."""


def path_for(title: str) -> str:
    slug = re.sub(r"[\W_]+", "-", fold(title)).strip("-")
    if len(slug) > _SLUG_CHARS:
        slug = slug[:_SLUG_CHARS].rsplit("-", 1)[0]
    return f"patterns/{slug or 'lesson'}.md"
