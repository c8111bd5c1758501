"""The block structure of a page's body. Loading, chunking and the lead sentence share one parse."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import TYPE_CHECKING, NamedTuple

from agentx_core.wiki import site_markup
from agentx_core.wiki.block_tokens import MAX_NESTING, block_tokens
from agentx_core.wiki.formats.display import scan_lines
from agentx_core.wiki.inline import plain_text
from agentx_models.pages import MARKDOWN_DIALECTS, Block, BlockKind, Dialect

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

_MAX_HEADING_CHARS = 300
_KINDS: dict[str, BlockKind] = {"tr_open": "row", "fence": "code", "code_block": "code", "html_block": "html"}
_HEADING_ID = re.compile(r"\{ ?[:#][^{}]*\}$")
_ADMONITION = re.compile(r"""(?:!!!|\?\?\?\+?|===\+?) +[\w"]""")
_MDX_CODE = re.compile(r"(?:import|export)\s")
# Docusaurus takes imports in `.md` files too, where a sentence may start with the same word.
_IMPORT = re.compile(r"""import (?:\w+|\{[\w, ]+\}) from ["'][@.][^"' ]+["'];?\s*$""")
_FENCE = re.compile(r"[\s>]*(`{3,}(?=[^`]*$)|~{3,})")
# The parser tries every rule on every line, so a rule whose sign is nowhere in the page is switched off.
_SIGNS = {
    "table": re.compile(r"\|"),
    "reference": re.compile(r"\]:"),
    "lheading": re.compile(r"\n[ \t>]*+[=-]++[ \t]*\n"),
    "fence": re.compile(r"```|~~~"),
    "blockquote": re.compile(r">"),
    "html_block": re.compile(r"<"),
}
_COMMENT_MARKS = {"obsidian": ("%%", "%%"), "mdx": ("{/*", "*/}")}


class Outline(NamedTuple):
    lines: Sequence[str]
    """The file's lines with the author's comments taken out."""
    blocks: tuple[Block, ...]
    title: str | None
    """The first top-level heading."""


@lru_cache(maxsize=16)
def outline(lines: tuple[str, ...], body_start: int, dialect: Dialect) -> Outline:
    if dialect not in MARKDOWN_DIALECTS:
        return _scan_outline(lines, body_start, dialect)
    skipped = body_start - 1
    body = _without_comments(lines[skipped:], dialect)
    tokens = _parse(without_admonition_indents(body), dialect)
    has_markup = site_markup.SIGN.search("\n".join(body)) is not None
    blocks: list[Block] = []
    levels: list[str] = []
    path: tuple[str, ...] = ()
    title = None
    items = 0
    for at, token in enumerate(tokens):
        name = token.type
        kind = _KINDS.get(name)
        if name == "paragraph_open":
            kind = "item" if items else "paragraph"
        elif name == "list_item_open" or name == "list_item_close":
            items += token.nesting
        elif name == "heading_open":
            kind = "heading"
            text = _heading(tokens[at + 1].content)
            while levels and levels[-1] >= token.tag:
                levels.pop()
            path = path[: len(levels)]
            if text:
                levels.append(token.tag)
                path = (*path, text)
                if title is None and token.tag == "h1" and token.level == 0:
                    title = text
        if kind and token.map:
            start, end = token.map[0], min(token.map[1], len(body))
            while end > start + 1 and not body[end - 1].strip():
                end -= 1
            if kind == "paragraph" and (_MDX_CODE if dialect == "mdx" else _IMPORT).match(body[start]):
                kind = "code"
            if has_markup and _may_hold_markup(kind, body[start:end]):
                runs = site_markup.between_markup(body, start, end)
                blocks += (Block(kind, skipped + first + 1, skipped + last, path) for first, last in runs)
            else:
                blocks.append(Block(kind, skipped + start + 1, skipped + end, path))
    return Outline((*lines[:skipped], *body), tuple(blocks), title)


def _scan_outline(lines: tuple[str, ...], body_start: int, dialect: Dialect) -> Outline:
    """Outline a text format. Lines outside every block are comments or bare markup, and become blank."""
    scanner = scan_lines(lines, body_start, dialect)
    visible = [*lines[: body_start - 1], *[""] * (len(lines) - body_start + 1)]
    for block in scanner.blocks:
        visible[block.line_start - 1 : block.line_end] = lines[block.line_start - 1 : block.line_end]
    return Outline(tuple(visible), tuple(scanner.blocks), scanner.title)


def _may_hold_markup(kind: BlockKind, lines: Sequence[str]) -> bool:
    """Docusaurus reads components in `.md` files too. A comment stays whole, so that it stays hidden."""
    if kind in ("heading", "code") or any("<!--" in line for line in lines):
        return False
    return kind != "html" or site_markup.SIGN.match(lines[0].lstrip()) is not None


def _heading(source: str) -> str:
    return plain_text(_HEADING_ID.sub("", source[: _MAX_HEADING_CHARS * 4]))[:_MAX_HEADING_CHARS]


def _parse(body: Sequence[str], dialect: Dialect) -> "list[Token]":
    source = "\n".join(body) + "\n"
    parser = _parser(
        dialect == "mdx", frozenset(rule for rule, sign in _SIGNS.items() if not sign.search(source))
    )
    return block_tokens(parser, source)


@cache
def _parser(mdx: bool, unneeded: frozenset[str]) -> "MarkdownIt":
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark", {"maxNesting": MAX_NESTING}).enable("table").disable(unneeded)
    # MDX has no indented code, and what stands between its tags is Markdown.
    return parser.disable(["code", "html_block"]) if mdx else parser


def without_admonition_indents(body: Sequence[str]) -> Sequence[str]:
    """MkDocs indents the text under `!!! note`, which CommonMark would take for code."""
    if not any(_ADMONITION.match(line.lstrip()) for line in body):
        return body
    result, opener_indents = [], list[int]()
    for line in body:
        text = line.lstrip(" \t")
        indent = len(line[: len(line) - len(text)].expandtabs(4))
        while text and opener_indents and indent < opener_indents[-1] + 4:
            opener_indents.pop()
        result.append(" " * (indent - 4 * len(opener_indents)) + text if opener_indents else line)
        if _ADMONITION.match(text):
            opener_indents.append(indent)
    return result


def _without_comments(body: Sequence[str], dialect: Dialect) -> Sequence[str]:
    """Take out what stands between a pair of comment marks, outside code. No line moves."""
    opener, closer = _COMMENT_MARKS.get(dialect, ("", ""))
    if not opener or not any(opener in line for line in body):
        return body
    opening = re.compile(r"`[^`]*`|" + re.escape(opener))
    result: list[str] = []
    fence, opened_at = "", None
    for number, line in enumerate(body):
        mark = _FENCE.match(line) if opened_at is None else None
        if fence or mark:
            fence = mark[1] if mark and not fence else "" if mark and mark[1].startswith(fence) else fence
            result.append(line)
            continue
        kept, at = [], 0
        while at < len(line):
            if opened_at is not None:
                end = line.find(closer, at)
                at, opened_at = (len(line), opened_at) if end < 0 else (end + len(closer), None)
            elif found := opening.search(line, at):
                opened_at = number if found[0] == opener else None
                kept.append(line[at : found.end() if opened_at is None else found.start()])
                at = found.end()
            else:
                kept.append(line[at:])
                break
        result.append("".join(kept))
    return result if opened_at is None else [*result[:opened_at], *body[opened_at:]]
