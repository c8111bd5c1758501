"""Whose pages a run covers, and which of them are due."""

from dataclasses import dataclass
from itertools import groupby

from agentx_core.errors import UsageError
from agentx_core.summaries.writing import extracted_line
from agentx_core.wiki.access import can_read, readers_of, viewer_for
from agentx_core.wiki.folder import UnreadablePage, Wiki
from agentx_core.wiki.formats.skipped import format_skip_warnings
from agentx_core.wiki.stores import agent_of, agent_store
from agentx_core.wiki.summaries import read_summaries
from agentx_models.pages import PLAIN_STORE, SHARED_STORE, Page, PageFile, SkippedDocument, Summary, Viewer


@dataclass(frozen=True)
class Plan:
    store: str
    viewer: Viewer
    pages: int
    due: int
    batches: list[list[PageFile]]
    gone: list[str]
    """The paths that have a line but no page."""
    warnings: list[str]


def agent_meant(wiki: Wiki, agent: str | None, every: bool) -> str | None:
    """The agent that `--agent` and `--all` stand for. None is everyone."""
    viewer = viewer_for(wiki.workspace, agent)
    if every and agent:
        raise UsageError("--all and --agent contradict each other.", "Give one of them.")
    if every and wiki.is_agentx and not viewer.is_person:
        raise _not_its_own(viewer)
    if not every and wiki.is_agentx and viewer.home is None:
        raise UsageError("No agent is named.", "Give --agent or --all.")
    meant = None if every else viewer.home
    stores_for(wiki, meant)
    return meant


def stores_for(wiki: Wiki, agent: str | None) -> list[str]:
    """The agent's store, or all of them. An agent gets only its own, and a plain folder's pages."""
    viewer = viewer_for(wiki.workspace, agent)
    if viewer.home != viewer.agent:
        raise _not_its_own(viewer)
    stores = wiki.stores()
    own = agent_store(viewer.home or "")
    if viewer.is_person and not (agent and wiki.is_agentx):
        return stores
    if not wiki.is_agentx:
        return [store for store in stores if store in (PLAIN_STORE, own)]
    if viewer.is_person and agent == SHARED_STORE and own not in stores:
        return [SHARED_STORE]
    if warning := wiki.unknown_agent_warning(viewer):
        raise UsageError(warning, "Check the agent's id.")
    return [own]


def label_of(store: str) -> str | None:
    return None if store == PLAIN_STORE else agent_of(store) or store


def plan_store(wiki: Wiki, store: str, *, by_model: bool, batch_size: int, limit: int | None) -> Plan:
    viewer = viewer_for(wiki.workspace, private=wiki.workspace.env.agent_id is None)
    summaries = read_summaries(wiki, store)
    files = sorted(wiki.files([store]))
    documents = [skipped for skipped in wiki.unlisted if isinstance(skipped, SkippedDocument)]
    warnings = [
        f"{each.path} {each.reason}." for each in wiki.unlisted if not isinstance(each, SkippedDocument)
    ]
    warnings += format_skip_warnings(documents)
    pages, due = 0, []
    for file in files:
        try:
            page = wiki.load(file)
        except UnreadablePage as error:
            warnings.append(str(error))
            continue
        if can_read(viewer, page):
            pages += 1
            if _is_due(page, summaries.get(page.path), by_model):
                due.append((sorted(readers_of(page)), file))
    # Only pages with the same readers share a call, so a line cannot give away a more restricted page.
    groups = [[file for _, file in group] for _, group in groupby(sorted(due[:limit]), lambda each: each[0])]
    batches = [group[at : at + batch_size] for group in groups for at in range(0, len(group), batch_size)]
    whole_store_is_its = viewer.is_person or wiki.is_agentx
    gone = summaries.keys() - {file.path for file in files} if whole_store_is_its else set()
    missing = [path for path in sorted(gone) if not _out_of_sight(wiki, store, path)]
    return Plan(store, viewer, pages, len(due), batches, missing, warnings if whole_store_is_its else [])


def _is_due(page: Page, line: Summary | None, by_model: bool) -> bool:
    if line is None or line.hash != page.content_hash:
        return True
    return line.mode == "extractive" and (by_model or line.s != extracted_line(page))


def _out_of_sight(wiki: Wiki, store: str, path: str) -> bool:
    """A page in a folder that could not be listed may well be there still."""
    cited = wiki.cite(store, path, Viewer())
    return any(cited.startswith(each.path.rstrip(".")) for each in wiki.unlisted)


def _not_its_own(viewer: Viewer) -> UsageError:
    return UsageError(
        f"The agent {viewer.agent} may summarise only its own pages.", "Leave out --agent and --all."
    )
