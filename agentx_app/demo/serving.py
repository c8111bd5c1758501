"""`agentx demo --serve`: the daemon's application on the sample folder, with no Prefect server."""

import asyncio
import signal
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from agentx_app.console.ask_history import Answers
from agentx_app.console.rendering import url
from agentx_app.console.sessions import Notice, Session, Sessions
from agentx_app.daemon.app import create_app
from agentx_app.daemon.listener import listen_on, url_of
from agentx_app.daemon.prefect_server import PrefectAddress
from agentx_app.daemon.serving import http_server
from agentx_app.daemon.state import Daemon
from agentx_app.demo.facts import REVIEWER
from agentx_app.demo.sample_data import fill
from agentx_app.demo.tracker import sample_tracker
from agentx_core.daemon.home import DaemonHome
from agentx_core.tokens import Tokens
from agentx_core.workspace import Workspace

Ready = Callable[[str, Path], None]
"""Is given the sign-in link and the sample folder."""


_LABEL = Notice("Sample data. All of it is invented, and is removed when the demo stops.", "info")


class _LabelledSessions(Sessions):
    """Every page starts with the label."""

    def find(self, cookie: str) -> Session | None:
        if (session := super().find(cookie)) and _LABEL not in session.notices:
            session.notices = [_LABEL, *session.notices]
        return session


def serve_demo(ready: Ready, *, with_model: bool = False) -> None:
    """Until a signal comes. The folder is then removed."""
    for number in (signal.SIGTERM, signal.SIGHUP):
        # Under nohup, a hang-up stays ignored.
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, signal.default_int_handler)
    with (
        suppress(KeyboardInterrupt),
        TemporaryDirectory(prefix="agentx-demo-", ignore_cleanup_errors=True) as folder,
        sample_tracker() as tracker,
    ):
        workspace, answers = asyncio.run(fill(Path(folder), tracker, with_model=with_model))
        asyncio.run(_serve(workspace, answers, ready))


async def _serve(workspace: Workspace, answers: Answers, ready: Ready) -> None:
    home = DaemonHome(workspace.root)
    claim, tokens = home.claim(), Tokens(home)
    tokens.renew_operator()
    with listen_on("127.0.0.1", 0) as listener:
        daemon = Daemon(
            workspace, url_of(listener), tokens, PrefectAddress({"PREFECT_API_URL": ""}, ""), "down"
        )
        app = create_app(daemon)
        app.state.answers = answers
        sessions = app.state.sessions = _LabelledSessions(tokens)
        claim.publish(daemon.url, ready=True)
        ready(daemon.url + url("sign-in", code=sessions.new_code(REVIEWER)), workspace.root)
        await http_server(app).serve([listener])
