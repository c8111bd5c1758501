"""`agentx daemon`."""

import os
import sys
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated

import typer

from agentx_app.cli.options import Cwd, Json, operators_home
from agentx_app.cli.terminal import as_called, note, print_json, say, warn
from agentx_core.errors import AgentxError

if TYPE_CHECKING:
    from agentx_core.daemon.home import DaemonHome
    from agentx_models.daemon import DaemonStatus

app = typer.Typer(help="Run as a service: HTTP, MCP, schedules and the Prefect UI.", no_args_is_help=True)

_STYLES = {"started": "cyan"} | dict.fromkeys(("answered", "done", "up", "reloaded"), "green")
_STYLES |= dict.fromkeys(("failed", "down", "rejected"), "red")


@app.command()
def start(
    detach: Annotated[
        bool, typer.Option("--detach", "-d", help="Run in the background, and return once it is ready.")
    ] = False,
    as_json: Json = False,
    cwd: Cwd = None,
) -> None:
    """Start this folder's daemon."""
    if os.name != "posix":
        raise AgentxError("The daemon runs on Linux and macOS only.", "On Windows, run it under WSL.")
    home = operators_home(cwd, "Starting the daemon")
    if home.is_locked():
        raise home.already_running()
    is_first = not home.prefect.exists() and not home.bare_workspace().env.get("PREFECT_API_URL")
    why_slow = " The first time, Prefect takes a while to set up its database." if is_first else ""
    note(f"Starting the daemon.{why_slow}")
    if detach:
        from agentx_app.daemon.control import start_detached, status_of

        start_detached(home)
        _show(home, status_of(home), as_json)
    else:
        from agentx_app.daemon.main import run_daemon

        run_daemon(home, lambda status: _show(home, status, as_json, is_logged=True))


@app.command()
def stop(cwd: Cwd = None) -> None:
    """Stop the daemon and all that it started."""
    from agentx_app.daemon.control import stop_daemon

    home = operators_home(cwd, "Stopping the daemon")
    pid = stop_daemon(home)
    say(f"The daemon (pid {pid}) has stopped." if pid else "No daemon is running.")
    if (home.root / ".agentx" / "daemon.pid").exists():
        note("AgentX's own daemon (.agentx/daemon.pid) is left alone. Stop that one with AgentX's command.")


@app.command()
def restart(cwd: Cwd = None) -> None:
    """Stop the daemon if it runs, and start it in the background, as after an upgrade."""
    stop(cwd)
    start(detach=True, cwd=cwd)


@app.command()
def status(as_json: Json = False, cwd: Cwd = None) -> None:
    """Show whether the daemon runs, its addresses, and how many queries were recorded."""
    from agentx_app.daemon.control import status_of
    from agentx_core.daemon.home import DaemonHome

    home = DaemonHome.find(cwd)
    _show(home, status_of(home), as_json)


@app.command()
def logs(
    follow: Annotated[bool, typer.Option("--follow", "-f", help="Keep printing new lines.")] = False,
    lines: Annotated[int, typer.Option("--lines", "-n", min=0, max=10**6, help="Lines to begin with.")] = 50,
    cwd: Cwd = None,
) -> None:
    """Print the end of the daemon's log."""
    from agentx_app.daemon.logs import read_log

    home = operators_home(cwd, "The daemon's log")
    if not home.log.exists():
        raise AgentxError("No daemon has written a log here.", "Run `agentx daemon start`.")
    with suppress(KeyboardInterrupt):
        for line in read_log(home.log, lines, lambda: follow):
            say(line)
            sys.stdout.flush()


@app.command()
def watch(
    as_json: Annotated[bool, typer.Option("--json", help="Print a line of JSON for each event.")] = False,
    cwd: Cwd = None,
) -> None:
    """Show what the daemon does, as it happens."""
    import json

    from agentx_app.daemon.control import running_client

    home = operators_home(cwd, "Watching the daemon")
    client = running_client(home, AgentxError("No daemon is running.", "Run `agentx daemon start`."))
    note(f"Watching {client.url}. Press Ctrl-C to end.")
    with suppress(KeyboardInterrupt):
        for event in client.events():
            if as_json:
                print(json.dumps(event.to_json()))
            else:
                kind = (f"{event.type:<17}", _STYLES.get(event.type.partition(".")[2], "yellow"))
                took = "" if event.ms is None else f" ({event.ms} ms)"
                say((f"{event.at[11:19]}Z ", "dim"), kind, event.detail, (took, "dim"))
            sys.stdout.flush()


def _show(home: "DaemonHome", status: "DaemonStatus", as_json: bool, *, is_logged: bool = False) -> None:
    from agentx_core.tokens import Tokens

    if as_json:
        print_json(status.to_json())
    elif not status.running:
        say(as_called("No daemon is running. Start one with `agentx daemon start --detach`."))
    else:
        say(("The daemon is running", "bold green"), f" (pid {status.pid}, version {status.version}).")
        port = home.prefect / "port"
        is_ours = port.exists() and status.prefect_ui_url == f"http://127.0.0.1:{port.read_text()}"
        rows = {
            "HTTP API": status.url,
            "MCP": status.url and f"{status.url}/mcp",
            "Token": status.url and f"in {Tokens(home).operator_file}",
            "Prefect UI": status.prefect_ui_url,
            "Password": is_ours and f"in {home.prefect_password}",
            "Queries": status.prefect and f"{status.recorded:,} recorded, {status.unrecorded:,} not recorded",
        }
        for name, value in rows.items():
            if value:
                say((f"{name:<12}", "dim"), str(value), indent=2)
    sys.stdout.flush()
    if not is_logged:
        warn(*status.warnings)
