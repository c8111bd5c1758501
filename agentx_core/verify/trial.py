"""Running the detector on a page as an edit would leave it."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate

from agentx_core.rules.sentences import Sentence
from agentx_core.verify.judging import FactsFor, Judged, contradicted, judge_page
from agentx_core.verify.scanning import scan_page
from agentx_core.wiki.markdown import blocks
from agentx_models.pages import Page
from agentx_models.reads import Repository

_SHORT_PAGE_LINES = 80
_BLOCKS_AROUND = 4
_DEFINITION = re.compile(r" {0,3}\[[^\[\]]+\]:")


class Trial:
    """Of a long page only the surroundings are tried, as long as they show the same stale statements."""

    def __init__(
        self, page: Page, stale: Sequence[Judged], facts_for: FactsFor, listed: Sequence[Repository]
    ) -> None:
        self._page, self._facts_for, self._listed = page, facts_for, listed
        self._text, self._body_start, self._grown = "", 1, 0
        self._starts: dict[int, int] = {}
        self._baseline: list[tuple[tuple[int, int], Judged]] = []
        self._hints = [each.statement.read.repo or "" for each in stale]
        if len(page.lines) > _SHORT_PAGE_LINES:
            self._use(_surroundings(page, [each.statement.sentence for each in stale]), 1)
            found = {(each.page_says, each.statement.read) for _, each in self._baseline}
            if all(
                (each.page_says, each.statement.read) in found for each in stale if each.found_by == "rules"
            ):
                return
        self._use(range(1, len(page.lines) + 1), page.body_start)

    def original(self, line: int) -> str:
        return self._page.lines[line - 1]

    def verdicts(self, sentence: Sentence, text: str) -> list[Judged] | None:
        """On what `text` says in the sentence's place. None if it would make something else stale."""
        start, old_end = self._span(sentence)
        if text == sentence.text:
            judged = self._baseline
        else:
            judged = self._judge(self._text[:start] + text + self._text[old_end:])
        inside = [each for span, each in judged if _overlaps(span, start, start + len(text))]
        before = _stale([each for span, each in self._baseline if not _overlaps(span, start, old_end)])
        after = _stale([each for span, each in judged if not _overlaps(span, start, start + len(text))])
        return None if after - before else inside

    def keep(self, sentence: Sentence, text: str) -> None:
        start, end = self._span(sentence)
        self._text = self._text[:start] + text + self._text[end:]
        self._grown += len(text) - len(sentence.text)
        self._baseline = self._judge(self._text)

    def lines(self, first: int, last: int) -> tuple[str, ...]:
        """What now stands for those lines of the page, if all edits were within them."""
        end = self._starts[last] + len(self.original(last)) + self._grown
        return tuple(self._text[self._starts[first] : end].split("\n"))

    def _use(self, numbers: Sequence[int], body_start: int) -> None:
        """Line 0 stands for an empty line."""
        lines = [self.original(number) if number else "" for number in numbers]
        self._starts = dict(zip(numbers, _starts(lines), strict=False))
        self._text, self._body_start, self._grown = "\n".join(lines), body_start, 0
        self._baseline = self._judge(self._text)

    def _span(self, sentence: Sentence) -> tuple[int, int]:
        start = self._starts[sentence.block.line_start] + sentence.offset
        return start, start + len(sentence.text)

    def _judge(self, text: str) -> list[tuple[tuple[int, int], Judged]]:
        lines = tuple(text.split("\n"))
        page = self._page.model_copy(update={"lines": lines, "body_start": self._body_start})
        starts, found = _starts(lines), []
        for each in judge_page(scan_page(page, self._listed, self._hints), self._facts_for, self._listed):
            sentence = each.statement.sentence
            start = starts[sentence.block.line_start - 1] + sentence.offset
            found.append(((start, start + len(sentence.text)), each))
        return found


def _starts(lines: Sequence[str]) -> list[int]:
    return list(accumulate((len(line) + 1 for line in lines), initial=0))


def _overlaps(span: tuple[int, int], start: int, end: int) -> bool:
    return span[0] < end and start < span[1]


def _stale(judged: list[Judged]) -> Counter[tuple[str, object]]:
    return Counter((each.page_says, each.statement.read) for each in contradicted(judged))


def _surroundings(page: Page, sentences: Sequence[Sentence]) -> list[int]:
    """The numbers of the lines near the sentences, of their headings, their table's head and their links."""
    found = blocks(page)
    own = [found.index(sentence.block) for sentence in sentences]
    near = found[max(0, min(own) - _BLOCKS_AROUND) : max(own) + _BLOCKS_AROUND + 1]
    path = found[min(own)].heading_path
    above = {block.heading_path: block for block in found[: min(own)] if block.kind == "heading"}
    kept = [above[path[:depth]] for depth in range(1, len(path) + 1) if path[:depth] in above]
    numbers = {number for block in kept for number in range(block.line_start, block.line_end + 1)}
    numbers.update(range(near[0].line_start, near[-1].line_end + 1))
    head = near[0].line_start
    while near[0].kind == "row" and head > page.body_start and "|" in page.lines[head - 2]:
        head -= 1
    table = {head, head + 1} if head < near[0].line_start else set()
    shown: list[int] = []
    for number in sorted(numbers | table):
        goes_on = shown and (shown[-1] == number - 1 or (table and shown[-1] == head + 1))
        shown += [number] if goes_on else [0, number]
    text = "\n".join(page.lines[number - 1] for number in numbers).lower()
    defined = (
        number
        for number, line in enumerate(page.lines, 1)
        if line[:4].lstrip().startswith("[") and number not in numbers
        if (name := _DEFINITION.match(line)) and name[0].strip(" :").lower() in text
    )
    return [*shown, 0, *defined]
