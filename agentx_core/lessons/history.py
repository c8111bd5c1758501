"""What has been offered before: the stamps in the ledger, in proposals and in the lessons themselves."""

from collections import defaultdict
from collections.abc import Iterable

from agentx_core.lessons.candidates import Candidate
from agentx_core.lessons.shelf import Shelved, shelved_lessons
from agentx_core.lessons.stamping import failure_key, split_stamp
from agentx_core.proposals.stamps import read_stamps
from agentx_core.proposals.store import read_proposals
from agentx_core.wiki.folder import Wiki
from agentx_models.lessons import CandidateState
from agentx_models.proposals import Proposal


class History:
    """As it stood when it was read. A proposal counts by itself, since a run can die before it stamps."""

    def __init__(self, wiki: Wiki, warnings: list[str] | None = None) -> None:
        self.in_ledger = {record.stamp for record in read_stamps(wiki)}
        self.lessons = {lesson.path: lesson for lesson in shelved_lessons(wiki)}
        self.proposals: list[Proposal] = []
        self.pending: dict[str, Proposal] = {}
        """By the path of the page."""
        self._versions: dict[str, set[str]] = defaultdict(set)
        self._waiting: set[str] = set()
        self._taught: dict[str, Shelved] = {}
        self.stamp(self.in_ledger)
        for proposal in read_proposals(wiki, skipped=warnings):
            self.add(proposal)
        for lesson in self.lessons.values():
            self.stamp(lesson.stamps)
            if lesson.readers == ["public"]:
                names = [*(split_stamp(stamp)[0] for stamp in lesson.stamps), *lesson.failures]
                self._taught |= dict.fromkeys(names, lesson)

    def add(self, proposal: Proposal) -> None:
        self.proposals.append(proposal)
        self.stamp(proposal.article.promoted_from)
        if proposal.status == "pending":
            self.pending[proposal.article.path] = proposal
            self._waiting |= {split_stamp(stamp)[0] for stamp in proposal.article.promoted_from}
            failures = (source.failure for source in proposal.evidence.sources)
            self._waiting |= {failure_key(each.tool, each.error_class) for each in failures if each}

    def stamp(self, stamps: Iterable[str]) -> None:
        for subject, version in map(split_stamp, stamps):
            self._versions[subject].add(version)

    def state_of(self, candidate: Candidate) -> CandidateState:
        if not self._waiting.isdisjoint(_names(candidate)):
            return "waiting"
        version = split_stamp(candidate.stamp)[1]
        earlier = {each for subject in candidate.subjects for each in self._versions.get(subject, ())}
        if candidate.is_note:
            return "decided" if version in earlier else "new"
        # The count falls again as old sessions leave the window, and that is no news.
        levels = (int(each) for each in earlier if each.isascii() and each.isdigit() and len(each) < 9)
        return "decided" if max(levels, default=-1) >= int(version) else "new"

    def lesson_from(self, candidates: Iterable[Candidate]) -> Shelved | None:
        """The public lesson that any of these went into."""
        names = (name for candidate in candidates for name in _names(candidate))
        return next(filter(None, map(self._taught.get, names)), None)

    def lesson_titled(self, title: str) -> Shelved | None:
        public = (lesson for lesson in self.lessons.values() if lesson.readers == ["public"])
        return next((lesson for lesson in public if lesson.title.casefold() == title.casefold()), None)


def _names(candidate: Candidate) -> list[str]:
    return [*sorted(candidate.subjects), *filter(None, [candidate.failure])]
