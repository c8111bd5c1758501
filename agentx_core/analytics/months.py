"""The Parquet files of a table, which compaction and retention rewrite.

They are by month. With one for each day, opening them took half of a report's reading time.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from agentx_core.analytics import swap
from agentx_core.analytics.engine import unreadable
from agentx_core.analytics.parquet import Rows, write_parquet
from agentx_core.analytics.preparing import prepare
from agentx_core.analytics.store import Store
from agentx_core.analytics.tables import Table

WAIT_SECONDS = 600


@contextmanager
def rewriting(store: Store, wait: float = WAIT_SECONDS) -> Iterator[None]:
    """One rewriter at a time, with an empty staging folder. Raises `Conflict` after `wait`."""
    prepare(store)
    with store.writing(), store.lock("compaction", wait):
        swap.begin_staging(store)
        yield


def month_of(file: Path) -> str:
    return file.name.partition(".")[0]


def staged(store: Store, table: Table, month: str, rows: Rows) -> list[Path]:
    """Where a swap is to put the file with these rows, if there are any."""
    if not rows.num_rows:
        return []
    path = store.months(table) / f"{month}.{os.urandom(6).hex()}.parquet"
    write_parquet(store.staging / path.name, rows)
    return [path]


def read_month(file: Path, columns: list[str] | None = None) -> Rows:
    try:
        with pq.ParquetFile(file) as parquet:
            return parquet.read(columns, use_threads=False)
    except (pa.ArrowException, OSError) as error:
        raise unreadable(ValueError(f"{file}: {error}")) from None
