"""Someone at a terminal in one workspace, with a model, a tracker and a peer on loopback."""

import io
import json
import os
import sys
from contextlib import ExitStack, chdir, contextmanager, redirect_stderr, redirect_stdout
from functools import cache
from unittest.mock import patch

import typer.main

from agentx_app import cli
from agentx_core.workspace import open_workspace
from tests.support.absorbing import scribe
from tests.support.asking import claim, script
from tests.support.console import ConsoleClient, light_app
from tests.support.fake_github import FakeGitHub
from tests.support.fake_peer import TOKEN, FakePeer
from tests.support.local_models import MODEL_VARIABLES
from tests.support.model_server import ModelServer
from tests.support.nightly import lines_for
from tests.support.remembering import found

PERSON = "mira"
NO_MODEL = {"MODEL_PROVIDER": "none"}
SUGGESTED = "The ledger logs are in /var/log/ledger on db-02."


@cache
def command_tree():
    """Typer builds it for each run, which takes longer than most commands."""
    return typer.main.get_command(cli.app)


class User:
    def __init__(self, root):
        self.root = root

    def run(self, *words, exits=0, env=None):
        """What the command prints. With `exits=None`, its exit status."""
        out, err = io.StringIO(), io.StringIO()
        with (
            chdir(self.root),
            patch.dict(os.environ, env or {}),
            patch.object(cli, "app", command_tree()),
            patch.object(sys, "argv", ["agentx", *map(str, words)]),
            patch.object(sys, "stdin", io.TextIOWrapper(io.BytesIO())),
            redirect_stdout(out),
            redirect_stderr(err),
        ):
            try:
                cli.main()
            except SystemExit as ended:
                status = ended.code or 0
        if exits is None:
            return status
        assert status == exits, f"{words} exited {status}: {out.getvalue()}{err.getvalue()}"
        return out.getvalue()

    def __call__(self, command, *arguments, **options):
        """The JSON that the command prints. `command` is split at spaces, and `arguments` are not."""
        return json.loads(self.run(*command.split(), *arguments, "--json", **options))

    def write(self, path, content):
        (file := self.root / path).parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes((content if isinstance(content, str) else json.dumps(content)).encode())
        return path

    @contextmanager
    def http(self, token):
        """The daemon's application. With no model, it extracts nothing behind the caller's back."""
        with patch.dict(os.environ, NO_MODEL), ConsoleClient(light_app(open_workspace(self.root))) as client:
            client.headers["Authorization"] = f"Bearer {token}"
            yield client

    def waiting(self, kind):
        return [item["id"] for item in self("approvals list --kind", kind)]


@contextmanager
def surroundings(home):
    """The servers, and the variables by which a workspace's settings name them."""
    with ExitStack() as stack:
        model, tracker, peer = map(stack.enter_context, (ModelServer(_reply), FakeGitHub(), FakePeer()))
        for number in (12, 13, 14):
            tracker.issue(number, f"Export step {number}", "closed")
        peer.entry("crane-1", "User: When does the dock open?\n\nAgent: The dock opens at six.")
        peer.page("places/dock.md", "The dock has two cranes.")
        variables = {
            "PATH": os.environ["PATH"],
            "HOME": str(home),
            **MODEL_VARIABLES,
            "LOGNAME": PERSON,
            "AGENTX_TRACEBACK": "1",
            "MODEL_PROVIDER": "openai",
            "MODEL_URL": model.config("openai")["baseUrl"],
            "TRACKER_URL": tracker.source()["apiUrl"],
            "PEER_URL": peer.url,
            "MESH_TOKEN": TOKEN,
        }
        stack.enter_context(patch.dict(os.environ, variables, clear=True))
        yield model


def _reply(request):
    keys = set(request.schema["properties"])
    if request.schema_name == "Suggestions":
        return _suggested(request)
    if "facts" in keys:
        return _remembered(request)
    if "lines" in keys:
        return lines_for(request)
    if "nothing_more" in keys:
        return _filed(request)
    kept = "Backups are kept for 35 days."
    return script(claim(kept, "backups.md:7-7", kept))(request)


def _filed(request):
    """As `scribe`, which would also take each speaker's label for a title."""
    pages = [page for page in scribe(request)["pages"] if page["title"] not in ("User", "Agent")]
    cited = {number for page in pages for number in page["entries"]}
    numbers = {entry["number"] for entry in json.loads(request.user)["entries"]}
    return {"pages": pages, "nothing_more": sorted(numbers - cited)}


def _remembered(request):
    """Each line that a person began with "Remember", and each line of a summary."""
    facts = []
    for each in json.loads(request.user)["exchanges"]:
        said = [line[9:] for line in each.get("user", "").splitlines() if line.startswith("Remember ")]
        facts += [
            found(line, exchange=each["number"]) for line in said + each.get("summary", "").splitlines()
        ]
    return {"facts": facts}


def _suggested(request):
    fact = {"quote": SUGGESTED, "text": SUGGESTED, "about": ["host:db-02"], "kind": "location"}
    turns = json.loads(request.user)["turns"]
    return {"facts": [fact | {"turn": each["number"]} for each in turns if SUGGESTED in json.dumps(each)]}
