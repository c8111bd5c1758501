"""Schedules as an operator meets them: in real daemons, which share one Prefect server."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.daemon import Daemon, is_gone
from tests.support.model_server import hang
from tests.support.nightly import (
    deployments_of,
    make_folder,
    plant_traps,
    run_now,
    runs_of,
    statuses,
    summaries_in,
)
from tests.support.prefect_server import eventually


@pytest.fixture(scope="module", autouse=True)
def every_minute(server, tmp_path_factory):
    """It is started first, so that its minute passes during the other test."""
    workspace = make_folder(tmp_path_factory.mktemp("ticking") / "wiki", schedule="* * * * *")
    plant_traps(workspace.root)
    with Daemon(workspace.root, env={"PREFECT_API_URL": server.url}) as daemon:
        workspace.config_path.write_text("{ a bad edit")
        yield workspace, daemon


def test_a_restart_closes_the_killed_runs_and_makes_up_for_the_job(server, model, tmp_path):
    def a_running_query():
        model.queue(hang())
        pool.submit(daemon.ask, "How long are backups kept?")
        eventually(lambda: not model._queue)
        # A run that the server took too late is Running for a moment too, and is then cancelled.
        return daemon.status()["recorded"] and queries("RUNNING")[:1]

    def queries(state):
        chosen = {"tags": {"all_": ["person"]}, "state": {"type": {"any_": [state]}}}
        newest_first = server.filter("flow_runs", flow_runs=chosen, sort="EXPECTED_START_TIME_DESC")
        return [run["id"] for run in newest_first]

    model.queue(hang())
    workspace = make_folder(tmp_path / "wiki", model)
    flow = server.post("/flows/", name="wiki-query").json()["id"]
    anothers = server.post("/flow_runs/", flow_id=flow, state={"type": "RUNNING"}).json()["id"]
    with (
        ThreadPoolExecutor(32) as pool,
        Daemon(workspace.root, env={"PREFECT_API_URL": server.url}) as daemon,
    ):
        eventually(lambda: deployments_of(server, workspace))
        killed = run_now(server, workspace)
        eventually(lambda: model.requests)
        asked = eventually(a_running_query)
        children = daemon.process.children(recursive=True)
        daemon.process.kill()
        eventually(lambda: all(map(is_gone, [daemon.process, *children])), 10)
        assert children and statuses(workspace) == {"": "interrupted"}

        daemon.start()
        eventually(lambda: "[cron] wiki-summarize is done" in daemon.log(), 120)
        eventually(lambda: set(asked) <= set(queries("CRASHED")))
        assert server.get(f"/flow_runs/{anothers}")["state_type"] == "RUNNING"
        assert ", ok\n" in daemon.run("schedule", "list", env={"AGENTX_AGENT_ID": "ops"}).stdout

    assert [run["state_name"] for run in runs_of(server, workspace)] == ["Crashed", "Completed"]
    (subflow,) = server.filter("flow_runs", flow_runs={"parent_flow_run_id": {"any_": [killed]}})
    assert (subflow["name"], subflow["state_name"]) == ("summarize all", "Crashed")
    assert summaries_in(workspace) == ["About Backups."] and "Traceback" not in daemon.log()


def test_a_schedule_fires_and_writes_summaries_with_the_last_good_settings(server, every_minute):
    workspace, _ = every_minute

    def fired():
        # On a busy machine, another minute's run may be skipped beside it.
        return "Completed" in {
            run["state_name"] for run in runs_of(server, workspace) if run["auto_scheduled"]
        }

    eventually(fired, 200)
    assert summaries_in(workspace) == ["Backups are kept for 35 days."]
    assert not (workspace.root / "executed").exists()
