"""Who may decide, and what every kind of item does when it is decided."""

import difflib
import getpass

from agentx_core.errors import AgentxError
from agentx_core.secrets import mask
from agentx_core.text import one_line, timestamp
from agentx_core.workspace import Workspace
from agentx_models.review import Decision


class AlreadyDecided(AgentxError):
    def __init__(self, id: str, status: str, by: str | None = None, next_step: str = "") -> None:
        super().__init__(
            f"{id} was already {status}{f' by {by}' if by else ''}.",
            next_step or "See `agentx approvals list --all`.",
        )


def decision_by(
    workspace: Workspace,
    by: str | None = None,
    *,
    reason: str | None = None,
    force: bool = False,
    text: str | None = None,
) -> Decision:
    """A person's decision, made now. Without `by`, it is signed with the account's name."""
    if agent := workspace.env.agent_id:
        raise AgentxError(
            f"Only a person can do this, and this process runs as the agent {agent}.",
            "Ask the operator to run it in their own terminal.",
        )
    return Decision(
        by=one_line(mask(by or ""), 100) or _account(),
        at=timestamp(),
        reason=one_line(mask(reason or ""), 2000) or None,
        force=force,
        text=text,
    )


def diff_of(before: str, after: str, name: str) -> str:
    """A unified diff, with secrets masked. Line endings do not count as a change."""
    old, new = mask(before).splitlines(), mask(after).splitlines()
    return "\n".join(difflib.unified_diff(old, new, f"{name} (now)", f"{name} (proposed)", lineterm=""))


def _account() -> str:
    try:
        return getpass.getuser()
    except (OSError, KeyError):
        return "operator"
