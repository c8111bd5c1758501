"""A plain text file, which becomes one raw entry as it is."""

import re
import time
from collections import Counter
from pathlib import Path

from agentx_core.capture.conversion import entry_name
from agentx_core.capture.entries import is_less_trusted, read_entry
from agentx_core.capture.keeping import Keeper
from agentx_core.capture.origin import Origin
from agentx_core.capture.values import clean, digest, label
from agentx_core.trust import trust_of
from agentx_models.entries import RawEntry

MAX_NOTE_BYTES = 500_000
NOTE_SUFFIXES = (".md", ".markdown", ".txt", ".text", ".rst")

_JSON_KEY = re.compile(r'"\w+":')


def is_a_piece_of_json(text: str) -> bool:
    line = text.strip()
    return "\n" not in line and line.endswith(("}", "]")) and len(_JSON_KEY.findall(line, 0, 2000)) > 2


def keep_note(keeper: Keeper, origin: Origin, path: Path, text: str) -> None:
    """A copy adds nothing. An edit replaces the entry while that is pending, and is a new one after."""
    ledger, agent, channel = origin.ledger, origin.agent_of(), origin.channel_of("file")
    content = clean(text, MAX_NOTE_BYTES * 2)
    key, place = digest("note", agent, content), ("note at", agent)

    def entry(date: str, id: str) -> RawEntry:
        is_a_clients_own = not {".claude", ".codex"}.isdisjoint(path.parts)
        return RawEntry(
            id=id,
            date=date,
            agent=agent,
            source=channel,
            context=label(path.name),
            content=content,
            trust=trust_of(channel),
            private=is_a_clients_own and origin.workspace.config.wiki.capture.private,
        )

    if not content:
        return
    name, before = ledger.get("note", key), origin.noted(*place)
    holds = ledger.get("note in", name[1]) if name else None
    if holds == key:
        stored = read_entry(keeper.wiki, name[1]) if origin.channel else None
        if not (stored and is_less_trusted(channel, stored.source)):
            origin.note(place, before or name)
            return
    elif before and keeper.is_pending(entry(*before)):
        name = before
    elif name is None or holds:  # Its old entry has since been given other text.
        name = entry_name(agent, digest(key, before) if holds else key, int(time.time() * 1000), dated=False)
    ledger.put(("note", key), name)
    ledger.commit()
    written = int(keeper.write(entry(*name)))
    ledger.put(("note in", name[1]), key)
    origin.note(place, name)
    keeper.commit(Counter(entries=written, notes=written), {agent})
