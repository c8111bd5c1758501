"""The knowledge folder: which files it holds, and the lock of its writers."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from agentx_core.errors import AgentxError
from agentx_core.files import locked, read_text, unreadable, unwritable
from agentx_core.wiki.locating import has_default
from agentx_core.wiki.stamps import Stamper
from agentx_core.workspace import Workspace
from agentx_models import __version__
from agentx_models.knowledge import Origin

OWN, INBOX, OBSERVED, STATE = "facts.toml", "inbox.toml", "observed.toml", "state.toml"
TEAM, TEAM_BEFORE = "team", ".team-before"
SEED = "seed"
_MOST_BYTES = 200_000_000
_WAIT_SECONDS = 120


class Source(NamedTuple):
    name: str
    origin: Origin
    path: Path
    stamp: str


def knowledge_dir(workspace: Workspace) -> Path:
    return workspace.state_dir() / "knowledge"


def require_a_home(workspace: Workspace) -> None:
    """Elsewhere a fact could be stored, and no question would ever find it."""
    if workspace.config_path is None and not has_default(workspace):
        raise AgentxError(
            f"Facts about named things belong to a wiki's folder, and {workspace.root} has no agentx.json.",
            "Run `agentx init` there, or give --cwd the wiki's folder.",
        )


@contextmanager
def writing(workspace: Workspace) -> Iterator[Path]:
    """One writer at a time for all of the folder's facts, since a decision spans several files."""
    folder = knowledge_dir(workspace)
    with locked(folder, _WAIT_SECONDS):
        make_dir(workspace)
        yield folder


def make_dir(workspace: Workspace) -> None:
    folder = knowledge_dir(workspace)
    try:
        if not folder.is_dir():
            workspace.make_own_dir(folder)
    except OSError as error:
        raise unwritable(folder, error) from None


def text_of(path: Path) -> str:
    """A file that is not there is empty."""
    return read_text(path, _MOST_BYTES) if os.path.lexists(path) else ""


def sources(folder: Path) -> list[Source]:
    """What the wiki's facts come from, each with a stamp that differs whenever it may have changed."""
    wanted: list[tuple[str, Origin, Path]] = [
        (OWN, "own", folder / OWN),
        (OBSERVED, "observed", folder / OBSERVED),
        *((f"{TEAM}/{path.name}", "team", path) for path in _team_files(folder)),
    ]
    package = Path(__file__).parent
    built_in = [package / "seed.py", package / "seed.toml"]
    stamps = stamps_of([*(path for *_, path in wanted), *built_in])
    found = [Source(*each, stamp) for each, stamp in zip(wanted, stamps, strict=False) if stamp]
    return [*found, Source(SEED, "seed", package, " ".join((__version__, *stamps[len(wanted) :])))]


def stamps_of(paths: list[Path]) -> list[str]:
    """Empty for a file that is not there."""
    stamper, stamps = Stamper(), []
    for path in paths:
        try:
            status = path.stat()
            stamps.append(stamper.stamp(status) if stat.S_ISREG(status.st_mode) else "")
        except (FileNotFoundError, NotADirectoryError):
            stamps.append("")
        except OSError as error:
            raise unreadable(path, error) from None
    stamper.settle()
    return stamps


def _team_files(folder: Path) -> list[Path]:
    # Between the two renames of a pull, the earlier files stand under their other name.
    for name in (TEAM, TEAM_BEFORE, TEAM):
        with suppress(FileNotFoundError, NotADirectoryError):
            names = sorted(os.listdir(folder / name))
            return [folder / name / each for each in names if each.endswith(".toml") and each[0] != "."]
    return []
