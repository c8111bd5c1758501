"""A query as a real flow run, on a real Prefect server."""

import json
import signal

import pytest

from tests.support.asking import live
from tests.support.prefect_server import PrefectServer, eventually, free_port

QUESTION = "Is the export fix in production?"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with PrefectServer(tmp_path_factory.mktemp("prefect")) as running:
        yield running


def comparable(result):
    assert result.returncode == 0, result.stderr
    return {
        key: value
        for key, value in json.loads(result.stdout).items()
        if key not in ("id", "trace", "flowRunId")
    }


def test_a_query_shows_its_task_runs_and_none_of_its_text(agentx, make_workspace, pages, gitlab, server):
    pages["export.md"] = pages["export.md"].replace("---\n", "---\nowner: ops\naccess: private\n", 1)
    pages["export.md"] += "\nThe export code name is plum-otter, and issue #404 is open.\n"
    root = make_workspace(pages, live(gitlab)).root
    command = ("wiki", "query", f"{QUESTION} (plum-otter)", "--agent", "ops", "--json")

    recorded = agentx(*command, cwd=root, env={"PREFECT_API_URL": server.url})

    assert comparable(recorded) == comparable(agentx(*command, cwd=root))
    assert recorded.stderr == ""
    run_id = json.loads(recorded.stdout)["flowRunId"]
    run = server.get(f"/flow_runs/{run_id}")
    assert (run["name"], run["state_type"], run["tags"]) == ("question from ops", "COMPLETED", ["agent:ops"])
    expected = {
        "keyword prefilter": "COMPLETED",
        "navigator pick": "COMPLETED",
        "read planning": "COMPLETED",
        "read the deploy of merge request 57 in harbor/billing": "COMPLETED",
        "read #404 in harbor/billing": "FAILED",
        "compare the deploy of merge request 57 in harbor/billing": "COMPLETED",
        "answer": "COMPLETED",
    }

    def ended():
        states = {task["name"]: task["state_type"] for task in server.task_runs(run_id)}
        return states.get("answer") == "COMPLETED" and states

    assert eventually(ended) == expected
    stored = server.everything_stored()
    assert b"keyword prefilter" in stored
    assert b"plum-otter" not in stored and b"500 invoices" not in stored


def test_the_server_can_be_named_in_dotenv(agentx, make_workspace, pages, server):
    root = make_workspace(pages, env={"PREFECT_API_URL": server.url}).root
    result = agentx("wiki", "query", "How long are backups kept?", "--json", "--cwd", root)

    assert server.get(f"/flow_runs/{json.loads(result.stdout)['flowRunId']}")["state_type"] == "COMPLETED"


@pytest.mark.parametrize("trouble", ["frozen", "gone"])
def test_a_server_in_trouble_does_not_fail_the_answer(agentx, make_workspace, pages, server, trouble):
    url = server.url if trouble == "frozen" else f"http://127.0.0.1:{free_port()}/api"
    server.send(signal.SIGSTOP)
    try:
        command = ("wiki", "query", "How long are backups kept?", "--json")
        result = agentx(
            *command,
            cwd=make_workspace(pages).root,
            env={"PREFECT_API_URL": url, "AGENTX_PREFECT_WAIT_MS": ""},
        )
    finally:
        server.send(signal.SIGCONT)

    assert "35 days" in comparable(result)["answer"]
    assert json.loads(result.stdout)["flowRunId"] is None
    assert "not recorded" in result.stderr
