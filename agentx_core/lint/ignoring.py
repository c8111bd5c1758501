"""The faults that a page's author has marked as meant."""

from collections.abc import Callable, Iterable, Sequence

from agentx_core.lint.rules import Fault
from agentx_core.rules.ignore_markers import ignored_among
from agentx_models.pages import Block


class Ignored:
    """Told of each file in turn. A marker for a whole page hides no error, since it would hide later ones."""

    def __init__(self) -> None:
        self._lines: dict[tuple[str, bool], set[int]] = {}

    def add(self, location: str, lines: Sequence[str], find_blocks: Callable[[], Sequence[Block]]) -> None:
        if marked := ignored_among(lines, find_blocks):
            self._lines[location, False] = marked
            self._lines[location, True] = ignored_among(lines, find_blocks, whole_file=False)

    def heeded(self, faults: Iterable[Fault]) -> list[Fault]:
        return [
            each
            for each in faults
            if each.line not in self._lines.get((each.location, each.level == "error"), ())
        ]
