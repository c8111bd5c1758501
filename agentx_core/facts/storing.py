"""`_facts.json` and `_questions.json`: read whole, changed under AgentX's lock, left alone if damaged."""

import codecs
import json
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from pydantic import ValidationError
from pydantic_core import PydanticSerializationError, from_json, to_json

from agentx_core.errors import AgentxError, Conflict
from agentx_core.files import decode, remove_drafts_of, update
from agentx_core.jsonfile import parse_json
from agentx_core.text import one_line
from agentx_models.base import Record
from agentx_models.facts import CheckedFact, FactProposal, FactQuestion

if TYPE_CHECKING:
    from agentx_core.wiki.folder import Wiki

_MAX_BYTES = 100_000_000
_WAIT_SECONDS = 3
_ABANDONED_SECONDS = 15
_MOST_REMEMBERED = 16

Content = TypeVar("Content", bound=Record)
Result = TypeVar("Result")
Stored = TypeVar("Stored", CheckedFact, FactProposal, FactQuestion)


class Unreadable(AgentxError):
    pass


class Ledger(Record):
    facts: tuple[CheckedFact, ...]
    proposals: tuple[FactProposal, ...] = ()


class Questions(Record):
    questions: tuple[FactQuestion, ...]


@dataclass(frozen=True)
class Snapshot(Generic[Content]):
    data: bytes
    content: Content


class Draft(Generic[Content]):
    """A file under its lock. Only the records that are `put` change; the rest is written as it was read."""

    def __init__(self, document: dict[str, Any], content: Content) -> None:
        self.document = document
        self.content = content
        self.changed = False

    def put(self, key: str, record: CheckedFact | FactProposal | FactQuestion) -> None:
        records, new = self.document.setdefault(key, []), record.to_json()
        new |= {name: value for name, value in (record.model_extra or {}).items() if value is None}
        at = next((at for at, old in enumerate(records) if str(old["id"]) == record.id), len(records))
        records[at : at + 1] = [new]
        self.changed = True


class StoredFile(Generic[Content]):
    def __init__(self, name: str, called: str, shape: type[Content]) -> None:
        self.name = name
        self._called = called
        self._shape = shape
        self._parsed: dict[Path, Snapshot[Content]] = {}

    def read(self, wiki: "Wiki") -> Snapshot[Content]:
        """A process that lives long parses the file again only when its bytes differ."""
        path = wiki.home / self.name
        if (data := self._bytes(path)) is None:
            return Snapshot(b"", self._shape.model_validate(self._empty()))
        if (known := self._parsed.get(path)) and known.data == data:
            return known
        snapshot = Snapshot(data, self._parse(path, data, careful=False)[1])
        if len(self._parsed) >= _MOST_REMEMBERED:
            self._parsed.clear()
        self._parsed[path] = snapshot
        return snapshot

    def change(self, wiki: "Wiki", work: Callable[[Draft[Content]], Result]) -> Result:
        """Run `work` under the lock, and save what it put in one step."""
        from agentx_core.wiki.locks import LockBusy, agentx_lock

        path, results = wiki.make_home() / self.name, list[Result]()

        def changed(before: bytes | None) -> bytes:
            data = _encoded(self._empty()) if before is None else before
            draft = Draft(*self._parse(path, data, careful=True))
            results.append(work(draft))
            return _encoded(draft.document) if draft.changed else data

        lock = path.with_name(f"{self.name}.lock")
        try:
            with agentx_lock(lock, wait=_WAIT_SECONDS, abandoned_after=_ABANDONED_SECONDS):
                self._bytes(path)
                remove_drafts_of(path)
                update(path, changed)
        except LockBusy:
            raise Conflict(
                f"The {self._called} is busy: another agentx command is writing to it.",
                f"Try again. If nothing else is running, delete {lock}.",
            ) from None
        return results[0]

    def _empty(self) -> dict[str, Any]:
        return {"version": 1, **{key: [] for key in self._shape.model_fields}}

    def _bytes(self, path: Path) -> bytes | None:
        try:
            if (size := path.stat().st_size) > _MAX_BYTES or not path.is_file():
                kind = f"is over {_MAX_BYTES:,} bytes" if size > _MAX_BYTES else "is not a regular file"
                raise self._unreadable(f"{path} {kind}.")
            return path.read_bytes()
        except (FileNotFoundError, NotADirectoryError):
            return None
        except OSError as error:
            raise self._unreadable(f"{path}: {error.strerror}.") from None

    def _parse(self, path: Path, data: bytes, *, careful: bool) -> tuple[dict[str, Any], Content]:
        """A writer is `careful`: of a key that is given twice, it would lose one."""
        document = None
        if not careful:
            with suppress(ValueError):
                document = from_json(data)
        try:
            if document is None:
                document = parse_json(text_of(data), str(path))
        except UnicodeDecodeError:
            raise self._unreadable(f"{path} is not UTF-8.") from None
        except AgentxError as error:
            raise self._unreadable(error.cause) from None
        if not isinstance(document, dict):
            raise self._unreadable(f"{path} does not hold a JSON object.")
        if document.get("version", 1) not in (1, "1"):
            raise Unreadable(
                f"The {self._called} is unreadable: {path} is not in version 1 of the format.",
                "Upgrade agentx-wiki.",
            )
        try:
            return document, self._shape.model_validate(document)
        except ValidationError as error:
            problem = error.errors()[0]
            place = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in problem["loc"])
            fault = "is missing" if problem["type"] == "missing" else "has the wrong kind of value"
            raise self._unreadable(f"in {path}, {place[1:]} {fault}.") from None

    def _unreadable(self, cause: str) -> Unreadable:
        return Unreadable(
            f"The {self._called} is unreadable: {cause}",
            "It was left as it is. Fix the file, or move it aside to start an empty list.",
        )


def with_id(records: Iterable[Stored], id: str, what: str, command: str) -> Stored:
    if found := next((record for record in records if record.id == id.strip()), None):
        return found
    raise AgentxError(
        f'There is no {what} with the id "{one_line(id, 40)}".', f"`agentx {command}` lists them."
    )


def text_of(data: bytes) -> str:
    """One bad byte is damage. Guessing another encoding would garble every other accent on the next write."""
    is_wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return decode(data) if is_wide else data.decode("utf-8-sig")


def _encoded(document: dict[str, Any]) -> bytes:
    try:
        return to_json(document, indent=2) + b"\n"
    except (PydanticSerializationError, UnicodeEncodeError):
        # JavaScript can cut a text in the middle of an emoji, and such half a character needs an escape.
        return json.dumps(document, indent=2).encode() + b"\n"


LEDGER = StoredFile("_facts.json", "fact ledger", Ledger)
QUESTIONS = StoredFile("_questions.json", "list of questions", Questions)
