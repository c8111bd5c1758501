"""Download a model's files from Hugging Face into its standard cache, and verify them."""

import hashlib
import io
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import httpx
from huggingface_hub import constants, hf_hub_download, try_to_load_from_cache
from huggingface_hub.errors import EntryNotFoundError
from tqdm import tqdm  # type: ignore[import-untyped]

from agentx_core.inference.manifest import InferenceError, compute_checksum

ByteProgress = Callable[[int, int], None]

_CONNECT_TIMEOUT_SECONDS = 2
_METADATA_TIMEOUT_SECONDS = 60


class HubRepository:
    """The files of one model. When the hub is unreachable, only cached files are returned."""

    def __init__(self, name: str, revision: str, progress: ByteProgress, warn: Callable[[str], None]) -> None:
        self._name, self._revision, self._progress, self._warn = name, revision, progress, warn
        constants.HF_HUB_DISABLE_TELEMETRY = True
        constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, _METADATA_TIMEOUT_SECONDS)
        self._offline_reason = _check_connection()

    def fetch_file(self, filename: str, *, required: bool = False) -> Path | None:
        """Return the verified file, or None if the model has none of that name and it is not `required`."""
        cached = try_to_load_from_cache(self._name, filename, revision=self._revision)
        is_damaged = isinstance(cached, str) and not _matches_blob_name(Path(cached))
        if isinstance(cached, str) and not is_damaged:
            return Path(cached)
        if is_damaged:
            self._warn(f"The download {cached} is damaged, so it is fetched again.")
        if self._offline_reason:
            if required or is_damaged:
                raise self._build_error(self._offline_reason)
            return None
        try:
            path = self._download_file(filename, force=is_damaged)
        except Exception as error:
            # A proxy may answer 403 for a file that a model does not have.
            status = getattr(
                getattr(error, "response", None) or getattr(error.__cause__, "response", None),
                "status_code",
                None,
            )
            if not required and status in (403, 404):
                return None
            reason = (
                f"it has no {filename}" if status == 404 and isinstance(error, EntryNotFoundError) else None
            )
            raise self._build_error(
                reason or f"{filename} failed with {status or type(error).__name__}"
            ) from None
        if not _matches_blob_name(path):
            raise self._build_error(f"{filename} does not match its checksum")
        return path

    def _download_file(self, filename: str, *, force: bool) -> Path:
        progress = self._progress

        class ProgressAdapter(tqdm):  # type: ignore[misc]
            def __init__(self, *arguments: Any, **options: Any) -> None:
                super().__init__(
                    total=options.get("total"), initial=options.get("initial", 0), file=io.StringIO()
                )

            def display(self, *arguments: Any, **options: Any) -> None:
                progress(int(self.n), int(self.total or self.n))

        options: dict[str, Any] = {
            "revision": self._revision,
            "force_download": force,
            "tqdm_class": ProgressAdapter,
        }
        return Path(hf_hub_download(self._name, filename, **options))

    def _build_error(self, reason: str) -> InferenceError:
        return InferenceError(
            f"The model {self._name} cannot be downloaded: {reason}.",
            "Check the connection and run `agentx wiki index`, or name a model directory in wiki.search.",
        )


def _check_connection() -> str | None:
    """Return why the hub is unreachable, or None. The hub's client would retry for half a minute."""
    if constants.HF_HUB_OFFLINE:
        return "HF_HUB_OFFLINE is set"
    try:
        httpx.head(constants.ENDPOINT, timeout=httpx.Timeout(5, connect=_CONNECT_TIMEOUT_SECONDS))
    except (httpx.HTTPError, httpx.InvalidURL):
        return f"{constants.ENDPOINT} is unreachable"
    return None


def _matches_blob_name(path: Path) -> bool:
    """Verify a cached file. The cache names it by its SHA-256 or, if it is small, by its git object id."""
    blob_name = path.resolve().name
    if re.fullmatch(r"[0-9a-f]{64}", blob_name):
        return compute_checksum(path) == blob_name
    if re.fullmatch(r"[0-9a-f]{40}", blob_name):
        content = path.read_bytes()
        return (
            hashlib.sha1(b"blob %d\0" % len(content) + content, usedforsecurity=False).hexdigest()
            == blob_name
        )
    return True
