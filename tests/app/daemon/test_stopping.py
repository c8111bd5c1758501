from concurrent.futures import ThreadPoolExecutor

from agentx_app.client import find_daemon
from agentx_core.workspace import open_workspace
from tests.support.asking import script
from tests.support.daemon import is_gone, server_sent
from tests.support.model_server import hang
from tests.support.prefect_server import eventually

BILLING = "What does Harbor Billing do?"


def runs(daemon, state):
    """Newest first."""
    chosen = {"flow_runs": {"state": {"type": {"any_": [state]}}}, "sort": "EXPECTED_START_TIME_DESC"}
    return [run["id"] for run in daemon.prefect("POST", "/flow_runs/filter", json=chosen).json()]


def test_a_killed_prefect_server_fails_no_answer_and_is_started_again(daemon):
    daemon.prefect_process().kill()
    answer = daemon.ask(BILLING).json()
    assert answer["citations"] and answer["flowRunId"] is None
    eventually(lambda: daemon.status()["prefect"] == "down")
    id = daemon.recorded_run(BILLING)
    eventually(lambda: id in runs(daemon, "COMPLETED"))


def test_kill_9_leaves_no_child_and_the_next_start_recovers(daemon, model):
    def a_running_query():
        model.queue(hang())
        pool.submit(daemon.ask, BILLING)
        eventually(lambda: not model._queue)
        return daemon.status()["recorded"] > recorded and runs(daemon, "RUNNING")[:1]

    eventually(lambda: not runs(daemon, "RUNNING"))
    recorded = daemon.status()["recorded"]
    with ThreadPoolExecutor(32) as pool:
        killed = eventually(a_running_query)
        running = {"flow_runs": {"id": {"any_": killed}}, "task_runs": {"name": {"like_": "navigator"}}}
        eventually(lambda: daemon.prefect("POST", "/task_runs/count", json=running).json())
        children, address, token = (
            daemon.process.children(True),
            daemon.prefect_api_url,
            daemon.operator_token,
        )
        daemon.prefect_process().suspend()
        daemon.process.kill()
    eventually(lambda: all(map(is_gone, children)), 10)
    assert children and (daemon.folder / "state.json").exists()
    eventually(lambda: find_daemon(open_workspace(daemon.root)) is None, 10)

    model.script = script()
    daemon.start()
    assert (daemon.prefect_api_url, daemon.operator_token) == (address, token)
    eventually(lambda: set(killed) <= set(runs(daemon, "CRASHED")))
    steps = daemon.prefect("POST", "/task_runs/filter", json={"flow_runs": {"id": {"any_": killed}}}).json()
    assert "RUNNING" not in {step["state_type"] for step in steps}
    assert daemon.recorded_run(BILLING, daemon.ops)


def test_stopping_during_queries_with_a_frozen_prefect_server_ends_cleanly(daemon, model):
    def once_stopping(request):
        eventually(lambda: "is stopping" in daemon.log()[logged:])
        return {"pages": [1]}

    logged, children = len(daemon.log()), daemon.process.children(True)
    model.script = script()
    model.queue(hang(), hang(), hang(), once_stopping)
    with (
        ThreadPoolExecutor() as pool,
        daemon.stream("POST", "/api/query", json={"question": BILLING}) as stream,
    ):
        plain = pool.submit(daemon.ask, BILLING)
        command = pool.submit(daemon.run, "wiki", "query", BILLING)
        eventually(lambda: len(model.requests) == 3)
        quick = pool.submit(daemon.ask, BILLING)
        eventually(lambda: len(model.requests) == 4)
        daemon.prefect_process().suspend()
        stopped = daemon.run("daemon", "stop")
        last = list(server_sent(stream))[-1]

    assert stopped.returncode == 0 and all(map(is_gone, [daemon.process, *children]))
    assert quick.result().status_code == 200
    assert (plain.result().status_code, last[0], last[1]["status"]) == (503, "error", 503)
    assert command.result().returncode == 0 and "Answer" in command.result().stdout
    log = daemon.log()[logged:]
    assert log.endswith("The daemon has stopped.\n") and "error:" not in log and "[stderr]" not in log, log
    assert not (daemon.folder / "state.json").exists()
