"""`prefect.yaml`, which deploys the jobs to a work pool. It does not import Prefect."""

import hashlib
import re
from pathlib import Path
from typing import Any

import yaml

from agentx_core.errors import Conflict, UsageError
from agentx_core.files import decode, update
from agentx_core.schedules.control import how_to_schedule
from agentx_core.schedules.identity import pool_folder_id
from agentx_core.schedules.jobs import JOBS, scheduled_jobs
from agentx_core.workspace import Workspace
from deployments.definitions import ENTRYPOINT, Definition

DEFAULT_POOL = "agentx"
_EXPORT_HEADER = """\
# Written by `agentx schedule export`. After a change to a schedule, export and deploy again:
#   prefect deploy --all
"""
_GENERAL_HEADER = """\
# Every job at its usual time, for any one folder:
#   AGENTX_FOLDER=/path/of/the/folder/with/agentx.json prefect deploy --all
# `agentx schedule export` writes this file with a folder's own schedules. See docs/reference/schedules.md.
"""
# A worker has imported Prefect before our code could switch these off.
_NO_TELEMETRY = {
    "DO_NOT_TRACK": "1",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
}


def exported(workspace: Workspace, pool: str = DEFAULT_POOL, folder: str | None = None) -> str:
    """The file for this workspace's schedules. `folder` is its path as the workers see it."""
    folder = folder or str(workspace.root)
    if not folder.startswith("/") or "{{" in folder:
        raise UsageError("The folder's path must start with / and hold no {{.", "Give it with --folder.")
    if not pool.strip() or re.search(r"[/%&><{}]", pool):
        raise UsageError(
            "A work pool's name cannot be empty or hold any of / % & > < { }.", "Correct --pool."
        )
    if not (jobs := scheduled_jobs(workspace)):
        raise UsageError("No job has a schedule, so there is nothing to deploy.", how_to_schedule(JOBS[0]))
    identity = pool_folder_id(folder, pool)
    timed = ((job, job.settings(workspace)) for job in jobs)
    definitions = [
        Definition(job, folder, each.schedule or "", each.timezone, identity, split=True)
        for job, each in timed
    ]
    return _with_header(_document(definitions, pool))


def save(path: Path, text: str, *, force: bool = False) -> None:
    """Write the export. It replaces an earlier one, but not a file that someone wrote or edited."""

    def replace(before: bytes | None) -> bytes:
        if before and not force and not _is_untouched(decode(before)):
            raise Conflict(
                f"{path} was written or edited by someone, and is left as it is.",
                "Name another file with --out, or replace it with --force.",
            )
        return text.encode()

    update(path, replace)


def general() -> str:
    """The repository's own `prefect.yaml`: `python -m deployments.prefect_file > prefect.yaml`."""
    definitions = [Definition(job, "{{ $AGENTX_FOLDER }}", job.usual_schedule, split=True) for job in JOBS]
    return _GENERAL_HEADER + _document(definitions, DEFAULT_POOL)


def _with_header(document: str) -> str:
    digest = hashlib.sha256(document.encode()).hexdigest()[:12]
    return f"{_EXPORT_HEADER}# Checksum, by which an edit is noticed: {digest}\n{document}"


def _is_untouched(text: str) -> bool:
    lines = text.splitlines()
    document = "".join(f"{line}\n" for line in lines[_EXPORT_HEADER.count("\n") + 1 :])
    return _with_header(document).splitlines() == lines


def _document(definitions: list[Definition], pool: str) -> str:
    # With no `pull` key at all, Prefect would tie each run to the folder that it was deployed from.
    document = {
        "name": "agentx-wiki",
        "pull": [],
        "deployments": [_entry(each, pool) for each in definitions],
    }
    return yaml.safe_dump(document, sort_keys=False, width=1000)


def _entry(definition: Definition, pool: str) -> dict[str, Any]:
    return {
        "name": definition.name,
        "description": definition.job.description,
        "entrypoint": ENTRYPOINT,
        "parameters": definition.parameters,
        "tags": definition.tags,
        "schedules": [{"cron": definition.cron, "timezone": definition.timezone}],
        "work_pool": {"name": pool, "job_variables": {"env": dict(_NO_TELEMETRY)}},
    }


if __name__ == "__main__":
    print(general(), end="")
