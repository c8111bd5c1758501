"""Which files of a store are pages. A listing and a look-up of one path follow the same rules.

Symbolic links are never followed: a page is reached only by its real path, under its own store's rules.
"""

import os
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from agentx_core.wiki.formats.file_types import (
    DOCUMENT_SUFFIXES,
    get_skip_reason,
    get_suffix,
    is_document,
    is_generated_directory,
    is_markdown,
)
from agentx_core.wiki.gitignore import IgnoreFile, ignore_file, ignored
from agentx_core.wiki.layout import OKF_RESERVED, is_agentx_folder, is_bundle, is_reserved
from agentx_core.wiki.reading import is_utf8
from agentx_core.wiki.stamps import Stamper
from agentx_core.wiki.stores import key_of
from agentx_models.pages import PLAIN_STORE, PageFile, SkippedDocument, SkippedPage

_NEVER = frozenset({"node_modules", "__pycache__", "__MACOSX", "_site"})
_NOT_IN_JEKYLL = frozenset({"_includes", "_layouts", "vendor"})
_NOT_IN_STORE = "is in an AgentX store, which holds only .md pages: add its directory to wiki.corpora"


class Store(NamedTuple):
    name: str
    folder: str
    ignores: tuple[IgnoreFile, ...] = ()
    fenced: frozenset[str] = frozenset()
    """Folders that hold something else, such as an agent's notes."""
    excludes: tuple[IgnoreFile, ...] = ()
    """The patterns of `wiki.exclude`, which no `.gitignore` overrides."""


class _Level(NamedTuple):
    """The rules within one folder. `path` is empty or ends with a slash."""

    store: Store
    path: str
    ignores: tuple[IgnoreFile, ...]
    bundle: bool = False
    jekyll: bool = False
    markdown_only: bool = False

    def enter(self, path: str, has: Callable[[str], bool]) -> "_Level | None":
        folder = os.path.join(self.store.folder, path)
        if path and (has("pyvenv.cfg") or folder.rstrip("/") in self.store.fenced):
            return None
        if self.store.name != PLAIN_STORE:
            return self._replace(path=path)
        # An AgentX wiki within a plain folder holds raw conversations and old versions, which are not pages.
        if path and any(map(has, ("agents", "raw", "_index.json"))) and is_agentx_folder(Path(folder)):
            return None
        ignores = self.ignores + ignore_file(folder, path) if has(".gitignore") else self.ignores
        bundle = self.bundle or (any(map(has, OKF_RESERVED)) and is_bundle(folder, guess=not path))
        markdown_only = self.markdown_only or bool(
            path and is_generated_directory(os.path.basename(path[:-1]), has)
        )
        return _Level(self.store, path, ignores, bundle, has("_config.yml"), markdown_only)

    def takes_folder(self, name: str) -> bool:
        if name[0] == "." or name in _NEVER or (self.jekyll and name in _NOT_IN_JEKYLL):
            return False
        return not self._reserved(name) and not self._is_ignored(f"{self.path}{name}/")

    def takes_page(self, name: str) -> bool:
        """Return whether the file is a page, or a document to report if `get_skip_reason` gives one."""
        if name[0] == ".":
            return False
        if not is_markdown(name):
            if get_suffix(name) not in DOCUMENT_SUFFIXES:
                return False
            path = self.path + name
            if self.markdown_only or self._reserved(name) or not is_document(self.store.folder, path):
                return False
            return not self._is_ignored(path)
        if self.store.name != PLAIN_STORE:
            return name.endswith(".md") and not self._reserved(name)
        if self.bundle and name in OKF_RESERVED:
            return False
        return not self._is_ignored(self.path + name)

    def get_skip_reason(self, name: str) -> str | None:
        if is_markdown(name):
            return None
        return get_skip_reason(name) if self.store.name == PLAIN_STORE else _NOT_IN_STORE

    def _is_ignored(self, path: str) -> bool:
        ignores, excludes = self.ignores, self.store.excludes
        return bool((ignores and ignored(ignores, path)) or (excludes and ignored(excludes, path)))

    def _reserved(self, name: str) -> bool:
        return not self.path and self.store.name != PLAIN_STORE and is_reserved(self.store.name, name)


def list_pages(store: Store, stamper: Stamper, skipped: list[SkippedPage]) -> list[PageFile]:
    """Every page, in no set order. What cannot be listed is added to `skipped`."""
    pages: list[PageFile] = []
    pending = [(_Level(store, "", store.ignores), "")]
    while pending:
        parent, path = pending.pop()
        folder = os.path.join(store.folder, path)
        try:
            descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
        except OSError as error:
            if not isinstance(error, FileNotFoundError):
                skipped.append(SkippedPage(path=path or ".", reason=f"cannot be listed: {error.strerror}"))
            continue
        try:
            # With a descriptor, each `stat` looks up one name and not the whole path.
            entries = list(os.scandir(descriptor))
            level = parent.enter(path, {entry.name for entry in entries}.__contains__)
            if level is not None:
                pending += [(level, below) for below in _scan(level, entries, stamper, pages, skipped)]
        finally:
            os.close(descriptor)
    return pages


def find_page(store: Store, path: str) -> PageFile | SkippedPage | None:
    """The page or the unsupported document at `path`, if a listing would hold it."""
    *folders, name = parts = path.split("/")
    if not all(parts) or "\0" in path or not is_utf8(path):
        return None
    level: _Level | None = _Level(store, "", store.ignores)
    walked = ""
    for part in (*folders, None):
        here = os.path.join(store.folder, walked)
        level = level and level.enter(walked, lambda name, here=here: os.path.lexists(here + name))  # type: ignore[misc]
        if level is None or (part and (not level.takes_folder(part) or os.path.islink(here + part))):
            return None
        walked += f"{part}/"
    location = os.path.join(store.folder, path)
    stamp = Stamper.of_file(location) if level and level.takes_page(name) else None
    if level and stamp and (reason := level.get_skip_reason(name)):
        return SkippedDocument(path=path, reason=reason)
    return PageFile(key_of(store.name, path), store.name, path, location, stamp) if stamp else None


def _scan(
    level: _Level,
    entries: "list[os.DirEntry[str]]",
    stamper: Stamper,
    pages: list[PageFile],
    skipped: list[SkippedPage],
) -> list[str]:
    """Add the folder's pages, and return its subfolders."""
    store, path = level.store.name, level.path
    key, folder = key_of(store, path), os.path.join(level.store.folder, path)
    takes_page, stamp = level.takes_page, stamper.stamp
    folders = []
    for entry in entries:
        name, reason = entry.name, None
        try:
            if entry.is_file(follow_symlinks=False):
                if not takes_page(name):
                    continue
                if is_utf8(name) and (reason := level.get_skip_reason(name)):
                    skipped.append(SkippedDocument(path=path + name, reason=reason))
                    continue
                if is_utf8(name):
                    status = entry.stat(follow_symlinks=False)
                    pages.append(PageFile(key + name, store, path + name, folder + name, stamp(status)))
                    continue
            elif entry.is_symlink():
                wanted = takes_page(name) or (os.path.isdir(folder + name) and level.takes_folder(name))
                if not wanted or Path(os.path.realpath(folder + name)).is_relative_to(level.store.folder):
                    continue
                reason = "is a link that leads out of the folder"
            elif not (entry.is_dir(follow_symlinks=False) and level.takes_folder(name)):
                continue
            elif is_utf8(name):
                folders.append(f"{path}{name}/")
                continue
        except FileNotFoundError:
            continue
        except OSError as error:
            reason = f"cannot be read: {error.strerror}"
        shown = os.fsencode(path + name).decode(errors="replace")
        is_page = is_markdown(name) or os.path.isdir(folder + name)
        record_type = SkippedPage if is_page else SkippedDocument
        skipped.append(record_type(path=shown, reason=reason or "has a name that is not UTF-8"))
    return folders
