"""Follow-ups and feedback through one daemon: by HTTP, by the command and by MCP."""

import json

import pytest

from tests.support.daemon import Daemon
from tests.support.mcp_calls import call, over_http, refusal

PAGES = {
    "production.md": "# Production backups\n\nProduction backups are kept for 35 days.\n",
    "staging.md": "# Staging backups\n\nStaging backups are kept for 7 days.\n",
}
QUESTION = "How long are production backups kept?"
EXPECTED_QUESTION = "How long are staging backups kept?"
PEER_TOKEN = "token-of-a-test-peer"


@pytest.fixture(scope="module")
def backups_daemon(tmp_path_factory):
    root = tmp_path_factory.mktemp("follow-ups") / "project"
    (root / "docs").mkdir(parents=True)
    for name, text in PAGES.items():
        (root / "docs" / name).write_text(text)
    (root / "agentx.json").write_text('{"wiki": {"dir": "docs", "search": {"semantic": false}}}')
    (root / ".env").write_text(f"MESH_TOKEN={PEER_TOKEN}\n")
    with Daemon(root, prefect=False) as daemon:
        daemon.ops, daemon.sales = daemon.token_for("ops"), daemon.token_for("sales")
        yield daemon


def test_http_follow_up_feedback_and_export(backups_daemon):
    daemon = backups_daemon
    first = daemon.ask(QUESTION, daemon.ops).json()
    second = daemon.ask("and in staging?", daemon.ops, followUp=first["id"]).json()
    assert second["standaloneQuestion"] == EXPECTED_QUESTION and "7 days" in second["claims"][0]["text"]

    def rate(token, **fields):
        body = {"id": second["id"], "verdict": "right", **fields}
        return daemon.request("POST", "/api/feedback", token, json=body)

    assert rate(daemon.ops).json() == {"id": second["id"], "verdict": "right", "expectedPaths": []}
    [case] = daemon.get("/api/feedback/cases", daemon.ops).json()["cases"]
    assert (case["query"], case["expectedPaths"]) == (EXPECTED_QUESTION, ["staging.md"])
    missing = rate(daemon.ops, id="0" * 16)
    for token in (daemon.sales, PEER_TOKEN):
        for response in (
            rate(token, agent="ops"),
            daemon.ask("Why?", token, agent="ops", followUp=first["id"]),
        ):
            assert (response.status_code, response.json()) == (404, missing.json())
        assert daemon.get("/api/feedback/cases", token, agent="ops").json() == {"cases": []}
    assert rate(daemon.sales, private=True).status_code == 403
    assert rate(daemon.ops, verdict="fine").status_code == 400
    assert "id" not in daemon.ask(QUESTION, PEER_TOKEN).json()


def test_command_follows_up_through_the_daemon(backups_daemon):
    first = json.loads(backups_daemon.run("wiki", "query", QUESTION, "--json").stdout)
    query_count = backups_daemon.status()["unrecorded"]
    result = backups_daemon.run("wiki", "query", "and in staging?", "--follow-up", first["id"], "--json")
    assert json.loads(result.stdout)["standaloneQuestion"] == EXPECTED_QUESTION
    assert backups_daemon.status()["unrecorded"] == query_count + 1


@pytest.mark.anyio
async def test_mcp_follow_up_and_feedback(backups_daemon):
    url = f"{backups_daemon.url}/mcp"
    async with over_http(url, backups_daemon.token_for("support")) as client:
        text, first = await call(client, "agentx_wiki_query", question=QUESTION)
        assert f"Answer id: {first['id']}" in text
        _, second = await call(client, "agentx_wiki_query", question="and in staging?", follow_up=first["id"])
        assert second["standaloneQuestion"] == EXPECTED_QUESTION
        _, receipt = await call(client, "wiki_feedback", id=first["id"], verdict="wrong", note="Outdated")
        assert (receipt["verdict"], receipt["note"]) == ("wrong", "Outdated")
    async with over_http(url, backups_daemon.sales) as client:
        assert "No stored answer" in await refusal(client, "wiki_feedback", id=first["id"], verdict="right")
