"""Editing and retiring. A team, observed or built-in fact is overridden by a row of one's own."""

from collections.abc import Sequence

from agentx_core.errors import Conflict, UsageError
from agentx_core.facts.sameness import digest
from agentx_core.knowledge import inbox
from agentx_core.knowledge.adding import stated
from agentx_core.knowledge.blocks import split
from agentx_core.knowledge.drafting import draft, likely_duplicate, today, with_free_id
from agentx_core.knowledge.entities import LINKED_TYPES, entity_key, folded, places_of
from agentx_core.knowledge.folder import OWN, text_of, writing
from agentx_core.knowledge.linking import Known
from agentx_core.knowledge.pins import following
from agentx_core.knowledge.rows import fact_key, parse_block
from agentx_core.knowledge.saving import Change, save
from agentx_core.knowledge.store import Knowledge
from agentx_core.workspace import Workspace
from agentx_models.knowledge import EntityFact, FactOutcome
from agentx_models.review import Decision


def edited(
    workspace: Workspace,
    fact: EntityFact,
    text: str | None = None,
    about: Sequence[str] | None = None,
    kind: str | None = None,
) -> EntityFact:
    """What the fact would become; nothing is written. A link goes with the mention that made it."""
    if text is not None and not about:
        kept = [each for each in fact.about if _names(text, each) or not _names(fact.text, each)]
        about = kept or fact.about
    return draft(
        Known(workspace), fact.text if text is None else text, about or fact.about, kind or fact.kind
    )


def edit_fact(
    workspace: Workspace,
    id: str,
    decision: Decision,
    *,
    text: str | None = None,
    about: Sequence[str] | None = None,
    kind: str | None = None,
) -> FactOutcome:
    """Unless the two are the same fact, the old one is retired and the new one has an id of its own."""
    knowledge = Knowledge(workspace)
    old = knowledge.find(id)
    new = changed(workspace, old, text, about, kind)
    with writing(workspace):
        return replace_standing(knowledge, still_standing(knowledge, old), new, decision)


def retire_fact(workspace: Workspace, id: str, decision: Decision) -> FactOutcome:
    knowledge = Knowledge(workspace)
    with writing(workspace):
        return retire_standing(knowledge, knowledge.find(id), decision)


def request_change(
    workspace: Workspace,
    old: EntityFact,
    new: EntityFact | None,
    *,
    author: str,
    source: str,
    reason: str | None = None,
) -> FactOutcome:
    """An agent's edit of `old` into `new`, or with no `new` its retirement, put before a person."""
    knowledge, action, wanted = Knowledge(workspace), "edit" if new else "retire", new or old
    row = EntityFact.model_validate(
        {
            "id": f"kc_{digest(10, action, fact_key(old), wanted.kind, wanted.text, *wanted.about)}",
            **wanted.model_dump(include={"kind", "about", "text"}),
            "action": action,
            "target": old.id,
            "target_key": fact_key(old),
            "first_seen": today(),
        }
    )
    row = inbox.signed(row, author, source, [reason or ""])
    with writing(workspace):
        rows = knowledge.inbox()
        same = next((each for each in rows if each.id == row.id), None)
        if same and same.status == "pending":
            message = f"It waits for review already, as {row.id}."
            return FactOutcome(status="waiting", fact=inbox.as_shown(same), message=message)
        if same and same.status == "rejected" and set(row.evidence) <= set(same.evidence):
            message = f"A person has rejected this before ({row.id}). Ask again only with a new reason."
            return FactOutcome(status="refused", fact=inbox.as_shown(same), message=message)
        inbox.put(workspace, rows, row)
    message = (
        f"The {'edit' if new else 'retirement'} waits for a person, as {row.id}; until then {old.id} stands."
    )
    return FactOutcome(status="proposed", fact=row, message=message)


def changed(
    workspace: Workspace, old: EntityFact, text: str | None, about: Sequence[str] | None, kind: str | None
) -> EntityFact:
    """Like `edited`, for a request that must change something."""
    if text is None and not about and not kind:
        raise UsageError("There is nothing to change.", "Give a new text, kind or subject.")
    return edited(workspace, old, text, about, kind)


def replace_standing(
    knowledge: Knowledge,
    old: EntityFact,
    new: EntityFact,
    decision: Decision,
    proposer: str = "",
    source: str = "",
) -> FactOutcome:
    """Under the writers' lock."""
    key, similar = fact_key(new), None
    # A corrected built-in fact keeps its source, by which a push leaves it out.
    source = "seed" if old.source == "seed" else source or "operator"
    new = new.model_copy(update={"source": source, "author": proposer or decision.by})
    if key == fact_key(old):
        new = new.model_copy(update={"id": old.id})
        row, after = stated(knowledge, new, confirming=False)
        changes = [(row, after.model_copy(update={"text": new.text, "about": new.about}))]
    else:
        standing = knowledge.with_key(key)
        new = with_free_id(knowledge, new, knowledge.inbox())
        similar = None if standing else likely_duplicate(knowledge, new, but=old.id)
        extra = next((row.extra for row in _unknown_keys_of(knowledge, old)), {})
        new = new.model_copy(update={"id": standing.id if standing else new.id, "extra": extra})
        row, new = stated(knowledge, new, confirming=False)
        changes = [(row, new), *_retired(knowledge, old, decision, new.id)]
    with following(knowledge, old, new):
        save(knowledge.folder / OWN, changes)
    new = knowledge.with_key(key) or new
    message = f"Edited {old.id}." if new.id == old.id else f"Edited {old.id}, which is now {new.id}."
    return FactOutcome(status="edited", fact=new, similar=similar, message=message + _only_here(old))


def retire_standing(knowledge: Knowledge, old: EntityFact, decision: Decision) -> FactOutcome:
    """Under the writers' lock."""
    changes = _retired(knowledge, old, decision, None)
    with following(knowledge, old, None):
        save(knowledge.folder / OWN, changes)
    return FactOutcome(status="retired", fact=changes[0][1], message=f"Retired {old.id}.{_only_here(old)}")


def _retired(knowledge: Knowledge, old: EntityFact, decision: Decision, by: str | None) -> list[Change]:
    mark = {"status": "retired", "replaced_by": by, **inbox.decided_as(decision)}
    own = [row for row in knowledge.copies(fact_key(old)) if row.origin == "own"]
    override = EntityFact(**old.model_dump(include={"id", "kind", "about", "text", "source", "author"}))
    return [(row, row.model_copy(update=mark)) for row in own] or [(None, override.model_copy(update=mark))]


def _unknown_keys_of(knowledge: Knowledge, old: EntityFact) -> list[EntityFact]:
    if old.origin != "own":
        return []
    path = knowledge.folder / OWN
    blocks = [block for block in split(text_of(path)) if block.line == old.line_start]
    return [row for block in blocks for row in parse_block(block, str(path), "own") if row.id == old.id]


def still_standing(knowledge: Knowledge, old: EntityFact) -> EntityFact:
    if now := knowledge.with_key(fact_key(old)):
        return now
    raise Conflict(f"{old.id} was edited or retired meanwhile.", "Look it up again.")


def _names(text: str, entity: str) -> bool:
    type, _, name = entity_key(entity).partition(":")
    return type in LINKED_TYPES and bool(places_of(name, folded(text)))


def _only_here(old: EntityFact) -> str:
    return " The team's copy is hidden on this machine only." if old.origin == "team" else ""
