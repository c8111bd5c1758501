"""`agentx schedule`, and what `init` and `doctor` say of jobs. No daemon or Prefect server is up."""

import json
import shlex

import pytest
import yaml

from agentx_core.schedules.state import JobFile
from agentx_core.wiki.folder import own_wiki
from agentx_core.workspace import open_workspace
from tests.support.fake_peer import FakePeer, list_peers
from tests.support.loopback import LoopbackServer, Reply
from tests.support.model_server import ModelServer, http_error
from tests.support.nightly import JOB, Webhook, make_folder, plant_traps, reconfigure, record, summaries_in
from tests.support.tracing import write_lesson

AS_AGENT = {"AGENTX_AGENT_ID": "sales"}


def test_a_job_is_listed_paused_run_and_resumed(agentx, tmp_path):
    workspace = make_folder(tmp_path, schedule="30 23 * * *", timezone="Asia/Kolkata")
    mark = plant_traps(tmp_path)

    listed = agentx("schedule", "list")
    assert "23:30:00 IST" in listed.stdout and "none yet" in listed.stdout and "No daemon" in listed.stderr
    paused = json.loads(agentx("schedule", "pause", "wiki-summarize", "--json").stdout)
    assert (paused["state"], paused["nextRun"]) == ("paused", None) and "schedule pause" in paused["reason"]

    ran = agentx("schedule", "run", "wiki-summarize", env={"PYTHONPATH": str(tmp_path)})
    assert ran.returncode == 0 and "1 page, 1 due, 1 written" in ran.stdout
    assert summaries_in(workspace) == ["Backups are kept for 35 days."] and not mark.exists()

    resumed = json.loads(agentx("schedule", "resume", "wiki-summarize", "--json").stdout)
    assert (resumed["state"], resumed["lastRun"]["status"]) == ("active", "ok")
    assert resumed["nextRun"].endswith("T18:00:00Z")


def test_a_plain_folder_is_summarised_once_whatever_was_learned_beside_it(cli, make_workspace):
    workspace = make_workspace({"backups.md": "# Backups\n\nThey are kept for 35 days.\n"})
    write_lesson(own_wiki(workspace), "retry", "Retry", "Try once more.")

    ran = json.loads(cli("schedule", "run", "wiki-summarize", "--json", cwd=workspace.root).stdout)

    assert [(part["counts"]["pages"], part["counts"]["written"]) for part in ran["agents"]] == [(2, 2)]


def test_a_count_of_one_is_in_the_singular(cli, make_workspace):
    root = make_workspace().root
    with FakePeer() as peer:
        peer.entry("crane-1", "The crane is oiled on Mondays.")
        list_peers(root, peer)
        assert "1 peer, 1 entry\n" in cli("schedule", "run", "wiki-sync", cwd=root).stdout


def test_a_failed_run_is_reported_but_not_to_agents(agentx, tmp_path):
    with ModelServer(http_error(400, "No room for plum-otter")) as model, Webhook() as hook:
        workspace = make_folder(tmp_path, model, ["ops"], onError="notify, disable", notify=hook.url)
        ran = agentx("schedule", "run", "wiki-summarize", "--json")

    assert (ran.returncode, json.loads(ran.stdout)["status"]) == (1, "failed")
    assert len(model.requests) == len(hook.posts) == 1 and record(workspace).hold is None
    assert "No room for plum-otter" in agentx("schedule", "list").stdout
    (seen,) = json.loads(agentx("schedule", "list", "--json", env=AS_AGENT).stdout)
    assert [seen["lastRun"][key] for key in ("status", "counts", "failure", "details")] == [
        "failed",
        {},
        None,
        [],
    ]
    assert hook.SECRET not in ran.stdout + ran.stderr + agentx("config", "get").stdout


@pytest.mark.parametrize("action", ["run", "pause", "resume"])
def test_agents_are_refused(cli, tmp_path, action):
    make_folder(tmp_path)
    result = cli("schedule", action, "wiki-summarize", env=AS_AGENT)

    assert result.returncode == 2 and "is for people" in result.stderr
    assert not (tmp_path / ".agentx").exists()


def test_mistakes_get_the_next_step(agentx, tmp_path):
    workspace = make_folder(tmp_path, schedule=None)

    assert "The jobs are: wiki-summarize" in agentx("schedule", "run", "wiki-summarise").stderr
    assert "config set wiki.summaries.schedule" in agentx("schedule", "pause", "wiki-summarize").stderr
    assert "nothing to deploy" in agentx("schedule", "export").stderr
    with JobFile(workspace, JOB).claim([""]):
        busy = agentx("schedule", "run", "wiki-summarize")
    assert busy.returncode == 1 and "running already" in busy.stderr


def test_export_replaces_its_own_file_but_not_an_edited_one(cli, tmp_path):
    workspace, file = make_folder(tmp_path), tmp_path / "prefect.yaml"
    cli("schedule", "export")
    reconfigure(workspace, schedule="*/5 * * * *", timezone="Europe/Paris", notify="https://chat.example/x1")

    assert cli("schedule", "export", "--folder", "/mnt/our wiki: no.1").returncode == 0
    (deployment,) = yaml.safe_load(file.read_text())["deployments"]
    assert deployment["schedules"] == [{"cron": "*/5 * * * *", "timezone": "Europe/Paris"}]
    assert (
        deployment["parameters"]["folder"] == "/mnt/our wiki: no.1" and "chat.example" not in file.read_text()
    )

    file.write_text(edited := file.read_text().replace("name: agentx\n", "name: ours\n"))
    refused = cli("schedule", "export")
    assert refused.returncode == 1 and "--force" in refused.stderr and file.read_text() == edited


def test_init_offers_the_schedule_in_the_local_time_zone(agentx, tmp_path):
    for name in ("taken", "later"):
        (tmp_path / name).mkdir()
    agentx("init", "--yes", cwd=tmp_path / "taken", env={"TZ": "Europe/Paris"})
    offer = next(
        line for line in agentx("init", cwd=tmp_path / "later").stdout.splitlines() if "night:" in line
    )
    agentx(*shlex.split(offer.partition(": agentx ")[2]), cwd=tmp_path / "later")

    taken, later = (JOB.settings(open_workspace(tmp_path / name)) for name in ("taken", "later"))
    assert (taken.schedule, taken.timezone, later.schedule) == ("30 23 * * *", "Europe/Paris", "30 23 * * *")


class Neighbour(LoopbackServer):
    body = None

    def answer(self, request):
        return Reply(200, self.body)


def test_doctor_notices_agentx_and_the_job_that_both_would_run(cli, tmp_path):
    def said():
        checks = json.loads(cli("doctor", "--json").stdout)["checks"]
        return [each["detail"] for each in checks if "AgentX" in each["name"] + each["detail"]]

    path = make_folder(tmp_path).config_path
    with Neighbour() as neighbour:
        bind = neighbour.url.removeprefix("http://")
        crons = {
            "extra": {"command": "agentx wiki summarize --all"},
            "off": {"command": "agentx wiki summarize", "enabled": False},
        }
        theirs = {"node": {"id": "harbor-1", "name": "Harbor", "bind": bind}, "crons": crons}
        path.write_text(json.dumps(json.loads(path.read_text()) | theirs))

        neighbour.body = ["some", "other", "server"]
        assert said() == []
        neighbour.body = {"node": {"name": "Harbor"}, "version": "0.61.0", "commit": "abc1234"}
        running, both = said()
        assert running == f"version 0.61.0 is running at {bind}"
        assert "AgentX runs it too (wiki.summaries.schedule, crons.extra)" in both
        cli("schedule", "pause", "wiki-summarize")
        assert said() == [running]
