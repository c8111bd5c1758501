"""Saving, deleting and restoring notes. What is replaced is kept as a version first."""

import hashlib
import os
import re
from itertools import count
from typing import NamedTuple

from agentx_core.errors import AgentxError, Conflict, UsageError
from agentx_core.files import update
from agentx_core.memory import notebook
from agentx_core.memory.authorship import Author
from agentx_core.memory.note_drafts import MAX_BODY_CHARS, refuse_long, refuse_reserved, tidied
from agentx_core.memory.note_format import note_text
from agentx_core.memory.note_history import keep_version, prune_versions
from agentx_core.memory.note_index import changing
from agentx_core.memory.notebook import NoSuchNote, NoteFile
from agentx_core.memory.notes import Note
from agentx_core.memory.shelves import Shelf, slug
from agentx_core.secrets import mask, refuse_secret
from agentx_core.text import one_line, timestamp
from agentx_core.wiki.folder import Wiki
from agentx_models.memory import NoteDraft, NoteRecord

_MAX_SLUG_CHARS = 100
_ETAG = re.compile(r'(?:W/)?"?([^",\s]+)"?')


class Expect(NamedTuple):
    """What the writer believes is stored, as HTTP's `If-Match` and `If-None-Match` say it."""

    match: str | None = None
    none_match: str | None = None


_ANYTHING = Expect()


class NoteChanged(Conflict):
    def __init__(self, cause: str, next_step: str, current_etag: str | None) -> None:
        super().__init__(cause, next_step)
        self.current_etag = current_etag


def save_note(
    wiki: Wiki, agent: str, draft: NoteDraft, author: Author, expect: Expect = _ANYTHING
) -> NoteRecord:
    draft = tidied(draft)
    with changing(wiki, agent) as shelf:
        # An etag says which note is meant, so its name may be spelt another way.
        file_name = _only_file(shelf, draft.name, draft.type, exact=expect.match in (None, "*"))
        now = notebook.current(shelf, file_name) if file_name else None
        _check(expect, now)
        old = now.record if now else None
        body = draft.body if draft.body is not None else "" if old is None or draft.append else old.body
        if not body.strip():
            raise UsageError("The note has no text.", "Give it a body.")
        if draft.append and old and old.body:
            body = f"{old.body}\n\n{body}"
            refuse_long("body", body, MAX_BODY_CHARS)
        type = draft.type or _type_of(shelf, file_name)
        values = {
            "name": old.name if old else draft.name,
            "description": draft.description or _description(old, body),
            "type": type,
            "created": old.created_at if old else None,
        }
        values |= {
            key: v for key, v in (("source", draft.source), ("checked", draft.checked)) if v is not None
        }
        file_name = file_name or _free_name(shelf, type, draft.name)
        return _store(shelf, file_name, now, _text(shelf, values, author, body, now.note if now else None))


def remove_note(
    wiki: Wiki, agent: str, name: str, type: str | None = None, expect: Expect = _ANYTHING
) -> str:
    """Returns the id of the version that it can be restored from."""
    with changing(wiki, agent) as shelf:
        file_name = _only_file(shelf, name, type)
        now = notebook.current(shelf, file_name) if file_name else None
        _check(expect, now)
        if now is None:
            raise notebook.no_such_note(agent, name)
        refuse_reserved(now.record.name)
        version = keep_version(shelf, now)
        try:
            now.path.unlink()
        except OSError as error:
            raise AgentxError(
                f"{now.path} cannot be deleted: {error.strerror}.", "Check its rights."
            ) from None
        prune_versions(shelf, now.record.file)
        return version


def restore_note(
    wiki: Wiki,
    agent: str,
    name: str,
    version: str | None,
    author: Author,
    type: str | None = None,
    expect: Expect = _ANYTHING,
) -> NoteRecord:
    """With no `version`, the newest."""
    with changing(wiki, agent) as shelf:
        if version is None:
            version = next((each.id for each in notebook.note_versions(wiki, agent, name, type)), "")
        files = notebook.files_named(shelf, name, type)
        versions = (each for file_name in files for each in notebook.versions_of(shelf, file_name))
        if (found := next((each for each in versions if each.path.stem == version), None)) is None:
            raise NoSuchNote(
                "The note has no such version.", "List the versions again, and copy the id exactly."
            )
        found = notebook.screened(found)
        old, now = found.record, notebook.current(shelf, found.record.file)
        refuse_reserved(old.name)
        _check(expect, now)
        values = {"name": old.name, "description": old.description, "type": found.note.type}
        text = _text(shelf, {**values, "created": old.created_at}, author, old.body, found.note)
        return _store(shelf, old.file, now, text)


def _only_file(shelf: Shelf, name: str, type: str | None, *, exact: bool = False) -> str | None:
    files = notebook.files_named(shelf, name, type, exact=exact)
    present = [each for each in files if notebook.current(shelf, each)]
    if len(present) > 1 and type is None:
        raise UsageError(f"Several notes have that name: {', '.join(present)}.", "Give the type too.")
    return next(iter(present or files), None)


def _type_of(shelf: Shelf, file_name: str | None) -> str:
    if file_name is None:
        return "project"
    file = notebook.current(shelf, file_name) or next(notebook.versions_of(shelf, file_name))
    return file.note.type or file.note.header.text("type") or "project"


def _description(old: NoteRecord | None, body: str) -> str:
    """The earlier one, unless that was only the first line of the earlier text."""

    def first_line(text: str) -> str:
        return one_line(text.strip().partition("\n")[0].lstrip("# "), 150)

    return old.description if old and old.description != first_line(old.body) else first_line(body)


def _free_name(shelf: Shelf, type: str, name: str) -> str:
    """AgentX's name for the file, unless another note has or had it."""
    plain = slug(name)[:_MAX_SLUG_CHARS].rstrip("_")
    for attempt in count(0 if plain else 1):
        digest = hashlib.sha256(f"{shelf.agent}\0{name}\0{attempt}".encode()).hexdigest()[:8]
        file_name = "_".join(filter(None, (type, plain, digest if attempt else ""))) + ".md"
        if not os.path.lexists(shelf.folder / file_name) and not notebook.version_paths(shelf, file_name):
            break
    return file_name


def _check(expect: Expect, now: NoteFile | None) -> None:
    etag = now.record.etag if now else None

    def names_it(header: str) -> bool:
        return etag is not None and not {"*", etag}.isdisjoint(_ETAG.findall(header))

    if expect.match is not None and not names_it(expect.match):
        cause = "The note has changed since it was read." if now else "That note does not exist now."
        raise NoteChanged(cause, "Read it again, then repeat your change.", etag)
    if expect.none_match is not None and names_it(expect.none_match):
        raise NoteChanged("A note of that name exists already.", "Read it, or choose another name.", etag)


def _text(
    shelf: Shelf, values: dict[str, str | None], author: Author, body: str, earlier: Note | None
) -> str:
    now = timestamp()
    first = {key: values[key] for key in ("name", "description", "type")}
    times = {"created": values["created"] or now, "updated": now}
    task = one_line(mask(author.task or ""), 200)
    signed = {"author": one_line(author.name), "task": task, "agent": shelf.agent}
    more = {key: values[key] for key in ("source", "checked") if key in values}
    text = note_text(first | times | signed | more, body, earlier)
    refuse_secret(text, "the note")
    return text


def _store(shelf: Shelf, file_name: str, now: NoteFile | None, text: str) -> NoteRecord:
    path = shelf.folder / file_name

    def change(before: bytes | None) -> bytes:
        if before != (now.data if now else None):
            raise Conflict(f"{path} has just changed, or cannot be read as this note.", "Look at it first.")
        if now:
            keep_version(shelf, now)
        return text.encode(errors="replace")

    update(path, change)
    prune_versions(shelf, file_name)
    return notebook.read_file(path, file_name).record
