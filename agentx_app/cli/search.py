"""`wiki search` and `wiki index`."""

import os
from typing import TYPE_CHECKING, Annotated

import typer

from agentx_app.cli.local_models import embed_passages, update_vectors
from agentx_app.cli.options import (
    Agent,
    Corpus,
    Cwd,
    Dir,
    Json,
    Private,
    current_index,
    wiki_at,
)
from agentx_app.cli.terminal import note, print_json, say, warn
from agentx_core.errors import UsageError
from agentx_core.text import count, one_line

if TYPE_CHECKING:
    pass


def search(
    query: Annotated[list[str], typer.Argument(help="Any text: a few words, a question, an identifier.")],
    limit: Annotated[
        int, typer.Option("--limit", "--max", min=1, max=1000, help="The most pages shown.")
    ] = 10,
    dir: Dir = None,
    corpus: Corpus = None,
    agent: Agent = None,
    private: Private = False,
    as_json: Json = False,
    cwd: Cwd = None,
) -> None:
    """Find the pages, and the lines in them, that best match some text."""
    from agentx_core.search.results import checked_query, search_results

    text = checked_query(" ".join(query))
    wiki, viewer = wiki_at(cwd, dir, corpus, agent, private)
    found = current_index(wiki, viewer)
    results = search_results(found, text, viewer, limit)
    if found.semantic_error:
        warn(f"Only keywords were used. {found.semantic_error}")
    if as_json:
        print_json([result.to_json() for result in results])
    elif not results:
        note(f"No page matches, among {count(found.count(wiki.scope(viewer)), 'page')}.")
    else:
        for result in results:
            say(f"{result.rank}. ", (one_line(result.title), "bold"))
            for chunk in result.chunks:
                place = f"{one_line(result.path)}:{chunk.line_start}-{chunk.line_end}"
                headings = one_line(" > ".join(h for h in chunk.heading_path if h != result.title))
                say((place, "cyan"), (f"  {headings}" if headings else "", "dim"), indent=3)
                say(chunk.snippet, indent=5)
            if not result.chunks:
                say((one_line(result.path), "cyan"), indent=3)


def index(
    embed: Annotated[
        bool, typer.Option("--embed", help="Make `wiki search` use the vectors too, as questions do.")
    ] = False,
    model: Annotated[
        str | None, typer.Option("--model", help="With --embed: an embedding model's hub name or directory.")
    ] = None,
    drop_embeddings: Annotated[
        bool, typer.Option("--drop-embeddings", help="Delete the vectors, and undo --embed.")
    ] = False,
    rebuild: Annotated[bool, typer.Option("--rebuild", help="Index every page again.")] = False,
    dir: Dir = None,
    corpus: Corpus = None,
    as_json: Json = False,
    cwd: Cwd = None,
) -> None:
    """Update the search index, download the local models, and embed every passage that has no vector."""
    from agentx_core.wiki.vectors.settings import delete_vectors

    if model is not None and not embed:
        raise UsageError("--model names the model for --embed.", "Add --embed.")
    wiki, viewer = wiki_at(cwd, dir, corpus)
    if embed and not wiki.workspace.config.wiki.search.semantic:
        raise UsageError("--embed needs local models, and wiki.search.semantic is false.", "Set it to true.")
    found = current_index(wiki, viewer, rebuild=rebuild)
    pages = found.count(wiki.scope(viewer.model_copy(update={"operator": viewer.is_person})))
    embedded = None
    if drop_embeddings:
        delete_vectors(wiki)
    if embed:
        name = os.path.abspath(model) if model and os.path.isdir(model) else model
        embedded = embed_passages(found, viewer, name, for_search=True)
    elif not drop_embeddings:
        embedded = update_vectors(found, viewer)
    if as_json:
        report = {"pages": pages, "skipped": [page.to_json() for page in found.skipped_for(viewer)]}
        if embedded:
            # The counts include hidden pages.
            report["embedded"] = embedded.to_json() if viewer.is_person else {"model": embedded.model}
        print_json(report)
        return
    say(f"{count(pages, 'page')} in the index.")
    if embedded:
        added = f": {count(embedded.added, 'new passage')} embedded" if viewer.is_person else ""
        say(f"Retrieval by meaning is on, with {one_line(embedded.model)}{added}.")
