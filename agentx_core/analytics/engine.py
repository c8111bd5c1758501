"""DuckDB as we run it: offline, in bounded memory, and with errors as sentences."""

import os
import re
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import duckdb

from agentx_core.errors import AgentxError
from agentx_core.secrets import mask
from agentx_core.text import one_line

T = TypeVar("T")
Connection = duckdb.DuckDBPyConnection

MAX_MEMORY_GB = 1

_RETRY_WAITS = (0.01, 0.03, 0.1, 0.2, 0.3, 0.5, 1.0, 2.0)
_FILE_GONE = re.compile(r"Cannot open file|No files found|No such file")
_OUR_FILE = re.compile(r"retry-if-missing|analytics/(spool|months|agentx)/|agentx-traces/")


class StoreUnreadable(AgentxError):
    pass


def open_engine(database: Path | None = None) -> Connection:
    """In memory, unless `database` is given."""
    settings: dict[str, str | bool | int | float | list[str]] = {
        "autoinstall_known_extensions": False,
        "autoload_known_extensions": False,
        "python_enable_replacements": False,
        "memory_limit": f"{MAX_MEMORY_GB}GB",
        # By default a large sort would spill into the working folder.
        "temp_directory": os.path.join(tempfile.gettempdir(), f"agentx-{os.urandom(8).hex()}"),
    }
    if database:
        settings["storage_compatibility_version"] = "v1.0.0"
    connection = duckdb.connect(str(database or ":memory:"), config=settings)
    connection.execute("SET enable_progress_bar = false; SET TimeZone = 'UTC'")
    return connection


def met_a_swap(error: Exception) -> bool:
    text = str(error)
    return "store is being compacted" in text or bool(_FILE_GONE.search(text) and _OUR_FILE.search(text))


def retrying(work: Callable[[], T]) -> T:
    """Run `work`, which reads the views, and again if it met a compaction."""
    for wait in _RETRY_WAITS:
        try:
            return work()
        except (duckdb.Error, OSError) as error:
            if not met_a_swap(error):
                raise
        time.sleep(wait)
    return work()


def reading(work: Callable[[], T]) -> T:
    """As `retrying`, for SQL of our own: what still fails is the fault of a file."""
    try:
        return retrying(work)
    except duckdb.Error as error:
        raise unreadable(error) from None


def unreadable(error: Exception) -> StoreUnreadable:
    if met_a_swap(error):
        return StoreUnreadable("The trace store was being compacted.", "Run the command again.")
    return StoreUnreadable(
        f"The trace store cannot be read: {first_sentence(error)}",
        "If that names a damaged file, move the file away.",
    )


def first_sentence(error: Exception) -> str:
    """DuckDB's message without its class and the excerpt of the query."""
    text = re.sub(r"^(?:[A-Za-z ]{2,30} Error: )+", "", str(error).strip()).partition("\n")[0]
    return one_line(mask(text), 400).rstrip(".!:") + "."
