"""Reading an agent's notes, and finding one by its name."""

import hashlib
import os
import re
import unicodedata
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from agentx_core.errors import AgentxError, UsageError
from agentx_core.files import decode
from agentx_core.memory.notes import NOTE_TYPES, Note, parse_note
from agentx_core.memory.places import all_shelves, shelf_of
from agentx_core.memory.shelves import Shelf, note_names, slug
from agentx_core.secrets import HOLDS_SECRET, contains_secret, mask
from agentx_core.text import one_line, timestamp
from agentx_core.wiki.reading import UnreadablePage, read_page_text
from agentx_models.memory import NoteRecord, NoteVersion

if TYPE_CHECKING:
    from agentx_core.wiki.folder import Wiki

VERSIONS = "_versions"

_SEPARATORS = re.compile(r"[-_ ]+")


class NoSuchNote(AgentxError):
    pass


class NoteFile(NamedTuple):
    """A note or one of its versions, not yet screened for secrets."""

    path: Path
    data: bytes
    text: str
    note: Note
    record: NoteRecord


def list_notes(wiki: "Wiki", agent: str, skipped: list[str] | None = None) -> list[NoteRecord]:
    """By type, then name. A sentence on each file that is left out is added to `skipped`."""
    records = []
    for file in files_on(shelf_of(wiki, agent), skipped):
        if not contains_secret(file.text):
            records.append(file.record)
        elif skipped is not None:
            skipped.append(f"{mask(file.path.name)} is left out: it {HOLDS_SECRET}.")
    return in_order(records)


def agents_with_notes(wiki: "Wiki") -> list[str]:
    return sorted(agent for agent, shelf in all_shelves(wiki).items() if any(files_on(shelf)))


def get_note(wiki: "Wiki", agent: str, name: str, type: str | None = None) -> NoteRecord:
    """Of several notes with this name, the first by type, unless `type` is given."""
    shelf = shelf_of(wiki, agent)
    file = next(filter(None, (current(shelf, each) for each in files_named(shelf, name, type))), None)
    if file is None:
        skipped: list[str] = []
        list_notes(wiki, agent, skipped)
        if reason := _left_out(name, skipped):
            raise NoSuchNote(reason, "Mend that file, or move it away.")
        raise no_such_note(agent, name)
    if contains_secret(file.text):
        raise NoSuchNote(f"That note is not shown: it {HOLDS_SECRET}.", "Write it again without the value.")
    return file.record


def note_versions(wiki: "Wiki", agent: str, name: str, type: str | None = None) -> list[NoteVersion]:
    """Newest first. A deleted note still has its versions."""
    shelf = shelf_of(wiki, agent)
    files = [version for each in files_named(shelf, name, type) for version in versions_of(shelf, each)]
    files.sort(key=lambda file: file.path.stem, reverse=True)
    return [NoteVersion(id=file.path.stem, record=screened(file).record) for file in files]


def twin_warning(wiki: "Wiki", agent: str, saved: NoteRecord) -> str | None:
    """Names that are spelt differently are different notes, which the writer may not have meant."""
    skipped: list[str] = []
    for other in list_notes(wiki, agent, skipped):
        if other.file != saved.file and _loosely(other.name) == _loosely(saved.name):
            return f'The {other.type} note "{other.name}" is a separate one. Remove one if they are the same.'
    return _left_out(saved.name, skipped)


def _left_out(name: str, skipped: list[str]) -> str | None:
    """Why the file that would hold this note is not read."""
    return next((reason for reason in skipped if f"_{slug(name)}.md " in reason), None)


def no_such_note(agent: str, name: str) -> NoSuchNote:
    return NoSuchNote(f'{agent} has no note named "{one_line(mask(name), 80)}".', "List its notes.")


def in_order(records: list[NoteRecord]) -> list[NoteRecord]:
    return sorted(records, key=lambda record: (_rank(record.type), record.name, record.file))


def files_on(shelf: Shelf, skipped: list[str] | None = None) -> Iterator[NoteFile]:
    for name in note_names(shelf.folder):
        try:
            file = read_file(shelf.folder / name, name)
        except UnreadablePage as error:
            if skipped is not None and not shelf.contested:
                skipped.append(f"{name} is left out: it {error.reason}.")
            continue
        if shelf.holds(file.note):
            yield file


def current(shelf: Shelf, file_name: str) -> NoteFile | None:
    return _held(shelf, shelf.folder / file_name, file_name)


def versions_dir(shelf: Shelf, file_name: str) -> Path:
    return shelf.folder / VERSIONS / file_name[:-3]


def version_paths(shelf: Shelf, file_name: str) -> list[Path]:
    """Newest first."""
    folder = versions_dir(shelf, file_name)
    return sorted((folder / name for name in note_names(folder)), key=lambda path: path.stem, reverse=True)


def versions_of(shelf: Shelf, file_name: str) -> Iterator[NoteFile]:
    return filter(None, (_held(shelf, path, file_name) for path in version_paths(shelf, file_name)))


def files_named(shelf: Shelf, name: str, type: str | None = None, *, exact: bool = False) -> list[str]:
    """The files, present or deleted, of the notes with this name, by type.

    Unless `exact`, a name that no note ever had finds one that differs only in case, `-`, `_` and spaces.
    """
    check_type(type)
    records = [file.record for file in files_on(shelf)]
    present = {record.file for record in records}
    for file_name in _once_kept(shelf):
        if file_name not in present and (last := next(versions_of(shelf, file_name), None)):
            records.append(last.record)
    records = in_order([record for record in records if type in (None, record.type)])
    found = [record for record in records if same_name(record.name) == same_name(name)]
    if not found and not exact:
        found = [record for record in records if _loosely(record.name) == _loosely(name)]
        found = found if len({record.name for record in found}) == 1 else []
    return [record.file for record in found]


def check_type(type: str | None) -> None:
    if type is not None and type not in NOTE_TYPES:
        raise UsageError(f'"{one_line(type, 40)}" is not a type of note.', f"Use {', '.join(NOTE_TYPES)}.")


def same_name(name: str) -> str:
    return unicodedata.normalize("NFC", one_line(name))


def read_file(path: Path, file_name: str) -> NoteFile:
    read_page_text(os.fspath(path), file_name)  # Refuses links, pipes, binary files and huge ones.
    try:
        # The text and the etag must come from one read.
        data = path.read_bytes()
        return _parsed(path, file_name, data, decode(data).lstrip("\ufeff"), path.stat().st_mtime)
    except OSError as error:
        raise UnreadablePage(file_name, f"cannot be read: {error.strerror}") from None


def screened(file: NoteFile) -> NoteFile:
    """The file with its secrets masked."""
    if (text := mask(file.text)) == file.text:
        return file
    return _parsed(file.path, file.record.file, text.encode(errors="replace"), text, 0)


def _parsed(path: Path, file_name: str, data: bytes, text: str, modified: float) -> NoteFile:
    note = parse_note(text, file_name)
    updated = note.header.text("updated", "created") or timestamp(datetime.fromtimestamp(modified, UTC))
    record = NoteRecord(
        name=note.name,
        type=note.type or "untyped",
        description=note.description,
        body="\n".join(note.lines[note.body_start - 1 :]).strip("\n").rstrip(),
        created_at=note.header.text("created") or updated,
        updated_at=updated,
        author=note.author,
        task_id=note.header.text("task"),
        source=note.source,
        checked=note.checked,
        etag=hashlib.sha256(data).hexdigest()[:16],
        file=file_name,
    )
    return NoteFile(path, data, text, note, record)


def _held(shelf: Shelf, path: Path, file_name: str) -> NoteFile | None:
    try:
        file = read_file(path, file_name)
    except UnreadablePage:
        return None
    return file if shelf.holds(file.note) else None


def _once_kept(shelf: Shelf) -> list[str]:
    try:
        return [f"{stem}.md" for stem in os.listdir(shelf.folder / VERSIONS)]
    except OSError:
        return []


def _loosely(name: str) -> str:
    return _SEPARATORS.sub("_", same_name(name).lower())


def _rank(type: str) -> int:
    return NOTE_TYPES.index(type) if type in NOTE_TYPES else len(NOTE_TYPES)
