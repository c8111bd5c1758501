"""What a report is asked to cover: whose rows, and since when."""

import re
import time
from datetime import UTC, date, datetime, timedelta

from agentx_core.errors import UsageError
from agentx_core.text import one_line
from agentx_core.wiki.reading import is_utf8
from agentx_core.workspace import Workspace

_SECONDS = {"m": 60, "h": 3600, "d": 86_400, "w": 604_800}


def agent_allowed(workspace: Workspace, agent: str | None) -> str | None:
    """Whose rows to show. None, which is everyone's, is for people only."""
    named, running_as = (agent or "").strip() or None, workspace.env.agent_id
    if not is_utf8(f"{named}{running_as}"):
        raise UsageError("The agent's id is not valid text.", "Check --agent and AGENTX_AGENT_ID.")
    if running_as and named not in (None, running_as):
        workspace.require_a_person("Another agent's record", "Leave --agent out.")
    return running_as or named


def since_ms(text: str | None) -> int | None:
    """`12h`, `30d`, `today` or a date, as epoch milliseconds. Days begin in UTC. `all` is None."""
    wanted = (text or "all").strip().lower()
    if wanted == "all":
        return None
    if wanted == "today":
        return int(time.time() // 86_400) * 86_400_000
    if span := re.fullmatch(r"(\d{1,9}) ?([mhdw])", wanted):
        return max(0, int((time.time() - int(span[1]) * _SECONDS[span[2]]) * 1000))
    try:
        moment = datetime.fromisoformat(wanted.upper())
        return max(0, int(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() * 1000))
    except (ValueError, OverflowError):
        raise UsageError(
            f'"{one_line(wanted, 40)}" is not a time span or a date.',
            "Give --since one such as 12h, 30d, 2w, today, 2026-10-01 or all.",
        ) from None


def compute_retention_cutoff_ms(workspace: Workspace) -> int:
    """Return the epoch milliseconds before which data has expired, or 0 without `retentionDays`."""
    days = workspace.config.wiki.analytics.retention_days
    return (
        0
        if days is None
        else int(datetime.combine(subtract_days(days), datetime.min.time(), UTC).timestamp() * 1000)
    )


def subtract_days(days: int) -> date:
    """Return the UTC date `days` before today."""
    today = datetime.now(UTC).date()
    return today - timedelta(min(days, today.toordinal() - 1))
