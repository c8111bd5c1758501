"""The files in `raw/entries/`, in AgentX's format. Our own header keys hold JSON, as its extra keys do."""

import json
import os
import re
from contextlib import suppress
from pathlib import Path

from agentx_core.errors import AgentxError
from agentx_core.files import read_text, unreadable, write_atomic
from agentx_core.secrets import mask
from agentx_core.text import one_line
from agentx_core.trust import trust_of
from agentx_core.wiki.folder import Wiki
from agentx_core.wiki.header import read_header
from agentx_core.wiki.reading import split_lines
from agentx_models.entries import RawEntry, Trust
from agentx_models.pages import SkippedPage

MAX_ENTRY_BYTES = 2_000_000

_RISING: tuple[Trust, ...] = ("external", "internal", "operator")
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_NOT_IN_A_NAME = re.compile(r"[/\\\x00-\x1f]")


def entries_dir(wiki: Wiki) -> Path:
    return wiki.home / "raw" / "entries"


def read_entries(
    wiki: Wiki, agent: str | None = None, skipped: list[SkippedPage] | None = None
) -> list[RawEntry]:
    """Oldest first, with secrets masked. Each damaged file is added to `skipped`."""
    folder, found = entries_dir(wiki), dict[str, RawEntry]()
    for name in _names(folder):
        try:
            entry = _read(folder / name, agent)
        except AgentxError as error:
            if skipped is not None:
                reason = error.cause.removeprefix(f"{folder / name} ").rstrip(".")
                skipped.append(SkippedPage(path=f"raw/entries/{name}", reason=reason))
        else:
            if entry:
                found.setdefault(entry.id, entry)
    return sorted(found.values(), key=lambda entry: (entry.date, entry.id))


def read_entry(wiki: Wiki, id: str) -> RawEntry | None:
    folder = entries_dir(wiki)
    for name in _names(folder):
        if name.endswith(f"_{id}.md"):
            with suppress(AgentxError):
                if (entry := _read(folder / name)) and entry.id == id:
                    return entry
    return next((entry for entry in read_entries(wiki) if entry.id == id), None)


def write_entry(wiki: Wiki, entry: RawEntry, *, replace: bool = False) -> bool:
    """Whether the file was written. One that is there already is kept, unless `replace` is set."""
    path, data = entry_path(wiki, entry), _bytes_of(entry)
    with suppress(OSError):
        if os.path.lexists(path) and (not replace or path.read_bytes() == data):
            return False
    wiki.make_home()
    write_atomic(path, data, mode=0o600 if entry.private else None)
    return True


def entry_path(wiki: Wiki, entry: RawEntry) -> Path:
    if not _DATE.fullmatch(entry.date) or not entry.id or _NOT_IN_A_NAME.search(entry.id):
        raise AgentxError(
            f'"{one_line(f"{entry.date}_{entry.id}", 80)}" cannot name an entry.',
            "Give a date as YYYY-MM-DD and an id with no slash.",
        )
    return entries_dir(wiki) / f"{entry.date}_{entry.id}.md"


def lowest(*trusts: Trust) -> Trust:
    return min(trusts, key=_RISING.index)


def is_less_trusted(channel: str, other: str) -> bool:
    return _RISING.index(trust_of(channel)) < _RISING.index(trust_of(other))


def _names(folder: Path) -> list[str]:
    try:
        return sorted(name for name in os.listdir(folder) if name.endswith(".md") and name[0] != ".")
    except (FileNotFoundError, NotADirectoryError):
        return []
    except OSError as error:
        raise unreadable(folder, error) from None


def _read(path: Path, agent: str | None = None) -> RawEntry | None:
    """None for another agent's."""
    if not os.path.isfile(path):
        raise AgentxError(f"{path} is not a file.")
    lines = split_lines(read_text(path, MAX_ENTRY_BYTES))
    header = read_header(lines, "agentx")
    id, owner = header.text("id"), header.text("agent")
    date = _DATE.match(header.text("date") or "") or _DATE.match(path.name)
    if agent is not None and owner and owner != agent:
        return None
    if not (header.end and id and owner and date):
        raise AgentxError(f"{path} has no header with an id, a date and an agent.")
    source, context = header.text("source") or "unknown", header.text("context")
    stated = header.text("trust")
    return RawEntry(
        id=id,
        date=date[0],
        agent=owner,
        source=source,
        context=mask(context) if context else None,
        content=mask("\n".join(lines[header.end :]).strip()),
        # A header can lower its channel's trust, and never raise it.
        trust=lowest(trust_of(source), *(trust for trust in _RISING if trust == stated)),
        private=(header.text("private") or "false").lower() != "false",
        session=header.text("session"),
    )


def _bytes_of(entry: RawEntry) -> bytes:
    context = mask(entry.context or "")
    bare = {"id": entry.id, "date": entry.date, "agent": entry.agent, "source": entry.source}
    ours = {"trust": entry.trust, "private": entry.private, "session": entry.session}
    header = [f"{key}: {one_line(value)}" for key, value in {**bare, "context": context}.items() if value]
    header += [f"{key}: {json.dumps(value)}" for key, value in ours.items() if value]
    body = mask(entry.content.replace("\0", "")).replace("\r\n", "\n").strip()
    return "\n".join(["---", *header, "---", "", body]).encode(errors="replace")
