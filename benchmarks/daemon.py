"""The daemon with no model, on the sample AgentX folder: its speed, under load, and with Prefect in trouble.

    python -m benchmarks.daemon [--runs 9] [--clients 16] [--seconds 60]

The clients are threads of this process, so on a small machine they take a share of the cores.
"""

import argparse
import itertools
import json
import shutil
import sqlite3
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path
from statistics import median, quantiles
from typing import NamedTuple

import httpx

from benchmarks.measuring import SAMPLE, compile_product, table, verdict
from tests.support.daemon import Daemon
from tests.support.prefect_server import eventually

MIN_SPEED_UP = 2
MAX_GROWTH_MB = 20
MAX_ADDED_SECONDS = 1

QUESTIONS = (
    "What does Harbor Billing do?",
    "How long is the grace period?",
    "Why did the export time out?",
    "What is on the release checklist?",
)

Row = tuple[str, str, str, bool | None]


class Asked(NamedTuple):
    seconds: float
    answered: bool
    recorded: bool


def ask_for(daemon: Daemon, seconds: float, pause: float = 0) -> list[Asked]:
    """One client, asking one question after another."""
    deadline, asked = time.monotonic() + seconds, []
    with httpx.Client(headers=daemon.headers(), trust_env=False, verify=False, timeout=60) as http:
        for question in itertools.takewhile(
            lambda _: time.monotonic() < deadline, itertools.cycle(QUESTIONS)
        ):
            started = time.perf_counter()
            try:
                answer = http.post(f"{daemon.url}/api/query", json={"question": question}).json()
            except (httpx.HTTPError, ValueError):
                answer = {}
            took = time.perf_counter() - started
            asked.append(Asked(took, bool(answer.get("citations")), bool(answer.get("flowRunId"))))
            time.sleep(pause)
    return asked


def whole_process(daemon: Daemon, runs: int) -> list[Row]:
    """The same command in the daemon's folder and in a copy that has none, in turns."""
    alone = shutil.copytree(SAMPLE, daemon.root.with_name("alone"))

    def seconds(folder: Path) -> float:
        started = time.perf_counter()
        done = daemon.run("wiki", "query", QUESTIONS[0], "--json", cwd=folder)
        took = time.perf_counter() - started
        if done.returncode or not json.loads(done.stdout)["citations"]:
            raise SystemExit(f"The answer is not the expected one: {done.stdout}{done.stderr}")
        return took

    rounds = [(seconds(alone), seconds(daemon.root)) for _ in range(runs + 1)][1:]
    without, through = (median(times) for times in zip(*rounds, strict=True))
    figure = f"{without:.2f} s without, {through:.2f} s with: {without / through:.1f}x"
    return [
        (f"`wiki query`, median of {runs}", figure, f"{MIN_SPEED_UP}x", without >= MIN_SPEED_UP * through)
    ]


def lone_client(daemon: Daemon) -> list[Row]:
    asked = ask_for(daemon, 15)
    runs = eventually(
        lambda: (counts := daemon.prefect("POST", "/flow_runs/count", json={})).is_success and counts.json()
    )
    if runs < sum(each.recorded for each in asked):
        raise SystemExit("The server has fewer runs than the answers name.")
    return [("One client, no pause", _summary(asked), "all recorded", all(each.recorded for each in asked))]


def crowd(daemon: Daemon, clients: int, seconds: float) -> list[Row]:
    def together(seconds: float) -> list[Asked]:
        with ThreadPoolExecutor(clients) as pool:
            return [
                each for asked in pool.map(ask_for, [daemon] * clients, [seconds] * clients) for each in asked
            ]

    def megabytes() -> list[float]:
        return [process.memory_info().rss / 1e6 for process in (daemon.process, daemon.prefect_process())]

    together(15)
    before, asked, after = megabytes(), together(seconds), megabytes()
    errors, growth = sum(not each.answered for each in asked), after[0] - before[0]
    return [
        (
            f"{clients} clients for {seconds:g} s",
            f"{_summary(asked)}; {errors} errors",
            "no error",
            not errors,
        ),
        (
            "Daemon's memory, after 15 s of that",
            f"{before[0]:.0f} MB, then {growth:+.1f} MB",
            f"under {MAX_GROWTH_MB} MB",
            growth < MAX_GROWTH_MB,
        ),
        ("Prefect server's memory", f"{before[1]:.0f} MB, then {after[1] - before[1]:+.1f} MB", "", None),
    ]


def in_trouble(daemon: Daemon) -> list[Row]:
    """The slowest answer, less the median of a healthy server just before."""
    troubles: dict[str, Callable[[Daemon], AbstractContextManager[None]]] = {
        "slow": _slow,
        "frozen": _frozen,
        "locked": _locked,
        "killed": _killed,
    }
    rows: list[Row] = []
    for name, trouble in troubles.items():
        daemon.recorded_run(QUESTIONS[0])
        usual = median(each.seconds for each in ask_for(daemon, 3, pause=0.3))
        with trouble(daemon):
            asked = ask_for(daemon, 8, pause=0.1)
        added, failed = max(each.seconds for each in asked) - usual, sum(not each.answered for each in asked)
        figure = f"at most {added:+.2f} s on {usual:.2f} s; {failed} of {len(asked)} failed"
        met = added <= MAX_ADDED_SECONDS and not failed
        rows.append((f"Prefect server {name}", figure, f"{MAX_ADDED_SECONDS} s, none failed", met))
    return rows


@contextmanager
def _slow(daemon: Daemon) -> Iterator[None]:
    """It gets a fifth of its time."""
    server, done = daemon.prefect_process(), threading.Event()

    def throttle() -> None:
        while not done.wait(0.05):
            server.suspend()
            time.sleep(0.2)
            server.resume()

    with ThreadPoolExecutor(1) as pool:
        pool.submit(throttle)
        try:
            yield
        finally:
            done.set()


@contextmanager
def _frozen(daemon: Daemon) -> Iterator[None]:
    server = daemon.prefect_process()
    server.suspend()
    try:
        yield
    finally:
        server.resume()


@contextmanager
def _locked(daemon: Daemon) -> Iterator[None]:
    with closing(sqlite3.connect(daemon.folder / "prefect" / "prefect.db", timeout=30)) as database:
        database.execute("BEGIN EXCLUSIVE")
        yield


@contextmanager
def _killed(daemon: Daemon) -> Iterator[None]:
    daemon.prefect_process().kill()
    yield


def _summary(asked: list[Asked]) -> str:
    cuts = quantiles((each.seconds * 1000 for each in asked), n=20)
    share = sum(each.recorded for each in asked) / len(asked)
    return f"{len(asked):,} answers, p50 {cuts[9]:.0f} ms, p95 {cuts[18]:.0f} ms, {share:.1%} recorded"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--runs", type=int, default=9)
    parser.add_argument("--clients", type=int, default=16)
    parser.add_argument("--seconds", type=float, default=60)
    options = parser.parse_args()
    compile_product()
    with tempfile.TemporaryDirectory() as folder:
        root = shutil.copytree(SAMPLE, Path(folder) / "harbor")
        with Daemon(root) as daemon:
            rows = [
                *whole_process(daemon, options.runs),
                *lone_client(daemon),
                *crowd(daemon, options.clients, options.seconds),
                *in_trouble(daemon),
            ]
    cells = [
        [name, figure, "" if met is None else f"{aim}: {verdict(met)}"] for name, figure, aim, met in rows
    ]
    print(table(["Case", "Measured", "Target"], cells))
    sys.exit(any(met is False for *_, met in rows))


if __name__ == "__main__":
    main()
