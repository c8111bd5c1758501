"""The index on disk: two tantivy indexes, and a seal that says what they were built from.

Pages and chunks are indexed apart because BM25 needs the average length of each. A page counts as
indexed when both have it, so what a killed writer left half done is done again.
"""

import json
import os
import re
import shutil
from collections.abc import Iterable, Iterator, Set
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import tantivy
from pydantic_core import from_json
from tantivy import DocAddress, Index, Query, Searcher

from agentx_core.errors import AgentxError, Conflict
from agentx_core.files import lock_file, write_atomic
from agentx_core.search.documents import CHUNK_SCHEMA, PAGE_SCHEMA, Documents
from agentx_core.secrets import RULES_VERSION
from agentx_core.text import one_line
from agentx_models import __version__

# Raise the first number with any change to what is indexed for a page.
FORMAT = f"9 {__version__} {RULES_VERSION} {tantivy.__version__}"  # type: ignore[attr-defined]

_SCHEMAS = {"pages": PAGE_SCHEMA, "chunks": CHUNK_SCHEMA}
_BLOCK_BYTES = 1024
_HEAP_BYTES = 96_000_000
_PAGES_PER_COMMIT = 10_000
_LOCK_SECONDS = 3600


class Damaged(Exception):
    """The index cannot be trusted, and has to be built again."""


@contextmanager
def noticing_damage() -> Iterator[None]:
    """tantivy reports damage as a `ValueError`, or as a panic, which is not an `Exception`."""
    try:
        yield
    except BaseException as error:
        if isinstance(error, ValueError) or type(error).__name__ == "PanicException":
            raise Damaged(str(error)) from error
        raise


class Snapshot(NamedTuple):
    """The index at one moment. It stays readable whatever writers do afterwards."""

    listing: str
    pages: Searcher
    chunks: Searcher


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._seal = folder / "seal.json"

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Writers queue here. The lock dies with its process."""
        busy = Conflict(f"Another command is still indexing in {self.folder}.", "Let it finish, or stop it.")
        try:
            with lock_file(self.folder.with_suffix(".lock"), _LOCK_SECONDS, busy):
                yield
        except OSError as error:
            raise self.unusable(error.strerror or str(error)) from None

    def unusable(self, reason: str) -> AgentxError:
        # tantivy wraps the system's own words in several of its own.
        if said := re.search(r"([A-Z][\w /-]+) \(os error \d+\)", reason):
            reason = said[1]
        return AgentxError(
            f"The search index in {self.folder} cannot be used: {one_line(reason, 200).rstrip('.')}.",
            "Check the free space and the folder's rights; it is safe to delete.",
        )

    def open(self) -> Snapshot:
        """Raises `Damaged` for an index that is missing, of another format, or changed from outside."""
        try:
            seal = json.loads(self._seal.read_bytes())
            now = self._segment_files()
            intact = seal["format"] == FORMAT and all(now.get(n, v) == v for n, v in seal["files"].items())
            listing = str(seal["listing"])
        except (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
            raise Damaged(str(error)) from error
        if not intact:
            raise Damaged("the files are not the ones that were written")
        with noticing_damage():
            return Snapshot(listing, self._index("pages").searcher(), self._index("chunks").searcher())

    def reset(self) -> Snapshot:
        self._seal.unlink(missing_ok=True)
        for name, schema in _SCHEMAS.items():
            # A reader that is just opening it may put its lock file back, so the folder itself can stay.
            shutil.rmtree(self.folder / name, ignore_errors=True)
            # Private pages are in here.
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            (self.folder / name).mkdir(exist_ok=True)
            with noticing_damage():
                Index(schema, str(self.folder / name), reuse=False)
            _use_small_blocks(self.folder / name / "meta.json")
        self._write_seal("")
        return self.open()

    def update(self, listing: str, removed: list[int], added: Iterable[Documents]) -> Snapshot:
        """A run that is stopped keeps what it had committed."""
        self._write_seal("")
        with noticing_damage():
            pages, chunks = (self._index(name).writer(_HEAP_BYTES, 1) for name in ("pages", "chunks"))
        try:
            with noticing_damage():
                for writer, schema in ((pages, PAGE_SCHEMA), (chunks, CHUNK_SCHEMA)):
                    # A killed writer leaves files that would make every later commit fail.
                    writer.garbage_collect_files()
                    if removed:
                        writer.delete_documents_by_query(Query.term_set_query(schema, "id", removed))
            for number, documents in enumerate(added, 1):
                with noticing_damage():
                    pages.add_document(documents.page)
                    for chunk in documents.chunks:
                        chunks.add_document(chunk)
                    if number % _PAGES_PER_COMMIT == 0:
                        chunks.commit()
                        pages.commit()
            with noticing_damage():
                chunks.commit()
                pages.commit()
        finally:
            for writer in (chunks, pages):
                with suppress(Damaged), noticing_damage():
                    writer.wait_merging_threads()
        self._write_seal(listing)
        return self.open()

    def _index(self, name: str) -> Index:
        index = Index.open(str(self.folder / name))
        index.config_reader("manual")
        return index

    def _write_seal(self, listing: str) -> None:
        seal = {"format": FORMAT, "listing": listing, "files": self._segment_files()}
        write_atomic(self._seal, json.dumps(seal).encode())

    def _segment_files(self) -> dict[str, list[int]]:
        """The size and time of each file that a commit holds. Such a file never changes."""
        found = {}
        for name in _SCHEMAS:
            committed = (self.folder / name / "meta.json").read_text(errors="replace").replace("-", "")
            for file in os.scandir(self.folder / name):
                if len(file.name) > 32 and file.name[:32] in committed and not file.name.endswith(".del"):
                    with suppress(FileNotFoundError):
                        found[f"{name}/{file.name}"] = [file.stat().st_size, file.stat().st_mtime_ns]
        return found


def _use_small_blocks(meta: Path) -> None:
    """A search unpacks a whole block for each hit. The Python binding has no option for their size."""
    settings = json.loads(meta.read_bytes())
    settings["index_settings"]["docstore_blocksize"] = _BLOCK_BYTES
    write_atomic(meta, json.dumps(settings).encode())


def stored(searcher: Searcher, address: DocAddress) -> Any:
    return from_json(searcher.doc(address)["data"][0], cache_strings="keys")


def numbers(searcher: Searcher, field: str, addresses: list[DocAddress]) -> list[int]:
    return searcher.fast_field_values(field, addresses)  # type: ignore[return-value]


def matching(searcher: Searcher, query: Query) -> list[DocAddress]:
    """Every match. tantivy panics on a limit of 0, and allocates whatever limit it is given."""
    total = count(searcher, query)
    return [address for _, address in searcher.search(query, total, count=False).hits] if total else []


def count(searcher: Searcher, query: Query) -> int:
    return int(searcher.search(query, 1).count)  # type: ignore[attr-defined]


def page_ids(searcher: Searcher, query: Query | None = None) -> set[int]:
    return set(numbers(searcher, "id", matching(searcher, query or Query.all_query())))


def kept_and_removed(snapshot: Snapshot, wanted: Set[int]) -> tuple[set[int], list[int]]:
    """Of the ids in the index: those that are wanted and whole, and the rest."""
    with noticing_damage():
        as_pages = page_ids(snapshot.pages)
        # Only an update that was cut short leaves the listing empty, and the two indexes at odds.
        as_chunks = as_pages if snapshot.listing else page_ids(snapshot.chunks)
    kept = as_pages & as_chunks & set(wanted)
    return kept, list((as_pages | as_chunks) - kept)
