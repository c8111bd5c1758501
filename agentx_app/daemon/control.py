"""Starting a daemon in the background, asking how it is, and stopping it."""

import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress

from agentx_app.client import DaemonClient, DaemonUnavailable, find_daemon
from agentx_core.daemon.home import DaemonHome
from agentx_core.errors import AgentxError
from agentx_core.text import one_line
from agentx_core.workspace import open_workspace
from agentx_models import __version__
from agentx_models.daemon import DaemonState, DaemonStatus

_START_SECONDS = 180
_STOP_SECONDS = 25


def client_of(home: DaemonHome) -> DaemonClient | None:
    """A client for everything but questions, which works while the settings are broken."""
    return find_daemon(home.bare_workspace())


def running_client(home: DaemonHome, if_none: AgentxError) -> DaemonClient:
    """Where a daemon runs and cannot be used, the error says why."""
    if client := client_of(home):
        return client
    warnings = status_of(home).warnings
    raise AgentxError(warnings[0]) if warnings else if_none


def status_of(home: DaemonHome) -> DaemonStatus:
    if (state := home.running()) is None:
        return DaemonStatus(running=False)
    try:
        if client := client_of(home):
            status = client.status()
            return status.model_copy(update={"warnings": (*status.warnings, *_unlike_this_shell(home))})
        warning = _why_out_of_reach(state)
    except DaemonUnavailable as error:
        warning = str(error)
    return DaemonStatus(
        running=True, pid=state.pid, url=state.url, version=state.version, warnings=(warning,)
    )


def start_detached(home: DaemonHome) -> None:
    """Return once the daemon is ready."""
    open_workspace(home.root)
    home.create()
    command = [sys.executable, "-P", "-m", "agentx_app", "daemon", "start", "--cwd", str(home.root)]
    with home.output.open("wb") as output:
        process = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=output, stderr=output, start_new_session=True
        )

    def is_ready() -> bool:
        if process.poll() == 0:
            raise AgentxError("The daemon was stopped as it started.", "Start it again.")
        if process.poll() is not None:
            raise _did_not_start(home)
        return (state := home.running()) is not None and state.pid == process.pid and state.ready

    try:
        if not _wait_until(is_ready, _START_SECONDS):
            raise AgentxError(
                f"The daemon was not ready within {_START_SECONDS} s.", "See `agentx daemon logs`."
            )
    except BaseException:
        process.terminate()
        raise


def stop_daemon(home: DaemonHome) -> int | None:
    """The pid of the daemon that was stopped, once it is gone. One that does not respond is killed."""
    # It writes its state just after it takes the lock, and removes it just before it ends.
    _wait_until(lambda: home.running() is not None or not home.is_locked(), 2)
    if (state := home.running()) is None:
        return None
    if state.host != socket.gethostname():
        raise AgentxError(f"The daemon runs on {state.host}.", "Stop it there.")
    for number, seconds in ((signal.SIGTERM, _STOP_SECONDS), (signal.SIGKILL, 5)):
        try:
            with suppress(ProcessLookupError):
                os.kill(state.pid, number)
                os.kill(state.pid, signal.SIGCONT)
        except PermissionError:
            raise AgentxError(
                f"The daemon (pid {state.pid}) is another user's.", "Stop it as them."
            ) from None
        if _wait_until(lambda: not home.is_locked() or _was_replaced(home, state), seconds):
            return state.pid
    raise AgentxError(f"The daemon (pid {state.pid}) does not end.", "Check whether its disk responds.")


def _was_replaced(home: DaemonHome, state: DaemonState) -> bool:
    """As when a service manager starts it again."""
    return (now := home.running()) is not None and now.pid != state.pid


def _unlike_this_shell(home: DaemonHome) -> list[str]:
    with suppress(AgentxError):
        if (client := find_daemon(open_workspace(home.root))) and not client.answers_alike():
            return [
                "This shell has other settings, keys or tokens than the daemon, so its queries "
                "do not use it. Keep the variables in .env, and restart the daemon."
            ]
    return []


def _why_out_of_reach(state: DaemonState) -> str:
    if state.host != socket.gethostname():
        return f"The daemon runs on {state.host}, so commands on this machine do not use it."
    if state.version != __version__:
        return (
            f"The daemon is version {state.version}, so commands of {__version__} do not use it. Restart it."
        )
    if state.url is None:
        return "The daemon is starting."
    return "The operator's token cannot be read. Run `agentx token revoke operator` for a new one."


def _did_not_start(home: DaemonHome) -> AgentxError:
    lines = home.output.read_text(errors="replace").splitlines()
    if said := next((line for line in reversed(lines) if line.startswith("Error: ")), None):
        return AgentxError(one_line(said.removeprefix("Error: ")))
    return AgentxError("The daemon ended as it started.", f"See `agentx daemon logs` and {home.output}.")


def _wait_until(holds: Callable[[], bool], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not holds():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.05)
    return True
