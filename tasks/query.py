"""The steps of a question. File and index work runs in a thread, so that reads go on meanwhile."""

from asyncio import to_thread

from agentx_core.answer import (
    candidates,
    concluding,
    deep,
    ledger_lookup,
    links,
    model_claims,
    navigator,
    planning,
)
from agentx_core.answer.concluding import Conclusion
from agentx_core.answer.evidence import Evidence
from agentx_core.answer.inquiry import Inquiry
from agentx_core.answer.passages import OpenedPage
from agentx_core.answer.wording import read_name
from agentx_core.live.session import Outcome
from agentx_models.reads import FailedRead, LiveFact, Read
from agentx_models.search import Hit
from tasks.runtime import step


def _shown(inquiry: Inquiry, read: Read) -> str:
    """Search words and an unlisted repository's name are somebody's text, which Prefect is not told."""
    if read.repo and read.repo not in (item.repo for item in inquiry.listed):
        return "an unlisted repository"
    return f"a search in {read.repo}" if read.kind == "search" else read_name(read)


@step("keyword prefilter")
async def prefilter(inquiry: Inquiry) -> list[Hit]:
    inquiry.progress("Searching the pages")
    with inquiry.journal.timing("prefilter"):
        inquiry.checked = await to_thread(ledger_lookup.consult_ledger, inquiry)
        return await to_thread(candidates.find_candidates, inquiry)


@step("navigator pick")
async def navigator_pick(inquiry: Inquiry, hits: list[Hit]) -> list[OpenedPage]:
    inquiry.progress("Picking pages")
    with inquiry.journal.timing("selector"):
        picked = await navigator.pick_pages(inquiry, hits)
        return await to_thread(links.open_picked, inquiry, picked)


@step("read planning")
async def plan_reads(
    inquiry: Inquiry, pages: list[OpenedPage], under_way: list[Read]
) -> list[planning.Planned]:
    with inquiry.journal.timing("plan"):
        return await planning.plan_reads(inquiry, pages, under_way)


@step(
    "live read",
    run_name=lambda inquiry, read: f"read {_shown(inquiry, read)}",
    failure=lambda outcome: "The source could not be read." if isinstance(outcome, FailedRead) else None,
)
async def live_read(inquiry: Inquiry, read: Read) -> Outcome:
    inquiry.progress(f"Reading {read_name(read)}")
    return await inquiry.session.read(read)


@step("deploy comparison", run_name=lambda inquiry, fact: f"compare {_shown(inquiry, fact.read)}")
async def compare_deploys(inquiry: Inquiry, fact: LiveFact) -> LiveFact:
    inquiry.progress("Comparing with what each environment runs")
    return await inquiry.session.compare(fact)


@step("answer")
async def answer(inquiry: Inquiry, evidence: Evidence, model: str) -> Conclusion:
    inquiry.progress("Writing the answer")
    with inquiry.journal.timing("synthesis"):
        has_material = model_claims.has_material(evidence)
        written = await model_claims.write_claims(inquiry, evidence, model=model) if has_material else None
        return await to_thread(concluding.conclude, inquiry, evidence, written)


@step("split the question")
async def split_question(inquiry: Inquiry) -> deep.Parts:
    inquiry.progress("Splitting the question")
    with inquiry.journal.timing("plan"):
        return await deep.split_question(inquiry)


@step("one answer")
async def combine(
    inquiry: Inquiry, parts: deep.Parts, found: list[tuple[Evidence, Conclusion]], outcomes: list[Outcome]
) -> tuple[Evidence, Conclusion]:
    inquiry.progress("Putting the parts together")
    with inquiry.journal.timing("synthesis"):
        return await deep.combine(inquiry, parts, found, outcomes)
