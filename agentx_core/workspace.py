"""The folder that a command works in: its settings, its variables, and where it keeps state."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_cache_path, user_state_path

from agentx_core.config.loading import find_config, load_config
from agentx_core.config.variables import load_variables
from agentx_core.errors import AgentxError, UsageError
from agentx_core.files import write_atomic
from agentx_core.text import printable
from agentx_models.config import Config
from agentx_models.environment import Variables


@dataclass(frozen=True)
class Workspace:
    root: Path
    """The folder with `agentx.json`; without one, the working folder."""
    config: Config
    env: Variables
    config_path: Path | None = None
    warnings: tuple[str, ...] = ()
    """What looks wrong in the settings without making them unusable."""

    def path(self, setting: str) -> Path:
        """A path from the settings. A relative one starts at the folder with `agentx.json`."""
        return self.root / os.path.expanduser(setting)

    def state_dir(self, subject: Path | None = None) -> Path:
        """Where data that must be kept goes, for the workspace or for one folder of pages. Not created."""
        if self.config_path is None:
            return user_state_path("agentx") / self._name(subject or self.root)
        base = self.root / ".agentx"
        return base / "folders" / self._name(subject) if subject else base

    def cache_dir(self, subject: Path | None = None) -> Path:
        """Where data that is safe to delete goes. Created, in the user's cache if the folder is read-only."""
        if self.config_path is not None:
            base = self.root / ".agentx" / "cache"
            try:
                self.make_own_dir(base)
                return _writable(base / self._name(subject) if subject else base)
            except (OSError, AgentxError):
                pass
        folder = (subject or self.root).resolve()
        try:
            return _writable(user_cache_path("agentx") / _named(folder, str(folder)))
        except OSError as error:
            raise AgentxError(
                f"The cache folder {error.filename} cannot be written: {error.strerror}.",
                "Set XDG_CACHE_HOME to a folder that can.",
            ) from None

    def require_a_person(self, what: str, next_step: str = "Ask the operator.") -> None:
        if agent := self.env.agent_id:
            raise UsageError(f"{what} is for people, and this process runs as the agent {agent}.", next_step)

    def make_own_dir(self, folder: Path) -> None:
        """Create a folder of ours under `.agentx/` so that git ignores it, whoever made `.agentx/`."""
        self.make_state_dir()
        _make_ignored(folder)

    def make_state_dir(self) -> None:
        """Create `.agentx/` so that git ignores it. One that exists already is left as its owner keeps it."""
        if self.config_path is not None and not self.state_dir().exists():
            _make_ignored(self.state_dir())

    def _name(self, folder: Path) -> str:
        """A name for the folder that stays the same when it moves together with `agentx.json`."""
        folder = folder.resolve()
        if self.config_path is None:
            return _named(folder, str(folder))
        if folder == self.root:
            return "root"
        relative = _named(folder, Path(os.path.relpath(folder, self.root)).as_posix())
        if folder.is_relative_to(self.root):
            return relative
        # A folder outside keeps the name that its state has, however the settings spell its path now.
        absolute = _named(folder, str(folder))
        for name in (absolute, relative):
            if os.path.isdir(self.root / ".agentx" / "folders" / name):
                return name
        return relative if self._is_named_from_root(folder) else absolute

    def _is_named_from_root(self, folder: Path) -> bool:
        """Whether a setting such as `../docs` names it."""
        settings = filter(None, (self.config.wiki.dir, *self.config.wiki.corpora.values()))
        return any(
            not os.path.isabs(os.path.expanduser(each)) and os.path.realpath(self.path(each)) == str(folder)
            for each in settings
        )


def open_workspace(cwd: Path | None = None) -> Workspace:
    """The workspace at or above `cwd`. With no `agentx.json`, every setting has its default."""
    start = start_folder(cwd)
    root, config_path = find_config(start) or (start, None)
    env = load_variables(root)
    if config_path is None:
        return Workspace(root, Config(), env)
    config, warnings = load_config(config_path, env)
    return Workspace(root, config, env, config_path, tuple(warnings))


def start_folder(cwd: Path | None) -> Path:
    """The real path of `--cwd`, or of the working folder."""
    try:
        start = Path(os.path.realpath(os.path.expanduser(cwd or ".")))
    except OSError:
        raise UsageError("The working folder no longer exists.", "Change to another.") from None
    if not os.path.isdir(start):
        raise UsageError(f"{start} is not a folder.", "Give --cwd the folder that holds agentx.json.")
    return start


def _named(folder: Path, identity: str) -> str:
    return (
        f"{printable(folder.name)[:40].lstrip('.')}-{hashlib.sha256(os.fsencode(identity)).hexdigest()[:12]}"
    )


def _writable(folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    if not os.access(folder, os.W_OK):
        raise PermissionError(13, "Permission denied", str(folder))
    return folder


def _make_ignored(folder: Path) -> None:
    if not (_writable(folder) / ".gitignore").exists():
        write_atomic(folder / ".gitignore", b"*\n")
