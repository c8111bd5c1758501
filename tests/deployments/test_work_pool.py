"""`prefect deploy --all`, and two process workers that share the folder."""

import os
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import yaml

from agentx_core.processes import Child
from agentx_core.schedules.jobs import JOBS
from deployments.prefect_file import general
from tests.support.nightly import (
    AGENTS,
    lines_for,
    make_folder,
    plant_traps,
    run_now,
    runs_of,
    statuses,
    summaries_in,
    titles_asked,
)
from tests.support.prefect_server import eventually

PREFECT = str(Path(sys.executable).with_name("prefect"))
PREFECT_YAML = Path(__file__).parents[2] / "prefect.yaml"


def test_the_repositorys_file_covers_every_job():
    assert PREFECT_YAML.read_text() == general(), "Run: python -m deployments.prefect_file > prefect.yaml"
    deployed = [each["parameters"]["job"] for each in yaml.safe_load(general())["deployments"]]
    assert deployed == [job.name for job in JOBS]


def test_two_workers_summarise_each_page_once(agentx, server, model, tmp_path):
    workspace = make_folder(tmp_path / "harbor", model, agents=AGENTS[:2])
    root, mark = workspace.root, plant_traps(workspace.root)
    env = {
        **os.environ,
        "PREFECT_API_URL": server.url,
        "PREFECT_WORKER_QUERY_SECONDS": "1",
        "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
        "DO_NOT_TRACK": "1",
    }

    def prefect(*arguments):
        done = subprocess.run([PREFECT, *arguments], cwd=root, env=env, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr

    def once_both_agents_are_at_work(request):
        eventually(lambda: len(model.requests) >= 2, 50)
        return lines_for(request)

    model.script = once_both_agents_are_at_work
    assert agentx("schedule", "export", "--pool", "night", cwd=root).returncode == 0
    prefect("work-pool", "create", "night", "--type", "process")
    with ExitStack() as workers:
        for name in ("one", "two"):
            command = [PREFECT, "worker", "start", "--pool", "night", "--name", name, "--limit", "1"]
            log = workers.enter_context(open(tmp_path / f"{name}.log", "w"))
            workers.callback(Child(command, env=env, cwd=root, output=log).stop, 0)
        prefect("deploy", "--all")
        run_now(server, workspace)

        def ended():
            runs = {run["name"]: run["state_name"] for run in runs_of(server, workspace) if run["end_time"]}
            return len(runs) == 4 and runs

        runs = eventually(ended, 180)

    parts = ("shared", "ops", "sales")
    assert runs == {
        "wiki-summarize": "Split",
        **{f"wiki-summarize for {each}": "Completed" for each in parts},
    }
    titles = [f"Plum-otter {agent} {number}" for agent in AGENTS[:2] for number in (1, 2)]
    assert titles_asked(model) == titles
    assert summaries_in(workspace) == [f"About {title}." for title in titles]
    assert statuses(workspace) == dict.fromkeys(parts, "ok")
    assert all("submitting flow run" in (tmp_path / f"{name}.log").read_text() for name in ("one", "two"))
    assert not mark.exists()
    assert b"plum-otter" not in server.everything_stored().lower()
