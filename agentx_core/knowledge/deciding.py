"""Approving and rejecting what waits in the inbox.

`facts.toml` is written before the inbox, and a second run finds its work there, so a kill doubles nothing.
"""

from dataclasses import replace

from agentx_core.errors import Conflict
from agentx_core.knowledge import inbox
from agentx_core.knowledge.adding import stated
from agentx_core.knowledge.curating import edited, replace_standing, retire_standing
from agentx_core.knowledge.drafting import today, with_free_id
from agentx_core.knowledge.folder import OWN, writing
from agentx_core.knowledge.pins import following
from agentx_core.knowledge.rows import fact_id, fact_key
from agentx_core.knowledge.saving import save
from agentx_core.knowledge.store import FactNotFound, Knowledge
from agentx_core.review.deciding import AlreadyDecided, decision_by
from agentx_core.secrets import MASK, SecretRefused
from agentx_core.workspace import Workspace
from agentx_models.environment import Variables
from agentx_models.knowledge import EntityFact, FactOutcome
from agentx_models.review import Decision

_OVERTAKEN = "{} was edited or retired after this was proposed."
_TOLD = {"source", "author", "first_seen", "confirmations", "confirmed_by"}
"""Evidence quotes conversations, so it stays on the inbox's row."""


def approve_row(
    workspace: Workspace, id: str, decision: Decision, instead: EntityFact | None = None
) -> FactOutcome:
    """`instead`, or the decision's text, is approved in place of what was proposed."""
    knowledge = Knowledge(workspace)
    if instead is None and decision.text is not None:
        instead = edited(workspace, _pending(knowledge, id), decision.text)
    with writing(workspace):
        row = _pending(knowledge, id)
        wanted = instead or EntityFact(**row.model_dump(include={"id", "kind", "about", "text"}))
        if row.action != "retire" and MASK in wanted.text:
            raise SecretRefused(
                f"{id} holds what looks like a secret.", "Approve it with --text, or reject it."
            )
        if row.action:
            outcome = _carry_out(knowledge, row, wanted, decision)
            inbox.settle(workspace, row, "approved", decision)
            return outcome
        fact = _admitted(knowledge, row, wanted)
        with following(knowledge, row, fact):
            save(knowledge.folder / OWN, [stated(knowledge, fact, confirming=False)])
            inbox.settle(workspace, row, "approved", decision)
        fact = knowledge.with_key(fact_key(fact)) or fact
    return FactOutcome(status="approved", fact=fact, message=f"Added {fact.id}: {fact.text}")


def reject_row(workspace: Workspace, id: str, decision: Decision) -> FactOutcome:
    knowledge = Knowledge(workspace)
    with writing(workspace):
        row = _pending(knowledge, id)
        with following(knowledge, row, None):
            decided = inbox.settle(workspace, row, "rejected", decision)
        standing = None if row.action else knowledge.with_key(fact_key(row))
    also = f" The same fact stands in the wiki as {standing.id}; retire it there." if standing else ""
    return FactOutcome(status="rejected", fact=decided, message=f"Rejected {id}.{also}")


def overtaken(knowledge: Knowledge, row: EntityFact) -> str | None:
    """Why an edit cannot be carried out any more."""
    if row.action != "edit" or target_of(knowledge, row) or knowledge.with_key(fact_key(row)):
        return None
    return _OVERTAKEN.format(row.target)


def target_of(knowledge: Knowledge, row: EntityFact) -> EntityFact | None:
    return knowledge.with_key(row.target_key) if row.target_key else knowledge.get(row.target or "")


def confirmed_decision(workspace: Workspace, reason: str | None = None) -> Decision:
    """For an agent's process, once the person at its client has been asked and has said yes."""
    theirs = {name: value for name, value in workspace.env.values.items() if name != "AGENTX_AGENT_ID"}
    why = f"{reason} (confirmed in an MCP client)" if reason else "Confirmed in an MCP client."
    return decision_by(replace(workspace, env=Variables(values=theirs)), reason=why)


def _pending(knowledge: Knowledge, id: str) -> EntityFact:
    rows = [row for row in knowledge.inbox() if row.id == id]
    if not rows:
        raise FactNotFound(id)
    row = min(rows, key=lambda row: row.status != "pending")
    if row.status != "pending":
        raise AlreadyDecided(id, row.status, row.decided_by)
    return row


def _admitted(knowledge: Knowledge, row: EntityFact, wanted: EntityFact) -> EntityFact:
    told = {**row.model_dump(include=_TOLD, by_alias=False), "last_confirmed": today(), "extra": row.extra}
    standing = knowledge.with_key(key := fact_key(wanted))
    id = standing.id if standing else row.id if key == fact_key(row) else wanted.id
    fact = wanted.model_copy(update={**told, "id": id, "status": "approved"})
    return fact if standing else with_free_id(knowledge, fact, knowledge.inbox())


def _carry_out(knowledge: Knowledge, row: EntityFact, wanted: EntityFact, decision: Decision) -> FactOutcome:
    old = target_of(knowledge, row)
    if row.action == "retire":
        if old:
            return retire_standing(knowledge, old, decision)
        return FactOutcome(status="retired", fact=row, message=f"{row.target} no longer stands.")
    id, day = fact_id(wanted.kind, wanted.about, wanted.text), today()
    new = wanted.model_copy(update={"id": id, "first_seen": day, "last_confirmed": day})
    if old:
        return replace_standing(knowledge, old, new, decision, row.author, row.source)
    if not knowledge.with_key(fact_key(new)):
        if not decision.force:
            raise Conflict(
                _OVERTAKEN.format(row.target),
                "Reject it, or approve it with --force to add its text as a new fact.",
            )
        new = _admitted(knowledge, row.model_copy(update={"id": id}), new)
        save(knowledge.folder / OWN, [stated(knowledge, new, confirming=False)])
    new = knowledge.with_key(fact_key(new)) or new
    return FactOutcome(status="edited", fact=new, message=f"The new text stands as {new.id}.")
