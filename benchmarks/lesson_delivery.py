"""Does an approved lesson reach the sessions that call its tool, before the call, and no others?

    python -m benchmarks.lesson_delivery RUNS [--part tuning|test|all] [--folds N] [--keywords-only]

RUNS is a directory of JSONL files with one chat a line: `session_id`, `agent`, `task_id` and `messages`.
Sessions are ingested, failures are promoted with no model, and every proposal is approved. Then each
session's prompts are replayed, one at a time, through the context builder that the prompt hook calls.

Held out: the tasks are divided into folds (by default one task a fold), and each fold is replayed in a
workspace that learned from all other tasks. `--part` selects the tasks that are scored: in sorted order, the
first, third and so on are `tuning` and the rest are `test`. In sample: one workspace learns from every
session and replays them all. Rates are over pairs of a lesson and a session.
"""

import argparse
import asyncio
import json
import sys
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from agentx_core.capture.ingest import ingest
from agentx_core.context.building import build_context
from agentx_core.context.request import Request
from agentx_core.inference.registry import load_static_embedder
from agentx_core.lessons.fitting import lesson_id
from agentx_core.proposals import review
from agentx_core.proposals.store import read_proposals
from agentx_core.text import timestamp
from agentx_core.wiki.folder import Wiki, own_wiki
from agentx_core.workspace import open_workspace
from agentx_models.review import Decision
from benchmarks.measuring import verdict
from flows.promote import promote

MIN_RECALL, MAX_FALSE_POSITIVE_RATE = 0.8, 0.15
HOOK_MAX_CHARACTERS = 9_900

Session = dict[str, Any]
Counts = dict[str, Counter[tuple[bool, bool]]]
"""By tool, then by whether the session called the tool and whether it received the lesson."""


def learn_lessons(root: Path, sessions: Sequence[Session], *, semantic: bool) -> tuple[Wiki, dict[str, str]]:
    """Return the wiki, and the tool of each approved lesson by the lesson's id."""
    (root / "agentx.json").write_text(
        json.dumps({} if semantic else {"wiki": {"search": {"semantic": False}}})
    )
    (root / "runs.jsonl").write_text("".join(f"{json.dumps(session)}\n" for session in sessions))
    wiki = own_wiki(open_workspace(root))
    ingest(wiki, [root / "runs.jsonl"])
    asyncio.run(promote.plain(str(root), commit=True, failures=True, since_ms=0))
    for item in review.items(wiki):
        review.approve(wiki, item, Decision(by="benchmark", at=timestamp(), force=True))
    return wiki, {
        lesson_id(proposal.article.path): source.failure.tool
        for proposal in read_proposals(wiki)
        for source in proposal.evidence.sources
        if source.failure and source.failure.tool
    }


def replay_session(wiki: Wiki, session: Session, tools: dict[str, str], counts: Counts) -> None:
    delivered: set[str] = set()
    delivered_before_call: dict[str, set[str]] = {}
    for message in session["messages"]:
        if message["role"] == "user":
            request = Request(
                session["agent"],
                message["content"],
                session=f"replay-{session['session_id']}",
                max_characters=HOOK_MAX_CHARACTERS,
            )
            delivered.update(item.id for item in build_context(wiki, request).items)
        for call in message.get("tool_calls") or ():
            delivered_before_call.setdefault(call["function"]["name"], set(delivered))
    for lesson, tool in tools.items():
        counts[tool][tool in delivered_before_call, lesson in delivered_before_call.get(tool, delivered)] += 1


def measure_delivery(splits: Sequence[tuple[list[Session], list[Session]]], *, semantic: bool) -> Counts:
    """Each split is the sessions to learn from and the sessions to replay."""
    counts: Counts = defaultdict(Counter)
    for training_sessions, replayed_sessions in splits:
        with TemporaryDirectory() as directory:
            wiki, tools = learn_lessons(Path(directory), training_sessions, semantic=semantic)
            for session in replayed_sessions:
                replay_session(wiki, session, tools, counts)
            if semantic and load_static_embedder(wiki.workspace) is None:
                raise SystemExit("The static model is not installed. Run `agentx wiki index`.")
    return counts


def print_counts(title: str, counts: Counts) -> bool:
    """Return whether the total meets both targets."""
    print(f"\n{title}\n\n| Lessons about | Sessions that call it | Other sessions |\n|---|---|---|")
    total: Counter[tuple[bool, bool]] = sum(counts.values(), Counter())
    rates: list[float] = []
    for name, row in [*sorted(counts.items()), ("All", total)]:
        pairs = [
            (row[has_call, True], row[has_call, True] + row[has_call, False]) for has_call in (True, False)
        ]
        rates = [delivered / max(size, 1) for delivered, size in pairs]
        cells = (
            f"{rate:.0%} ({delivered}/{size})" for rate, (delivered, size) in zip(rates, pairs, strict=True)
        )
        print(f"| {name} | {' | '.join(cells)} |")
    is_met = rates[0] >= MIN_RECALL and rates[1] <= MAX_FALSE_POSITIVE_RATE
    print(
        f"\nAt least {MIN_RECALL:.0%}, and at most {MAX_FALSE_POSITIVE_RATE:.0%}: {verdict(is_met)}",
        flush=True,
    )
    return is_met


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("runs", type=Path)
    parser.add_argument("--part", choices=["tuning", "test", "all"], default="all")
    parser.add_argument("--folds", type=int, help="The number of folds. The default is one for each task.")
    parser.add_argument("--keywords-only", action="store_true", help="Switch the embedding model off.")
    options = parser.parse_args()
    sessions = [
        json.loads(line)
        for path in sorted(options.runs.glob("*.jsonl"))
        for line in path.read_bytes().splitlines()
        if line.strip()
    ]
    if not sessions:
        parser.error(f"{options.runs} has no .jsonl file with sessions")
    task_ids = sorted({session["task_id"] for session in sessions})
    parts = {"tuning": task_ids[::2], "test": task_ids[1::2]}
    semantic, results, total = not options.keywords_only, [], Counts()
    for name in parts if options.part == "all" else [options.part]:
        fold_count = min(options.folds or len(parts[name]), len(parts[name]))
        splits = [
            (
                [session for session in sessions if session["task_id"] not in fold],
                [session for session in sessions if session["task_id"] in fold],
            )
            for fold in (parts[name][start::fold_count] for start in range(fold_count))
        ]
        counts = measure_delivery(splits, semantic=semantic)
        results.append(print_counts(f"Held out, {name} tasks", counts))
        total = {tool: total.get(tool, Counter()) + counts[tool] for tool in {*total, *counts}}
    if options.part == "all":
        results = [
            print_counts("Held out, all tasks", total),
            print_counts("In sample", measure_delivery([(sessions, sessions)], semantic=semantic)),
        ]
    return int(not all(results))


if __name__ == "__main__":
    sys.exit(main())
