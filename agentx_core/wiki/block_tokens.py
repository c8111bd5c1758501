"""Running the Markdown parser over a page, within limits. A dense page would take it a gigabyte."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

MAX_BLOCKS = 100_000
"""Headings, paragraphs, quotes, lists and their items, tables and their rows and cells."""
MAX_NESTING = 60

_LEAVES = ("paragraph_open", "heading_open", "tr_open", "fence", "code_block", "html_block", "hr")


class _Full(Exception):
    pass


class _Tokens(list["Token"]):
    _blocks = 0

    def append(self, token: "Token") -> None:
        if token.nesting >= 0 and token.type != "inline":
            self._blocks += 1
            if self._blocks > MAX_BLOCKS:
                raise _Full
        list.append(self, token)


def block_tokens(parser: "MarkdownIt", source: str) -> "list[Token]":
    """What follows the last block that fits is one paragraph, so its text is still found."""
    tokens = _Tokens()
    try:
        parser.block.parse(source, parser, {}, tokens)
    except _Full:
        from markdown_it.token import Token

        ends = (token.map[1] for token in reversed(tokens) if token.map and token.type in _LEAVES)
        lines, end = source.split("\n"), next(ends, 0)
        start = next((at for at in range(end, len(lines)) if lines[at].strip()), None)
        if start is not None:
            return [*tokens, Token("paragraph_open", "p", 1, map=[start, len(lines)])]
    return tokens
