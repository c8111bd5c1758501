"""`agentx console`."""

import os
import sys
from typing import Annotated

import typer

from agentx_app.cli.options import Cwd, operators_home
from agentx_app.cli.terminal import note
from agentx_core.errors import AgentxError
from agentx_core.text import one_line


def console(
    only_print: Annotated[bool, typer.Option("--print", help="Print the link, and open nothing.")] = False,
    by: Annotated[
        str | None, typer.Option("--by", help="Who decides there. By default your account's name.")
    ] = None,
    cwd: Cwd = None,
) -> None:
    """Open the web console, signed in."""
    from agentx_app.console.sessions import CODE_SECONDS
    from agentx_app.daemon.control import running_client

    no_daemon = AgentxError(
        "The daemon serves the console, and none is running.",
        "Start it with `agentx daemon start --detach`, then run this again.",
    )
    client = running_client(operators_home(cwd, "The console"), no_daemon)
    link = client.sign_in_link(one_line(by or "", 100))
    if not only_print and open_in_browser(link):
        note("The console is opening in your browser. If it does not, run `agentx console --print`.")
        return
    note(f"Open this link. It works once, within {CODE_SECONDS // 60} minutes.")
    print(link)


def open_in_browser(link: str) -> bool:
    import webbrowser

    # With no screen, Python would start a text browser in this terminal.
    can_show = sys.platform == "darwin" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")))
    return can_show and webbrowser.open(link)
