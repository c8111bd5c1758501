"""Keyword ranking: BM25 of the whole page, plus BM25 of its best chunk times the share of words it holds."""

from collections import defaultdict
from collections.abc import Collection
from operator import attrgetter
from typing import NamedTuple

from tantivy import DocAddress, Query, Searcher

from agentx_core.search.documents import CHUNK_SCHEMA, PAGE_SCHEMA
from agentx_core.search.question import Concept
from agentx_core.search.store import count, numbers
from agentx_core.search.view import View, Visible, any_of, has, scored, with_id

_CHUNK_SHARE = 0.6
_RUNNER_UP_WEIGHT = 0.3
# What a page that is nothing but links loses: the words of a link are about the page it leads to.
_LINK_LIST_PENALTY = 0.5
_MIN_PAGES = 12
_CHUNKS_PER_PAGE = 3
# Room for this many chunks a page spares a count, unless the pages are long.
_USUAL_CHUNKS = 40
# A score is a 32-bit float, which holds this many flags exactly.
_FLAGS_PER_QUERY = 24
# A chunk that matches only single characters covers no word, and still has to be ranked.
_SMOOTHING = 0.1

by_score = attrgetter("score")


class Match(NamedTuple):
    score: float
    page_id: int
    address: DocAddress

    @property
    def key(self) -> tuple[int, int]:
        return self.address.segment_ord, self.address.doc


class Ranked(NamedTuple):
    score: float
    page_id: int
    address: DocAddress
    chunks: list[Match]
    """Best first."""
    page_score: float
    """BM25 of the whole page."""
    coverage: float
    """The largest share of the query's words that one chunk holds."""

    def combine_with(self, chunk: Match) -> float:
        """Return the score that the page would have if `chunk` were its best."""
        return self.score - _CHUNK_SHARE * (self.chunks[0].score - chunk.score)


class Keywords:
    """One question, asked of one view."""

    def __init__(self, concepts: list[Concept], view: View) -> None:
        self._concepts, self._view = concepts, view
        self._of_chunks = self._bm25(view.chunks)
        self._known = sum(c.share for c in concepts if c.terms)
        self._known_share = (self._known + _SMOOTHING) / (sum(c.share for c in concepts) + _SMOOTHING)
        self._shares: dict[int, float] = {}

    def best_chunks(self, limit: int) -> dict[int, list[Match]]:
        """The best chunks, by page, of at least `limit` pages if so many match."""
        chunks, wanted = self._view.chunks, max(limit, _MIN_PAGES)
        query, depth = chunks.among(any_of(self._of_chunks)), wanted * _CHUNKS_PER_PAGE
        while True:
            found = top(chunks.searcher, query, depth)
            pages = _by_page(found)
            # A few long pages can fill the list.
            if len(pages) >= limit or len(found) < depth:
                return dict(list(pages.items())[:wanted])
            depth *= 4

    def find_passages(self, limit: int, *, include_unmatched: bool) -> list[Match]:
        """Return the best `limit` chunks. With `include_unmatched`, a small view is returned whole."""
        chunks = self._view.chunks
        if include_unmatched and chunks.size <= limit:
            return top(chunks.searcher, scored(chunks.filter, self._of_chunks), limit)
        return top(chunks.searcher, chunks.among(any_of(self._of_chunks)), limit)

    def score_digests(self, digests: list[int]) -> list[Match]:
        """Return the visible chunks that have these digests, whether or not they match."""
        chunks = self._view.chunks
        selection = chunks.among(Query.term_set_query(CHUNK_SCHEMA, "digest", digests))
        return top(chunks.searcher, scored(selection, self._of_chunks), 2 * len(digests)) if digests else []

    def rank(self, candidates: dict[int, list[Match]]) -> list[Ranked]:
        """The candidates' pages, best first."""
        pages = self._view.pages
        query = scored(with_id(PAGE_SCHEMA, candidates), self._bm25(pages))
        found = top(pages.searcher, query, len(candidates))
        links = numbers(pages.searcher, "links", [page.address for page in found])
        held = self._held(candidates)
        ranked = []
        for (score, page_id, address), link_percent in zip(found, links, strict=True):
            flags = held.get(page_id, {})
            weight = 1 - _LINK_LIST_PENALTY * (link_percent / 100) ** 2
            chunks = [
                Match(weight * chunk_score * self._share(flags.get(chunk.doc, 0)), page_id, chunk)
                for chunk_score, _, chunk in candidates[page_id]
            ]
            chunks.sort(key=by_score, reverse=True)
            total = (1 - _CHUNK_SHARE) * weight * score + _CHUNK_SHARE * chunks[0].score
            total += _CHUNK_SHARE * _RUNNER_UP_WEIGHT * sum(chunk.score for chunk in chunks[1:2])
            coverage = max(map(self._share, flags.values()), default=0) * self._known_share
            ranked.append(Ranked(total, page_id, address, chunks, weight * score, coverage))
        return sorted(ranked, key=by_score, reverse=True)

    def _bm25(self, documents: Visible) -> list[Query]:
        return [documents.bm25(term, c.weight) for c in self._concepts for term in c.terms]

    def _held(self, ids: Collection[int]) -> dict[int, dict[int, int]]:
        """Which concepts each chunk of these pages holds. Each adds its own power of two to the score."""
        searcher, of_pages = self._view.chunks.searcher, with_id(CHUNK_SCHEMA, ids)
        held: dict[int, dict[int, int]] = defaultdict(dict)
        for first in range(0, len(self._concepts) if ids else 0, _FLAGS_PER_QUERY):
            flags = [
                Query.const_score_query(has(CHUNK_SCHEMA, "terms", concept.terms), 1 << bit)
                for bit, concept in enumerate(self._concepts[first : first + _FLAGS_PER_QUERY])
                if concept.terms and concept.share
            ]
            query, room = scored(of_pages, flags), _USUAL_CHUNKS * len(ids)
            hits = searcher.search(query, room, count=False).hits
            if len(hits) == room:
                hits = searcher.search(query, count(searcher, of_pages), count=False).hits
            hits = [hit for hit in hits if hit[0]]
            page_ids = numbers(searcher, "id", [address for _, address in hits])
            for page_id, (score, address) in zip(page_ids, hits, strict=True):
                # A page is written in one go, so its chunks are in one segment.
                of_page, chunk = held[page_id], address.doc
                of_page[chunk] = of_page.get(chunk, 0) | int(score) << first
        return held

    def _share(self, flags: int) -> float:
        if flags not in self._shares:
            held = sum([c.share for bit, c in enumerate(self._concepts) if flags >> bit & 1])
            self._shares[flags] = (held + _SMOOTHING) / (self._known + _SMOOTHING)
        return self._shares[flags]


def top(searcher: Searcher, query: Query, limit: int) -> list[Match]:
    hits = searcher.search(query, max(min(limit, searcher.num_docs), 1), count=False).hits
    ids = numbers(searcher, "id", [address for _, address in hits])
    return [Match(score, page_id, address) for page_id, (score, address) in zip(ids, hits, strict=True)]


def _by_page(chunks: list[Match]) -> dict[int, list[Match]]:
    pages: dict[int, list[Match]] = {}
    for chunk in chunks:
        pages.setdefault(chunk.page_id, []).append(chunk)
    return pages
