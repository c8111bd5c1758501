"""Merging lines into a store's `_summaries.json`, beside other writers."""

import json
import threading
import time
from collections.abc import Iterable
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from agentx_core.errors import AgentxError
from agentx_core.files import update, write_atomic
from agentx_core.text import timestamp
from agentx_core.wiki.documents import read_bytes
from agentx_core.wiki.folder import Wiki
from agentx_core.wiki.locks import agentx_lock
from agentx_core.wiki.summaries import FILE_NAME, parse_summaries, summaries_path
from agentx_core.writable import require_writable
from agentx_models.pages import Summary

# The file is rewritten whole. Once that takes long, it is done for at most a tenth of the run's time.
_QUICK_SECONDS = 0.25
_PAUSE_FACTOR = 9


class SummaryFile:
    """Safe to call from several threads."""

    def __init__(self, wiki: Wiki, store: str) -> None:
        self.warnings: list[str] = []
        self._wiki = wiki
        self._path = summaries_path(wiki, store)
        self._pending: dict[str, Summary | None] = {}
        self._turn = threading.RLock()
        self._next_save = 0.0

    def require_saving(self) -> None:
        """Fail now if `save` would."""
        if (path := self._path) is None:
            return
        _require_regular(path)
        require_writable(path, *[_lock_of(path)] * self._wiki.is_agentx)
        if before := read_bytes(path):
            _require_known_version(path, parse_summaries(before) or {})

    def add(self, lines: dict[str, Summary]) -> None:
        with self._turn:
            self._pending.update(lines)
            if time.monotonic() >= self._next_save:
                self.save()

    def remove(self, paths: Iterable[str]) -> None:
        with self._turn:
            self._pending.update(dict.fromkeys(paths))

    def save(self) -> None:
        with self._turn:
            if not self._pending or (path := self._path) is None:
                return
            _require_regular(path)
            in_agentx = self._wiki.is_agentx
            if not in_agentx:
                self._wiki.workspace.make_state_dir()
            with agentx_lock(_lock_of(path)) if in_agentx else nullcontext():
                started = time.monotonic()
                update(path, lambda before: self._merged(path, before))
            self._pending.clear()
            if (took := time.monotonic() - started) > _QUICK_SECONDS:
                self._next_save = time.monotonic() + took * _PAUSE_FACTOR

    def _merged(self, path: Path, before: bytes | None) -> bytes:
        document = parse_summaries(before) if before else None
        if before and document is None:
            kept = path.with_name(f"{FILE_NAME}.damaged-{timestamp().replace(':', '-').replace('.', '-')}")
            write_atomic(kept, before)
            self.warnings.append(f"{path} could not be parsed. It is kept as {kept.name}.")
        document = document or {"version": 1, "summaries": {}}
        _require_known_version(path, document)
        lines = document["summaries"]
        for page, line in self._pending.items():
            if line is None:
                lines.pop(page, None)
            else:
                lines[page] = line.model_dump(exclude_defaults=True)
        document["summaries"] = dict(sorted(lines.items()))
        return json.dumps(document, indent=1, ensure_ascii=False).encode(errors="backslashreplace")


def _lock_of(path: Path) -> Path:
    return path.parent / "_locks" / f"{FILE_NAME}.lock"


def _require_regular(path: Path) -> None:
    if path.is_symlink() or (path.exists() and not path.is_file()):
        raise AgentxError(f"{path} is not a regular file.", "Move it away.")


def _require_known_version(path: Path, document: dict[str, Any]) -> None:
    if document.get("version", 1) != 1:
        raise AgentxError(f"{path} was written by a newer release.", "Upgrade agentx-wiki.")
