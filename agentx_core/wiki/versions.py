"""The one way a page is changed: at a confined path, under the locks, with the earlier version kept."""

import os
import re
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from itertools import count
from pathlib import Path

from agentx_core.errors import AgentxError, Conflict
from agentx_core.files import locked, unreadable, update, write_atomic
from agentx_core.text import one_line, printable, timestamp
from agentx_core.wiki.folder import Wiki
from agentx_core.wiki.gitignore import PAGE_SUFFIXES
from agentx_core.wiki.layout import is_reserved
from agentx_core.wiki.locks import agentx_lock
from agentx_core.wiki.stores import agent_of, key_of
from agentx_models.pages import PLAIN_STORE, SHARED_STORE

# Longer than the 10 s after which a lock counts as abandoned, so that one left by AgentX is outlasted.
_WAIT_SECONDS = 12
_MAX_NAME_BYTES = 240
_VERSION = re.compile(r"(\d{4}-\d\d-\d\dT\d\d-\d\d-\d\d-\d{3}Z)(?:-(\d{1,9}))?\.md")


class BadPath(AgentxError):
    pass


def replace_page(wiki: Wiki, store: str, path: str, change: Callable[[bytes | None], bytes]) -> None:
    """Write what `change` makes of the page's bytes, None for a new page. It may raise to refuse."""

    def keeping(before: bytes | None) -> bytes:
        after = change(before)
        if before is not None and after != before:
            keep_version(wiki, store, path, before)
        return after

    file = page_file(wiki, store, path)
    with store_lock(wiki, store, path):
        update(file, keeping)


def retire_page(wiki: Wiki, store: str, path: str, check: Callable[[bytes], None]) -> None:
    """Move the page to its versions, unless `check` raises. One that is gone already is left so."""
    file = page_file(wiki, store, path)
    with store_lock(wiki, store, path), locked(file):
        if (before := page_bytes(wiki, store, path)) is None:
            return
        check(before)
        keep_version(wiki, store, path, before)
        if page_bytes(wiki, store, path) != before:
            raise Conflict(f"{file} changed while it was being retired.", "Run the command again.")
        try:
            file.unlink()
        except OSError as error:
            raise AgentxError(f"{file} cannot be removed: {error.strerror}.", "Check its rights.") from None


def page_bytes(wiki: Wiki, store: str, path: str) -> bytes | None:
    """The page as stored, with no access check and no secret masked."""
    file = page_file(wiki, store, path)
    try:
        return file.read_bytes()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise unreadable(file, error) from None


def page_file(wiki: Wiki, store: str, path: str) -> Path:
    """Where the page is, or would be. Raises `BadPath` for any place that a page may not have."""
    folder, parts = store_folder(wiki, store), path.split("/")
    if store == PLAIN_STORE:
        fits = path.lower().endswith(PAGE_SUFFIXES)
    else:
        fits = path.endswith(".md") and not is_reserved(store, parts[0])
    if fits and all(map(_is_name, parts)) and not _through_link(folder, parts):
        file = folder.joinpath(*parts)
        if not os.path.lexists(file) or wiki.file(key_of(store, path)):
            return file
    raise BadPath(
        f'"{one_line(path, 200)}" is not a place for a page.',
        "Give a Markdown file within the store, such as concepts/grace-period.md.",
    )


def store_folder(wiki: Wiki, store: str) -> Path:
    """The store's folder, which need not exist yet."""
    if store == SHARED_STORE:
        return wiki.home
    if store == PLAIN_STORE and not wiki.is_agentx:
        return wiki.root
    agent = agent_of(store) or ""
    if (
        not _is_name(agent)
        or agent != one_line(agent)
        or _through_link(wiki.home, ["agents", agent, "graph"])
    ):
        raise BadPath(
            f'The agent "{one_line(agent, 80)}" cannot have a folder of pages.',
            "Use an id of letters, digits and hyphens, whose folder is not a link.",
        )
    return wiki.home / "agents" / agent / "graph"


def is_copy(wiki: Wiki, store: str) -> bool:
    """Whether the store is AgentX's read-only copy of an agent on another node."""
    return agent_of(store) is not None and os.path.exists(store_folder(wiki, store).parent / "_synced.json")


@contextmanager
def store_lock(wiki: Wiki, store: str, name: str) -> Iterator[None]:
    """Hold AgentX's lock on a file of the store. A plain folder is not AgentX's, and gets no lock file."""
    if is_copy(wiki, store):
        raise AgentxError(
            f"The pages of {agent_of(store)} are a copy from another node.", "Change them on that node."
        )
    if store != PLAIN_STORE:
        wiki.make_home()
    lock = store_folder(wiki, store) / "_locks" / f"{name}.lock"
    with nullcontext() if store == PLAIN_STORE else agentx_lock(lock, wait=_WAIT_SECONDS):
        yield


def versions_of(wiki: Wiki, store: str, path: str) -> list[Path]:
    """The files of the page's earlier versions, oldest first. A version's id is its file's stem."""
    folder = _versions_folder(wiki, store, path)
    try:
        names = os.listdir(folder)
    except OSError:
        return []
    found = sorted(
        (match[1], int(match[2] or 0), match[0]) for match in map(_VERSION.fullmatch, names) if match
    )
    return [folder / name for *_, name in found if not os.path.islink(folder / name)]


def _versions_folder(wiki: Wiki, store: str, path: str) -> Path:
    page_file(wiki, store, path)
    if store == PLAIN_STORE:
        # The suffix stays, since a.md and a.mdx are two pages.
        return wiki.state_dir / "_versions" / path
    return store_folder(wiki, store) / "_versions" / path.removesuffix(".md")


def keep_version(wiki: Wiki, store: str, path: str, data: bytes) -> None:
    folder, kept = _versions_folder(wiki, store, path), versions_of(wiki, store, path)
    try:
        # A writer that was killed before its own write has kept these bytes already.
        if kept and kept[-1].read_bytes() == data:
            return
        if store == PLAIN_STORE:
            wiki.workspace.make_own_dir(wiki.state_dir / "_versions")
        mode = stat.S_IMODE(page_file(wiki, store, path).stat().st_mode)
    except OSError as error:
        raise AgentxError(
            f"The earlier version of {path} cannot be kept: {error.strerror}.",
            f"Check the rights and the free space of {folder}.",
        ) from None
    now = re.sub("[:.]", "-", timestamp())
    names = (folder / f"{now}{f'-{clash}' if clash else ''}.md" for clash in count())
    write_atomic(next(name for name in names if not os.path.lexists(name)), data, mode=mode)


def _is_name(name: str) -> bool:
    if not name or name[0] == "." or name != printable(name) or re.search(r"[/\\\n\t]", name):
        return False
    return len(name.encode()) <= _MAX_NAME_BYTES


def _through_link(folder: Path, parts: list[str]) -> bool:
    return any(os.path.islink(folder.joinpath(*parts[:depth])) for depth in range(1, len(parts) + 1))
