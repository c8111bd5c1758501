"""Opening pages: the passages worth reading, and what in them can go out of date."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate

from agentx_core.answer.inquiry import Inquiry
from agentx_core.query.page_passages import PagePassages
from agentx_core.rules.sentences import Sentence
from agentx_core.rules.statements import Findings, find_statements
from agentx_core.search.analysis import index_terms, language_of
from agentx_core.search.languages import DEFAULT, latin_language
from agentx_core.secrets import MASK
from agentx_core.wiki.passage_search import Candidate, sort_candidates
from agentx_core.wiki.passages import Passage
from agentx_models.answers import Citation, CitedKnowledge, PageRef
from agentx_models.pages import Block, Page
from agentx_models.reads import Repository

_SHORT_PAGE_CHARS = 20_000
_PASSAGES_PER_UNRANKED_PAGE = 3


@dataclass(frozen=True, eq=False)
class OpenedPage:
    page: Page
    path: str
    """As it is cited."""
    hop: int
    language: str
    content: PagePassages
    ranked: dict[Candidate, Passage]
    """The passages that retrieval scored, best first."""
    shown: list[Sentence]
    """What fits the page's allowance of characters, in page order."""
    terms: set[str]
    """The question's, in the page's language."""
    best_score: float
    """Of any passage for the question."""
    listed: tuple[Repository, ...]
    question: str

    @property
    def sentences(self) -> dict[Block, list[Sentence]]:
        return self.content.sentences_by_block

    @property
    def every_sentence(self) -> list[Sentence]:
        return self.content.sentences

    @property
    def is_built_in(self) -> bool:
        return self.page.fact is not None and self.page.fact.origin == "seed"

    @cached_property
    def relevance(self) -> dict[Block, float]:
        """The odds of each block's passage against the best one of any page. 0 if it was not ranked."""
        relevance = dict.fromkeys(self.sentences, 0.0)
        for candidate, passage in reversed(self.ranked.items()):
            odds = math.exp(min(candidate.score - self.best_score, 0))
            relevance |= {
                sentence.block: odds for sentence in self.content.get_sentences(passage, with_headings=True)
            }
        return relevance

    def find_terms(self, block: Block) -> set[str]:
        """Return the question's terms that `block` or its headings have."""
        text = " ".join(
            [self.page.title, *block.heading_path, *(item.text for item in self.sentences[block])]
        )
        return self.terms.intersection(index_terms(text, latin_language(self.language) or DEFAULT).split())

    @property
    def text(self) -> str:
        """All that it says. An entity fact also speaks through the names of what it is about."""
        return _text_of(self.page)

    @cached_property
    def findings(self) -> Findings:
        """Of the whole page; of a long one, of what is shown."""
        text = self.text
        sentences = self.every_sentence if len(text) <= _SHORT_PAGE_CHARS else self.shown
        return find_statements(sentences, self.listed, [text, self.question])

    def headings_over(self, sentence: Sentence) -> tuple[str, ...]:
        """The page's title first."""
        return (self.page.title, *sentence.block.heading_path)

    def shows(self, sentence: Sentence) -> bool:
        return sentence in self._shown

    @cached_property
    def _shown(self) -> frozenset[Sentence]:
        return frozenset(self.shown)

    def ref(self) -> PageRef:
        return PageRef(title=self.page.title, path=self.path, type=self.page.type, hop=self.hop)

    def sentences_at(self, line: int, start: int, end: int) -> list[Sentence]:
        """Those that overlap a span of characters, counted from the start of that line."""
        first = min([line, *(block.line_start for block in self.sentences)])
        offsets = [0, *accumulate(len(text) + 1 for text in self.page.lines[first - 1 :])]
        start, end = start + offsets[line - first], end + offsets[line - first]
        return [
            sentence
            for block, sentences in self.sentences.items()
            for sentence in sentences
            if start - len(sentence.text) < offsets[block.line_start - first] + sentence.offset < end
        ]

    def cite(self, quote: str, line_start: int, *, out_of_date: bool = False) -> Citation:
        """Cite text that starts on that line. A masked secret is not in the file, so it is cut out."""
        piece = max(quote.split(MASK), key=len).strip() or quote
        line_start += quote.count("\n", 0, quote.index(piece))
        above = [block for block in self.sentences if block.line_start <= line_start]
        return Citation(
            title=self.page.title,
            path=self.path,
            type=self.page.type,
            line_start=line_start,
            line_end=line_start + piece.count("\n"),
            heading_path=above[-1].heading_path if above else (),
            quote=piece,
            locator=self.page.get_locator(line_start),
            out_of_date=out_of_date,
            knowledge=self.page.fact and CitedKnowledge.model_validate(self.page.fact, from_attributes=True),
        )


def open_page(inquiry: Inquiry, key: str, chars: int, hop: int = 0) -> OpenedPage | None:
    """The page as it is on disk now. None when it has gone, or is no longer the asker's to read."""
    wiki = inquiry.services.wiki
    if (page := wiki.open(key, inquiry.viewer)) is None:
        return None
    language = page.language or language_of(_text_of(page)[:4000])
    content = PagePassages(page)
    opened = OpenedPage(
        page=page,
        path=wiki.cite(page.store, page.path, inquiry.viewer),
        hop=hop,
        language=language,
        content=content,
        ranked=_match_candidates(inquiry, page, content),
        shown=[],
        terms=inquiry.terms(language),
        best_score=inquiry.ranked[0].score if inquiry.ranked else 0,
        listed=inquiry.listed,
        question=inquiry.question,
    )
    opened = replace(opened, shown=_select_shown(opened, chars))
    # Worked out here, where the caller has left the event loop.
    _ = opened.findings
    return opened


def best_relevance(pages: Iterable[OpenedPage]) -> float:
    return max((score for page in pages for score in page.relevance.values()), default=0)


def holds_quote(page: Page | None, citation: Citation) -> bool:
    return page is not None and citation.quote in page.text(citation.line_start, citation.line_end)


def _text_of(page: Page) -> str:
    return f"{page.title}\n{page.fact.text}" if page.fact else "\n".join(page.lines)


def _match_candidates(inquiry: Inquiry, page: Page, content: PagePassages) -> dict[Candidate, Passage]:
    """Pair the page's ranked candidates with its passages. Rank it now if the search did not."""
    passages = content.passages
    stage = inquiry.ranked[0].stage if inquiry.ranked else 0
    candidates = [
        item for item in inquiry.ranked if item.entry.key == page.key and (item.stage == stage or page.fact)
    ]
    if page.fact and candidates:
        return {candidates[0]: passages[0]}
    by_position = content.passages_by_position
    if not candidates or any(item.record.position not in by_position for item in candidates):
        others = [item for item in inquiry.ranked if item.entry.key != page.key]
        candidates = inquiry.retriever.rank_passages(page, passages, others[:1], _PASSAGES_PER_UNRANKED_PAGE)
        inquiry.ranked = sort_candidates([*others, *candidates])
    return {candidate: by_position[candidate.record.position] for candidate in candidates}


def _select_shown(page: OpenedPage, max_chars: int) -> list[Sentence]:
    """Return the ranked passages that fit in `max_chars`, and then those nearest to the best one."""
    passages = page.content.passages
    ranked = list(page.ranked.values())
    centre = ranked[0].line_start if ranked else 0
    shown: dict[Sentence, None] = {}
    for passage in dict.fromkeys(
        [*ranked, *sorted(passages, key=lambda item: abs(item.line_start - centre))]
    ):
        sentences = [
            item for item in page.content.get_sentences(passage, with_headings=True) if item not in shown
        ]
        size = sum(len(sentence.text) for sentence in sentences)
        if size <= max_chars or not shown:
            shown |= dict.fromkeys(sentences)
            max_chars -= size
        elif passage not in ranked:
            break
    return sorted(shown, key=lambda sentence: (sentence.line_start, sentence.offset))
