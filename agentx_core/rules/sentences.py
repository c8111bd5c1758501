"""Cutting a page's blocks into sentences that know their lines."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from agentx_core.wiki.markdown import blocks, visible_text
from agentx_models.pages import Block, Page

_MARKERS = re.compile(r"[ \t>]*(?:(?:#{1,6}|[-*+]|\d{1,9}[.)])[ \t]+)?")
_BOUNDARY = re.compile(
    r"""[.!?][)"'”’*_]{0,3}(?P<space>\s[\s>]*+)(?![a-z])
      | (?P<hidden>\x00[\x00\s]*+)
      | [,;](?P<joint>\s+)(?=(?:and|but)\s(?:[Ii]ssue\s|[PM]R\s)?[#!]\d)
      | [。！？](?P<wide>\s*+)
      | (?P<label>\n[ \t>]*+)(?=[*_]{0,2}[A-Z][\w ]{0,24}[*_]{0,2}:)""",
    re.VERBOSE,
)
_ABBREVIATION = re.compile(r"(?:\b(?:e\.g|i\.e|vs|cf|no|nr|mr|mrs|ms|dr|st|approx|fig)|(?-i:\b[A-Z]))$", re.I)
_COMMENT = re.compile(r"%%.*?(?:%%|\Z)|\{/\*.*?(?:\*/\}|\Z)", re.S)
# A struck reference stays, since striking it says that it is done.
_WITHDRAWN = re.compile(r"(?P<kept>`[^`]*`|~~[^~]*[#!]\d[^~]*~~)|~~[^~]+~~|<!--.*?(?:-->|\Z)", re.S)
_MAX_CHARS = 2000


class Sentence(NamedTuple):
    text: str
    """Exactly as in the file, line breaks included."""
    line_start: int
    line_end: int
    block: Block
    offset: int = 0
    """Where it starts in the block's text."""

    @property
    def flat(self) -> str:
        """The same length on one line, so that positions in it are positions in `text`."""
        return re.sub(r"\n[ \t>]*", lambda gap: " " * len(gap[0]), self.text)

    @property
    def line_numbers(self) -> range:
        return range(self.line_start, self.line_end + 1)

    def line_at(self, position: int) -> int:
        return self.line_start + self.text.count("\n", 0, position)


def sentences_of(page: Page) -> dict[Block, list[Sentence]]:
    """A heading, a table row and a code block are each one sentence. A comment or struck text is none."""
    visible = visible_text(page, 1, len(page.lines)).split("\n")
    found = {}
    for block in blocks(page):
        text = page.text(block.line_start, block.line_end)
        if text != "\n".join(visible[block.line_start - 1 : block.line_end]):
            text = _COMMENT.sub(_hide, text)
        if block.kind not in ("code", "row") and ("~~" in text or "<!--" in text):
            text = _WITHDRAWN.sub(lambda match: match["kept"] or _hide(match), text)
        if sentences := split(text, block):
            found[block] = sentences
    return found


def _hide(match: re.Match[str]) -> str:
    return re.sub(r"[^\n]", "\0", match[0])


def split(text: str, block: Block | None = None) -> list[Sentence]:
    block = block or Block("paragraph", 1, text.count("\n") + 1, ())
    found, line, counted = [], block.line_start, 0
    for start, end in _spans(text, block):
        piece = text[start:end].rstrip()
        line += text.count("\n", counted, start)
        counted = start
        if piece:
            found.append(Sentence(piece, line, line + piece.count("\n"), block, start))
    return found


def _spans(text: str, block: Block) -> Iterator[tuple[int, int]]:
    if block.kind == "code":
        yield 0, len(text)
        return
    markers = _MARKERS.match(text)
    start = markers.end() if markers else 0
    if block.kind not in ("heading", "row") or "\0" in text:
        for boundary in _BOUNDARY.finditer(text, start):
            before = text[max(start, boundary.start() - 8) : boundary.start()]
            if boundary[0].startswith(".") and _ABBREVIATION.search(before) and before[-2:] != "MR":
                continue
            # "Exports stop at 500 rows, and #7 is open" is two statements; "#6, #7, and #8" is not.
            if boundary["joint"] and re.search(r"[#!]\d", text[start : boundary.start()]):
                continue
            yield from _bounded(text, start, boundary.start(boundary.lastgroup or 0))
            start = boundary.end()
    yield from _bounded(text, start, len(text))


def _bounded(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """Text with no full stops is cut at a line or a word, which bounds the work on each piece."""
    while end - start > _MAX_CHARS:
        limit = start + _MAX_CHARS
        gaps = (text.rfind(gap, start + 1, limit) for gap in "\n ")
        cut = next((gap + 1 for gap in gaps if gap > 0), limit)
        yield start, cut
        start = cut
    yield start, end
