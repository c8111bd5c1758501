"""The vector file: fixed-size rows that are only appended, each keyed by the digest of its passage.

A page that is moved or indexed again is therefore not embedded again, and a killed writer loses only its
last rows.
"""

import threading
from pathlib import Path
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray
from tantivy import DocAddress

from agentx_core.inference.encoders import Vectors
from agentx_core.inference.manifest import get_file_fingerprint
from agentx_core.search.store import matching, numbers
from agentx_core.search.view import View

_BLOCK_ROWS = 512

Rows = NDArray[np.void]


def _build_row_type(dimensions: int) -> np.dtype[Any]:
    return np.dtype([("digest", "<i8"), ("scale", "<f4"), ("vector", "i1", (dimensions,))])


def read_rows(path: Path, dimensions: int) -> Rows:
    """Return the complete rows of the file, or none if it cannot be read."""
    try:
        content = path.read_bytes()
    except OSError:
        content = b""
    row_type = _build_row_type(dimensions)
    return np.frombuffer(content, row_type, len(content) // row_type.itemsize)


def encode_row(digest: int, vector: Vectors) -> bytes:
    scale = max(float(np.abs(vector).max()), 1e-12) / 127
    return np.array([(digest, scale, np.rint(vector / scale))], _build_row_type(len(vector))).tobytes()


class Similarities(NamedTuple):
    """The cosine of a question with each visible passage that has a vector."""

    digests: NDArray[np.int64]
    """Sorted and unique."""
    cosines: Vectors
    missing_count: int
    """How many visible passages have no vector."""

    def find_nearest(self, limit: int) -> list[int]:
        """Return the digests of the `limit` nearest passages."""
        count = min(limit, len(self.cosines))
        return self.digests[np.argpartition(-self.cosines, count - 1)[:count]].tolist() if count else []

    def get_cosine(self, digest: int) -> float | None:
        index = int(np.searchsorted(self.digests, digest))
        return float(self.cosines[index]) if digest in self.digests[index : index + 1] else None


class VectorStore:
    """Keep one vector file in memory, and reload it when it changes. Safe to share between threads."""

    def __init__(self, path: Path, dimensions: int) -> None:
        self.path, self._dimensions = path, dimensions
        self._lock = threading.Lock()
        self._fingerprint: str | None = None
        self._rows = read_rows(Path(), dimensions)
        self._visible_digests: WeakKeyDictionary[View, NDArray[np.int64]] = WeakKeyDictionary()
        self._alignments: WeakKeyDictionary[View, _Alignment] = WeakKeyDictionary()

    def compare(self, query_vector: Vectors, view: View) -> Similarities:
        with self._lock:
            if (fingerprint := get_file_fingerprint(self.path)) != self._fingerprint:
                self._fingerprint, self._rows = fingerprint, read_rows(self.path, self._dimensions)
                self._alignments.clear()
            if view not in self._alignments:
                self._alignments[view] = self._align_rows(view)
            rows, (digests, row_indexes, missing_count) = self._rows, self._alignments[view]
        cosines = np.empty(len(row_indexes), np.float32)
        # In blocks, so that the rows stay 8-bit in memory.
        for start in range(0, len(row_indexes), _BLOCK_ROWS):
            indexes = row_indexes[start : start + _BLOCK_ROWS]
            products = rows["vector"][indexes].astype(np.float32) @ query_vector
            cosines[start : start + _BLOCK_ROWS] = products * rows["scale"][indexes]
        return Similarities(digests, np.nan_to_num(cosines), missing_count)

    def _align_rows(self, view: View) -> "_Alignment":
        if not len(self._rows):
            return _Alignment(np.zeros(0, np.int64), np.zeros(0, np.intp), view.chunks.size)
        if view not in self._visible_digests:
            addresses: list[DocAddress] = matching(view.chunks.searcher, view.chunks.filter)
            self._visible_digests[view] = np.array(
                numbers(view.chunks.searcher, "digest", addresses), np.int64
            )
        visible = np.unique(self._visible_digests[view])
        digests, _, row_indexes = np.intersect1d(visible, self._rows["digest"], return_indices=True)
        return _Alignment(digests, row_indexes, len(visible) - len(digests))


class _Alignment(NamedTuple):
    digests: NDArray[np.int64]
    row_indexes: NDArray[np.intp]
    missing_count: int
