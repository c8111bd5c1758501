"""Finding a repair's lines on the page as it is now."""

from collections import defaultdict
from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import cached_property

from agentx_core.rules.ignore_markers import ignored_lines
from agentx_core.verify.scanning import detect
from agentx_models.pages import Page
from agentx_models.reads import Read, Repository
from agentx_models.verify import Repair

_ALIKE = 0.5


class Locator:
    def __init__(self, page: Page, listed: Sequence[Repository]) -> None:
        self.page = page
        self._listed = listed

    def places(self, repair: Repair) -> list[int]:
        """Where the same lines still say something of the same things, as prose that is not ignored."""
        return [
            line
            for line in self.occurrences(repair.before)
            if all(
                self._speaks_of(basis.read, range(line, line + len(repair.before))) for basis in repair.basis
            )
        ]

    def place(self, repair: Repair) -> int | None:
        """The first line. None if they changed, or if it is no longer clear which of several are meant."""
        places = self.places(repair)
        if repair.line in places:
            return repair.line
        is_clear = places and len(places) >= repair.twins
        return min(places, key=lambda line: abs(line - repair.line)) if is_clear else None

    def occurrences(self, lines: Sequence[str]) -> list[int]:
        found = self._lines_reading.get(lines[0], []) if lines else []
        return [line for line in found if self.page.lines[line - 1 : line - 1 + len(lines)] == tuple(lines)]

    def likeliest(self, repair: Repair) -> int | None:
        """The lines of the body that most resemble the repair's, if any do."""
        size, matcher = len(repair.before), SequenceMatcher(None, "", "\n".join(repair.before)[:2000], False)
        starts = range(self.page.body_start, len(self.page.lines) - size + 2)
        best, best_ratio = None, _ALIKE
        for line in sorted(starts, key=lambda line: abs(line - repair.line))[:400]:
            if self._is_about_others(repair, range(line, line + size)):
                continue
            matcher.set_seq1(self.page.text(line, line + size - 1)[:2000])
            if matcher.quick_ratio() > best_ratio and (ratio := matcher.ratio()) > best_ratio:
                best, best_ratio = line, ratio
        return best

    def _is_about_others(self, repair: Repair, lines: range) -> bool:
        """However alike the words are, a line about #12 is not what a repair of #13 was made for."""
        names_any = any(self._reads_on.get(line) for line in lines)
        return names_any and not any(self._speaks_of(basis.read, lines) for basis in repair.basis)

    def _speaks_of(self, read: Read, lines: range) -> bool:
        return any(
            other.number == read.number and other.repo in (None, read.repo)
            for line in lines
            for other in self._reads_on.get(line, ())
        )

    @cached_property
    def _lines_reading(self) -> dict[str, list[int]]:
        found = defaultdict(list)
        for number, line in enumerate(self.page.lines[self.page.body_start - 1 :], self.page.body_start):
            found[line].append(number)
        return found

    @cached_property
    def _reads_on(self) -> dict[int, list[Read]]:
        ignored, found = ignored_lines(self.page), defaultdict(list)
        for sentence, read in detect(self.page, self._listed).leads():
            if ignored.isdisjoint(sentence.line_numbers):
                found[sentence.line_start].append(read)
        return found
