"""The location of a wiki's vectors, and the model that `wiki index --embed` selected. It imports no numpy."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from agentx_core.errors import Conflict
from agentx_core.files import lock_file, unwritable, write_atomic
from agentx_core.wiki.folder import Wiki
from agentx_models.base import Record

_SELECTION_FILE = "model.json"


class Selection(Record):
    """While this is stored, `wiki search` uses the vectors too."""

    name: str | None = None
    """The embedding model. None: the configured one, else the default."""


def get_vector_directory(wiki: Wiki) -> Path:
    return wiki.cache_dir / "embeddings"


def get_vector_path(wiki: Wiki, embedder_digest: str) -> Path:
    return get_vector_directory(wiki) / f"{embedder_digest}.vectors"


def read_selection(wiki: Wiki) -> Selection | None:
    try:
        return Selection.model_validate_json((get_vector_directory(wiki) / _SELECTION_FILE).read_bytes())
    except (OSError, ValueError):
        return None


def write_selection(wiki: Wiki, selection: Selection) -> None:
    get_vector_directory(wiki).mkdir(mode=0o700, parents=True, exist_ok=True)
    write_atomic(get_vector_directory(wiki) / _SELECTION_FILE, selection.model_dump_json().encode())


def get_embedder_name(wiki: Wiki) -> str | None:
    """Return the model that `--embed --model` selected, if any."""
    selection = read_selection(wiki)
    return selection.name if selection else None


def delete_vectors(wiki: Wiki) -> None:
    directory = get_vector_directory(wiki)
    with lock_vectors(wiki):
        for path in (directory / _SELECTION_FILE, *directory.glob("*.vectors")):
            path.unlink(missing_ok=True)


@contextmanager
def lock_vectors(wiki: Wiki, timeout_seconds: float = 0) -> Iterator[None]:
    """Hold the writer's lock, or raise `Conflict`. Readers never take it."""
    directory = get_vector_directory(wiki)
    busy = Conflict("Another agentx command is embedding this wiki.", "Let it finish.")
    try:
        directory.mkdir(mode=0o700, parents=True, exist_ok=True)
        with lock_file(directory / "writer.lock", timeout_seconds, busy):
            yield
    except OSError as error:
        raise unwritable(directory, error) from None
