"""A user's folder, and the ways in: the command, the daemon's routes and the MCP tools.

It changes the process's folder and streams, so it is for a forked child only.
"""

import asyncio
import importlib
import io
import json
import os
import pkgutil
import socket
import sys
import threading
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from functools import cache
from typing import NamedTuple

import httpx
import typer.main
from fastapi.testclient import TestClient
from mcp import Client

import agentx_core
from agentx_app.cli import app as commands
from agentx_app.cli import main
from agentx_app.daemon.app import create_app
from agentx_app.daemon.prefect_server import PrefectAddress
from agentx_app.daemon.serving import http_server
from agentx_app.daemon.state import Daemon
from agentx_app.entry import load_flows
from agentx_app.mcp import http as mcp_http
from agentx_app.mcp.local import LocalWiki
from agentx_app.mcp.server import build_server
from agentx_core.daemon.home import DaemonHome
from agentx_core.tokens import Tokens
from agentx_core.workspace import open_workspace
from tests.support.mcp_calls import call, refusal

AGENT = "ada"
PAGE = "# Releases\n\nReleases go out on Tuesdays, once the migrations have run.\n"


# Building these is most of a call's time, so the parent does it once for all its children.
_command, _server = cache(typer.main.get_command), cache(build_server)


@cache
def warm_up():
    load_flows()
    for module in pkgutil.walk_packages(agentx_core.__path__, "agentx_core."):
        importlib.import_module(module.name)
    for name in (
        "flows.query",
        "flows.sync",
        "markdown_it",
        "pathspec",
        "httpcore",
        "anyio._backends._asyncio",
    ):
        importlib.import_module(name)
    _command(commands), _server(Project._backend), _server(mcp_http._backend_of_request)


class Ran(NamedTuple):
    status: int
    out: str
    err: str


class Project:
    def __init__(self, root, *, full=False):
        self.root = root
        self.full = full
        """Whether there is time for the inputs that take seconds."""
        self.write("docs/releases.md", PAGE)
        self.configure()
        os.chdir(root)
        typer.main.get_command, mcp_http.build_server = _command, _server
        os.environ["AGENTX_TRACEBACK"] = "1"

    def configure(self, wiki=None, **more):
        settings = {"node": {"defaultAgent": AGENT}, "wiki": {"dir": "docs", **(wiki or {})}, **more}
        return self.write("agentx.json", json.dumps(settings))

    def write(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def run(self, *arguments, input=b""):
        """`input` is bytes, or a stream of them."""
        sys.argv = ["agentx", *map(str, arguments)]
        sys.stdin = io.TextIOWrapper(io.BytesIO(input) if isinstance(input, bytes) else input)
        status = 0
        with redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()) as err:
            try:
                main()
            except SystemExit as ended:
                status = ended.code or 0
        return Ran(status, out.getvalue(), err.getvalue())

    def ok(self, *arguments, **options):
        ran = self.run(*arguments, **options)
        assert ran.status == 0, ran.err[:2000] or ran.out[:2000]
        return ran.out

    def json(self, *arguments, **options):
        return json.loads(self.ok(*arguments, "--json", **options))

    def refuses(self, *arguments, saying, **options):
        """The command fails in one line, which says so, and no file of the user's has changed."""
        before = self.files()
        ran = self.run(*arguments, **options)
        assert ran.status in (1, 2) and saying in ran.err, (ran.status, ran.err[:2000], ran.out[:2000])
        (line,) = (line for line in ran.err.splitlines() if saying in line)
        assert len(line) < 300 + len(str(self.root)), line
        assert before.items() <= self.files().items()

    def files(self):
        """What users typed or stored, by size and time. Caches and bookkeeping may change."""
        kept = (path for path in self.root.rglob("*") if path.suffix in (".md", ".json", ".jsonl", ".toml"))
        return {
            path: (path.stat().st_size, path.stat().st_mtime_ns)
            for path in kept
            if not {"cache", "state.toml"}.intersection(path.relative_to(self.root).parts)
        }

    def found(self, query):
        return [each["path"] for each in self.json("wiki", "search", query)]

    def app(self):
        """The daemon's application, and headers with the operator's token."""
        tokens = Tokens(DaemonHome(self.root))
        tokens.renew_operator()
        no_prefect = PrefectAddress({"PREFECT_API_URL": ""}, "")
        app = create_app(Daemon(open_workspace(self.root), "http://localhost", tokens, no_prefect, "down"))
        return app, {"Authorization": f"Bearer {tokens.operator()}", "Content-Type": "application/json"}

    def http(self):
        app, headers = self.app()
        return TestClient(app, "http://localhost", headers=headers)

    @contextmanager
    def served(self):
        """A client of the daemon's own server, for what only a socket can send."""
        app, headers = self.app()
        server = http_server(app)
        with socket.create_server(("127.0.0.1", 0)) as listener:
            threading.Thread(target=server.run, args=([listener],), daemon=True).start()
            url = f"http://127.0.0.1:{listener.getsockname()[1]}"
            with httpx.Client(base_url=url, headers=headers, trust_env=False, timeout=120) as client:
                yield client
            server.should_exit = True

    def tool(self, tool, /, **arguments):
        """The text of a call that worked."""
        return self._over_mcp(call, tool, arguments)[0]

    def tool_refusal(self, tool, /, **arguments):
        return self._over_mcp(refusal, tool, arguments)

    @staticmethod
    def _backend(context):
        return Project._wiki.backend()

    def _over_mcp(self, how, tool, arguments):
        async def run():
            Project._wiki = LocalWiki(self.root, AGENT, None)
            async with Client(_server(Project._backend)) as client:
                result = await how(client, tool, **arguments)
            await self._wiki.aclose()
            return result

        return asyncio.run(run())
