"""One page of the screen Wiki: rendered, as its source, and its history."""

import re
from typing import Any

from fastapi import APIRouter
from starlette.responses import Response

from agentx_app.console.paging import page_of
from agentx_app.console.visit import Visit, Visiting, url
from agentx_app.console.wiki_links import OPERATOR, page_url, path_of, target_of
from agentx_app.console.wiki_markdown import is_too_long, render_page
from agentx_core.errors import AgentxError, UsageError
from agentx_core.facts.viewing import fact_record
from agentx_core.facts.wording import provenance
from agentx_core.text import one_line
from agentx_core.verify.single_line import waiting_repairs
from agentx_core.wiki import history
from agentx_core.wiki.browse import PageNotFound
from agentx_core.wiki.overview import LinkFinder, backlinks, expiry_of
from agentx_core.wiki.stores import writer_of
from agentx_models.pages import KNOWLEDGE_STORE, Page

router = APIRouter()

_LINES_A_PAGE = 1000
_LINKS_A_PAGE = 15
_VERSIONS_A_PAGE = 10


@router.get("/page")
def page(visit: Visiting, path: str, agent: str = "", lines: str = "", view: str = "") -> Response:
    """`agent` is whom the path was cited to, which matters for its own pages and its notes."""
    found, cited, index = _open(visit, path, agent), _range(lines), visit.services.index
    index.refresh()
    is_long = is_too_long(found)
    rendered = None
    is_markdown = found.is_markdown and found.store != KNOWLEDGE_STORE
    if view != "source" and is_markdown and not is_long:
        finder = LinkFinder(index, found, OPERATOR)
        rendered = render_page(found, lambda link: target_of(link, finder, index.wiki), cited)
        # Cited lines of the header, or of a comment, show only in the source.
        if cited and cited.start <= len(found.lines) and not rendered.shows_cited and view != "page":
            rendered = None
    numbers = range(1, len(found.lines) + 1)
    if cited and "part" not in visit.request.query_params:
        part = page_of(numbers, (cited.start - 1) // _LINES_A_PAGE + 1, _LINES_A_PAGE, "part")
    else:
        part = visit.paged(numbers, _LINES_A_PAGE, "part")
    return visit.render(
        "wiki/page.html",
        **_frame(visit, found),
        rendered=rendered,
        cited=cited,
        part=part,
        is_long=is_long,
        expiry=expiry_of(found),
        repairs=waiting_repairs(index.wiki).get(found.key, []),
        linking=visit.paged(backlinks(index, found, OPERATOR), _LINKS_A_PAGE, "links"),
        entry_url=lambda entry: page_url(path_of(index.wiki, entry)),
    )


@router.get("/history")
def versions(visit: Visiting, path: str) -> Response:
    wiki = visit.services.wiki
    paged = visit.paged(range(history.history_of(wiki, path, OPERATOR, 0).total), _VERSIONS_A_PAGE)
    found = history.history_of(wiki, path, OPERATOR, paged.last)
    return visit.render(
        "wiki/history.html",
        **_frame(visit, wiki.find(found.path, OPERATOR), found.path),
        paged=paged,
        versions=found.versions[paged.first - 1 :],
    )


@router.post("/restore")
def restore(visit: Visiting) -> Response:
    path, widen = visit.field("path"), bool(visit.field("widen"))
    if not (version := visit.field("version")):
        raise UsageError("No version was chosen.", "Go back to the page's history, and choose one.")
    try:
        done = history.restore(visit.services.wiki, path, OPERATOR, version, widen=widen)
    except AgentxError as error:
        return visit.redirect(url("wiki/history", path=path), _for_the_form(str(error)), "bad")
    if not done.changed:
        visit.flash(f"{done.path} is that version already.", "info")
    else:
        visit.flash(f"Restored {done.path}." + " What it replaced is kept in its history." * bool(done.undo))
    if done.note:
        visit.flash(_for_the_form(done.note), "warn")
    return visit.redirect(page_url(done.path))


@router.get("/fact")
def checked_fact(visit: Visiting, id: str) -> Response:
    record = fact_record(visit.services.wiki, id)
    return visit.render("wiki/fact.html", record=record, provenance=provenance(record.fact))


def _open(visit: Visit, path: str, agent: str) -> Page:
    wiki = visit.services.wiki
    if found := wiki.find(path, visit.viewer_as(agent, private=True) if agent else OPERATOR):
        return found
    # Loading a file that is there raises the reason why it cannot be read.
    wiki.check_readable(path, OPERATOR)
    raise PageNotFound(
        f"There is no page {one_line(path, 200)}.", "It may have moved: search the wiki for it."
    )


def _frame(visit: Visit, page: Page | None, path: str = "") -> dict[str, Any]:
    """What stands above every view. A page that is gone still has a history."""
    writer = writer_of(page.store) if page else None
    return {
        "page": page,
        "path": path_of(visit.services.wiki, page) if page else path,
        "writer": writer,
        "holds_facts": bool(page and page.store == KNOWLEDGE_STORE),
    }


def _range(lines: str) -> range:
    if not lines:
        return range(0)
    found = re.fullmatch(r"([1-9]\d{0,8})(?:-(\d{1,9}))?", lines)
    if not found or int(found[2] or found[1]) < int(found[1]):
        raise UsageError(f'"{one_line(lines, 40)}" is not a range of lines.', "Write it as 7 or 7-12.")
    return range(int(found[1]), int(found[2] or found[1]) + 1)


def _for_the_form(message: str) -> str:
    return message.replace("Add --widen", "Tick “With its readers”").replace("--widen", "“With its readers”")
