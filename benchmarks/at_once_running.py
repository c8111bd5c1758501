"""Lanes of `agentx` commands, each command in a forked child that may be killed."""

import os
import random
import re
import shlex
import signal
import sys
import time
from collections import Counter
from collections.abc import Callable, Generator, Iterable
from contextlib import AbstractContextManager, nullcontext, suppress
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

_HUNG_SECONDS = 120
_BUSY = re.compile(r"busy|[Aa]nother |already |changed|is running")


class Result(NamedTuple):
    status: int
    out: str
    err: str


Lane = Generator[str, Result, None]
"""Yields a command, and is sent how it ended."""

Hindrance = Callable[[], AbstractContextManager[object]]
"""What a command's own process enters before it begins."""


class _Child(NamedTuple):
    lane: Lane
    command: str
    log: Path
    started: float
    kill_at: float


class Commands:
    def __init__(self, root: Path, logs: Path, seed: int) -> None:
        self.faults: list[str] = []
        self.hindrance: Hindrance | None = None
        """While there is one, it is for the lane to judge an exit status."""
        self._root, self._logs, self._chance, self._numbers = root, logs, random.Random(seed), count()
        self._ends: dict[str, Counter[str]] = {}
        self._took: dict[Lane, float] = {}
        self._children: dict[int, _Child] = {}
        logs.mkdir()

    def run(
        self, lanes: Iterable[Lane], *, kills: bool = False, goes_on: Callable[[], bool] = lambda: True
    ) -> None:
        """Until the lanes end, or `goes_on`, which is called all the time, says no."""
        sys.stdout.flush()  # Or each child would print it again.
        for lane in lanes:
            self._start(lane, next(lane), kills)
        while self._children:
            time.sleep(0.01)
            is_wanted = goes_on()
            for pid, child in list(self._children.items()):
                ended, status = os.waitpid(pid, os.WNOHANG)
                if ended:
                    del self._children[pid]
                    result = self._judge(child, os.waitstatus_to_exitcode(status), kills)
                    with suppress(StopIteration):
                        command = child.lane.send(result)
                        if is_wanted:
                            self._start(child.lane, command, kills)
                elif time.monotonic() > child.kill_at:
                    os.kill(pid, signal.SIGKILL)

    def summary(self) -> str:
        rows = {**dict(sorted(self._ends.items())), "all": sum(self._ends.values(), Counter[str]())}
        return "\n".join(
            f"{name:20}{ends.total():5} run{ends['killed']:5} killed{ends['busy']:5} told to try again"
            for name, ends in rows.items()
        )

    def _start(self, lane: Lane, command: str, kills: bool) -> None:
        """One in six is to die at some moment, and two in six just before one of their writes."""
        from tests.support.children import start_child

        fate = self._chance.randrange(6) if kills else None
        share, writes = self._chance.random(), int(self._chance.expovariate(1 / 6))
        log, now = self._logs / str(next(self._numbers)), time.monotonic()
        log.with_suffix(".command").write_text(command)
        dies_at, hindrance = writes if fate in (1, 2) else None, self.hindrance or nullcontext
        pid = start_child(lambda: _be(command, self._root, log, dies_at, hindrance))
        if kills:
            os.setpriority(
                os.PRIO_PROCESS, pid, min(os.nice(0) + 8, 19)
            )  # Or twenty lanes would starve the daemon.
        life = share * self._took.get(lane, 3) if fate == 0 else _HUNG_SECONDS
        self._children[pid] = _Child(lane, command, log, now, now + life)

    def _judge(self, child: _Child, status: int, kills: bool) -> Result:
        took = time.monotonic() - child.started
        files = [child.log.with_suffix(suffix) for suffix in (".out", ".err")]
        out, err = (file.read_text(errors="replace") if file.exists() else "" for file in files)
        found_stale = child.command.startswith("wiki verify") and status == 1 and "Error" not in err
        if status == -signal.SIGKILL and took < _HUNG_SECONDS:
            end = "killed"
        elif "Traceback" in out + err or "fault of its own" in out + err:
            end = "fault"
        elif status == 0 or found_stale or (self.hindrance and status > 0):
            end, self._took[child.lane] = "done", took
        else:
            end = "busy" if kills and _BUSY.search(out + err) else "fault"
        if end == "fault":
            self.faults.append(f"`{child.command[:80]}` ended with {status}: {(out + err)[-400:]}")
        name = " ".join(re.findall(r"^\w+(?: [a-z]+)?", child.command))
        self._ends.setdefault(name, Counter())[end] += 1
        return Result(status, out, err)


def _be(command: str, root: Path, log: Path, writes: int | None, hindrance: Hindrance) -> None:
    from agentx_app.cli import main

    for descriptor, suffix in ((1, ".out"), (2, ".err")):
        os.dup2(os.open(log.with_suffix(suffix), os.O_WRONLY | os.O_CREAT), descriptor)
    os.chdir(root)
    seen = count()

    def die_on_time(event: str, arguments: tuple[Any, ...]) -> None:
        is_write = event in ("os.rename", "os.remove") or (event == "open" and arguments[2] & os.O_WRONLY)
        if is_write and next(seen) == writes:
            os.kill(os.getpid(), signal.SIGKILL)

    if writes is not None:
        sys.addaudithook(die_on_time)
    sys.argv = ["agentx", *shlex.split(command)]
    try:
        with hindrance():
            main()
    except SystemExit as end:
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(int(end.code or 0))
