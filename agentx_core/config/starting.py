"""A first `agentx.json` for a folder."""

import json
import os
import re
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from agentx_core.config.loading import CONFIG_NAME, config_in
from agentx_core.config.local_git import git_says
from agentx_core.config.variables import load_variables
from agentx_core.errors import AgentxError
from agentx_core.files import update
from agentx_core.live.remotes import source_for_remote
from agentx_core.schedules.jobs import Job
from agentx_core.wiki.folder import open_wiki
from agentx_core.wiki.formats.file_types import MARKDOWN_SUFFIXES, TEXT_DIALECTS, get_suffix
from agentx_core.wiki.layout import is_agentx_folder
from agentx_core.workspace import Workspace, start_folder
from agentx_models.config import Config

_USUAL_FOLDERS = ("docs", "wiki", "doc", "documentation", "handbook", "notes", "content", "pages")
_AGENTX_FOLDER = ".agentx/wiki"
_REPOSITORY_DOCUMENT = re.compile(r"(?:readme|agents|claude|contributing)(?:\.\w+)?", re.IGNORECASE)
# Where GitHub and Claude Code look for those files.
_DOCUMENT_DIRECTORIES = (".", ".github", ".claude")
_MARKUP_SUFFIXES = (*MARKDOWN_SUFFIXES, ".rst", ".adoc", ".asciidoc")


@dataclass(frozen=True)
class Draft:
    workspace: Workspace
    dir: str
    """The value for `wiki.dir`."""
    pages: int
    source: dict[str, Any] | None = None
    """The git remote, as an entry of `wiki.query.live.sources`."""
    jobs: tuple[Job, ...] = ()
    """The jobs that get their usual schedule."""
    guess: dict[str, Any] | None = None
    """A remote whose host's name does not tell its type, as the entry that it would be on GitLab."""
    include: tuple[str, ...] = ()
    """The value for `wiki.include`. `pages` does not count these."""

    @property
    def path(self) -> Path:
        return self.workspace.root / CONFIG_NAME

    @property
    def settings(self) -> dict[str, Any]:
        live = {"query": {"live": {"sources": [self.source]}}} if self.source else {}
        include = {"include": list(self.include)} if self.include else {}
        jobs = {job.section: job.usual_settings() for job in self.jobs}
        return {"wiki": {"dir": self.dir, **include, **live, **jobs}}


def draft_config(cwd: Path | None, dir: Path | None) -> Draft:
    """What `agentx init` proposes. Nothing is written."""
    root = start_folder(cwd)
    workspace = Workspace(root, Config(), load_variables(root))
    workspace.require_a_person("`agentx init`, which decides what agents read,", "Ask a person to run it.")
    if existing := config_in(root):
        raise _exists(existing)
    source = _remote_source(root)
    draft = Draft(workspace, "", 0, source, guess=None if source else _remote_source(root, "gitlab"))
    if dir is not None:
        return with_folder(draft, dir)
    name, pages = _likeliest_folder(workspace)
    return replace(draft, dir=name, pages=pages, include=_find_repository_documents(root, root / name))


def with_folder(draft: Draft, dir: Path) -> Draft:
    """A relative `dir` starts at the new file's folder or, where it is not there, at the working folder."""
    root = draft.workspace.root
    inside = draft.workspace.path(str(dir))
    wiki = open_wiki(draft.workspace, inside if os.path.isdir(inside) else dir)
    # A path that leads from the new file stays true when the project is cloned elsewhere.
    leads_from_root = not Path(os.path.expanduser(dir)).is_absolute() or wiki.root.is_relative_to(root)
    name = Path(os.path.relpath(wiki.root, root)) if leads_from_root else wiki.root
    include = _find_repository_documents(root, wiki.root)
    return replace(draft, dir=name.as_posix(), pages=len(wiki.files()), include=include)


def write_config(draft: Draft) -> None:
    """Write the file, and create the pages' folder if there is none yet."""

    def create(before: bytes | None) -> bytes:
        if before is not None:
            raise _exists(draft.path)
        text = json.dumps(draft.settings, indent=2, ensure_ascii=False) + "\n"
        return text.encode(errors="backslashreplace")

    update(draft.path, create)
    draft.workspace.path(draft.dir).mkdir(exist_ok=True)


def _likeliest_folder(workspace: Workspace) -> tuple[str, int]:
    """A folder with a usual name, unless most of the pages are elsewhere."""
    wiki = open_wiki(workspace, workspace.root)
    files = wiki.files()
    if wiki.root != workspace.root:
        return _AGENTX_FOLDER, len(files)
    folders = Counter(file.path.partition("/")[0] for file in files)
    usual = [(name, pages) for name, pages in folders.most_common() if name.lower() in _USUAL_FOLDERS]
    is_whole = wiki.is_agentx or (workspace.root / ".obsidian").is_dir()
    # Code has a README in many folders, and those say nothing of where the pages are.
    # Nor do its text and HTML files, or the files that `wiki.include` will name.
    pages = sum(
        not Path(file.path).stem.lower().startswith(("readme", "changelog"))
        and not _REPOSITORY_DOCUMENT.fullmatch(file.path)
        and (
            get_suffix(file.path) in _MARKUP_SUFFIXES or file.path.partition("/")[0].lower() in _USUAL_FOLDERS
        )
        for file in files
    )
    if usual and not is_whole and usual[0][1] * 2 >= pages:
        return usual[0]
    if files:
        return ".", len(files)
    free = (name for name in _USUAL_FOLDERS if not os.path.isfile(workspace.root / name))
    return next(free, "."), 0


def _find_repository_documents(root: Path, pages_directory: Path) -> tuple[str, ...]:
    """Return the README, AGENTS, CLAUDE and CONTRIBUTING files of `root` that `pages_directory` lacks.

    Symbolic links and the files that git ignores are omitted. An AgentX wiki takes no included files.
    """
    if is_agentx_folder(pages_directory):
        return ()
    directories = (root / name for name in _DOCUMENT_DIRECTORIES if root / name != pages_directory)
    paths = [
        file.relative_to(root).as_posix()
        for directory in directories
        if not os.path.islink(directory)
        for file in sorted(directory.glob("*"))
        if _REPOSITORY_DOCUMENT.fullmatch(file.name)
        and get_suffix(file.name) in (*MARKDOWN_SUFFIXES, *TEXT_DIALECTS)
        and os.path.isfile(file)
        and not os.path.islink(file)
    ]
    ignored_paths = git_says(root, "check-ignore", "--", *paths).splitlines() if paths else []
    return tuple(path for path in paths if path not in ignored_paths)


def _remote_source(root: Path, kind: str | None = None) -> dict[str, Any] | None:
    remotes = git_says(root, "remote").split()
    # In a fork, the issues and releases are upstream's.
    for name in sorted(remotes, key=lambda name: (name != "upstream", name != "origin")):
        if source := source_for_remote(git_says(root, "remote", "get-url", "--", name), kind):
            return source
    return None


def _exists(path: Path) -> AgentxError:
    return AgentxError(f"{path} exists already and was left as it is.", "Change it with `agentx config set`.")
