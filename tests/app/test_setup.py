import json
import os
import pty
import shlex
import subprocess
import sys

import pytest

from tests.support.fake_github import FakeGitHub
from tests.support.model_server import KEY, ModelServer, http_error

SOURCE = {"type": "gitlab", "url": "https://gitlab.example.test", "repos": ["harbor/billing"]}


@pytest.fixture
def repository(tmp_path):
    """`init` reads the remote's address from git and asks no host."""
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs" / "a.md").write_text("# A\n")
    remote = "https://ci:made-up-pw9@gitlab.example.test/harbor/billing.git"
    for command in (["init", "-q"], ["remote", "add", "origin", remote]):
        subprocess.run(["git", *command], cwd=tmp_path, check=True)
    return tmp_path


def settings(folder):
    return json.loads((folder / "agentx.json").read_text())["wiki"]


def test_init_with_yes_takes_the_remote_and_never_runs_twice(cli, repository):
    result = cli("init", "--yes", "--no-schedule")
    assert settings(repository) == {"dir": "docs", "query": {"live": {"sources": [SOURCE]}}}
    assert "1 page in docs" in result.stdout and "agentx doctor" in result.stdout
    assert "made-up" not in result.stdout + result.stderr

    again = cli("init", "--dir", ".")
    assert again.returncode == 1 and "exists already" in again.stderr
    assert settings(repository)["dir"] == "docs"


def test_init_without_a_terminal_leaves_the_remote_to_a_command_that_works(cli, repository):
    offer = next(line for line in cli("init").stdout.splitlines() if "git remote" in line)
    assert settings(repository) == {"dir": "docs"}
    cli(*shlex.split(offer.partition(": agentx ")[2]))
    assert settings(repository)["query"]["live"]["sources"] == [SOURCE]


def test_init_fills_in_a_remote_of_unknown_type_and_does_not_list_it(cli, repository):
    remote = "https://ann:made-up@git.example.com/acme/shop.git"
    subprocess.run(["git", "remote", "set-url", "origin", remote], cwd=repository, check=True)

    printed = cli("init", "--yes", "--no-schedule", cwd=repository).stdout
    assert settings(repository) == {"dir": "docs"} and "made-up" not in printed

    offer = next(line for line in printed.splitlines() if "git remote" in line)
    cli(*shlex.split(offer.partition(": agentx ")[2]), cwd=repository)
    entry = {"type": "gitlab", "url": "https://git.example.com", "repos": ["acme/shop"]}
    assert settings(repository)["query"]["live"]["sources"] == [entry]


@pytest.mark.parametrize(
    ("typed", "folder", "live"), [("\n\n\n", "docs", True), ("missing\n.\nn\nn\n", ".", False)]
)
def test_init_asks_on_a_terminal(repository, typed, folder, live):
    ours, theirs = pty.openpty()
    os.write(ours, typed.encode())
    command = [sys.executable, "-m", "agentx_app", "init"]
    subprocess.run(
        command, cwd=repository, stdin=theirs, stdout=theirs, stderr=theirs, timeout=60, check=True
    )
    os.close(theirs)
    os.close(ours)
    assert (settings(repository)["dir"], "query" in settings(repository)) == (folder, live)
    assert ("summaries" in settings(repository)) == live


def test_an_empty_folder_is_healthy_after_init(agentx):
    assert json.loads(agentx("init", "--json").stdout)["config"] == {"wiki": {"dir": "docs"}}
    result = agentx("doctor")
    assert result.returncode == 0
    assert "! Pages: no page" in result.stdout and "ANTHROPIC_API_KEY" in result.stdout


def test_doctor_tries_everything_and_one_failure_hides_nothing(cli, make_workspace):
    with ModelServer() as model, FakeGitHub() as host:
        config = {"llm": model.config(), "wiki": {"query": {"live": {"sources": [host.source()]}}}}
        root = make_workspace({"a.md": "# A\n", "b.md": b"\0\1\2"}, config, model.env()).root
        healthy = cli("doctor", "--json", cwd=root)
        model.queue(http_error(401, "Bad key"))
        (root / "docs").rename(root / "moved")
        broken = cli("doctor", cwd=root)

    found = [(check["name"], check["status"]) for check in json.loads(healthy.stdout)["checks"]]
    assert found[:4] == [("Config", "ok"), ("Pages", "ok"), ("Pages", "warning"), ("Model", "ok")]
    assert (healthy.returncode, found[-1]) == (0, (host.repo, "ok"))
    assert broken.returncode == 1 and KEY not in broken.stdout
    for words in ("✗ Pages: wiki.dir", "✗ Model:", "Check ANTHROPIC_API_KEY.", f"✓ {host.repo}"):
        assert words in broken.stdout


def test_doctor_reports_a_wrong_config_as_a_failed_check(cli, tmp_path):
    (tmp_path / "agentx.json").write_text("{,}")
    result = cli("doctor", "--json")
    (check,) = json.loads(result.stdout)["checks"]
    assert (result.returncode, check["status"]) == (1, "failed") and "line 1" in check["detail"]


def test_init_schedules_verify_only_with_a_source_to_check_against(cli, repository):
    printed = cli("init", "--yes", "--no-live").stdout
    assert "verify" not in settings(repository) and "absorb" in settings(repository)
    assert "once one is listed: agentx config set wiki.verify.schedule" in printed

    (repository / "agentx.json").unlink()
    assert "once one is listed" not in cli("init", "--yes").stdout
    assert settings(repository)["verify"]["schedule"] == "0 23 * * *"
