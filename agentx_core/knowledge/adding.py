"""Adding a fact: a person's goes straight in, and an agent's waits for review."""

from collections.abc import Iterable

from agentx_core.knowledge import inbox
from agentx_core.knowledge.drafting import draft, likely_duplicate, today, with_free_id
from agentx_core.knowledge.entities import united
from agentx_core.knowledge.folder import OWN, writing
from agentx_core.knowledge.linking import Known
from agentx_core.knowledge.rows import fact_key
from agentx_core.knowledge.saving import Change, save
from agentx_core.knowledge.store import Knowledge
from agentx_core.workspace import Workspace
from agentx_models.knowledge import EntityFact, FactOutcome
from agentx_models.review import Decision


def add_fact(
    workspace: Workspace, text: str, about: Iterable[str], kind: str | None, decision: Decision
) -> FactOutcome:
    """A person's fact goes straight in. One that stands already gets a confirmation."""
    knowledge = Knowledge(workspace)
    fact = draft(Known(workspace), text, about, kind)
    fact = fact.model_copy(update={"source": "operator", "author": decision.by})
    key = fact_key(fact)
    with writing(workspace) as folder:
        rows, before = knowledge.inbox(), knowledge.with_key(key)
        proposal = inbox.proposal_of(rows, key)
        fact = with_free_id(knowledge, fact, rows)
        if standing := before or proposal:
            fact = fact.model_copy(update={"id": standing.id})
        similar = None if before else likely_duplicate(knowledge, fact)
        fact = fact.model_copy(update={"likely_duplicate_of": similar and similar.id})
        save(folder / OWN, [stated(knowledge, fact, confirming=True)])
        if proposal and proposal.status == "pending":
            inbox.settle(workspace, proposal, "approved", decision)
        fact = knowledge.with_key(key) or fact
    if before and before.origin in ("own", "team"):
        message = f"Confirmed {fact.id}, now stated {fact.confirmations} times."
        return FactOutcome(status="confirmed", fact=fact, message=message)
    return FactOutcome(status="added", fact=fact, similar=similar, message=f"Added {fact.id}.")


def propose_fact(
    workspace: Workspace,
    text: str,
    about: Iterable[str],
    kind: str | None,
    *,
    author: str,
    source: str,
    evidence: Iterable[str] = (),
    known: Known | None = None,
    from_strangers: bool = False,
) -> FactOutcome:
    """It waits for a person; only the status `proposed` means a new item. `known` serves a batch."""
    knowledge = Knowledge(workspace)
    fact = inbox.signed(draft(known or Known(workspace), text, about, kind), author, source, evidence)
    fact = fact.model_copy(update={"channel_trust": "external" if from_strangers else None})
    key = fact_key(fact)
    with writing(workspace):
        # An agent may have read it here, so its repeat is no second witness.
        if standing := knowledge.with_key(key):
            return FactOutcome(
                status="known", fact=standing, message=f"It is known already, as {standing.id}."
            )
        rows = knowledge.inbox()
        proposal = inbox.proposal_of(rows, key)
        if proposal and proposal.status == "pending":
            return inbox.second(workspace, proposal, fact)
        retired = (row for row in knowledge.copies(key) if (row.origin, row.status) == ("own", "retired"))
        if earlier := next(retired, proposal):
            message = (
                f"A person has reviewed it before ({earlier.id}, {earlier.status}), so it is not offered."
            )
            return FactOutcome(
                status="refused", fact=fact.model_copy(update={"id": earlier.id}), message=message
            )
        fact = with_free_id(knowledge, fact, rows)
        waiting = [row for row in rows if row.status == "pending" and not row.action]
        similar = likely_duplicate(knowledge, fact, waiting)
        fact = fact.model_copy(update={"likely_duplicate_of": similar and similar.id})
        inbox.put(workspace, rows, fact)
    similar = (
        inbox.as_shown(similar)
        if similar and (similar.origin != "inbox" or inbox.is_open_to(similar, author))
        else None
    )
    message = f"Proposed {fact.id}. It waits for a person's review."
    return FactOutcome(status="proposed", fact=fact, similar=similar, message=message)


def stated(knowledge: Knowledge, fact: EntityFact, *, confirming: bool) -> Change:
    """The change to `facts.toml` after which the fact stands there. Call it under the writers' lock."""
    own = [row for row in knowledge.copies(fact_key(fact)) if row.origin == "own"]
    row = min(own, key=lambda row: row.status != "approved", default=None)
    if row is None or row.status != "approved":
        return row, fact.model_copy(update={"status": "approved", "id": row.id if row else fact.id})
    changes: dict[str, object] = {"about": united(row.about, fact.about)}
    if confirming:
        others = [name for name in (*row.confirmed_by, fact.author) if name != row.author]
        changes |= {
            "confirmations": row.confirmations + 1,
            "last_confirmed": today(),
            "confirmed_by": tuple(dict.fromkeys(others)),
        }
    return row, row.model_copy(update=changes)
