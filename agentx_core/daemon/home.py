"""`.agentx/daemon/`, and whether a daemon lives there. AgentX's own `daemon.pid` lies beside it."""

import os
import socket
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from agentx_core.config.loading import config_in, no_config
from agentx_core.config.variables import load_variables
from agentx_core.errors import AgentxError, Conflict
from agentx_core.files import unwritable, write_atomic
from agentx_core.workspace import Workspace, start_folder
from agentx_models import __version__
from agentx_models.config import Config
from agentx_models.daemon import DaemonState
from agentx_models.environment import Variables


@dataclass(frozen=True)
class DaemonHome:
    root: Path
    """The folder with `agentx.json`."""

    @classmethod
    def find(cls, cwd: Path | None) -> Self:
        """Without reading the settings, so that a daemon can be stopped while they are broken."""
        start = start_folder(cwd)
        for folder in (start, *start.parents):
            if config_in(folder) or cls(folder).running():
                return cls(folder)
        raise no_config(start)

    @property
    def folder(self) -> Path:
        return self.root / ".agentx" / "daemon"

    @property
    def log(self) -> Path:
        return self.folder / "log"

    @property
    def output(self) -> Path:
        """What a detached daemon prints outside its log."""
        return self.folder / "output"

    @property
    def prefect(self) -> Path:
        return self.folder / "prefect"

    @property
    def prefect_password(self) -> Path:
        return self.folder / "prefect.password"

    def bare_workspace(self) -> Workspace:
        """The folder without its settings, and without `.env` if that cannot be read."""
        try:
            env = load_variables(self.root)
        except AgentxError:
            env = Variables(values=dict(os.environ))
        return Workspace(self.root, Config(), env, config_path=self.root)

    def create(self) -> None:
        """For the owner alone, and ignored by git whoever made `.agentx/`."""
        try:
            workspace = self.bare_workspace()
            workspace.make_state_dir()
            self.folder.mkdir(mode=0o700, exist_ok=True)
            workspace.make_own_dir(self.folder)
            self.folder.chmod(0o700)
        except OSError as error:
            raise unwritable(self.folder, error) from None

    def running(self) -> DaemonState | None:
        """The state of the daemon that holds the lock. What a killed one left, or a copy, is None."""
        try:
            data = (self.folder / "state.json").read_bytes()
            return DaemonState.model_validate_json(data) if self.is_locked() else None
        except (OSError, ValueError):
            return None

    def is_locked(self) -> bool:
        try:
            import fcntl

            with (self.folder / "lock").open("rb") as file:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
        except (OSError, ImportError):
            pass
        return False

    def claim(self) -> "Claim":
        """Become this folder's daemon, until the process ends."""
        import fcntl

        self.create()
        descriptor = os.open(self.folder / "lock", os.O_RDWR | os.O_CREAT, 0o600)
        # A command that looks for the daemon holds the lock for an instant.
        for _ in range(50):
            with suppress(BlockingIOError):
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                return Claim(self, descriptor)
            time.sleep(0.01)
        os.close(descriptor)
        raise self.already_running()

    def already_running(self) -> Conflict:
        state = self.running()
        which = f" (pid {state.pid} on {state.host})" if state else ""
        return Conflict(f"A daemon is already running in {self.root}{which}.", "Run `agentx daemon status`.")


class Claim:
    """The lock, held, and the right to write the state."""

    def __init__(self, home: DaemonHome, descriptor: int) -> None:
        self._lock, self._state = home.folder / "lock", home.folder / "state.json"
        self._descriptor = descriptor
        self._state.unlink(missing_ok=True)
        self.publish()

    def publish(self, url: str | None = None, *, ready: bool = False) -> None:
        self._published = DaemonState(
            pid=os.getpid(), host=socket.gethostname(), version=__version__, url=url, ready=ready
        )
        if self.is_intact():
            write_atomic(self._state, self._published.model_dump_json().encode(), mode=0o600)

    def follow_host_name(self) -> None:
        """A laptop's name can change with its network, and commands would take it for another machine."""
        if self._published.host != socket.gethostname():
            with suppress(AgentxError):
                self.publish(self._published.url, ready=self._published.ready)

    def is_intact(self) -> bool:
        """False once the folder was deleted or moved, after which no command could find the daemon."""
        try:
            return os.path.samestat(os.fstat(self._descriptor), self._lock.stat())
        except (FileNotFoundError, NotADirectoryError):
            return False
        except OSError:
            return True

    def withdraw(self) -> None:
        if self.is_intact():
            with suppress(OSError):
                self._state.unlink()
