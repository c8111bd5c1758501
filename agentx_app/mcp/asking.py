"""The tool that answers a whole question, with AgentX's arguments and text form."""

from typing import Annotated

from mcp.types import CallToolResult
from pydantic import Field

from agentx_app.mcp.calls import ToolContext, caller, reply, reporting
from agentx_app.mcp.corpora import corpus_at, corpus_named
from agentx_app.mcp.shapes import WikiAnswer
from agentx_core.answer.limits import checked_question
from agentx_core.answer.wording import no_page_note
from agentx_core.errors import AgentxError
from agentx_core.text import one_line
from agentx_models.answers import Answer, Citation, Question

_MAX_HOPS = 3


async def agentx_wiki_query(
    context: ToolContext,
    question: Annotated[str, Field(description="One question, in plain words.")],
    agent: Annotated[
        str | None,
        Field(
            description="Start from this agent's pages, not your own. Your rights stay the same. "
            "To open the answer's citations, give read_markdown the same agent."
        ),
    ] = None,
    wiki_dir: Annotated[
        str | None, Field(description="A dir from list_corpora. Leave it out for the default wiki.")
    ] = None,
    max_hops: Annotated[int, Field(ge=0, description="Links to follow in the catalog method, up to 3.")] = 2,
    follow_up: Annotated[
        str | None,
        Field(description='The id of your previous answer, for a question such as "and in staging?".'),
    ] = None,
) -> Annotated[CallToolResult, WikiAnswer]:
    """Answer a question from the team's wiki, with each claim cited as [path:start-end].

    Issues, merge requests, releases and deploys that matter to the answer are read at the source.
    Those facts are marked (live) and overrule the pages. Keep the citations and any "unverified" mark
    when you pass the answer on. If its match is weak, or it is not in the wiki, search with ground.
    """
    options = Question(
        question=checked_question(question), max_hops=min(max_hops, _MAX_HOPS), follow_up=follow_up or None
    )
    backend, viewer = await caller(context, agent)
    corpus = await (corpus_at(backend, wiki_dir) if wiki_dir else corpus_named(backend, None))
    async with reporting(context) as progress:
        answer = await backend.ask(options, viewer, corpus, progress)
    if answer.status in ("error", "no-catalog"):
        raise AgentxError(answer.error or answer.answer)
    return reply(_text(answer), WikiAnswer.model_validate(answer.to_json()))


def _text(answer: Answer) -> str:
    sections = {
        "Citations": list(dict.fromkeys(map(_citation_line, answer.citations))),
        "Read live at the source": [
            f"{fact.line} ({fact.url})" if fact.url else fact.line for fact in answer.live
        ],
        "Out of date": [
            f"{item.path}:{item.line}; the source says: {item.source_says}" for item in answer.stale
        ],
        "Not answered": list(answer.gaps) if answer.claims else [],
        "Warnings": list(answer.warnings),
    }
    parts = [answer.answer if answer.claims else f"(no answer) {answer.answer}"]
    if answer.standalone_question:
        parts.insert(0, f"Understood as: {answer.standalone_question}")
    if answer.basis == "search":
        parts.append(no_page_note(answer.live))
    parts += ["\n- ".join([f"{heading}:", *lines]) for heading, lines in sections.items() if lines]
    if answer.id:
        parts.append(f"Answer id: {answer.id} (for follow_up and wiki_feedback)")
    how = "written by a model, checked by code" if answer.mode == "model" else "extractive, with no model"
    return "\n\n".join([*parts, f"Confidence: {answer.confidence} ({how})"])


def _citation_line(citation: Citation) -> str:
    kind = f" [{one_line(citation.type, 30)}]" if citation.type else ""
    return f"{one_line(citation.title, 200)}{kind} ({citation.path})"
