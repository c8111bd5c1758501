"""Asking, searching and reading."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request
from starlette.responses import JSONResponse, Response

from agentx_app.daemon.callers import Calling, services_of, viewer_of
from agentx_app.daemon.state import Serving
from agentx_app.daemon.streams import streamed_answer
from agentx_core.answer.limits import MAX_QUESTION_CHARS
from agentx_core.query.feedback import build_cases, record_feedback
from agentx_core.search.results import checked_query, search_results
from agentx_core.services import Services
from agentx_core.wiki.browse import page_tree, read_page
from agentx_models.answers import Answer, FeedbackReceipt, Question
from agentx_models.daemon import ExportedCases, FeedbackRequest, QueryRequest
from agentx_models.pages import Excerpt, ListedPage, Viewer
from agentx_models.search import SearchResult

router = APIRouter(prefix="/api", tags=["wiki"])

# A peer gets public pages only: nothing read with this machine's tracker tokens, and no choice of model.
_FOR_PEERS = {"live": False, "notes": False, "selector_model": None, "synth_model": None}


@dataclass(frozen=True)
class Reader:
    services: Services
    viewer: Viewer


def _reader(
    daemon: Serving,
    caller: Calling,
    agent: Annotated[str | None, Query(max_length=200, description="Whose pages count as one's own.")] = None,
    private: Annotated[bool, Query(description="Include every restricted page. The operator only.")] = False,
    dir: Annotated[str | None, Query(description="A folder of pages. The operator only.")] = None,
    corpus: Annotated[str | None, Query(description="A name from `wiki.corpora`.")] = None,
) -> Reader:
    warm = daemon.settings.warm
    viewer = viewer_of(caller, warm.workspace, agent, private)
    return Reader(services_of(caller, warm, dir, corpus), viewer)


Reading = Annotated[Reader, Depends(_reader)]


@router.post("/query", response_model=Answer, responses={200: {"content": {"text/event-stream": {}}}})
async def query(asked: QueryRequest, request: Request, daemon: Serving, caller: Calling) -> Response:
    """Answer a question. With `Accept: text/event-stream`: `progress` events, then `answer` or `error`."""
    warm = daemon.settings.warm
    viewer = viewer_of(caller, warm.workspace, asked.agent, asked.private)
    services = services_of(caller, warm, asked.dir, asked.corpus)
    question: Question = asked.model_copy(update=_FOR_PEERS) if caller.kind == "peer" else asked

    def start(progress: Callable[[str], None]) -> asyncio.Task[Answer]:
        return daemon.queries.start(warm, services, viewer, question, progress)

    if "text/event-stream" in request.headers.get("accept", ""):
        return streamed_answer(start)
    task, hung_up = start(lambda step: None), asyncio.ensure_future(request.receive())
    try:
        await asyncio.wait([task, hung_up], return_when=asyncio.FIRST_COMPLETED)
        return JSONResponse(task.result().to_json()) if task.done() else Response(status_code=499)
    finally:
        task.cancel()
        hung_up.cancel()


@router.post("/feedback", response_model=FeedbackReceipt)
def rate_answer(feedback: FeedbackRequest, daemon: Serving, caller: Calling) -> Response:
    """Rate one of the caller's answers. Another asker's answer and a missing one are both a 404."""
    workspace = daemon.settings.warm.workspace
    viewer = viewer_of(caller, workspace, feedback.agent, feedback.private)
    return JSONResponse(record_feedback(workspace, viewer, feedback.id, feedback).to_json())


@router.get("/feedback/cases", response_model=ExportedCases)
def export_cases(reading: Reading) -> Response:
    """Export the caller's rated answers as a cases file for `wiki eval`."""
    cases = build_cases(reading.services.wiki, reading.viewer).cases
    return JSONResponse(ExportedCases(cases=tuple(cases)).to_json())


@router.get("/search", response_model=list[SearchResult])
def search(
    reading: Reading,
    q: Annotated[str, Query(max_length=MAX_QUESTION_CHARS, description="Any text.")],
    limit: Annotated[int, Query(ge=1, le=1000)] = 10,
) -> Response:
    """Find the pages, and the lines in them, that best match some text."""
    text, index = checked_query(q), reading.services.index
    index.refresh()
    return JSONResponse([each.to_json() for each in search_results(index, text, reading.viewer, limit)])


@router.get("/pages", response_model=list[ListedPage])
def pages(
    reading: Reading, under: Annotated[str, Query(description="List only this folder.")] = ""
) -> Response:
    """List the pages that the caller may read."""
    index = reading.services.index
    index.refresh()
    return JSONResponse([each.to_json() for each in page_tree(index, reading.viewer, under)])


@router.get("/pages/{path:path}", response_model=Excerpt)
def page(
    reading: Reading, path: str, lines: Annotated[str | None, Query(description="7, 7-12 or 7-.")] = None
) -> Response:
    """Read a page by the path that a citation gives. A hidden page and a missing one are both a 404."""
    return JSONResponse(read_page(reading.services.wiki, path, reading.viewer, lines).to_json())
