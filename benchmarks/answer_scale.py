"""Time and memory of `wiki query` on a large wiki, before and after its vectors exist.

    python -m benchmarks.answer_scale DATA [--pages 10000]

The pages are those of `benchmarks.search_scale`. The second stage uses random vectors, which take the
same time and memory to search as real ones and say nothing about quality.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import numpy as np
from tantivy import Query

from agentx_core.inference.encoders import normalize_vectors
from agentx_core.inference.registry import load_embedder
from agentx_core.search.index import SearchIndex
from agentx_core.search.store import matching, numbers
from agentx_core.wiki.vectors.settings import get_vector_path, lock_vectors
from agentx_core.wiki.vectors.store import encode_row
from benchmarks.measuring import AGENTX, clean_home, compile_product, table, verdict
from benchmarks.search_scale import write_pages
from benchmarks.search_support import open_index, read_sets

MAX_MEBIBYTES = 1024


def measure_query(question: str, directory: Path) -> tuple[float, float]:
    """Return the seconds and the peak MiB of one `wiki query` process."""
    command = [AGENTX, "wiki", "query", question, "--dir", "pages"]
    started = time.perf_counter()
    process = subprocess.Popen(command, cwd=directory, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{command} failed.")
    return time.perf_counter() - started, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def write_random_vectors(index: SearchIndex) -> int:
    """Give every passage a vector, and return how many there are."""
    embedder, random = load_embedder(index.wiki.workspace), np.random.default_rng(0)
    digests = index.with_snapshot(
        lambda snapshot: numbers(snapshot.chunks, "digest", matching(snapshot.chunks, Query.all_query()))
    )
    with lock_vectors(index.wiki), get_vector_path(index.wiki, embedder.digest).open("wb") as file:
        for digest in digests:
            file.write(encode_row(digest, normalize_vectors(random.normal(size=embedder.dimensions))))
    return len(digests)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--pages", type=int, default=10_000)
    options = parser.parse_args()
    first_question, *questions = (case.query for case in read_sets(options.data)["aws-docs"].cases[:6])
    compile_product()
    with clean_home(), tempfile.TemporaryDirectory() as scratch:
        directory = Path(scratch)
        write_pages(options.data / "aws-docs" / "pages", directory / "pages", options.pages)
        index = open_index(directory / "pages", directory)
        runs = {"First, building the keyword index": [measure_query(first_question, directory)]}
        runs["With no vectors"] = [measure_query(question, directory) for question in questions]
        stage = f"With {write_random_vectors(index):,} vectors"
        runs[stage] = [measure_query(question, directory) for question in questions]
    peaks = {name: max(peak for _, peak in results) for name, results in runs.items()}
    rows = [
        [name, f"{median(seconds for seconds, _ in results):.1f}", f"{peaks[name]:.0f}"]
        for name, results in runs.items()
    ]
    print(table(["A whole process", "Seconds", "Peak MiB"], rows))
    is_met = max(peaks.values()) < MAX_MEBIBYTES
    print(f"Peak memory under {MAX_MEBIBYTES:,} MiB: {verdict(is_met)}")
    sys.exit(not is_met)


if __name__ == "__main__":
    main()
