"""A whole `wiki search` process with its index current, beside importing Prefect.

python -m benchmarks.search_startup DATA [--set aws-docs] [--runs 9]
"""

import argparse
import sys
import tempfile
from pathlib import Path
from statistics import median

from benchmarks.measuring import AGENTX, IMPORT_PREFECT, compile_product, process_seconds, verdict
from benchmarks.search_support import read_sets

MAX_RATIO = 0.5


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--set", default="aws-docs")
    parser.add_argument("--runs", type=int, default=9)
    options = parser.parse_args()
    compile_product()
    cases = read_sets(options.data)[options.set].cases[: options.runs + 1]
    pages = str((options.data / options.set / "pages").resolve())
    search = [AGENTX, "wiki", "search", "--dir", pages]
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "agentx.json").write_text("{}")
        first, *pairs = [
            (process_seconds([*search, case.query], folder), process_seconds(IMPORT_PREFECT, folder))
            for case in cases
        ]
    ours, theirs = (median(times) for times in zip(*pairs, strict=True))
    met = ours / theirs <= MAX_RATIO
    print(f"First search, which builds the index: {first[0]:.2f} s")
    print(f"wiki search: {ours:.3f} s; importing Prefect: {theirs:.3f} s (medians of {len(pairs)}, in turns)")
    print(f"Ratio {ours / theirs:.2f} (at most {MAX_RATIO}): {verdict(met)}")
    sys.exit(not met)


if __name__ == "__main__":
    main()
