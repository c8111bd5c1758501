"""Answer a question from the wiki, cited to the line and checked at the source."""

import asyncio
import time

from agentx_core.analytics.query_recording import recorded
from agentx_core.analytics.recording import record_live_read, serving
from agentx_core.answer.composing import compose
from agentx_core.answer.concluding import Conclusion
from agentx_core.answer.evidence import Evidence, weigh
from agentx_core.answer.inquiry import Inquiry
from agentx_core.answer.planning import called_for, named_by_question
from agentx_core.answer.reads import Reads
from agentx_core.live.session import Outcome
from agentx_core.query.follow_ups import finalize_answer, resolve_turn
from agentx_core.query.history import generate_answer_id
from agentx_models.answers import Answer
from agentx_models.reads import LiveFact, Read
from tasks import query as steps
from tasks.runtime import Runner, flow_run_id, job


def _run_name(inquiry: Inquiry) -> str:
    asker = inquiry.viewer.agent or ("a person" if inquiry.viewer.is_person else "a guest")
    return f"{'deep ' * inquiry.options.deep}question from {asker}"


@job("wiki-query", run_name=_run_name)
async def query(inquiry: Inquiry) -> Answer:
    async with Reads(inquiry, _read_and_compare) as reads:
        evidence, conclusion = await _investigate(inquiry, reads, inquiry.large_model)
    return compose(inquiry, evidence, conclusion, flow_run_id())


@job("wiki-deep-query", run_name=_run_name)
async def deep_query(inquiry: Inquiry) -> Answer:
    async with Reads(inquiry, _read_and_compare) as reads:
        reads.start(named_by_question(inquiry))
        parts = await steps.split_question(inquiry)
        found = await asyncio.gather(
            *(_investigate(inquiry.part(part), reads.part(), inquiry.small_model) for part in parts.questions)
        )
        evidence, conclusion = await steps.combine(inquiry, parts, found, await reads.outcomes())
    return compose(inquiry, evidence, conclusion, flow_run_id(), parts)


async def _investigate(inquiry: Inquiry, reads: Reads, model: str) -> tuple[Evidence, Conclusion]:
    """Each read starts as soon as it is known, and runs while the models think."""
    reads.start(named_by_question(inquiry))
    hits = await steps.prefilter(inquiry)
    pages = await steps.navigator_pick(inquiry, hits)
    reads.start(called_for(inquiry, pages))
    reads.start(await steps.plan_reads(inquiry, pages, reads.under_way))
    evidence = weigh(inquiry, hits, pages, await reads.outcomes())
    return evidence, await steps.answer(inquiry, evidence, model)


async def _read_and_compare(inquiry: Inquiry, read: Read) -> Outcome:
    started = time.monotonic()
    outcome = await steps.live_read(inquiry, read)
    if isinstance(outcome, LiveFact) and read.kind == "deploy" and read.number:
        outcome = await steps.compare_deploys(inquiry, outcome)
    record_live_read(inquiry.services.workspace, outcome, round((time.monotonic() - started) * 1000))
    return outcome


async def ask(runner: Runner, inquiry: Inquiry) -> Answer:
    """What every caller uses: the flow that the question asks for, tagged with who asks, and recorded.

    A follow-up is resolved first, so the flow always gets a standalone question. The answer is then stored.
    """
    viewer = inquiry.viewer
    tag = f"agent:{viewer.agent}" if viewer.agent else "person" if viewer.is_person else "guest"
    flow = deep_query if inquiry.options.deep else query
    answer_id = generate_answer_id()
    with serving(answer_id, viewer.agent):
        turn = await resolve_turn(inquiry)
        if turn.standalone_question:
            inquiry = inquiry.part(turn.standalone_question)

        async def answer_and_store() -> Answer:
            return finalize_answer(inquiry, turn, await runner.run(flow, inquiry, tags=[tag]), answer_id)

        return await recorded(inquiry, answer_and_store(), turn.previous_id)
