"""Where a wiki's notes and memory facts are kept, and whose a caller may touch."""

import hashlib
import os
import re
from pathlib import Path

from agentx_core.errors import AgentxError, UsageError
from agentx_core.files import unwritable
from agentx_core.memory.shelves import Shelf, memory_dir, shelves, slug
from agentx_core.text import one_line
from agentx_core.wiki.folder import Wiki
from agentx_core.wiki.layout import agent_folders
from agentx_models.pages import Viewer

MAX_AGENT_CHARS = 200

_UNSAFE = re.compile(r'[/\\:*?"<>|%\x00-\x1f\ud800-\udfff]|^\.')
_MAX_STEM_BYTES = 200


class NotYours(UsageError):
    pass


def whose(viewer: Viewer) -> str:
    """The agent whose memory is meant. An agent may mean only itself."""
    agent = viewer.home
    if not viewer.is_person and viewer.agent is None:
        raise NotYours("Memory belongs to an agent, and this caller is none.", "Use an agent's token or id.")
    if not viewer.is_person and agent != viewer.agent:
        raise NotYours(f"The agent {viewer.agent} may use only its own memory.", "Name no other agent.")
    if agent is None:
        raise UsageError("No agent is named.", "Name one, or set node.defaultAgent.")
    if agent != one_line(agent, MAX_AGENT_CHARS):
        raise UsageError(
            f"An agent's id is one line of at most {MAX_AGENT_CHARS} visible characters.", "Correct it."
        )
    return agent


def all_shelves(wiki: Wiki) -> dict[str, Shelf]:
    return shelves(wiki.workspace, memory_dir(wiki.workspace, wiki.root), agent_folders(wiki.home))


def shelf_of(wiki: Wiki, agent: str) -> Shelf:
    """A newcomer's folder may be another's too, so it holds only the notes that name it."""
    folder = memory_dir(wiki.workspace, wiki.root) / slug(agent)
    if shelf := all_shelves(wiki).get(agent):
        return shelf
    if slug(agent) and os.path.islink(folder):
        raise AgentxError(
            f"{folder} is a link, which notes are never kept behind.",
            f"Name the real folder in agents.{agent}.wiki.notes.dir.",
        )
    return Shelf(agent, folder, contested=True)


def facts_dir(wiki: Wiki) -> Path:
    return memory_dir(wiki.workspace, wiki.root).with_name("memory")


def facts_path(wiki: Wiki, agent: str) -> Path:
    """The file is named after the id, with what a file name cannot hold written as `%2F`."""
    stem = _UNSAFE.sub(lambda match: f"%{ord(match[0]):02X}", agent)
    if len(stem.encode()) > _MAX_STEM_BYTES:
        stem = f"{stem[:40]}%%{hashlib.sha256(stem.encode()).hexdigest()[:16]}"
    return facts_dir(wiki) / f"{stem}.jsonl"


def prepare(wiki: Wiki, folder: Path | None = None) -> None:
    """Call this before a write. `folder` is one of our own, to be created so that git ignores it."""
    try:
        if folder:
            wiki.workspace.make_own_dir(folder)
        else:
            wiki.workspace.make_state_dir()
    except OSError as error:
        raise unwritable(error.filename, error) from None
