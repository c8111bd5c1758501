"""Every limit of docs/limits.md, tried at its real figure under the caps on memory and CPU time.

    python -m benchmarks.limits [TRIAL...]

The trials are those of the test suite, which lowers the limits that take seconds to reach. The first line is
the baseline: a trial that does nothing. It exits 1 if a trial fails.
"""

import argparse
import os
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any

_OUTSIDE = ("AGENTX_", "ANTHROPIC_", "OPENAI_", "GITHUB_", "GH_", "GITLAB_", "PREFECT_", "XDG_", "MESH_")


def tried(row: str) -> Any:
    from tests.limits.table import Trial, trials

    with tempfile.TemporaryDirectory() as folder:
        return trials().get(row, Trial(lambda project: None)).run(Path(folder), full=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="Only the trials whose functions have these names.")
    names = parser.parse_args().names
    for name in [name for name in os.environ if name.startswith(_OUTSIDE)]:
        del os.environ[name]
    with tempfile.TemporaryDirectory() as home:
        os.environ["HOME"] = home
        # Only now: Prefect reads the variables and the home folder's profile as it is imported.
        from tests.limits.project import warm_up
        from tests.limits.table import trials

        warm_up()
        chosen = [row for row, each in trials().items() if not names or each.work.__name__ in names]
        rows, failed = ["(nothing)", *chosen], 0
        print("CPU s  Peak MB  Limit", flush=True)
        with ProcessPoolExecutor(2, get_context("fork")) as pool:
            for row, outcome in zip(rows, pool.map(tried, rows), strict=True):
                print(f"{outcome.cpu_seconds:5.1f} {outcome.peak_bytes / 1e6:8.0f}  {row}", flush=True)
                if outcome.failure:
                    failed += 1
                    print(f"FAILED: {outcome.failure}")
    print(f"{len(chosen) - failed} of {len(chosen)} trials passed.")
    sys.exit(failed > 0 or not chosen)


if __name__ == "__main__":
    main()
