"""The files of `wiki.include`: pages of the plain store that the directory listing does not reach.

Each is cited by its path relative to the wiki's directory, such as `../README.md`.
"""

import os
from pathlib import Path

from agentx_core.wiki.formats.file_types import get_skip_reason
from agentx_core.wiki.stamps import Stamper
from agentx_core.workspace import Workspace
from agentx_models.pages import PLAIN_STORE, PageFile, SkippedDocument, SkippedPage


def resolve_included_paths(workspace: Workspace, root: Path) -> dict[str, str]:
    """Return the location of each `wiki.include` entry by cited path; none unless `root` is `wiki.dir`."""
    config = workspace.config.wiki
    if not (config.include and config.dir) or os.path.realpath(workspace.path(config.dir)) != str(root):
        return {}
    locations = (os.path.abspath(workspace.path(name)) for name in config.include)
    return {Path(os.path.relpath(location, root)).as_posix(): location for location in locations}


def stat_included_file(path: str, location: str) -> PageFile | SkippedPage:
    """Return the file at `location` as a listing would, or why it is skipped. Links are not followed."""
    if (stamp := Stamper.of_file(location)) is None:
        problem = "is not a regular file" if os.path.lexists(location) else "does not exist"
        return SkippedDocument(path=path, reason=f"is in wiki.include but {problem}")
    if reason := get_skip_reason(path):
        return SkippedDocument(path=path, reason=reason)
    return PageFile(path, PLAIN_STORE, path, location, stamp)
