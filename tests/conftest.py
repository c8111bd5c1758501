import io
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from mcp.client.stdio import DEFAULT_INHERITED_ENV_VARS

from agentx_core.workspace import open_workspace
from tests.support.local_models import MODEL_VARIABLES, install_default_models

DATA = Path(__file__).parent / "data"
# No test may reach a real model, tracker or Prefect server through the developer's own settings.
OUTSIDE = ("AGENTX_", "ANTHROPIC_", "OPENAI_", "GITHUB_", "GH_", "GITLAB_", "PREFECT_", "XDG_", "HF_")
PROXIES = ("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY")
# These wait on servers. Taken last, they would leave the other workers with nothing to do.
SLOW_FIRST = ("tests/deployments/", "tests/flows/", "tests/app/")


def pytest_sessionstart():
    install_default_models()
    # The MCP client starts its server with only these variables, and that server must not download.
    DEFAULT_INHERITED_ENV_VARS.extend(MODEL_VARIABLES)


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: [not item.nodeid.startswith(folder) for folder in SLOW_FIRST])


@pytest.fixture(autouse=True)
def isolated_home(tmp_path_factory, monkeypatch):
    home = tmp_path_factory.mktemp("home")
    for name in list(os.environ):
        if name.startswith(OUTSIDE) or name.upper() in PROXIES:
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(home))
    for name, value in MODEL_VARIABLES.items():
        monkeypatch.setenv(name, value)
    # On a busy machine, a healthy Prefect server can take longer than a user would wait.
    monkeypatch.setenv("AGENTX_PREFECT_WAIT_MS", "30000")
    return home


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
def agentx_folder(tmp_path):
    """A copy of the sample AgentX folder."""
    return Path(shutil.copytree(DATA / "agentx-folder", tmp_path / "harbor"))


@pytest.fixture
def make_workspace(tmp_path):
    """Write `pages` (path to text or bytes) under docs/ and an agentx.json that points there."""

    def make(pages=None, config=None, env=None):
        root = tmp_path / "project"
        (root / "docs").mkdir(parents=True, exist_ok=True)
        for path, content in (pages or {}).items():
            file = root / "docs" / path
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content.encode() if isinstance(content, str) else content)
        config = config or {}
        settings = {**config, "wiki": {"dir": "docs", **config.get("wiki", {})}}
        (root / "agentx.json").write_text(json.dumps(settings))
        if env:
            (root / ".env").write_text("".join(f"{name}={value}\n" for name, value in env.items()))
        return open_workspace(root)

    return make


@pytest.fixture
def agentx(tmp_path):
    """Run the installed command as a user would."""

    def run(*arguments, cwd=tmp_path, env=None, input=""):
        command = [str(Path(sys.executable).with_name("agentx")), *map(str, arguments)]
        variables = {**os.environ, **(env or {})}
        result = subprocess.run(
            command, cwd=cwd, env=variables, input=input, capture_output=True, text=True, timeout=180
        )
        assert "Traceback" not in result.stderr and "a fault of its own" not in result.stderr, result.stderr
        return result

    return run


@pytest.fixture
def cli(monkeypatch, capsys, tmp_path):
    """Like `agentx`, but in this process: for the many cases that start no flow."""
    from agentx_app.cli import main

    def run(*arguments, cwd=tmp_path, env=None, input=""):
        with monkeypatch.context() as patch, pytest.raises(SystemExit) as ended:
            patch.chdir(cwd)
            patch.setattr(sys, "argv", ["agentx", *map(str, arguments)])
            patch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(input.encode())))
            for name, value in {"AGENTX_TRACEBACK": "1", **(env or {})}.items():
                patch.setenv(name, value)
            main()
        return subprocess.CompletedProcess(arguments, ended.value.code or 0, *capsys.readouterr())

    return run
