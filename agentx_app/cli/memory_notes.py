"""`memory add`, `list`, `show`, `remove`, `versions` and `restore`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from agentx_app.cli.options import Cwd, Json, own_wiki_at
from agentx_app.cli.piped import MAX_PIPED_BYTES, piped_text
from agentx_app.cli.terminal import note, print_json, say, warn
from agentx_core.errors import UsageError
from agentx_core.text import count, one_line

if TYPE_CHECKING:
    from agentx_core.wiki.folder import Wiki
    from agentx_models.memory import NoteRecord

Name = Annotated[str, typer.Argument(metavar="NAME", help="The note's name.")]
Whose = Annotated[
    str | None, typer.Option("--agent", help="Whose notes. By default AGENTX_AGENT_ID, or node.defaultAgent.")
]
Type = Annotated[
    str | None, typer.Option("--type", help="The note's type: user, feedback, project or reference.")
]
IfMatch = Annotated[str | None, typer.Option("--if-match", help="Refuse unless the note has this etag.")]


def add(
    name: Name,
    text: Annotated[
        str | None, typer.Argument(metavar="[TEXT]", help="The text, or - to read stdin.")
    ] = None,
    file: Annotated[Path | None, typer.Option("--file", help="Take the text from this file.")] = None,
    type: Type = None,
    description: Annotated[str | None, typer.Option(help="One line. By default the text's first.")] = None,
    source: Annotated[str | None, typer.Option(help="Where it was checked.")] = None,
    checked: Annotated[str | None, typer.Option(help="When it was checked: now, or YYYY-MM-DD.")] = None,
    append: Annotated[bool, typer.Option("--append", help="Add the text to the end of the note.")] = False,
    new: Annotated[bool, typer.Option("--new", help="Refuse if the note exists.")] = False,
    if_match: IfMatch = None,
    agent: Whose = None,
    as_json: Json = False,
    cwd: Cwd = None,
) -> None:
    """Write a note, or change one. What you leave out stays, and the earlier version is kept."""
    from agentx_core.memory.authorship import author_here
    from agentx_core.memory.note_writing import Expect, save_note
    from agentx_core.memory.notebook import twin_warning
    from agentx_models.memory import NoteDraft

    wiki, owner = _notebook(cwd, agent)
    body = _body(text, file)
    draft = NoteDraft(
        name=name,
        body=body,
        type=type,
        description=description,
        source=source,
        checked=checked,
        append=append,
    )
    saved = save_note(wiki, owner, draft, author_here(wiki.workspace), Expect(if_match, "*" if new else None))
    if warning := twin_warning(wiki, owner, saved):
        warn(warning)
    _report(saved, f"Saved {saved.name} ({saved.type}) for {owner}.", as_json)


def list_(agent: Whose = None, type: Type = None, as_json: Json = False, cwd: Cwd = None) -> None:
    """List an agent's notes."""
    from agentx_core.memory.notebook import check_type, list_notes

    check_type(type)
    wiki, owner = _notebook(cwd, agent)
    skipped: list[str] = []
    notes = [each for each in list_notes(wiki, owner, skipped) if type in (None, each.type)]
    warn(*skipped)
    if as_json:
        print_json([each.to_json() for each in notes])
        return
    width = min(max((len(each.name) for each in notes), default=0), 40)
    for each in notes:
        details = f"  {each.type:<9}  {each.updated_at[:10]}  "
        say((each.name.ljust(width), "bold"), (details, "dim"), each.description)
    note(f"{owner}: {count(len(notes), 'note')}")


def show(name: Name, agent: Whose = None, type: Type = None, as_json: Json = False, cwd: Cwd = None) -> None:
    """Print a note, with who wrote it and when."""
    from agentx_core.memory.notebook import get_note

    found = get_note(*_notebook(cwd, agent), name, type)
    if as_json:
        print_json(found.to_json())
        return
    say((found.name, "bold"), f" ({found.type}): {found.description}")
    say((f"Written {found.updated_at} by {_author(found)}; etag {found.etag}", "dim"))
    if found.source or found.checked:
        say((f"Checked {found.checked or 'on an unknown day'}: {found.source or 'no source'}", "dim"))
    say("\n", found.body)


def remove(
    name: Name,
    agent: Whose = None,
    type: Type = None,
    if_match: IfMatch = None,
    as_json: Json = False,
    cwd: Cwd = None,
) -> None:
    """Delete a note. `memory restore` can bring it back."""
    from agentx_core.memory.note_writing import Expect, remove_note

    version = remove_note(*_notebook(cwd, agent), name, type, Expect(if_match))
    if as_json:
        print_json({"ok": True, "version": version})
    else:
        say(f"Removed {one_line(name)}. It is kept as version {version}.")


def versions(
    name: Name, agent: Whose = None, type: Type = None, as_json: Json = False, cwd: Cwd = None
) -> None:
    """List a note's last 20 versions, newest first."""
    from agentx_core.memory.notebook import get_note, note_versions

    wiki, owner = _notebook(cwd, agent)
    found = note_versions(wiki, owner, name, type)
    if not found:
        note(f"{get_note(wiki, owner, name, type).name} has no earlier version.")
    if as_json:
        print_json([each.to_json() for each in found])
        return
    for each in found:
        say((each.id, "bold"), (f"  by {_author(each.record)}  ", "dim"), one_line(each.record.body, 70))


def restore(
    name: Name,
    version: Annotated[
        str | None,
        typer.Argument(metavar="[VERSION]", help="An id from `memory versions`. By default the newest."),
    ] = None,
    agent: Whose = None,
    type: Type = None,
    as_json: Json = False,
    cwd: Cwd = None,
) -> None:
    """Put back an earlier version of a note, or a deleted note. This can be undone the same way."""
    from agentx_core.memory.authorship import author_here
    from agentx_core.memory.note_writing import restore_note

    wiki, owner = _notebook(cwd, agent)
    restored = restore_note(wiki, owner, name, version, author_here(wiki.workspace), type)
    _report(restored, f"Restored {restored.name}: {one_line(restored.body, 70)}", as_json)


def _notebook(cwd: Path | None, agent: str | None) -> "tuple[Wiki, str]":
    from agentx_core.memory.places import whose
    from agentx_core.wiki.access import viewer_for

    wiki = own_wiki_at(cwd)
    viewer = viewer_for(wiki.workspace, agent)
    if viewer.home is None:
        raise UsageError("No agent is named.", "Give --agent, or set node.defaultAgent.")
    return wiki, whose(viewer)


def _body(text: str | None, file: Path | None) -> str | None:
    from agentx_core.files import read_text

    if file is not None:
        if text is not None:
            raise UsageError("Both a text and --file are given.", "Leave one out.")
        return read_text(file, MAX_PIPED_BYTES)
    return piped_text() if text == "-" else text


def _report(record: "NoteRecord", sentence: str, as_json: bool) -> None:
    if as_json:
        print_json(record.to_json())
    else:
        say(sentence)


def _author(record: "NoteRecord") -> str:
    return (record.author or "unverified") + (f" in task {record.task_id}" if record.task_id else "")
