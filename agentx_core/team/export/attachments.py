"""The files that public pages link to. A link is no way to take just any file out of the folder."""

import os
import posixpath
from functools import cached_property
from pathlib import Path

from agentx_core.files import decode, encode_like
from agentx_core.secrets import mask
from agentx_core.team.export.naming import Paths, natural_path
from agentx_core.wiki.folder import UnreadablePage, Wiki
from agentx_core.wiki.gitignore import ignore_file, ignored, inherited
from agentx_core.wiki.links import normal
from agentx_models.pages import PLAIN_STORE, SHARED_STORE, PageFile

MAX_ATTACHMENT_BYTES = 50_000_000

IMAGES = (".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".avif", ".bmp", ".ico")
_TEXT = (".svg", ".txt", ".csv", ".tsv", ".json", ".yaml", ".yml", ".xml", ".sql", ".py", ".sh", ".drawio")
_DOCUMENTS = (".pdf", ".docx", ".xlsx", ".pptx", ".odt", ".ods", ".odp", ".zip")
_MEDIA = (".mp3", ".mp4", ".mov", ".webm", ".wav", ".ogg")
_KINDS = (*IMAGES, *_TEXT, *_DOCUMENTS, *_MEDIA)


class Attachments:
    def __init__(self, wiki: Wiki, paths: Paths) -> None:
        self._wiki = wiki
        self._paths = paths
        self.found: dict[Path, str] = {}
        """Each file, and its path in the bundle."""

    def add(self, source: PageFile, target: str, *, by_name: bool) -> str | None:
        """The path in the bundle of the file that the page links to, if it may go along."""
        if not target.lower().endswith(_KINDS) or not (root := self._wiki.store_dir(source.store)):
            return None
        joined = posixpath.join(posixpath.dirname(source.path), target)
        if posixpath.normpath(joined).startswith("../"):
            return None
        places = [posixpath.normpath(posixpath.join("/", joined))[1:]]
        if target.startswith(f"/{root.name}/"):
            places.append(posixpath.normpath(target)[len(root.name) + 2 :])
        if by_name:
            named = self._by_name.get(normal(posixpath.basename(target)), [])
            places += [target, *(path for path in named if source.store == PLAIN_STORE)]
        for path in places:
            if (file := root / path) in self.found:
                return self.found[file]
            if self._may_go(source.store, root, path):
                self.found[file] = self._paths.take(natural_path(source.store, path))
                return self.found[file]
        return None

    def _may_go(self, store: str, root: Path, path: str) -> bool:
        parts, file = path.split("/"), root / path
        if "\0" in path or any(part[:1] in ("", ".") for part in parts) or not os.path.isfile(file):
            return False
        if file.resolve() != root.resolve() / path or file.stat().st_size > MAX_ATTACHMENT_BYTES:
            return False
        # AgentX's own records and settings can name private pages.
        if parts[-1].lower() == "agentx.json" or (parts[-1][0] == "_" and file.suffix.lower() == ".json"):
            return False
        if store != PLAIN_STORE:
            others = ("raw", "agents") if store == SHARED_STORE else ("raw",)
            return parts[0][0] != "_" and parts[0].lower() not in others and os.access(file, os.R_OK)
        rules, walked = inherited(root, self._wiki.workspace.root), ""
        for part in parts:
            rules += ignore_file(os.fspath(root / walked), walked)
            walked += f"{part}/"
            if ignored(rules, walked):
                return False
        return os.access(file, os.R_OK) and not self._is_restricted(path)

    def _is_restricted(self, path: str) -> bool:
        """Return whether the file is a page of the plain store whose header restricts access."""
        try:
            page_file = self._wiki.file(path)
            return page_file is not None and self._wiki.load(page_file).access != "public"
        except UnreadablePage:
            return False

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        """As in Obsidian, where `![[plan.png]]` is that file wherever it lies."""
        named: dict[str, list[str]] = {}
        for parent, folders, names in os.walk(self._wiki.root):
            folders[:] = sorted(name for name in folders if name[0] != "." and name != "node_modules")
            for name in names:
                if name.lower().endswith(_KINDS):
                    path = Path(parent, name).relative_to(self._wiki.root).as_posix()
                    named.setdefault(normal(name), []).append(path)
        return named


def content_of(file: Path) -> bytes:
    """Text goes through the secret screen."""
    data = file.read_bytes()
    if file.suffix.lower() not in _TEXT:
        return data
    text = decode(data)
    return data if (masked := mask(text)) == text else encode_like(data, masked)
