"""Every nightly flow and everyday write at once, under `kill -9` and in bad conditions. A fault gives exit 1.

python -m benchmarks.everything_at_once [--seconds 60] [--seed 0] [--only PHASE] [--keep FOLDER]

The seed fixes the work and the kills that are planned; the system decides how they interleave. After the
kills the folder is damaged on purpose, in one way after another, and any that the checks miss is a fault.

Run it on an idle machine and without `nice`: the commands give way to the daemon by lowering their priority.
"""

import argparse
import importlib
import os
import pkgutil
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from benchmarks.at_once_adverse import CONDITIONS, faults_under
from benchmarks.at_once_checks import faults_in, missed_damage
from benchmarks.at_once_daemon import KilledDaemon
from benchmarks.at_once_running import Commands
from benchmarks.at_once_work import every_lane, finishing, harbor_in

_REPAIRS = 12


def main() -> None:
    phases = ["kills", *CONDITIONS]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=60, help="The least time under kills.")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", choices=phases, action="append")
    parser.add_argument("--keep", type=Path, help="Work in this new folder, and leave it.")
    options = parser.parse_args()
    for name in list(os.environ):
        if name.startswith(("AGENTX_", "PREFECT_", "XDG_", "ANTHROPIC_")) or name.upper().endswith("_PROXY"):
            del os.environ[name]
    faults, started = [], time.monotonic()
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(options.keep or temporary).resolve()
        (folder / "tmp").mkdir(parents=True)
        os.environ["HOME"] = str(folder / "home")
        os.environ["TMPDIR"] = tempfile.tempdir = str(folder / "tmp")
        _load_imports(folder)
        for phase in options.only or phases:
            print(f"\n{phase} (at {time.monotonic() - started:.0f} s)")
            if phase == "kills":
                found = _faults_under_kills(folder / phase, options.seconds, options.seed)
            else:
                found = faults_under(phase, folder / phase)
            faults += [f"{phase}: {fault}" for fault in found]
    print("", *faults, f"{len(faults)} faults in {time.monotonic() - started:.0f} s", sep="\n")
    sys.exit(bool(faults))


def _faults_under_kills(folder: Path, seconds: float, seed: int) -> list[str]:
    with harbor_in(folder, folder / "outside", _REPAIRS) as harbor:
        root, written = harbor.root, harbor.written
        commands = Commands(root, folder / "logs", seed)
        with KilledDaemon(root, folder / "daemon.log", seed) as daemon:
            commands.run(every_lane(harbor, seed), kills=True, goes_on=daemon.killing(seconds))
            print(commands.summary())
            daemon.run_every_job()
        print(daemon.summary())
        faults = daemon.faults + faults_in(root, written, finished=False)
        commands.run([finishing(harbor)])
    print(written.summary())
    faults += commands.faults + faults_in(root, written, finished=True)
    return faults or missed_damage(root, written)


def _load_imports(root: Path) -> None:
    from agentx_app.entry import load_flows
    from agentx_core.workspace import open_workspace

    load_flows(open_workspace(root))
    for library in ("anyio._backends._asyncio", "filelock", "httpcore", "markdown_it", "tantivy", "yaml"):
        importlib.import_module(library)
    for package in ("agentx_core", "agentx_app.cli", "flows"):
        for module in pkgutil.walk_packages(importlib.import_module(package).__path__, f"{package}."):
            with suppress(ImportError):
                importlib.import_module(module.name)


if __name__ == "__main__":
    main()
