"""The tools that search, read and list pages."""

import os
from asyncio import to_thread
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from time import monotonic
from typing import Annotated

from mcp.types import CallToolResult
from pydantic import Field

from agentx_app.mcp import views
from agentx_app.mcp.calls import ToolContext, caller, reply, reporting
from agentx_app.mcp.corpora import DEFAULT, CorpusName, corpus_named, default_folder
from agentx_app.mcp.live import live_sources
from agentx_app.mcp.shapes import Corpora, Corpus, Found, PageText, Tree
from agentx_core.inference.registry import format_download_progress
from agentx_core.query.retrieval import rank_pages
from agentx_core.search.index import SearchIndex
from agentx_core.search.results import checked_query
from agentx_core.wiki.browse import PageNotFound, page_tree, read_page
from agentx_core.wiki.locating import corpora
from agentx_models.pages import Viewer

_MAX_FILES = 20
_SECONDS_BETWEEN_REPORTS = 1.0


async def ground(
    context: ToolContext,
    query: Annotated[str, Field(description="A few words, a question or an identifier.")],
    corpus: CorpusName = None,
    top_files: Annotated[int, Field(ge=1, description="The most pages to return, up to 20.")] = 5,
    chunks_per_file: Annotated[int, Field(ge=1, description="The most passages of a page, up to 3.")] = 3,
) -> Annotated[CallToolResult, Found]:
    """Search the wiki by meaning and keywords. Returns the best pages by rank, each with its passages.

    Search for one thing at a time. If match is weak, even the first page may be beside the point. Cite
    a passage as path:start-end, and open more lines with read_markdown.
    """
    query = checked_query(query)

    def search(index: SearchIndex, viewer: Viewer, progress: Callable[[str], None]) -> Found:
        wiki, limit = index.wiki, min(top_files, _MAX_FILES)
        ranked = rank_pages(
            index, query, wiki.scope(viewer), limit, lambda *sizes: progress(format_download_progress(*sizes))
        )
        pages = [wiki.open(hit.key, viewer) for hit in ranked.hits]
        paths = [wiki.cite(hit.store, hit.path, viewer) for hit in ranked.hits]
        return views.build_found(ranked, pages, paths, chunks_per_file)

    async with _current_index(context, corpus) as (index, viewer), reporting(context) as progress:
        found = await to_thread(search, index, viewer, progress)
    return reply(views.found_text(found), found)


async def read_markdown(
    context: ToolContext,
    path: Annotated[
        str,
        Field(
            description="As ground, list_tree or a citation gives it. It may end in :start-end.",
            max_length=4096,
        ),
    ],
    corpus: CorpusName = None,
    line_numbers: Annotated[bool, Field(description="Put its number before each line.")] = True,
    lines: Annotated[str | None, Field(description='Only these lines: "7", "7-12" or "7-".')] = None,
    agent: Annotated[
        str | None, Field(description="Only for a citation: the agent that you gave agentx_wiki_query.")
    ] = None,
) -> Annotated[CallToolResult, PageText]:
    """Read a wiki page, or some of its lines, to confirm what it says and where before you cite it.

    A long page comes in parts: pass nextLines as lines to go on. A page tells what was true when it was
    written, so check the state of an issue, release or deploy with live_read.
    """
    backend, viewer = await caller(context, agent)
    async with backend.services(await corpus_named(backend, corpus)) as services:
        try:
            excerpt = await to_thread(read_page, services.wiki, path, viewer, lines or None)
        except PageNotFound as error:
            raise PageNotFound(error.cause, "Give a path exactly as ground or list_tree does.") from None
    page = views.page(excerpt, line_numbers)
    return reply(views.page_text(page), page)


async def list_tree(
    context: ToolContext,
    corpus: CorpusName = None,
    path: Annotated[str, Field(description="List only this folder.")] = "",
    offset: Annotated[int, Field(ge=0, description="The nextOffset of the call before.")] = 0,
) -> Annotated[CallToolResult, Tree]:
    """List the wiki's folders and pages, with titles and summaries, to learn what it covers and its words.

    A long list comes in parts: narrow it with path, or go on with offset. To find a fact, use ground.
    """

    def listed(index: SearchIndex, viewer: Viewer) -> Tree:
        return views.tree(page_tree(index, viewer, path), path, offset)

    async with _current_index(context, corpus) as (index, viewer):
        tree = await to_thread(listed, index, viewer)
    return reply(views.tree_text(tree), tree)


async def list_corpora(context: ToolContext) -> Annotated[CallToolResult, Corpora]:
    """List the wikis that the other tools can open, and the repositories that live_read can check."""
    backend, viewer = await caller(context)
    default = await default_folder(backend)
    folders = {name: os.path.realpath(folder) for name, folder in corpora(backend.workspace).items()}
    if default and str(default) not in folders.values():
        # If a corpus has taken the usual name, this one is chosen by giving none.
        folders = {"" if DEFAULT in folders else DEFAULT: str(default), **folders}
    if not folders:
        # Opening it again raises the reason why there is none.
        async with backend.services(None):
            pass
    offered = Corpora(
        corpora=tuple(
            Corpus(name=name, dir=dir, exists=os.path.isdir(dir), default=dir == str(default))
            for name, dir in folders.items()
        ),
        live=live_sources(backend),
        agent=viewer.agent,
    )
    return reply(views.corpora_text(offered), offered)


@asynccontextmanager
async def _current_index(
    context: ToolContext, corpus: str | None
) -> AsyncIterator[tuple[SearchIndex, Viewer]]:
    backend, viewer = await caller(context)
    async with backend.services(await corpus_named(backend, corpus)) as services:
        async with reporting(context) as progress:
            reported = monotonic()

            def report(done: int, total: int) -> None:
                # The numbers count hidden pages too, so they are not passed on.
                nonlocal reported
                if monotonic() - reported >= _SECONDS_BETWEEN_REPORTS:
                    reported = monotonic()
                    progress("Indexing the pages")

            await to_thread(services.index.refresh, report)
        yield services.index, viewer
