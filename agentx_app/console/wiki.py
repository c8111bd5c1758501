"""The screen Wiki: its folders, and its search."""

import re
from typing import NamedTuple

from fastapi import APIRouter
from starlette.responses import Response

from agentx_app.console import wiki_page
from agentx_app.console.visit import Visit, Visiting, why_no_wiki
from agentx_app.console.wiki_links import OPERATOR, page_url, path_of
from agentx_core.answer.limits import MAX_QUESTION_CHARS
from agentx_core.errors import AgentxError
from agentx_core.search.analysis import content_terms
from agentx_core.verify.single_line import waiting_repairs
from agentx_core.wiki.folder import Wiki
from agentx_core.wiki.inline import plain_text
from agentx_core.wiki.overview import Expiry, Subfolder, expiry_of, folder_contents
from agentx_models.pages import Page
from agentx_models.search import Entry

router = APIRouter(prefix="/wiki")
router.include_router(wiki_page.router)

_MOST_HITS = 100
_HITS_A_PAGE = 20
_NEWEST = 8


class Row(NamedTuple):
    entry: Entry
    path: str
    page: Page | None
    expiry: Expiry | None
    repairs: int


@router.get("")
def pages(visit: Visiting, q: str = "", folder: str = "") -> Response:
    try:
        index = visit.services.index
    except AgentxError as error:
        return visit.render("wiki/none.html", problem=why_no_wiki(error))
    index.refresh()
    if q := q.strip()[:MAX_QUESTION_CHARS]:
        return _search(visit, q)
    folder, entries = folder.strip("/"), index.entries(index.wiki.scope(OPERATOR))
    paged = visit.paged(folder_contents(index.wiki, entries, OPERATOR, folder))
    newest = [each for each in entries[:_NEWEST] if each.last_updated] if not folder else []
    return visit.render(
        "wiki/folder.html",
        q=q,
        under=folder,
        paged=paged,
        folders=[each for each in paged.items if isinstance(each, Subfolder)],
        rows=_rows(index.wiki, [each for each in paged.items if isinstance(each, Entry)]),
        total=len(entries),
        newest=[(each, path_of(index.wiki, each)) for each in newest],
        skipped=[] if folder else index.skipped_for(OPERATOR),
        page_url=page_url,
    )


def _search(visit: Visit, q: str) -> Response:
    index, terms = visit.services.index, set(content_terms(q, "en"))
    paged = visit.paged(index.search(q, index.wiki.scope(OPERATOR), _MOST_HITS), _HITS_A_PAGE)

    def words(text: str) -> list[tuple[str, bool]]:
        pieces = re.split(r"(\w+)", plain_text(text))
        return [(piece, not terms.isdisjoint(content_terms(piece, "en"))) for piece in pieces]

    return visit.render(
        "wiki/search.html",
        q=q,
        paged=paged,
        is_cut=paged.total == _MOST_HITS,
        rows=_rows(index.wiki, [*paged.items]),
        words=words,
        problem=index.semantic_error,
        page_url=page_url,
    )


def _rows(wiki: Wiki, entries: list[Entry]) -> list[Row]:
    repairs = waiting_repairs(wiki) if entries else {}
    opened = ((entry, wiki.open(entry.key, OPERATOR)) for entry in entries)
    return [
        Row(
            entry,
            path_of(wiki, entry),
            page,
            expiry_of(page) if page else None,
            len(repairs.get(entry.key, ())),
        )
        for entry, page in opened
    ]
