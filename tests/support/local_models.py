"""The default local models, installed once for every test and every process that a test starts."""

import os
import subprocess
import sys
from pathlib import Path

MODELS_DIRECTORY = Path(__file__).parents[2] / ".tools" / "models"
MODEL_VARIABLES = {"AGENTX_MODELS_DIR": str(MODELS_DIRECTORY), "HF_HUB_OFFLINE": "1"}

_INSTALL_SCRIPT = """
from agentx_core.inference.registry import install_missing_models, resolve_models
from agentx_core.workspace import open_workspace

install_missing_models(resolve_models(open_workspace()), lambda *progress: None, print, wait=True)
"""


def install_default_models():
    """Download in a child process, since the hub's client reads its variables once, at import."""
    variables = {**os.environ, "AGENTX_MODELS_DIR": str(MODELS_DIRECTORY)}
    subprocess.run(
        [sys.executable, "-c", _INSTALL_SCRIPT], env=variables, cwd=Path(__file__).parents[2], check=True
    )
    os.environ.update(MODEL_VARIABLES)
