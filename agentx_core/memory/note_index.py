"""The lock on a folder of notes, and its `MEMORY.md`, which is rebuilt after every change."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from agentx_core.errors import AgentxError
from agentx_core.files import locked, write_atomic
from agentx_core.memory import notebook
from agentx_core.memory.note_format import index_text
from agentx_core.memory.places import all_shelves, prepare, shelf_of
from agentx_core.memory.shelves import INDEX_NAME, Shelf, indexed_agents, slug
from agentx_core.secrets import contains_secret
from agentx_core.wiki.folder import Wiki
from agentx_core.wiki.reading import peek


@contextmanager
def changing(wiki: Wiki, agent: str) -> Iterator[Shelf]:
    prepare(wiki)
    index = shelf_of(wiki, agent).folder / INDEX_NAME
    with locked(index, timeout=30):
        shelf = shelf_of(wiki, agent)
        sharing = _sharing(wiki, shelf)
        yield shelf
        # The note is saved. The index is made from the notes, so the next change mends it.
        with suppress(AgentxError):
            if not _is_handwritten(shelf):
                write_atomic(index, "\n".join(map(_index_of, sharing)).encode(errors="replace"))


def _sharing(wiki: Wiki, shelf: Shelf) -> list[Shelf]:
    """The shelves that the folder's index lists. The first also holds the notes that name no agent."""
    beside = {agent: each for agent, each in all_shelves(wiki).items() if each.folder == shelf.folder}
    listed = indexed_agents(shelf.folder, slug(shelf.agent))
    having = [agent for agent, each in beside.items() if any(notebook.files_on(each))]
    beside[shelf.agent] = shelf
    return [beside[agent] for agent in dict.fromkeys([*listed, *having, shelf.agent]) if agent in beside]


def _index_of(shelf: Shelf) -> str:
    notes = [file.record for file in notebook.files_on(shelf) if not contains_secret(file.text)]
    return index_text(shelf.agent, notebook.in_order(notes))


def _is_handwritten(shelf: Shelf) -> bool:
    """A folder named in the settings may have a `MEMORY.md` that a person or another tool keeps."""
    start = peek(shelf.folder / INDEX_NAME).strip()
    return bool(start) and not start.startswith("# Memory — ") and shelf.folder.parent.name != "agent-memory"
