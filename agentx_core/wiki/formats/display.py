"""Selecting the scanner of a dialect, and rendering its blocks for display."""

from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

from agentx_models.pages import MARKDOWN_DIALECTS, Block, Dialect, Page

if TYPE_CHECKING:
    from agentx_core.wiki.formats.scanner import BlockScanner


@lru_cache(maxsize=16)
def scan_lines(lines: tuple[str, ...], body_start: int, dialect: Dialect) -> "BlockScanner":
    """Scan a plain text, reStructuredText or AsciiDoc body that starts at line `body_start`."""
    # Each module compiles its patterns on import, which a wiki of Markdown never needs.
    if dialect == "rst":
        from agentx_core.wiki.formats.rst import RstScanner

        return RstScanner(lines, body_start - 1).scan_blocks()
    if dialect == "asciidoc":
        from agentx_core.wiki.formats.asciidoc import AsciiDocScanner

        return AsciiDocScanner(lines, body_start - 1).scan_blocks()
    from agentx_core.wiki.formats.text import TextScanner

    return TextScanner(lines, body_start - 1).scan_blocks()


def render_lines(page: Page, line_start: int, line_end: int) -> str:
    """Return `page.text(line_start, line_end)` without reStructuredText or AsciiDoc markup.

    Roles, link targets, directive lines, delimiters and comments are removed. Code lines are unchanged,
    inline code is enclosed in single backticks, and Markdown is returned as it is.
    """
    if page.is_markdown:
        return page.text(line_start, line_end)
    return _render_range(scan_lines(page.lines, page.body_start, page.dialect), line_start, line_end)


def to_plain_text(text: str, dialect: Dialect) -> str:
    """Render an excerpt like `render_lines`, which is exact because it has the whole page as context."""
    if dialect in MARKDOWN_DIALECTS:
        return text
    lines = tuple(text.split("\n"))
    return _render_range(scan_lines.__wrapped__(lines, 1, dialect), 1, len(lines))


def render_excerpt(page: Page, block: Block, text: str) -> str:
    """Render `text`, a part of the prose `block`, with the attributes and conditions that apply to it."""
    if block.kind == "row" and text.strip(" *-") == page.text(block.line_start, block.line_end).strip(" *-"):
        # The cells of a list table are delimited relative to the row's bullet, which `text` may lack.
        return render_lines(page, block.line_start, block.line_end)
    if page.dialect != "asciidoc":
        return to_plain_text(text, page.dialect)
    scanner = scan_lines(page.lines, page.body_start, page.dialect)
    return "\n".join(filter(None, scanner.render_in_context(block, text.split("\n"))))


def _render_range(scanner: "BlockScanner", line_start: int, line_end: int) -> str:
    output: list[str] = []
    previous_end = 0
    for block in scanner.blocks:
        if block.line_start > line_end:
            break
        if block.line_end < line_start:
            continue
        rendered = scanner.render_in_context(block, scanner.lines[block.line_start - 1 : block.line_end])
        selected = rendered[max(line_start - block.line_start, 0) : line_end - block.line_start + 1]
        if output and _has_blank_line(scanner.lines[previous_end : block.line_start - 1]):
            output.append("")
        output += (line for line in selected if line is not None)
        previous_end = block.line_end
    return "\n".join(output)


def _has_blank_line(lines: Sequence[str]) -> bool:
    return not all(map(str.strip, lines))
