"""From one stale line that a question met to its repair."""

import asyncio
from contextlib import aclosing
from pathlib import Path

from agentx_core.errors import AgentxError
from agentx_core.facts.storing import LEDGER
from agentx_core.text import one_line
from agentx_core.verify.checking import WikiCheck
from agentx_core.verify.run import VerifyRun
from agentx_core.verify.store import read_repairs
from agentx_core.wiki.folder import Wiki
from agentx_core.wiki.formats.file_types import is_native_page
from agentx_core.wiki.stores import writer_of
from agentx_models.answers import StaleStatement
from agentx_models.pages import SHARED_STORE, Viewer
from agentx_models.verify import Repair, VerifyReport


def file_to_verify(wiki: Wiki, stale: StaleStatement, viewer: Viewer) -> Path | None:
    """None where verify cannot help: it reads no note or entity fact, and compares no fact with a page."""
    if stale.path == wiki.cite(SHARED_STORE, LEDGER.name, viewer):
        return wiki.home / LEDGER.name
    page = None if stale.fact_id else wiki.find(stale.path, viewer)
    file = wiki.file(page.key) if page and is_native_page(page.path) and not writer_of(page.store) else None
    return Path(file.location) if file else None


async def propose_fix(wiki: Wiki, stale: StaleStatement, viewer: Viewer) -> str:
    """Verify the line's file as `wiki verify --propose` does, and give the id of what waits for that line."""
    if (file := await asyncio.to_thread(file_to_verify, wiki, stale, viewer)) is None:
        raise AgentxError(
            f"No repair can be proposed for {one_line(stale.path, 200)}.", "Correct it by hand."
        )
    async with aclosing(WikiCheck(wiki, viewer, [str(file)])) as check:
        run = VerifyRun(check, propose=True)
        await asyncio.to_thread(run.find)
        await run.read()
        await asyncio.to_thread(run.propose_repairs)
        await asyncio.to_thread(run.settle_facts)
        return _waiting_for(stale, await asyncio.to_thread(run.report))


def waiting_repairs(wiki: Wiki) -> dict[str, list[Repair]]:
    """By page key."""
    found: dict[str, list[Repair]] = {}
    for repair in read_repairs(wiki):
        if repair.status == "pending":
            found.setdefault(repair.key, []).append(repair)
    return found


def _waiting_for(stale: StaleStatement, report: VerifyReport) -> str:
    """The line is known by its words, since it may have moved."""
    name = f"{one_line(stale.path, 200)}:{stale.line}"
    same = [each for each in report.stale if each.page_says == stale.page_says]
    if found := min(same, key=lambda each: abs(each.line - stale.line), default=None):
        if found.proposal:
            return found.proposal
        raise AgentxError(f"No repair was proposed for {name}: {found.note or 'it could not be saved'}.")
    if unread := next((each for each in report.unchecked if each.page_says == stale.page_says), None):
        raise AgentxError(
            f"{name} could not be checked again: {unread.reason.rstrip('.')}.",
            "Try again once that is mended.",
        )
    raise AgentxError(
        f"Verify finds nothing to repair at {name}: it or its source has changed, or it is ignored.",
        "Ask again to see how it stands now.",
    )
