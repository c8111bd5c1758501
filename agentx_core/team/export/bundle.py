"""Exporting a wiki: its public pages, an index for each folder, their attachments, and a site's settings."""

import os
import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path

from agentx_core.errors import UsageError
from agentx_core.lint.pages import sheet_of
from agentx_core.secrets import mask
from agentx_core.team import okf
from agentx_core.team.export.body import Body
from agentx_core.team.export.folder import write_folder
from agentx_core.team.export.header import keys_of
from agentx_core.team.export.naming import natural_path
from agentx_core.team.export.targets import Source, Targets
from agentx_core.text import one_line
from agentx_core.wiki.access import can_read
from agentx_core.wiki.folder import UnreadablePage, Wiki
from agentx_core.wiki.formats.file_types import is_native_page
from agentx_core.wiki.stores import agent_of
from agentx_models.pages import PLAIN_STORE, SHARED_STORE, SkippedDocument, Viewer
from agentx_models.team import ExportResult, LeftOut

Listing = dict[str, list[tuple[str, str, str]]]


def export_okf(
    wiki: Wiki,
    folder: Path,
    *,
    force: bool = False,
    drafts: bool = False,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> ExportResult:
    """With `force`, files of an earlier export that were since edited are replaced too."""
    folder = Path(os.path.realpath(os.path.expanduser(folder)))
    _check_apart(wiki, folder)
    sources, skipped = _public_pages(wiki, drafts)
    targets = Targets(wiki, sources)
    files: dict[str, bytes | Path] = {}
    listing: Listing = defaultdict(list)
    unlinked: list[LeftOut] = []
    for done, source in enumerate(sources, 1):
        path, body = targets.paths[source.page.key], Body(source, targets)
        text = body.text()
        keys = keys_of(source, targets.titles[source.page.key], text)
        files[path] = (okf.header(keys) + text).encode(errors="replace")
        listing[posixpath.dirname(path)].append(
            (keys["title"], posixpath.basename(path), keys["description"])
        )
        unlinked += [
            LeftOut(name=path, reason=f"{one_line(target, 120)} is not exported")
            for target in dict.fromkeys(body.unlinked)
        ]
        progress(done, len(sources))
    files |= dict(_indexes(targets.folders, listing))
    files |= {path: file for file, path in targets.attachments.found.items()}
    site = okf.site_files()
    written, removed = write_folder(folder, files | site, adjustable=site, force=force)
    natural = {source.page.key: mask(natural_path(source.page.store, source.page.path)) for source in sources}
    # A document that a page links to was copied as an attachment.
    skipped = [each for each in skipped if wiki.root / each.name not in targets.attachments.found]
    return ExportResult(
        dir=str(folder),
        pages=len(sources),
        attachments=len(targets.attachments.found),
        written=written,
        removed=removed,
        renamed={natural[key]: path for key, path in targets.paths.items() if path != natural[key]},
        unlinked=tuple(unlinked),
        # Nobody knows whose an unreadable page is, so an agent is not told of it.
        skipped=() if wiki.workspace.env.agent_id else tuple(skipped),
    )


def _check_apart(wiki: Wiki, folder: Path) -> None:
    for root in (wiki.root, wiki.home):
        if folder.is_relative_to(root) and not any(p[0] == "." for p in folder.relative_to(root).parts):
            raise UsageError(
                f"{folder} is inside the wiki, which would read the export as more pages.",
                "Name a folder outside it.",
            )


def _public_pages(wiki: Wiki, drafts: bool) -> tuple[list[Source], list[LeftOut]]:
    stores = [name for name in wiki.stores() if name in (PLAIN_STORE, SHARED_STORE) or agent_of(name)]
    sources, skipped = list[Source](), list[LeftOut]()
    for file in sorted(wiki.files(stores)):
        if not is_native_page(file.path):
            reason = "only Markdown files in the wiki's directory are exported as pages"
            skipped.append(LeftOut(name=file.path, reason=reason))
            continue
        try:
            if not can_read(Viewer(), page := wiki.load(file)):
                continue
            if not drafts and (sheet_of(file, page).header.text("draft") or "").lower() == "true":
                reason = "it is a draft (--drafts exports those too)"
                skipped.append(LeftOut(name=natural_path(file.store, file.path), reason=reason))
            else:
                sources.append(Source(file, page))
        except UnreadablePage as error:
            skipped.append(LeftOut(name=natural_path(file.store, file.path), reason=f"it {error.reason}"))
    unlisted = (each for each in wiki.unlisted if not isinstance(each, SkippedDocument))
    return sources, skipped + [LeftOut(name=each.path, reason=f"it {each.reason}") for each in unlisted]


def _indexes(folders: set[str], pages: Listing) -> Iterator[tuple[str, bytes]]:
    below: Listing = defaultdict(list)
    for parent, name in map(posixpath.split, sorted(folders - {""})):
        below[parent].append((name, f"{name}/index.md", ""))
    for folder in folders:
        entries = below[folder] + sorted(pages[folder], key=lambda entry: (entry[0].casefold(), entry[1]))
        text = okf.index_lines(posixpath.basename(folder) or "Wiki", entries)
        yield posixpath.join(folder, "index.md"), (("" if folder else okf.ROOT_HEADER) + mask(text)).encode()
