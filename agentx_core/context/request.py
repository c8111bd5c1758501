"""Who a block is for, and for what task."""

from dataclasses import dataclass

from agentx_core.errors import UsageError
from agentx_models.pages import Viewer


@dataclass(frozen=True)
class Request:
    agent: str
    message: str = ""
    session: str | None = None
    """With one, nothing is given twice, and the ids are recorded for the session's tasks."""
    task: str | None = None
    subagent: str | None = None
    """A subagent works within the session, but has not read what its parent was given."""
    fresh: bool = False
    """The session has lost what it was given, as after compaction."""
    summary: str = ""
    """The one from which the conversation carries on."""
    failed_tool: str | None = None
    error: str | None = None
    max_tokens: int | None = None
    max_characters: int | None = None

    @property
    def wants_lessons_only(self) -> bool:
        return bool(self.failed_tool) and not self.message.strip()


def agent_of(viewer: Viewer) -> str:
    """A block holds its agent's notes, so no agent gets another's."""
    if viewer.agent and viewer.agent != viewer.home:
        raise UsageError(
            f"The agent {viewer.agent} cannot have another agent's context.", "Do not name an agent."
        )
    if not viewer.agent:
        raise UsageError("No agent is named.", "Name one, or set node.defaultAgent in agentx.json.")
    return viewer.agent
