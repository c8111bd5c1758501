"""What this machine remembers of its pushes and pulls."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, Literal

from pydantic import ValidationError

from agentx_core.errors import AgentxError
from agentx_core.facts.sameness import digest
from agentx_core.files import locked, write_atomic
from agentx_core.knowledge.folder import knowledge_dir, make_dir, text_of
from agentx_core.knowledge.rows import render_fact
from agentx_core.knowledge.state import read_state, update_state
from agentx_core.team.sharing import Rows
from agentx_core.team.target import Target
from agentx_core.text import timestamp
from agentx_core.workspace import Workspace
from agentx_models.team import Attempt

Action = Literal["push", "pull"]

_PUSHED = "pushed.json"


def versions_of(rows: Rows) -> dict[str, str]:
    return {key: digest(12, render_fact(fact)) for key, fact in rows.items()}


def pushed_versions(workspace: Workspace, target: Target) -> dict[str, str]:
    """The facts that this machine last pushed to this lane. Forgetting them only makes a push keep more."""
    with suppress(ValueError, KeyError, TypeError, RecursionError):
        record = json.loads(text_of(knowledge_dir(workspace) / _PUSHED))
        if target.is_named(record["repo"]) and record["lane"] == target.lane:
            return dict(record["facts"])
    return {}


def record_pushed(workspace: Workspace, target: Target, versions: dict[str, str]) -> None:
    make_dir(workspace)
    record = {"version": 1, "repo": target.name, "lane": target.lane, "facts": versions}
    write_atomic(knowledge_dir(workspace) / _PUSHED, json.dumps(record, indent=0, sort_keys=True).encode())


@contextmanager
def attempting(workspace: Workspace, target: Target, action: Action) -> Iterator[None]:
    """One at a time, and a failure is kept for whoever looks next."""
    with locked(knowledge_dir(workspace) / action, target.settings.timeout_ms / 1000):
        read_state(workspace)  # A damaged file stops the work before it starts, and not after.
        try:
            yield
        except AgentxError as error:
            with suppress(AgentxError):
                record_attempt(workspace, target, action, str(error), ok=False)
            raise


def record_attempt(workspace: Workspace, target: Target, action: Action, message: str, *, ok: bool) -> None:
    values = {"repo": target.name, "at": timestamp(), "ok": ok, "message": message}
    update_state(workspace, f"last_{action}", values)


def last_attempt(state: dict[str, Any], target: Target, action: Action) -> Attempt | None:
    try:
        return Attempt.model_validate(section_for(state, target, f"last_{action}"))
    except ValidationError:
        return None


def section_for(state: dict[str, Any], target: Target, name: str) -> dict[str, Any]:
    """Empty if it is about another repository."""
    section = state.get(name)
    return section if isinstance(section, dict) and target.is_named(section.get("repo")) else {}
