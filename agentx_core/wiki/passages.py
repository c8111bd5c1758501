"""Split a page into passages: the units that are indexed, ranked and quoted."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from agentx_core.wiki.outline import outline
from agentx_core.wiki.site_markup import label_of
from agentx_models.pages import Block, Page

TARGET_CHARS = 700
"""Units are packed into a passage up to this size. One unit may have twice as much before it is split."""

MAX_LEAD_IN_CHARS = 400
_UNREAD_TEXT = re.compile(r"(?<=\])\([^()\n]{0,500}\)| {2,}|-{4,}")
_LIST_MARKER = re.compile(r"(\s*)(?:[-*+]|\d{1,9}[.)])\s")
# A question, a bold line or a line that ends with a colon belongs to the block after it.
_LEAD_IN = re.compile(r".*[?？:：][*_]*|\*\*[^*]+\*\*")


class Passage(NamedTuple):
    """Consecutive lines of one section. Lines are 1-based and inclusive."""

    heading_path: tuple[str, ...]
    line_start: int
    line_end: int
    text: str
    scope: tuple[Block, ...] = ()
    """The lead-in, the parent items and the table header, when they precede `line_start`."""
    unit: tuple[int, int] | None = None
    """The lines of the whole list or code block, when the passage is only a part of it."""
    column: int | None = None
    """Where `text` starts in its line, when the passage is only a part of one line."""


class _Start(NamedTuple):
    line: int
    heading_path: tuple[str, ...]
    scope: tuple[Block, ...] = ()
    unit: tuple[int, int] | None = None


def split_passages(page: Page, target_chars: int = TARGET_CHARS) -> list[Passage]:
    """Return passages that cover the body in order. An empty body gives one empty passage on line 1."""
    lines, blocks, _ = outline(page.lines, page.body_start, page.dialect)
    splitter = _Splitter(lines, target_chars)
    starts = [start for section in _group_sections(blocks) for start in splitter.find_starts(section)]
    starts[:1] = [starts[0]._replace(line=page.body_start) if starts else _Start(page.body_start, ())]
    passages = [
        passage
        for start, following in pairwise([*starts, _Start(len(lines) + 1, ())])
        for passage in splitter.split_lines(start, following.line - 1)
    ]
    return passages or [Passage((), 1, 1, "")]


def _group_sections(blocks: Sequence[Block]) -> list[list[Block]]:
    """Group `blocks` by heading. A heading directly followed by a deeper one joins that section."""
    sections: list[list[Block]] = []
    for block in blocks:
        previous = sections[-1][-1] if sections else None
        is_nested = (
            previous and previous.kind == "heading" and block.heading_path[:-1] == previous.heading_path
        )
        if not previous or (block.kind == "heading" and not is_nested):
            sections.append([])
        sections[-1].append(block)
    return sections


class _Splitter:
    def __init__(self, lines: Sequence[str], target_chars: int) -> None:
        self._lines, self._target_chars, self._max_chars = lines, target_chars, 2 * target_chars
        # Link targets and table padding are not read, so they do not count towards a passage's size.
        sizes = (len(_UNREAD_TEXT.sub("", line) if len(line) > 80 else line) + 1 for line in lines)
        self._offsets = [0, *accumulate(sizes)]

    def find_starts(self, section: list[Block]) -> list[_Start]:
        path, starts, size = section[-1].heading_path, list[_Start](), 0
        for unit in self._group_units([block for block in section if block.kind != "heading"]):
            unit_size = self._measure_lines(unit[0].line_start, unit[-1].line_end)
            if unit_size > (self._target_chars if unit[-1].kind == "row" else self._max_chars):
                starts += self._split_unit(unit)
            elif not starts or size + unit_size > self._target_chars:
                starts.append(_Start(unit[0].line_start, path))
                size = 0
            size += unit_size
        first = starts[0] if starts else _Start(0, path)
        return [first._replace(line=section[0].line_start), *starts[1:]]

    def split_lines(self, start: _Start, end: int) -> Iterator[Passage]:
        """Yield the lines from `start` to `end` as one passage or, if they are too long, as several."""
        lines, first = self._lines, start.line
        is_long = self._measure_lines(first, end) > self._max_chars + MAX_LEAD_IN_CHARS
        while first <= end:
            if not lines[first - 1].strip():
                first += 1
                continue
            last = first if is_long else end
            while last < end and self._measure_lines(first, last + 1) <= self._max_chars:
                last += 1
            following = last + 1
            while not lines[last - 1].strip():
                last -= 1
            text = "\n".join(lines[first - 1 : last])
            scope = tuple(block for block in start.scope if block.line_end < first)
            passage = Passage(start.heading_path, first, last, text, scope, start.unit)
            if first == last and self._measure_lines(first, last) > self._max_chars:
                for column, part in _split_line(text, self._max_chars):
                    yield passage._replace(text=part, column=column)
            else:
                yield passage
            first = following

    def _measure_lines(self, line_start: int, line_end: int) -> int:
        return self._offsets[line_end] - self._offsets[line_start - 1] if line_start <= line_end else 0

    def _group_units(self, blocks: list[Block]) -> list[list[Block]]:
        """Group each paragraph with the list, table, code or definition that follows it."""
        units: list[list[Block]] = []
        for block in blocks:
            if not (units and self._continues_unit(units[-1][-1], block)):
                units.append([])
            units[-1].append(block)
        return units

    def _continues_unit(self, previous: Block, block: Block) -> bool:
        if previous.kind == "row":
            return block.kind == "row" and bool(self._lines[block.line_start - 2].strip(" >"))
        first_line, last_line = self._lines[block.line_start - 1], self._lines[previous.line_end - 1].strip()
        if first_line.startswith(": ") or (
            block.kind != "paragraph" and not (block.kind == "html" and label_of(first_line))
        ):
            return True
        is_lead_in = previous.kind == "paragraph" and _LEAD_IN.fullmatch(last_line[-200:])
        return bool(is_lead_in or label_of(last_line))

    def _split_unit(self, unit: list[Block]) -> list[_Start]:
        """Split between items or rows. Code stays with the block before it."""
        path = unit[0].heading_path
        extent = None if unit[-1].kind == "row" else (unit[0].line_start, unit[-1].line_end)
        lead_in: tuple[Block, ...] = ()
        header: tuple[Block, ...] = ()
        starts = [_Start(unit[0].line_start, path, (), extent)]
        ancestors: list[tuple[int, Block]] = []
        for previous, block in pairwise(unit):
            if previous.kind == "item" and (
                marker := _LIST_MARKER.match(self._lines[previous.line_start - 1])
            ):
                ancestors = [
                    *(item for item in ancestors if item[0] < len(marker[1])),
                    (len(marker[1]), previous),
                ]
            if previous.kind == "paragraph" and block.kind != "paragraph":
                lead_in, ancestors = (previous,), []
                starts[-1] = starts[-1]._replace(scope=lead_in)
                if (
                    block.kind == "code"
                    or self._measure_lines(previous.line_start, previous.line_end) <= MAX_LEAD_IN_CHARS
                ):
                    continue
            is_header = previous.kind == "row" and not header
            header = () if block.kind != "row" else (previous,) if is_header else header
            can_start = not is_header and (block.kind != "code" or previous.kind == "code")
            if can_start and self._measure_lines(starts[-1].line, block.line_end) > self._target_chars:
                line = self._lines[block.line_start - 1]
                parents = tuple(item for depth, item in ancestors if depth < len(line) - len(line.lstrip()))
                starts.append(_Start(block.line_start, path, lead_in + parents + header, extent))
        return starts


def _split_line(text: str, max_chars: int) -> Iterator[tuple[int, str]]:
    """Yield the column and text of each part of one line, split after a sentence or a word if possible."""
    column = 0
    while len(text) - column > max_chars:
        ends = (text.rfind(mark, column + max_chars // 2, column + max_chars) for mark in (". ", "。", " "))
        end = next((index + 1 for index in ends if index >= 0), column + max(max_chars, 1))
        yield column, text[column:end]
        column = end
    yield column, text[column:]
