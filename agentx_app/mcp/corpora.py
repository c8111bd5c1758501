"""Which wiki a call means. A caller chooses among the folders that the settings offer, and no other."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from pydantic import Field

from agentx_app.mcp.backend import Backend
from agentx_core.errors import AgentxError, UsageError
from agentx_core.text import one_line
from agentx_core.wiki.folder import Wiki, own_wiki
from agentx_core.wiki.locating import corpora

DEFAULT = "default"

CorpusName = Annotated[
    str | None, Field(description="A name from list_corpora. Leave it out for the default wiki.")
]


async def default_folder(backend: Backend) -> Path | None:
    """None when there are only named corpora, or when the default one cannot be opened."""
    with suppress(AgentxError):
        async with backend.services(None) as services:
            return services.wiki.root
    return None


async def any_corpus(backend: Backend) -> str | None:
    """For a call that needs the warm services and no page."""
    if await default_folder(backend):
        return None
    return next((name for name, dir in corpora(backend.workspace).items() if os.path.isdir(dir)), None)


async def corpus_named(backend: Backend, name: str | None) -> str | None:
    """What to ask the backend for."""
    named = corpora(backend.workspace)
    if name in named:
        return name
    choices = f"Give corpus one of: {', '.join(named)}." if named else "Leave corpus out."
    if name and name != DEFAULT:
        raise UsageError(f'There is no corpus named "{one_line(name, 80)}".', choices)
    if len(named) > 1 and not backend.workspace.config.wiki.dir and not await default_folder(backend):
        raise UsageError("There are several corpora and none is the default.", choices)
    return None


async def wiki_to_write(backend: Backend, corpus: str | None = None) -> Wiki:
    """A workspace's first fact or note may come before its first page."""
    if corpus is None and not await default_folder(backend):
        return own_wiki(backend.workspace)
    async with backend.services(corpus) as services:
        return services.wiki


async def corpus_at(backend: Backend, wiki_dir: str) -> str | None:
    """The corpus in that folder. The refusal does not tell whether the folder exists."""
    offered: dict[str | None, Path | None] = {None: await default_folder(backend)}
    offered.update(corpora(backend.workspace).items())
    with suppress(OSError, ValueError):
        folder = backend.workspace.path(wiki_dir)
        for meant in (folder, folder / ".agentx" / "wiki"):
            for name, root in offered.items():
                if root and os.path.realpath(root) == os.path.realpath(meant):
                    return name
    raise UsageError(
        "wiki_dir is not one of the folders that this server offers.",
        "Leave it out, or give a dir from list_corpora.",
    )
