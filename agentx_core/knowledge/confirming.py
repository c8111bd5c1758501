"""What an agent may do only with a person's yes: the question to ask, and what follows each answer."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from agentx_core.errors import AgentxError
from agentx_core.knowledge import inbox
from agentx_core.knowledge.curating import (
    changed,
    edited,
    replace_standing,
    request_change,
    retire_standing,
    still_standing,
)
from agentx_core.knowledge.deciding import approve_row, confirmed_decision, reject_row, target_of
from agentx_core.knowledge.folder import writing
from agentx_core.knowledge.store import Knowledge
from agentx_core.secrets import mask
from agentx_core.text import one_line
from agentx_core.workspace import Workspace
from agentx_models.knowledge import EntityFact, FactOutcome

_ASKED = {"edit": "this edit of a fact", "retire": "the retirement of this fact", None: "this fact"}


@dataclass(frozen=True)
class Request:
    """Making one changes nothing."""

    question: str
    fact: EntityFact
    confirmed: Callable[[], FactOutcome]
    unasked: Callable[[], FactOutcome]
    """Nobody can be asked, so it waits in the review queue."""

    def declined(self) -> FactOutcome:
        message = (
            "The person did not confirm it, so nothing changed. Do not ask again unless they bring it up."
        )
        return FactOutcome(status="declined", fact=self.fact, message=message)


@dataclass(frozen=True)
class Correction:
    """What is to differ from the fact as it is."""

    text: str | None = None
    about: Sequence[str] | None = None
    kind: str | None = None


def review_request(
    workspace: Workspace, agent: str, id: str, *, approve: bool, correction: Correction, reason: str | None
) -> Request:
    row = inbox.find_waiting(workspace, id, agent)
    if row is None:
        raise AgentxError(
            f'Nothing in the inbox has the id "{one_line(id, 80)}".', "List the inbox for the ids."
        )
    is_edited = (
        approve and row.action != "retire" and (correction.text or correction.about or correction.kind)
    )
    new = edited(workspace, row, correction.text, correction.about, correction.kind) if is_edited else None
    old = target_of(Knowledge(workspace), row) if row.action else None
    verb = "approve" if approve else "reject"
    shown = {"Now": old if row.action == "edit" else None, "Proposed": row, "Approve it as": new}
    question = _question(agent, f"{verb} {_ASKED[row.action]}", shown, reason)

    def confirmed() -> FactOutcome:
        decision = confirmed_decision(workspace, reason)
        return (
            approve_row(workspace, row.id, decision, new)
            if approve
            else reject_row(workspace, row.id, decision)
        )

    def unasked() -> FactOutcome:
        advice = f"{agent} would {verb} it" + (f" as: {new.text}" if new else ".")
        with writing(workspace):
            inbox.add_evidence(workspace, row.id, f"{advice} {reason or ''}")
        message = f"No person can be asked here, so it still waits: `agentx approvals show {row.id}`."
        return FactOutcome(status="waiting", fact=row, message=message)

    return Request(question, row, confirmed, unasked)


def change_request(
    workspace: Workspace,
    agent: str,
    id: str,
    correction: Correction | None,
    *,
    source: str,
    reason: str | None,
) -> Request:
    """An edit, or with no `correction` a retirement."""
    knowledge = Knowledge(workspace)
    old = knowledge.find(id)
    new = changed(workspace, old, correction.text, correction.about, correction.kind) if correction else None

    def confirmed() -> FactOutcome:
        decision = confirmed_decision(workspace, reason)
        with writing(workspace):
            now = still_standing(knowledge, old)
            return (
                replace_standing(knowledge, now, new, decision, agent, source)
                if new
                else retire_standing(knowledge, now, decision)
            )

    return Request(
        _question(agent, f"{'edit' if new else 'retire'} this fact", {"Now": old, "New": new}, reason),
        old,
        confirmed,
        lambda: request_change(workspace, old, new, author=agent, source=source, reason=reason),
    )


def _question(agent: str, action: str, facts: dict[str, EntityFact | None], reason: str | None) -> str:
    lines = [f"{agent} asks to {action} in the team wiki."]
    lines += [
        f"{name} ({fact.kind}; {', '.join(fact.about)}): {fact.text}" for name, fact in facts.items() if fact
    ]
    return "\n".join([*lines, *([f"Its reason: {one_line(mask(reason), 300)}"] if reason else [])])
