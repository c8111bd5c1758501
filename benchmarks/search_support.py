"""What the search benchmarks share: the data sets, the product's index, and the SQLite FTS5 baseline."""

import json
import re
import sqlite3
from pathlib import Path

from agentx_core.search.cases import read_cases
from agentx_core.search.index import SearchIndex
from agentx_core.wiki.folder import open_wiki
from agentx_core.workspace import open_workspace
from agentx_models.search import Cases


def read_sets(data: Path) -> dict[str, Cases]:
    """Each folder in `data` that has `pages/` and `cases.json`."""
    sets = {file.parent.name: read_cases(file) for file in sorted(data.glob("*/cases.json"))}
    if not sets:
        raise SystemExit(f"{data} has no folder with a cases.json in it.")
    return sets


def open_index(pages: Path, work: Path, *, semantic: bool = True) -> SearchIndex:
    """The product's index of `pages`, kept under `work`. Nothing is written beside the pages."""
    work.mkdir(parents=True, exist_ok=True)
    (work / "agentx.json").write_text(json.dumps({"wiki": {"search": {"semantic": semantic}}}))
    return SearchIndex(open_wiki(open_workspace(work), pages.resolve()))


class Fts5:
    """Plain BM25: a row for each page, the Porter stemmer, and any word of the question."""

    def __init__(self, pages: Path, database: Path) -> None:
        database.unlink(missing_ok=True)
        self._db = sqlite3.connect(database)
        self._db.execute("CREATE VIRTUAL TABLE pages USING fts5(path UNINDEXED, body, tokenize=porter)")
        files = sorted(pages.rglob("*.md"))
        rows = ((file.relative_to(pages).as_posix(), file.read_text(encoding="utf-8")) for file in files)
        with self._db:
            self._db.executemany("INSERT INTO pages VALUES (?, ?)", rows)
            self._db.execute("INSERT INTO pages(pages) VALUES ('optimize')")

    def search(self, query: str, limit: int, without: frozenset[str] = frozenset()) -> list[tuple[str, str]]:
        """Paths and snippets."""
        words = [
            f'"{word}"' for word in dict.fromkeys(re.findall(r"\w+", query.lower())) if word not in without
        ]
        sql = "SELECT path, snippet(pages, 1, '', '', '…', 32) FROM pages(?) ORDER BY rank LIMIT ?"
        return self._db.execute(sql, (" OR ".join(words) or '""', limit)).fetchall()
