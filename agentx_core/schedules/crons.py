"""AgentX's own `crons` in `agentx.json`. None of them is run here."""

import json
import re
from typing import Any

from agentx_core.schedules.jobs import Job
from agentx_core.workspace import Workspace


def agentx_crons(workspace: Workspace, job: Job | None = None) -> dict[str, dict[str, Any]]:
    """Those that are switched on, by name; with `job`, only those that do its work."""
    crons = (workspace.config.model_extra or {}).get("crons")
    return {
        name: cron
        for name, cron in (crons.items() if isinstance(crons, dict) else ())
        if isinstance(cron, dict) and cron.get("enabled") is not False
        if job is None or re.search(rf"\b{job.command}\b", json.dumps(cron))
    }
