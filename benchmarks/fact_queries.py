"""A question with many entity facts, beside the same question with few, in one warm process.

python -m benchmarks.fact_queries [--few 500] [--many 50000] [--runs 15]
"""

import argparse
import asyncio
import json
import random
import sys
import tempfile
import time
from itertools import product
from pathlib import Path
from statistics import median

from agentx_core.answer.inquiry import Inquiry
from agentx_core.knowledge.folder import knowledge_dir
from agentx_core.knowledge.rows import fact_id, render_facts
from agentx_core.services import Services, open_services
from agentx_core.workspace import open_workspace
from agentx_models.answers import Question
from agentx_models.knowledge import EntityFact
from agentx_models.pages import Viewer
from benchmarks.measuring import seconds, verdict
from flows.query import ask
from tasks.runtime import Runner

MAX_RATIO = 5

_SYLLABLES = ["ba", "cor", "del", "fen", "gal", "hum", "jor", "kel", "lin", "mor", "nav", "pra", "quo", "rit"]
_NAMES = ["".join(parts) for parts in product(_SYLLABLES, repeat=4)]
_THINGS = ["logs", "backups", "certificates", "reports", "snapshots"]


def fact(number: int) -> EntityFact:
    name, thing = _NAMES[number // 5], _THINGS[number % 5]
    text, about = f"The {name} {thing} are kept on the volume vol-{number}.", (f"app:{name}",)
    return EntityFact(id=fact_id("location", about, text), kind="location", about=about, text=text)


def filled(root: Path, facts: int) -> Services:
    (root / "docs").mkdir(parents=True)
    (root / "docs/on-call.md").write_text("# On call\n\nThe rota changes on Mondays.\n")
    (root / "agentx.json").write_text(json.dumps({"wiki": {"dir": "docs"}, "llm": {"provider": "none"}}))
    workspace = open_workspace(root)
    knowledge_dir(workspace).mkdir(parents=True)
    (knowledge_dir(workspace) / "facts.toml").write_text(render_facts(map(fact, range(facts))))
    return open_services(workspace)


def question(services: Services, number: int) -> float:
    asked = Question(question=f"Where are the {_NAMES[number // 5]} {_THINGS[number % 5]} kept?")
    started = time.perf_counter()
    answer = asyncio.run(ask(Runner(max_recorded=0), Inquiry(services, Viewer(is_person=True), asked)))
    if not answer.claims or answer.claims[0].text != fact(number).text:
        raise SystemExit(f"{asked.question} got: {answer.answer}")
    return time.perf_counter() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--few", type=int, default=500)
    parser.add_argument("--many", type=int, default=50_000)
    parser.add_argument("--runs", type=int, default=15)
    options, chance = parser.parse_args(), random.Random(8)
    sizes = (options.few, options.many)
    with tempfile.TemporaryDirectory() as folder:
        wikis = [(filled(Path(folder) / str(at), size), size) for at, size in enumerate(sizes)]
        first = [question(services, 0) for services, _ in wikis]
        runs = [[question(each, chance.randrange(size)) for each, size in wikis] for _ in range(options.runs)]
        few, many = (median(times) for times in zip(*runs, strict=True))
        for (services, size), built, warm in zip(wikis, first, (few, many), strict=True):
            refresh = median(seconds(services.index.facts.refresh) for _ in range(options.runs))
            with open(knowledge_dir(services.workspace) / "facts.toml", "a") as file:
                file.write(f"\n{render_facts([fact(size)])}")
            print(
                f"{size:,} facts: first question {built:.2f} s, later ones {warm * 1000:.0f} ms, "
                f"refresh {refresh * 1000:.1f} ms, first after a new fact {question(services, size):.2f} s"
            )
    met = many / few <= MAX_RATIO
    print(f"Ratio {many / few:.1f} (at most {MAX_RATIO}): {verdict(met)}")
    sys.exit(not met)


if __name__ == "__main__":
    main()
