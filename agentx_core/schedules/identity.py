"""What tells this folder's deployments from those of other folders on the same Prefect server."""

import hashlib
import json
import os
import socket
from pathlib import Path

from agentx_core.config.loading import config_in
from agentx_core.files import update
from agentx_core.schedules.state import schedules_dir
from agentx_core.workspace import Workspace


def folder_id(workspace: Workspace) -> str:
    """A random id, kept in the folder. Paths alone will not do: two machines may use the same one.

    A folder that was moved keeps its id. A copy gets a new one, so the original keeps its deployments.
    """
    here = {"path": str(workspace.root), "host": socket.gethostname()}
    found = {"id": os.urandom(4).hex()}

    def settle(before: bytes | None) -> bytes:
        try:
            known = json.loads(before or b"")
            moved = known["host"] == here["host"] and not config_in(Path(known["path"]))
            # The host alone says nothing: a container has a new name at each start.
            if known["path"] == here["path"] or moved:
                found["id"] = bytes.fromhex(known["id"]).hex()
        except (ValueError, KeyError, TypeError, RecursionError):
            pass
        return json.dumps(found | here, indent=2).encode() + b"\n"

    workspace.make_own_dir(schedules_dir(workspace))
    update(schedules_dir(workspace) / "folder.json", settle)
    return found["id"]


def pool_folder_id(folder: str, pool: str) -> str:
    """The workers of one pool know a folder by its path."""
    return hashlib.sha256(os.fsencode(f"{pool}\0{folder}")).hexdigest()[:8]
