"""Talking to this folder's daemon. It imports little, since that is what makes a command quick."""

import json
import os
import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote, urlencode, urlsplit

from agentx_core.daemon.fingerprint import fingerprint
from agentx_core.daemon.home import DaemonHome
from agentx_core.errors import AgentxError
from agentx_core.tokens import Tokens
from agentx_core.workspace import Workspace
from agentx_models import __version__
from agentx_models.answers import Answer, Question
from agentx_models.daemon import DaemonStatus, Event, LocalQuery
from agentx_models.pages import Viewer

if TYPE_CHECKING:
    from http.client import HTTPResponse

__all__ = ["DaemonClient", "DaemonUnavailable", "find_daemon"]

Progress = Callable[[str], None]

# A stream carries a sign of life every second, however long a model takes.
_SILENCE_SECONDS = 5.0


class DaemonUnavailable(AgentxError):
    """The daemon did not do it. Do it in this process, which gives the same answer or the same error."""


def find_daemon(workspace: Workspace) -> "DaemonClient | None":
    """This folder's daemon, if it is up and of this version. Only files are read."""
    if workspace.config_path is None:
        return None
    home = DaemonHome(workspace.root)
    state = home.running()
    if not (state and state.url and state.version == __version__ and state.host == socket.gethostname()):
        return None
    token = Tokens(home).operator()
    return DaemonClient(workspace, state.url, token) if token else None


class DaemonClient:
    def __init__(self, workspace: Workspace, url: str, token: str) -> None:
        self.url = url
        self._workspace = workspace
        self._token = token

    def status(self) -> DaemonStatus:
        return DaemonStatus.model_validate(self._get("/api/status"))

    def prefect_env(self) -> dict[str, str]:
        """The variables that reach the daemon's Prefect server."""
        self._workspace.require_a_person("The Prefect server")
        return dict(self._get("/local/prefect"))

    def answers_alike(self) -> bool:
        """Whether the daemon has the settings, keys and tokens that this process has."""
        return bool(self._get("/local/fingerprint") == fingerprint(self._workspace))

    def sign_in_link(self, by: str) -> str:
        """To the console. It works once, within a few minutes. `by` signs the decisions made after it."""
        with self._request(f"/local/console?{urlencode({'by': by}, errors='replace')}", {}) as reply:
            return f"{self.url}{json.load(reply)}"

    def events(self) -> Iterator[Event]:
        """Until the daemon stops."""
        with self._request("/events") as reply:
            yield from (Event.model_validate(data) for _, data in _server_sent(reply))

    async def query(
        self,
        question: Question,
        viewer: Viewer,
        *,
        dir: Path | None = None,
        corpus: str | None = None,
        progress: Progress | None = None,
    ) -> Answer:
        """`ask`, with `progress` called on the event loop. Cancelling it cancels the daemon's work."""
        import asyncio

        loop, opened = asyncio.get_running_loop(), list[socket.socket]()

        def report(step: str) -> None:
            if progress and opened:
                loop.call_soon_threadsafe(progress, step)

        try:
            return await asyncio.to_thread(
                self.ask, question, viewer, dir=dir, corpus=corpus, progress=report, opened=opened
            )
        finally:
            while opened:
                with suppress(OSError):
                    opened.pop().shutdown(socket.SHUT_RDWR)

    def ask(
        self,
        question: Question,
        viewer: Viewer,
        *,
        dir: Path | None = None,
        corpus: str | None = None,
        progress: Progress | None = None,
        opened: list[socket.socket] | None = None,
    ) -> Answer:
        """The answer that this process would give, or `DaemonUnavailable`. `opened` gets its socket."""
        from agentx_core.wiki.folder import open_wiki

        # The folder is found here, where the working folder and the rights are the caller's.
        root = quote(os.fsencode(open_wiki(self._workspace, dir, corpus).root))
        asked = LocalQuery(
            question=question, viewer=viewer, root=root, fingerprint=fingerprint(self._workspace)
        )
        with self._request("/local/query", asked.model_dump(), opened) as reply:
            for event, data in _server_sent(reply):
                if event == "answer":
                    return Answer.model_validate(data)
                if event == "error":
                    raise DaemonUnavailable(data["error"])
                if progress:
                    progress(data["step"])
        raise DaemonUnavailable("The daemon stopped before it answered.", "Ask again.")

    def _get(self, path: str) -> Any:
        with self._request(path) as reply:
            return json.load(reply)

    @contextmanager
    def _request(
        self, path: str, body: Any = None, opened: list[socket.socket] | None = None
    ) -> Iterator["HTTPResponse"]:
        # Unlike httpx it loads at once, and it follows neither a proxy nor a redirect.
        from http.client import HTTPConnection, HTTPException

        headers = {"Authorization": f"Bearer {self._token}", "Content-Type": "application/json"}
        connection = HTTPConnection(urlsplit(self.url).netloc, timeout=_SILENCE_SECONDS)
        try:
            method, data = ("GET", None) if body is None else ("POST", json.dumps(body).encode())
            connection.request(method, path, data, headers)
            if opened is not None:
                opened.append(connection.sock)
            with connection.getresponse() as reply:
                if reply.status != 200:
                    raise DaemonUnavailable(f"The daemon refused: {json.load(reply).get('error')}")
                yield reply
        except (OSError, HTTPException, ValueError):
            raise DaemonUnavailable(
                f"The daemon at {self.url} does not answer.", "See `agentx daemon logs`, or restart it."
            ) from None
        finally:
            connection.close()


def _server_sent(reply: "HTTPResponse") -> Iterator[tuple[str, Any]]:
    """The daemon puts each event's JSON on one line."""
    event = ""
    for line in reply:
        field, _, value = line.partition(b":")
        if field == b"event":
            event = value.decode().strip()
        elif field == b"data":
            yield event, json.loads(value)
