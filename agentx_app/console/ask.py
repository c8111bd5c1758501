"""The screen Ask."""

import asyncio
from collections.abc import Callable
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Request
from starlette.responses import Response

from agentx_app.console.ask_history import Answers, Asked
from agentx_app.console.ask_markdown import render_claim
from agentx_app.console.visit import Visit, Visiting, url, why_no_wiki
from agentx_app.console.wiki_links import OPERATOR, fact_url, page_url
from agentx_app.daemon.refusals import explain
from agentx_app.daemon.streams import streamed_answer
from agentx_core.answer.limits import MAX_QUESTION_CHARS, checked_question
from agentx_core.answer.wording import read_name, without_marks
from agentx_core.errors import AgentxError
from agentx_core.facts.wording import provenance, when
from agentx_core.verify.single_line import file_to_verify, propose_fix
from agentx_core.wiki.stores import agent_of
from agentx_models.answers import Answer, Citation, Question

router = APIRouter(prefix="/ask")

_RECENT = 8
_FORGOTTEN = "That answer is no longer kept: the daemon remembers the last few until it stops. Ask again."


async def _answers(request: Request) -> Answers:
    answers: Answers = request.app.state.answers
    return answers


Kept = Annotated[Answers, Depends(_answers)]


@router.get("")
def form(visit: Visiting, kept: Kept, answer: str = "", q: str = "", agent: str = "") -> Response:
    """`q` fills the question in, and never asks it: a link must not spend a model's tokens."""
    if (asked := kept.find(answer)) is None and answer:
        visit.flash(_FORGOTTEN, "info")
    return _screen(visit, kept, asked or Asked(Question(question=q), OPERATOR, agent))


@router.post("")
async def ask(visit: Visiting, kept: Kept) -> Response:
    """A script gets the steps as events, and then opens the address in `Content-Location`."""
    agent, is_script = visit.field("agent"), "text/event-stream" in visit.request.headers.get("accept", "")
    question = Question(
        question=visit.field("question"), live=not visit.field("offline"), deep=bool(visit.field("deep"))
    )
    asked = Asked(question, visit.viewer_as(agent) if agent else visit.viewer, agent)
    address = url("ask", answer=asked.id)

    def keep(task: asyncio.Task[Answer]) -> None:
        if not task.cancelled() and not task.exception():
            asked.answer = task.result()
            kept.keep(asked)

    def start(tell: Callable[[str], None]) -> asyncio.Task[Answer]:
        def progress(step: str) -> None:
            asked.steps.append(step)
            tell(step)

        task = visit.daemon.queries.start(visit.warm, services, asked.viewer, asked.question, progress)
        task.add_done_callback(keep)
        return task

    try:
        asked.question = question.model_copy(update={"question": checked_question(question.question)})
        services = await asyncio.to_thread(lambda: visit.services)
        if is_script:
            events = streamed_answer(start)
            events.headers["Content-Location"] = address
            return events
        await start(lambda step: None)
    except AgentxError as error:
        if is_script:
            raise
        status, message = explain(error)
        visit.flash(message, "bad")
        return await asyncio.to_thread(_screen, visit, kept, asked, status)
    return visit.redirect(address)


@router.post("/fix")
async def fix(visit: Visiting, kept: Kept) -> Response:
    asked = kept.find(visit.field("answer"))
    offered = {str(at): each for at, each in enumerate(asked.answer.stale)} if asked and asked.answer else {}
    if not asked or not (stale := offered.get(visit.field("stale"))):
        return visit.redirect(url("ask"), _FORGOTTEN, "info")
    try:
        id = await propose_fix(await asyncio.to_thread(lambda: visit.services.wiki), stale, asked.viewer)
    except AgentxError as error:
        return visit.redirect(url("ask", answer=asked.id), str(error), "warn")
    return visit.redirect(
        url("approvals/item", id=id), "The fix waits for you. Nothing changes until you approve it.", "info"
    )


def _screen(visit: Visit, kept: Answers, asked: Asked, status: int = 200) -> Response:
    try:
        services = visit.services
    except AgentxError as error:
        return visit.render("wiki/none.html", status, problem=why_no_wiki(error))
    config = visit.workspace.config
    agents = {*config.agents, config.node.default_agent, *map(agent_of, services.wiki.stores()), asked.agent}
    return visit.render(
        "ask/index.html",
        status,
        asked=asked,
        agents=sorted(filter(None, agents)),
        most_chars=MAX_QUESTION_CHARS,
        has_model=services.model is not None,
        has_sources=config.wiki.query.live.enabled
        and bool(services.reader.repositories or services.reader.has_fleet),
        recent=[each for each in kept.latest(_RECENT) if each is not asked],
        **(_shown(visit, asked, asked.answer) if asked.answer else {}),
    )


def _shown(visit: Visit, asked: Asked, answer: Answer) -> dict[str, Any]:
    wiki, viewer, run = visit.services.wiki, asked.viewer, answer.flow_run_id

    def citation_url(cited: Citation) -> str:
        if cited.fact:
            return fact_url(cited.fact.id)
        return page_url(cited.path, cited.line_start, cited.line_end, viewer.home)

    return {
        "answer": answer,
        "citation_url": citation_url,
        "place_url": lambda path, line=None: page_url(path, line, agent=viewer.home),
        "fact_url": fact_url,
        "is_page": [wiki.find(each.path, viewer) is not None for each in answer.stale],
        "is_fixable": [file_to_verify(wiki, each, viewer) is not None for each in answer.stale],
        "facts": list({cited.fact.id: cited.fact for cited in answer.citations if cited.fact}.values()),
        "run_url": f"{visit.daemon.prefect.ui_url.rstrip('/')}/runs/flow-run/{run}" if run else None,
        "provenance": provenance,
        "when": when,
        "render_claim": render_claim,
        "read_name": read_name,
        "without_marks": without_marks,
    }
