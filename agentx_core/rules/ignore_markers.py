"""The markers by which a page's author keeps lines out of verify and lint."""

import re
from collections.abc import Callable, Sequence

from agentx_core.rules.references import blank_code
from agentx_core.wiki.markdown import blocks
from agentx_models.pages import Block, Page

_MARKER = re.compile(
    # A reStructuredText or AsciiDoc comment runs to the end of its line.
    r"(?:<!--|\{/\*|%%|(?P<line_comment>^ *\.\. |^//))\s*"
    r"agentx-ignore(?:-(?P<scope>start|end|file))?(?![\w-])"
    r"(?(line_comment).*|.*?(?:-->|\*/\}|%%))",
    re.I,
)


def ignored_lines(page: Page) -> set[int]:
    return ignored_among(page.lines, lambda: blocks(page))


def ignored_among(
    lines: Sequence[str], find_blocks: Callable[[], Sequence[Block]], *, whole_file: bool = True
) -> set[int]:
    """A marker's own line; after one that stands alone, the next paragraph, item, row, heading or code.

    Without `whole_file`, the marker for a whole page is passed over.
    """
    marked = [number for number, line in enumerate(lines, 1) if "agentx-ignore" in line.lower()]
    if not marked:
        return set()
    found, last = find_blocks(), len(lines)
    code = {n for block in found if block.kind == "code" for n in range(block.line_start, block.line_end + 1)}
    ignored: set[int] = set()
    opened = None
    for number in marked:
        line = lines[number - 1]
        # With the comments disguised, only inline code is blanked.
        shown = blank_code(line.replace("<!--", "<!\0\0")).replace("<!\0\0", "<!--")
        for marker in () if number in code else _MARKER.finditer(shown):
            scope = (marker["scope"] or "").lower()
            if scope == "file":
                ignored.update(range(1, last + 1) if whole_file else ())
            elif scope == "start":
                opened = opened or number
            elif scope == "end":
                ignored.update(range(opened or number + 1, number + 1))
                opened = None
            elif line.replace(marker[0], "").strip(" \t>"):
                ignored.add(number)
            else:
                end = next((block.line_end for block in found if block.line_end > number), number)
                ignored.update(range(number, end + 1))
    return ignored | set(range(opened or last + 1, last + 1))
