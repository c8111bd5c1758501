"""The MCP server, whatever carries it."""

from contextlib import nullcontext
from inspect import cleandoc
from pathlib import Path

from mcp.server.mcpserver import MCPServer
from mcp.types import ToolAnnotations

from agentx_app.mcp import (
    absorbing,
    asking,
    facts,
    feedback,
    knowledge,
    knowledge_review,
    live,
    memory,
    pages,
)
from agentx_app.mcp.calls import BackendSource, explaining_failure
from agentx_models import __version__

_READS_FILES = ToolAnnotations(
    read_only_hint=True, destructive_hint=False, idempotent_hint=True, open_world_hint=False
)
_READS_SOURCES = _READS_FILES.model_copy(update={"open_world_hint": True})
# What these replace is kept as an earlier version.
_WRITES = _READS_FILES.model_copy(update={"read_only_hint": False})

# A function's name is the tool's, and its docstring is what the agent is told about it.
_TOOLS = (
    (asking.agentx_wiki_query, "Ask the wiki", _READS_SOURCES),
    (feedback.wiki_feedback, "Rate an answer", _WRITES),
    (pages.ground, "Search the wiki", _READS_FILES),
    (pages.read_markdown, "Read a page", _READS_FILES),
    (pages.list_tree, "List the pages", _READS_FILES),
    (pages.list_corpora, "List the wikis and live sources", _READS_FILES),
    (live.live_read, "Check at the source", _READS_SOURCES),
    (memory.recall, "Recall notes and facts", _READS_FILES),
    (memory.remember, "Write a note", _WRITES.model_copy(update={"idempotent_hint": False})),
    (facts.record_fact, "Record a checked fact", _WRITES),
    (absorbing.list_pending_entries, "List what is not yet in the wiki", _READS_FILES),
    (absorbing.propose_page, "Propose a page", _WRITES),
    (knowledge.search_wiki, "Search the team's facts", _READS_FILES),
    (knowledge.wiki_page, "Read an entity's facts", _READS_FILES),
    (knowledge.wiki_graph, "List an entity's neighbours", _READS_FILES),
    (knowledge.propose_fact, "Propose a fact", _WRITES),
    (knowledge.list_wiki_inbox, "List proposed facts", _READS_FILES),
    (knowledge_review.review_wiki_fact, "Review a proposed fact", _WRITES),
    (knowledge_review.edit_wiki_fact, "Correct a fact", _WRITES),
    (knowledge_review.retire_wiki_fact, "Retire a fact", _WRITES),
    (knowledge.pin_wiki_fact, "Pin or unpin a fact", _WRITES),
)


def build_server(backend_of: BackendSource) -> MCPServer[BackendSource]:
    server = MCPServer[BackendSource](
        "agentx-wiki",
        title="AgentX wiki",
        version=__version__,
        instructions=Path(__file__).with_name("instructions.txt").read_text(encoding="utf-8"),
        lifespan=lambda _: nullcontext(backend_of),
        log_level=None,
        # The tools never change, and an open subscription would hold up the daemon's stop.
        subscriptions=False,
    )
    for function, title, annotations in _TOOLS:
        server.add_tool(
            explaining_failure(function),
            title=title,
            description=cleandoc(function.__doc__ or ""),
            annotations=annotations,
        )
    return server
