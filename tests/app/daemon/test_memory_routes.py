"""The routes behind the real guard, without a daemon's process."""

import json

import pytest
from fastapi.testclient import TestClient

from agentx_core.analytics.spool import record_tasks
from agentx_core.workspace import open_workspace
from agentx_models.traces import TaskTrace
from tests.support.console import light_app
from tests.support.remembering import SECRET

NOTE = {"agentId": "ops-agent", "type": "feedback", "name": "no-mock-db", "description": "d", "body": "One."}
URL = "/api/memory/no-mock-db"
OPS = {"agent": "ops-agent"}


@pytest.fixture
def client(agentx_folder):
    """`client()` has the operator's token, and `client(agent)` that agent's."""
    (agentx_folder / ".env").write_text("MESH_TOKEN=the-token-of-the-peers\n")
    app = light_app(open_workspace(agentx_folder))
    tokens = app.state.daemon.tokens

    def connect(agent=None, token=None):
        token = token or (tokens.create(agent)[1] if agent else tokens.operator())
        return TestClient(app, "http://localhost", headers={"Authorization": f"Bearer {token}"})

    return connect


def test_every_route_answers_in_agentx_shapes(client):
    http = client()
    listed = http.get("/api/memory", params=OPS).json()
    assert (listed["agent"], len(listed["memories"])) == ("ops-agent", 5)
    assert listed["index"].startswith("# Memory — ops-agent\n")

    saved = http.post("/api/memory", json=NOTE).json()
    assert (saved["ok"], saved["syncedToWorkspace"], saved["memory"]["author"]) == (True, False, "unverified")
    assert set(saved["memory"]) == {
        "name",
        "type",
        "description",
        "body",
        "createdAt",
        "updatedAt",
        "author",
        "etag",
    }
    http.post("/api/memory", json={**NOTE, "body": "Two.", "append": True, "source": "Mira"})
    assert http.get(URL, params=OPS).json()["memory"]["body"] == "One.\n\nTwo."
    assert http.delete(URL, params=OPS).json() == {"ok": True}
    assert http.get(URL, params=OPS).status_code == http.delete(URL, params=OPS).status_code == 404

    newest, oldest = http.get(f"{URL}/versions", params=OPS).json()["versions"]
    assert oldest["record"] == saved["memory"]
    for version in (newest, oldest):
        restored = http.post(f"{URL}/restore", params=OPS, json={"version": version["id"]}).json()
        assert restored["memory"]["body"] == version["record"]["body"]
    assert len(http.get(f"{URL}/versions", params=OPS).json()["versions"]) == 3
    missing = http.post(f"{URL}/restore", params=OPS, json={"version": "x"})
    assert missing.status_code == 404 and "no such version" in missing.json()["error"]

    http.post("/api/memory", json={**NOTE, "name": "CI/CD релизы"})
    assert http.get("/api/memory/CI%2FCD релизы", params=OPS).json()["memory"]["name"] == "CI/CD релизы"
    assert "/api/memory/{name}/restore" in http.get("/openapi.json").json()["paths"]


def test_conditions_and_bad_notes(client):
    http = client("ops-agent")

    def post(headers=None, **changes):
        return http.post("/api/memory", json=NOTE | changes, headers=headers)

    assert post({"If-Match": "*"}).json()["currentEtag"] is None
    first = post({"If-None-Match": "*"})
    assert first.json()["memory"]["author"] == "ops-agent"
    etag = post({"If-Match": first.headers["ETag"]}, body="Two.").json()["memory"]["etag"]
    stale = {"If-Match": first.json()["memory"]["etag"]}
    for refused in (post(stale), post({"If-None-Match": "*"}), http.delete(URL, headers=stale)):
        assert (refused.status_code, refused.json()["currentEtag"]) == (409, etag)
    for changes in ({"body": SECRET}, {"name": "loop_x"}, {"type": "idea"}, {"body": 3}):
        refused = post(**changes)
        assert refused.status_code == 400 and "made-up" not in refused.json()["error"]
    assert http.delete(URL, headers={"If-Match": etag}).status_code == 200


def test_another_agent_and_a_peer_get_403(client):
    for http in (client("support-agent"), client(token="the-token-of-the-peers")):
        replies = [
            *(http.get(f"/api/memory{path}", params=OPS) for path in ("", "/backup_bucket", "/x/versions")),
            http.post("/api/memory", json=NOTE),
            http.delete("/api/memory/backup_bucket", params=OPS),
            http.post("/api/memory/no_friday_releases/restore", params=OPS, json={"version": "x"}),
        ]
        assert [reply.status_code for reply in replies] == [403] * 6
    assert client("support-agent").get("/api/memory/backup_bucket").status_code == 404


def test_a_task_signs_a_note_only_while_it_runs_for_that_agent(client, agentx_folder):
    tasks = {"mine": ("ops-agent", "in-flight"), "ended": ("ops-agent", "ok"), "theirs": ("b", "in-flight")}
    traces = [
        TaskTrace(task_id=id, agent_id=agent, session_id="s", source="api", status=status, started_at=1)
        for id, (agent, status) in tasks.items()
    ]
    record_tasks(open_workspace(agentx_folder), traces)
    http = client()
    note = http.post("/api/memory", json=NOTE, headers={"X-AgentX-Task": "mine"}).json()["memory"]
    assert (note["author"], note["taskId"]) == ("ops-agent", "mine")
    for task in ("ended", "unknown"):
        assert http.post("/api/memory", json=NOTE, headers={"X-AgentX-Task": task}).status_code == 403
    assert http.delete(URL, params=OPS, headers={"X-AgentX-Task": "theirs"}).status_code == 403


def test_agentx_callers_need_no_token_when_loopback_is_trusted(client, agentx_folder):
    http = TestClient(client().app, "http://localhost", client=("127.0.0.1", 50000))
    url = "/api/memory/no_friday_releases/versions?agent=ops-agent"
    refused = http.get(url)
    assert refused.status_code == 401 and "wiki.daemon.trustLoopback" in refused.json()["error"]
    (agentx_folder / "agentx.json").write_text(json.dumps({"wiki": {"daemon": {"trustLoopback": True}}}))
    assert len(http.get(url).json()["versions"]) == 1
    assert http.post("/api/memory", json=NOTE).json()["memory"]["author"] == "unverified"
