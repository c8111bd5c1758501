"""What the index stores for a passage, and the text of it that local models read."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from agentx_core.text import printable
from agentx_core.wiki.display_text import strip_markup
from agentx_core.wiki.formats import render_lines
from agentx_core.wiki.passages import MAX_LEAD_IN_CHARS, Passage
from agentx_models.pages import Page

_HEADING_LINES = re.compile(r"\A(?:#{1,6} [^\n]*\n*)+")
_ASIDE = re.compile(r"\[\^[^\]]+\]:|[*_]*(?:sources?|see also|related|further reading)[*_]*:", re.I)
_BLOCK_SYNTAX = re.compile(r"(?<!\S)(?:[#>=:|-]{2,}|`{3,}\w*|[#>])(?!\S)|`")


class PassageRecord(NamedTuple):
    heading_path: Sequence[str]
    line_start: int
    line_end: int
    column: int | None
    scope_text: str
    text: str
    """On one line, without its headings and without markup."""
    is_aside: bool = False
    """It is a footnote or a list of sources, which names a subject and says nothing of it."""

    @property
    def position(self) -> tuple[int, int, int | None]:
        """Identify the passage within its page."""
        return self.line_start, self.line_end, self.column

    def format_model_input(self, title: str) -> str:
        body = " ".join(_BLOCK_SYNTAX.sub("", f"{self.scope_text} {self.text}").split())
        return f"{' > '.join(dict.fromkeys([title, *self.heading_path]))}: {body}"


def build_passage_record(page: Page, passage: Passage) -> PassageRecord:
    scope = " ".join(render_lines(page, block.line_start, block.line_end) for block in passage.scope)
    text = passage.text
    if not page.is_markdown and passage.column is None:
        text = render_lines(page, passage.line_start, passage.line_end)
    body = _HEADING_LINES.sub("", text)
    return PassageRecord(
        passage.heading_path,
        passage.line_start,
        passage.line_end,
        passage.column,
        _flatten_text(scope)[-2 * MAX_LEAD_IN_CHARS :],
        _flatten_text(body),
        _ASIDE.match(body) is not None,
    )


def _flatten_text(markdown: str) -> str:
    line = " ".join(strip_markup(" ".join(markdown.split()), keep_urls=False).split())
    return line if line.isprintable() else printable(line)
