"""`.gitignore` files: those of the folder, of its subfolders, and of the repository around it."""

import os
import re
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from agentx_core.wiki.formats.file_types import MARKDOWN_SUFFIXES, is_markdown
from agentx_core.wiki.reading import peek, split_lines

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

PAGE_SUFFIXES = MARKDOWN_SUFFIXES

_MAX_BYTES = 500_000
_ANY_PAGE = "\x01.md"


class IgnoreFile(NamedTuple):
    for_folders: "GitIgnoreSpec"
    """Every pattern. It also applies to the files that are not Markdown."""
    for_pages: "GitIgnoreSpec | None"
    """Only the patterns that could match a Markdown file, which in most files is none."""
    above: str
    """The way from the file's folder down to the wiki's."""
    below: int
    """The length of the way from the wiki's folder down to the file's."""


def ignored(files: tuple[IgnoreFile, ...], path: str) -> bool:
    """Whether git would ignore the path. A folder's ends with a slash. The nearest file decides."""
    for file in reversed(files):
        spec = file.for_pages if is_markdown(path) else file.for_folders
        if (
            spec is not None
            and (verdict := spec.check_file(file.above + path[file.below :]).include) is not None
        ):
            return verdict
    return False


def ignore_file(folder: str, path: str) -> tuple[IgnoreFile, ...]:
    """The file of the folder at `path` within the wiki."""
    return _parse(peek(os.path.join(folder, ".gitignore"), _MAX_BYTES), "", len(path))


def parse_exclude_patterns(patterns: Sequence[str]) -> tuple[IgnoreFile, ...]:
    """Parse `wiki.exclude` as a `.gitignore` at the top of the wiki."""
    return _parse("\n".join(patterns), "", 0, keep_all=True)


def inherited(root: Path, project: Path) -> tuple[IgnoreFile, ...]:
    """The files above `root`, up to the top of its repository or else of the project."""
    folders = (root, *root.parents)
    top = next((folder for folder in folders if os.path.lexists(folder / ".git")), project)
    found: tuple[IgnoreFile, ...] = ()
    for folder in reversed(root.parents):
        if folder.is_relative_to(top):
            found += _parse(
                peek(folder / ".gitignore", _MAX_BYTES), root.relative_to(folder).as_posix() + "/", 0
            )
    return found


@lru_cache(maxsize=256)
def _parse(text: str, above: str, below: int, keep_all: bool = False) -> tuple[IgnoreFile, ...]:
    lines = [line for line in split_lines(text) if line.strip() and not line.startswith("#")]
    if not lines:
        return ()
    from pathspec import GitIgnoreSpec

    # A folder that the user named is never ignored as a whole, unless its own file then lets pages back in.
    lets_in = not above and any(line.startswith("!") and not line.startswith("!.") for line in lines)
    for_folders: list[Any] = []
    for_pages: list[Any] = []
    for line in lines:
        try:
            spec = GitIgnoreSpec.from_lines([line], backend="simple")
        except (ValueError, re.error):
            continue  # Git passes over a malformed pattern too.
        if keep_all or below or lets_in or not spec.match_file(above + _ANY_PAGE):
            for_folders += spec.patterns
            for_pages += spec.patterns if _could_match_a_page(line) else ()
    pages = GitIgnoreSpec(for_pages, backend="simple") if for_pages else None
    return (IgnoreFile(GitIgnoreSpec(for_folders, backend="simple"), pages, above, below),)


def _could_match_a_page(pattern: str) -> bool:
    ending = re.split(r"[*?\]\\]", pattern.rstrip().lower())[-1]
    return any(ending.endswith(suffix) or suffix.endswith(ending) for suffix in PAGE_SUFFIXES)
