"""The blocks and the inline markup of AsciiDoc."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from copy import copy
from itertools import pairwise

from agentx_core.wiki.formats.scanner import FENCE, BlockScanner, format_row
from agentx_models.pages import Block, BlockKind

_HEADING = re.compile(r"(={1,6}|#{1,6}) +(?=\S)")
_UNDERLINE = re.compile(r"([=~^+-])\1++$")
_CODE_DELIMITER = re.compile(r"(?:-{4,}+|\.{4,}+)$")
_CODE_STYLES = ("[source", "[listing", "[literal", "[,")
_HIDDEN_DELIMITER = re.compile(r"(?:/{4,}+|\+{4,}+)$")
_TABLE_DELIMITER = re.compile(r"[|,:]={3,}+$")
_ATTRIBUTE_ENTRY = re.compile(r":(!?\w[\w-]*!?):(?:\s+|$)")
_BLOCK_ATTRIBUTES = re.compile(r"\[(?:\[[^\[\]]*\]|[^\[\]]*)\]$")
_ADMONITION = re.compile(r"\[(NOTE|TIP|IMPORTANT|WARNING|CAUTION)\]$")
# Delimiters of blocks that contain other blocks, list continuations, breaks, block macros and comments.
_MARKUP_LINE = re.compile(
    r"(?:={4,}+|\*{4,}+|_{4,}+|--|\+|'''|<<<|[a-z]+::[^\s\[]*\[.*\]|\(\(\(.*\)\)\))$|//(?!/)"
)
# The form with its content in the brackets, `ifdef::name[text]`, opens no region.
_CONDITIONAL = re.compile(r"(ifn?def)::([^\s\[]{1,200})\[\]$|ifeval::\[(.{1,200})\]$")
_END_CONDITIONAL = re.compile(r"endif::[^\s\[]*\[\]$")
_BLOCK_TITLE = re.compile(r"\.(?=[^\s.])")
_ITEM = re.compile(
    r"\s*(?:\*{1,5}|-|\.{1,5}|\d{1,3}\.|<(?:\d{1,2}|\.)>)\s+\S|\S.{0,200}?(?<!:)(?::{2,4}|;;)(?:\s|$)"
)
_CELL_SEPARATOR = re.compile(r"(?<!\\)\|")
_CELL_START = re.compile(r"\s*(?:[\d.]{1,7}[+*])?[<^>.]{0,3}[adehlms]?\|")
_CELL_BOUNDARY = re.compile(r"(?m)(?:^(?:[\d.]{1,7}[+*])?[<^>.]{0,3}[adehlms]?|(?<!\\))\|")
_COLUMNS = re.compile(r'cols=(?:"([^"]*)"|([^,\]]*))')
_REPEAT_COUNT = re.compile(r"\s*(\d{1,3})\*")
_ATTRIBUTE_REFERENCE = re.compile(r"(?<!\\)\{([\w-]{1,60})\}")
_INLINE = re.compile(
    r"""["']`(?P<quoted>[^`]{1,500})`["']
    | (?P<ticks>`{1,2})(?P<plus>\+?)(?P<code>[^`]{1,1000}?)(?P=plus)(?P=ticks)
    | \(\(\([^()]{1,300}\)\)\) | \[\[[\w:.,\ -]{1,200}\]\] | \[[.\#][\w.-]{1,60}\](?=[\#*_`])
    | <<(?P<anchor>[^\s<>,][^<>,]{0,200})(?:,[ ]*(?P<anchor_text>[^<>]{1,300}))?>>
    | \b(?:link:)?(?P<url>https?://[^\s\[\]]{1,500})\[(?P<url_text>[^\]]{0,500})\]
    | \b(?P<macro>link|xref|mailto|image|kbd|btn|menu|pass|footnote|icon|anchor):
        (?P<target>[^\s\[\]]{0,300})\[(?P<macro_text>[^\]]{0,500})\]
    | \*\*(?P<strong>[^*\s][^*]{0,500})\*\*
    | (?<![\w*/\\])(?P<mark>[*_])(?P<emphasized>[^\s*_](?:[^*_]{0,500}[^\s*_])?)(?P=mark)(?![\w*/])
    | [ ]\+$""",
    re.VERBOSE | re.MULTILINE,
)
_BUILT_IN_ATTRIBUTES = {"nbsp": " ", "sp": " ", "empty": "", "plus": "+", "vbar": "|", "lt": "<", "gt": ">"}
_MAX_ATTRIBUTE_CHARS = 300
_MAX_DISPLAYED_CONDITIONS = 5


class AsciiDocScanner(BlockScanner):
    def __init__(self, lines: Sequence[str], start: int = 0) -> None:
        super().__init__(lines, start)
        self._definitions: dict[str, list[tuple[int, str | None]]] = {}
        """The line index and the value of each entry of an attribute. None is unset or conditional."""
        self._conditions = _map_conditions(lines, start)
        self._index = start
        """The line index at which attribute references are resolved."""
        self._block_attributes = ""

    def scan_block(self, index: int) -> int:
        self._index, line = index, self.get_line(index)
        if _CONDITIONAL.match(line) and self._is_code_start(self.find_line(index + 1, bool)):
            # Code is displayed unchanged, so its condition is a paragraph of its own.
            return self.add_block("paragraph", index, index + 1)
        if _BLOCK_ATTRIBUTES.match(line):
            self._block_attributes += line[:1000]
            return self.add_block("paragraph", index, index + 1) if _ADMONITION.match(line) else index + 1
        if _BLOCK_TITLE.match(line):
            return self.add_block("paragraph", index, index + 1)
        attributes, self._block_attributes = self._block_attributes, ""
        if _HIDDEN_DELIMITER.match(line) or (line == "--" and "[comment]" in attributes):
            return self.find_line(index + 1, line.__eq__) + 1
        if _CODE_DELIMITER.match(line):
            return self.add_block("code", index, self.find_line(index + 1, line.__eq__) + 1)
        if fence := FENCE.match(line):
            return self.add_fenced_code(index, fence[1])
        if _TABLE_DELIMITER.match(line):
            return self._scan_table(index, attributes)
        if entry := _ATTRIBUTE_ENTRY.match(line):
            value = self._expand_attributes(line[entry.end() :])[:_MAX_ATTRIBUTE_CHARS]
            is_known = "!" not in entry[1] and index not in self._conditions
            self._definitions.setdefault(entry[1].strip("!"), []).append((index, value if is_known else None))
            return self.find_line(index, lambda line: not line.endswith(" \\")) + 1
        if _MARKUP_LINE.match(line):
            return index + 1
        return self._scan_heading(index) or self._scan_paragraph(index, attributes)

    def strip_inline(self, text: str) -> str:
        return _INLINE.sub(_replace_inline, self._expand_attributes(text))

    def render_block(self, kind: BlockKind, lines: Sequence[str]) -> list[str | None]:
        first = lines[0].rstrip()
        if kind == "code":
            if not _CODE_DELIMITER.match(first):
                return list(lines)
            return [None if line.rstrip() == first else line for line in lines]
        if kind == "heading":
            return [self.strip_inline(first.lstrip("=# ")).strip(), *[None] * (len(lines) - 1)]
        if admonition := _ADMONITION.match(first):
            return [f"{admonition[1]}:"]
        source = "\n".join(lines)
        if kind == "row" and _CELL_START.match(first):
            return format_row(map(self.strip_inline, _CELL_BOUNDARY.split(source)[1:]), len(lines))
        return list(self.strip_inline(source[1:] if _BLOCK_TITLE.match(first) else source).split("\n"))

    def render_in_context(self, block: Block, lines: Sequence[str]) -> list[str | None]:
        index = block.line_start - 1
        condition = " and ".join(self._conditions.get(index, ()))
        if block.kind == "paragraph" and _CONDITIONAL.match(lines[0].rstrip()) and len(lines) == 1:
            return [f"If {condition}:"]
        # Scanners are cached and shared between threads, so `_index` is set on a copy.
        scanner = copy(self)
        scanner._index = index
        rendered = scanner.render_block(block.kind, lines)
        if condition and block.kind != "code" and rendered[0]:
            rendered[0] = f"(If {condition}) {rendered[0]}"
        return rendered

    def _is_code_start(self, index: int) -> bool:
        line = self.get_line(index)
        is_literal = line[:1].isspace() and not _ITEM.match(line)
        return bool(
            is_literal or line.startswith(_CODE_STYLES) or _CODE_DELIMITER.match(line) or FENCE.match(line)
        )

    def _expand_attributes(self, text: str) -> str:
        return _ATTRIBUTE_REFERENCE.sub(self._resolve_reference, text, count=200)

    def _resolve_reference(self, match: re.Match[str]) -> str:
        definitions = self._definitions.get(match[1], [])
        count = bisect_right(definitions, self._index, key=lambda definition: definition[0])
        value = definitions[count - 1][1] if count else _BUILT_IN_ATTRIBUTES.get(match[1])
        return match[0] if value is None else value

    def _scan_heading(self, index: int) -> int | None:
        line, next_line = self.get_line(index), self.get_line(index + 1)
        if marker := _HEADING.match(line):
            if not self.blocks:
                # A file that another includes starts below level 1.
                self.title = self.strip_inline(line[marker.end() : 300]).strip() or None
            return self.add_heading(
                len(marker[1]), line[marker.end() :].removesuffix(f" {marker[1]}"), index, index + 1
            )
        underline = _UNDERLINE.match(next_line)
        if underline and abs(len(next_line) - len(line)) <= 1 and line[0].isalnum() and line[-1] != ":":
            return self.add_heading("=-~^+".index(underline[1]) + 1, line, index, index + 2)
        return None

    def _scan_paragraph(self, start: int, attributes: str) -> int:
        line = self.get_line(start)
        if "[comment]" in attributes:
            return self.find_line(start, lambda line: not line)
        is_item = _ITEM.match(line)
        if attributes.startswith(_CODE_STYLES) or (line[0].isspace() and not is_item):
            return self.add_block("code", start, self.find_line(start, lambda line: not line))
        boundaries = [_MARKUP_LINE, _CODE_DELIMITER, _HIDDEN_DELIMITER, _TABLE_DELIMITER, _BLOCK_ATTRIBUTES]
        boundaries += [_ATTRIBUTE_ENTRY, FENCE, *([_ITEM] if is_item else [])]
        end = self.find_line(start + 1, lambda line: not line or any(p.match(line) for p in boundaries))
        is_continuation = self.get_line(start - 1) == "+"
        return self.add_block("item" if is_item or is_continuation else "paragraph", start, end)

    def _scan_table(self, start: int, attributes: str) -> int:
        delimiter = self.get_line(start)
        end = self.find_line(start + 1, delimiter.__eq__)
        indexes = [index for index in range(start + 1, end) if self.get_line(index)]
        comments = {index for index in indexes if self.lines[index].startswith("//")}
        row_starts = [index for index in indexes if index not in comments]
        if delimiter[0] == "|" and row_starts and not re.search("format=.?[cdt]sv|separator=", attributes):
            row_starts = self._find_row_starts(row_starts, _count_columns(attributes))
        for row_start, row_end in pairwise(
            [*sorted({*row_starts, *(i + 1 for i in comments), *comments}), end]
        ):
            if row_start not in comments and self.get_line(row_start):
                self.add_block("row", row_start, row_end)
        return end + 1

    def _find_row_starts(self, indexes: list[int], column_count: int) -> list[int]:
        """Return the first line of each row. A row has `column_count` cells, on any number of lines."""
        if not column_count:
            column_count = len(_CELL_SEPARATOR.findall(self.lines[indexes[0]]))
        row_starts, cell_count = [indexes[0]], 0
        for index in indexes:
            line = self.lines[index]
            if cell_count >= max(column_count, 1) and _CELL_START.match(line):
                row_starts.append(index)
                cell_count = 0
            cell_count += len(_CELL_SEPARATOR.findall(line))
            cell_count += sum(
                int(span) - 1 for span in re.findall(r"(?<![^\s])(\d{1,2})[+*][<^>a-z]{0,2}\|", line)
            )
        return row_starts


def _map_conditions(lines: Sequence[str], start: int) -> dict[int, list[str]]:
    """Return the enclosing conditions of each line index in an `ifdef`, `ifndef` or `ifeval` region."""
    conditions, stack = {}, list[str]()
    for index in range(start, len(lines)):
        line = lines[index].rstrip()
        if directive := _CONDITIONAL.match(line):
            stack.append(directive[3] or _describe_condition(directive[1], directive[2]))
        elif stack and _END_CONDITIONAL.match(line):
            stack.pop()
        if stack:
            conditions[index] = stack[-_MAX_DISPLAYED_CONDITIONS:]
    return conditions


def _describe_condition(directive: str, target: str) -> str:
    """In `target`, a comma means any of the attributes and a plus sign all of them. `ifndef` negates that."""
    names = re.split("[,+]", target)
    state = "set" if directive == "ifdef" else "not set"
    operator = " or " if ("," in target) == (directive == "ifdef") else " and "
    return operator.join(f"{name} is {state}" for name in names)


def _count_columns(attributes: str) -> int:
    """Return the number of columns that a `cols` attribute declares, or 0."""
    if not (match := _COLUMNS.search(attributes)):
        return 0
    specifiers = re.split("[,;]", match[1] or match[2] or "")
    if len(specifiers) == 1 and re.fullmatch(r"\d{1,3}", specifiers[0]):
        return int(specifiers[0])
    return sum(int(repeat[1]) if (repeat := _REPEAT_COUNT.match(text)) else 1 for text in specifiers)


def _replace_inline(match: re.Match[str]) -> str:
    """Return the display text of an `_INLINE` match, with as many line breaks as the match has."""
    if match["code"]:
        text = f"`{match['code']}`"
    elif match["quoted"]:
        text = f"{match[0][0]}{match['quoted']}{match[0][-1]}"
    elif match["url"]:
        label = match["url_text"].removesuffix("^")
        text = f"{label} ({match['url']})" if label else match["url"]
    elif match["macro"] == "menu":
        text = f"{match['target']} > {match['macro_text']}".removesuffix(" > ")
    elif match["macro"] == "footnote":
        text = f" ({match['macro_text']})" if match["macro_text"] else ""
    elif match["macro"] in ("image", "icon", "anchor"):
        text = ""
    else:
        groups = ("macro_text", "target", "anchor_text", "anchor", "strong", "emphasized")
        text = next(filter(None, match.group(*groups)), "")
    return text + "\n" * (match[0].count("\n") - text.count("\n"))
