"""The prompt hook as `connect` installs it, as a whole process, beside importing Prefect.

python -m benchmarks.prompt_hook [--facts 5000] [--runs 15]

Every fact has a subject of its own, which is the slowest ledger to search. Each run is the first prompt of a
new session, so that nothing is spared for having been given before.
"""

import argparse
import json
import os
import random
import sys
import tempfile
from datetime import UTC, datetime, timedelta
from itertools import product
from pathlib import Path
from statistics import median

from agentx_core.facts.sameness import fact_id
from agentx_core.inference.registry import load_static_embedder
from agentx_core.lessons.triggers import Classifier, Trigger, write_triggers
from agentx_core.wiki.folder import own_wiki
from agentx_core.workspace import open_workspace
from benchmarks.measuring import IMPORT_PREFECT, compile_product, timed_process, verdict

MAX_RATIO = 1 / 3
AGENT = "ops"
NOTES, MEMORIES, LESSONS, PAGES = 100, 200, 100, 200
TRIGGERS = 10

_SYLLABLES = ["ba", "cor", "del", "fen", "gal", "hum", "jor", "kel", "lin", "mor", "nav", "pra", "quo", "rit"]
_NAMES = ["".join(parts) for parts in product(_SYLLABLES, repeat=3)]
_PARTS = ["queue", "gateway", "database", "account", "worker", "bucket"]
_ATTRIBUTES = [
    ("region", "eu-west-2", "stable"),
    ("owner", "the payments team", "stable"),
    ("production version", "3.14.2", "deploy"),
    ("billing status", "active", "billing"),
]
_PROSE = (
    "The export for {0} reads the weekly totals from the reporting view, never from the invoice table. "
    "When it times out, the batch size is halved and the job is started again from its last checkpoint. "
    "The on-call engineer hears about it in the morning summary, with the number of rows that were skipped."
)


def subject(number: int) -> str:
    return f"{_NAMES[number % len(_NAMES)]} {_PARTS[number // len(_NAMES) % len(_PARTS)]}"


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def fill(root: Path, facts: int) -> None:
    chance, state = random.Random(5), root / ".agentx"

    def when() -> str:
        at = datetime.now(UTC) - timedelta(hours=chance.uniform(1, 200))
        return at.isoformat(timespec="milliseconds").replace("+00:00", "Z")

    ledger = []
    for number in range(facts):
        (attribute, value, volatility), at = chance.choice(_ATTRIBUTES), when()
        check = {"value": value, "source": "the provider's console", "verifiedAt": at, "verifiedBy": AGENT}
        named = {
            "id": fact_id(subject(number), attribute),
            "subject": subject(number),
            "attribute": attribute,
        }
        history = {"history": [{**check, "value": "another", "replacedAt": at}]} if number % 5 == 0 else {}
        ledger.append(
            {**named, **check, "volatility": volatility, "createdAt": at, "updatedAt": at, **history}
        )
    write(root / "agentx.json", json.dumps({"wiki": {"dir": "docs"}}))
    write(root / ".env", "GITHUB_TOKEN=made-up\n")
    write(state / "wiki/_facts.json", json.dumps({"version": 1, "facts": ledger, "proposals": []}, indent=2))
    for number, name in enumerate(_NAMES[:NOTES]):
        kind = ("feedback", "user")[number % 2] if number % 10 < 2 else ("project", "reference")[number % 2]
        header = f"name: {name}_export\ndescription: How the {name} export is rerun\ntype: {kind}"
        note = f"---\n{header}\ncreated: {when()}\nupdated: {when()}\n---\n{_PROSE.format(name)}\n"
        write(state / f"agent-memory/{AGENT}/{kind}_{name}_export.md", note)
    memories = (
        {
            "id": f"m-{number}",
            "agentId": AGENT,
            "category": "preference" if number % 20 == 0 else "fact",
            "content": f"Finance wants the {name} figures as a spreadsheet by Monday noon.",
            "keywords": [name, "figures"],
            "source": {"channel": "cli", "chatId": "local", "sender": "operator", "date": when()[:10]},
            "createdAt": when(),
        }
        for number, name in enumerate(_NAMES[:MEMORIES])
    )
    write(state / f"memory/{AGENT}.jsonl", "".join(f"{json.dumps(memory)}\n" for memory in memories))
    for name in _NAMES[:LESSONS]:
        header = f'title: "Rerun the {name} export"\ntags: []\nowner: memory-promoter\naccess: public'
        write(state / f"wiki/patterns/{name}.md", f"---\n{header}\n---\n\n{_PROSE.format(name)}")
    for name in _NAMES[:PAGES]:
        write(root / f"docs/{name}.md", f"# {name}\n\n{_PROSE.format(name)}\n")


def add_triggered_lessons(root: Path) -> None:
    """Add failure lessons, each with a trigger of the maximum size that matches no prompt."""
    wiki, generator = own_wiki(open_workspace(root)), random.Random(7)
    if (embedder := load_static_embedder(wiki.workspace)) is None:
        raise SystemExit("The static model is not installed. Run `agentx wiki index`.")
    vector = tuple(round(generator.random(), 4) for _ in range(embedder.manifest.dimensions))
    term_weights = {generator.getrandbits(32): round(generator.random(), 4) for _ in range(1000)}
    trigger = Trigger(
        subjects=(),
        keyword_classifier=Classifier(bias=-100, term_weights=term_weights),
        hybrid_classifier=Classifier(bias=-100, term_weights=term_weights, vector_weights=vector),
        topic_vector=vector,
        model_digest=embedder.manifest.digest,
    )
    for index in range(TRIGGERS):
        header = f'title: "Failure {index}"\naccess: public\nsources: ["failure:{index}@1"]'
        write(wiki.home / f"patterns/failure-{index}.md", f"---\n{header}\n---\n\nThe call is rejected.")
    write_triggers(
        wiki, [trigger.model_copy(update={"subjects": (f"failure:{n}",)}) for n in range(TRIGGERS)]
    )


def timed(command: str | list[str], root: Path, stdin: str = "") -> tuple[float, str]:
    env = {**os.environ, "XDG_STATE_HOME": str(root / "state"), "PREFECT_HOME": str(root / "prefect")}
    return timed_process(command, root, env=env, stdin=stdin)


def prompt(command: str, root: Path, number: int) -> float:
    name = _NAMES[number % NOTES]
    asked = f"Rerun the {name} export for finance, and tell me who owns the {subject(number % NOTES)}."
    event = {"session_id": f"s-{number}", "hook_event_name": "UserPromptSubmit", "prompt": asked}
    seconds, output = timed(command, root, json.dumps({**event, "cwd": str(root)}))
    # A hook that fails is silent, and quick.
    for wanted in (f"{subject(number % NOTES)} ·", f"note {name}_export", f"{name} figures", f"/{name}.md"):
        if wanted not in json.loads(output or "{}").get("hookSpecificOutput", {}).get(
            "additionalContext", ""
        ):
            raise SystemExit(f'The hook did not give "{wanted}": {output}')
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--facts", type=int, default=5000)
    parser.add_argument("--runs", type=int, default=15)
    options = parser.parse_args()
    compile_product()
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        fill(root, options.facts)
        add_triggered_lessons(root)
        timed([sys.executable, "-m", "agentx_app", "connect", "claude-code", "--agent", AGENT], root)
        settings = json.loads((root / ".claude/settings.local.json").read_text())
        command = settings["hooks"]["UserPromptSubmit"][0]["hooks"][0]["command"]
        first, *pairs = [
            (prompt(command, root, n), timed(IMPORT_PREFECT, root)[0]) for n in range(options.runs + 1)
        ]
    ours, theirs = (median(times) for times in zip(*pairs, strict=True))
    met = ours / theirs <= MAX_RATIO
    print(f"{options.facts:,} checked facts, {NOTES} notes, {MEMORIES} memory facts, {LESSONS} lessons")
    print(f"{TRIGGERS} more lessons with triggers")
    print(f"First prompt, which fills the caches: {first[0]:.3f} s")
    print(f"Prompt hook: {ours:.3f} s; importing Prefect: {theirs:.3f} s (medians of {len(pairs)}, in turns)")
    print(f"Ratio {ours / theirs:.2f} (at most {MAX_RATIO:.2f}): {verdict(met)}")
    sys.exit(not met)


if __name__ == "__main__":
    main()
