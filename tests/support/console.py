"""The daemon's application in this process, with no Prefect server, no schedules and no MCP."""

import re
import socket
import threading
import time
from contextlib import contextmanager, nullcontext
from html.parser import HTMLParser
from unittest.mock import patch

import uvicorn
from starlette.testclient import TestClient

from agentx_app.daemon.app import create_app
from agentx_app.daemon.prefect_server import PrefectAddress
from agentx_app.daemon.state import Daemon
from agentx_core.daemon.home import DaemonHome
from agentx_core.tokens import Tokens

PREFECT_UI = "http://prefect.invalid"
HOSTILE = """"'></textarea><script>alert(1)</script><img src=x onerror=alert(1)>{{7*7}}"""


class _NoMcp:
    """Building MCP's tools is nine tenths of making the application, and the console uses none."""

    lifespan = nullcontext

    async def __call__(self, scope, receive, send):
        raise AssertionError("A request got through to /mcp.")


def light_app(workspace):
    tokens = Tokens(DaemonHome(workspace.root))
    tokens.renew_operator()
    prefect = PrefectAddress({"PREFECT_API_URL": f"{PREFECT_UI}/api"}, PREFECT_UI)
    daemon = Daemon(workspace, "http://127.0.0.1", tokens, prefect, "down")
    with patch("agentx_app.daemon.app.McpEndpoint", return_value=_NoMcp()):
        return create_app(daemon)


def sign_in_path(app, by="reviewer"):
    return f"/console/sign-in?code={app.state.sessions.new_code(by)}"


class ConsoleClient(TestClient):
    """Use it in a `with` block. `post` sends no CSRF token, and `submit` does."""

    def __init__(self, app):
        super().__init__(app, base_url="http://127.0.0.1")

    def sign_in(self):
        self.get(sign_in_path(self.app), follow_redirects=False)
        self.csrf = re.search(r'name="csrf" content="(.+?)"', self.get("/console/none").text)[1]
        return self

    def submit(self, path, /, **fields):
        return self.post(path, data={"csrf": self.csrf, **fields})


@contextmanager
def served(app):
    """The address of the application, on a loopback port."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        config = uvicorn.Config(app, log_config=None, ws="none", timeout_graceful_shutdown=1)
        server = uvicorn.Server(config)
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        while thread.is_alive() and not server.started:
            time.sleep(0.01)
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join(10)


class _Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.texts, self.tags = [], []
        self.feed(html)

    def handle_data(self, data):
        self.texts.append(data)

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, {name: value or "" for name, value in attrs}))


def text_of(reply):
    """What a person reads, with single spaces."""
    return " ".join("".join(_Page(reply.text).texts).split())


def elements(reply, name):
    """The attributes of each such element."""
    return [attributes for tag, attributes in _Page(reply.text).tags if tag == name]


def assert_inert(reply):
    """Nothing in the page runs, or loads from anywhere but the console's own files."""
    for tag, attributes in _Page(reply.text).tags:
        assert tag not in ("iframe", "object", "embed", "style", "base"), tag
        assert not any(name.startswith("on") or name == "style" for name in attributes), attributes
        if tag in ("script", "img") and attributes.get("type") != "application/json":
            assert attributes.get("src", "").startswith("/console/"), (tag, attributes)
        for name in ("href", "action", "formaction"):
            assert re.match(r"[/#?]|https?://|mailto:|$", attributes.get(name, "")), attributes
