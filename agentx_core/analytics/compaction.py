"""Moving the spool's rows into Parquet."""

from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from agentx_core.analytics import swap
from agentx_core.analytics.engine import open_engine, reading
from agentx_core.analytics.months import WAIT_SECONDS, month_of, read_month, rewriting, staged
from agentx_core.analytics.parquet import Rows, arrow_rows
from agentx_core.analytics.regrouping import is_outdated, regrouped
from agentx_core.analytics.sources import pattern, spool_rows
from agentx_core.analytics.spool import seal
from agentx_core.analytics.store import Store, size_of
from agentx_core.analytics.tables import TABLES, TASKS, Table
from agentx_core.lessons import signatures
from agentx_core.workspace import Workspace
from agentx_models.analytics import CompactionReport
from agentx_models.schedules import Outcome

# Both bound the memory that a compaction takes. A month with more rows than that has several files.
_BATCH_BYTES = 48 << 20
_FULL_FILE_BYTES = 8 << 20


def compact_spool(workspace: Workspace, *, wait: float = WAIT_SECONDS) -> int:
    """Returns the rows moved. Raises `Conflict` when another compaction outlasts `wait`."""
    store = Store(workspace)
    with rewriting(store, wait):
        moved = sum(_move(store, table, batch) for table in TABLES for batch in _batches(seal(store, table)))
        _regroup(store)
        return moved


def outcome_of(report: CompactionReport) -> Outcome:
    return Outcome(counts={"moved": report.moved, "expired": report.expired}, details=report.warnings)


def _batches(files: list[Path]) -> Iterator[list[Path]]:
    batch: list[Path] = []
    size = 0
    for file in files:
        if batch and size + size_of([file]) > _BATCH_BYTES:
            yield batch
            batch, size = [], 0
        batch.append(file)
        size += size_of([file])
    if batch:
        yield batch


def _move(store: Store, table: Table, batch: list[Path]) -> int:
    """One swap: the batch's rows go in, and the batch and every row that it replaces go out."""
    with open_engine() as connection:
        sql = f"FROM ({spool_rows(table, [pattern(file) for file in batch])}) ORDER BY started_at"
        rows = reading(lambda: arrow_rows(connection, sql))
    new, ids = dict(_by_month(rows)), rows[table.key].combine_chunks()
    files = store.month_files(table)
    replaced = _replaced_rows(files, table.key, ids)
    with_room = {month_of(file): file for file in files if size_of([file]) < _FULL_FILE_BYTES}
    growing = {with_room[month] for month in new if month in with_room}
    outdated = sorted({*replaced, *growing})
    written: list[Path] = []
    for file in outdated:
        old = _conform_to_schema(read_month(file), rows.schema)
        if file in replaced:
            old = old.filter(pc.invert(replaced[file]))
        if file in growing:
            old = pa.concat_tables([old, new.pop(month_of(file))])
        written += staged(store, table, month_of(file), old)
    for month, part in new.items():
        written += staged(store, table, month, part)
    swap.swap(store, written, [*outdated, *batch])
    return int(rows.num_rows)


def _conform_to_schema(rows: Rows, schema: pa.Schema) -> Rows:
    """Cast `rows` to `schema`, with nulls in the columns that an earlier release did not write."""
    for field in schema:
        if field.name not in rows.column_names:
            rows = rows.append_column(field.name, pa.nulls(rows.num_rows, field.type))
    return rows.select(schema.names).cast(schema)


def _regroup(store: Store) -> None:
    """A swap for each file, so a run that is killed keeps what it has done."""
    for file in store.month_files(TASKS):
        versions = read_month(file, columns=["signatures_version"])["signatures_version"]
        if any(map(is_outdated, pc.unique(versions).to_pylist())):
            swap.swap(store, staged(store, TASKS, month_of(file), regrouped(read_month(file))), [file])
    if is_outdated(store.signatures_version()):
        store.set_signatures_version(signatures.SIGNATURES_VERSION)


def _by_month(rows: Rows) -> Iterator[tuple[str, Rows]]:
    """`rows` are in order of time."""
    start = 0
    for month in pc.value_counts(pc.floor_temporal(rows["started_at"], unit="month")).to_pylist():
        yield f"{month['values']:%Y-%m}", rows.slice(start, month["counts"])
        start += month["counts"]


def _replaced_rows(files: list[Path], key: str, ids: Rows) -> dict[Path, Rows]:
    """A mask for each file with one of these ids, in any month: a later trace may have another start."""
    found: dict[Path, Rows] = {}
    for start in range(0, len(files), 100):
        some = files[start : start + 100]
        columns = [read_month(file, columns=[key])[key] for file in some]
        hits = pc.is_in(pa.chunked_array([part for each in columns for part in each.chunks], ids.type), ids)
        offset = 0
        for file, column in zip(some, columns, strict=True):
            if pc.any(mask := hits.slice(offset, len(column))).as_py():
                found[file] = mask
            offset += len(column)
    return found
