"""Learning from files: transcripts, logs, spans, chats and notes."""

import os
from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

from agentx_core.capture.keeping import Keeper
from agentx_core.capture.ledger import open_ledger
from agentx_core.capture.notes import MAX_NOTE_BYTES, NOTE_SUFFIXES, is_a_piece_of_json, keep_note
from agentx_core.capture.origin import Origin, capturing_agent
from agentx_core.capture.readers.base import Reader
from agentx_core.capture.readers.chat import ChatReader
from agentx_core.capture.readers.claude_code import ClaudeCodeReader
from agentx_core.capture.readers.codex import CodexReader
from agentx_core.capture.readers.otlp import OtlpReader
from agentx_core.capture.records import Place, Source
from agentx_core.capture.values import MAX_CALLS, label
from agentx_core.capture.walking import Found, files_in, shown
from agentx_core.errors import AgentxError, is_out_of_room
from agentx_core.memory.inbox import overflow_warnings
from agentx_core.text import count
from agentx_core.wiki.folder import Wiki
from agentx_models.conversations import IngestReport, SkippedFile

_READERS: tuple[type[Reader], ...] = (OtlpReader, CodexReader, ChatReader, ClaudeCodeReader)
_DATA_SUFFIXES = (".json", ".jsonl", ".ndjson", ".zst", ".gz")
_FIRST_RECORDS = 200
_BATCH_BYTES, _BATCH_RECORDS = 1_000_000, 2000
_FORMATS = "Claude Code transcripts, Codex rollouts, OTLP/JSON, chat message lists and plain notes"


class NotOurs(AgentxError):
    """A file of some other kind, which is a failure only if it was named."""


def ingest(
    wiki: Wiki,
    paths: Iterable[Path | str],
    *,
    agent: str | None = None,
    channel: str | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> IngestReport:
    """Capture what is new in these files and folders. One bad file never stops the others."""
    agent = capturing_agent(agent, wiki.workspace.env.agent_id)
    skipped, warnings, read, unchanged = list[SkippedFile](), list[str](), 0, 0
    if not (files := files_in(paths, skipped)):
        return IngestReport(skipped=tuple(skipped))
    with open_ledger(wiki) as ledger:
        keeper, origin = Keeper(wiki, ledger), Origin(wiki.workspace, ledger, agent, channel)
        for done, found in enumerate(files, 1):
            try:
                is_new = _File(found, keeper, origin, warnings).ingest()
                read, unchanged = read + is_new, unchanged + (not is_new)
            except (AgentxError, OSError, RecursionError) as error:
                if is_out_of_room(error):
                    raise
                failed = found.is_named or not isinstance(error, NotOurs)
                skipped.append(SkippedFile(path=shown(found.path), reason=_reason(error), failed=failed))
            if progress:
                progress(done, len(files))
        with ledger.turn():
            sessions = ledger.sessions_touched()
    # First, since only so many warnings are shown.
    warnings[:0] = overflow_warnings(keeper.dropped)
    return IngestReport.model_validate(
        {name: max(number, 0) for name, number in keeper.counts.items()}
        | {"sessions": sessions, "files": read, "unchanged": unchanged, "agents": sorted(keeper.agents)}
        | {"skipped": sorted(skipped, key=lambda each: each.path), "warnings": warnings}
        | {"dropped": keeper.dropped}
    )


class _File:
    def __init__(self, found: Found, keeper: Keeper, origin: Origin, warnings: list[str]) -> None:
        self._found, self._path = found, Path(os.path.realpath(found.path))
        self._keeper, self._ledger, self._warnings = keeper, keeper.ledger, warnings
        origin = replace(origin, path=self._path)
        self._origin = replace(origin, channel=self._channel(origin))
        self._name = ("file", self._path, origin.agent, self._origin.channel)

    def _channel(self, origin: Origin) -> str | None:
        """A file keeps the channel that it was given, for what is added to it later."""
        with self._ledger.turn():
            if origin.channel:
                origin.note(("channel of",), label(origin.channel))
            channel: str | None = origin.noted("channel of")
        return channel

    def ingest(self) -> bool:
        """Whether it had changed since it was last read."""
        status = self._path.stat()
        stamp = [status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns]
        with self._ledger.turn():
            mark = self._ledger.get(*self._name) or {}
        if mark.get("stamp") == stamp:
            return False
        source = Source(self._path)
        if source.is_empty:
            raise NotOurs("It is empty.")
        if source.is_binary:
            raise NotOurs("It is binary, or UTF-16 with no byte order mark. Save it as UTF-8.")
        if source.is_json or self._found.path.suffix.lower() in _DATA_SUFFIXES:
            self._read_records(source, mark, stamp)
        else:
            self._read_note(source, stamp)
        return True

    def _read_note(self, source: Source, stamp: list[int]) -> None:
        if not (self._found.is_named or self._found.path.suffix.lower() in NOTE_SUFFIXES):
            raise NotOurs("It is not a transcript. Name the file itself to take it as a note.")
        if is_a_piece_of_json(text := source.text(MAX_NOTE_BYTES)):
            raise NotOurs("It is only a piece of some JSON.")
        with self._ledger.turn():
            keep_note(self._keeper, self._origin, self._path, text)
            self._ledger.put(self._name, {"stamp": stamp})

    def _read_records(self, source: Source, mark: dict[str, Any], stamp: list[int]) -> None:
        try:
            kind = _kind_of(source)
        except AgentxError:
            if self._found.path.suffix.lower() not in NOTE_SUFFIXES:
                raise
            return self._read_note(source, stamp)  # It only opens as JSON would.
        start = Place(*mark["place"]) if mark.get("source") == kind.source else Place()
        if not source.has(start):
            start = Place()
        reader = kind(self._origin, mark["state"] if start.lines else None)
        records, at_end = source.records(start), False
        while not at_end:
            with self._ledger.turn():
                until, at_end, fault = source.bytes_read + _BATCH_BYTES, True, None
                try:
                    for number, record in enumerate(records, 1):
                        if kind.is_log or kind.recognises(record):
                            reader.feed(record, source.place)
                        else:
                            reader.left_out["record", f"of another kind than {kind.source}"] += 1
                        if number >= _BATCH_RECORDS or source.bytes_read >= until:
                            at_end = False
                            break
                except AgentxError as error:
                    fault = error  # What came before it is kept all the same.
                self._keep(reader, at_end)
                # The mark never passes a fault, so every run tells of it until it is mended.
                if at_end and (fault := fault or self._fault_in(source, reader)):
                    raise fault
                if at_end or kind.is_log:
                    place, state = reader.bookmark(source.place)
                    mark = {"source": kind.source, "place": place, "state": state}
                    self._ledger.put(self._name, mark | {"stamp": stamp if at_end else None})
        return None

    def _keep(self, reader: Reader, at_end: bool) -> None:
        works = reader.take(at_end)
        self._keeper.keep(works)
        if any(len(work.calls) >= MAX_CALLS for work in works):
            self._warn(f"A task reaches the limit of {MAX_CALLS:,} tool calls, and later ones are left out.")

    def _fault_in(self, source: Source, reader: Reader) -> AgentxError | None:
        damage, faults = source.damage, []
        if damage.torn:
            self._warn("Its last line is not finished. A later ingest reads it once it is.")
        if damage.count:
            lines = ", ".join(map(str, damage.lines)) + (", …" if damage.count > len(damage.lines) else "")
            faults.append(f"{count(damage.count, 'line')} of invalid JSON (line {lines})")
        faults += [f"{count(number, noun)} {fault}" for (noun, fault), number in reader.left_out.items()]
        if not faults:
            return None
        cause = f"It was read, except for {' and '.join(faults)}."
        if not reader.is_log:
            return AgentxError(cause, "Correct or remove them, and ingest it again.")
        self._warn(cause)
        return None

    def _warn(self, message: str) -> None:
        self._warnings.append(f"{shown(self._found.path)}: {message}")


def _kind_of(source: Source) -> type[Reader]:
    records = 0
    for record in islice(source.records(), _FIRST_RECORDS):
        records += 1
        if kind := next((each for each in _READERS if each.recognises(record)), None):
            return kind
    if not records and (source.damage.count or source.damage.torn):
        raise AgentxError("It is not valid JSON.", "Check that it was copied whole.")
    raise NotOurs(f"Its JSON is of no known kind. Ingest reads {_FORMATS}.")


def _reason(error: Exception) -> str:
    if isinstance(error, OSError):
        return f"It cannot be read: {error.strerror or error}. Check the path and its rights."
    return "Its JSON is nested too deeply. Flatten it." if isinstance(error, RecursionError) else str(error)
