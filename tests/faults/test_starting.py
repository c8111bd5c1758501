"""Commands that should start at once do no more than they must."""

import json
import subprocess
import sys

import pytest

# The real command. It tells of each socket that it binds or connects, and of each process that it starts.
WATCHED = """
import atexit, sys
EVENTS = ("socket.bind", "socket.connect", "socket.getaddrinfo",
    "subprocess.Popen", "os.fork", "os.posix_spawn")
seen = []
sys.addaudithook(lambda event, _: event in EVENTS and seen.append(event))
heavy = {"prefect", "anthropic", "huggingface_hub"}
atexit.register(lambda: print("did:", seen, sorted(heavy & set(sys.modules)), file=sys.stderr))
from agentx_app.cli import main
main()
"""
HELLO = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}}


@pytest.mark.parametrize(
    ("arguments", "shown"),
    [("--help", "Usage"), ("wiki search heron --dir notes", "a.md:1-1"), ("mcp --dir notes", "serverInfo")],
)
def test_with_an_empty_home_no_prefect_no_server_and_no_download(tmp_path, isolated_home, arguments, shown):
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes/a.md").write_text("A heron.")
    assert not list(isolated_home.iterdir())
    command = [sys.executable, "-c", WATCHED, *arguments.split()]
    with subprocess.Popen(command, cwd=tmp_path, stdin=-1, stdout=-1, stderr=-1, text=True) as process:
        if arguments.startswith("mcp"):
            hello = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": HELLO}
            print(json.dumps(hello), file=process.stdin, flush=True)
        out = process.stdout.readline()
        process.stdin.close()
        out, err = out + process.stdout.read(), process.stderr.read()
    assert (process.returncode, shown in out, err.splitlines()[-1]) == (0, True, "did: [] []")
