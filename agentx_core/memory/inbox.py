"""The exchanges that wait for their facts to be extracted.

They are rows in SQLite, so that hooks and the daemon can add to them at once. Once an exchange is done with,
its text is erased and only a hash of its id and text stays, by which it is never taken again.
"""

import hashlib
import os
import sqlite3
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from agentx_core.errors import AgentxError
from agentx_core.memory.places import facts_dir, prepare
from agentx_core.secrets import mask
from agentx_core.text import count
from agentx_core.wiki.folder import Wiki
from agentx_models.entries import Exchange

MAX_WAITING = 1000
"""For one agent. Past it, the oldest are dropped, those from public channels first."""
MAX_CHARS = {"turn": 4000, "summary": 16_000}
"""Of a message. A longer one keeps its start and its end."""

_CHUNK = 200
_SCHEMA = """
PRAGMA secure_delete = ON;
CREATE TABLE IF NOT EXISTS waiting (
    key TEXT PRIMARY KEY, agent TEXT, external INTEGER, at TEXT, failures INTEGER DEFAULT 0, exchange TEXT
);
CREATE INDEX IF NOT EXISTS by_age ON waiting (agent, external, at DESC);
CREATE TABLE IF NOT EXISTS closed (key TEXT PRIMARY KEY, dropped_for TEXT) WITHOUT ROWID;
"""
_ADD = """
INSERT INTO waiting (key, agent, external, at, exchange)
SELECT :key, :agent, :external, :at, :exchange WHERE NOT EXISTS (SELECT 1 FROM closed WHERE key = :key)
ON CONFLICT (key) DO UPDATE SET external = :external, exchange = :exchange WHERE exchange != :exchange
"""
# The keys of an exchange's versions differ only after the dot.
_REMOVE_OTHER_VERSIONS = """
DELETE FROM waiting WHERE key > :id AND key < :id || '/' AND key != :key
AND EXISTS (SELECT 1 FROM waiting WHERE key = :key)
"""
_OVERFLOW = "SELECT key FROM waiting WHERE agent = ? ORDER BY external, at DESC LIMIT -1 OFFSET ?"


class Waiting(NamedTuple):
    key: str
    failures: int
    exchange: Exchange


def enqueue(wiki: Wiki, exchanges: Iterable[Exchange]) -> Counter[str]:
    """Returns how many each agent lost to a full inbox. One whose text has changed is taken again."""
    dropped = Counter[str]()
    if not wiki.workspace.config.wiki.memory.extract:
        return dropped
    rows = (_row(each) for each in exchanges if each.user.strip() or each.reply.strip())
    while chunk := list(islice(rows, _CHUNK)):
        prepare(wiki, inbox_path(wiki).parent)
        with _opened(wiki) as inbox:
            for row in chunk:
                inbox.execute(_ADD, row)
                inbox.execute(_REMOVE_OTHER_VERSIONS, row)
            for agent in {str(row["agent"]) for row in chunk}:
                keys = [key for (key,) in inbox.execute(_OVERFLOW, (agent, MAX_WAITING))]
                _close(inbox, keys, agent)
                dropped[agent] += len(keys)
    return +dropped


def overflow_warnings(dropped: Counter[str]) -> list[str]:
    return [
        f"The memory's inbox holds {MAX_WAITING:,} turns of {agent}, so it dropped {count(number, 'turn')}, "
        "oldest first. Entries and traces are kept. Run `agentx memory facts extract` before adding more, "
        "or set wiki.memory.extract to false."
        for agent, number in sorted(dropped.items())
    ]


def waiting(wiki: Wiki, agent: str, limit: int, without: Collection[str] = ()) -> list[Waiting]:
    """Oldest first, but those that failed before and those from public channels go last."""
    query = (
        "SELECT key, failures, exchange FROM waiting WHERE agent = ? ORDER BY failures, external, at LIMIT ?"
    )
    rows = [row for row in _read(wiki, query, agent, limit + len(without)) if row[0] not in without]
    return [
        Waiting(key, failures, Exchange.model_validate_json(text)) for key, failures, text in rows[:limit]
    ]


def pending_counts(wiki: Wiki) -> dict[str, int]:
    return dict(_read(wiki, "SELECT agent, count(*) FROM waiting GROUP BY agent ORDER BY agent"))


def dropped_counts(wiki: Wiki) -> dict[str, int]:
    return dict(_read(wiki, "SELECT dropped_for, count(*) FROM closed WHERE dropped_for NOT NULL GROUP BY 1"))


def mark_done(wiki: Wiki, keys: list[str]) -> None:
    with _opened(wiki) as inbox:
        _close(inbox, keys, None)


def mark_failed(wiki: Wiki, keys: list[str]) -> None:
    with _opened(wiki) as inbox:
        inbox.executemany("UPDATE waiting SET failures = failures + 1 WHERE key = ?", zip(keys))


def inbox_path(wiki: Wiki) -> Path:
    return facts_dir(wiki) / "_inbox" / "exchanges.sqlite"


@contextmanager
def _opened(wiki: Wiki) -> Iterator[sqlite3.Connection]:
    """One transaction."""
    path = inbox_path(wiki)
    try:
        # Never open one that exists: closing it would release the locks that SQLite holds in this process.
        with suppress(OSError):
            os.close(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600))
        with closing(sqlite3.connect(path, timeout=30, isolation_level="IMMEDIATE")) as inbox, inbox:
            inbox.executescript(_SCHEMA)
            yield inbox
    except sqlite3.OperationalError as error:
        raise AgentxError(
            f"{path} cannot be used: {error}.", "Check its rights and the free space."
        ) from None
    except sqlite3.DatabaseError:
        raise AgentxError(
            f"{path} is damaged.", "Move it aside; the facts themselves are not in it."
        ) from None


def _read(wiki: Wiki, query: str, *values: object) -> list[Any]:
    if not os.path.exists(inbox_path(wiki)):
        return []
    with _opened(wiki) as inbox:
        return inbox.execute(query, values).fetchall()


def _close(inbox: sqlite3.Connection, keys: list[str], dropped_for: str | None) -> None:
    inbox.executemany("INSERT OR REPLACE INTO closed VALUES (?, ?)", [(key, dropped_for) for key in keys])
    inbox.executemany("DELETE FROM waiting WHERE key = ?", zip(keys))


def _row(exchange: Exchange) -> dict[str, object]:
    limit = MAX_CHARS[exchange.kind]
    texts = {key: value for key, value in exchange if isinstance(value, str)}
    kept = {
        key: _clipped(mask(value.encode(errors="replace").decode()), limit) for key, value in texts.items()
    }
    id = _hash(exchange.agent, exchange.id)
    return {
        "id": id,
        "key": f"{id}.{_hash(kept['user'], kept['reply'])[:12]}",
        "agent": exchange.agent,
        "external": exchange.trust == "external",
        "at": exchange.at,
        "exchange": exchange.model_copy(update=kept | {"agent": exchange.agent}).model_dump_json(),
    }


def _hash(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode(errors="replace")).hexdigest()[:24]


def _clipped(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[: limit * 3 // 4]}\n[…]\n{text[-limit // 4 :]}"
