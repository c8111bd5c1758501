"""The daemon's process."""

import asyncio
import os
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import NoReturn

from agentx_app.daemon.listener import is_exposed, listen
from agentx_app.daemon.logs import logger, start_logging
from agentx_app.daemon.prefect_server import EmbeddedServer, outside_server
from agentx_app.entry import load_flows, use_prefect_server
from agentx_core.config.variables import load_variables
from agentx_core.daemon.fingerprint import CERTIFICATE_VARIABLES
from agentx_core.daemon.home import DaemonHome
from agentx_core.errors import AgentxError
from agentx_core.tokens import Tokens
from agentx_core.workspace import Workspace, open_workspace
from agentx_models.daemon import DaemonStatus
from agentx_models.environment import Variables

STOP_SECONDS = 20

log = logger("daemon")


def run_daemon(home: DaemonHome, on_ready: Callable[[DaemonStatus], None]) -> NoReturn:
    """Serve until a signal comes. What keeps the daemon from starting is raised."""
    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        # Under nohup, a hang-up stays ignored.
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, lambda *_: stop.set())
    for name in CERTIFICATE_VARIABLES:
        if os.environ.get(name):
            os.environ[name] = os.path.abspath(os.environ[name])
    workspace = open_workspace(home.root)
    claim, tokens = home.claim(), Tokens(home)
    listener, taken = listen(workspace.config)
    if tokens.operator() is None:
        tokens.renew_operator()
    # Here no file of the user's can be taken for one of Prefect's, or for one of our modules.
    os.chdir(home.folder)

    embedded = None
    if (prefect := outside_server(workspace.env)) is None:
        embedded = EmbeddedServer(home)
        embedded.start()
        prefect = embedded.address
    _load_prefect(workspace, embedded)
    workspace = replace(workspace, env=load_variables(home.root))
    from agentx_app.daemon.serving import Prepared, serve

    is_detached = home.output.exists() and os.path.samestat(os.fstat(2), home.output.stat())
    start_logging(home.log, workspace.env.get("AGENTX_DEBUG"), to_terminal=not is_detached)
    for warning in filter(None, (*workspace.warnings, taken)):
        log.warning("%s", warning)
    if is_exposed(listener):
        log.info("Other machines can reach the daemon over plain HTTP. Use a private network or a TLS proxy.")
    problems = {"bind": taken} if taken else {}
    prepared = Prepared(workspace, claim, tokens, listener, prefect, embedded, problems)
    status = _in_a_thread(
        lambda: asyncio.new_event_loop().run_until_complete(serve(prepared, stop, on_ready)), stop
    )
    if embedded:
        embedded.stop()
    claim.withdraw()
    log.info("The daemon has stopped.")
    with suppress(OSError):
        sys.stdout.flush()
    # Prefect's exit handlers would wait for a server that is gone or frozen.
    os._exit(status)


def _load_prefect(workspace: Workspace, embedded: EmbeddedServer | None) -> None:
    if embedded:
        os.environ.pop("PREFECT_PROFILE", None)
        workspace = replace(workspace, env=Variables(values={**workspace.env.values, "PREFECT_PROFILE": ""}))
        use_prefect_server(embedded.client_variables)
    load_flows(workspace)


def _in_a_thread(work: Callable[[], None], stop: threading.Event) -> int:
    """The exit status. On the main thread, each flow run would take over SIGTERM."""
    status = 1

    def run() -> None:
        nonlocal status
        try:
            work()
            status = 0
        except AgentxError as error:
            log.error("%s", error)
        except BaseException:
            log.exception("The daemon met a fault of its own.")

    thread = threading.Thread(target=run, name="daemon", daemon=True)
    thread.start()
    while thread.is_alive() and not stop.is_set():
        thread.join(0.2)
    thread.join(STOP_SECONDS)
    return status
