import json

import pytest
from fastapi.testclient import TestClient

from agentx_core.context.given import given_in
from agentx_core.context.wording import SUMMARY_RULE
from tests.support.console import light_app
from tests.support.context_data import PORT_ERROR, add_fact, add_note, add_port_lesson

PEER = "shared-with-the-other-office"


@pytest.fixture
def workspace(make_workspace):
    workspace = make_workspace({"a.md": "# A"}, env={"MESH_TOKEN": PEER})
    add_fact(workspace.root, "mail queue", "region", "west")
    add_note(workspace.root, "otter", "The word is plum-otter", type="feedback")
    add_port_lesson(workspace.root)
    return workspace


def test_the_command(workspace, cli):
    asked = ["context", "--agent", "ops", "--cwd", workspace.root, "Where is the mail queue?"]
    text = cli(*asked).stdout
    assert "mail queue · region: west" in text and "plum-otter" in text
    assert json.loads(cli(*asked, "--json", "--session", "s").stdout)["text"] == text.rstrip()
    assert cli(*asked, "--session", "s").stdout == ""
    assert cli(*asked, "--session", "s", "--fresh").stdout.replace(f"{SUMMARY_RULE.text}\n", "") == text
    add_fact(workspace.root, "mail queue", "history", "long " * 200)
    assert "did not fit in 200 tokens" in cli(*asked, "--max-tokens", 200).stderr
    assert "5433" in cli(*asked[:-1], "--failed-tool", "Bash", "--error", PORT_ERROR).stdout


def test_an_agent_gets_only_its_own_context(workspace, cli):
    as_other = {"cwd": workspace.root, "env": {"AGENTX_AGENT_ID": "support"}}
    refused, own = cli("context", "--agent", "ops", **as_other), cli("context", "plum-otter", **as_other)
    assert (refused.returncode, refused.stdout, own.returncode) == (2, "", 0) and "otter" not in own.stdout
    assert "No agent is named" in cli("context", cwd=workspace.root).stderr


def test_the_route(workspace):
    app = light_app(workspace)
    tokens = app.state.daemon.tokens
    client = TestClient(app, base_url="http://127.0.0.1:18800")
    ops, support = tokens.create("ops")[1], tokens.create("support")[1]

    def get(token, **params):
        return client.get("/api/context", params=params, headers={"Authorization": f"Bearer {token}"})

    block = get(ops, message="mail queue", session="s", task="t1", maxTokens=500).json()
    assert "region: west" in block["text"] and "plum-otter" in block["text"] and block["maxTokens"] == 500
    assert list(given_in(workspace, "ops", "s")[0].ids) == block["ids"]
    assert "5433" in get(ops, failedTool="Bash", error=PORT_ERROR).json()["text"]
    assert "otter" not in get(support, message="plum-otter").text
    refused = [get(support, agent="ops"), get(PEER, agent="ops"), get("wrong"), get(ops, maxTokens=5)]
    assert [reply.status_code for reply in refused] == [403, 403, 401, 400]
