"""A page as HTML. Its text stays text: tags are shown as written, and nothing is ever loaded for it."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from html import escape
from typing import Literal, NamedTuple

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from markupsafe import Markup

from agentx_app.console.rendering import outside
from agentx_core.text import printable
from agentx_core.wiki.inline import plain_text
from agentx_core.wiki.links import Link
from agentx_core.wiki.outline import outline, without_admonition_indents
from agentx_core.wiki.site_markup import as_markdown, is_script
from agentx_models.pages import Page

CITED = "cited"
"""The id of the first highlighted text."""

_MOST_CHARS, _MOST_LINES, _MOST_BRACKETS = 200_000, 10_000, 10_000
_WIKILINK = re.compile(r"(!?)\[\[([^\[\]\n]{1,500})\]\](?!\()")
_ADDRESS = re.compile(r"""(\bhttps?://[^\s<>"]{0,2000}[^\s<>"'.,;:!?)\]*_])""")
_SCHEME = re.compile(r"[a-zA-Z][\w+.-]*:|[/\\]{2}")
_TASK = re.compile(r"\[([ xX])\]\s+")
_CALLOUT = re.compile(r"\[!(\w{1,20})\][+-]?")
_ADMONITION = re.compile(r'(?:!!!|\?\?\?\+?) +(\w{1,20})(?: +"([^"]*)")?$')
_HEADING_ID = re.compile(r"\s*\{:? ?#([\w-]+) ?\}$")
_BREAKS = ("softbreak", "hardbreak")


class Target(NamedTuple):
    """Where a link within the wiki leads. A `file` is not a page, so the console does not serve it."""

    kind: Literal["page", "file", "broken"]
    url: str = ""


class Heading(NamedTuple):
    id: str
    text: str


class Rendered(NamedTuple):
    html: Markup
    sections: list[Heading]
    broken_links: int
    shows_cited: bool


def render_page(page: Page, resolve: Callable[[Link], Target], cited: range = range(0)) -> Rendered:
    """Every block carries the lines of the file that it comes from, and the `cited` ones are highlighted."""
    body = _without_site_markup(page)[page.body_start - 1 :]
    source = "\n".join(map(printable, without_admonition_indents(body)))
    writer = _Writer(page, resolve, cited)
    html = "".join(writer.blocks(_parser(page.dialect == "mdx").parse(source)))
    return Rendered(Markup(html), writer.sections, writer.broken_links, writer.shows_cited)


def _without_site_markup(page: Page) -> list[str]:
    """Tabs and callouts become titles, and MDX's imports go. No line moves."""
    body = outline(page.lines, page.body_start, page.dialect)
    lines = [line if (new := as_markdown(line)) == line else new.strip("\n") for line in body.lines]
    for block in body.blocks:
        if block.kind == "code":
            code = body.lines[block.line_start - 1 : block.line_end]
            lines[block.line_start - 1 : block.line_end] = [""] * len(code) if is_script(code[0]) else code
    return lines


def is_too_long(page: Page) -> bool:
    """Whether rendering it could take seconds. Brackets that never close cost the parser most."""
    text = "".join(page.lines)
    return len(page.lines) > _MOST_LINES or len(text) > _MOST_CHARS or text.count("[") > _MOST_BRACKETS


def anchor(heading: str) -> str:
    """As GitHub spells it, with a prefix so that no page can take an id of the console's."""
    return "h-" + re.sub(r"\s", "-", re.sub(r"[^\w\s-]", "", heading.strip().lower()))


class _Writer:
    """It writes every tag itself, and takes no attribute from the parser unread."""

    def __init__(self, page: Page, resolve: Callable[[Link], Target], cited: range) -> None:
        self._page, self._resolve, self._cited = page, resolve, cited
        self._ids = Counter[str]()
        self.sections: list[Heading] = []
        self.broken_links = 0
        self.shows_cited = False

    def blocks(self, tokens: Sequence[Token]) -> Iterator[str]:
        lines = range(0)
        for at in range(3 if self._repeats_title(tokens) else 0, len(tokens)):
            token = tokens[at]
            lines = self._lines(token) if token.map else lines
            # The page's title is the screen's one first-level heading.
            tag = "h2" if token.tag == "h1" else "span" if token.hidden else token.tag
            if token.type == "inline":
                yield from self._inline(token, lines, tokens[at - 2].type)
            elif token.type in ("fence", "code_block"):
                yield self._code(token, lines)
            elif token.nesting < 0:
                yield f"</{tag}>" + "</div>" * (tag == "table")
            else:
                yield '<div class="scrolls" tabindex="0">' * (tag == "table")
                yield f"<{tag}{self._attributes(token, tokens[at + 1 : at + 2], lines)}>"

    def _repeats_title(self, tokens: Sequence[Token]) -> bool:
        is_first = tokens and tokens[0].tag == "h1" and not self._meets(self._lines(tokens[0]))
        return bool(is_first) and plain_text(tokens[1].content) == self._page.title

    def _lines(self, token: Token) -> range:
        start, end = (number + self._page.body_start for number in token.map or (0, 0))
        while end > start + 1 and not self._page.text(end - 1, end - 1).strip():
            end -= 1
        return range(start, end)

    def _meets(self, lines: range) -> bool:
        return max(lines.start, self._cited.start) < min(lines.stop, self._cited.stop)

    def _attributes(self, token: Token, following: Sequence[Token], lines: range) -> str:
        written = f' data-lines="{lines.start}-{lines.stop - 1}"' if token.map else ""
        if token.type == "heading_open":
            written += f' id="{escape(self._heading(token, following[0]))}"'
        elif token.type == "ordered_list_open":
            written += f' start="{int(token.attrs.get("start", 1))}"'
        elif side := str(token.attrs.get("style", "")).partition(":")[2]:
            written += f' class="align-{escape(side)}"'
        return written

    def _heading(self, token: Token, inline: Token) -> str:
        given = _HEADING_ID.search(inline.content[-200:])
        if given and inline.children:
            inline.children[-1].content = inline.children[-1].content.removesuffix(given[0])
        text = plain_text(inline.content.removesuffix(given[0] if given else ""))
        id = anchor(given[1] if given else text)
        self._ids[id] += 1
        id += f"-{self._ids[id] - 1}" if self._ids[id] > 1 else ""
        if text and token.tag in ("h1", "h2") and token.level == 0:
            self.sections.append(Heading(id, text))
        return id

    def _code(self, token: Token, lines: range) -> str:
        rows = enumerate(token.content.removesuffix("\n").split("\n"), lines.start + (token.type == "fence"))
        code = "\n".join(self._marked(escape(text), number in self._cited) for number, text in rows)
        return f'<pre data-lines="{lines.start}-{lines.stop - 1}" tabindex="0"><code>{code}</code></pre>'

    def _marked(self, html: str, is_cited: bool) -> str:
        if not (is_cited and html):
            return html
        id, self.shows_cited = "" if self.shows_cited else f' id="{CITED}"', True
        return f"<mark{id}>{html}</mark>"

    def _inline(self, inline: Token, lines: range, opener: str) -> Iterator[str]:
        children, line = inline.children or [], lines.start
        # A break inside a code span or a link's target leaves no token, and then the whole block counts.
        is_exact = sum(child.type in _BREAKS for child in children) == len(lines) - 1
        closers: list[str] = []
        if children and children[0].type == "text":
            yield _opening(children[0], inline.content, opener)
        for child in children:
            is_cited = line in self._cited if is_exact else self._meets(lines)
            if child.type in _BREAKS:
                line += 1
                yield "<br>\n" if child.type == "hardbreak" else "\n"
            elif child.type == "link_open":
                start, end = ("", "") if closers else self._link(str(child.attrs["href"]), line)
                closers.append(end)
                yield start
            elif child.type == "link_close":
                yield closers.pop()
            elif child.nesting:
                yield f"<{'/' * (child.nesting < 0)}{child.tag}>"
            else:
                yield self._marked(self._leaf(child, line, in_link=bool(closers)), is_cited)

    def _leaf(self, token: Token, line: int, *, in_link: bool) -> str:
        text, start, end = escape(printable(token.content)), "", ""
        if token.type == "code_inline":
            return f"<code>{text}</code>"
        if token.type == "image":
            if not in_link and (url := outside(str(token.attrs["src"]))):
                start, end = self._link(url, line)
            return f'<span class="image">{start}Image, not loaded{text and ": "}{text}{end}</span>'
        if token.type == "wikilink":
            target, _, label = token.content.partition("|")
            if not in_link:
                start, end = self._within(Link("name", token.content, line))
            return f"{start}{escape(label.strip() or target.strip())}{end}"
        if in_link or "://" not in text:
            return text
        pieces = enumerate(_ADDRESS.split(printable(token.content)))
        return "".join(
            escape(each).join(self._link(each, line)) if at % 2 else escape(each) for at, each in pieces
        )

    def _link(self, href: str, line: int) -> tuple[str, str]:
        """The tags around the link's text."""
        if outside(href.replace(" ", "%20")) or href.lower().startswith("mailto:"):
            return f'<a href="{escape(href)}" class="outside" rel="noreferrer nofollow">', "</a>"
        if _SCHEME.match(href) or not href:
            return '<span class="no-link" title="The console follows web links only.">', "</span>"
        return self._within(Link("path", href, line))

    def _within(self, link: Link) -> tuple[str, str]:
        target, named = self._resolve(link), escape(link.target.partition("|")[0])
        if target.kind == "page":
            return f'<a href="{escape(target.url)}">', "</a>"
        if target.kind == "file":
            return f'<span class="no-link" title="The console does not open {named}.">', "</span>"
        self.broken_links += 1
        return (
            f'<span class="broken" title="There is no page {named}.">',
            "<small> (no such page)</small></span>",
        )


def _opening(first: Token, source: str, opener: str) -> str:
    """A task's box or a callout's name, which is taken off the text."""
    if opener == "list_item_open" and _TASK.match(source) and (task := _TASK.match(first.content)):
        first.content = first.content[task.end() :]
        state = 'aria-label="Not done"' if task[1] == " " else 'aria-label="Done" checked'
        return f'<input type="checkbox" disabled {state}> '
    if opener == "blockquote_open" and (callout := _CALLOUT.match(first.content)):
        first.content = first.content[callout.end() :]
        return f'<strong class="callout">{escape(callout[1].capitalize())}</strong>'
    if callout := _ADMONITION.match(first.content):
        first.content = ""
        return f'<strong class="callout">{escape(callout[2] or callout[1].capitalize())}</strong>'
    return ""


def _wikilink(state: StateInline, silent: bool) -> bool:
    if not (found := _WIKILINK.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        state.push("wikilink", "", 0).content = found[2]
    state.pos = found.end()
    return True


@cache
def _parser(mdx: bool) -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": False, "maxNesting": 60}).enable(["table", "strikethrough"])
    parser.inline.ruler.before("link", "wikilink", _wikilink)
    # The writer decides what may be followed, and a page's name must reach it as it was written.
    parser.validateLink = lambda url: True  # type: ignore[method-assign]
    parser.normalizeLink = lambda url: printable(url).strip()  # type: ignore[method-assign]
    return parser.disable("code") if mdx else parser
