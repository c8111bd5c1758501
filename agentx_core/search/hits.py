"""Run one search, and turn its ranked passages into hits."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from agentx_core.search.passage_records import PassageRecord
from agentx_core.search.question import Concept, concepts_of
from agentx_core.search.ranking import Keywords, Match
from agentx_core.search.snippets import Needles, needles_of, places, snippet
from agentx_core.search.store import stored
from agentx_core.search.view import View
from agentx_models.search import ChunkHit, Hit

if TYPE_CHECKING:
    from agentx_core.wiki.passage_search import Candidate

CHUNKS_PER_HIT = 3

_MIN_SCORE_SHARE = 0.5
_MIN_COVERAGE = 0.5


def find_keyword_hits(query: str, view: View, limit: int) -> list[Hit]:
    if not (concepts := concepts_of(query, view)):
        return []
    keywords, needles = Keywords(concepts, view), needles_of(concepts)
    return [
        Hit(
            **stored(view.pages.searcher, page.address),
            score=page.score,
            chunks=tuple(_select_chunks(page.chunks, view, needles)),
            is_relevant=page.coverage >= _MIN_COVERAGE,
        )
        for page in keywords.rank(keywords.best_chunks(limit))[:limit]
    ]


def build_hits(candidates: Iterable["Candidate"], concepts: list[Concept]) -> list[Hit]:
    """Group ranked `candidates` by page, in the order of each page's best one."""
    candidates_by_page: dict[str, list[Candidate]] = {}
    for candidate in candidates:
        candidates_by_page.setdefault(candidate.entry.key, []).append(candidate)
    needles = needles_of(concepts)
    return [
        Hit(
            **dict(group[0].entry),
            score=group[0].score,
            chunks=tuple(_build_chunk(candidate.record, needles)[0] for candidate in group[:CHUNKS_PER_HIT]),
        )
        for group in candidates_by_page.values()
    ]


def _select_chunks(matches: list[Match], view: View, needles: Needles) -> Iterator[ChunkHit]:
    """A passage can match by its page's title or summary alone. It is shown only if no other matches."""
    fallback, has_match = None, False
    for match in matches[:CHUNKS_PER_HIT]:
        if has_match and match.score < _MIN_SCORE_SHARE * matches[0].score:
            break
        chunk, has_term = _build_chunk(PassageRecord(*stored(view.chunks.searcher, match.address)), needles)
        fallback, has_match = fallback or chunk, has_match or has_term
        if has_term:
            yield chunk
    if fallback and not has_match:
        yield fallback


def _build_chunk(record: PassageRecord, needles: Needles) -> tuple[ChunkHit, bool]:
    """Return the passage with its snippet, and whether its text or its own heading has a query term."""
    heading = "".join(record.heading_path[-1:])
    positions = places(text := record.text or heading, needles)
    chunk = ChunkHit(
        heading_path=tuple(record.heading_path),
        line_start=record.line_start,
        line_end=record.line_end,
        snippet=snippet(text, positions),
        column=record.column,
    )
    return chunk, bool(positions or places(heading, needles))
