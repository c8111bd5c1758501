"""`memory/<agent>.jsonl`. A line that we did not change is written back as it was, readable or not."""

import codecs
import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

from agentx_core.errors import AgentxError, Conflict
from agentx_core.files import decode, remove_drafts_of, update
from agentx_core.memory.places import facts_dir, facts_path, prepare
from agentx_core.text import count
from agentx_core.wiki.documents import read_bytes
from agentx_core.wiki.folder import Wiki
from agentx_models.memory import MemoryFact

_WIDE_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)
_TRIES = 3


class Line(NamedTuple):
    data: bytes
    fact: MemoryFact | None
    """None when the line is not a fact of this agent."""

    def with_keys(self, agent: str, **keys: Any) -> "Line":
        """The line with these JSON keys set. One given as None is removed."""
        stored = json.loads(decode(self.data)) | keys
        return line_of({k: v for k, v in stored.items() if v is not None or k not in keys}, agent)


def line_of(stored: dict[str, Any], agent: str) -> Line:
    text = json.dumps(stored, ensure_ascii=False, separators=(",", ":"))
    return _parsed(text.encode(errors="backslashreplace"), agent)


def read_lines(wiki: Wiki, agent: str) -> list[Line]:
    return lines_at(facts_path(wiki, agent), agent)


def lines_at(path: Path, agent: str = "") -> list[Line]:
    """With no `agent`, each fact is of the agent that it names."""
    return _lines_in(read_bytes(path) or b"", agent)


def unreadable(wiki: Wiki, agent: str, lines: list[Line]) -> list[str]:
    """A warning, if any of the lines is not a fact."""
    if not (number := sum(line.fact is None for line in lines)):
        return []
    return [
        f"{facts_path(wiki, agent)} has {count(number, 'line')} that cannot be read as a fact. "
        "Each line must be one JSON object with an id and a content."
    ]


def joined(lines: list[Line]) -> bytes:
    return b"".join(line.data + b"\n" for line in lines)


def change_lines(wiki: Wiki, agent: str, change: Callable[[list[Line]], list[Line]]) -> None:
    """Rewrite the file under its lock. AgentX takes no lock, so `change` runs again if it wrote meanwhile."""
    path = facts_path(wiki, agent)

    def changed(data: bytes | None) -> bytes:
        # A killed writer leaves its copy behind, and with it any secret that is scrubbed later.
        remove_drafts_of(path)
        before = _lines_in(data or b"", agent)
        if (after := change(list(before))) == before:
            return data or b""
        if b"\0" in joined(before[:1]):
            raise AgentxError(f"{path} is binary, or UTF-16 with no byte order mark.", "Save it as UTF-8.")
        return joined(after)

    prepare(wiki)
    for tries_left in reversed(range(_TRIES)):
        try:
            return update(path, changed)
        except Conflict:
            if not tries_left:
                raise
    return None


def agents_with_facts(wiki: Wiki) -> list[str]:
    try:
        names = [name for name in os.listdir(facts_dir(wiki)) if name.endswith(".jsonl")]
    except OSError:
        return []
    agents = set()
    for path in (facts_dir(wiki) / name for name in names):
        named = {unquote(path.stem)}
        if "%%" in path.stem:  # The id was too long for a file name.
            named = {line.fact.agent_id for line in lines_at(path) if line.fact}
        agents |= {agent for agent in named if facts_path(wiki, agent) == path}
    return sorted(agents)


def _lines_in(data: bytes, agent: str) -> list[Line]:
    data = decode(data).encode() if data.startswith(_WIDE_MARKS) else data.removeprefix(codecs.BOM_UTF8)
    return [_parsed(line, agent) for line in data.splitlines() if line.strip()]


def _parsed(data: bytes, agent: str) -> Line:
    try:
        fact = MemoryFact.model_validate(json.loads(decode(data)))
    except (ValueError, RecursionError):
        return Line(data, None)
    if agent and fact.agent_id != agent:
        # Where file names have no case, `Ops` and `ops` share a file.
        if fact.agent_id.casefold() == agent.casefold():
            return Line(data, None)
        fact = fact.model_copy(update={"agent_id": agent})
    return Line(data, fact)
