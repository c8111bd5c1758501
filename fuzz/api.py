"""Run schemathesis, and odd values for the console, against a daemon on a copy of the sample folder."""

import argparse
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from fuzz.bodies import body_faults
from fuzz.console import console_faults
from fuzz.targets import DATA, ROOT
from tests.support.daemon import Daemon

PARTS = ("operator", "agent", "nobody", "bodies", "console")
OPEN_ROUTES = ("/health", "/mesh")
CHECKS = (
    *("not_a_server_error", "status_code_conformance", "content_type_conformance"),
    *("response_headers_conformance", "response_schema_conformance", "ignored_auth"),
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"Of {', '.join(PARTS)}. By default, all.")
    parser.add_argument("--examples", type=int, default=50, help="For each route.")
    given, failed = parser.parse_args(), False
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(shutil.copytree(DATA / "agentx-folder", Path(scratch, "folder")))
        (root / "agentx.json").write_text("{}")  # No source, peer, model or schedule.
        (root / "docs").mkdir()
        (root / "docs/refunds.md").write_text("# Refunds\n\nRefunds take five days.\n")
        with Daemon(root, prefect=False) as daemon:
            document = daemon.get("/openapi.json")
            (root / "openapi.json").write_bytes(document.content)
            tokens = {"operator": None, "agent": daemon.token_for("ops-agent"), "nobody": False}
            faults = list(_unguarded(daemon, document.json()))
            for part in given.parts or PARTS:
                if part in tokens:
                    failed |= _schemathesis(daemon, daemon.headers(tokens[part]), given.examples)
                else:
                    faults += {"bodies": body_faults, "console": console_faults}[part](daemon)
            faults += dict.fromkeys(re.findall(r"(?s)Traceback.*?\n\S[^\n]*", daemon.log()))
    print(*faults, sep="\n")
    sys.exit(failed or bool(faults))


def _unguarded(daemon: Daemon, document: dict) -> Iterator[str]:
    listed = [(method, path) for path, methods in document["paths"].items() for method in methods]
    unlisted = [("post", "/mcp"), ("get", "/local/prefect"), ("post", "/local/console"), ("get", "/console")]
    for method, path in (*listed, *unlisted):
        for token in (False, "wrong"):
            if path not in OPEN_ROUTES and daemon.request(method, path, token).status_code != 401:
                yield f"{method} {path} does not ask for a token."


def _schemathesis(daemon: Daemon, headers: dict[str, str], examples: int) -> bool:
    command = [Path(sys.executable).with_name("schemathesis"), "run", "openapi.json", "--url", daemon.url]
    command += ["--checks", ",".join(CHECKS), "--max-examples", str(examples), "--continue-on-failure"]
    # The stream of events never ends.
    command += ["--exclude-path", "/events", "--phases", "coverage,fuzzing", "--no-shrink"]
    command += ["--suppress-health-check", "all", "--max-redirects", "0", "--no-color"]
    command += [f"--header={name}: {value}" for name, value in headers.items()]
    variables = daemon.env | {"SCHEMATHESIS_HOOKS": "fuzz.api_hooks", "PYTHONPATH": str(ROOT)}
    return subprocess.run(command, cwd=daemon.root, env=variables, check=False).returncode != 0


if __name__ == "__main__":
    main()
