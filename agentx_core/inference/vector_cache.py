"""Cache the static embeddings of a collection of short texts in one file."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from agentx_core.errors import AgentxError
from agentx_core.files import write_atomic
from agentx_core.inference.encoders import StaticEmbedder, Vectors

# A row is the hash of the model and the text, then the vector.
_KEY_BYTES = 8
_VALUE_TYPE = np.dtype("<f2")


def load_vectors(embedder: StaticEmbedder, texts: Sequence[str], cache_path: Path | None) -> Vectors:
    """Return a vector for each text. Only texts that are missing from `cache_path` are embedded."""
    digest, dimensions = embedder.manifest.digest, embedder.manifest.dimensions
    keys = [
        hashlib.blake2b(f"{digest}{text}".encode(errors="replace"), digest_size=_KEY_BYTES).digest()
        for text in texts
    ]
    rows = _read_rows(cache_path, _KEY_BYTES + dimensions * _VALUE_TYPE.itemsize) if cache_path else {}
    missing = {key: text for key, text in zip(keys, texts, strict=True) if key not in rows}
    if missing:
        vectors = embedder.embed(list(missing.values())).astype(_VALUE_TYPE)
        rows |= {key: vector.tobytes() for key, vector in zip(missing, vectors, strict=True)}
    if cache_path and (missing or rows.keys() != set(keys)):
        with suppress(AgentxError, OSError):
            data = b"".join(key + rows[key] for key in dict.fromkeys(keys))
            write_atomic(cache_path, hashlib.sha256(data).digest() + data, mode=0o600)
    values = np.frombuffer(b"".join(rows[key] for key in keys), _VALUE_TYPE)
    return values.reshape(len(keys), dimensions).astype(np.float32)


def compute_similarities(documents: Vectors, queries: Vectors) -> list[list[float]]:
    """Return the dot product of each document (outer list) with each query (inner list)."""
    # A matrix product would wake the BLAS threads, which then spin for longer than this takes.
    return list(np.einsum("dv,qv->dq", documents, queries).tolist())


def _read_rows(path: Path, row_size: int) -> dict[bytes, bytes]:
    """Return the vectors by key, or none if the file is missing or corrupt."""
    try:
        content = path.read_bytes()
    except OSError:
        return {}
    checksum, data = content[:32], content[32:]
    if len(data) % row_size or hashlib.sha256(data).digest() != checksum:
        return {}
    return {
        data[start : start + _KEY_BYTES]: data[start + _KEY_BYTES : start + row_size]
        for start in range(0, len(data), row_size)
    }
