"""Recording a question, however it ends."""

import asyncio
import hashlib
import time
from collections.abc import Awaitable

from agentx_core.analytics.lines import Row, kept
from agentx_core.analytics.queries import wiki_name
from agentx_core.analytics.recording import never_failing, record
from agentx_core.analytics.tables import QUERIES
from agentx_core.answer.inquiry import Inquiry
from agentx_core.errors import AgentxError
from agentx_core.search.analysis import content_terms
from agentx_models.answers import Answer


async def recorded(inquiry: Inquiry, answering: Awaitable[Answer], previous_id: str | None) -> Answer:
    """Await `answering` and record the query. Call it inside `serving`, which supplies the query's id."""
    outcome: Answer | BaseException
    try:
        outcome = await answering
        return outcome
    except BaseException as error:
        outcome = error
        raise
    finally:
        with never_failing():
            ms = round((time.perf_counter() - inquiry.journal.started) * 1000)
            ending = _answered(inquiry, outcome) if isinstance(outcome, Answer) else _ended(outcome)
            row = {**_asked(inquiry), **ending, "previous_query_id": previous_id}
            record(inquiry.services.workspace, QUERIES, row, ms)


def _asked(inquiry: Inquiry) -> Row:
    viewer, question, trace = inquiry.viewer, kept(inquiry.question) or "", inquiry.journal.trace()
    is_counted = not trace.calls or trace.input_tokens or trace.output_tokens
    return {
        "wiki": wiki_name(inquiry.services.wiki),
        "asker": "person" if viewer.is_person else "agent" if viewer.agent else "guest",
        "question": question,
        "terms": sorted(set(content_terms(question))) or [question.casefold()],
        "deep": inquiry.options.deep,
        "input_tokens": trace.input_tokens if is_counted else None,
        "output_tokens": trace.output_tokens if is_counted else None,
        "cost_usd": trace.cost_usd,
    }


def _answered(inquiry: Inquiry, answer: Answer) -> Row:
    return {
        "status": answer.status,
        "confidence": answer.confidence,
        "mode": answer.mode,
        "cited": list(dict.fromkeys(citation.path for citation in answer.citations)),
        "gaps": [kept(gap) for gap in answer.gaps],
        "stale": [{"page": _page_key(inquiry, each.path), "line": each.line} for each in answer.stale],
        "reads": answer.live_asked,
        "failed_reads": len(answer.live_failed),
        "error": kept(answer.error),
        "flow_run_id": answer.flow_run_id,
        "match": answer.match,
        "evidence_hash": _hash_evidence(answer),
    }


def _hash_evidence(answer: Answer) -> str:
    """Hash what the answer rests on, and not its text, which a model words differently each time."""
    evidence = {citation.quote for citation in answer.citations} | {fact.line for fact in answer.live}
    return hashlib.sha256("\0".join(sorted(evidence)).encode(errors="replace")).hexdigest()[:16]


def _ended(error: BaseException) -> Row:
    if isinstance(error, asyncio.CancelledError | KeyboardInterrupt):
        return {"status": "cancelled"}
    said = error.cause if isinstance(error, AgentxError) else type(error).__name__
    return {"status": "error", "error": kept(said)}


def _page_key(inquiry: Inquiry, cited: str) -> str:
    """A cited path depends on who asked. The key does not."""
    wiki = inquiry.services.wiki
    return next(filter(wiki.file, wiki.keys_for(cited, inquiry.viewer)), cited)
