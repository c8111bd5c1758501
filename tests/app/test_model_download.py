"""Downloading local models through the commands, from a hub on loopback."""

import json
import socket
import subprocess
import sys

import pytest

from tests.support.fake_hub import MODEL_NAME, FakeHub
from tests.support.local_models import MODELS_DIRECTORY
from tests.support.searching import write_model

PAGES = {"cars.md": "# Parking\n\nEach automobile needs a permit.\n"}
QUERY = ("wiki", "query", "Does an automobile need a permit?", "--json")


@pytest.fixture
def hub(tmp_path):
    with FakeHub(write_model(tmp_path / "served")) as server:
        yield server


@pytest.fixture
def run(agentx, monkeypatch, make_workspace, hub, tmp_path):
    """Run a command where only the embedding model has to be downloaded."""
    root = make_workspace(PAGES, {"wiki": {"search": {"embeddings": {"model": MODEL_NAME}}}}).root
    (models := tmp_path / "models").mkdir()
    for directory in MODELS_DIRECTORY.glob("*"):
        if directory.name.startswith(("potion", "ms-marco")):
            (models / directory.name).symlink_to(directory)
    variables = {"AGENTX_MODELS_DIR": str(models), "HF_ENDPOINT": hub.url, "HF_HUB_OFFLINE": "0"}
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    return lambda *arguments, **env: agentx(*arguments, cwd=root, env=env)


def test_first_query_downloads_once_and_help_search_and_hooks_never_do(run, hub, isolated_home, tmp_path):
    event = json.dumps({"hook_event_name": "UserPromptSubmit", "session_id": "a", "prompt": "a car permit"})
    assert run("--help").returncode == run("wiki", "search", "permit").returncode == 0
    hook = subprocess.run(
        [sys.executable, "-m", "agentx_app.hook"], input=event, text=True, cwd=tmp_path / "project"
    )
    assert hook.returncode == 0
    assert hub.requests == []

    assert json.loads(run(*QUERY).stdout)["warnings"] == []
    assert ("GET", f"/{MODEL_NAME}/resolve/main/model.onnx") in hub.requests
    hub.requests.clear()
    assert json.loads(run(*QUERY).stdout)["warnings"] == [] and hub.requests == []
    assert not (isolated_home / ".cache" / "Microsoft").exists()


def test_unreachable_hub_gives_a_keyword_answer_and_is_not_retried_by_the_next_query(run, hub):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        answer = json.loads(run(*QUERY, HF_ENDPOINT=f"http://127.0.0.1:{closed.getsockname()[1]}").stdout)
    assert "needs a permit" in answer["answer"]
    assert answer["warnings"][0].startswith(f"Only keywords were used. The model {MODEL_NAME} cannot be")
    assert json.loads(run(*QUERY).stdout)["warnings"] == answer["warnings"] and hub.requests == []
    assert "1 new passage embedded" in run("wiki", "index").stdout


def test_damaged_download_and_damaged_installation_are_named_and_replaced(run, hub, tmp_path):
    hub.corrupts_weights = True
    assert "model.onnx does not match its checksum" in run("wiki", "index").stderr

    hub.corrupts_weights = False
    repaired = run("wiki", "index")
    assert "is damaged, so it is fetched again" in repaired.stderr and "1 new passage" in repaired.stdout

    (weights,) = tmp_path.glob("models/tiny-*/weights")
    original = weights.read_bytes()
    weights.write_bytes(original[:100])
    (warning,) = json.loads(run(*QUERY).stdout)["warnings"]
    assert f"The model {MODEL_NAME} is damaged" in warning and weights.read_bytes() == original
