"""A page's earlier versions as one viewer may see them, and putting one back."""

import difflib
import os
import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from agentx_core.errors import AgentxError, Conflict, UsageError
from agentx_core.text import one_line
from agentx_core.wiki.access import can_read
from agentx_core.wiki.browse import as_cited, no_such_page, places_of_file
from agentx_core.wiki.catalog import log_change, rebuild_catalog
from agentx_core.wiki.documents import read_bytes
from agentx_core.wiki.folder import UnreadablePage, Wiki
from agentx_core.wiki.formats.file_types import is_native_page
from agentx_core.wiki.stores import agent_store, key_of, split_key, writer_of
from agentx_core.wiki.versions import BadPath, page_bytes, page_file, replace_page, versions_of
from agentx_core.wiki.writing import Readers, StoredPage, readers_for, within
from agentx_models.absorb import PageHistory, PageVersion, Restored
from agentx_models.pages import PLAIN_STORE, Page, PageFile, Viewer

CURRENT = "current"


class _Version(NamedTuple):
    id: str
    file: Path
    page: Page


def history_of(wiki: Wiki, path: str, viewer: Viewer, limit: int | None = None) -> PageHistory:
    versions = _visible_versions(wiki, path, viewer)
    page = versions[0].page
    older: list[_Version | None] = [*versions[1:], None]
    return PageHistory(
        path=wiki.cite(page.store, page.path, viewer),
        total=len(versions),
        versions=tuple(
            PageVersion(id=new.id, replaced_at=_time(new.id), access=new.page.access, diff=_diff(old, new))
            for new, old in list(zip(versions, older, strict=True))[:limit]
        ),
    )


def restore(
    wiki: Wiki, path: str, viewer: Viewer, version: str | None = None, *, widen: bool = False
) -> Restored:
    """Put a version back, by default the latest. The page gains no reader unless a person says `widen`."""
    versions = _visible_versions(wiki, path, viewer)
    latest, chosen = versions[0], _chosen(versions, version)
    page, data = latest.page, read_bytes(chosen.file) or b""
    store, cited = page.store, wiki.cite(page.store, page.path, viewer)
    if not viewer.is_person and (store != agent_store(viewer.agent or "") or page.owner != viewer.agent):
        raise UsageError(f"The agent {viewer.agent} may restore its own pages only.", "Ask the operator.")
    if widen and not viewer.is_person:
        raise UsageError("--widen is for people.", "Leave it out, or ask the operator.")
    access, note = chosen.page.access, None
    if not within(_readers(chosen.page), _readers(page)):
        if widen:
            note = f"The page was {page.access}, and now has the readers of that version."
        else:
            data, access = _as_restricted(data, page, cited), page.access
            note = f"That version had more readers. The page stays {page.access}; --widen restores them too."
    seen = page_bytes(wiki, store, page.path)

    def put_back(now: bytes | None) -> bytes:
        loaded = _loaded(wiki, store, page.path, CURRENT, page_file(wiki, store, page.path))
        if now != seen or (loaded and loaded.page.lines != page.lines):
            raise Conflict(f"{cited} changed just now.", "Look at `agentx wiki history` again.")
        return data

    replace_page(wiki, store, page.path, put_back)
    if data != seen:
        log_change(wiki, store, "restore", page.path, public=access == "public")
    rebuild_catalog(wiki, store)
    undo = versions_of(wiki, store, page.path)[-1].stem if seen not in (None, data) else None
    return Restored(path=cited, version=chosen.id, access=access, changed=data != seen, undo=undo, note=note)


def _visible_versions(wiki: Wiki, path: str, viewer: Viewer) -> list[_Version]:
    """Newest first. The newest decides who may know of the page, and each other one who may read it."""
    cited = as_cited(wiki, path, viewer).removeprefix("./")
    for store, name in _places(wiki, cited, viewer):
        if not is_native_page(name) and (page := wiki.open(key_of(store, name), viewer)):
            return [_Version(CURRENT, wiki.root / name, page)]  # It is never written, so it has no others.
        with suppress(BadPath):
            files = [(file.stem, file) for file in reversed(versions_of(wiki, store, name))]
            current = _loaded(wiki, store, name, CURRENT, page_file(wiki, store, name))
            found = [*filter(None, (current, *(_loaded(wiki, store, name, *each) for each in files)))]
            # Nobody knows whose a page is that cannot be read, so only a person may mend it.
            is_known = current or viewer.is_person or wiki.file(key_of(store, name)) is None
            if found and is_known and can_read(viewer, found[0].page):
                return [each for each in found if can_read(viewer, each.page)]
    raise no_such_page(path, viewer)


def _places(wiki: Wiki, cited: str, viewer: Viewer) -> list[tuple[str, str]]:
    """What a path may stand for. A page that is gone may still be named by its file."""
    places = [split_key(key) for name in (cited, f"{cited}.md") for key in wiki.keys_for(name, viewer)]
    places += places_of_file(wiki, cited.replace("\0", ""))
    return [(store, path) for store, path in places if not writer_of(store)]


def _loaded(wiki: Wiki, store: str, path: str, id: str, file: Path) -> _Version | None:
    try:
        return _Version(id, file, wiki.load(PageFile(key_of(store, path), store, path, os.fspath(file), "")))
    except UnreadablePage:
        return None


def _chosen(versions: list[_Version], id: str | None) -> _Version:
    earlier = [each for each in versions if each.id != CURRENT]
    if not earlier:
        raise AgentxError("This page has no earlier version.", "One is kept each time agentx changes a page.")
    if id is None:
        return earlier[0]
    wanted = re.sub("[:.]", "-", id.strip().removesuffix(".md"))
    found = [each for each in earlier if each.id == wanted] or [e for e in earlier if e.id.startswith(wanted)]
    if len(found) != 1:
        cause = f'{"Several versions start with" if found else "There is no version"} "{one_line(id, 60)}".'
        raise UsageError(cause, "Copy its id from `agentx wiki history`.")
    return found[0]


def _readers(page: Page) -> Readers:
    return readers_for(page.access, page.owner or "", page.shared_with)


def _as_restricted(data: bytes, page: Page, cited: str) -> bytes:
    if page.store == PLAIN_STORE:
        raise AgentxError(
            f"{cited} is {page.access}, and that version had more readers.",
            "Add --widen to restore it with them, or copy its text from `agentx wiki history`.",
        )
    rights = {"owner": page.owner, "access": page.access, "shared_with": page.shared_with}
    return StoredPage(data).edited(f"that version of {cited}", rights)


def _diff(old: _Version | None, new: _Version) -> str:
    before = old.page.lines if old else ()
    return "\n".join(
        difflib.unified_diff(before, new.page.lines, old.id if old else "nothing", new.id, lineterm="")
    )


def _time(id: str) -> str | None:
    return None if id == CURRENT else f"{id[:13]}:{id[14:16]}:{id[17:19]}.{id[20:24]}"
