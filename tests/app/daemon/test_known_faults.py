"""The kinds in tests/faults/README.md that need a daemon and its Prefect server."""

import json
import subprocess
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from agentx_core.analytics.spool import record_tasks
from agentx_core.workspace import open_workspace
from tests.support.absorbing import OPS
from tests.support.daemon import AGENTX
from tests.support.mcp_calls import call, over_http
from tests.support.prefect_server import eventually
from tests.support.remembering import SECRET, files_holding
from tests.support.trace_store import rows, task


@pytest.fixture
def facts_file(daemon):
    file = daemon.root / ".agentx/wiki/_facts.json"
    before = file.read_bytes()
    yield file
    file.write_bytes(before)


def test_a_password_reaches_neither_the_log_nor_prefect(daemon):
    page = daemon.root / OPS / "places/vault.md"
    page.write_text(f'---\ntitle: "Vault"\n---\n\nThe vault database is at {SECRET} now.')
    try:
        turn = {"user": "Go.", "reply": "No.", "steps": [{"tool": "psql", "error": f"{SECRET} refused"}]}
        daemon.request("POST", "/api/turns", daemon.ops, json=turn).raise_for_status()
        assert daemon.request("POST", "/api/memory", daemon.ops, json={"name": "db", "body": SECRET}).is_error
        assert "db.example" in daemon.get("/api/search", daemon.ops, q=f"vault {SECRET}").text
        id = daemon.recorded_run(f"Is the vault database at {SECRET}?", daemon.ops)
        eventually(lambda: daemon.prefect("GET", f"/flow_runs/{id}").json()["state_type"] == "COMPLETED")
    finally:
        page.unlink()
    assert files_holding(daemon.folder, id) and files_holding(daemon.root, "made-up-pw9") == []


@pytest.mark.anyio
async def test_eight_commands_add_a_fact_each_beside_the_console_mcp_and_a_report(daemon, facts_file, cli):
    link = cli("console", "--print", cwd=daemon.root).stdout.split()[-1]
    command = [AGENTX, "wiki", "facts", "set", "--attribute", "berth", "--value", "4", "--source", "log"]
    with (
        httpx.Client(trust_env=False, timeout=60, follow_redirects=True) as browser,
        ThreadPoolExecutor(8) as pool,
    ):
        browser.get(link).raise_for_status()
        async with over_http(f"{daemon.url}/mcp", daemon.support) as client:
            writers = [
                pool.submit(
                    subprocess.run,
                    [*command, "--subject", f"barge {n}"],
                    cwd=daemon.root,
                    env=daemon.env,
                    capture_output=True,
                )
                for n in range(8)
            ]
            while not all(writer.done() for writer in writers):
                browser.get(f"{daemon.url}/console/lessons").raise_for_status()
                await call(client, "ground", query="barge berth")
                assert cli("trace", "lessons", cwd=daemon.root).returncode == 0

    assert [(each.result().returncode, b"lock" in each.result().stderr) for each in writers] == [
        (0, False)
    ] * 8
    subjects = [fact["subject"] for fact in json.loads(facts_file.read_text())["facts"]]
    assert sorted(each for each in subjects if "barge" in each) == [f"barge {n}" for n in range(8)]


def test_a_recorded_compaction_hashes_no_input_and_counts_a_new_trace(daemon):
    workspace, parquet = open_workspace(daemon.root), daemon.root / ".agentx/analytics/months/tasks/*.parquet"
    for number in (1, 2):
        record_tasks(workspace, [task(f"counted-{number}", agent_id="counter")])
        ran = daemon.run(
            "schedule", "run", "analytics-compact", "--json", env={"AGENTX_PREFECT_WAIT_MS": "30000"}
        )
        assert (ran.returncode, ran.stderr) == (0, "") and json.loads(ran.stdout)["flowRunId"]
        assert rows(workspace, f"SELECT count(*) FROM '{parquet}' WHERE agent_id = 'counter'") == [(number,)]
    logged = daemon.prefect("POST", "/logs/filter", json={"logs": {"level": {"ge_": 30}}}).json()
    assert not [line for line in logged if "hash" in line["message"].lower()]
