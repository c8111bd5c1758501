"""The settings in force. A good edit replaces them, and a bad one leaves them as they were."""

import asyncio
import logging
from pathlib import Path

from agentx_app.daemon.events import Events
from agentx_app.daemon.listener import bind_setting
from agentx_app.daemon.logs import logger
from agentx_core.config.loading import config_in
from agentx_core.daemon.warm import Warm
from agentx_core.errors import AgentxError, ConfigError
from agentx_core.workspace import Workspace, open_workspace

log = logger("config")


class Settings:
    """Use it on the daemon's event loop only."""

    def __init__(self, workspace: Workspace, events: Events) -> None:
        self.warm = Warm(workspace)
        self.follows_edits = (workspace.env.get("AGENTX_AUTO_RELOAD") or "").lower() not in ("false", "0")
        self.changed = asyncio.Event()
        self._first = workspace
        self._events = events
        self._problem: str | None = None
        # Unknown, since the files may have been edited while the daemon started.
        self._stamps: list[tuple[int, ...] | None] = []

    @property
    def workspace(self) -> Workspace:
        return self.warm.workspace

    def current(self) -> Warm:
        """As of now: an edit made a moment ago counts."""
        if self.follows_edits and self._stamps != self._read_stamps():
            self.try_reload()
        return self.warm

    def try_reload(self) -> None:
        try:
            self.reload()
        except AgentxError:
            log.debug("The settings are still not valid.")

    def reload(self) -> bool:
        """Whether anything changed."""
        self._stamps = self._read_stamps()
        try:
            workspace = self._open()
            warm = None if workspace == self.workspace else Warm(workspace)
        except AgentxError as error:
            problem = f"The last good settings stay in use. {error}"
            if problem != self._problem:
                self._events.publish("config.rejected", problem, level=logging.WARNING)
            self._problem = problem
            raise ConfigError(problem) from None
        was_broken, self._problem = self._problem, None
        if warm:
            self.warm.retire()
            self.warm = warm
            self.changed.set()
        if warm or was_broken:
            self._events.publish("config.reloaded", "The settings were reloaded.")
            for warning in self.warnings():
                log.warning("%s", warning)
        return warm is not None

    def warnings(self) -> list[str]:
        now, first = self.workspace, self._first
        key, bind = bind_setting(now.config)
        moved = bind != bind_setting(first.config)[1]
        restart = f"Restart the daemon to apply the change in {key}." if moved else None
        return [*filter(None, (self._problem, restart)), *now.warnings]

    def _open(self) -> Workspace:
        root = self._first.root
        if config_in(root) is None:
            raise ConfigError(f"There is no agentx.json in {root} any more.", "Put it back.")
        return open_workspace(root)

    def _read_stamps(self) -> list[tuple[int, ...] | None]:
        """Looking at three files is cheap, and unlike notifications works through links and on shares."""
        return [_stamp(self._first.root / name) for name in ("agentx.json", ".agentx/config.json", ".env")]


def _stamp(path: Path) -> tuple[int, ...] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
