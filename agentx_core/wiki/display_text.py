"""Remove markup that only a site generator or a browser reads, and keep what a reader would see."""

import html
import re

_HTML_TAGS = (
    "a|abbr|aside|b|blockquote|br|caption|center|code|dd|del|details|div|dl|dt|em|figcaption|figure|font|h[1-6]"
    "|hr|i|iframe|img|ins|kbd|li|mark|ol|p|picture|pre|samp|section|small|source|span|strong|sub|summary|sup"
    "|table|tbody|td|tfoot|th|thead|tr|tt|u|ul|var|video"
)
_INLINE_TAGS = re.compile("a|abbr|b|code|del|em|font|i|ins|kbd|mark|samp|small|span|strong|sub|sup|tt|u|var")
_MARKUP = re.compile(
    rf"""(?P<code>(?P<ticks>`+)[^`].*?(?P=ticks))
      | \\(?P<escaped>[!-/:-@\[-`{{-~])
      | \[\[(?:[^\[\]|]*\|)?(?P<page_name>[^\[\]]+)\]\]
      | \[\^[^\[\]]*\]
      | (?P<subscripts>(?<=\w)(?:\[[^\[\]]{{0,100}}\]){{2,}})
      | (?P<image>!)?\[(?P<label>(?:[^\[\]]|\[[^\[\]]*\]){{0,500}})\]
        (?:\((?:<?(?P<url>https?://(?:[^()\s<>]|\([^()\s]*\))+))?(?:[^()]|\([^()]*\)){{0,500}}\)
          |\[(?!\d+\])[^\[\]]{{0,200}}\](?![\w(]))
      | <(?P<autolink>https?://[^\s<>]+|[\w.+-]+@[\w.-]+)>
      | (?P<template>\{{%.{{0,500}}?%\}}|\{{\{{[<%].{{0,500}}?[>%]\}}\}})
      | \{{:[^{{}}]{{0,200}}\}} | \{{\ ?[.\#][\w-]+(?:\ [^{{}}]{{0,200}})?\ ?\}}
      | <!--.*?--> | <(?P<struck>del|s|strike)>.{{0,500}}?</(?P=struck)>
      | <sup>(?P<exponent>[-−+]?\w{{1,9}})</sup>
      | </?(?P<tag>(?i:{_HTML_TAGS}))(?:\s[^<>]{{0,1000}})?/?>
      | </?(?P<component>[A-Z][a-z]\w*)\s+[\w-]+=[^<>]{{0,500}}> | </[A-Z][a-z]\w*>
      | (?P<entity>&\#?\w{{2,8}};)
      | (?<![\w*/])\*\*(?P<strong>[^\s*/](?:.{{0,1000}}?[^\s/])??)\*\*(?![/*])
      | ^\[![A-Za-z]+\] | ^(?:!!!|:::)\ ?[\w.]*""",
    re.VERBOSE,
)
_TITLE_ATTRIBUTE = re.compile(r'\s(?:title|label|text)="([^"]*)"')
# Without a closing tag, these are the placeholders of a command.
_PLACEHOLDER_TAGS = ("a", "b", "code", "i", "mark", "section", "source", "var", "video")
_TEMPLATE_CALL = re.compile(r"[{%<\s-]*(?P<name>/?[\w-]*)\s*(?P<arguments>.*?)[}%>\s-]*")
_CONDITIONS = ("if", "ifversion", "elif", "elsif", "else", "unless", "case", "when")
_QUOTED_ARGUMENT = re.compile(r""""([^"]*)"|'([^']*)'""")


def strip_markup(markdown: str, *, keep_urls: bool = True) -> str:
    """Return one line of prose without tags, template calls, anchors and relative link targets.

    Code spans are unchanged. With `keep_urls`, an absolute link target follows its label in parentheses.
    """

    def replace(match: re.Match[str]) -> str:
        if match["label"] is not None:
            label, url = strip_markup(match["label"], keep_urls=False), match["url"]
            return f"{label} ({url})" if keep_urls and url and url != label and not match["image"] else label
        if match["strong"]:
            return strip_markup(match["strong"], keep_urls=keep_urls)
        if match["exponent"]:
            return f"^{match['exponent']}"
        if match["template"]:
            return _render_template(match["template"], markdown)
        if match["component"]:
            title = _TITLE_ATTRIBUTE.search(match[0])
            return f" {title[1]} " if title else " "
        if tag := (match["tag"] or "").lower():
            if (
                tag in _PLACEHOLDER_TAGS
                and match[0].lower() == f"<{tag}>"
                and f"</{tag}>" not in markdown.lower()
            ):
                return match[0]
            return "" if _INLINE_TAGS.fullmatch(tag) else " "
        if match["entity"]:
            return html.unescape(match["entity"])
        return (
            match["code"]
            or match["subscripts"]
            or match["escaped"]
            or match["page_name"]
            or match["autolink"]
            or ""
        )

    return _MARKUP.sub(replace, markdown)


def _render_template(call: str, text: str) -> str:
    """Return what stands for a Liquid, Jinja or Hugo `call` within `text`."""
    parts = _TEMPLATE_CALL.fullmatch(call)
    name, arguments = parts.groups() if parts else ("", "")
    if name in _CONDITIONS:
        return f" ({f'{name} {arguments}'.strip()}) "
    # A call such as `{% channel "ops" %}` prints its argument, which may be the answer.
    if argument := _QUOTED_ARGUMENT.search(arguments):
        return argument[1] or argument[2] or ""
    is_block = name.startswith(("end", "/")) or f"end{name}" in text or f"/{name}" in text
    return "" if is_block or text.startswith(call) or text.endswith(call) else call
