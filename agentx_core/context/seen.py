"""What a conversation already has, as a hash of each item's text, so that it is not given twice."""

import hashlib
import json
import os
import time
from collections.abc import Iterable
from contextlib import suppress

from agentx_core.context.block import Item
from agentx_core.context.given import sessions_dir
from agentx_core.workspace import Workspace

_KEPT_SECONDS = 30 * 86_400


class Seen:
    """Lines are only ever appended, so hooks that run at the same time lose nothing."""

    def __init__(self, workspace: Workspace, agent: str, conversation: str | None, *, fresh: bool) -> None:
        """With no conversation, nothing is remembered. A fresh one has lost all that it was given."""
        self._workspace = workspace
        self._path = sessions_dir(workspace) / f"{_hash(agent, conversation)}.seen" if conversation else None
        self._fresh = fresh
        self.is_restarted = bool(fresh and self._path and os.path.exists(self._path))
        """It was under way before, so it may be carrying on from a summary."""
        self._hashes: dict[str, str] = {}
        if self._path and not fresh:
            with suppress(OSError):
                for line in self._path.read_bytes().splitlines():
                    with suppress(ValueError, TypeError, RecursionError):
                        self._hashes.update(json.loads(line))

    def __len__(self) -> int:
        return len(self._hashes)

    def __contains__(self, id: str) -> bool:
        """Whether it was given in any form."""
        return id in self._hashes

    def has(self, item: Item) -> bool:
        """Whether it was given as it is now."""
        return self._hashes.get(item.id) == _hash(item.text)

    def add(self, items: Iterable[Item]) -> None:
        hashes = {item.id: _hash(item.text) for item in items}
        if self._path and (hashes or self._fresh):
            self._workspace.make_own_dir(self._path.parent)
            with open(self._path, "wb" if self._fresh else "ab", buffering=0) as file:
                file.write(f"\n{json.dumps(hashes)}\n".encode())


def forget_old_sessions(workspace: Workspace) -> None:
    """One that is resumed after this is given its context again."""
    for path in sessions_dir(workspace).glob("*.seen"):
        with suppress(OSError):
            if time.time() - os.path.getmtime(path) > _KEPT_SECONDS:
                path.unlink()


def _hash(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode(errors="backslashreplace")).hexdigest()[:24]
