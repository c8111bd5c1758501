"""Where each agent's notes are kept, and whose a note is."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from agentx_core.memory.notes import Note, read_note
from agentx_core.wiki.reading import UnreadablePage, is_utf8, peek
from agentx_core.wiki.stamps import Stamper
from agentx_core.wiki.stores import key_of, note_store
from agentx_core.workspace import Workspace
from agentx_models.pages import PageFile

INDEX_NAME = "MEMORY.md"

_INDEX_HEADING = re.compile(r"^# Memory — (.+)", re.MULTILINE)
_MAX_INDEX_BYTES = 2_000_000


class Shelf(NamedTuple):
    """One agent's folder of notes."""

    agent: str
    folder: Path
    contested: bool = False
    """Another agent's id gives the same folder name, so a note must say whose it is."""

    def holds(self, note: Note) -> bool:
        if keeper := _keeper_of(note, slug(self.agent)):
            return keeper == self.agent
        return not self.contested or note.author == self.agent


def _keeper_of(note: Note, folder_name: str) -> str | None:
    """The agent that the note was saved for, if it is one of those that share this folder name."""
    named = note.header.text("agent")
    return named if named and slug(named) == folder_name else None


def slug(name: str) -> str:
    return re.sub(r"[^a-z0-9]+", "_", name.lower()).strip("_")


def memory_dir(workspace: Workspace, wiki_root: Path | None = None) -> Path:
    """The note store: beside an `.agentx/wiki`, else in the workspace."""
    if wiki_root is not None and wiki_root.parts[-2:] == (".agentx", "wiki"):
        return wiki_root.parent / "agent-memory"
    own = workspace.root / ".agentx"
    return (own if os.path.isdir(own) else workspace.state_dir()) / "agent-memory"


def named_folders(workspace: Workspace) -> dict[str, Path]:
    """The folders that the settings give in `agents.<id>.wiki.notes.dir`."""
    agents = workspace.config.agents.items()
    return {
        id: workspace.path(agent.wiki.notes.dir).resolve() for id, agent in agents if agent.wiki.notes.dir
    }


def shelves(workspace: Workspace, memory: Path, more_agents: Iterable[str] = ()) -> dict[str, Shelf]:
    """Every agent's shelf. It is the same whoever asks, since all of them share one index."""
    config = workspace.config
    agents = {*config.agents, *more_agents, *filter(None, [config.node.default_agent])}
    slugs = [slug(agent) for agent in agents]
    guests: set[str] = set()
    with suppress(OSError):
        # An id with no Latin letter or digit has an empty slug, so its notes lie in the store itself.
        for name in ("", *os.listdir(memory)):
            if name == slug(name):
                listed = indexed_agents(memory / name, name)
                if name not in slugs:
                    agents.update(filter(None, listed[:1] or [name]))
                guests.update(listed)
    found = {
        agent: Shelf(agent, memory / slug(agent), agent not in agents or slugs.count(slug(agent)) > 1)
        for agent in agents | guests
        if not (slug(agent) and os.path.islink(memory / slug(agent)))
    }
    return found | {agent: Shelf(agent, folder) for agent, folder in named_folders(workspace).items()}


def indexed_agents(folder: Path, name: str) -> list[str]:
    """The agents that the folder's index has a heading for. The first one came first."""
    headings = [line.strip() for line in _INDEX_HEADING.findall(peek(folder / INDEX_NAME, _MAX_INDEX_BYTES))]
    named = (line if slug(line) == name else line.partition(" ")[0] for line in headings)
    return list(dict.fromkeys(agent for agent in named if agent and slug(agent) == name))


def _is_note_name(name: str) -> bool:
    plain = "/" not in name and "\0" not in name and not name.startswith((".", "_")) and is_utf8(name)
    return plain and name.lower().endswith(".md") and name.upper() != INDEX_NAME.upper()


def note_names(folder: Path) -> list[str]:
    try:
        return sorted(filter(_is_note_name, os.listdir(folder)))
    except OSError:
        return []


class NoteFiles:
    """Lists notes. A note's type is in its header, so each is opened once for as long as it is unchanged."""

    def __init__(self) -> None:
        self._seen: dict[tuple[Shelf, str], tuple[str, str | None]] = {}

    def on(self, shelf: Shelf) -> Iterator[PageFile]:
        return filter(None, (self.named(shelf, name) for name in note_names(shelf.folder)))

    def named(self, shelf: Shelf, name: str) -> PageFile | None:
        location = os.path.join(shelf.folder, name)
        stamp = Stamper.of_file(location) if _is_note_name(name) else None
        if stamp is None:
            return None
        seen = self._seen.get((shelf, name))
        if seen is None or seen[0] != stamp:
            seen = self._seen[shelf, name] = (stamp, _usable_type(shelf, location, name))
        if seen[1] is None:
            return None
        store = note_store(shelf.agent, seen[1])
        return PageFile(key_of(store, name), store, name, location, stamp)


def _usable_type(shelf: Shelf, location: str, name: str) -> str | None:
    try:
        note = read_note(location, name)
    except UnreadablePage:
        return None
    return note.type if shelf.holds(note) else None
