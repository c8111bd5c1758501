"""Write this version's workspaces, once, before it is released: python -m tests.frozen.freeze

They are archives because git would skip the self-ignoring `.agentx/`, and keeps neither modes, empty
folders nor, everywhere, line endings.
"""

import hashlib
import json
import os
import re
import shutil
import socket
import sys
import tarfile
import tempfile
from datetime import UTC, datetime
from pathlib import Path
from unittest.mock import patch

from agentx_models import __version__
from tests.frozen.readings import read_everything
from tests.frozen.story import LAYOUTS, tell
from tests.frozen.user import surroundings

WORKSPACES = Path(__file__).parent / "workspaces"
WRITTEN_IN = Path("/tmp/agentx-frozen")
"""The views, the hooks and some outputs name the folder, so it is one that says nothing of the machine."""
INSTALLED_IN = "/opt/agentx"
HOST = "harbor.example"


def freeze(layout, archive):
    WRITTEN_IN.mkdir()
    try:
        with (
            tempfile.TemporaryDirectory() as home,
            surroundings(home),
            patch("socket.gethostname", return_value=HOST),
        ):
            user, token = tell(WRITTEN_IN, layout)
            record = {"at": datetime.now(UTC).isoformat(), "token": token, "readings": read_everything(user)}
        user.write("../frozen.json", json.dumps(record, indent=1, ensure_ascii=False))
        shutil.rmtree(user.root / ".agentx" / "cache")
        for name in (".mcp.json", ".claude/settings.local.json", ".codex/config.toml", ".cursor/mcp.json"):
            user.write(name, (user.root / name).read_text().replace(sys.prefix, INSTALLED_IN))
        _refuse_this_machines_names()
        with tarfile.open(archive, "x:xz") as packed:
            packed.add(
                WRITTEN_IN,
                ".",
                filter=lambda member: member.replace(uid=0, gid=0, uname="", gname="", deep=False),
            )
    finally:
        shutil.rmtree(WRITTEN_IN)


def _refuse_this_machines_names():
    names = (Path(__file__).parents[2], sys.prefix, f"{Path.home()}/", socket.gethostname())
    for file in filter(Path.is_file, WRITTEN_IN.rglob("*")):
        for name in names:
            if re.search(rb"(?<!\w)" + re.escape(os.fsencode(name)), file.read_bytes()):
                sys.exit(f"{file} names this machine: {name}")


def main():
    if (folder := WORKSPACES / __version__).exists():
        sys.exit(f"{folder} is what that version wrote, and stays as it is. Raise the version first.")
    with tempfile.TemporaryDirectory() as draft:
        for layout in LAYOUTS:
            freeze(layout, Path(draft, f"{layout}.tar.xz"))
        shutil.copytree(draft, folder)
    folder.chmod(0o755)
    with (WORKSPACES / "SHA256SUMS").open("a") as sums:
        for archive in sorted(folder.iterdir()):
            sums.write(f"{hashlib.sha256(archive.read_bytes()).hexdigest()}  {__version__}/{archive.name}\n")
    print(f"Wrote {folder}.")


if __name__ == "__main__":
    main()
