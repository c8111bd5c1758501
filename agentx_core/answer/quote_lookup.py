"""Finding a model's quote in the page that it cites."""

import re
from typing import NamedTuple

from agentx_core.answer.passages import OpenedPage
from agentx_core.rules.sentences import Sentence

_MOST_CHARS = 2000
_MARKUP = r"[*_`\\]*+"
_ALIKE = {"'": "['’‘]", "’": "['’]", '"': '["“”]', "“": '["“]', "”": '["”]'}


class Quoted(NamedTuple):
    page: OpenedPage
    text: str
    """As the file has it."""
    line: int
    sentences: list[Sentence]
    """The whole sentences that it is cut from."""

    @property
    def headings(self) -> tuple[str, ...]:
        return self.page.headings_over(self.sentences[0])


def find_quote(page: OpenedPage, line_start: int, line_end: int, quote: str) -> Quoted | None:
    """Spacing, emphasis and the style of quotation marks may differ. Headers and comments are not text."""
    words = re.sub(r"[*_`\\]", "", quote[:_MOST_CHARS]).split()
    if not words:
        return None
    spelt = (_MARKUP.join(_ALIKE.get(letter) or re.escape(letter) for letter in word) for word in words)
    body = rf"{_MARKUP}(?:\s*\n[ \t>]*|\s+){_MARKUP}".join(spelt)
    # Half of a word or a number is another one.
    pattern = rf"(?<![0-9A-Za-z])(?<!\d[.,]){body}(?:(?<![0-9A-Za-z])|(?![0-9A-Za-z]|[.,]\d))"
    lines = page.page.text(line_start, line_end)
    for found in re.finditer(pattern, lines):
        sentences = page.sentences_at(line_start, *found.span())
        if sentences and all(map(page.shows, sentences)):
            return Quoted(page, found[0], line_start + lines.count("\n", 0, found.start()), sentences)
    return None
