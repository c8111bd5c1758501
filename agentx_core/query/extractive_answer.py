"""The answer with no model: the best passages, whole and in order of rank."""

from collections.abc import Iterator
from itertools import pairwise

from agentx_core.answer.evidence import Evidence
from agentx_core.answer.inquiry import Inquiry
from agentx_core.answer.passages import OpenedPage
from agentx_core.answer.quoting import quote
from agentx_core.answer.wording import claim_line
from agentx_core.rules.sentences import Sentence
from agentx_core.rules.staleness import facts_about
from agentx_core.search.analysis import content_terms
from agentx_core.wiki.passage_search import sort_candidates
from agentx_core.wiki.passages import Passage
from agentx_models.answers import Claim

MAX_PASSAGES = 8
EXCERPT_MARK = "(excerpt)"

_STRONG_SCORE_GAP = 3.75
# Link targets can take half of a passage, and the lower ranks need that room.
_PASSAGES_WITH_URLS = 2


def quote_passages(query_context: Inquiry, evidence: Evidence, max_chars: int) -> list[Claim]:
    """Quote the relevant passages that fit in `max_chars`, marks and citations included.

    If the best passage does not fit, it is quoted up to the last sentence that does.
    """
    quoted: set[tuple[str, Sentence]] = set()
    texts: set[str] = set()
    # The parts of one list or code block stay together and in page order, at the rank of the best one.
    groups: dict[object, dict[tuple[int, int], list[Claim]]] = {}
    for page, passage in _select_passages(query_context, evidence)[:MAX_PASSAGES]:
        for sentences, is_excerpt in _list_extents(query_context, page, passage, is_best=not groups):
            body = [
                item for item in sentences if (page.path, item) not in quoted or item.block in passage.scope
            ]
            is_new = any(item.block not in passage.scope for item in body)
            claims = (
                quote(page, body, evidence, with_heading=True, keep_urls=len(groups) < _PASSAGES_WITH_URLS)
                if is_new
                else []
            )
            if claims and is_excerpt:
                claims[-1] = claims[-1].model_copy(update={"text": f"{claims[-1].text}\n{EXCERPT_MARK}"})
            size = measure_claims(claims)
            if size <= max_chars or (not groups and len(sentences) == 1):
                if not texts.issuperset(claim.text for claim in claims):
                    position = passage.line_start, passage.column or 0
                    groups.setdefault((page, passage.unit or position), {})[position] = claims
                    texts.update(claim.text for claim in claims)
                    max_chars -= size
                quoted.update((page.path, sentence) for sentence in body)
                break
    return [claim for parts in groups.values() for position in sorted(parts) for claim in parts[position]]


def measure_claims(claims: list[Claim]) -> int:
    """Return how many characters `claims` take in an answer."""
    return sum(len(claim_line(claim)) + 1 for claim in claims)


def _select_passages(query_context: Inquiry, evidence: Evidence) -> list[tuple[OpenedPage, Passage]]:
    """Return what is worth quoting, best first. A built-in fact is opened only when it was asked for."""
    pages = _select_pages(query_context, evidence)
    passages = {candidate: (page, passage) for page in pages for candidate, passage in page.ranked.items()}
    relevant = query_context.retriever.select_relevant(sort_candidates(passages))
    if query_context.has_strong_match:
        relevant = [item for item in relevant if item.score >= relevant[0].score - _STRONG_SCORE_GAP]
    built_in = [candidate for candidate, (page, _) in passages.items() if page.is_built_in]
    return [passages[candidate] for candidate in dict.fromkeys([*built_in, *relevant])]


def _select_pages(query_context: Inquiry, evidence: Evidence) -> list[OpenedPage]:
    """Once a source has answered a question about the present, only the pages that led there count."""
    if not query_context.intent.is_about_now:
        return evidence.pages
    leading = [
        page
        for page in evidence.pages
        if any(facts_about(read, evidence.facts, query_context.listed) for _, read in page.findings.leads())
    ]
    return [page for page in evidence.pages if not leading or page in leading or page is evidence.pages[0]]


def _list_extents(
    query_context: Inquiry, page: OpenedPage, passage: Passage, *, is_best: bool
) -> Iterator[tuple[list[Sentence], bool]]:
    """Yield what to quote for `passage` in order of preference, and whether that is only an excerpt."""
    # A list that is longer than a passage would crowd out the alternatives to a weak match.
    if is_best and passage.unit and query_context.has_strong_match:
        start, end = min(passage.unit[0], passage.line_start), max(passage.unit[1], passage.line_end)
        yield (
            page.content.get_sentences(
                passage._replace(line_start=start, line_end=end, scope=(), column=None)
            ),
            False,
        )
    sentences = _select_rows(
        page.content.get_sentences(passage), query_context.terms(page.language), page.language
    )
    yield sentences, passage.unit is not None or passage.column is not None
    if is_best:
        yield from ((sentences[:count], True) for count in range(len(sentences) - 1, 0, -1))


def _select_rows(sentences: list[Sentence], terms: set[str], language: str) -> list[Sentence]:
    """If the question names some rows of a table by their first cell, leave out the other rows."""
    rows = [
        sentence
        for previous, sentence in pairwise(sentences)
        if sentence.block.kind == previous.block.kind == "row"
    ]
    keys = {row: set(content_terms(row.text.strip("| ").partition("|")[0], language)) for row in rows}
    unnamed = {row for row, key in keys.items() if not (key and key <= terms)}
    # A blank first cell means the same as the one above it.
    is_keyed = all(row.text.strip().removeprefix("|").partition("|")[0].strip() for row in rows)
    return (
        sentences
        if len(unnamed) == len(rows) or not is_keyed
        else [item for item in sentences if item not in unnamed]
    )
