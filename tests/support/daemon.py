"""A real daemon, started and stopped as a user would, on a loopback port of its own."""

import json
import os
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import httpx
import psutil

from tests.support.local_models import MODEL_VARIABLES
from tests.support.prefect_server import eventually, free_port, request

AGENTX = str(Path(sys.executable).with_name("agentx"))
_OUTSIDE = ("AGENTX_", "ANTHROPIC_", "OPENAI_", "GITHUB_", "GH_", "GITLAB_", "PREFECT_", "XDG_", "MESH_")


class Daemon:
    """`with Daemon(folder) as daemon:` sets the folder's `node.bind` to a free port, unless `bind` is False.

    With `prefect=False` it is pointed at a port that refuses, and so starts in a few seconds.
    """

    def __init__(self, root, *, env=None, prefect=True, bind=True):
        self.root = Path(root)
        self.folder = self.root / ".agentx" / "daemon"
        home = self.root.parent / f"{self.root.name}-home"
        home.mkdir(exist_ok=True)
        self.env = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(_OUTSIDE) and not name.upper().endswith("_PROXY")
        } | {"HOME": str(home), **MODEL_VARIABLES}
        self._own_env = dict(env or {})
        self._refusing = None
        if not prefect:
            self._refusing = socket.socket()
            self._refusing.bind(("127.0.0.1", 0))
            self._own_env["PREFECT_API_URL"] = f"http://127.0.0.1:{self._refusing.getsockname()[1]}/api"
        if bind:
            self.configure({"node": {"bind": f"127.0.0.1:{free_port()}"}})
        self.process = None
        # The daemon closes an idle connection after 5 s, and a request sent at that moment would be lost.
        self._http = httpx.Client(trust_env=False, timeout=60, limits=httpx.Limits(keepalive_expiry=1))

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        if self.process and not is_gone(self.process):
            self.run("daemon", "stop")
            with suppress(psutil.NoSuchProcess):
                self.process.kill()
        self._http.close()
        if self._refusing:
            self._refusing.close()

    def start(self):
        self.started = self.run("daemon", "start", "--detach", "--json", env=self._own_env)
        assert self.started.returncode == 0, self.started.stderr
        status = json.loads(self.started.stdout)
        self.url, self.prefect_api_url = status["url"], status["prefectApiUrl"]
        self.process = psutil.Process(status["pid"])
        return self

    def run(self, *arguments, env=None, cwd=None):
        """An `agentx` command in the daemon's folder."""
        result = subprocess.run(
            [AGENTX, *map(str, arguments)],
            cwd=cwd or self.root,
            env={**self.env, **(env or {})},
            capture_output=True,
            text=True,
            timeout=240,
        )
        assert "Traceback" not in result.stderr and "a fault of its own" not in result.stderr, result.stderr
        return result

    def configure(self, changes):
        """Merge `changes` into agentx.json."""
        path = self.root / "agentx.json"
        settings = _merged(json.loads(path.read_text()) if path.exists() else {}, changes)
        path.with_suffix(".new").write_text(json.dumps(settings))
        path.with_suffix(".new").replace(path)

    @property
    def operator_token(self):
        return (self.folder / "operator.token").read_text().strip()

    def token_for(self, agent):
        return self.run("token", "create", "--agent", agent).stdout.strip()

    def headers(self, token=None):
        """The operator's by default; none for False."""
        return {} if token is False else {"Authorization": f"Bearer {token or self.operator_token}"}

    def request(self, method, path, token=None, headers=None, **options):
        headers = {**self.headers(token), **(headers or {})}
        return self._http.request(method, self.url + path, headers=headers, **options)

    def stream(self, method, path, token=None, **options):
        headers = {**self.headers(token), "Accept": "text/event-stream"}
        return self._http.stream(method, self.url + path, headers=headers, **options)

    def get(self, path, token=None, **params):
        return self.request("GET", path, token, params=params)

    def ask(self, question, token=None, **options):
        return self.request("POST", "/api/query", token, json={"question": question, **options})

    def status(self):
        return self.get("/api/status").raise_for_status().json()

    def log(self):
        return (self.folder / "log").read_text()

    def prefect(self, method, path, **options):
        """A request to the embedded Prefect server, with its password."""
        login = tuple((self.folder / "prefect.password").read_text().strip().split(":"))
        return request(method, self.prefect_api_url + path, auth=login, **options)

    def prefect_process(self):
        return next(
            child
            for child in self.process.children()
            if not is_gone(child) and "agentx_app.daemon.prefect_main" in child.cmdline()
        )

    def recorded_run(self, question, token=None, **options):
        """The id of a flow run. On a busy machine, the first try may go unrecorded."""
        return eventually(lambda: self.ask(question, token, **options).json()["flowRunId"])


def is_gone(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def server_sent(reply):
    """The name and the JSON of each event in a stream."""
    name = None
    for line in reply.iter_lines():
        if line.startswith("event:"):
            name = line[6:].strip()
        elif line.startswith("data:"):
            yield name, json.loads(line[5:])


def _merged(old, new):
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return new
    return {**old, **{key: _merged(old.get(key), value) for key, value in new.items()}}
