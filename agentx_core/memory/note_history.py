"""Keeping the last versions of a note."""

from contextlib import suppress
from datetime import UTC, datetime, timedelta

from agentx_core.files import write_atomic
from agentx_core.memory import notebook
from agentx_core.memory.notebook import NoteFile
from agentx_core.memory.shelves import Shelf
from agentx_core.memory.times import as_file_name
from agentx_core.text import timestamp

KEPT_VERSIONS = 20


def keep_version(shelf: Shelf, file: NoteFile) -> str:
    """A secret that was typed into the note by hand is masked, so that replacing the note removes it."""
    data, file_name = notebook.screened(file).data, file.record.file
    newest = next(notebook.versions_of(shelf, file_name), None)
    if newest and newest.data == data:  # Kept by a write that did not end.
        return newest.path.stem
    id = as_file_name(timestamp())
    if newest and id <= newest.path.stem:
        with suppress(ValueError):
            last = datetime.strptime(newest.path.stem[:24], "%Y-%m-%dT%H-%M-%S-%fZ").replace(tzinfo=UTC)
            id = as_file_name(timestamp(last + timedelta(milliseconds=1)))
    write_atomic(notebook.versions_dir(shelf, file_name) / f"{id}.md", data)
    return id


def prune_versions(shelf: Shelf, file_name: str) -> None:
    for path in notebook.version_paths(shelf, file_name)[KEPT_VERSIONS:]:
        with suppress(OSError):
            path.unlink()
