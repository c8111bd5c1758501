"""What the readers share."""

from abc import ABC, abstractmethod
from collections import Counter
from typing import Any, ClassVar, NamedTuple

from agentx_core.capture.origin import Origin
from agentx_core.capture.records import Place
from agentx_core.capture.values import label
from agentx_models.conversations import Said, Work


class Bookmark(NamedTuple):
    """Where to read on from, and what the reader has to know there. It holds no text of the transcript."""

    place: Place
    state: Any = None


class Reader(ABC):
    source: ClassVar[str]
    is_log: ClassVar[bool] = False
    """A program appends to it as it runs, so a crash can leave a torn line that nobody can mend."""

    def __init__(self, origin: Origin, state: Any = None) -> None:
        self.origin = origin
        self.done: list[Work] = []
        self.left_out: Counter[tuple[str, str]] = Counter()
        """What could not be read: by its noun, and the words that say what is wrong with it."""

    @staticmethod
    @abstractmethod
    def recognises(record: Any) -> bool: ...

    @abstractmethod
    def feed(self, record: Any, place: Place) -> None: ...

    def take(self, at_end: bool) -> list[Work]:
        """What was finished since the last call. At the file's end, also what may still grow."""
        done, self.done = self.done, []
        return done

    def bookmark(self, here: Place) -> Bookmark:
        """Before the first task that may still grow, so that it is read again whole."""
        return Bookmark(here)


class LogReader(Reader):
    """Of a coding client's own log, in which a task is a prompt and all the work up to the next one."""

    is_log = True

    def session_named(self, stated: object) -> str:
        """A log that names no session is one, known by its file."""
        return label(stated) or label(self.origin.path.stem if self.origin.path else "")

    def new_work(self, id: str, agent: str, session: str, at: int | None) -> Work:
        channel, private = (
            self.origin.channel_of(self.source),
            self.origin.workspace.config.wiki.capture.private,
        )
        return Work(id, self.source, agent, session, channel, private=private, started_at=at, ended_at=at)

    def finish(self, work: Work) -> None:
        """The next task has begun, so this one no longer runs."""
        work.status = "unknown" if work.status == "in-flight" else work.status
        self.done.append(work)

    def finish_as_summary(self, work: Work, text: str) -> None:
        work.kind, work.status, work.said = "summary", "ok", [Said(reply=text)]
        self.done.append(work)
