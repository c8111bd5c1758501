"""The few facts that every prompt carries. Pins stay on this machine."""

from collections.abc import Iterator
from contextlib import contextmanager

from agentx_core.errors import AgentxError
from agentx_core.knowledge import inbox
from agentx_core.knowledge.folder import writing
from agentx_core.knowledge.rows import fact_key
from agentx_core.knowledge.state import update_state
from agentx_core.knowledge.store import MOST_PINS, FactNotFound, Knowledge, Pin
from agentx_core.workspace import Workspace
from agentx_models.knowledge import EntityFact, FactOutcome


def pin_fact(workspace: Workspace, id: str, agent: str | None = None) -> FactOutcome:
    """A proposal can be pinned too, and reaches prompts only once it is approved."""
    knowledge = Knowledge(workspace)
    with writing(workspace):
        fact, held = _found(knowledge, id, agent), _held(knowledge)
        if _pin_of(fact) not in held:
            if len(held) >= MOST_PINS:
                raise AgentxError(
                    f"{MOST_PINS} facts are pinned, which is the limit: {', '.join(pin.id for pin in held)}.",
                    "Unpin one first.",
                )
            _store(knowledge, [*held, _pin_of(fact)])
    later = " It reaches prompts once it is approved." if fact.status == "pending" else ""
    return FactOutcome(status="pinned", fact=fact, message=f"Pinned {fact.id}.{later}")


def unpin_fact(workspace: Workspace, id: str, agent: str | None = None) -> FactOutcome:
    knowledge = Knowledge(workspace)
    with writing(workspace):
        fact, held = _found(knowledge, id, agent), _held(knowledge)
        _store(knowledge, [pin for pin in held if pin != _pin_of(fact)])
    message = f"Unpinned {fact.id}." if _pin_of(fact) in held else f"{fact.id} was not pinned."
    return FactOutcome(status="unpinned", fact=fact, message=message)


@contextmanager
def following(knowledge: Knowledge, old: EntityFact, new: EntityFact | None) -> Iterator[None]:
    """Around the change of `old` into `new`, or its end. Both are pinned meanwhile, in case of a kill."""
    pins = _held(knowledge)
    if new and _pin_of(old) in pins:
        pins.insert(pins.index(_pin_of(old)), _pin_of(new))
        _store(knowledge, pins)
    yield
    _store(knowledge, _held(knowledge))


def _found(knowledge: Knowledge, id: str, agent: str | None) -> EntityFact:
    fact = knowledge.get(id) or inbox.find_waiting(knowledge.workspace, id, agent)
    if fact is None or fact.action:
        raise FactNotFound(id)
    return inbox.as_shown(fact)


def _held(knowledge: Knowledge) -> list[Pin]:
    """The pins whose facts stand or wait, under their present ids."""
    pins = knowledge.pins()
    facts = [knowledge.pinned_as(pin) for pin in pins]
    rows = [] if all(facts) else [row for row in knowledge.inbox() if row.status == "pending"]
    found = (fact or inbox.proposal_of(rows, pin.key) for pin, fact in zip(pins, facts, strict=True))
    return list(dict.fromkeys(_pin_of(fact) for fact in found if fact))


def _pin_of(fact: EntityFact) -> Pin:
    return Pin(fact.id, fact_key(fact))


def _store(knowledge: Knowledge, pins: list[Pin]) -> None:
    if pins != knowledge.pins():
        update_state(knowledge.workspace, "pins", {"facts": [" ".join(pin) for pin in pins]})
