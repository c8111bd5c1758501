"""A page's blocks and lead sentence. Line numbers are those of the file as stored."""

import re
from collections.abc import Sequence

from agentx_core.text import one_line
from agentx_core.wiki.formats import render_lines
from agentx_core.wiki.inline import plain_text
from agentx_core.wiki.outline import Outline, outline
from agentx_models.pages import Block, Page

MAX_LEAD_CHARS = 300

_LEAD_BLOCKS = 12
_MARKERS = re.compile(r"(?:\s*(?:>|[-*+]\s|\d{1,9}[.)]\s|\[[ xX]\]\s))*\s*")
# Callout and admonition openers, template tags, tables of contents, and Dataview's `key:: value`.
_NOT_PROSE = re.compile(r"\[!\w+\]|!!!|\?\?\?|:::|=== |\{[%{:]|\[\[?_?TOC_?\]|[\w-]+:: |(?:#[\w/-]+\s*)+$")
_SENTENCE_END = re.compile(r"""[。！？]|[.!?।؟]["'”’)]*(?= )""")
_ABBREVIATION = re.compile(r"(?:^|[\s(.])(?:[^\W\d]|vs|mr|mrs|ms|dr|prof|st|no|approx|ca|bzw|nr|cf)\.$", re.I)


def blocks(page: Page) -> list[Block]:
    """The leaf blocks of the body, in order."""
    return list(_outline(page).blocks)


def visible_text(page: Page, line_start: int, line_end: int) -> str:
    """Like `Page.text`, without the author's `%% comments %%`."""
    return "\n".join(_outline(page).lines[line_start - 1 : line_end])


def lead_sentence(page: Page) -> str:
    """The first sentence of prose as plain text, else the first list item or scrap of text."""
    lines, found, _ = _outline(page)
    fallback = ""
    for block in [each for each in found if each.kind in ("paragraph", "item")][:_LEAD_BLOCKS]:
        line_end = min(block.line_end, block.line_start + 20)
        if page.is_markdown:
            text = _prose(lines[block.line_start - 1 : line_end])
        else:
            text = _prose(render_lines(page, block.line_start, line_end).split("\n"))
        if block.kind == "paragraph" and _is_prose(text):
            return _first_sentence(text)
        fallback = fallback or (text if any(map(str.isalnum, text)) else "")
    return _first_sentence(fallback)


def _outline(page: Page) -> Outline:
    return outline(page.lines, page.body_start, page.dialect)


def _prose(lines: Sequence[str]) -> str:
    bare = (_MARKERS.sub("", line[:2000], count=1) for line in lines)
    return plain_text("\n".join(line for line in bare if not _NOT_PROSE.match(line))[:2000])


def _is_prose(text: str) -> bool:
    ended = text.rstrip("\"'”’)").endswith((".", "!", "?")) or "。" in text
    return any(map(str.isalpha, text)) and (ended or (text.count(" ") >= 5 and " | " not in text))


def _first_sentence(text: str) -> str:
    for mark in _SENTENCE_END.finditer(text, 0, MAX_LEAD_CHARS):
        end = mark.end()
        goes_on = mark[0] == "." and text[end + 1 : end + 2].islower()
        if not goes_on and not _ABBREVIATION.search(text, max(0, end - 8), end):
            return one_line(text[:end])
    return one_line(text, MAX_LEAD_CHARS)
