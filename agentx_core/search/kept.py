"""A part of the index that is kept in line with its files, and built again when it is damaged."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from agentx_core.search.refreshing import Progress
from agentx_core.search.store import Damaged, Snapshot, Store, noticing_damage
from agentx_core.search.view import View
from agentx_models.pages import Scope

T = TypeVar("T")

_MAX_VIEWS = 64


class KeptIndex(ABC):
    """Long-lived, and safe to share between threads. Look-ups see the files as of the last `refresh`."""

    def __init__(self, folder: Path) -> None:
        self._store = Store(folder)
        self._refreshing = threading.Lock()
        self._state: tuple[Snapshot, dict[Scope, View]] | None = None

    @abstractmethod
    def _listing(self) -> str:
        """Differs whenever the files may have changed."""

    @abstractmethod
    def _catch_up(self, snapshot: Snapshot, progress: Progress | None) -> Snapshot:
        """Index what changed since `snapshot`. The writer's lock is held."""

    def refresh(self, progress: Progress | None = None) -> None:
        """Index what changed. `progress` gets how many are done and how many are due."""
        listing = self._listing()
        with self._refreshing:
            if self._state and self._state[0].listing == listing:
                return
            with suppress(Damaged):
                if (snapshot := self._store.open()).listing == listing:
                    self._state = snapshot, {}
                    return
            self._write(self._store.open, progress)

    def rebuild(self, progress: Progress | None = None) -> None:
        """Index everything again."""
        with self._refreshing:
            self._write(self._store.reset, progress)

    def _write(self, start: Callable[[], Snapshot], progress: Progress | None) -> None:
        with self._store.writing():
            try:
                snapshot = self._catch_up(start(), progress)
            except Damaged:
                try:
                    snapshot = self._catch_up(self._store.reset(), progress)
                except Damaged as error:
                    raise self._store.unusable(str(error)) from None
        self._state = snapshot, {}

    def read(self, scope: Scope, look_up: Callable[[View], T]) -> T:
        """Run `look_up` on what `scope` may see; a second time, on a rebuilt index, if it meets damage."""
        return self._recovering(lambda snapshot, views: look_up(_view(snapshot, views, scope)))

    def _recovering(self, work: Callable[[Snapshot, dict[Scope, View]], T]) -> T:
        if self._state is None:
            self.refresh()
        state = self._state
        assert state is not None
        with suppress(Damaged), noticing_damage():
            return work(*state)
        with self._refreshing:
            # Another thread may have met the same damage first.
            if self._state is state:
                self._write(self._store.reset, None)
        try:
            with noticing_damage():
                return work(*(self._state or state))
        except Damaged as error:
            raise self._store.unusable(str(error)) from None


def _view(snapshot: Snapshot, views: dict[Scope, View], scope: Scope) -> View:
    view = views.get(scope)
    if view is None:
        if len(views) >= _MAX_VIEWS:
            views.clear()
        view = views[scope] = View(snapshot, scope)
    return view
