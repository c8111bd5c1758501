"""Telling what kind of folder one is: AgentX's, an Obsidian vault, or an OKF bundle."""

import os
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from agentx_core.wiki.reading import is_utf8, peek, split_lines
from agentx_models.pages import SHARED_STORE

OKF_RESERVED = ("index.md", "log.md")

_AGENTX_RESERVED = ("raw", "wiki.md", "log.md", "worldview.md")
_SAMPLE = 5
_INDEX_LINES = 10
_AGENTX_FILES = {
    "_index.json": re.compile(
        r'\s*\{\s*"articles"\s*:\s*\[\s*(?:\]\s*,\s*"lastRebuilt"|\{.*"owner")', re.DOTALL
    ),
    "_summaries.json": re.compile(r'\s*\{\s*"version"\s*:\s*1\s*,\s*"summaries"'),
    "_facts.json": re.compile(r'\s*\{\s*"version"\s*:\s*1\s*,\s*"facts"'),
    "_absorbed.json": re.compile(r'\s*\{\s*"entries"\s*:\s*\{'),
    "_index.md": re.compile(r"# [^\n]*\s+_Last rebuilt: \d{4}-"),
}
_OKF_INDEX_LINE = re.compile(r"\s*$|#|\s*[*-] \[")


def is_agentx_folder(root: Path) -> bool:
    """By its place, or by a file that only AgentX writes. Folder names alone prove nothing."""
    if root.parts[-2:] == (".agentx", "wiki") or _has_agentx_file(root):
        return True
    if any(_has_keys(entry, "id", "agent", "source") for entry in _sample(root / "raw" / "entries")):
        return True
    return any(
        _has_agentx_file(store)
        or _has_agentx_file(store.parent)
        or any(_has_keys(page, "title", "owner") for page in _sample(store))
        for store in agent_folders(root).values()
    )


def agent_folders(root: Path) -> dict[str, Path]:
    """The store of each agent. A link is not a store."""
    try:
        names = [] if os.path.islink(root / "agents") else sorted(os.listdir(root / "agents"))
    except OSError:
        return {}
    return {name: folder for name in names if (folder := agent_folder(root, name))}


def agent_folder(root: Path, agent: str) -> Path | None:
    if not agent or agent.startswith(".") or not is_utf8(agent) or re.search(r"[/\\\0]", agent):
        return None
    folder = root / "agents" / agent / "graph"
    real = os.path.isdir(folder) and not any(map(os.path.islink, (folder, *folder.parents[:2])))
    return folder if real else None


def is_reserved(store: str, name: str) -> bool:
    """Whether AgentX keeps something other than pages under this name, at the top of the store."""
    name = name.lower()
    return name.startswith("_") or name in _AGENTX_RESERVED or (name, store) == ("agents", SHARED_STORE)


def is_vault(root: Path) -> bool:
    return any(os.path.isdir(folder / ".obsidian") for folder in (root, *root.parents))


def is_bundle(folder: str, *, guess: bool) -> bool:
    """Whether its index says so. With `guess`, also when its index and pages have a bundle's shape."""
    index = os.path.join(folder, "index.md")
    if _has_keys(index, "okf_version"):
        return True
    if not guess or not all(map(_OKF_INDEX_LINE.match, split_lines(peek(index))[:_INDEX_LINES])):
        return False
    pages = _sample(Path(folder))
    log = peek(os.path.join(folder, "log.md"))
    return bool(pages) and not log.startswith("---") and all(_has_keys(page, "type") for page in pages)


def _has_agentx_file(folder: Path) -> bool:
    return any(start.match(peek(folder / name)) for name, start in _AGENTX_FILES.items())


def _has_keys(page: str, *keys: str) -> bool:
    opener, _, rest = "\n".join(split_lines(peek(page))).partition("\n")
    header = "\n" + rest.partition("\n---")[0]
    return opener.strip() == "---" and all(f"\n{key}:" in header for key in keys)


def _sample(folder: Path) -> list[str]:
    """The first few pages, found without walking far."""

    def pages() -> Iterator[str]:
        for parent, folders, names in islice(os.walk(folder), 20):
            folders[:] = sorted(name for name in folders if not name.startswith((".", "_")))
            for name in sorted(names):
                if (
                    name.endswith(".md")
                    and name[0].islower() | name[0].isdigit()
                    and name not in OKF_RESERVED
                ):
                    yield os.path.join(parent, name)

    return list(islice(pages(), _SAMPLE))
