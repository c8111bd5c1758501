"""Reading one note: a short memory that an agent wrote for itself."""

import re
from datetime import date
from typing import NamedTuple, get_args

from agentx_core.secrets import HOLDS_SECRET, contains_secret
from agentx_core.text import one_line
from agentx_core.wiki.header import Header, read_header
from agentx_core.wiki.reading import UnreadablePage, content_hash, read_page_text, split_lines
from agentx_models.config import NoteType
from agentx_models.pages import Page, PageFile

NOTE_TYPES: tuple[str, ...] = get_args(NoteType)

_DAY = re.compile(r"\d{4}-\d\d-\d\d(?!\d)")


class Note(NamedTuple):
    name: str
    type: str | None
    description: str
    author: str | None
    source: str | None
    checked: str | None
    """The day on which its fact was last checked."""
    problems: tuple[str, ...]
    lines: list[str]
    body_start: int
    header: Header


def read_note(location: str, file_name: str) -> Note:
    """The note in that file. One that holds a secret is refused whole."""
    text = read_page_text(location, file_name)
    if contains_secret(text):
        raise UnreadablePage(file_name, HOLDS_SECRET, "Remove it.")
    return parse_note(text, file_name)


def parse_note(text: str, file_name: str) -> Note:
    lines = split_lines(text)
    header = read_header(lines, "note")
    stem = file_name[:-3]
    prefix, _, rest = stem.partition("_")
    kind = (header.text("type", "metadata.type") or prefix).lower()
    first_line = next((line.lstrip("# ") for line in lines[header.end :] if line.strip()), "")
    written_day = header.text("checked", "metadata.checked")
    problems = [header.problem] if header.problem else []
    if written_day and not day_in(written_day):
        problems.append(f'checked must be a date such as 2026-10-08, not "{one_line(written_day, 40)}"')
    if kind not in NOTE_TYPES:
        problems.append(f"it is never searched, since its type is none of {', '.join(NOTE_TYPES)}")
    return Note(
        name=one_line(header.text("name") or (rest if prefix in NOTE_TYPES and rest else stem)),
        type=kind if kind in NOTE_TYPES else None,
        description=one_line(header.text("description") or first_line, 500),
        author=header.text("author"),
        source=header.text("source", "metadata.source"),
        checked=day_in(written_day),
        problems=tuple(problems),
        lines=lines,
        body_start=header.end + 1,
        header=header,
    )


def note_page(file: PageFile, agent: str) -> Page:
    """The note as a page. It has no names, so no link leads to it."""
    note = read_note(file.location, file.path)
    return Page(
        key=file.key,
        store=file.store,
        path=file.path,
        title=note.name,
        type="note",
        description=note.description or None,
        last_updated=note.checked,
        owner=agent,
        access="private",
        lines=tuple(note.lines),
        body_start=note.body_start,
        content_hash=content_hash(note.name, "\n".join(note.lines[note.body_start - 1 :])),
    )


def day_in(value: str | None) -> str | None:
    match = _DAY.match(value or "")
    try:
        return date.fromisoformat(match[0]).isoformat() if match else None
    except ValueError:
        return None
