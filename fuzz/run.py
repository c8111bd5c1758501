"""Run targets under atheris, one after another. A finding is saved, and the run goes on."""

import argparse
import hashlib
import importlib
import os
import signal
import subprocess
import sys
import tempfile
import traceback
from pathlib import Path
from random import Random

from fuzz.mutating import mutated, pumped
from fuzz.targets import ROOT, TARGETS, Harness

PACKAGES = ("agentx_app", "agentx_core", "agentx_models")
SLOW_SECONDS = 3
PUMPED_BYTES = 30_000
PUMP_EVERY = 50


class TooSlow(BaseException):
    """Not an `Exception`, so that no handler in the product takes it."""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", help=f"Of {', '.join(TARGETS)}. By default, all.")
    parser.add_argument("--seconds", type=int, default=45, help="For each target.")
    parser.add_argument("--out", type=Path, default=Path(tempfile.gettempdir(), "agentx-fuzz"))
    parser.add_argument("--replay", action="store_true", help="Only try the saved findings again.")
    parser.add_argument("--worker", type=Path, help=argparse.SUPPRESS)
    given = parser.parse_args()
    if given.worker:
        _work(given.targets[0], given.out.resolve() / given.targets[0], given.worker, given)
        return
    failed = False
    for name in given.targets or TARGETS:
        with tempfile.TemporaryDirectory() as scratch:
            command = [sys.executable, "-m", "fuzz.run", name, "--worker", scratch, "--out", given.out]
            command += ["--seconds", str(given.seconds), *["--replay"] * given.replay]
            # None of the caller's keys, settings or transcripts are within reach.
            variables = {"HOME": scratch, "PATH": os.environ["PATH"]}
            done = subprocess.run(command, cwd=ROOT, env=variables, stderr=subprocess.PIPE, check=False)
        log = done.stderr.decode(errors="replace")
        findings = list((given.out / name).glob("*.input"))
        runs = log.partition("number_of_executed_units:")[2].split()[:1] or ["no"]
        print(f"{name}: {runs[0]} mutants, {len(findings)} findings", flush=True)
        if done.returncode:
            print(log[-2000:])
        failed |= bool(findings or done.returncode)
    sys.exit(failed)


def _work(name: str, out: Path, scratch: Path, given: argparse.Namespace) -> None:
    signal.signal(signal.SIGPROF, _too_slow)
    (out / "corpus").mkdir(parents=True, exist_ok=True)
    if given.replay:
        harness = _set_up(name, scratch)
        for file in out.glob("*.input"):
            data = file.read_bytes()
            file.unlink()
            _try(harness, data, out)
        return
    import atheris

    # atheris takes whole packages, and instrumenting all of ours would take longer than the run.
    guiding = {file for pattern in TARGETS[name][1:] for file in ROOT.glob(f"{pattern}.py")}
    others = (file for package in PACKAGES for file in (ROOT / package).rglob("*.py") if file not in guiding)
    left_out = [".".join(file.relative_to(ROOT).with_suffix("").parts) for file in others]
    # It stays open, since the product imports much only when it is needed.
    with atheris.instrument_imports(PACKAGES, left_out, enable_loader_override=False):
        harness, random = _set_up(name, scratch), Random()
        seeds = [label.encode() + b"\n" + data for label, data in harness.seeds]
        for seed in seeds:
            (out / "corpus" / hashlib.sha1(seed).hexdigest()).write_bytes(seed)

        def mutate(labelled: bytes, most: int, _: int) -> bytes:
            # Most mutants of a refused input are refused too, so it often starts from a seed again.
            start = labelled if b"\n" in labelled and random.random() < 0.3 else random.choice(seeds)
            label, _, data = start.partition(b"\n")
            data = mutated(data, random) if random.random() < 0.85 else atheris.Mutate(data or b" ", most)
            return (label + b"\n" + data)[:most]

        def one(labelled: bytes) -> None:
            label, newline, data = labelled.partition(b"\n")
            _try(harness, labelled, out)
            if random.randrange(PUMP_EVERY) == 0:
                _try(harness, label + newline + pumped(data, random, PUMPED_BYTES), out)

        flags = [f"-max_total_time={given.seconds}", "-max_len=32768", "-print_final_stats=1"]
        flags += ["-mutate_depth=1", f"-artifact_prefix={out}/"]
        atheris.Setup([name, str(out / "corpus"), *flags], one, custom_mutator=mutate)
        atheris.Fuzz()


def _set_up(name: str, scratch: Path) -> Harness:
    module, function = TARGETS[name][0].split(".")
    harness: Harness = getattr(importlib.import_module(f"fuzz.{module}"), function)(scratch)
    # A seed that is refused would make the run an empty one. This also gets the imports done.
    for label, data in dict(harness.seeds).items():
        harness.check(label, data)
    return harness


def _try(harness: Harness, labelled: bytes, out: Path) -> None:
    from agentx_core.errors import AgentxError

    label, newline, data = labelled.partition(b"\n")
    if not newline:
        return
    try:
        try:
            signal.setitimer(signal.ITIMER_PROF, SLOW_SECONDS)
            harness.check(label.decode(), data)
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
    except AgentxError:
        pass
    except (Exception, TooSlow) as error:
        frames = traceback.extract_tb(error.__traceback__)
        ours = [each for each in frames if Path(each.filename).is_relative_to(ROOT)]
        last = [each for each in ours if "site-packages" not in each.filename and each.name != "_too_slow"][
            -1
        ]
        file = out / f"{type(error).__name__}-{Path(last.filename).stem}-{last.lineno}.input"
        if not file.exists():
            print(f"  {file}: {str(error)[:150]!a}", flush=True)
        if not file.exists() or file.stat().st_size > len(labelled):
            file.write_bytes(labelled)
            told = "".join(traceback.format_exception(error, limit=-30))
            file.with_suffix(".txt").write_text(told, errors="backslashreplace")


def _too_slow(*_: object) -> None:
    raise TooSlow(f"over {SLOW_SECONDS} CPU seconds")


if __name__ == "__main__":
    main()
