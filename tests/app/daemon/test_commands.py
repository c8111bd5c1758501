"""A command gives the same with the daemon as without."""

import asyncio
import json
import os
import shutil
import subprocess
import sys

import pytest

from agentx_app.client import DaemonUnavailable, find_daemon
from agentx_core.errors import UsageError
from agentx_core.workspace import open_workspace
from agentx_models.answers import Question
from agentx_models.pages import Viewer
from tests.support.asking import ask, live, script
from tests.support.daemon import AGENTX
from tests.support.fake_gitlab import FakeGitLab
from tests.support.fixed_answers import mask_answer_ids
from tests.support.loopback import LoopbackServer
from tests.support.model_server import ModelServer, hang
from tests.support.prefect_server import eventually

BILLING = "What does Harbor Billing do?"
CEILING = "What is the Cloudmere price ceiling?"


def served(daemon):
    status = daemon.status()
    return status["recorded"] + status["unrecorded"]


def query(daemon, *arguments, by_daemon=True, **options):
    before = served(daemon)
    result = daemon.run("wiki", "query", *arguments, **options)
    assert served(daemon) - before == by_daemon, result.stderr
    return result


def content(answer):
    return {**answer, "id": None, "trace": None, "flowRunId": None}


def test_the_answer_is_the_one_given_in_process_live_reads_included(daemon):
    asked = "Is the export fix !57 deployed, and is #9 open?"
    with FakeGitLab("harbor/billing") as host:
        host.merge_request(57, "Page the export", "merged")
        host.deploy("staging")
        daemon.configure(live(host, enabled=True))
        through = json.loads(query(daemon, asked, "--json").stdout)
        alone = ask(open_workspace(daemon.root), asked).to_json()
    assert through["live"] and through["liveFailed"] and through["citations"]
    assert content(through) == content(alone)


def test_the_text_the_warnings_and_the_exit_status_are_the_same(daemon, tmp_path):
    copy = shutil.copytree(daemon.root, tmp_path / "copy", ignore=shutil.ignore_patterns("prefect", "cache"))
    arguments = BILLING, "--agent", "nobody"
    through, alone = query(daemon, *arguments), query(daemon, *arguments, cwd=copy, by_daemon=False)
    assert "not in agentx.json" in through.stderr and "Citations" in through.stdout
    assert (through.stdout, through.returncode) == (alone.stdout, 0)
    assert mask_answer_ids(through.stderr) == mask_answer_ids(alone.stderr)


def test_the_command_loads_nothing_heavy(daemon):
    command = [sys.executable, "-X", "importtime", "-m", "agentx_app", "wiki", "query", BILLING]
    result = subprocess.run(command, cwd=daemon.root, env=daemon.env, capture_output=True, text=True)
    loaded = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "Citations" in result.stdout and "agentx_app.client" in loaded
    assert not loaded & {"prefect", "httpx", "tantivy", "anthropic", "fastapi", "markdown_it"}


def test_an_agents_process_keeps_its_own_rights(daemon):
    as_support = {"AGENTX_AGENT_ID": "support-agent"}
    assert "4,800" in query(daemon, CEILING, "--agent", "support-agent", "--private").stdout
    assert "4,800" not in query(daemon, CEILING, "--agent", "ops-agent", env=as_support).stdout
    for wider in (["--private"], ["--dir", ".agentx/agent-memory"]):
        assert query(daemon, CEILING, *wider, env=as_support, by_daemon=False).returncode == 2


def test_dir_is_relative_to_the_command_and_a_new_corpus_counts_at_once(daemon, tmp_path):
    for folder, text in ((tmp_path / "café %41", "Fridays"), (tmp_path / "other", "Mondays")):
        folder.mkdir()
        (folder / "rota.md").write_text(f"# Rota\n\nThe rota changes on {text}.\n")
    asked = "When does the rota change?", "--cwd", daemon.root
    assert "Fridays" in query(daemon, *asked, "--dir", "café %41", cwd=tmp_path).stdout
    daemon.configure({"wiki": {"corpora": {"other": str(tmp_path / "other")}}})
    assert "Mondays" in query(daemon, *asked, "--corpus", "other").stdout


def test_a_deleted_cache_is_built_again(daemon):
    daemon.ask(BILLING)
    shutil.rmtree(daemon.root / ".agentx" / "cache")
    page = daemon.root / ".agentx" / "wiki" / "kiln.md"
    page.write_text('---\ntitle: "Kiln"\n---\n\nThe kiln is fired on Sundays.')
    answer = daemon.ask("When is the kiln fired?").json()
    page.unlink()
    assert "Sundays" in answer["answer"]


def test_a_shell_with_another_key_answers_by_itself(daemon):
    with ModelServer(script()) as model:
        answer = json.loads(query(daemon, BILLING, "--json", env=model.env(), by_daemon=False).stdout)
        assert "its queries do not use it" in daemon.run("daemon", "status", env=model.env()).stderr
    assert answer["trace"]["calls"] and model.requests


def test_broken_settings_fail_the_command_while_the_daemon_keeps_the_last_good_ones(daemon):
    good = (daemon.root / "agentx.json").read_text()
    for bad in (good[:-20], '{"wiki": {"query": {"maxPages": 0}}}'):
        (daemon.root / "agentx.json").write_text(bad)
        refused = daemon.request("POST", "/reload")
        assert (refused.status_code, "last good settings" in refused.json()["error"]) == (422, True)
        assert daemon.ask(BILLING).json()["citations"]
    failed, status = query(daemon, BILLING, by_daemon=False), daemon.run("daemon", "status")
    assert (failed.returncode, "maxPages" in failed.stderr) == (1, True)
    assert "is running" in status.stdout and "maxPages" in status.stderr and "maxPages" in daemon.log()
    (daemon.root / "agentx.json").write_text(good)
    assert daemon.status()["warnings"] == []


def test_a_broken_env_file_does_not_lock_the_operator_out(daemon):
    (daemon.root / ".env").write_bytes("A=1".encode("utf-16-le"))
    status = daemon.run("daemon", "status")
    assert "is running" in status.stdout and "Save it as UTF-8" in status.stderr
    assert daemon.run("daemon", "logs", env={"AGENTX_AGENT_ID": "a"}).returncode == 2


def test_a_job_run_by_hand_is_recorded_and_the_password_passes_no_proxy(daemon):
    with LoopbackServer() as proxy:
        proxy.fail(status=502)
        ran = daemon.run("schedule", "run", "wiki-summarize", env={"HTTP_PROXY": proxy.url})
    assert (ran.returncode, proxy.requests) == (0, [])
    # A busy machine may take too long for that, and the command then says so.
    assert "not recorded" in ran.stderr or daemon.prefect("GET", "/flows/name/nightly").is_success


def test_an_edit_is_applied_with_no_request_and_a_new_bind_asks_for_a_restart(daemon):
    def deployments():
        return daemon.prefect("POST", "/deployments/filter").json()

    daemon.configure({"node": {"bind": "127.0.0.1:0"}, "wiki": {"summaries": {"schedule": "0 3 29 2 *"}}})
    assert eventually(deployments)[0]["schedules"][0]["schedule"]["cron"] == "0 3 29 2 *"
    assert daemon.request("POST", "/reload").json() == {
        "changed": False,
        "warnings": ["Restart the daemon to apply the change in node.bind."],
    }


def test_watch_and_logs_follow_a_query(daemon):
    def follow(*arguments):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
        return subprocess.Popen([AGENTX, "daemon", *arguments], cwd=daemon.root, env=daemon.env, **pipes)

    for arguments in (["watch"], ["logs", "-f", "-n", "0"]):
        with follow(*arguments) as process:
            os.set_blocking(process.stdout.fileno(), False)
            try:
                eventually(
                    lambda process=process: (
                        daemon.ask(BILLING, daemon.ops)
                        and b"Question from ops-agent: " in (process.stdout.buffer.read() or b"")
                    )
                )
            finally:
                process.terminate()


@pytest.mark.anyio
async def test_the_async_client_reports_progress_and_can_be_cancelled(daemon, model):
    model.queue(hang())
    steps = asyncio.Queue()
    client = find_daemon(open_workspace(daemon.root))
    asking = asyncio.create_task(
        client.query(Question(question=BILLING), Viewer(), progress=steps.put_nowait)
    )
    assert [await steps.get(), await steps.get()] == ["Searching the pages", "Picking pages"]
    asking.cancel()
    await asyncio.wait([asking])
    eventually(lambda: daemon.status()["activeQueries"] == 0, 10)


def test_a_frozen_daemon_is_given_up_on(daemon, monkeypatch):
    monkeypatch.setattr("agentx_app.client._SILENCE_SECONDS", 0.2)
    daemon.process.suspend()
    try:
        with pytest.raises(DaemonUnavailable, match="does not answer"):
            find_daemon(open_workspace(daemon.root)).ask(Question(question=BILLING), Viewer())
    finally:
        daemon.process.resume()


def test_only_a_person_gets_the_way_to_prefect_and_another_version_gets_no_client(daemon, monkeypatch):
    assert find_daemon(open_workspace(daemon.root)).prefect_env()["PREFECT_API_URL"] == daemon.prefect_api_url
    monkeypatch.setenv("AGENTX_AGENT_ID", "ops-agent")
    with pytest.raises(UsageError, match="for people"):
        find_daemon(open_workspace(daemon.root)).prefect_env()
    monkeypatch.setattr("agentx_app.client.__version__", "99.0")
    assert find_daemon(open_workspace(daemon.root)) is None


def test_a_second_start_is_refused(daemon):
    for flags in ([], ["--detach"]):
        result = daemon.run("daemon", "start", *flags)
        assert (result.returncode, f"pid {daemon.process.pid}" in result.stderr) == (1, True)
    assert daemon.ask(BILLING).is_success
