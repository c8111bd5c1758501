"""The conversation turns that `knowledge suggest` has not read yet, in batches of a bounded size."""

import hashlib
import textwrap
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from agentx_core.context.echo import without_context
from agentx_core.files import update
from agentx_core.knowledge.folder import knowledge_dir
from agentx_core.wiki.documents import read_bytes
from agentx_core.workspace import Workspace
from agentx_models.entries import Exchange, RawEntry

BATCH_CHARS = 24_000

_BATCH_TURNS = 30


class Turn(NamedTuple):
    """An entry, or a part of one that is longer than a batch."""

    key: str
    """Differs when the text does, so a turn that grew is read again."""
    exchange: Exchange

    @property
    def size(self) -> int:
        return len(self.exchange.user) + len(self.exchange.reply)


def progress_path(workspace: Workspace) -> Path:
    """A key a line. It grows with every turn, so it is not in `state.toml`, which each prompt reads."""
    return knowledge_dir(workspace) / "suggested.txt"


def unread(workspace: Workspace, entries: Iterable[RawEntry]) -> list[Turn]:
    done = set((read_bytes(progress_path(workspace)) or b"").decode(errors="replace").split())
    return [turn for entry in entries for turn in _turns(entry) if turn.key not in done]


def mark_read(workspace: Workspace, turns: list[Turn]) -> None:
    keys = "".join(f"{turn.key}\n" for turn in turns).encode()
    update(progress_path(workspace), lambda before: (before.rstrip() + b"\n" if before else b"") + keys)


def batches(turns: list[Turn]) -> Iterator[list[Turn]]:
    """A stranger's text never shares a call with trusted text."""
    for external in (False, True):
        batch, size = list[Turn](), 0
        for turn in (turn for turn in turns if (turn.exchange.trust == "external") == external):
            if batch and (size + turn.size > BATCH_CHARS or len(batch) == _BATCH_TURNS):
                yield batch
                batch, size = [], 0
            batch.append(turn)
            size += turn.size
        if batch:
            yield batch


def _turns(entry: RawEntry) -> Iterator[Turn]:
    user, _, reply = without_context(entry.content).removeprefix("User: ").partition("\n\nAgent: ")
    parts = [(user, reply)]
    if len(user) + len(reply) > BATCH_CHARS:
        parts = [*((piece, "") for piece in _pieces(user)), *(("", piece) for piece in _pieces(reply))]
    for user, reply in parts:
        key = hashlib.sha256(f"{entry.id}\0{user}\0{reply}".encode(errors="replace")).hexdigest()[:16]
        exchange = Exchange(
            id=entry.id,
            agent=entry.agent,
            session=entry.session or entry.id,
            channel=entry.source,
            trust=entry.trust,
            private=entry.private,
            at=entry.date,
            user=user,
            reply=reply,
        )
        yield Turn(key, exchange)


def _pieces(text: str) -> list[str]:
    return textwrap.wrap(
        text, BATCH_CHARS, expand_tabs=False, replace_whitespace=False, break_on_hyphens=False
    )
