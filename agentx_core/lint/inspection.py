"""Linting a wiki: every rule that needs no model, over every page that the viewer may read."""

from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from functools import partial
from typing import NamedTuple

from agentx_core.errors import AgentxError
from agentx_core.facts.questions import read_questions
from agentx_core.lint import okf as format_rules
from agentx_core.lint.ignoring import Ignored
from agentx_core.lint.linking import LinkGraph
from agentx_core.lint.pages import page_faults, sheet_of
from agentx_core.lint.rules import Fault
from agentx_core.secrets import mask
from agentx_core.text import one_line
from agentx_core.wiki.access import can_read
from agentx_core.wiki.folder import UnreadablePage, Wiki
from agentx_core.wiki.formats.file_types import is_markdown, is_native_page
from agentx_core.wiki.markdown import blocks
from agentx_core.wiki.reading import MAX_PAGE_BYTES, peek
from agentx_core.wiki.stores import agent_store
from agentx_models.pages import PLAIN_STORE, SHARED_STORE, PageFile, SkippedDocument, Viewer


class Inspection(NamedTuple):
    files: list[PageFile]
    """The pages that were linted."""
    faults: list[Fault]


def inspect(
    wiki: Wiki,
    viewer: Viewer,
    *,
    agent: str | None = None,
    okf: bool = False,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Inspection:
    """With `agent`, only that agent's pages are reported on. Their links may still lead to any page."""
    now, links, ignored = datetime.now(UTC), LinkGraph(wiki), Ignored()
    files = sorted(wiki.files(wiki.stores()))
    linted: list[PageFile] = []
    unreadable: list[PageFile] = []
    faults: list[Fault] = []
    for done, file in enumerate(files, 1):
        try:
            if can_read(viewer, page := wiki.load(file)):
                sheet = sheet_of(file, page)
                links.add(sheet)
                ignored.add(file.location, page.lines, partial(blocks, page))
                linted.append(file)
                faults += page_faults(sheet, now)
                if okf and file.store == _bundle_store(wiki) and is_native_page(file.path):
                    faults += format_rules.page_faults(sheet)
        except UnreadablePage as error:
            # Nobody knows whose such a page is, so an agent is not told of it.
            if viewer.is_person:
                unreadable.append(file)
                rule = "unreadable" if is_markdown(file.path) else "skipped-document"
                faults.append(Fault(file.location, 1, rule, f"It {error.reason}. {error.next_step}"))
        progress(done, len(files))
    faults += links.faults()
    if agent and wiki.stores() != [PLAIN_STORE]:
        linted = [file for file in linted if file.store == agent_store(agent)]
        own = {file.location for file in linted + unreadable if file.store == agent_store(agent)}
        faults = [fault for fault in faults if fault.location in own]
    if viewer.is_person:
        for skipped in wiki.unlisted:
            rule = "skipped-document" if isinstance(skipped, SkippedDocument) else "unreadable"
            faults.append(Fault(str(wiki.root / skipped.path), 1, rule, f"It {skipped.reason}."))
    if okf and not wiki.is_agentx:
        plain = (file for file in linted if file.store == PLAIN_STORE and is_native_page(file.path))
        faults += format_rules.reserved_faults(wiki.root, plain, ignored)
    return Inspection(linted, sorted({*ignored.heeded(faults), *_disagreements(wiki)}))


def _bundle_store(wiki: Wiki) -> str:
    return SHARED_STORE if wiki.is_agentx else PLAIN_STORE


def _disagreements(wiki: Wiki) -> Iterator[Fault]:
    location = wiki.home / "_questions.json"
    try:
        questions = read_questions(wiki)
    except AgentxError as error:
        yield Fault(str(location), 1, "unreadable", str(error))
        return
    text = peek(location, MAX_PAGE_BYTES)
    for question in questions:
        if question.status == "open" and question.kind == "contradiction":
            line = text.count("\n", 0, max(text.find(f'"{question.id}"'), 0)) + 1
            message = (
                f"{one_line(mask(question.question), 400)} Run `agentx wiki answer {question.id} VALUE`."
            )
            yield Fault(str(location), line, "disagreement", message)
