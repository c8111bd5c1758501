"""Markdown within a line, as plain text."""

import re
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

_MARKUP = re.compile(r"[\\`*\[<&~]|(?<![^\W_])_")
_WIKILINK = re.compile(r"(!?)\[\[([^\[\]|]+)(?:\|([^\[\]]*))?\]\]")
_REFERENCE = re.compile(r"\[\^[^\[\]]*\]|(!?)\[([^\[\]]+)\]\[[^\[\]]*\]")
_ANCHOR = re.compile(r'<a (?:name|id)="[^"<>]*"></a>$')
_ESCAPED = re.compile(r"\\([!-/:-@\[-`{-~])")
_SEPARATING_TAG = re.compile(r"</?(?:br|hr|p|div|li|[uod]l|d[dt]|t[dhr]|h[1-6]|pre|summary)[\s/>]", re.I)
_KEPT = ("text", "text_special", "code_inline")


def plain_text(source: str) -> str:
    """What a reader sees: no emphasis marks, link targets, images or tags."""
    source = _ANCHOR.sub("", source)
    if not _MARKUP.search(_ESCAPED.sub(" ", source)):
        source = _ESCAPED.sub(lambda escape: escape[1], source)
    else:
        if "[" in source:
            source = _WIKILINK.sub(lambda link: "" if link[1] else link[3] or link[2], source)
            source = _REFERENCE.sub(lambda link: "" if link[1] else link[2] or "", source)
        parser = _parser()
        tokens = parser.inline.parse(source, parser, {}, [])
        source = "".join(map(_get_token_text, tokens))
    return " ".join(source.split())


def _get_token_text(token: "Token") -> str:
    if token.type in _KEPT:
        return token.content
    is_separator = token.type == "html_inline" and _SEPARATING_TAG.match(token.content)
    return " " if is_separator or token.type.endswith("break") else ""


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark").enable("strikethrough")
    # Targets are thrown away, so the work of normalising them is spared.
    parser.normalizeLink = lambda url: url  # type: ignore[method-assign]
    return parser
