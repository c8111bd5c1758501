"""The blocks and the inline markup of reStructuredText, with Sphinx's directives."""

import re
from collections.abc import Sequence
from itertools import pairwise
from textwrap import dedent

from agentx_core.wiki.formats.scanner import BlockScanner, format_row, get_indent
from agentx_models.pages import BlockKind

_ADORNMENT = re.compile(r"([!-/:-@\[-`{-~])\1*+$")
_EXPLICIT_MARKUP = re.compile(r"\s*(?:\.\.(?:\s|$)|__ )")
_DIRECTIVE = re.compile(r"(\s*)\.\. +(?:\w+:)?([\w-]+) ?::(?:\s+|$)")
_FOOTNOTE = re.compile(r"\s*\.\. +\[[^\]]+\]\s")
_FIELD = re.compile(r"\s*:[^:`\s][^:`]{0,200}:(?:\s|$)")
_ITEM = re.compile(r"\s*(?:[-*+•]|\(?(?:\d{1,3}|#|[a-z])[.)])\s+(?=\S)")
_GRID_BORDER = re.compile(r"\s*\+[-=][-=+]*\+$")
_SIMPLE_BORDER = re.compile(r"\s*=+(?: +=+)+$")
_LIST_TABLE_ROW = re.compile(r" *[*-] +-")
_COLUMN_SPAN = re.compile(r"[- ]+$")
_INLINE = re.compile(
    r"""``(?P<literal>[^`].{0,1000}?)``(?!`)
    | (?::(?P<role>[\w.+:-]{1,40}):)?`(?P<interpreted>[^`]{1,1000})`(?P<reference>_{0,2})
    | (?<![\w*])(?P<stars>\*{1,2})(?P<emphasized>[^\s*](?:[^*]{0,500}[^\s*])?)(?P=stars)(?![\w*])
    | [ ]?\[(?:\d{1,3}|\#[\w-]{0,40}|\*)\]_
    | (?<![\w|])\|(?P<substitution>\w[\w.-]{0,60})\|_{0,2}(?![\w|])
    | (?<![^\s(])(?P<name>[^\W_]{1,60}(?:[-.][^\W_]{1,60}){0,5})_(?=[\s.,;:)]|$)
    | \\(?P<escaped>[*`_|\\ ])""",
    re.VERBOSE | re.DOTALL,
)
_EXPLICIT_TARGET = re.compile(r"(.*?)\s<([^<>]+)>", re.DOTALL)

_CODE_DIRECTIVES = re.compile(
    r"code|code-block|sourcecode|parsed-literal|math|doctest|test(?:code|output)|ipython|prompt|console"
)
_HIDDEN_DIRECTIVES = re.compile(
    r"toctree|contents|index|meta|raw|image|include|literalinclude|highlight|(?:current)?module|role|default-\w+"
    r"|test(?:setup|cleanup)|(?:section|module|code)author|sectnum|tabularcolumns|rst-class|todo|graphviz|program"
)
# The argument of these is a path, a condition or a class name. Their content is text.
_CONTAINER_DIRECTIVES = re.compile(
    r"figure|only|ifconfig|container|tabs|tab-set|grid|glossary|hlist|automodule"
)
# These describe a named object, so the name is the heading of their content.
_OBJECT_DIRECTIVES = re.compile(
    r"(?:auto)?(?:function|class|(?:class|static)?method|attribute|property|data|exception|decorator)"
    r"|option|cmdoption|envvar|confval|setting|describe|object|macro|member|type"
)
_LABELS = {
    "versionadded": "Added in version",
    "versionchanged": "Changed in version",
    "versionremoved": "Removed in version",
    "deprecated": "Deprecated since version",
    "seealso": "See also:",
    **{
        name: f"{name.capitalize()}:"
        for name in ("note", "warning", "tip", "hint", "important", "caution", "danger", "attention", "error")
    },
}
_CODE_ROLES = re.compile(
    r"(?:\w+:)?(?:code|command|file|samp|option|envvar|func|meth|class|attr|data|mod|exc|obj)"
)
# The heading level of an object description is this plus its indent, which is below every section.
_OBJECT_LEVEL = 100


class RstScanner(BlockScanner):
    def __init__(self, lines: Sequence[str], start: int = 0) -> None:
        super().__init__(lines, start)
        self._list_indent: int | None = None
        self._has_text = False

    def scan_block(self, index: int) -> int:
        line = self.get_line(index)
        indent = get_indent(line)
        self.close_sections(_OBJECT_LEVEL + indent)
        if self._list_indent is not None and indent <= self._list_indent:
            self._list_indent = None
        if end := self._scan_section_title(index):
            return end
        if directive := _DIRECTIVE.match(line):
            return self._scan_directive(index, directive[2].lower(), line[directive.end() :])
        if _EXPLICIT_MARKUP.match(line) and not _FOOTNOTE.match(line):
            is_empty_comment = line.strip() == ".." and not self.get_line(index + 1)
            return index + 1 if is_empty_comment else self._find_dedent(index + 1, indent)
        if _GRID_BORDER.match(line):
            return self._scan_grid_table(index)
        if _SIMPLE_BORDER.match(line):
            return self._scan_simple_table(index)
        if len(line) > 3 and _ADORNMENT.match(line):
            return index + 1
        if line.lstrip().startswith(">>> "):
            return self.add_block("code", index, self.find_line(index, lambda line: not line))
        if indent == 0 and not self._has_text and _FIELD.match(line):
            return self._find_dedent(index + 1, 0)  # Document metadata.
        return self._scan_paragraph(index)

    def strip_inline(self, text: str) -> str:
        return _INLINE.sub(_replace_inline, text)

    def render_block(self, kind: BlockKind, lines: Sequence[str]) -> list[str | None]:
        directive = _DIRECTIVE.match(lines[0])
        if kind == "code":
            if not directive:
                return list(lines)
            start = next((i for i in range(1, len(lines)) if not _FIELD.match(lines[i])), len(lines))
            start += start < len(lines) and not lines[start].strip()
            return [*[None] * start, *lines[start:]]
        source = (
            dedent("\n".join(lines)).split("\n") if kind == "paragraph" and not directive else list(lines)
        )
        if kind == "row" and (first_cell := _LIST_TABLE_ROW.match(lines[0])):
            # The bullets of a row's cells share one column.
            bullet = f"\n{' ' * (first_cell.end() - 1)}-"
            cells = "\n".join(lines)[first_cell.end() :].split(bullet)
            return format_row(map(self.strip_inline, cells), len(lines))
        if (
            kind == "row"
            and len(lines) == 1
            and not lines[0].lstrip().startswith("|")
            and "  " in lines[0].strip()
        ):
            return format_row(map(self.strip_inline, re.split(" {2,}", lines[0].strip())), 1)
        if directive:
            label, argument = _LABELS.get(directive[2].lower(), ""), lines[0][directive.end() :]
            source[0] = f"{label} {argument}".strip()
        elif _FOOTNOTE.match(lines[0]):
            source[0] = lines[0].replace(".. ", "", 1)
        if kind == "heading":
            return [
                None if _ADORNMENT.match(line.strip()) else self.strip_inline(line.strip()) for line in source
            ]
        if (last := source[-1].rstrip()).endswith("::"):
            source[-1] = last[:-2].rstrip() if last[-3:-2].isspace() else last[:-1]
        return list(self.strip_inline("\n".join(source)).split("\n"))

    def _find_dedent(self, start: int, indent: int) -> int:
        return self.find_line(start, lambda line: line and get_indent(line) <= indent)

    def _scan_section_title(self, index: int) -> int | None:
        first, second, third = (self.get_line(index + offset) for offset in range(3))
        if _ADORNMENT.match(first):
            if (
                len(first) > 1
                and first != ".."
                and second
                and third[:2] == first[:2]
                and _ADORNMENT.match(third)
            ):
                return self.add_heading(self.get_style_level(first[:2]), second, index, index + 3)
        elif (
            _ADORNMENT.match(second)
            and len(second) >= min(len(first), 3)
            and not (first[0].isspace() or _EXPLICIT_MARKUP.match(first))
        ):
            return self.add_heading(self.get_style_level(second[0]), first, index, index + 2)
        return None

    def _scan_directive(self, index: int, name: str, argument: str) -> int:
        indent = get_indent(self.lines[index])
        if _CODE_DIRECTIVES.fullmatch(name):
            return self.add_block("code", index, self._find_dedent(index + 1, indent))
        if _HIDDEN_DIRECTIVES.fullmatch(name):
            return self._find_dedent(index + 1, indent)
        if name in _LABELS:
            return self._scan_paragraph(index)
        content_start = index + 1
        if _FIELD.match(self.get_line(content_start)):
            content_start = self.find_line(content_start, lambda line: not line or get_indent(line) <= indent)
        if argument and _OBJECT_DIRECTIVES.fullmatch(name):
            self.add_heading(_OBJECT_LEVEL + indent, argument.replace("*", r"\*"), index, index + 1)
        elif argument and not _CONTAINER_DIRECTIVES.fullmatch(name):
            self.add_block("paragraph", index, index + 1)
        if name not in ("list-table", "csv-table"):
            return content_start
        end = self._find_dedent(content_start, indent)
        starts = [i for i in range(content_start, end) if self.get_line(i)]
        if name == "list-table":
            starts = [i for i in starts if get_indent(self.lines[i]) <= get_indent(self.lines[starts[0]])]
        else:
            starts[:0] = [i for i in range(index, content_start) if ":header:" in self.lines[i]]
        for start, next_start in pairwise([*starts, end]):
            self.add_block("row", start, next_start if name == "list-table" else start + 1)
        return end

    def _scan_grid_table(self, start: int) -> int:
        end = self.find_line(start, lambda line: not line.lstrip().startswith(("+", "|")))
        borders = [index for index in range(start, end) if _GRID_BORDER.match(self.get_line(index))]
        for border, next_border in pairwise([*borders, end]):
            self.add_block("row", border + 1, next_border)
        return end

    def _scan_simple_table(self, start: int) -> int:
        indent, row_start, index = get_indent(self.lines[start]), start + 1, start + 1
        while index < len(self.lines):
            line = self.get_line(index)
            if _SIMPLE_BORDER.match(line) or _COLUMN_SPAN.match(line):
                self.add_block("row", row_start, index)
                row_start = index + 1
                if not self.get_line(index + 1):
                    return index + 1
            elif line and get_indent(line) <= indent + 1:
                # A line whose first column is empty continues the previous row.
                self.add_block("row", row_start, index)
                row_start = index
            index += 1
        return self.add_block("row", row_start, index)

    def _scan_paragraph(self, start: int) -> int:
        line = self.get_line(start)
        indent, item = get_indent(line), _ITEM.match(line)
        is_item = bool(item or _FIELD.match(line))

        def ends_paragraph(line: str) -> bool:
            if not line or get_indent(line) < indent or _EXPLICIT_MARKUP.match(line):
                return True
            return is_item and bool(_ITEM.match(line) or _FIELD.match(line))

        end = self.find_line(start + 1, ends_paragraph)
        self._has_text = True
        if item and self._list_indent is None:
            self._list_indent = indent
        if line.strip() != "::" or end > start + 1:
            self.add_block("item" if is_item or self._list_indent is not None else "paragraph", start, end)
        last = self.get_line(end - 1)
        if last.endswith("::") and not (
            (directive := _DIRECTIVE.match(last)) and directive.end() == len(last)
        ):
            text_indent = item.end() if item and end == start + 1 else get_indent(last)
            code_start = self.find_line(end, bool)
            return self.add_block("code", code_start, self._find_dedent(code_start, text_indent))
        return end


def _replace_inline(match: re.Match[str]) -> str:
    """Return the display text of an `_INLINE` match, with as many line breaks as the match has."""
    if match["literal"]:
        return f"`{match['literal']}`"
    if not (source := match["interpreted"]):
        text = match["emphasized"] or match["substitution"] or match["name"] or match["escaped"] or ""
        return text.strip(" ")
    role, text = match["role"] or "", source
    if (role or match["reference"]) and (target := _EXPLICIT_TARGET.fullmatch(source)):
        is_url = match["reference"] and target[2].startswith(("http://", "https://"))
        text = f"{target[1].rstrip()} ({''.join(target[2].split())})" if is_url else target[1].rstrip()
    elif role in ("pep", "rfc"):
        text = f"{role.upper()} {source}"
    elif role in ("issue", "pr"):
        text = f"#{source.removeprefix('#')}"
    elif _CODE_ROLES.fullmatch(role):
        is_abbreviated = source.startswith("~") and "/" not in source
        text = f"`{source[1:].rpartition('.')[2] if is_abbreviated else source.removeprefix('!')}`"
    elif not role and not match["reference"]:
        text = f"`{source}`"
    return text + "\n" * (source.count("\n") - text.count("\n"))
