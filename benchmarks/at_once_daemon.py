"""A real daemon that runs every nightly job, while it, its Prefect server and its runs are killed."""

import json
import random
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any, Self

import httpx
import psutil

from agentx_core.schedules.jobs import JOBS

_RUN, _SERVER, _DAEMON = "a scheduled run", "the Prefect server", "the daemon"
_PATIENCE_SECONDS = 300
_ROUND_SECONDS = 0.2

_Story = Iterator[None]
"""It yields whenever it waits, so that one thread can also run the lanes and fork safely."""


class KilledDaemon:
    def __init__(self, root: Path, output: Path, seed: int) -> None:
        self.faults: list[str] = []
        self._root, self._output, self._chance = root, output, random.Random(seed)
        self._home = root / ".agentx/daemon"
        self._kills = Counter[str]()
        self._seen: set[psutil.Process] = set()
        self._http = httpx.Client(trust_env=False, timeout=30)
        self._served: list[dict[str, Any]] = []

    def __enter__(self) -> Self:
        config = json.loads((self._root / "agentx.json").read_text())
        for job in JOBS:
            # Once in four years: the runs are asked for, as from Prefect's UI.
            config["wiki"].setdefault(job.section, {}).update(schedule="7 3 29 2 *", retrySeconds=[])
        (self._root / "agentx.json").write_text(json.dumps(config))
        self._start()
        try:
            _follow(self._until(self._serves_every_job, "start"))
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self._children()
        self._process.terminate()
        psutil.wait_procs([self._process], 30)
        for process in psutil.wait_procs(self._seen | {self._process}, 2)[1]:
            with suppress(psutil.Error):
                if process.status() != psutil.STATUS_ZOMBIE:
                    self.faults.append(f"Left running: {process.cmdline()}")
                    process.kill()
        self._http.close()
        if "Traceback" in (said := self._output.read_text() + (self._home / "log").read_text()):
            self.faults.append(f"The daemon logged: {said[said.index('Traceback') - 200 :][:600]}")

    def killing(self, seconds: float) -> Callable[[], bool]:
        """Call the result often. It is true until `seconds` have passed and each kind was killed."""
        story, due = self._killing(time.monotonic() + seconds), 0.0

        def goes_on() -> bool:
            nonlocal due
            if time.monotonic() < due:
                return True
            is_told = next(story, True)
            due = 0 if is_told else time.monotonic() + _ROUND_SECONDS
            return not is_told

        return goes_on

    def run_every_job(self) -> None:
        """With no more kills, the scheduler must bring each job to a good end by itself."""
        _follow(self._running_every_job())

    def summary(self) -> str:
        log = (self._home / "log").read_text()
        kills = ", ".join(f"{victim} {times}" for victim, times in self._kills.items())
        return f"{log.count(' starts')} scheduled runs were started. Kills: {kills}"

    def _killing(self, until: float) -> _Story:
        for turn in count():
            victim = (_RUN, _SERVER, _DAEMON)[turn % 3]
            if self.faults or (time.monotonic() > until and turn >= 3):
                return
            began = datetime.now(UTC)
            yield from self._asking([job.name for job in JOBS[turn % 3 :: 3]])
            yield from self._until(partial(self._has_begun, began), "start a run")
            moment = time.monotonic() + self._chance.random() / 2
            while time.monotonic() < moment:
                yield
            targets = [self._process] if victim == _DAEMON else self._children(server=victim == _SERVER)
            self._children()
            for target in targets[:1]:
                with suppress(psutil.NoSuchProcess):
                    target.kill()
                    self._kills[victim] += 1
            if victim == _DAEMON:
                self._process.wait()
                self._start()

    def _running_every_job(self) -> _Story:
        began = datetime.now(UTC)

        def waiting(*ends: str) -> list[str]:
            return [job.name for job in JOBS if not _has_ended(self._attempts(job.name), began, ends)]

        # Two jobs that meet may tell each other to try again.
        for _ in range(3):
            if self.faults or not (jobs := waiting("ok")):
                return
            yield from self._asking(jobs)
            yield from self._until(
                lambda: not (waiting("ok", "failed") or self._children(server=False)), "end every job"
            )
        self.faults += [f"The scheduled {job} failed: {self._attempts(job)}" for job in waiting("ok")]

    def _until(self, holds: Callable[[], object], what: str) -> _Story:
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while not holds():
            if time.monotonic() > deadline or self._process.poll() is not None:
                self.faults.append(f"The daemon did not {what}: {self._output.read_text()[-300:]}")
                return
            yield

    def _start(self) -> None:
        with self._output.open("a") as output:
            command = [sys.executable, "-P", "-m", "agentx_app", "daemon", "start", "--cwd", str(self._root)]
            self._process = psutil.Popen(command, stdin=subprocess.DEVNULL, stdout=output, stderr=output)

    def _children(self, *, server: bool | None = None) -> list[psutil.Process]:
        found = []
        with suppress(psutil.Error):
            for child in self._process.children():
                with suppress(psutil.Error):
                    self._seen.add(child)
                    # Each also has a shell beside it, which ends it if the daemon dies.
                    command = " ".join(child.cmdline())
                    if command.startswith(sys.executable) and server == ("prefect_main" in command):
                        found.append(child)
        return found

    def _attempts(self, job: str) -> list[dict[str, Any]]:
        file = self._root / f".agentx/schedules/{job}.json"
        return list(json.loads(file.read_text())["attempts"].values()) if file.exists() else []

    def _has_begun(self, since: datetime) -> bool:
        """Whether a run has got past its imports and to its work."""
        attempts = (each for job in JOBS for each in self._attempts(job.name))
        return any(datetime.fromisoformat(each["startedAt"]) > since for each in attempts)

    def _prefect(self, path: str, body: object) -> Any:
        """None while the server is down."""
        with suppress(OSError, httpx.HTTPError):
            user, _, password = (self._home / "prefect.password").read_text().strip().partition(":")
            url = f"http://127.0.0.1:{(self._home / 'prefect/port').read_text()}/api{path}"
            return self._http.post(url, json=body, auth=(user, password)).raise_for_status().json()

    def _serves_every_job(self) -> bool:
        self._served = self._prefect("/deployments/filter", {}) or []
        return len(self._served) == len(JOBS)

    def _asking(self, jobs: list[str]) -> _Story:
        """For one run of each, until the server has taken them all."""
        moment = time.time()
        waiting = [each["id"] for each in self._served if each["name"].startswith(tuple(jobs))]

        def are_taken() -> bool:
            for id in list(waiting):
                if not self._prefect(
                    f"/deployments/{id}/create_flow_run", {"idempotency_key": f"{id} {moment}"}
                ):
                    return False
                waiting.remove(id)
            return True

        yield from self._until(are_taken, "take runs")


def _has_ended(attempts: list[dict[str, Any]], since: datetime, ends: tuple[str, ...]) -> bool:
    return bool(attempts) and all(
        each["status"] in ends and datetime.fromisoformat(each["endedAt"]) > since for each in attempts
    )


def _follow(story: _Story) -> None:
    for _ in story:
        time.sleep(_ROUND_SECONDS)
