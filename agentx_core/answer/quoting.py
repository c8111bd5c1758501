"""Turning a passage into claims: readable text, cited exactly, without what must be withheld."""

from itertools import groupby

from agentx_core.answer.evidence import Evidence
from agentx_core.answer.passages import OpenedPage
from agentx_core.knowledge.pages import as_said
from agentx_core.query.rendering import render_sentences
from agentx_core.rules.sentences import Sentence
from agentx_models.answers import Citation, Claim


def quote(
    page: OpenedPage,
    passage: list[Sentence],
    evidence: Evidence,
    *,
    with_heading: bool = False,
    keep_urls: bool = True,
) -> list[Claim]:
    """Return one claim for each run of `passage` that is equally verified.

    With `with_heading`, the first claim starts with its headings below the page's title.
    """
    kept = [sentence for sentence in passage if (page.path, sentence) not in evidence.withheld]
    rows = [sentence for sentence in passage if sentence.block.kind == "row"]
    if rows[1:] and not any(row in kept for row in rows[1:]):
        kept = [sentence for sentence in kept if sentence != rows[0]]
    claims = [
        Claim(text=text, citations=_citations(page, run), unverified=unchecked)
        for unchecked, group in groupby(
            kept, key=lambda sentence: (page.path, sentence) in evidence.unchecked
        )
        if (text := _render_run(page, run := list(group), keep_urls))
    ]
    headings = kept[0].block.heading_path if claims and with_heading else ()
    if heading := " › ".join(heading for heading in headings if heading != page.page.title):
        lead_in = heading if heading.endswith((":", "?", "!", ".")) else f"{heading}:"
        claims[0] = claims[0].model_copy(update={"text": f"{lead_in}\n{claims[0].text}"})
    return claims


def _render_run(page: OpenedPage, run: list[Sentence], keep_urls: bool) -> str:
    if page.page.fact:
        return as_said(page.page, " ".join(sentence.text for sentence in run)).rstrip(",;")
    return render_sentences(page.page, page.sentences, run, keep_urls=keep_urls)


def _citations(page: OpenedPage, run: list[Sentence]) -> tuple[Citation, ...]:
    """One for each part of the run that stands together in the file. Rows come before their header."""
    position = {sentence: index for index, sentence in enumerate(page.every_sentence)}
    first_row = next((index for index, sentence in enumerate(run[:-1]) if sentence.block.kind == "row"), None)
    body_start = 0 if first_row is None else first_row + 1
    parts = (
        [item for _, item in group]
        for sentences in (run[body_start:], run[:body_start])
        for _, group in groupby(enumerate(sentences), lambda pair: position[pair[1]] - pair[0])
    )
    return tuple(page.cite(_source_text(page, part[0], part[-1]), part[0].line_start) for part in parts)


def _source_text(page: OpenedPage, first: Sentence, last: Sentence) -> str:
    """From the start of one sentence to the end of another, exactly as the file has it."""
    text = page.page.text(first.block.line_start, last.block.line_end)
    before_last = len(text) - len(page.page.text(last.block.line_start, last.block.line_end))
    return text[first.offset : before_last + last.offset + len(last.text)]
