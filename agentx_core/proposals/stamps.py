"""`_memory-promotions.json`: what became of each note or failure that was offered as a lesson."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from agentx_core.files import update
from agentx_core.text import timestamp
from agentx_core.wiki.documents import misshapen, parsed, read_bytes, serialised
from agentx_core.wiki.folder import Wiki
from agentx_models.proposals import StampRecord

_FILE_NAME = "_memory-promotions.json"
_KEYS = frozenset(StampRecord.model_fields)


def stamps_path(wiki: Wiki) -> Path:
    return wiki.home / _FILE_NAME


def read_stamps(wiki: Wiki) -> list[StampRecord]:
    path = stamps_path(wiki)
    return [StampRecord.model_validate(line) for line in _lines(path, read_bytes(path))]


def record_stamps(wiki: Wiki, records: Iterable[StampRecord]) -> None:
    """A record takes the place of the earlier one for its stamp. Without `at`, it is dated now."""
    path, now = stamps_path(wiki), timestamp()
    new = {record.stamp: {**record.to_json(), "at": record.at or now} for record in records}

    def merged(before: bytes | None) -> bytes:
        lines = _lines(path, before)
        for line in lines:
            if record := new.get(line["stamp"]):
                for key in _KEYS - record.keys():
                    line.pop(key, None)
                line.update(record)
        known = {line["stamp"] for line in lines}
        return serialised([*lines, *(record for stamp, record in new.items() if stamp not in known)])

    if new:
        wiki.make_home()
        update(path, merged)


def _lines(path: Path, data: bytes | None) -> list[dict[str, Any]]:
    lines = [] if data is None else parsed(path, data)
    try:
        if isinstance(lines, list) and all(map(StampRecord.model_validate, lines)):
            return lines
    except ValidationError:
        pass
    raise misshapen(path, "a list of stamps and decisions")
