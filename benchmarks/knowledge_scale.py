"""An entity's page and its neighbours at 5,000 and at 50,000 facts, as whole commands and within a process.

    python -m benchmarks.knowledge_scale [--small 5000] [--large 50000] [--runs 7]

Half of the facts are one's own, and half are in five team files. Each names an app, a host and a team. The
apps and hosts are the same at both sizes, so each has ten times the facts in the larger folder; one team is
named by a fifth of all facts. It fails if a page or its neighbours take over 12 times as long.
"""

import argparse
import json
import random
import subprocess
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

from agentx_core.knowledge.folder import knowledge_dir
from agentx_core.knowledge.graph import entity_page, graph_of
from agentx_core.knowledge.pins import pin_fact
from agentx_core.knowledge.rows import fact_id, render_facts
from agentx_core.knowledge.store import Knowledge
from agentx_core.workspace import Workspace, open_workspace
from agentx_models.knowledge import EntityFact
from benchmarks.measuring import AGENTX, clean_home, seconds

MOST_RATIO = 12
BOUND = {
    "page": ("page", "app:app-7"),
    "page, all its facts": ("page", "app:app-7", "--limit", "0"),
    "neighbours": ("graph", "app:app-7"),
    "page of the hub": ("page", "team:team-0"),
    "neighbours of the hub": ("graph", "team:team-0"),
}
_THINGS = ("logs", "backups", "exports", "reports", "invoices", "metrics", "snapshots")


def make_folder(root: Path, number: int) -> Workspace:
    (root / "docs").mkdir(parents=True)
    (root / "agentx.json").write_text(json.dumps({"wiki": {"dir": "docs"}}))
    workspace, chance = open_workspace(root), random.Random(number)
    files: dict[str, list[EntityFact]] = {}
    for at in range(number):
        app, host, thing = f"app-{at % 250}", f"web-{chance.randrange(500)}", chance.choice(_THINGS)
        about = (f"app:{app}", f"host:{host}", f"team:team-{chance.randrange(5)}")
        text = f"The {thing} of {app} for tenant {at} are kept in /srv/{app}/{thing} on {host}."
        author = f"lane-{at // 2 % 5}" if at % 2 else "me"
        fact = EntityFact(
            id=fact_id("location", about, text),
            kind="location",
            about=about,
            text=text,
            source="operator",
            author=author,
            first_seen="2026-10-01",
            last_confirmed="2026-10-08",
        )
        files.setdefault(f"team/{author}.toml" if at % 2 else "facts.toml", []).append(fact)
    (knowledge_dir(workspace) / "team").mkdir(parents=True)
    for name, facts in files.items():
        (knowledge_dir(workspace) / name).write_text(render_facts(facts))
    return workspace


def command(workspace: Workspace, *arguments: str) -> None:
    subprocess.run([AGENTX, "knowledge", *arguments], cwd=workspace.root, check=True, capture_output=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--small", type=int, default=5000)
    parser.add_argument("--large", type=int, default=50_000)
    parser.add_argument("--runs", type=int, default=7)
    options = parser.parse_args()
    sizes = (options.small, options.large)
    with clean_home(), tempfile.TemporaryDirectory() as folder:
        both = [make_folder(Path(folder) / str(size), size) for size in sizes]

        def compare(name: str, work: Callable[[Workspace], object], runs: int = options.runs) -> float:
            times = [[seconds(partial(work, workspace)) for workspace in both] for _ in range(runs)]
            small, large = (median(column) * 1000 for column in zip(*times, strict=True))
            print(f"{name:<36}{small:>10.1f}{large:>10.1f}{large / small:>7.1f}x", flush=True)
            return float(large / small)

        def run(*arguments: str) -> Callable[[Workspace], None]:
            return lambda workspace: command(workspace, *arguments)

        print(f"{'milliseconds, median':<36}{sizes[0]:>10,}{sizes[1]:>10,}   ratio")
        compare("first command, building the cache", run(*BOUND["page"]), 1)
        for workspace, size in zip(both, sizes, strict=True):
            page = entity_page(workspace, "app:app-7")
            if len(page.facts) != len(range(7, size, 250)):
                raise SystemExit(f"The page lists {len(page.facts)} facts, which is not all of them.")
            for fact in page.facts[:6]:
                pin_fact(workspace, fact.id)
        ratios = [compare(f"command: {name}", run(*arguments)) for name, arguments in BOUND.items()]
        compare("command: the whole graph", run("graph"))
        compare("in process: pinned", lambda workspace: Knowledge(workspace).pinned())
        compare("in process: about, 3 facts", lambda workspace: Knowledge(workspace).about("team:team-0", 3))
        compare("in process: page", lambda workspace: entity_page(workspace, "app:app-7", limit=200))
        compare("in process: neighbours", lambda workspace: graph_of(workspace, "app:app-7"))
        compare("in process: the whole graph", graph_of)
        words = iter(_THINGS)
        add = ("add", "--about", "app:app-7")
        compare("command: add", lambda workspace: command(workspace, *add, f"It has no {next(words)}."), 3)
    if max(ratios) > MOST_RATIO:
        raise SystemExit(f"A page or its neighbours took over {MOST_RATIO} times as long.")


if __name__ == "__main__":
    main()
