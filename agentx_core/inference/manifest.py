"""Describe an installed model. This module imports none of the inference libraries."""

import hashlib
from pathlib import Path
from typing import Literal

from agentx_core.errors import AgentxError
from agentx_models.base import Record

Role = Literal["static", "embedder", "reranker"]

FORMAT_VERSION = 1
MANIFEST_FILE = "manifest.json"
TOKENIZER_FILE = "tokenizer.json"
WEIGHTS_FILE = "weights"


class InferenceError(AgentxError):
    """A local model cannot be downloaded, loaded or run."""


class Manifest(Record):
    """The contents of `manifest.json`, which is written last when a model is installed."""

    format_version: int = FORMAT_VERSION
    name: str
    checksums: dict[str, str]
    """The SHA-256 of each installed file."""
    fingerprints: dict[str, str]
    """The size and modification time of each installed file, so that loading does not hash it."""
    source_fingerprints: dict[str, str] = {}
    """The same for the files of a model directory, by absolute path."""
    pooling: Literal["mean", "first"] = "mean"
    query_prefix: str = ""
    passage_prefix: str = ""
    languages: tuple[str, ...] = ("en",)
    dimensions: int = 0

    @property
    def digest(self) -> str:
        """Identify everything that determines a vector."""
        settings = self.model_dump_json(include={"checksums", "pooling", "query_prefix", "passage_prefix"})
        return hashlib.sha256(settings.encode()).hexdigest()[:16]


def get_file_fingerprint(path: Path) -> str:
    """Return the size and modification time of `path`, or an empty string if it is missing."""
    try:
        status = path.stat()
    except OSError:
        return ""
    return f"{status.st_size}-{status.st_mtime_ns}"


def compute_checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def read_manifest(directory: Path) -> Manifest | None:
    """Return the manifest of a current installation in `directory`, else None.

    Raises:
        InferenceError: An installed file is missing or differs from its checksum.
    """
    try:
        manifest = Manifest.model_validate_json((directory / MANIFEST_FILE).read_bytes())
    except (OSError, ValueError):
        return None
    is_current = all(
        get_file_fingerprint(Path(path)) == old for path, old in manifest.source_fingerprints.items()
    )
    if manifest.format_version != FORMAT_VERSION or not is_current:
        return None
    for name, checksum in manifest.checksums.items():
        path = directory / name
        fingerprint = get_file_fingerprint(path)
        if fingerprint != manifest.fingerprints.get(name) and not (
            fingerprint and compute_checksum(path) == checksum
        ):
            raise InferenceError(f"The model {manifest.name} is damaged: {path} does not match its checksum.")
    return manifest
