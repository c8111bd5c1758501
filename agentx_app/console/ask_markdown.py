"""Rendering a claim's Markdown. Raw HTML stays text, no image is loaded, and only web links are followed."""

from collections.abc import Sequence
from functools import cache
from html import escape

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup

from agentx_app.console.rendering import outside
from agentx_core.answer.wording import without_marks
from agentx_core.text import printable


def render_claim(markdown: str) -> Markup:
    """Return HTML in which the content of each code block is unchanged, including its indentation."""
    return Markup("".join(map(_render_token, _build_parser().parse(printable(markdown)))))


def _render_token(token: Token) -> str:
    if token.type == "inline":
        return "".join(_render_inline(token.children or []))
    if token.type in ("fence", "code_block"):
        code = escape(token.content.removesuffix("\n"))
        return f'<pre tabindex="0" dir="ltr"><code>{code}</code></pre>'
    if token.hidden:
        return ""
    # A heading inside a passage is not a heading of the screen.
    tag = "p" if token.type.startswith("heading") else token.tag
    if token.nesting < 0:
        return f"</{tag}>" + "</div>" * (tag == "table")
    if tag == "table":
        return '<div class="scrolls" tabindex="0"><table>'
    return f'<ol start="{int(token.attrs.get("start", 1))}">' if tag == "ol" else f"<{tag}>"


def _render_inline(tokens: Sequence[Token]) -> list[str]:
    html: list[str] = []
    closing_tags: list[str] = []
    for token in tokens:
        if token.type == "link_open":
            url = outside(str(token.attrs["href"]))
            html.append(f'<a href="{escape(url)}" rel="noreferrer nofollow">' if url else "")
            closing_tags.append("</a>" if url else "")
        elif token.type == "link_close":
            html.append(closing_tags.pop())
        elif token.type in ("softbreak", "hardbreak"):
            html.append("\n" if token.type == "softbreak" else "<br>")
        elif token.nesting:
            html.append(f"<{'/' * (token.nesting < 0)}{token.tag}>")
        elif token.type == "code_inline":
            html.append(f"<code>{escape(token.content)}</code>")
        else:
            html.append(escape(without_marks(printable(token.content))))
    return html


@cache
def _build_parser() -> MarkdownIt:
    return MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
