"""Daemons beside the shared one. They have no Prefect server, so they start quickly."""

import json
import shutil
import signal
import socket
import subprocess

import psutil
import pytest

from agentx_models import __version__
from tests.support.daemon import AGENTX, Daemon, is_gone
from tests.support.prefect_server import eventually, free_port

ROTA = "When does the rota change?"


@pytest.fixture
def root(make_workspace):
    return make_workspace({"rota.md": "# Rota\n\nThe rota changes on Mondays.\n"}).root


def test_two_daemons_read_each_others_version(daemon, root):
    other = Daemon(root, prefect=False, bind=False, env={"AGENTX_AUTO_RELOAD": "false"})
    taken = daemon.url.removeprefix("http://")
    other.configure({"node": {"name": "Dock", "bind": taken}})
    with other:
        status = other.status()
        assert other.url != daemon.url and f"node.bind ({taken}) is taken" in status["warnings"][0]
        assert status["prefect"] == "down" and "PREFECT_API_URL" in status["warnings"][1]
        assert other.get("/api/pages", daemon.operator_token).status_code == 401

        source = {"enabled": True, "sources": [{"type": "agentx"}]}
        daemon.configure({"mesh": {"peers": [{"url": other.url}]}, "wiki": {"query": {"live": source}}})
        (fleet,) = daemon.ask("Which version does each machine in the fleet run?").json()["live"]
        assert "Harbor office" in fleet["line"] and "Dock" in fleet["line"], fleet
        assert __version__ in fleet["line"]

        # Without AGENTX_AUTO_RELOAD, an edit waits for POST /reload, and commands do without the daemon.
        other.configure({"node": {"name": "Pier"}})
        assert "Mondays" in other.run("wiki", "query", ROTA).stdout
        assert (other.get("/health").json()["node"]["name"], other.status()["unrecorded"]) == ("Dock", 0)
        assert other.request("POST", "/reload").json()["changed"]
        assert other.get("/health").json()["node"]["name"] == "Pier"
        assert "[http]" not in other.log()

        shutil.rmtree(root / ".agentx")
        eventually(lambda: is_gone(other.process), 20)
        assert not other.folder.exists()


def test_in_the_foreground_it_prints_its_addresses_and_ends_on_ctrl_c(root):
    for name in ("tasks.py", "flows.py", "prefect.py"):
        (root / name).write_text("raise SystemExit('The user's file was run.')\n")
    other, port = Daemon(root), free_port()
    other.configure({"wiki": {"daemon": {"bind": f"127.0.0.1:{port}"}}})
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))
        outside = f"http://ann:made-up-pw9@127.0.0.1:{refusing.getsockname()[1]}/api"
        env = {**other.env, "PREFECT_API_URL": outside}
        with subprocess.Popen([AGENTX, "daemon", "start"], cwd=root, env=env, **pipes) as process:
            try:
                first = process.stdout.readline()
                process.send_signal(signal.SIGINT)
                printed, logged = process.stdout.read(), process.stderr.read()
                assert (process.wait(30), "is running" in first) == (0, True), logged
            finally:
                process.kill()
    assert f"http://127.0.0.1:{port}/mcp" in printed and "The daemon has stopped." in logged
    assert "made-up-pw9" not in printed + logged and "Traceback" not in logged


def test_a_restart_gives_a_new_process_with_the_same_token(root):
    with Daemon(root, prefect=False) as other:
        token, result = other.operator_token, other.run("daemon", "restart", env=other._own_env)
        assert result.returncode == 0 and is_gone(other.process)
        other.process = psutil.Process(other.get("/api/status", token).json()["pid"])


def test_a_bind_that_is_no_address_is_explained(root):
    other = Daemon(root, bind=False)
    other.configure({"node": {"bind": "port 80"}})
    result = other.run("daemon", "start", "--detach")
    assert (result.returncode, 'node.bind is "port 80"' in result.stderr) == (1, True)
    status = json.loads(other.run("daemon", "status", "--json").stdout)
    assert [status[key] for key in ("running", "pid", "url", "prefectApiUrl")] == [False, None, None, None]
    assert other.run("daemon", "stop").stdout == "No daemon is running.\n"


@pytest.mark.parametrize(
    "command",
    [
        "daemon start",
        "daemon stop",
        "daemon restart",
        "daemon logs",
        "daemon watch",
        "token create --agent a",
        "token revoke x",
    ],
)
def test_agents_are_refused(root, command):
    result = Daemon(root).run(*command.split(), env={"AGENTX_AGENT_ID": "a"})
    assert (result.returncode, "is for people" in result.stderr) == (2, True)
    assert not (root / ".agentx" / "daemon").exists()
