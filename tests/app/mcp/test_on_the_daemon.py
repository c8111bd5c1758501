import asyncio
import json
import shutil

import pytest

from agentx_app import client as daemon_client
from agentx_app.mcp import local
from tests.conftest import DATA
from tests.support.daemon import Daemon
from tests.support.fixed_answers import mask_answer_ids
from tests.support.mcp_calls import PROTOCOLS, call, over_http, refusal, use_every_tool, with_progress
from tests.support.prefect_server import free_port

pytestmark = pytest.mark.anyio

PRIVATE = "@ops-agent/decisions/cloudmere-price-ceiling.md"
QUESTION = "What is the Cloudmere price ceiling?"


@pytest.fixture(scope="module")
def daemon(tmp_path_factory):
    root = shutil.copytree(DATA / "agentx-folder", tmp_path_factory.mktemp("mcp") / "harbor")
    settings = {"node": {"defaultAgent": "ops-agent"}, "wiki": {"query": {"notes": {"enabled": True}}}}
    (root / "agentx.json").write_text(json.dumps(settings))
    with Daemon(root, prefect=False) as daemon:
        daemon.tokens = {agent: daemon.token_for(agent) for agent in ("ops-agent", "support-agent")}
        yield daemon


@pytest.mark.parametrize("mode", PROTOCOLS)
async def test_the_sdk_client_uses_every_tool(daemon, mode):
    async with over_http(f"{daemon.url}/mcp", daemon.tokens["support-agent"], mode) as client:
        await use_every_tool(client, mode)


@pytest.mark.parametrize("mode", PROTOCOLS)
async def test_callers_at_the_same_time_each_have_their_own_rights(daemon, mode):
    async def told(token):
        async with over_http(f"{daemon.url}/mcp", token, mode) as client:
            results = await asyncio.gather(
                client.call_tool("agentx_wiki_query", {"question": QUESTION, "agent": "ops-agent"}),
                client.call_tool("ground", {"query": QUESTION}),
                client.call_tool("read_markdown", {"path": PRIVATE, "agent": "ops-agent"}),
                client.call_tool("list_tree", {}),
            )
        return ["Cloudmere Price Ceiling" in result.model_dump_json() for result in results]

    owner, other, operator = await asyncio.gather(
        *map(told, [*daemon.tokens.values(), daemon.operator_token])
    )
    assert all(owner) and not any(other) and not any(operator)


def test_no_session_carries_rights_from_one_token_to_another(daemon):
    def post(token, method, params):
        headers = {"Accept": "application/json, text/event-stream", "Mcp-Session-Id": "shared"}
        message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        return daemon.request("POST", "/mcp", token, headers, json=message)

    hello = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}}
    read = {"name": "read_markdown", "arguments": {"path": PRIVATE}}
    opened = post(daemon.tokens["ops-agent"], "initialize", hello)
    assert opened.is_success and "mcp-session-id" not in opened.headers
    assert "4,800" in post(daemon.tokens["ops-agent"], "tools/call", read).text
    assert "There is no page" in post(daemon.tokens["support-agent"], "tools/call", read).text
    assert post(False, "tools/call", read).status_code == 401


async def test_wiki_dir_opens_no_other_folder_of_the_daemons(daemon):
    notes = str(daemon.root / ".agentx/agent-memory/ops_agent")
    async with over_http(f"{daemon.url}/mcp", daemon.operator_token) as client:
        assert "list_corpora" in await refusal(
            client, "agentx_wiki_query", question="Bucket?", wiki_dir=notes
        )


@pytest.mark.parametrize("agent", ["ops-agent", "support-agent", None])
async def test_the_stdio_server_hands_questions_to_the_daemon(daemon, connected, monkeypatch, agent):
    monkeypatch.setattr(local, "load_flows", lambda _: 1 / 0)
    async with connected(daemon.root, agent) as client:
        result, steps = await with_progress(client, "agentx_wiki_query", question=QUESTION)
    assert not result.is_error and "Searching the pages" in steps
    assert ("4,800" in result.content[0].text) == (agent == "ops-agent")


async def test_the_stdio_server_answers_alike_when_the_daemon_has_gone(daemon, connected, monkeypatch):
    def gone(workspace):
        return daemon_client.DaemonClient(workspace, f"http://127.0.0.1:{free_port()}", "made-up")

    async with connected(daemon.root, "ops-agent") as client:
        by_daemon = await call(client, "agentx_wiki_query", question=QUESTION)
        monkeypatch.setattr(local, "find_daemon", gone)
        result, steps = await with_progress(client, "agentx_wiki_query", question=QUESTION)
    assert "Loading the query flow" in steps
    in_process = result.content[0].text, result.structured_content
    assert mask_answer_ids(repr(in_process)) == mask_answer_ids(repr(by_daemon))
