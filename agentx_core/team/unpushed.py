"""What a push would send, without reading and screening again each row that has not changed."""

import json
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from agentx_core.errors import AgentxError
from agentx_core.facts.sameness import digest
from agentx_core.files import locked, write_atomic
from agentx_core.knowledge.blocks import Block, split
from agentx_core.knowledge.folder import OWN, knowledge_dir, text_of
from agentx_core.knowledge.rows import parse_block
from agentx_core.secrets import RULES_VERSION
from agentx_core.team.records import versions_of
from agentx_core.team.sharing import shared
from agentx_core.workspace import Workspace
from agentx_models import __version__
from agentx_models.team import LeftOut

_MADE_BY = f"{__version__} {RULES_VERSION}"
_WAIT_SECONDS = 120
_HELD = "!"


class OwnVersions(NamedTuple):
    versions: dict[str, str]
    held_back: list[LeftOut]


def own_versions(workspace: Workspace) -> OwnVersions:
    """Only for telling: a push screens every fact itself, and never trusts this cache."""
    path, cache = knowledge_dir(workspace) / OWN, workspace.cache_dir() / "team-versions"
    with locked(cache, _WAIT_SECONDS):
        blocks, before = split(text_of(path).removeprefix("\ufeff")), _read(cache)
        now: dict[str, str] = {}
        for block in blocks:
            mark = digest(20, block.text.rstrip("\n"))
            now[mark] = before[mark] if mark in before else _verdicts(block, str(path))
        if now != before:
            body = json.dumps(now)
            with suppress(AgentxError):
                write_atomic(cache, f"{digest(20, _MADE_BY, body)}\n{body}".encode())
    found = OwnVersions({}, [])
    for line in filter(None, "\n".join(now.values()).split("\n")):
        key, _, rest = line.partition(" ")
        if key == _HELD:
            found.held_back.append(LeftOut.model_validate_json(rest))
        else:
            found.versions.setdefault(key, rest)
    return found


def _verdicts(block: Block, name: str) -> str:
    """A line for each fact: its key and version, or why it is held back."""
    rows, held_back = shared(parse_block(block, name, "own"))
    sent = [f"{key} {version}" for key, version in versions_of(rows).items()]
    return "\n".join(sent + [f"{_HELD} {each.model_dump_json()}" for each in held_back])


def _read(cache: Path) -> dict[str, str]:
    """Empty if it is damaged, or was made under other rules."""
    with suppress(OSError, ValueError, RecursionError):
        seal, _, body = cache.read_text(encoding="utf-8").partition("\n")
        if seal == digest(20, _MADE_BY, body):
            return dict(json.loads(body))
    return {}
