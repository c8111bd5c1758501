"""The line for a page: written by the model, or taken from the page."""

import json
from collections import Counter

from pydantic import BaseModel

from agentx_core.llm.model import Model
from agentx_core.llm.prompts import load_prompt
from agentx_core.secrets import mask
from agentx_core.text import one_line
from agentx_core.wiki.markdown import visible_text
from agentx_core.wiki.summaries import summary_of
from agentx_models.pages import Page

# A long page is shown by its start and its end, where its latest status tends to be.
_HEAD_CHARS, _TAIL_CHARS = 3000, 1000
_CHARS_A_WORD = 15
_TOKENS_A_WORD = 6


class Line(BaseModel):
    number: int
    summary: str


class Summaries(BaseModel):
    lines: list[Line]


def extracted_line(page: Page) -> str:
    return summary_of(page, {}) or page.title


async def written_lines(model: Model, name: str, pages: list[Page], max_words: int) -> dict[str, str]:
    """The lines by path. A page that the model passed over, or answered for twice, has none."""
    shown = [_shown(number, page) for number, page in enumerate(pages, 1)]
    reply = await model.ask(
        Summaries,
        model=name,
        system=load_prompt(__file__, "summarizer"),
        user=json.dumps({"mostWords": max_words, "pages": shown}, ensure_ascii=False),
        purpose="summarize",
        max_tokens=min(1024 + len(pages) * max_words * _TOKENS_A_WORD, 16_000),
    )
    times = Counter(line.number for line in reply.lines)
    return {
        pages[line.number - 1].path: text
        for line in reply.lines
        if 1 <= line.number <= len(pages)
        and times[line.number] == 1
        and (text := _cut(line.summary, max_words))
    }


def _shown(number: int, page: Page) -> dict[str, object]:
    text = visible_text(page, page.body_start, len(page.lines)).strip()
    if len(text) > _HEAD_CHARS + _TAIL_CHARS:
        text = f"{text[:_HEAD_CHARS]}\n[…]\n{text[-_TAIL_CHARS:]}"
    shown = {"number": number, "title": page.title, "updated": page.last_updated, "text": text}
    return {key: value for key, value in shown.items() if value is not None}


def _cut(summary: str, max_words: int) -> str:
    words = mask(one_line(summary)).split()
    return one_line(" ".join(words[:max_words]) + "…" * (len(words) > max_words), max_words * _CHARS_A_WORD)
