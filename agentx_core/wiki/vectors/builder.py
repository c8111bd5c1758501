"""Embed each passage that has no vector. This takes no lock that a search waits for."""

from collections.abc import Callable
from functools import cache

import numpy as np
from tantivy import Query

from agentx_core.files import write_atomic
from agentx_core.inference.encoders import MAX_THREADS
from agentx_core.inference.ensemble import EmbedderEnsemble
from agentx_core.search.documents import PAGE_SCHEMA
from agentx_core.search.index import SearchIndex
from agentx_core.search.passage_records import PassageRecord
from agentx_core.search.ranking import top
from agentx_core.search.refreshing import Progress
from agentx_core.search.store import Snapshot, matching, numbers, stored
from agentx_core.search.view import with_id
from agentx_core.wiki.vectors.settings import get_vector_path, lock_vectors
from agentx_core.wiki.vectors.store import encode_row, read_rows
from agentx_models.search import Embedded

_BATCH_PER_THREAD = 32


def build_vectors(
    index: SearchIndex,
    embedder: EmbedderEnsemble,
    *,
    progress: Progress | None = None,
    should_stop: Callable[[], bool] | None = None,
    lock_timeout_seconds: float = 0,
) -> Embedded:
    """Embed the passages of `index` that have no vector, and delete the vectors of removed ones.

    Args:
        should_stop: For a background job, which then uses one thread. It is called before each passage.

    Raises:
        Conflict: Another process still holds the writer's lock after `lock_timeout_seconds`.
    """
    path = get_vector_path(index.wiki, embedder.digest)
    thread_count, batch_size = (1, 1) if should_stop else (MAX_THREADS, _BATCH_PER_THREAD * MAX_THREADS)

    def embed_snapshot(snapshot: Snapshot) -> Embedded:
        @cache
        def get_title(page_id: int) -> str:
            pages = top(snapshot.pages, with_id(PAGE_SCHEMA, [page_id]), 1)
            return str(stored(snapshot.pages, pages[0].address)["title"]) if pages else ""

        addresses = matching(snapshot.chunks, Query.all_query())
        digests, page_ids = (numbers(snapshot.chunks, field, addresses) for field in ("digest", "id"))
        rows = read_rows(path, embedder.dimensions)
        rows = rows[np.isin(rows["digest"], digests)]
        # This also removes half a row that a killed writer left.
        if not path.exists() or path.stat().st_size != rows.nbytes:
            write_atomic(path, rows.tobytes())
        missing = np.flatnonzero(~np.isin(digests, rows["digest"])).tolist()
        pending, added_count = list({digests[position]: position for position in missing}.values()), 0
        with path.open("ab") as file:
            while added_count < len(pending) and not (should_stop and should_stop()):
                batch = pending[added_count : added_count + batch_size]
                records = (PassageRecord(*stored(snapshot.chunks, addresses[position])) for position in batch)
                titles = (get_title(page_ids[position]) for position in batch)
                vectors = embedder.embed_passages(
                    map(PassageRecord.format_model_input, records, titles), thread_count
                )
                file.writelines(map(encode_row, (digests[position] for position in batch), vectors))
                added_count += len(batch)
                if progress:
                    progress(added_count, len(pending))
        if added_count == len(pending):
            for obsolete in set(path.parent.glob("*.vectors")) - {path}:
                obsolete.unlink()
        return Embedded(model=embedder.name, added=added_count, remaining=len(pending) - added_count)

    with lock_vectors(index.wiki, lock_timeout_seconds):
        index.refresh()
        return index.with_snapshot(embed_snapshot)
