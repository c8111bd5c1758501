"""A page's text with its links made to work in the bundle. A link that cannot keeps only its words."""

import html
import posixpath
import re
from collections.abc import Iterator
from functools import partial

from agentx_core.secrets import mask
from agentx_core.team.export.attachments import IMAGES
from agentx_core.team.export.targets import Source, Targets
from agentx_core.team.okf import literal
from agentx_core.wiki.gitignore import PAGE_SUFFIXES
from agentx_core.wiki.links import Link, local_path, normal
from agentx_core.wiki.outline import Outline, outline
from agentx_core.wiki.site_markup import as_markdown, is_script

_ELSEWHERE = re.compile(r"[a-zA-Z][\w+.-]*:|//")
_JEKYLL = re.compile(r"(?:\{\{[^{}]*\}\}/?)?\{%-?\s*(link|post_url)\s+([^\s%]+)[^%]*%\}(#\S*)?")
_DEFINITION = re.compile(
    r"""^[ >]*(?:[-*+][ ]+)?\[(?P<name>[^\[\]^][^\[\]]{0,999})\]:[ \t]*\n?[ \t]*
    (?:<(?P<angled>[^<>\n]*)>|(?P<bare>\S+))
    (?:\s+(?:"[^"]*"|'[^']*'|\([^()]*\)))?[ \t]*$""",
    re.VERBOSE | re.MULTILINE,
)
_LABEL = r"(?:\\.|[^\[\]\\]|\[(?:\\.|[^\[\]\\]){0,500}+\]){0,1000}+"
_MARKUP = re.compile(
    rf"""\\[\\`\[\]!] | (?<!`)(?P<ticks>`{{1,4}})(?!`).{{1,2000}}?(?<!`)(?P=ticks)(?!`)
    | (?P<comment><!--(?:(?!<!--).)*?-->)
    | (?P<embed>!?) \[\[ (?P<wiki>[^\[\]\n]{{1,500}}) \]\] (?!\()
    | (?P<image>!?) \[ (?P<label>{_LABEL}) \]
      (?: \(\s{{0,9}} (?: <(?P<angled>[^<>\n]{{0,2000}})>
            | (?P<bare>(?:\{{[{{%][^{{}}]{{1,500}}[}}%]\}}|[^\s()]|\([^\s()]{{0,99}}\)|[ ](?=[^\s"'()]))*+) )
          (?P<title>\s+(?:"[^"]{{0,999}}"|'[^']{{0,999}}'|\([^()]{{0,999}}\)))? \s{{0,9}}\)
        | \[ (?P<reference>[^\[\]]{{0,999}}) \] )?
    | (?P<tag><(?:a|img|source|video|audio|iframe|embed)\s[^<>]{{1,2000}}>)""",
    re.VERBOSE | re.DOTALL | re.IGNORECASE,
)
_ATTRIBUTE = re.compile(r"""\s(href|src)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"'<>]+))""", re.IGNORECASE)

Part = tuple[str | None, str]


class Body:
    def __init__(self, source: Source, targets: Targets) -> None:
        self._source = source
        self._targets = targets
        self._defined: dict[str, str] = {}
        self.unlinked: list[str] = []
        """The targets that were taken out."""

    def text(self) -> str:
        page = self._source.page
        body = outline(page.lines, page.body_start, page.dialect)
        parts = [
            (kind, text if kind == "code" else _DEFINITION.sub(partial(self._define, kind), text))
            for kind, text in _portable(_parts(body, page.body_start), is_mdx=page.dialect == "mdx")
        ]
        text = "\n".join(text if kind == "code" else self._rewrite(text) for kind, text in parts).strip("\n")
        heading = "" if body.title else f"# {literal(self._targets.titles[page.key])}\n\n"
        # Taking a link's marks away can bring a value next to its label.
        return mask(heading + text).rstrip() + "\n"

    def _define(self, kind: str | None, found: re.Match[str]) -> str:
        target = found["angled"] or found["bare"] or ""
        # Within a paragraph this is prose to CommonMark, and a definition to MkDocs.
        if kind and not local_path(target).lower().endswith((*PAGE_SUFFIXES, *IMAGES)):
            return found[0]
        self._defined.setdefault(normal(found["name"]), target)
        return found[0] if _ELSEWHERE.match(target) else ""

    def _rewrite(self, text: str) -> str:
        return _MARKUP.sub(self._replace, text) if "[" in text or "<" in text else text

    def _replace(self, found: re.Match[str]) -> str:
        if found["comment"]:
            return ""
        if found["wiki"]:
            return self._wikilink(found["wiki"], is_embedded=bool(found["embed"]))
        if found["tag"]:
            return _ATTRIBUTE.sub(self._attribute, found["tag"])
        if found["label"] is None:
            return found[0]
        label, target = self._rewrite(found["label"]), found["angled"] or found["bare"]
        if target is None:
            target = self._defined.get(normal(found["reference"] or found["label"]))
        if target is None or _ELSEWHERE.match(target):
            return f"{found['image']}[{label}{found.string[found.end('label') : found.end()]}"
        address = self._address(target)
        return f"{found['image']}[{label}]({address}{found['title'] or ''})" if address else label

    def _wikilink(self, inner: str, *, is_embedded: bool) -> str:
        target, _, alias = (part.strip() for part in inner.replace("\\|", "|").partition("|"))
        is_image = is_embedded and target.lower().endswith(IMAGES)
        words = "" if is_image and re.fullmatch(r"\d+(?:x\d+)?", alias) else alias
        words = words or literal(target.removeprefix("#"))
        if not (address := self._targets.address(self._source, Link("name", inner, 0))):
            self.unlinked.append(target)
            return words
        return f"{'!' if is_image else ''}[{words}]({address})"

    def _attribute(self, found: re.Match[str]) -> str:
        target = html.unescape(found[2] or found[3] or found[4] or "")
        if _ELSEWHERE.match(target):
            return found[0]
        address = self._address(target)
        return f' {found[1]}="{html.escape(address)}"' if address else ""

    def _address(self, target: str) -> str | None:
        link = Link("path", target, 0)
        if tag := _JEKYLL.fullmatch(target):
            is_post, fragment = tag[1] == "post_url", tag[3] or ""
            path = tag[2] if is_post else posixpath.join("/", tag[2])
            link = Link("name" if is_post else "path", path + fragment, 0)
        if not (address := self._targets.address(self._source, link)):
            self.unlinked.append(target)
        return address


def _portable(parts: Iterator[Part], *, is_mdx: bool) -> Iterator[Part]:
    """Without MDX's imports and indents, and with tabs and callouts that need no site generator."""
    for kind, text in parts:
        if kind != "code":
            lines = (line.lstrip() if is_mdx and kind == "paragraph" else line for line in text.split("\n"))
            yield kind, "\n".join(map(as_markdown, lines))
        elif not is_script(text):
            yield kind, text


def _parts(body: Outline, first: int) -> Iterator[Part]:
    """Each block with its kind, and with None what lies between blocks, such as the definitions of links."""
    at = first - 1
    for block in body.blocks:
        if block.line_start - 1 > at:
            yield None, "\n".join(body.lines[at : block.line_start - 1])
        if block.line_end > at:
            yield block.kind, "\n".join(body.lines[max(at, block.line_start - 1) : block.line_end])
            at = block.line_end
    yield None, "\n".join(body.lines[at:])
