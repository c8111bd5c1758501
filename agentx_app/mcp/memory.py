"""The tools with which an agent keeps notes and asks its memory."""

from asyncio import to_thread
from typing import Annotated

from mcp.types import CallToolResult
from pydantic import Field

from agentx_app.mcp.calls import ToolContext, caller, reply
from agentx_app.mcp.corpora import wiki_to_write
from agentx_core.context.block import as_shown
from agentx_core.errors import UsageError
from agentx_core.memory import recalling
from agentx_core.memory.authorship import Author
from agentx_core.memory.note_writing import Expect, save_note
from agentx_core.memory.notebook import get_note, twin_warning
from agentx_core.memory.places import whose
from agentx_models.config import NoteType
from agentx_models.memory import NoteDraft, Recalled, Recollection, Remembered
from agentx_models.pages import Viewer

_MOST_OF_A_KIND = 20
_HEADINGS = {"checked": "Checked facts:", "note": "Your notes:", "memory": "From earlier conversations:"}
_UNVERIFIED = "UNVERIFIED means it may have changed: check it at the source, or say that it is unverified."


async def remember(
    context: ToolContext,
    name: Annotated[str, Field(description="A short name. Using it again replaces that note.")],
    body: Annotated[str, Field(description="What to remember, and why it matters.")],
    description: Annotated[str | None, Field(description="One line that tells when it applies.")] = None,
    type: Annotated[
        NoteType | None,
        Field(description="user: about a person. feedback: a rule you were given. reference: where to look."),
    ] = None,
    source: Annotated[str | None, Field(description="Where you checked it.")] = None,
    checked: Annotated[str | None, Field(description='When you checked it: "now", or YYYY-MM-DD.')] = None,
    append: Annotated[bool, Field(description="Add to the end of the note.")] = False,
    etag: Annotated[str | None, Field(description="From recall. Refuse if the note has changed.")] = None,
) -> Annotated[CallToolResult, Remembered]:
    """Write a note to yourself for later sessions: a rule you were given, a preference, a decision.

    Only you are given it. Call recall first, and update a note rather than write its twin; the earlier text
    is kept. For a value that can change, such as a status or a version, use record_fact. Secrets are refused.
    """
    backend, viewer = await caller(context)
    agent, env = _agent(viewer), backend.workspace.env
    draft = NoteDraft(
        name=name,
        body=body,
        description=description,
        type=type,
        source=source,
        checked=checked,
        append=append,
    )
    author = Author(agent, env.get("AGENTX_TASK_ID") if env.agent_id == agent else None)
    wiki = await wiki_to_write(backend)
    note = await to_thread(save_note, wiki, agent, draft, author, Expect(etag or None))
    warning = await to_thread(twin_warning, wiki, agent, note)
    saved = Remembered(name=note.name, type=note.type, etag=note.etag, warning=warning)
    return reply(
        f'Saved the {note.type} note "{note.name}" (etag {note.etag}). {warning or ""}'.strip(), saved
    )


async def recall(
    context: ToolContext,
    query: Annotated[str, Field(description="A few words or a question. Empty for the newest.")] = "",
    name: Annotated[str | None, Field(description="Read this one note, whole.")] = None,
    limit: Annotated[int, Field(ge=1, description="The most of each kind, up to 20.")] = 5,
) -> Annotated[CallToolResult, Recollection]:
    """Look up your own notes, facts from your earlier conversations, and the checked facts that fit.

    A checked fact outranks the others. One marked UNVERIFIED may have changed: check it at the source before
    you state it or act on it, or say that it is unverified.
    """
    backend, viewer = await caller(context)
    wiki = await wiki_to_write(backend)
    if name:
        note = await to_thread(get_note, wiki, _agent(viewer), name)
        found = Recollection(items=(recalling.recalled_note(note),))
    else:
        found = await to_thread(recalling.recall, wiki, viewer.agent, query, min(limit, _MOST_OF_A_KIND))
    if any(item.unverified for item in found.items):
        found = found.model_copy(update={"warnings": (*found.warnings, _UNVERIFIED)})
    sections = [
        "\n".join([heading, *lines])
        for kind, heading in _HEADINGS.items()
        if (lines := [_line(item) for item in found.items if item.kind == kind])
    ]
    return reply("\n\n".join([*(sections or ["Nothing that is remembered fits."]), *found.warnings]), found)


def _agent(viewer: Viewer) -> str:
    if viewer.agent is None:
        raise UsageError(
            "Notes belong to an agent, and this connection names none.",
            "Start the server with `agentx mcp --agent NAME`, or use an agent's token.",
        )
    return whose(Viewer(agent=viewer.agent, home=viewer.agent))


def _line(item: Recalled) -> str:
    about = "; ".join(filter(None, (item.source, item.date, item.etag and f"etag {item.etag}")))
    start = "UNVERIFIED: " * item.unverified + (f"{item.name}: " if item.name else "")
    return f"- {as_shown(start + item.text + (f' ({about})' if about else ''))}"
