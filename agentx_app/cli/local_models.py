"""Download the local models and build vectors from a command, with progress bars."""

from typing import TYPE_CHECKING

from agentx_app.cli.options import index_progress
from agentx_app.cli.terminal import progress_line, warn
from agentx_core.errors import AgentxError

if TYPE_CHECKING:
    from agentx_core.search.index import SearchIndex
    from agentx_core.workspace import Workspace
    from agentx_models.pages import Viewer
    from agentx_models.search import Embedded

_LOCK_TIMEOUT_SECONDS = 3600


def install_models(workspace: "Workspace", embedder_name: str | None = None) -> None:
    """Install each model that is missing or damaged. Raises `InferenceError` if one cannot be."""
    from agentx_core.inference.registry import (
        format_download_progress,
        install_missing_models,
        resolve_models,
    )

    with progress_line() as report_step:
        install_missing_models(
            resolve_models(workspace, embedder_name),
            lambda *progress: report_step(format_download_progress(*progress)),
            warn,
            wait=True,
        )


def install_models_or_warn(workspace: "Workspace") -> None:
    try:
        install_models(workspace)
    except AgentxError as error:
        warn(f"Questions will use keywords alone. {error}")


def embed_passages(
    index: "SearchIndex", viewer: "Viewer", name: str | None, *, for_search: bool
) -> "Embedded":
    """Install the models and build the vectors. `name` replaces the wiki's embedding model once it works."""
    from agentx_core.inference.registry import load_embedder, resolve_model
    from agentx_core.wiki.vectors.builder import build_vectors
    from agentx_core.wiki.vectors.settings import Selection, get_embedder_name, write_selection

    wiki = index.wiki
    is_configured = for_search and wiki.workspace.config.wiki.search.embeddings.model
    name = name or (None if is_configured else get_embedder_name(wiki))
    install_models(wiki.workspace, name)
    with index_progress("Embedding", viewer) as progress:
        embedded = build_vectors(
            index,
            load_embedder(wiki.workspace, name),
            progress=progress,
            lock_timeout_seconds=_LOCK_TIMEOUT_SECONDS,
        )
    if for_search:
        write_selection(wiki, Selection(name=name and resolve_model(wiki.workspace, "embedder", name).name))
    return embedded


def update_vectors(index: "SearchIndex", viewer: "Viewer") -> "Embedded | None":
    """Build the missing vectors. Return None if local models are switched off or unavailable."""
    from agentx_core.inference.manifest import InferenceError

    if index.wiki.workspace.config.wiki.search.semantic:
        try:
            return embed_passages(index, viewer, None, for_search=False)
        except InferenceError as error:
            warn(f"Questions will use keywords alone. {error}")
    return None
