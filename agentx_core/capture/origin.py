"""Whose a conversation is, and how far it is trusted."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from agentx_core.capture.entries import is_less_trusted
from agentx_core.capture.ledger import Ledger
from agentx_core.capture.values import label
from agentx_core.errors import UsageError
from agentx_core.text import one_line
from agentx_core.trust import trust_of
from agentx_core.workspace import Workspace

MAX_AGENT_BYTES = 100
NOBODY = "default"


@dataclass(frozen=True)
class Origin:
    workspace: Workspace
    ledger: Ledger
    agent: str | None = None
    """The one that the caller named, or is. It overrides any that the data names."""
    channel: str | None = None
    path: Path | None = None

    @cached_property
    def path_names(self) -> tuple[str, ...]:
        """What the ledger may know the file by. Write under the first: it holds when the workspace moves."""
        if self.path and self.workspace.config_path and self.path.is_relative_to(self.workspace.root):
            return self.path.relative_to(self.workspace.root).as_posix(), str(self.path)
        return (str(self.path),)

    def noted(self, *kind: object) -> Any:
        """What `note` kept about this file."""
        return next(filter(None, (self.ledger.get(*kind, name) for name in self.path_names)), None)

    def note(self, kind: tuple[object, ...], value: Any) -> None:
        self.ledger.put((*kind, self.path_names[0]), value)

    def agent_of(self, stated: object = None, fallback: object = None) -> str:
        default = self.workspace.config.node.default_agent
        return self.agent or _as_id(stated) or _as_id(default) or _as_id(fallback) or NOBODY

    def agent_of_session(self, source: str, session: str) -> str:
        """With none named, a session stays with the agent that first captured it, such as through a hook."""
        first: str = self.ledger.first([("agent", source, session)], self.agent_of(fallback=source))
        return self.agent or first

    def channel_of(self, own: str, *stated: object) -> str:
        """The least trusted of those named, unless that would be trusted more than the way it came by."""
        channel = own
        for name in filter(None, map(label, (*stated, self.channel))):
            if not is_less_trusted(channel, name):
                channel = name
        return channel

    def is_private(self, channel: str) -> bool:
        return trust_of(channel) == "operator" and self.workspace.config.wiki.capture.private


def capturing_agent(named: str | None, running_as: str | None) -> str | None:
    named = (named or "").strip() or None
    if running_as and named and named != running_as:
        raise UsageError(
            f"The agent {running_as} can capture only as itself, not as {one_line(named, 40)}.",
            "Leave the agent out.",
        )
    agent = running_as or named
    if agent and (
        agent != one_line(agent)
        or len(agent.encode()) > MAX_AGENT_BYTES
        or re.search(r"""^[.'"]|[/\\]""", agent)
    ):
        raise UsageError(
            f'"{one_line(agent, 40)}" is not an agent\'s id.',
            f"Give one with no slash or leading dot, in at most {MAX_AGENT_BYTES} bytes.",
        )
    return agent


def _as_id(name: object) -> str:
    id = re.sub(r"[^\w.@ -]+", "-", label(name)).encode()[:MAX_AGENT_BYTES]
    return id.decode(errors="ignore").strip(".- ")
