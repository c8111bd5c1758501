"""What 5,000 checked facts add to a question, warm and as a whole process.

    python -m benchmarks.fact_ledger [--facts 5000] [--runs 7]

Two copies of the sample AgentX folder are asked in turn: one as it is, one with the generated facts. Their
subjects share words with each other and with the questions, which is the slow case.
"""

import argparse
import asyncio
import json
import shutil
import tempfile
import time
from pathlib import Path
from statistics import median

from agentx_core.answer.inquiry import Inquiry
from agentx_core.facts.sameness import fact_id
from agentx_core.services import open_services
from agentx_core.text import timestamp
from agentx_core.wiki.access import viewer_for
from agentx_core.workspace import open_workspace
from agentx_models.answers import Question
from benchmarks.measuring import AGENTX, SAMPLE, clean_home, process_seconds
from flows.query import ask
from tasks.runtime import Runner

QUERY = [AGENTX, "wiki", "query"]
QUESTIONS = {
    "answered by a page": "What does Harbor Billing do?",
    "answered by a fact": "What is the host of the staging cluster?",
}
_KINDS = ("billing worker", "staging node", "invoice queue", "harbor cluster")
_ATTRIBUTES = ("host", "port", "owner", "region", "production version")


def add_facts(root: Path, number: int) -> None:
    path, now = root / ".agentx" / "wiki" / "_facts.json", timestamp()
    ledger = json.loads(path.read_text())
    for at in range(number):
        subject, attribute = f"{_KINDS[at % 4]} {at}", _ATTRIBUTES[at % 5]
        named = {"id": fact_id(subject, attribute), "subject": subject, "attribute": attribute}
        ledger["facts"].append({**ledger["facts"][2], **named, "value": f"value-{at}", "verifiedAt": now})
    path.write_text(json.dumps(ledger, indent=2))


async def warm_seconds(root: Path, question: str, runs: int) -> float:
    workspace, times = open_workspace(root), []
    async with open_services(workspace) as services:
        for _ in range(runs + 1):
            started = time.process_time()
            inquiry = Inquiry(services, viewer_for(workspace), Question(question=question))
            answer = await ask(Runner(max_recorded=0), inquiry)
            times.append(time.process_time() - started)
    if not answer.citations or answer.warnings:
        raise SystemExit(f"The answer is not the expected one: {answer}")
    return median(times[1:])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--facts", type=int, default=5000)
    parser.add_argument("--runs", type=int, default=7)
    options = parser.parse_args()
    with clean_home(), tempfile.TemporaryDirectory() as folder:
        roots = [Path(shutil.copytree(SAMPLE, Path(folder) / name)) for name in ("few", "many")]
        add_facts(roots[1], options.facts)
        for name, question in QUESTIONS.items():
            few, many = (asyncio.run(warm_seconds(root, question, 5 * options.runs)) for root in roots)
            print(f"{name}, warm (CPU): {few * 1000:.0f} ms, and {many * 1000:.0f} ms with the facts")
        command = [*QUERY, QUESTIONS["answered by a fact"]]
        rounds = [[process_seconds(command, root) for root in roots] for _ in range(options.runs)]
        few, many = (median(times) for times in zip(*rounds, strict=True))
        print(f"whole process: {few:.2f} s, and {many:.2f} s with the facts ({many / few:.2f} times)")


if __name__ == "__main__":
    main()
