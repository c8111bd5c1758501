"""Time and memory of `agentx ingest`, on a transcript and on one ten times as long.

    python -m benchmarks.ingest [--turns 1000] [--runs 3] [REAL_RUNS]

Each run is a whole process in a fresh folder. The transcripts are generated: every turn has three tool calls
with 4 kB of output, one of which fails, and a reply long enough for an entry. The time of a one-turn
transcript is taken off both sizes, so that start-up does not flatter the ratio. For the same reason the
analytics store is created beforehand: loading DuckDB once would hide any growth in memory.

REAL_RUNS is a folder with `airline-gpt-4o.jsonl`, converted from tau-bench. Its counts are checked.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.measuring import AGENTX, compile_product, table, verdict

MAX_TIME_RATIO = 12
MAX_MEMORY_RATIO = 1.2
REAL_COUNTS = {"sessions": 100, "turns": 804, "modelReplies": 1291, "toolCalls": 587, "toolErrors": 52}

_REPLY = "The export job reads every invoice at once, which is why it runs out of time on large accounts."
_OUTPUT = "".join(
    f"src/billing/export_{n}.py:{n * 7}: rows = fetch_invoices(account, page={n})\n" for n in range(58)
)

Records = Iterator[dict[str, Any]]


class Run(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float
    report: dict[str, Any]


def claude_code(turn: int) -> Records:
    steps: list[tuple[str, Any]] = [("user", f"Why is export {turn} slow?")]
    for call in range(3):
        id = f"toolu_{turn}_{call}"
        steps += [
            ("assistant", [{"type": "tool_use", "id": id, "name": "Bash", "input": {"command": "make"}}]),
            ("user", [{"type": "tool_result", "tool_use_id": id, "content": _OUTPUT, "is_error": not call}]),
        ]
    for n, (kind, content) in enumerate([*steps, ("assistant", _REPLY)]):
        usage = {"input_tokens": 900, "output_tokens": 40}
        message = {"id": f"msg_{turn}_{n}", "role": kind, "content": content, "usage": usage}
        at = datetime(2026, 9, 1, tzinfo=UTC) + timedelta(minutes=turn, seconds=n)
        ids = {"uuid": f"{turn}-{n}", "parentUuid": f"{turn}-{n - 1}", "sessionId": "long"}
        yield {"type": kind, **ids, "timestamp": at.isoformat(), "message": message}


def chat(turn: int) -> Records:
    messages: list[dict[str, Any]] = [{"role": "user", "content": f"Why is export {turn} slow?"}]
    for call in range(3):
        messages += [
            {"role": "assistant", "tool_calls": [{"id": "c", "function": {"name": "sh", "arguments": "{}"}}]},
            {"role": "tool", "tool_call_id": "c", "content": _OUTPUT if call else f"Error: {_OUTPUT}"},
        ]
    yield {"session_id": f"s{turn}", "messages": [*messages, {"role": "assistant", "content": _REPLY}]}


def otlp(turn: int) -> Records:
    def span(n: int, **attributes: str) -> dict[str, Any]:
        start = (1_788_426_000 + turn * 60 + n) * 10**9
        pairs = [(f"gen_ai.{key.replace('__', '.')}", value) for key, value in attributes.items()]
        return {
            "traceId": f"{turn + 1:032x}",
            "spanId": f"{n + 1:016x}",
            "parentSpanId": f"{1:016x}" if n else "",
            "startTimeUnixNano": str(start),
            "endTimeUnixNano": str(start + 10**9),
            "status": {"code": 2} if n == 1 else {},
            "attributes": [{"key": key, "value": {"stringValue": value}} for key, value in pairs],
        }

    asked = json.dumps([{"role": "user", "content": f"Why is export {turn} slow?"}])
    replied = json.dumps([{"role": "assistant", "content": _REPLY}])
    tools = [
        span(n, operation__name="execute_tool", tool__name="sh", tool__call__result=_OUTPUT)
        for n in (1, 2, 3)
    ]
    root = span(0, operation__name="invoke_agent", input__messages=asked, output__messages=replied)
    for spans in (tools, [root]):
        yield {"resourceSpans": [{"scopeSpans": [{"spans": spans}]}]}


def write(path: Path, records: Callable[[int], Records], turns: range) -> Path:
    with path.open("a") as file:
        file.writelines(json.dumps(record) + "\n" for turn in turns for record in records(turn))
    return path


def run(path: Path, folder: Path) -> Run:
    (folder / "agentx.json").write_text("{}")
    command = [AGENTX, "ingest", str(path), "--json"]
    variables = {"HOME": str(folder), "PATH": os.environ.get("PATH", "")}
    subprocess.run([AGENTX, "analytics", "path"], cwd=folder, env=variables, capture_output=True, check=True)
    started = time.perf_counter()
    with subprocess.Popen(command, cwd=folder, env=variables, stdout=subprocess.PIPE) as process:
        output = process.stdout.read() if process.stdout else b""
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"The ingest of {path} failed.")
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return Run(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, megabytes, json.loads(output))


def fresh(path: Path, turns: int) -> Run:
    with tempfile.TemporaryDirectory() as folder:
        done = run(path, Path(folder))
    if [done.report[key] for key in ("turns", "toolErrors", "entries")] != [turns] * 3:
        raise SystemExit(f"The counts are wrong: {done.report}")
    return done


def growth(records: Callable[[int], Records], turns: int, runs: int) -> tuple[list[str], bool]:
    with tempfile.TemporaryDirectory() as folder:
        files = {n: write(Path(folder, f"{n}.jsonl"), records, range(n)) for n in (1, turns, turns * 10)}
        rounds = [[fresh(path, n) for n, path in files.items()] for _ in range(runs)]
        size = files[turns * 10].stat().st_size / 1e6
    empty, small, large = (
        sorted(each, key=lambda run: run.seconds)[runs // 2] for each in zip(*rounds, strict=True)
    )
    time_ratio = (large.seconds - empty.seconds) / (small.seconds - empty.seconds)
    cpu_ratio = (large.cpu_seconds - empty.cpu_seconds) / (small.cpu_seconds - empty.cpu_seconds)
    memory_ratio = large.megabytes / small.megabytes
    is_quick, is_flat = time_ratio <= MAX_TIME_RATIO, memory_ratio <= MAX_MEMORY_RATIO
    row = [
        records.__name__.replace("_", "-"),
        f"{empty.seconds:.2f} s",
        f"{small.seconds:.2f} s, {small.megabytes:.0f} MiB",
        f"{large.seconds:.2f} s, {large.megabytes:.0f} MiB ({size:.0f} MB read)",
        f"{time_ratio:.1f} (CPU {cpu_ratio:.1f}), at most {MAX_TIME_RATIO}: {verdict(is_quick)}",
        f"{memory_ratio:.2f}, at most {MAX_MEMORY_RATIO}: {verdict(is_flat)}",
    ]
    return row, is_quick and is_flat


def one_more_turn(turns: int) -> str:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        whole = run(path := write(folder / "long.jsonl", claude_code, range(turns)), folder)
        more = run(write(path, claude_code, range(turns, turns + 1)), folder)
    if more.report["turns"] != 1:
        raise SystemExit(f"The counts are wrong: {more.report}")
    return f"One more turn after {turns:,}: {more.seconds:.2f} s, against {whole.seconds:.2f} s for them all."


def real_runs(source: Path) -> tuple[str, bool]:
    with tempfile.TemporaryDirectory() as folder:
        first, again = (run(source.resolve() / "airline-gpt-4o.jsonl", Path(folder)) for _ in range(2))
    counts = {key: first.report[key] for key in REAL_COUNTS}
    met = counts == REAL_COUNTS and not again.report["sessions"]
    return f"Real runs, in {first.seconds:.2f} s: {counts}, and nothing the second time: {verdict(met)}.", met


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("real_runs", nargs="?", type=Path)
    parser.add_argument("--turns", type=int, default=1000)
    parser.add_argument("--runs", type=int, default=3)
    asked = parser.parse_args()
    compile_product()
    results = [growth(records, asked.turns, asked.runs) for records in (claude_code, chat, otlp)]
    head = ["Format", "1 turn", f"{asked.turns:,} turns", f"{asked.turns * 10:,} turns", "Time", "Memory"]
    print(table(head, [row for row, _ in results]))
    print(one_more_turn(asked.turns))
    line, is_whole = real_runs(asked.real_runs) if asked.real_runs else ("Real runs: not given.", True)
    print(line)
    sys.exit(not (is_whole and all(met for _, met in results)))


if __name__ == "__main__":
    main()
