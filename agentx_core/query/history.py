"""The answer store: one private JSON file per answer, readable only by its asker.

Files are sharded by the first two hex digits of the id, and each shard has a fixed capacity. A write
therefore lists one small directory and takes no lock, and a corrupt file loses one answer.
"""

import os
import re
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from pydantic import ValidationError

from agentx_core.analytics.filters import compute_retention_cutoff_ms
from agentx_core.analytics.lines import encode
from agentx_core.analytics.store import Store, files_in, private
from agentx_core.errors import AgentxError, UsageError
from agentx_core.files import unreadable, write_atomic
from agentx_core.workspace import Workspace
from agentx_models.answers import AskerKind, StoredAnswer
from agentx_models.pages import Viewer

SHARD_CAPACITY = 40
"""With 256 shards, the store holds at most 10,240 unrated answers and as many rated ones."""

_ANSWER_ID = re.compile(r"[0-9a-f]{16}")


class AnswerNotFound(AgentxError):
    """The id is unknown, expired or another asker's. The message is the same for all three."""

    def __init__(self) -> None:
        super().__init__(
            "No stored answer of yours has that id.",
            "Use the id of a recent answer, from the same directory and as the same agent that asked.",
        )


def generate_answer_id() -> str:
    return os.urandom(8).hex()


def get_asker_kind(viewer: Viewer) -> AskerKind:
    return "person" if viewer.is_person else "agent" if viewer.agent else "guest"


def can_access(viewer: Viewer, answer: StoredAnswer) -> bool:
    """Return whether `viewer` may follow up, rate or export `answer`.

    As with pages, a person who names an agent has that agent's access, and the operator has everyone's.
    An agent has no access to what a person asked in its name.
    """
    if viewer.is_peer:
        return False
    if viewer.operator:
        return True
    if viewer.agent != answer.agent_id:
        return False
    return answer.asker == get_asker_kind(viewer) or (viewer.is_person and answer.asker == "agent")


class AnswerStore:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._analytics = Store(workspace)

    def add(self, answer: StoredAnswer) -> None:
        """Store a new answer, without fsync. Raises `AgentxError` if the write fails."""
        path = self._get_path(answer.id, is_rated=False)
        with self._analytics.writing():
            self._analytics.create()
            _prepare_shard(path)
            try:
                with open(path, "xb", opener=private) as file:
                    file.write(encode(answer.model_dump(exclude_none=True)))
            except OSError:
                path.unlink(missing_ok=True)
                raise

    def save_rated(self, answer: StoredAnswer) -> None:
        """Store an answer with its feedback, where unrated answers cannot evict it."""
        path = self._get_path(answer.id, is_rated=True)
        with self._analytics.writing():
            _prepare_shard(path)
            write_atomic(path, encode(answer.model_dump(exclude_none=True)), mode=0o600)
            # Retention and eviction read the age of an answer from its mtime.
            os.utime(path, (time.time(), answer.created_at_ms / 1000))
            self._get_path(answer.id, is_rated=False).unlink(missing_ok=True)

    def load(self, answer_id: str, viewer: Viewer) -> StoredAnswer:
        """Return the answer, or raise `AnswerNotFound` unless it exists and `viewer` can access it."""
        answer_id = answer_id.strip().lower()
        if _ANSWER_ID.fullmatch(answer_id):
            # The rated copy is read again in case a concurrent rating moved the file between two reads.
            for is_rated in (True, False, True):
                answer = self._read(self._get_path(answer_id, is_rated=is_rated))
                if answer and can_access(viewer, answer):
                    return answer
        raise AnswerNotFound

    def can_load(self, answer_id: str, viewer: Viewer) -> bool:
        try:
            self.load(answer_id, viewer)
        except AnswerNotFound:
            return False
        return True

    def load_for_follow_up(self, answer_id: str, viewer: Viewer) -> StoredAnswer:
        """Like `load`, but an answer that was given with operator access requires that access again."""
        answer = self.load(answer_id, viewer)
        if answer.has_operator_access and not viewer.operator:
            raise UsageError(
                f"Answer {answer.id} was given with --private, so it may draw on restricted pages.",
                "Add --private to follow it up.",
            )
        return answer

    def iterate_rated(self, viewer: Viewer) -> Iterator[StoredAnswer]:
        for shard in files_in(self._analytics.answers / "rated"):
            for path in files_in(shard, ".json"):
                if (answer := self._read(path)) and can_access(viewer, answer):
                    yield answer

    def _get_path(self, answer_id: str, *, is_rated: bool) -> Path:
        directory = self._analytics.answers / ("rated" if is_rated else "unrated")
        return directory / answer_id[:2] / f"{answer_id}.json"

    def _read(self, path: Path) -> StoredAnswer | None:
        """Return None for a file that is missing, truncated or past `retentionDays`."""
        try:
            answer = StoredAnswer.model_validate_json(path.read_bytes())
        except (FileNotFoundError, NotADirectoryError, ValidationError):
            return None
        except OSError as error:
            raise unreadable(self._analytics.answers, error) from None
        return answer if answer.created_at_ms >= compute_retention_cutoff_ms(self._workspace) else None


def _prepare_shard(path: Path) -> None:
    """Create the shard of `path`, and evict its oldest files so that `path` fits in `SHARD_CAPACITY`."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    other_paths = [other for other in files_in(path.parent, ".json") if other != path]
    if len(other_paths) >= SHARD_CAPACITY:
        # A concurrent writer may evict the same file first.
        with suppress(FileNotFoundError):
            other_paths.sort(key=os.path.getmtime, reverse=True)
            for evicted_path in other_paths[SHARD_CAPACITY - 1 :]:
                evicted_path.unlink()
