"""Search results as a command, a tool or a route shows them."""

from agentx_core.errors import UsageError
from agentx_core.search.index import SearchIndex
from agentx_models.pages import Viewer
from agentx_models.search import SearchResult


def checked_query(query: str) -> str:
    if not query.strip():
        raise UsageError("There is nothing to search for.", "Give a few words or a question.")
    return query.strip()


def search_results(index: SearchIndex, query: str, viewer: Viewer, limit: int) -> list[SearchResult]:
    """Hidden pages shift raw scores a little, which would leak. So an agent's score is one over the rank."""
    return [
        SearchResult(
            path=index.wiki.cite(hit.store, hit.path, viewer),
            title=hit.title,
            rank=rank,
            score=round(hit.score if viewer.is_person else 1 / rank, 4),
            chunks=hit.chunks,
        )
        for rank, hit in enumerate(index.search(query, index.wiki.scope(viewer), limit), 1)
    ]
