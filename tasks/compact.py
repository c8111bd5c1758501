"""The steps of the compaction flow."""

from asyncio import to_thread

from agentx_core.analytics import compaction, retention
from agentx_core.analytics.upkeep import ready_database
from agentx_core.errors import AgentxError
from agentx_core.files import remove_abandoned_drafts
from agentx_core.memory.shelves import named_folders
from agentx_core.wiki.locating import corpora
from agentx_core.workspace import Workspace
from tasks.runtime import step


@step("move the spool to Parquet")
async def move_spool(workspace: Workspace) -> int:
    return await to_thread(compaction.compact_spool, workspace)


@step("drop expired days")
async def drop_expired(workspace: Workspace) -> int:
    return await to_thread(retention.drop_expired, workspace)


@step("prune old sessions")
async def prune_sessions(workspace: Workspace) -> int:
    return await to_thread(retention.prune_sessions, workspace)


@step("remove abandoned drafts")
async def remove_drafts(workspace: Workspace) -> None:
    """From our own folder, and from those of pages and notes that the settings name."""
    pages = [workspace.path(workspace.config.wiki.dir)] if workspace.config.wiki.dir else []
    named = (*pages, *corpora(workspace).values(), *named_folders(workspace).values())
    for folder in dict.fromkeys((workspace.state_dir(), *named)):
        await to_thread(remove_abandoned_drafts, folder)


@step("refresh the analyst's views")
async def refresh_views(workspace: Workspace) -> tuple[str, ...]:
    """Returns warnings: an analyst who holds the file does not fail the job."""
    try:
        await to_thread(ready_database, workspace)
    except AgentxError as error:
        return (str(error),)
    return ()
