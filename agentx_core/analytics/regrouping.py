"""Working out stored clusters and error classes again, once the rules that give them have changed.

Otherwise one repeated task, or one failure, would count as two: before the upgrade and after it.
"""

import pyarrow as pa

from agentx_core.analytics.parquet import Rows
from agentx_core.analytics.rows import signatures_of
from agentx_core.lessons import signatures
from agentx_models.traces import TaskTrace

_COLUMNS = ("cluster", "failures", "signatures_version")
_BATCH = 500


def is_outdated(version: int | None) -> bool:
    """A later release's rows are left as they are."""
    return (version or 0) < signatures.SIGNATURES_VERSION


def regrouped(tasks: Rows) -> Rows:
    """The same rows, with no other column changed."""
    schema = pa.schema([tasks.schema.field(name) for name in _COLUMNS])
    found = [
        signatures_of(_trace(row))
        if is_outdated(row["signatures_version"])
        else {n: row[n] for n in _COLUMNS}
        for batch in tasks.to_batches(_BATCH)
        for row in batch.to_pylist()
    ]
    new = pa.Table.from_pylist(found, schema)
    for name in _COLUMNS:
        tasks = tasks.set_column(tasks.schema.get_field_index(name), schema.field(name), new[name])
    return tasks


def _trace(row: dict[str, object]) -> TaskTrace:
    known = {name: row[name] for name in TaskTrace.model_fields if row.get(name) is not None}
    return TaskTrace.model_validate({**known, "started_at": 0})
