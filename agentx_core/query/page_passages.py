"""A page's passages, each with the sentences that can be checked, withheld and quoted one by one."""

from bisect import bisect_left, bisect_right
from functools import cached_property
from itertools import accumulate, pairwise

from agentx_core.rules.sentences import Sentence, sentences_of, split
from agentx_core.wiki.passages import MAX_LEAD_IN_CHARS, Passage, split_passages
from agentx_models.pages import Block, Page


class PagePassages:
    def __init__(self, page: Page) -> None:
        self._page = page
        if page.fact:
            self.passages = [Passage((), page.body_start, len(page.lines), page.fact.text)]
            self.sentences_by_block = _split_fact(page)
        else:
            self.passages = split_passages(page)
            self.sentences_by_block = {
                block: self._split_code(sentences[0]) if block.kind == "code" else sentences
                for block, sentences in sentences_of(page).items()
            }

    @cached_property
    def sentences(self) -> list[Sentence]:
        return [sentence for sentences in self.sentences_by_block.values() for sentence in sentences]

    @cached_property
    def passages_by_position(self) -> dict[tuple[int, int, int | None], Passage]:
        return {(passage.line_start, passage.line_end, passage.column): passage for passage in self.passages}

    def get_sentences(self, passage: Passage, *, with_headings: bool = False) -> list[Sentence]:
        """Return the sentences of `passage`, after those of its lead-in and table header."""
        start = bisect_left(self.sentences, passage.line_start, key=lambda sentence: sentence.line_end)
        end = bisect_right(self.sentences, passage.line_end, key=lambda sentence: sentence.line_start)
        body = [item for item in self.sentences[start:end] if with_headings or item.block.kind != "heading"]
        if passage.column is not None and body:
            preceding = self._page.lines[body[0].block.line_start - 1 : passage.line_start - 1]
            offset = passage.column + sum(len(line) + 1 for line in preceding)
            body = [
                item for item in body if offset - len(item.text) < item.offset < offset + len(passage.text)
            ]
        return [*(sentence for block in passage.scope for sentence in self._get_scope(block)), *body]

    def _get_scope(self, block: Block) -> list[Sentence]:
        """Of a long lead-in, only the last sentence introduces what follows."""
        sentences = self.sentences_by_block.get(block, [])
        return (
            sentences
            if sum(len(sentence.text) for sentence in sentences) <= MAX_LEAD_IN_CHARS
            else sentences[-1:]
        )

    def _split_code(self, code: Sentence) -> list[Sentence]:
        """Return one sentence for each passage that the code block spans."""
        block = code.block
        first = bisect_left(self.passages, block.line_start, key=lambda passage: passage.line_start)
        last = bisect_right(self.passages, block.line_end, key=lambda passage: passage.line_start)
        lines = self._page.lines[block.line_start - 1 : block.line_end]
        offsets = [0, *accumulate(len(line) + 1 for line in lines)]
        starts = (
            offsets[item.line_start - block.line_start] + (item.column or 0)
            for item in self.passages[first:last]
        )
        parts = []
        for start, end in pairwise(
            sorted({0, len(code.text), *(min(start, len(code.text)) for start in starts)})
        ):
            text, line = (
                code.text[start:end].rstrip("\n"),
                block.line_start + bisect_right(offsets, start) - 1,
            )
            parts.append(Sentence(text, line, line + text.count("\n"), block, start))
        return parts


def _split_fact(page: Page) -> dict[Block, list[Sentence]]:
    """An entity fact's text is not Markdown."""
    block = Block("paragraph", page.body_start, len(page.lines), ())
    text = page.text(block.line_start, block.line_end)
    first, *rest = split(text, block) or [Sentence(text, block.line_start, block.line_end, block)]
    # A `>` or `-` at its start is a sign, and not a marker.
    whole = first._replace(text=text[: first.offset] + first.text, line_start=block.line_start, offset=0)
    return {block: [whole, *rest]}
