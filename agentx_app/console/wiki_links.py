"""Addresses within the screen Wiki."""

from urllib.parse import unquote

from agentx_app.console.visit import url
from agentx_app.console.wiki_markdown import CITED, Target, anchor
from agentx_core.wiki.folder import Wiki
from agentx_core.wiki.links import Link
from agentx_core.wiki.overview import LinkFinder
from agentx_models.pages import Page, Viewer
from agentx_models.search import Entry

OPERATOR = Viewer(operator=True, is_person=True)
"""It has no agent's pages for its own, so each page has one path."""


def path_of(wiki: Wiki, page: Page | Entry) -> str:
    return wiki.cite(page.store, page.path, OPERATOR)


def page_url(path: str, start: int | None = None, end: int | None = None, agent: str | None = None) -> str:
    """`agent` is whom the path was cited to. The page opens at the lines, if any are given."""
    lines = f"{start}-{end or start}" if start else None
    return url("wiki/page", path=path, agent=agent, lines=lines) + (f"#{CITED}" if lines else "")


def fact_url(id: str) -> str:
    return url("wiki/fact", id=id)


def target_of(link: Link, finder: LinkFinder, wiki: Wiki) -> Target:
    name, _, section = link.target.partition("|")[0].partition("#")
    entry = finder.find(link) if name.strip() else None
    # A title may itself hold a `#`, and a block's id is not a heading.
    if not section or section.startswith("^") or (entry and f"#{section}" in entry.title):
        fragment = ""
    else:
        fragment = f"#{anchor(unquote(section))}"
    if entry:
        return Target("page", page_url(path_of(wiki, entry)) + fragment)
    if not name.strip():
        return Target("page", fragment or "#main")
    return Target("broken" if finder.is_broken(link) else "file")
