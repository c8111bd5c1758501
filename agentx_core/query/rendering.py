"""Render quoted sentences as plain Markdown: a line for each block, and code in fences."""

import re
import textwrap
from collections.abc import Mapping
from itertools import groupby

from agentx_core.query.page_passages import PagePassages
from agentx_core.rules.sentences import Sentence
from agentx_core.wiki.display_text import strip_markup
from agentx_core.wiki.formats import render_excerpt, render_lines
from agentx_core.wiki.passages import Passage
from agentx_core.wiki.site_markup import as_prose, is_script
from agentx_models.pages import Block, Page

_OPENING_FENCE = re.compile(
    r"(?P<prefix>[\s>]*(?:(?:[-*+]|\d{1,9}[.)])\s+)?)(?P<fence>`{3,}|~{3,})\s*(?P<language>[\w+#-]*)"
)


def render_sentences(
    page: Page,
    sentences_by_block: Mapping[Block, list[Sentence]],
    run: list[Sentence],
    *,
    keep_urls: bool = True,
) -> str:
    """Return `run` without site markup. List items keep their markers, and code its bytes."""
    lines = []
    for block, group in groupby(run, key=lambda sentence: sentence.block):
        sentences, first = list(group), sentences_by_block[block][0]
        if block.kind == "code":
            lines.append(_render_code(page, block, sentences))
            continue
        is_listed = block.kind == "item" and run[0].block != run[-1].block and sentences[0] == first
        marker = page.lines[block.line_start - 1][: first.offset] if is_listed else ""
        text = " ".join(_render_prose(page, sentences, keep_urls).split())
        lines.append(text and marker + text.removeprefix(": "))
    return "\n".join(filter(None, lines)).rstrip(",;")


def render_passage(page: Page, content: PagePassages, passage: Passage) -> str:
    return render_sentences(page, content.sentences_by_block, content.get_sentences(passage))


def _render_prose(page: Page, sentences: list[Sentence], keep_urls: bool) -> str:
    if page.is_markdown:
        return strip_markup(" ".join(map(_flatten_sentence, sentences)), keep_urls=keep_urls)
    return render_excerpt(page, sentences[0].block, " ".join(sentence.text for sentence in sentences))


def _flatten_sentence(sentence: Sentence) -> str:
    first, newline, rest = sentence.text.partition("\n")
    return sentence._replace(text=as_prose(first) + newline + rest).flat


def _render_code(page: Page, block: Block, sentences: list[Sentence]) -> str:
    """Remove only the indentation of the enclosing list, quote or callout."""
    source = page.text(block.line_start, block.line_end)
    first, last = sentences[0], sentences[-1]
    lines = source[first.offset : last.offset + len(last.text)].split("\n")
    if not page.is_markdown and last.line_end > first.line_start:
        lines = render_lines(page, first.line_start, last.line_end).strip("\n").split("\n")
    elif page.is_markdown and is_script(source):
        return ""
    opening = _OPENING_FENCE.match(source.partition("\n")[0]) if page.is_markdown else None
    if opening:
        lines = lines[1:] if first.offset == 0 else lines
        if lines and lines[-1].strip(" \t>").startswith(opening["fence"]):
            lines.pop()
        prefix = re.compile(
            rf"[ \t>]{{0,{len(opening['prefix'])}}}"
            if ">" in opening["prefix"]
            else rf"[ \t]{{0,{len(opening['prefix'])}}}"
        )
        code = "\n".join(line[match.end() :] if (match := prefix.match(line)) else line for line in lines)
    else:
        code = textwrap.dedent("\n".join(lines))
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    return f"{fence}{opening['language'] if opening else ''}\n{code}\n{fence}" if code.strip() else ""
