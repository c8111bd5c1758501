"""What the store keeps: five tables, each with the same columns in the spool and in Parquet."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Table:
    name: str
    columns: dict[str, str]
    """DuckDB's types. The first column is the key, and `started_at` gives a row its month."""
    has_added_columns: bool = False
    """Whether Parquet files from an earlier release lack some of the columns."""

    @property
    def key(self) -> str:
        return next(iter(self.columns))


TASKS = Table(
    "tasks",
    {
        "task_id": "VARCHAR",
        "agent_id": "VARCHAR",
        "session_id": "VARCHAR",
        "source": "VARCHAR",
        "channel": "VARCHAR",
        "chat_id": "VARCHAR",
        "parent_task_id": "VARCHAR",
        "model": "VARCHAR",
        "status": "VARCHAR",
        "success": "BOOLEAN",
        "reward": "DOUBLE",
        "started_at": "TIMESTAMP",
        "dated": "BOOLEAN",
        "duration_ms": "BIGINT",
        "message": "VARCHAR",
        "error": "VARCHAR",
        "turns": "BIGINT",
        "interrupts": "BIGINT",
        "input_tokens": "BIGINT",
        "output_tokens": "BIGINT",
        "cache_read_tokens": "BIGINT",
        "cache_write_tokens": "BIGINT",
        "cost_usd": "DOUBLE",
        "lessons": "VARCHAR[]",
        "withheld": "VARCHAR[]",
        "steps": "STRUCT(seq BIGINT, tool VARCHAR, status VARCHAR, input VARCHAR, output VARCHAR,"
        " error VARCHAR, started_at BIGINT, duration_ms BIGINT)[]",
        # Worked out once, when the row is written, so that no report has to read messages or steps.
        "tokens": "BIGINT",
        "tool_calls": "BIGINT",
        "tool_errors": "BIGINT",
        "tools": "VARCHAR[]",
        "cluster": "VARCHAR",
        "failures": "STRUCT(tool VARCHAR, status VARCHAR, error_class VARCHAR, seq BIGINT)[]",
        "signatures_version": "BIGINT",
        "later_prompts": "STRUCT(text VARCHAR, preceding_step_count BIGINT)[]",
    },
    has_added_columns=True,
)
QUERIES = Table(
    "queries",
    {
        "query_id": "VARCHAR",
        "started_at": "TIMESTAMP",
        "wiki": "VARCHAR",
        "asker": "VARCHAR",
        "agent_id": "VARCHAR",
        "question": "VARCHAR",
        "terms": "VARCHAR[]",
        "status": "VARCHAR",
        "confidence": "VARCHAR",
        "mode": "VARCHAR",
        "deep": "BOOLEAN",
        "cited": "VARCHAR[]",
        "gaps": "VARCHAR[]",
        "stale": "STRUCT(page VARCHAR, line BIGINT)[]",
        "reads": "BIGINT",
        "failed_reads": "BIGINT",
        "duration_ms": "BIGINT",
        "input_tokens": "BIGINT",
        "output_tokens": "BIGINT",
        "cost_usd": "DOUBLE",
        "error": "VARCHAR",
        "flow_run_id": "VARCHAR",
        "match": "VARCHAR",
        "previous_query_id": "VARCHAR",
        "evidence_hash": "VARCHAR",
    },
    has_added_columns=True,
)
FEEDBACK = Table(
    "feedback", {"query_id": "VARCHAR", "started_at": "TIMESTAMP", "verdict": "VARCHAR", "note": "VARCHAR"}
)
LIVE_READS = Table(
    "live_reads",
    {
        "read_id": "VARCHAR",
        "started_at": "TIMESTAMP",
        "query_id": "VARCHAR",
        "agent_id": "VARCHAR",
        "kind": "VARCHAR",
        "repo": "VARCHAR",
        "number": "BIGINT",
        "words": "VARCHAR",
        "status": "VARCHAR",
        "state": "VARCHAR",
        "error": "VARCHAR",
        "duration_ms": "BIGINT",
    },
)
MODEL_CALLS = Table(
    "model_calls",
    {
        "call_id": "VARCHAR",
        "started_at": "TIMESTAMP",
        "query_id": "VARCHAR",
        "agent_id": "VARCHAR",
        "purpose": "VARCHAR",
        "model": "VARCHAR",
        "input_tokens": "BIGINT",
        "output_tokens": "BIGINT",
        "cost_usd": "DOUBLE",
        "duration_ms": "BIGINT",
        "error": "VARCHAR",
    },
)
TABLES = (TASKS, QUERIES, LIVE_READS, MODEL_CALLS, FEEDBACK)
