"""The base of the line-based block scanners.

The scanners only delimit blocks. docutils and Asciidoctor report no end lines, and docutils drops the
content of the directives that Sphinx and its extensions define.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence

from agentx_core.wiki import block_tokens
from agentx_models.pages import Block, BlockKind

MAX_HEADING_CHARS = 300

FENCE = re.compile(r"\s*(`{3,})[^`]*$")


def get_indent(line: str) -> int:
    """Return the column of the first non-space character. Tab stops are 8 columns apart."""
    return len(line[: len(line) - len(line.lstrip())].expandtabs())


def format_row(cells: Iterable[str], line_count: int) -> list[str | None]:
    """Render a table row of `line_count` source lines as one line, with pipes between the cells."""
    return [f"| {' | '.join(' '.join(cell.split()) for cell in cells)} |", *[None] * (line_count - 1)]


class BlockScanner(ABC):
    """Splits `lines` into blocks. Indexes are 0-based, and an `end` is exclusive.

    Lines that belong to no block are comments or markup with no text.
    """

    def __init__(self, lines: Sequence[str], start: int = 0) -> None:
        self.lines = lines
        self.blocks: list[Block] = []
        self.title: str | None = None
        self.headings: list[tuple[int, str]] = []
        """The level and the text of each enclosing heading."""
        self._start = start
        self._styles: dict[str, int] = {}

    @abstractmethod
    def scan_block(self, index: int) -> int:
        """Consume the construct at the non-blank line `index`, and return the index after it."""

    @abstractmethod
    def strip_inline(self, text: str) -> str:
        """Return `text` without inline markup."""

    @abstractmethod
    def render_block(self, kind: BlockKind, lines: Sequence[str]) -> list[str | None]:
        """Return the display text of each line of a block; None for a line that is only markup."""

    def render_in_context(self, block: Block, lines: Sequence[str]) -> list[str | None]:
        """Like `render_block`, for `lines` that are all or part of `block`, with the state at that block."""
        return self.render_block(block.kind, lines)

    def scan_blocks(self) -> "BlockScanner":
        """Fill `blocks` and `title`. The text after `MAX_BLOCKS` blocks is one paragraph."""
        index = self._start
        while index < len(self.lines):
            if not self.lines[index].strip():
                index += 1
            elif len(self.blocks) >= block_tokens.MAX_BLOCKS:
                index = self.add_block("paragraph", index, len(self.lines))
            else:
                index = max(self.scan_block(index), index + 1)
        return self

    def get_line(self, index: int) -> str:
        """Return the line without trailing space, or an empty string outside the body."""
        return self.lines[index].rstrip() if self._start <= index < len(self.lines) else ""

    def find_line(self, start: int, predicate: Callable[[str], object]) -> int:
        """Return the index of the first line from `start` that satisfies `predicate`, else the line count."""
        indexes = range(start, len(self.lines))
        return next((index for index in indexes if predicate(self.lines[index].rstrip())), len(self.lines))

    def add_block(self, kind: BlockKind, start: int, end: int) -> int:
        """Add the lines from `start` to `end` as a block, without trailing blank lines. Returns `end`."""
        last = min(end, len(self.lines))
        while last > start and not self.lines[last - 1].strip():
            last -= 1
        if last > start:
            self.blocks.append(Block(kind, start + 1, last, tuple(text for _, text in self.headings)))
        return end

    def add_heading(self, level: int, source: str, start: int, end: int) -> int:
        """Add a heading block. The first heading of level 1 becomes `title`. Returns `end`."""
        text = " ".join(self.strip_inline(source[: MAX_HEADING_CHARS * 4]).split())[:MAX_HEADING_CHARS]
        self.close_sections(level)
        if text and len(self.headings) < block_tokens.MAX_NESTING:
            self.headings.append((level, text))
            if level == 1 and self.title is None:
                self.title = text
        return self.add_block("heading", start, end)

    def close_sections(self, level: int) -> None:
        """End the sections whose heading level is `level` or deeper."""
        while self.headings and self.headings[-1][0] >= level:
            self.headings.pop()

    def get_style_level(self, style: str) -> int:
        """Return the level of an underline style. Levels follow the order of first use."""
        return self._styles.setdefault(style, len(self._styles) + 1)

    def add_fenced_code(self, start: int, fence: str) -> int:
        """Add a code block that ends at the next line that is `fence`, delimiters included."""
        return self.add_block(
            "code", start, self.find_line(start + 1, lambda line: line.lstrip() == fence) + 1
        )
