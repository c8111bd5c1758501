"""The query flow beside its own steps run one after another, when each model call and request takes 500 ms.

    python -m benchmarks.query_latency [--runs 3]

The question names a merge request and asks where it runs. In the baseline each step keeps its own
parallelism: the reads run side by side, and so do the comparisons. Every run has a new folder, so its caches
are empty, and both ways must make the same calls and give the same answer.
"""

import argparse
import asyncio
import sys
import tempfile
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any

from agentx_core.answer.composing import compose
from agentx_core.answer.evidence import weigh
from agentx_core.answer.inquiry import Inquiry
from agentx_core.answer.planning import called_for, named_by_question
from agentx_core.answer.reads import Reads
from agentx_core.live.session import Outcome
from agentx_core.services import open_services
from agentx_core.wiki.access import viewer_for
from agentx_core.workspace import Workspace
from agentx_models.answers import Answer, Question
from agentx_models.reads import LiveFact, Read
from benchmarks.measuring import clean_home, table, verdict
from benchmarks.stale_scenarios import HOSTS, configure, read_scenarios, write_pages
from flows import query
from tasks import query as steps
from tasks.runtime import Runner
from tests.support.asking import claim, script
from tests.support.model_server import ModelServer

DELAY = 0.5
MAX_RATIO = 0.75
REFERENCES = {"github": "PR #7", "gitlab": "!7"}
TRUTH = {"production": "not deployed", "staging": "deployed"}

Way = Callable[[Inquiry], Awaitable[Answer]]


@dataclass(frozen=True)
class Run:
    seconds: float
    answer: str
    calls: list[str]
    requests: list[str]
    first_request: float
    navigator_reply: float
    """Like `first_request`, in seconds from the start."""


async def as_a_flow(inquiry: Inquiry) -> Answer:
    return await query.ask(Runner(max_recorded=0), inquiry)


async def in_sequence(inquiry: Inquiry) -> Answer:
    planned = asyncio.Event()

    async def read_once_planned(inquiry: Inquiry, read: Read) -> Outcome:
        await planned.wait()
        return await steps.live_read(inquiry, read)

    async def compared(outcome: Outcome) -> Outcome:
        if isinstance(outcome, LiveFact) and outcome.read.kind == "deploy" and outcome.read.number:
            return await steps.compare_deploys(inquiry, outcome)
        return outcome

    async with Reads(inquiry, read_once_planned) as reads:
        reads.start(named_by_question(inquiry))
        hits = await steps.prefilter(inquiry)
        pages = await steps.navigator_pick(inquiry, hits)
        reads.start(called_for(inquiry, pages))
        reads.start(await steps.plan_reads(inquiry, pages, reads.under_way))
        planned.set()
        outcomes = await asyncio.gather(*map(compared, await reads.outcomes()))
        evidence = weigh(inquiry, hits, pages, outcomes)
        finding = await steps.answer(inquiry, evidence, inquiry.large_model)
    return compose(inquiry, evidence, finding, None)


async def timed(way: Way, workspace: Workspace, question: str) -> tuple[float, float, Answer]:
    async with open_services(workspace) as services:
        inquiry = Inquiry(services, viewer_for(workspace, None), Question(question=question))
        started = time.monotonic()
        answer = await way(inquiry)
        return started, time.monotonic(), answer


def measure(way: Way, host: Any, reference: str, delay: float) -> Run:
    replies: dict[str, float] = {}
    answers = script(claim("It is deployed in staging.", live=[1]))

    def reply(request: Any) -> Any:
        replies[request.schema_name] = time.monotonic()
        return answers(request)

    host.delay = delay
    host.requests.clear()
    with tempfile.TemporaryDirectory() as folder, ModelServer(reply, delay=delay) as model:
        page = f"# Export fix\n\nLarge exports time out. The export fix, {reference}, is still open.\n"
        write_pages(Path(folder), read_scenarios()[1] | {"export.md": page})
        workspace = configure(Path(folder), [host.source()], model.config("openai"))
        question = f"Is the export fix {reference} deployed to production?"
        started, ended, answer = asyncio.run(timed(way, workspace, question))
    if answer.mode != "model" or not answer.stale or TRUTH not in [fact.environments for fact in answer.live]:
        raise SystemExit(f"The answer is not the expected one: {answer.answer} {answer.warnings}")
    return Run(
        ended - started,
        answer.answer,
        [request.schema_name for request in model.requests],
        sorted(request.target for request in host.requests),
        host.asked(r"/(pulls|issues|merge_requests)/7\b")[0].at - started,
        replies["Pick"] - started,
    )


def compare(name: str, runs: int) -> tuple[list[str], bool]:
    with HOSTS[name]() as host:
        host.deploy("production")
        host.merge_request(7, "Stream the export", "merged", how="squash")
        host.commit()
        host.deploy("staging")
        measure(as_a_flow, host, REFERENCES[name], 0)  # Warms the imports.
        every = [measure(way, host, REFERENCES[name], DELAY) for way in (as_a_flow, in_sequence) * runs]
    flow, sequence = every[::2], every[1::2]
    if any(
        (run.answer, run.calls, run.requests) != (flow[0].answer, flow[0].calls, flow[0].requests)
        for run in every
    ):
        raise SystemExit(f"The two ways did not do the same work on {name}: {every}")
    ours, baseline = median(run.seconds for run in flow), median(run.seconds for run in sequence)
    fast, early = ours / baseline <= MAX_RATIO, all(run.first_request < run.navigator_reply for run in flow)
    read, picked = median(run.first_request for run in flow), median(run.navigator_reply for run in flow)
    row = [name, f"{len(flow[0].calls)}, {len(flow[0].requests)}", f"{ours:.2f} s", f"{baseline:.2f} s"]
    row += [f"{ours / baseline:.2f}: {verdict(fast)}", f"{read:.2f} s, {picked:.2f} s: {verdict(early)}"]
    return row, fast and early


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--runs", type=int, default=3)
    runs = parser.parse_args().runs
    with clean_home():
        results = [compare(name, runs) for name in HOSTS]
    head = ["Host", "Model calls, requests", "Flow", "In sequence", f"Ratio (at most {MAX_RATIO})"]
    print(table([*head, "Read starts, navigator replies"], [row for row, _ in results]))
    print(f"Medians of {runs} runs, in turns, with no Prefect server.")
    sys.exit(not all(met for _, met in results))


if __name__ == "__main__":
    main()
