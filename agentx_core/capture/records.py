"""A file as a stream of JSON records, whether it is packed, one record a line, or one document."""

import codecs
import io
import json
import os
import re
import zlib
from collections.abc import Generator, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import IO, Any, NamedTuple

from agentx_core.errors import AgentxError
from agentx_core.files import decode
from agentx_core.jsonfile import parse_json

MAX_LINE_BYTES = 64_000_000
"""Also the limit of a JSON document that is spread over several lines."""
MAX_UNPACKED_BYTES = 500_000_000
MAX_UNPACKED_LINES = 1_000_000
"""A packed file may pass these two if it has a byte for every line, and for every `_MAX_RATIO` bytes."""

_MAX_RATIO = 500
_FIRST_LINES = 20
_WIDE = (
    ((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE), "utf-32"),
    ((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE), "utf-16"),
)
_OPENS_JSON = re.compile(r'\s*(?:\[\s*){0,2}\{\s*(?:["“\'}]|//)|\s*\[\s*\]\s*$')
_GAP = re.compile(r"[\s\ufeff\x1a\0]*")
_DECODER = json.JSONDecoder(strict=False)


class Place(NamedTuple):
    """Some lines into a file, with a checksum of them all, which shows if one was changed since."""

    lines: int = 0
    checksum: int = 0


@dataclass
class Damage:
    lines: list[int] = field(default_factory=list)
    """The first few that are not JSON."""
    count: int = 0
    torn: bool = False
    """The last line is not finished."""


class _Glance(NamedTuple):
    """What a line tells of the file's kind. The line itself may be too large to keep."""

    start: str
    is_record: bool
    opens_a_document: bool


class Source:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.damage = Damage()
        self.place = Place()
        """Where the record that was last given begins; once they are all given, the end."""
        self.bytes_read = 0
        with closing(self._lines()) as lines:
            first = [_glance(decode(line)) for line in islice(filter(bytes.strip, lines), _FIRST_LINES)]
        start = "".join(line.start for line in first)
        self.is_empty = not start.strip().strip("\ufeff")
        self.is_binary = "\0" in start.rstrip("\0")
        self.is_json = bool(_OPENS_JSON.match(start))
        whole = [line.is_record for line in first]
        mostly = sum(whole) * 2 > len(whole)
        # The first line may be damaged, or a title, where the next ones are records.
        self._by_line = mostly or any(whole[:1]) or (any(whole) and not first[0].opens_a_document)
        self.is_json = self.is_json or mostly

    def text(self, limit: int) -> str:
        data = bytearray()
        for line in self._lines():
            data += line
            if len(data) > limit:
                raise AgentxError(f"It is over the limit of {limit:,} bytes for its kind.", "Split it.")
        return decode(bytes(data))

    def has(self, place: Place) -> bool:
        """Whether the file still starts with the lines that were read."""
        checksum = 0
        with closing(self._lines()) as lines:
            for line in islice(lines, place.lines):
                checksum = zlib.crc32(line, checksum)
        return checksum == place.checksum

    def records(self, start: Place | None = None) -> Iterator[Any]:
        self.damage, self.place = Damage(), start or Place()
        if not self._by_line:
            yield from self._document()
            return
        for line in islice(self._lines(), self.place.lines, None):
            self.bytes_read += len(line)
            values = _values(decode(line))
            if values is None and not line.endswith(b"\n"):
                self.damage.torn = True
                return
            if values is None:
                self.damage.count += 1
                self.damage.lines = [*self.damage.lines, self.place.lines + 1][:3]
            for value in values or ():
                yield from _unlisted(value)
            self.place = Place(self.place.lines + 1, zlib.crc32(line, self.place.checksum))

    def _document(self) -> Iterator[Any]:
        text = self.text(MAX_LINE_BYTES)
        records = [each for value in _values(text) or [parse_json(text, "It")] for each in _unlisted(value)]
        for record in records:
            self.bytes_read += len(text) // len(records)
            yield record

    def _lines(self) -> Generator[bytes, None, None]:
        with ExitStack() as stack:
            file = stack.enter_context(self.path.open("rb"))
            unpacked, faults = _unpacked(file)
            try:
                reader = stack.enter_context(io.BufferedReader(unpacked, 1 << 16))
                lines = _split(reader) if unpacked is file else _in_proportion(_split(reader), file)
                for number, line in enumerate(lines, 1):
                    if len(line) > MAX_LINE_BYTES:
                        raise AgentxError(
                            f"Line {number:,} is over the limit of {MAX_LINE_BYTES:,} bytes.",
                            "Remove it from a copy of the file.",
                        )
                    yield line
            except faults:
                raise AgentxError("It is packed, and damaged or cut short.", "Copy it again.") from None


def _split(reader: "io.BufferedReader[Any]") -> Iterator[bytes]:
    start = reader.peek(4)
    if encoding := next((name for marks, name in _WIDE if start.startswith(marks)), None):
        with io.TextIOWrapper(reader, encoding, "replace") as wide:
            return (yield from iter(lambda: wide.readline(MAX_LINE_BYTES + 1).encode(), b""))
    yield from iter(lambda: reader.readline(MAX_LINE_BYTES + 1), b"")


def _in_proportion(lines: Iterator[bytes], packed: IO[bytes]) -> Iterator[bytes]:
    """A few packed kilobytes can hold hours of reading."""
    size = os.fstat(packed.fileno()).st_size
    most_lines, room = max(MAX_UNPACKED_LINES, size), max(MAX_UNPACKED_BYTES, size * _MAX_RATIO)
    for number, line in enumerate(lines, 1):
        if (room := room - len(line)) < 0 or number > most_lines:
            raise AgentxError(
                "It unpacks to far more than a transcript of its size holds.",
                "If it is one, unpack it and ingest that.",
            )
        yield line


def _unpacked(file: IO[bytes]) -> tuple[Any, tuple[type[Exception], ...]]:
    """A stream of the plain bytes, and the errors by which it tells of damage."""
    magic = file.read(4)
    file.seek(0)
    if magic == b"\x28\xb5\x2f\xfd":
        import zstandard

        return zstandard.ZstdDecompressor().stream_reader(file, read_across_frames=True), (
            zstandard.ZstdError,
        )
    if magic[:2] == b"\x1f\x8b":
        import gzip

        return gzip.GzipFile(fileobj=file), (gzip.BadGzipFile, EOFError, zlib.error)
    return file, ()


def _glance(line: str) -> _Glance:
    is_record = bool(_OPENS_JSON.match(line)) and _values(line) is not None
    return _Glance(line[:200], is_record, _opens_a_document(line.strip()))


def _opens_a_document(line: str) -> bool:
    return line.startswith("[") or (line.startswith("{") and line.endswith(("{", "[", ",")))


def _values(text: str) -> list[Any] | None:
    """The JSON values that follow each other in the text. None if it holds anything else."""
    values, at = [], 0
    while (gap := _GAP.match(text, at)) and gap.end() < len(text):
        try:
            value, at = _DECODER.raw_decode(text, gap.end())
        except (ValueError, RecursionError):
            return None
        values.append(value)
    return values


def _unlisted(value: Any) -> list[Any]:
    """A list is its records, unless it is a list of messages."""
    if isinstance(value, list) and not any(isinstance(each, dict) and "role" in each for each in value):
        return value
    return [value]
