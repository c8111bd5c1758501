"""Work in a forked child, which has the imports loaded and can be killed or run out of disk."""

import os
import resource
import signal
import time
import warnings

from agentx_core.errors import AgentxError

REFUSED = 3
"""The exit status after an `AgentxError`. Any other exception gives 1."""


def start_child(work):
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        pid = os.fork()
    if pid == 0:
        status = 1
        try:
            work()
            status = 0
        except AgentxError:
            status = REFUSED
        finally:
            os._exit(status)
    return pid


def status_of(pid):
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])


def all_at_once(works):
    return [status_of(pid) for pid in [start_child(work) for work in works]]


def killed_after(seconds, work):
    """The seconds count from when the work begins."""
    reader, writer = os.pipe()
    pid = start_child(lambda: (os.write(writer, b"."), work()))
    os.read(reader, 1)
    time.sleep(seconds)
    os.kill(pid, signal.SIGKILL)
    os.close(reader), os.close(writer)
    return status_of(pid)


def fill_the_disk(room):
    """From now on, no file of this process may grow past `room` bytes."""
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))


def on_a_full_disk(work, room):
    return status_of(start_child(lambda: (fill_the_disk(room), work())))
