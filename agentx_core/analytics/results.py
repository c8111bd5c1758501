"""A query's rows, read in batches, so that a large result is never held whole."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

import duckdb

from agentx_core.analytics.connection import fetch
from agentx_core.analytics.engine import Connection, retrying, unreadable
from agentx_core.errors import AgentxError, UsageError

BATCH = 1_000
Batch = list[tuple[Any, ...]]


@dataclass(frozen=True)
class Query:
    connection: Connection
    sql: str | duckdb.Statement
    values: Mapping[str, Any] = field(default_factory=dict)

    def rows(self) -> tuple[list[str], Iterator[Batch]]:
        """The columns' names, and the rows. The first batch is there even when it is empty."""

        def batches(batch: Batch) -> Iterator[Batch]:
            yield batch
            try:
                while batch := self.connection.fetchmany(BATCH):
                    yield batch
            except (duckdb.Error, OverflowError) as error:
                raise self.explained(error) from None

        try:
            first = retrying(lambda: self.connection.execute(self.sql, self.values).fetchmany(BATCH))
        except (duckdb.Error, OverflowError) as error:
            raise self.explained(error) from None
        return _distinct([column[0] for column in self.connection.description or ()]), batches(first)

    def count(self) -> int:
        return int(fetch(self.connection, f"SELECT count(*) AS n FROM ({self.sql}\n)", self.values)[0]["n"])

    def page(self, limit: int | None = None, offset: int = 0) -> list[dict[str, Any]]:
        """Some of the rows, or all of them, by their columns' names."""
        sql = f"FROM ({self.sql}\n) LIMIT $page_size OFFSET $page_start"
        return fetch(self.connection, sql, {**self.values, "page_size": limit, "page_start": offset})

    def write_parquet(self, file: Any) -> int:
        """Returns the rows written."""
        import pyarrow as pa
        import pyarrow.parquet as pq

        def start() -> tuple[Any, Any]:
            relation = self.connection.sql(self.sql, params=self.values or None)
            if relation is None:
                raise UsageError("The last statement gives no rows to write.", "End the SQL with a query.")
            reader = pa.RecordBatchReader.from_stream(relation)
            return reader, next(reader, None)

        written = 0
        try:
            reader, first = retrying(start)
            names = _distinct(reader.schema.names)
            schema = reader.schema.empty_table().rename_columns(names).schema
            with pq.ParquetWriter(file, schema) as writer:
                for batch in chain([] if first is None else [first], reader):
                    writer.write_batch(batch.rename_columns(names))
                    written += batch.num_rows
        except (duckdb.Error, pa.ArrowException, OSError) as error:
            if isinstance(error, OSError) and error.errno:
                raise
            raise self.explained(error) from None
        return written

    def explained(self, error: Exception) -> AgentxError:
        return unreadable(error)


def _distinct(names: list[str]) -> list[str]:
    """A join can give two columns one name, which JSON and Parquet cannot keep apart."""
    found: list[str] = []
    for name in names:
        spellings = (f"{name}_{n}" if n else name for n in range(2 * len(names)))
        found.append(
            next(each for each in spellings if each not in found and (each == name or each not in names))
        )
    return found
