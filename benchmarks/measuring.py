"""What the benchmarks share. It imports none of the product, which a timed process would find loaded."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).parent.parent
SAMPLE = ROOT / "tests" / "data" / "agentx-folder"
AGENTX = str(Path(sys.executable).with_name("agentx"))
IMPORT_PREFECT = [sys.executable, "-c", "from prefect import flow"]


def compile_product() -> None:
    """An installed package has its bytecode, so a timed start-up must have it too."""
    import compileall

    for package in ("agentx_app", "agentx_core", "agentx_models", "deployments", "flows", "tasks"):
        compileall.compile_dir(ROOT / package, quiet=1)


def seconds(work: Callable[[], object], clock: Callable[[], float] = time.perf_counter) -> float:
    started = clock()
    work()
    return clock() - started


def timed_process(
    command: str | list[str],
    folder: str | Path,
    *,
    env: dict[str, str] | None = None,
    stdin: str | None = None,
) -> tuple[float, str]:
    """Its seconds and its output. A string goes to the shell. A failure ends the benchmark."""
    started = time.perf_counter()
    result = subprocess.run(
        command,
        shell=isinstance(command, str),
        cwd=folder,
        env=env,
        input=stdin,
        capture_output=True,
        text=True,
    )
    if result.returncode:
        raise SystemExit(result.stderr)
    return time.perf_counter() - started, result.stdout


def process_seconds(command: list[str], folder: str | Path) -> float:
    return timed_process(command, folder)[0]


@contextmanager
def clean_home() -> Iterator[None]:
    """An empty home folder, and no variable that could lead to a real model, tracker or Prefect server.

    The local models are installed first, and stay available.
    """
    from unittest.mock import patch

    from tests.support.local_models import MODEL_VARIABLES, install_default_models

    install_default_models()
    kept = ("PATH", "LANG", "TMPDIR", "DO_NOT_TRACK")
    variables = {
        name: value
        for name, value in os.environ.items()
        if name in kept or (name.startswith("PREFECT_") and value == "false")
    }
    with (
        tempfile.TemporaryDirectory() as home,
        patch.dict(os.environ, variables | MODEL_VARIABLES, HOME=home, clear=True),
    ):
        yield


def table(head: list[str], rows: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (head, ["---"] * len(head), *rows)) + "\n"


def verdict(met: bool) -> str:
    return "met" if met else "MISSED"
