"""Which pages a run covers, and what each of them says that a source could contradict."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from agentx_core.errors import UsageError
from agentx_core.facts.storing import LEDGER
from agentx_core.rules.doubts import Doubt
from agentx_core.rules.ignore_markers import ignored_lines
from agentx_core.rules.sentences import Sentence, sentences_of
from agentx_core.rules.statements import Findings, Statement, find_statements
from agentx_core.text import count, one_line
from agentx_core.wiki.access import can_read
from agentx_core.wiki.folder import UnreadablePage, Wiki
from agentx_core.wiki.formats.file_types import CONVERTED_FORMATS, get_suffix, is_markdown
from agentx_core.wiki.formats.skipped import format_skip_warnings
from agentx_models.pages import PLAIN_STORE, Page, PageFile, Viewer
from agentx_models.reads import Repository
from agentx_models.verify import Finding

# A revert is known to no host, and a sentence beside a reference is seldom about it.
_WORTH_SETTLING = ("deploy", "progress", "names")


@dataclass
class Scanned:
    page: Page
    path: str
    """As the viewer cites it."""
    file: str
    statements: list[Statement]
    unclear: list[Doubt]
    ignored: int = 0
    settled: list[Statement] = field(default_factory=list)
    """What a model made of the unclear sentences."""


@dataclass
class Scan:
    pages: list[Scanned] = field(default_factory=list)
    """Those with something to check."""
    opened: set[str] = field(default_factory=set)
    """The key of every page that was read."""
    unreadable: list[Finding] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def detect(page: Page, listed: Sequence[Repository], hints: Sequence[str] = ()) -> Findings:
    """The detector, as a query runs it. `hints` stand in for the question, to tell the repository."""
    sentences = [sentence for block in sentences_of(page).values() for sentence in block]
    return find_statements(sentences, listed, ["\n".join(page.lines), *hints])


def scan_page(
    page: Page, listed: Sequence[Repository], hints: Sequence[str] = (), *, path: str = "", file: str = ""
) -> Scanned:
    found, ignored = detect(page, listed, hints), ignored_lines(page)

    def is_heeded(sentence: Sentence) -> bool:
        return ignored.isdisjoint(sentence.line_numbers)

    # "Added in other/repo#12" tells where something came from, which nobody needs to be warned of.
    said = [each for each in found.statements if not (each.value == "landed" and each.problem)]
    heeded = [each for each in said if is_heeded(each.sentence)]
    understood = {each.sentence for each in found.statements}
    unclear = {
        (doubt.sentence, doubt.read): doubt
        for doubt in found.doubts
        if doubt.read and doubt.cause in _WORTH_SETTLING
        if doubt.sentence not in understood and is_heeded(doubt.sentence)
    }
    return Scanned(page, path, file, heeded, list(unclear.values()), len(said) - len(heeded))


def scan_wiki(
    wiki: Wiki,
    viewer: Viewer,
    listed: Sequence[Repository],
    paths: Sequence[str],
    hints: Mapping[str, Sequence[str]],
    progress: Callable[[int, int], None] | None = None,
) -> Scan:
    """Every page that the viewer may read; with `paths`, those that are or lie in one of them."""
    scan, hidden = Scan(), 0
    files = sorted(_chosen(wiki, wiki.files(wiki.stores()), paths, viewer, scan.warnings))
    if viewer.is_person and not paths:
        scan.warnings += format_skip_warnings(wiki.unlisted)
    # A converted document cannot hold an ignore marker, so it is checked only if `paths` names the file.
    requested = set(map(os.path.realpath, paths))
    converted = {
        file
        for file in files
        if get_suffix(file.path) in CONVERTED_FORMATS and file.location not in requested
    }
    if converted and viewer.is_person:
        scan.warnings.append(
            f"{count(len(converted), 'converted document')} went unchecked; name one to check it."
        )
    files = [file for file in files if file not in converted]
    for done, file in enumerate(files, 1):
        cited = wiki.cite(file.store, file.path, viewer)
        try:
            page = wiki.load(file)
        except UnreadablePage as error:
            # Nothing tells who may read it, so its name is kept from agents.
            if not is_markdown(file.path):
                scan.warnings.append(f"{one_line(cited)} is skipped: it {error.reason}.")
            elif viewer.is_person or file.store == PLAIN_STORE:
                scan.unreadable.append(
                    Finding(rule="unreadable", level="error", file=file.location, line=1, message=str(error))
                )
            continue
        if not can_read(viewer, page):
            hidden += 1
            continue
        scan.opened.add(page.key)
        scanned = scan_page(page, listed, hints.get(page.key, ()), path=cited, file=file.location)
        if scanned.statements or scanned.unclear or scanned.ignored:
            scan.pages.append(scanned)
        if progress and viewer.is_person:
            progress(done, len(files))
    if hidden and viewer.is_person:
        scan.warnings.append(f"{count(hidden, 'restricted page')} went unchecked; --private includes them.")
    elif not (scan.opened or scan.unreadable or paths):
        scan.warnings.append(f"There is no page to check in {wiki.root}.")
    return scan


def covers(paths: Sequence[str], location: str | Path) -> bool:
    return not paths or any(Path(location).is_relative_to(os.path.realpath(path)) for path in paths)


def _chosen(
    wiki: Wiki, files: list[PageFile], paths: Sequence[str], viewer: Viewer, warnings: list[str]
) -> list[PageFile]:
    if not paths:
        return files
    by_location = {file.location: file for file in files}
    chosen: dict[str, PageFile] = {}
    passed_over = []
    for path in paths:
        if not os.path.lexists(path):
            raise UsageError(f"{one_line(path)} does not exist.", "Give the path of a page or of a folder.")
        real = os.path.realpath(path)
        if os.path.isdir(real):
            inside = [file for file in files if file.location.startswith(os.path.join(real, ""))]
        else:
            inside = [by_location[real]] if real in by_location else []
        chosen |= {file.key: file for file in inside}
        if not inside and os.path.basename(real) != LEDGER.name:
            passed_over.append(one_line(os.path.basename(path)))
    if passed_over and viewer.is_person:
        names = ", ".join(passed_over[:5]) + (", …" if len(passed_over) > 5 else "")
        warnings.append(f"Not among the pages of {wiki.root}, and so not checked: {names}.")
    return list(chosen.values())
