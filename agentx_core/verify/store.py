"""The repairs on disk: a file each, in the wiki's state folder, where AgentX does not look."""

import hashlib
import os
import re
from collections.abc import Container, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from agentx_core.errors import AgentxError
from agentx_core.files import locked, read_text, unreadable, unwritable, write_atomic
from agentx_core.text import one_line
from agentx_core.wiki.documents import serialised
from agentx_core.wiki.folder import Wiki
from agentx_models.verify import Repair

_ID = re.compile(r"r-[0-9a-f]{10}")
_MAX_BYTES = 20_000_000


def folder_of(wiki: Wiki) -> Path:
    return wiki.state_dir / "repairs"


def stored_ids(wiki: Wiki) -> list[str]:
    try:
        names = os.listdir(folder_of(wiki))
    except FileNotFoundError:
        return []
    except OSError as error:
        raise unreadable(folder_of(wiki), error) from None
    return sorted(name[:-5] for name in names if name.endswith(".json") and _ID.fullmatch(name[:-5]))


def is_stored(wiki: Wiki, id: str) -> bool:
    return bool(_ID.fullmatch(id)) and os.path.lexists(folder_of(wiki) / f"{id}.json")


def read_repairs(wiki: Wiki, damaged: list[str] | None = None) -> list[Repair]:
    """Oldest first. A file that does not parse is left as it is, and told of through `damaged`."""
    repairs = []
    for id in stored_ids(wiki):
        try:
            repairs.append(read_repair(wiki, id))
        except AgentxError as error:
            if damaged is not None:
                damaged.append(str(error))
    return sorted(repairs, key=lambda repair: (repair.created_at, repair.key, repair.line))


def read_repair(wiki: Wiki, id: str) -> Repair:
    file = folder_of(wiki) / f"{id}.json"
    if not is_stored(wiki, id):
        raise AgentxError(f'There is no repair "{one_line(id, 60)}".', "See `agentx approvals list`.")
    try:
        repair = Repair.model_validate_json(read_text(file, _MAX_BYTES))
    except ValueError:
        repair = None
    if not (repair and repair.id == id and repair.before and repair.basis):
        raise AgentxError(f"{file} is damaged.", "Delete it, and run `agentx wiki verify --propose` again.")
    return repair


def write_repair(wiki: Wiki, repair: Repair) -> None:
    """Call it while `holding` the repair. The file may quote a private page, so only its owner reads it."""
    try:
        wiki.workspace.make_own_dir(folder_of(wiki))
    except OSError as error:
        raise unwritable(folder_of(wiki), error) from None
    write_atomic(folder_of(wiki) / f"{repair.id}.json", serialised(repair.to_json()), mode=0o600)


@contextmanager
def holding(wiki: Wiki) -> Iterator[None]:
    """Held for one change to one repair. An approval may wait 12 s within it for its page."""
    with locked(folder_of(wiki), timeout=30):
        yield


def new_id(identity: object, taken: Container[str]) -> str:
    """The same in two runs that found the same thing at once, so that only one of them proposes it."""
    ids = (f"r-{hashlib.sha256(repr((identity, n)).encode()).hexdigest()[:10]}" for n in count())
    return next(id for id in ids if id not in taken)
