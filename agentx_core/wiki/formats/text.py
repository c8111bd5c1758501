"""The blocks of plain text. An indented paragraph is prose, unless a colon introduces it as code."""

import re
from collections.abc import Sequence
from textwrap import dedent

from agentx_core.wiki.formats.scanner import FENCE, BlockScanner, get_indent
from agentx_models.pages import BlockKind

_RULE = re.compile(r"\s*([-=~*_#^+])\1{2,}+$")
_HASH_HEADING = re.compile(r"(#{1,6}) +(?=\S)")
_SECTION_NUMBER = re.compile(r"\d{1,2}((?:\.\d{1,2})+)\.? +(?=[A-Z])")
_ITEM = re.compile(r"\s*(?:[-*+•◦▪‣–]|\(?\d{1,3}[.)]|\(?[a-z]\))\s+\S")
_PROMPT = re.compile(r"\s*(?:\$|>>>) \S")
_ROW = re.compile(r"\s*\|.*\|$")
_TABLE_BORDER = re.compile(r"\s*[|+][-=:+| ]{3,}$")
# A first cell of up to four words, a gap, and the first word of the second cell.
_COLUMNS = re.compile(r" *+\S++(?: \S++){0,3}(?<![.!?,;]) {2,}+(\S++)")
# The punctuation follows a word, unlike in `docker build .` and `go test ./...`.
_PROSE_END = re.compile(r"""\w[)"'”’]?[.!?:][)"'”’]?$|[。！？।؟]$""")
_MAX_TITLE_CHARS = 80
# A paragraph that is longer than this ends with the next line that ends a sentence.
_PARAGRAPH_CHARS = 600
_SENTENCE_ENDS = (".", "!", "?", "。", "।", "؟")
_INFERRED_LEVEL = 20
_MAX_LOOKAHEAD_LINES = 500


class TextScanner(BlockScanner):
    def scan_block(self, index: int) -> int:
        line = self.get_line(index)
        if fence := FENCE.match(line):
            return self.add_fenced_code(index, fence[1])
        if _RULE.match(line) or _TABLE_BORDER.match(line):
            return index + 1
        if _ROW.match(line):
            return self.add_block("row", index, index + 1)
        if _PROMPT.match(line):
            return self.add_block("code", index, self.find_line(index, lambda line: not line))
        if end := self._find_indented_code_end(index) or self._find_columns_end(index):
            return self.add_block("code", index, end)
        return self._scan_heading(index) or self._scan_paragraph(index)

    def strip_inline(self, text: str) -> str:
        return text

    def render_block(self, kind: BlockKind, lines: Sequence[str]) -> list[str | None]:
        if kind == "heading":
            return [None if _RULE.match(line.rstrip()) else line.lstrip("# ") for line in lines]
        return list(lines) if kind == "code" else list(dedent("\n".join(lines)).split("\n"))

    def _find_indented_code_end(self, start: int) -> int | None:
        """Return the end of the indented block at `start` if it follows a colon and is no prose or list."""
        line = self.get_line(start)
        lead_in = self.get_line(start - 1) or self.get_line(start - 2)
        indent = get_indent(lead_in)
        if not lead_in.endswith((":", "：")) or get_indent(line) <= indent or _ITEM.match(line):
            return None
        limit = min(start + _MAX_LOOKAHEAD_LINES, len(self.lines))
        ends = (i for i in range(start, limit) if not self.get_line(i) or get_indent(self.lines[i]) <= indent)
        end = next(ends, limit)
        return None if _PROSE_END.search(self.get_line(end - 1)) else end

    def _find_columns_end(self, start: int) -> int | None:
        """Return the end of the column-aligned lines from `start`, if there are at least two."""
        if not self._is_aligned_with_next(start):
            return None
        end = start + 2
        while _COLUMNS.match(self.get_line(end).expandtabs()):
            end += 1
        return end

    def _is_aligned_with_next(self, index: int) -> bool:
        """Return whether the second cells of two lines start or end in the same column."""
        lines = self.get_line(index), self.get_line(index + 1)
        first, second = (None if _ITEM.match(line) else _COLUMNS.match(line.expandtabs()) for line in lines)
        return bool(first and second and (first.start(1) == second.start(1) or first.end() == second.end()))

    def _scan_heading(self, index: int) -> int | None:
        line, next_line = self.get_line(index), self.get_line(index + 1)
        text = line.strip()
        if marker := _HASH_HEADING.match(line):
            # A run of `#` lines is a comment in a pasted script.
            if not self.get_line(index - 1).startswith("# ") and not next_line.startswith("# "):
                return self.add_heading(len(marker[1]), line[marker.end() :], index, index + 1)
            return None
        if len(text) > _MAX_TITLE_CHARS or text.endswith((*_SENTENCE_ENDS[:2], ",", ";")):
            return None
        if underline := _RULE.match(next_line):
            return self.add_heading(self.get_style_level(underline[1]), text, index, index + 2)
        if self.get_line(index - 1):
            return None
        if (number := _SECTION_NUMBER.match(text)) and not next_line:
            return self.add_heading(_INFERRED_LEVEL + number[1].count("."), text, index, index + 1)
        if _is_uppercase_title(text) and not next_line.isupper() and not self._is_last_line(index):
            return self.add_heading(_INFERRED_LEVEL, text, index, index + 1)
        return None

    def _is_last_line(self, index: int) -> bool:
        return self.find_line(index + 1, bool) == len(self.lines)

    def _scan_paragraph(self, start: int) -> int:
        end, char_count = start + 1, len(self.lines[start])
        while line := self.get_line(end):
            if any(pattern.match(line) for pattern in (_ITEM, FENCE, _PROMPT, _ROW, _RULE, _TABLE_BORDER)):
                break
            if self._find_indented_code_end(end) or self._is_aligned_with_next(end):
                break
            if char_count > _PARAGRAPH_CHARS and self.get_line(end - 1).endswith(_SENTENCE_ENDS):
                break
            end, char_count = end + 1, char_count + len(line)
        return self.add_block("item" if _ITEM.match(self.lines[start]) else "paragraph", start, end)


def _is_uppercase_title(text: str) -> bool:
    words = text.removesuffix(":")
    has_only_words = all(character.isalnum() or character in " -&/'," for character in words)
    return words.isupper() and words[0].isalpha() and len(words) > 2 and has_only_words
