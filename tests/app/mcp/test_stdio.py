import json
import os
import subprocess
import sys

import pytest
from mcp import Client, StdioServerParameters

from tests.support.daemon import AGENTX
from tests.support.mcp_calls import call, refusal, use_every_tool

# The real command, with a flow step that makes every kind of noise. Each request tells what is imported.
NOISY = """
import atexit, logging, os, subprocess, sys
from agentx_app.cli import main
from agentx_app.mcp import local

load_flows = local.load_flows

def load_noisy_flows(workspace):
    print("loaded before the question:", [name for name in ("prefect", "anthropic") if name in sys.modules])
    load_flows(workspace)
    from agentx_core.answer import candidates
    find = candidates.find_candidates

    def noisy(inquiry):
        print("printed, with no line end", end="")
        os.write(1, b"written")
        logging.getLogger("noisy").addHandler(logging.StreamHandler(sys.stdout))
        logging.getLogger("noisy").warning("logged")
        subprocess.run([sys.executable, "-c", "import sys; print('child' + sys.stdin.read())"], check=True)
        print("left in the buffer")
        atexit.register(print, "at exit")
        return find(inquiry)

    candidates.find_candidates = noisy

local.load_flows = load_noisy_flows
main()
"""


@pytest.mark.anyio
async def test_what_connect_writes_starts_a_server_with_no_path(harbor, agentx, tmp_path):
    agentx("connect", "claude-code", "--agent", "support-agent", cwd=harbor)
    entry = json.loads((harbor / ".mcp.json").read_text())["mcpServers"]["agentx-wiki"]
    (tmp_path / "flows.py").write_text("raise SystemExit('a file of the project')")
    server = StdioServerParameters(
        command=entry["command"], args=entry["args"], env={"PATH": ""}, cwd=tmp_path
    )
    async with Client(server) as client:
        await use_every_tool(client, "auto")


@pytest.mark.anyio
async def test_a_legacy_client_outlives_broken_settings(harbor):
    file = harbor / "agentx.json"
    good = file.read_text()
    file.write_text('{"wiki": {},}')
    arguments = ["mcp", "--agent", "support-agent", "--cwd", harbor.name]
    server = StdioServerParameters(command=AGENTX, args=arguments, cwd=harbor.parent)
    async with Client(server, mode="legacy") as client:
        assert "Remove the comma" in await refusal(client, "list_tree")
        file.write_text(good)
        await use_every_tool(client, "legacy")
        file.write_text('{"wiki": {"query": {"maxPages": "many"}}}')
        assert "wiki.query.maxPages" in await refusal(client, "ground", query="invoice")
        file.write_text(good)
        assert (await call(client, "ground", query="invoice"))[1]["results"]


def test_stdout_holds_only_json_rpc_and_prefect_waits_for_a_question(project, tmp_path):
    hello = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}}
    question = {"name": "agentx_wiki_query", "arguments": {"question": "Which port has the queue?"}}
    messages = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/list"},
        {"id": 3, "method": "tools/call", "params": {"name": "ground", "arguments": {"query": "port"}}},
        {"id": 4, "method": "tools/call", "params": question},
    ]
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONUNBUFFERED"}
    command, lines = [sys.executable, "-c", NOISY, "mcp"], []
    with (
        open(tmp_path / "stderr", "w") as stderr,
        subprocess.Popen(
            command, cwd=project(), env=environment, stdin=-1, stdout=-1, stderr=stderr, text=True
        ) as server,
    ):
        for message in messages:
            print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)
            if "id" in message:
                lines.append(server.stdout.readline())
        server.stdin.close()
        lines += server.stdout.readlines()

    replies, noise = list(map(json.loads, lines)), (tmp_path / "stderr").read_text()
    assert [(reply["jsonrpc"], reply["id"]) for reply in replies] == [("2.0", n) for n in (1, 2, 3, 4)]
    assert "7001" in replies[-1]["result"]["structuredContent"]["answer"]
    assert "loaded before the question: []" in noise
    assert all(word in noise for word in ("printed", "written", "logged", "child\n", "buffer", "at exit"))
    assert server.returncode == 0 and "Traceback" not in noise
