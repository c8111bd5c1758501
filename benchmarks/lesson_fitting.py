"""How long a prompt waits for its lessons, against opening every lesson's page in the same run.

    python -m benchmarks.lesson_fitting [--lessons 1000] [--pages 10000]

The lessons and the pages are generated. Times are CPU time after the imports, with a new `Wiki` each call.
"""

import argparse
import random
import statistics
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from agentx_core.lessons.fitting import lessons_for
from agentx_core.wiki.folder import own_wiki
from agentx_core.wiki.writing import new_page
from agentx_core.workspace import open_workspace
from benchmarks.measuring import seconds


def median_ms(work: Callable[[], object], times: int) -> float:
    return statistics.median(seconds(work, time.process_time) * 1000 for _ in range(times))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--lessons", type=int, default=1000)
    parser.add_argument("--pages", type=int, default=10_000)
    options, chance = parser.parse_args(), random.Random(1)
    vocabulary = ["".join(chance.choices("bdgklmnprtaeiou", k=7)) for _ in range(5000)]
    weights = [1 / rank for rank in range(10, len(vocabulary) + 10)]

    def words(number: int) -> str:
        return " ".join(chance.choices(vocabulary, weights, k=number))

    with TemporaryDirectory() as scratch:
        root = Path(scratch)
        (root / "agentx.json").write_text('{"wiki": {"dir": "docs"}}')
        (root / "docs").mkdir()
        for number in range(options.pages):
            (root / "docs" / f"{number}.md").write_text(f"# Page {number}\n")
        workspace = open_workspace(root)
        wiki = own_wiki(workspace)
        (folder := wiki.make_home() / "patterns").mkdir()
        titles = [words(4) for _ in range(options.lessons)]
        for number, title in enumerate(titles):
            page = new_page({"title": title, "owner": "memory-promoter", "access": "public"}, words(80))
            (folder / f"{number}.md").write_bytes(page)
        message = f"{titles[0]} {words(8)}"

        def for_a_prompt() -> object:
            return lessons_for(own_wiki(workspace), "ops", message).given[0]

        def for_a_failure() -> object:
            return lessons_for(own_wiki(workspace), "ops", "", failed_tool="Bash", error=f"error: {message}")

        print(f"First call, which fills the cache: {median_ms(for_a_prompt, 1):.0f} ms")
        baseline = median_ms(lambda: [wiki.load(file) for file in wiki.files(["shared"])], 3)
        print(f"Opening every lesson: {baseline:.0f} ms")
        for name, work in (("A prompt", for_a_prompt), ("A failed call", for_a_failure)):
            took = median_ms(work, 21)
            print(f"{name}: {took:.1f} ms, {baseline / took:.1f} times faster")


if __name__ == "__main__":
    main()
