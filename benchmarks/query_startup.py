"""A whole `wiki query` process with no server and no model, beside importing Prefect.

    python -m benchmarks.query_startup [--runs 9]

It asks the sample AgentX folder with its index current, and a small wiki whose page needs a live read from a
fake GitHub on loopback. The target is for the first.
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from statistics import median

import tasks  # noqa: F401  Turns Prefect's telemetry off, for the baseline too.
from benchmarks.measuring import (
    AGENTX,
    IMPORT_PREFECT,
    SAMPLE,
    clean_home,
    compile_product,
    process_seconds,
    table,
    verdict,
)
from benchmarks.stale_scenarios import configure, read_scenarios, staged

MAX_RATIO = 1.5
QUERY = [AGENTX, "wiki", "query"]


def warm_up(command: list[str], folder: str, *, live: bool) -> None:
    """Build the index, and make sure that what is timed is a real answer."""
    done = subprocess.run([*command, "--json"], cwd=folder, capture_output=True, text=True)
    answer = json.loads(done.stdout) if done.returncode == 0 else {}
    if not answer.get("citations") or answer["mode"] != "extractive" or bool(answer["live"]) != live:
        raise SystemExit(f"The answer is not the expected one: {done.stdout}{done.stderr}")


def measure(runs: int) -> tuple[float, float, float]:
    scenarios, decoys = read_scenarios()
    scenario = next(each for each in scenarios if each.name == "deploy-merge")
    with clean_home(), tempfile.TemporaryDirectory() as sample, staged(scenario, decoys) as stage:
        shutil.copytree(SAMPLE, sample, dirs_exist_ok=True)
        configure(stage.root, stage.sources)
        plain = [*QUERY, "What does Harbor Billing do?", "--agent", "ops-agent"], sample
        live = [*QUERY, scenario.question], str(stage.root)
        warm_up(*plain, live=False)
        warm_up(*live, live=True)
        rounds = [
            (process_seconds(*plain), process_seconds(IMPORT_PREFECT, sample), process_seconds(*live))
            for _ in range(runs)
        ]
    ours, baseline, with_read = (median(times) for times in zip(*rounds, strict=True))
    return ours, baseline, with_read


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--runs", type=int, default=9)
    runs = parser.parse_args().runs
    compile_product()
    ours, baseline, with_read = measure(runs)
    met = ours / baseline <= MAX_RATIO
    rows = [
        ["Importing Prefect", f"{baseline:.2f} s", "", ""],
        ["wiki query", f"{ours:.2f} s", f"{ours / baseline:.2f}", f"{MAX_RATIO}: {verdict(met)}"],
        ["wiki query with a deploy read", f"{with_read:.2f} s", f"{with_read / baseline:.2f}", ""],
    ]
    print(table(["Process", f"Median of {runs}, in turns", "Ratio", "Target"], rows))
    sys.exit(not met)


if __name__ == "__main__":
    main()
