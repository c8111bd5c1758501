"""`_absorbed.json`, AgentX's record of the entries that are done with, and our `_unfinished.json` beside it.

AgentX also counts an entry as done once any page cites it. That would lose what a run had still to write
when it was killed between two pages. So an entry is marked unfinished before the first of its pages.
"""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from agentx_core.files import update
from agentx_core.text import timestamp
from agentx_core.wiki.documents import misshapen, parsed, read_bytes, serialised
from agentx_core.wiki.folder import Wiki
from agentx_core.wiki.stores import agent_store
from agentx_core.wiki.versions import store_folder

Records = dict[str, dict[str, Any]]

_LEDGER = "_absorbed.json"
_UNFINISHED = "_unfinished.json"


def agent_dir(wiki: Wiki, agent: str) -> Path:
    return store_folder(wiki, agent_store(agent)).parent


def ledger_files(wiki: Wiki, agent: str) -> list[Path]:
    return [agent_dir(wiki, agent) / name for name in (_LEDGER, _UNFINISHED)]


def read_ledger(wiki: Wiki, agent: str) -> Records:
    return _read(agent_dir(wiki, agent) / _LEDGER)


def read_unfinished(wiki: Wiki, agent: str) -> set[str]:
    return set(_read(agent_dir(wiki, agent) / _UNFINISHED))


def begin(wiki: Wiki, agent: str, ids: Iterable[str]) -> None:
    """Keep the entries pending, whatever cites them, until they are settled."""
    marks = {id: {"at": timestamp()} for id in ids}
    _change(wiki, agent, _UNFINISHED, lambda records: marks | records)


def settle(wiki: Wiki, agent: str, cited: Mapping[str, bool], reason: str | None = None) -> None:
    """Record the entries as done with. `reason` says why those that no page cites gave none."""

    def recorded(records: Records) -> Records:
        for id, is_cited in cited.items():
            record = {key: value for key, value in records.get(id, {}).items() if key != "reason"}
            record |= {"at": timestamp(), "cited": is_cited or record.get("cited") is True}
            records[id] = record | ({"reason": reason} if reason and not record["cited"] else {})
        return records

    if cited:
        _change(wiki, agent, _LEDGER, recorded)
        if read_unfinished(wiki, agent) & cited.keys():
            _change(wiki, agent, _UNFINISHED, lambda records: _without(records, cited))


def reopen(wiki: Wiki, agent: str, ids: list[str]) -> None:
    """Make the entries pending again."""
    read_ledger(wiki, agent)  # A damaged one stops this before anything is marked.
    begin(wiki, agent, ids)
    _change(wiki, agent, _LEDGER, lambda records: _without(records, ids))


def _without(records: Records, ids: Iterable[str]) -> Records:
    gone = set(ids)
    return {id: record for id, record in records.items() if id not in gone}


def _read(path: Path) -> Records:
    records: Records = _document(path, read_bytes(path))["entries"]
    return records


def _change(wiki: Wiki, agent: str, name: str, change: Callable[[Records], Records]) -> None:
    path = agent_dir(wiki, agent) / name

    def changed(before: bytes | None) -> bytes:
        document = _document(path, before)
        return serialised(document | {"entries": change(document["entries"])})

    wiki.make_home()
    update(path, changed)


def _document(path: Path, data: bytes | None) -> dict[str, Any]:
    document = {"entries": {}} if data is None else parsed(path, data)
    records = document.get("entries") if isinstance(document, dict) else None
    if not isinstance(records, dict) or not all(isinstance(record, dict) for record in records.values()):
        raise misshapen(path, "a record of entries")
    return dict(document)
