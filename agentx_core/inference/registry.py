"""Resolve a workspace's local models, install them once, and keep them loaded for the process.

The `load_*` functions never use the network. Only `install_missing_models` downloads.
"""

import hashlib
import re
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from platformdirs import user_cache_path

from agentx_core.errors import AgentxError, Conflict
from agentx_core.files import lock_file, unwritable, write_atomic
from agentx_core.inference.manifest import MANIFEST_FILE, InferenceError, Manifest, Role, read_manifest
from agentx_core.text import one_line
from agentx_core.workspace import Workspace

if TYPE_CHECKING:
    from agentx_core.inference.encoders import Reranker, StaticEmbedder
    from agentx_core.inference.ensemble import EmbedderEnsemble

DEFAULT_MODELS: dict[Role, dict[str, str]] = {
    "static": {"minishlab/potion-retrieval-32M": "6fc8051fab2a1e0ee76689cf08c853792ac285e7"},
    "embedder": {
        "ibm-granite/granite-embedding-30m-english": "9b5b096411652ec1189c68fcfb90d0a82c5b45af",
        "Xenova/all-MiniLM-L6-v2": "751bff37182d3f1213fa05d7196b954e230abad9",
    },
    "reranker": {"cross-encoder/ms-marco-MiniLM-L6-v2": "233902d25c440f23af6f7d6e94d2946bac0bee0a"},
}
"""The hub revision of each default model. The ranking weights and the calibration are fitted to these."""

_CONVERTED_DEFAULTS = ("ibm-granite/granite-embedding-30m-english", "cross-encoder/ms-marco-MiniLM-L6-v2")
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")
_BAR_WIDTH = 12
_RETRY_INTERVAL_SECONDS = 600
_LOCK_TIMEOUT_SECONDS = 3600

DownloadProgress = Callable[[str, int, int], None]
"""Receives a model's name, the bytes downloaded and the size of the current file."""

_encoders: dict[Path, Any] = {}
_encoder_locks = {role: threading.Lock() for role in DEFAULT_MODELS}


class ModelReference(NamedTuple):
    role: Role
    name: str
    """A hub name, or the absolute path of a model directory."""
    directory: Path
    """Where it is installed."""


def resolve_role(workspace: Workspace, role: Role, name: str | None = None) -> list[ModelReference]:
    """Return the model called `name`, else the configured one, else the defaults for `role`."""
    settings = workspace.config.wiki.search
    configured = {"static": settings.static, "embedder": settings.embeddings, "reranker": settings.reranker}
    name = name or configured[role].model
    if name and workspace.path(name).is_dir():
        name = str(workspace.path(name).resolve())
    custom_root = workspace.env.get("AGENTX_MODELS_DIR")
    root = workspace.path(custom_root) if custom_root else user_cache_path("agentx") / "models"
    models = []
    for model_name in [name] if name else DEFAULT_MODELS[role]:
        identity = f"{role} {model_name} {DEFAULT_MODELS[role].get(model_name)}"
        digest = hashlib.sha256(identity.encode(errors="replace")).hexdigest()[:8]
        label = re.sub(r"[^A-Za-z0-9.-]", "_", Path(model_name).name)[:80]
        models.append(ModelReference(role, model_name, root / f"{label}-{digest}"))
    return models


def resolve_model(workspace: Workspace, role: Role, name: str | None = None) -> ModelReference:
    """Like `resolve_role`, for a `name` or a role that stands for one model."""
    (model,) = resolve_role(workspace, role, name)
    return model


def resolve_models(workspace: Workspace, embedder: str | None = None) -> list[ModelReference]:
    """Return the models that a question uses: none if `wiki.search.semantic` is false."""
    roles = DEFAULT_MODELS if workspace.config.wiki.search.semantic else {}
    return [
        model
        for role in roles
        for model in resolve_role(workspace, role, embedder if role == "embedder" else None)
    ]


def load_static_embedder(workspace: Workspace) -> "StaticEmbedder | None":
    """Return the static embedder, or None if it is switched off, not installed or unusable."""
    if workspace.config.wiki.search.semantic:
        with suppress(InferenceError):
            return load_encoder(resolve_model(workspace, "static"))  # type: ignore[no-any-return]
    return None


def load_embedder(workspace: Workspace, name: str | None = None) -> "EmbedderEnsemble":
    members = [load_encoder(model) for model in resolve_role(workspace, "embedder", name)]
    from agentx_core.inference.ensemble import EmbedderEnsemble

    return EmbedderEnsemble(members)


def load_reranker(workspace: Workspace) -> "Reranker":
    return load_encoder(resolve_model(workspace, "reranker"))  # type: ignore[no-any-return]


def load_encoder(model: ModelReference) -> Any:
    """Return the encoder for `model.role`. Raises `InferenceError` if it is not installed or unusable."""
    if (manifest := read_manifest(model.directory)) is None:
        raise InferenceError(f"The model {model.name} is not installed.", "Run `agentx wiki index`.")
    from agentx_core.inference.encoders import Embedder, Reranker, StaticEmbedder

    with _encoder_locks[model.role]:
        encoder = _encoders.get(model.directory)
        if encoder is None or encoder.manifest != manifest:
            encoder_type = {"static": StaticEmbedder, "embedder": Embedder, "reranker": Reranker}[model.role]
            encoder = _encoders[model.directory] = encoder_type(model.directory, manifest)
        return encoder


def preload_models(models: Iterable[ModelReference]) -> None:
    """Start loading the installed models in a thread. `load_encoder` reports any failure later."""
    installed = [model for model in models if (model.directory / MANIFEST_FILE).exists()]
    if not installed:
        return
    # Imported here, so that two threads never import the same package at once.
    from agentx_core.inference.encoders import import_runtime

    import_runtime()

    def load_all() -> None:
        for model in installed:
            with suppress(InferenceError):
                load_encoder(model)

    threading.Thread(target=load_all, name="model preload").start()


def install_missing_models(
    models: Iterable[ModelReference], progress: DownloadProgress, warn: Callable[[str], None], *, wait: bool
) -> None:
    """Install each model that is missing or damaged.

    Args:
        wait: If false, fail at once while another process installs, or if an attempt failed recently.
    """
    for model in models:
        if _find_manifest(model, warn):
            continue
        failure_path = model.directory / "failure.txt"
        with suppress(OSError):
            if not wait and 0 <= time.time() - failure_path.stat().st_mtime < _RETRY_INTERVAL_SECONDS:
                raise InferenceError(failure_path.read_text(encoding="utf-8"))
        busy = Conflict(f"Another command is installing the model {model.name}.")
        try:
            model.directory.mkdir(parents=True, exist_ok=True)
            with lock_file(model.directory / "install.lock", _LOCK_TIMEOUT_SECONDS if wait else 0, busy):
                if not _find_manifest(model, lambda message: None):
                    _install_model(model, progress, warn, failure_path)
        except OSError as error:
            raise unwritable(model.directory, error) from None


def format_download_progress(name: str, byte_count: int, total_bytes: int) -> str:
    """Return a one-line progress bar."""
    bar = "█" * (_BAR_WIDTH * byte_count // max(total_bytes, 1))
    return (
        f"Downloading {name} {bar.ljust(_BAR_WIDTH, '░')} {byte_count / 1e6:.0f}/{total_bytes / 1e6:.0f} MB"
    )


def _find_manifest(model: ModelReference, warn: Callable[[str], None]) -> Manifest | None:
    try:
        return read_manifest(model.directory)
    except InferenceError as error:
        warn(f"{error} It is installed again.")
        return None


def _install_model(
    model: ModelReference, progress: DownloadProgress, warn: Callable[[str], None], failure_path: Path
) -> None:
    from agentx_core.inference.hub import HubRepository
    from agentx_core.inference.installation import ModelDirectory, install_model

    if Path(model.name).is_absolute() and Path(model.name).is_dir():
        install_model(
            model.name, model.role, ModelDirectory(Path(model.name)), model.directory, is_default=False
        )
        return
    if not _HUB_NAME.fullmatch(model.name):
        raise InferenceError(
            f'The model "{one_line(model.name, 200)}" is neither a directory nor a hub name.',
            "Give owner/name, or a directory with the model's files.",
        )
    revision = DEFAULT_MODELS[model.role].get(model.name)
    try:
        source = HubRepository(
            model.name, revision or "main", lambda *sizes: progress(model.name, *sizes), warn
        )
        install_model(
            model.name, model.role, source, model.directory, is_default=model.name in _CONVERTED_DEFAULTS
        )
    except InferenceError as error:
        with suppress(AgentxError):
            write_atomic(failure_path, str(error).encode())
        raise
    failure_path.unlink(missing_ok=True)
