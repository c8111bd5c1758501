"""Running work in a forked child that may take only so much memory and CPU time."""

import gc
import os
import resource
import signal
import tempfile
import traceback
from typing import NamedTuple

import psutil

from tests.support.children import start_child

MEMORY_BYTES = 1_000_000_000
"""On top of what the parent has mapped."""
CPU_SECONDS = 60

_HUNG_SECONDS = 300


class Outcome(NamedTuple):
    failure: str
    """Empty if the work ran to its end."""
    cpu_seconds: float
    peak_bytes: int
    """Resident, with the pages that it shares with the parent."""


def under_caps(work, *, memory=MEMORY_BYTES, cpu=CPU_SECONDS):
    parent = psutil.Process().memory_info()

    def capped():
        # The cap on address space would count what threads and allocators reserve and never touch.
        resource.setrlimit(resource.RLIMIT_DATA, (parent.data + memory,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (cpu, cpu + 1))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        gc.freeze()  # Or the first collection would copy every page of the parent.
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.alarm(_HUNG_SECONDS)
        try:
            work()
        except BaseException:
            os.write(said.fileno(), traceback.format_exc()[-6000:].encode(errors="replace"))
            raise

    with tempfile.TemporaryFile() as said:
        _, status, usage = os.wait4(start_child(capped), 0)
        said.seek(0)
        failure, code = said.read().decode(), os.waitstatus_to_exitcode(status)
    if code:
        failure = failure or (signal.Signals(-code).name if code < 0 else f"exit status {code}")
    return Outcome(failure, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024)
