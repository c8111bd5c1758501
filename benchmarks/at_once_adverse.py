"""Commands in bad conditions: each says what is wrong and exits truly, and a rerun completes the work."""

import ctypes
import io
import json
import os
import re
import resource
import socket
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext, redirect_stderr, redirect_stdout, suppress
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple

from benchmarks import at_once_work as work
from benchmarks.at_once_checks import PAGES, faults_in
from benchmarks.at_once_running import Commands, Hindrance, Lane, Result
from benchmarks.at_once_work import Harbor

_BLOCK = 4096
_PR_CAPBSET_DROP, _CAP_DAC_OVERRIDE, _CAPABILITY_VERSION = 24, 1, 0x20080522
_NOT_FOR_USERS = re.compile(r"Errno|os error|\w(?:Error|Exception)\b|object at 0x")
_READS = (
    "wiki search gate",
    "wiki read concepts/gate-1.md",
    "wiki facts list",
    "knowledge search logs",
    "usage",
)

Outcome = Literal["works", "fails", "either"]


class Stage(NamedTuple):
    hindrance: Hindrance
    cause: str
    """A pattern for the words with which a failure must name it."""
    expected: Callable[[str], Outcome | None]
    """By command. None leaves the command out."""


def faults_under(condition: str, folder: Path) -> list[str]:
    disk = folder / "disk"
    disk.mkdir(parents=True)
    os.environ["HOME"] = str(disk / "home")
    with _own_disk(disk) if condition == "full-disk" else nullcontext():
        with work.harbor_in(disk, folder / "outside", repairs=2) as harbor:
            commands, faults = Commands(harbor.root, folder / "logs", 0), list[str]()
            waiting: list[str] = []
            commands.run([_beginning(harbor, waiting)])
            ends: list[int] = []
            for number, stage in enumerate(CONDITIONS[condition](harbor), 1):
                commands.hindrance = stage.hindrance
                commands.run([_judged(_working(harbor, waiting, number), stage, faults, ends)])
                # MEMORY.md is made from the notes, and is owed only after the next change.
                found = faults_in(harbor.root, harbor.written, finished=False)
                faults += [fault for fault in found if not re.fullmatch(r"Lost: \w+ in MEMORY.md", fault)]
            commands.hindrance = None
            commands.run([_writing_again(harbor)])
            commands.run([work.finishing(harbor)])
        print(f"{len(ends)} commands, of which {sum(map(bool, ends))} failed; {harbor.written.summary()}")
        faults += [f"Left behind: {file}" for file in harbor.root.rglob(".*.tmp")]
        return commands.faults + faults + faults_in(harbor.root, harbor.written, finished=True)


def _beginning(harbor: Harbor, waiting: list[str]) -> Lane:
    """Leaves work for every flow, and a repair to approve."""
    yield harbor.add_conversations()
    for kind in work.WRITES:
        yield from work.writing(kind, range(1), harbor.written)
    yield work.VERIFY
    waiting += work.proposal_ids((yield work.PENDING).out)
    number = len(harbor.written.repairs)
    harbor.tracker.issue(number + 1, "The last gate sticks", "closed")
    last = harbor.root / PAGES / harbor.written.repairs[-1]
    text = last.read_text().replace(f"#{number}", f"#{number + 1}").replace(f"Gate {number}", "Last gate")
    last.with_name("last-gate.md").write_text(text)
    harbor.written.repairs.append("concepts/last-gate.md")


def _working(harbor: Harbor, waiting: list[str], number: int) -> Lane:
    for command in (*_READS, work.PENDING, work.QUERY):
        yield command
    for kind in work.WRITES:
        yield from work.writing(kind, range(number, number + 1), harbor.written)
    yield harbor.add_conversations()
    yield harbor.add_at_the_peer()
    for command in (
        work.ABSORB,
        work.PROMOTE,
        work.VERIFY,
        work.SUMMARIZE,
        work.COMPACT,
        work.PUSH,
        work.PULL,
    ):
        yield command
    if waiting and (yield f"approvals approve {waiting[-1]}").status == 0:
        harbor.written.approved.append(waiting.pop())


def _writing_again(harbor: Harbor) -> Lane:
    """A write that was refused is typed again, and must then be there once."""
    yield from work.writing("note", range(99, 100), harbor.written)
    for mark in [mark for mark, is_acknowledged in harbor.written.marks.items() if not is_acknowledged]:
        number = int(mark[-5:])
        yield from work.writing(mark[:-5], range(number, number + 1), harbor.written)


def _judged(lane: Lane, stage: Stage, faults: list[str], ends: list[int]) -> Lane:
    with suppress(StopIteration):
        command = next(lane)
        while True:
            result = Result(1, "", "")
            if expected := stage.expected(command):
                result = yield command
                ends.append(result.status)
                if wrong := _wrong(command, result, expected, stage.cause):
                    faults.append(f"`{command[:60]}` {wrong}: {(result.out[-200:] + result.err)[-700:]}")
            command = lane.send(result)


def _wrong(command: str, result: Result, expected: Outcome, cause: str) -> str | None:
    errors = re.findall(r"(?m)^Error: .*", result.err)
    found_stale = command == work.VERIFY and result.status == 1 and not errors
    if _NOT_FOR_USERS.search(result.err):
        return "spoke a library's words"
    if result.status == 0 or found_stale:
        return "exited as if it had worked" if expected == "fails" or errors else None
    if expected == "works" or result.status != 1:
        return f"ended with {result.status}"
    # A flow may give the cause, and then what is left to do.
    if not 0 < len(errors) <= 2 or errors[-1] != result.err.splitlines()[-1]:
        return f"did not end with one error ({len(errors)})"
    return None if re.search(cause, result.out + result.err) else "did not name the cause"


def _only_reads_work(command: str) -> Outcome:
    return "works" if command in (*_READS, work.PENDING, work.QUERY) else "fails"


def _read_only(harbor: Harbor) -> Iterator[Stage]:
    subprocess.run(["chmod", "-R", "a-w", harbor.root], check=True)
    try:
        yield Stage(_without_roots_rights, "Permission denied|read-only", _only_reads_work)
    finally:
        subprocess.run(["chmod", "-R", "u+w", harbor.root], check=True)


@contextmanager
def _without_roots_rights() -> Iterator[None]:
    """Root gives up its capabilities, and is then held to a file's mode as any owner is."""
    if os.geteuid() == 0:
        libc, header = ctypes.CDLL(None), (ctypes.c_uint32 * 2)(_CAPABILITY_VERSION, 0)
        if libc.prctl(_PR_CAPBSET_DROP, _CAP_DAC_OVERRIDE, 0, 0, 0) or libc.capset(
            header, (ctypes.c_uint32 * 6)()
        ):
            raise RuntimeError("Run this as another user than root.")
    yield


@contextmanager
def _own_disk(folder: Path) -> Iterator[None]:
    mounting = subprocess.run(
        ["mount", "-t", "tmpfs", "-o", "size=32m", "tmpfs", folder], capture_output=True
    )
    print("A limit on the size of files stands in for the disk." if mounting.returncode else "On a tmpfs.")
    try:
        yield
    finally:
        if not mounting.returncode:
            subprocess.run(["umount", "--lazy", folder], check=True)


def _full_disk(harbor: Harbor) -> Iterator[Stage]:
    """The disk, which holds the home folder too, has no room, and then runs out at ever later writes."""
    filler = harbor.root.parent / "filler"
    for blocks in (0, 1, 2, 4):
        limit = partial(_filled, filler) if os.path.ismount(filler.parent) else _small_files

        def expected(command: str, blocks: int = blocks) -> Outcome:
            # The index, which is a cache, must be brought up to date first.
            outcome = "either" if "search" in command or command == work.QUERY else _only_reads_work(command)
            return "either" if blocks and outcome == "fails" else outcome

        yield Stage(
            partial(limit, blocks * _BLOCK), "No space left|disk is full|too large|free space", expected
        )
    filler.unlink(missing_ok=True)


@contextmanager
def _filled(filler: Path, room: int) -> Iterator[None]:
    with filler.open("wb") as file:
        status = os.statvfs(filler)
        os.posix_fallocate(file.fileno(), 0, status.f_bavail * status.f_frsize - room)
    yield


@contextmanager
def _small_files(room: int) -> Iterator[None]:
    """The output is held back meanwhile, since it goes to files too."""
    usual, out, err = resource.getrlimit(resource.RLIMIT_FSIZE), io.StringIO(), io.StringIO()
    resource.setrlimit(resource.RLIMIT_FSIZE, (room // 8, usual[1]))
    try:
        with redirect_stdout(out), redirect_stderr(err):
            yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)
        sys.stdout.write(out.getvalue())
        sys.stderr.write(err.getvalue())


def _out_of_reach(harbor: Harbor, servers: list[str], failing: tuple[str, ...]) -> Iterator[Stage]:
    """First a port that refuses, then one that takes the request and never answers."""
    file = harbor.root / "agentx.json"
    before, config = file.read_text(), json.loads(file.read_text())
    for section in (config["llm"], config["wiki"]["query"]["live"], config["wiki"]["sync"]):
        section["timeoutMs"] = 1500
    expected: dict[str, Outcome] = {work.QUERY: "works", **dict.fromkeys(failing, "fails")}
    with ExitStack() as stack:
        stack.callback(file.write_text, before)
        port = stack.enter_context(socket.socket())
        port.bind(("127.0.0.1", 0))
        address = f"http://127.0.0.1:{port.getsockname()[1]}"
        file.write_text(re.sub("|".join(map(re.escape, servers)), address, json.dumps(config)))
        yield Stage(nullcontext, "reach|refus|connect", expected.get)
        port.listen(128)
        yield Stage(nullcontext, "answer|repl|within|time", expected.get)


def _no_model(harbor: Harbor) -> Iterator[Stage]:
    return _out_of_reach(harbor, [harbor.model.url], (work.ABSORB, work.PROMOTE, work.SUMMARIZE))


def _no_tracker(harbor: Harbor) -> Iterator[Stage]:
    return _out_of_reach(harbor, [harbor.tracker.url, harbor.peer.url], (work.VERIFY, work.SYNC))


CONDITIONS: dict[str, Callable[[Harbor], Iterator[Stage]]] = {
    "read-only": _read_only,
    "full-disk": _full_disk,
    "no-model": _no_model,
    "no-tracker": _no_tracker,
}
