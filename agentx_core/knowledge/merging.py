"""One fact from its copies in several files, and what may be shown of a row."""

from collections.abc import Iterable
from typing import Any

from agentx_core.knowledge.entities import entity_key, united
from agentx_core.knowledge.rows import row_of
from agentx_core.secrets import contains_secret, mask
from agentx_models.knowledge import EntityFact

PRECEDENCE = {"own": 0, "team": 1, "seed": 2, "observed": 3}
_NOT_FREE_TEXT = ("id", "kind", "status", "confirmations", "target", "target_key", "action")


def screened(fact: EntityFact) -> EntityFact:
    """With secrets masked: an editor or a teammate may have stored what is refused here."""
    written = {key: value for key, value in row_of(fact).items() if key not in _NOT_FREE_TEXT}
    parts = (part for value in written.values() for part in ([value] if isinstance(value, str) else value))
    if not contains_secret("\n".join(parts)):
        return fact
    safe: dict[str, Any] = {
        key: mask(value) if isinstance(value, str) else tuple(map(mask, value))
        for key, value in written.items()
    }
    return fact.model_copy(update=safe)


def is_about_its_machine(fact: EntityFact) -> bool:
    """Each teammate's `host:local` is another machine."""
    return "host:local" in map(entity_key, fact.about)


def _counts(fact: EntityFact) -> bool:
    """Whether this copy stands for the fact."""
    if fact.origin == "team":
        return fact.status == "approved" and not is_about_its_machine(fact)
    return fact.status in ("approved", "observed")


def merged(copies: Iterable[EntityFact]) -> EntityFact | None:
    """One's own copy wins, then the last team file's. People's counts add. A retirement here hides all."""
    copies = sorted(copies, key=lambda fact: fact.file or "", reverse=True)
    own = [fact for fact in copies if fact.origin == "own"]
    if any(fact.status == "retired" for fact in own) and not any(map(_counts, own)):
        return None
    copies = sorted(filter(_counts, copies), key=lambda fact: PRECEDENCE[fact.origin])
    if len(copies) < 2:
        return next(iter(copies), None)
    first = copies[0]
    stated = [fact for fact in copies if fact.origin in ("own", "team")] or [first]
    people = dict.fromkeys(name for fact in stated for name in fact.contributors)
    return first.model_copy(
        update={
            "about": united(*(fact.about for fact in copies)),
            "confirmations": sum(fact.confirmations for fact in stated),
            "confirmed_by": tuple(name for name in people if name != (first.author or first.lane)),
            "first_seen": min(filter(None, (fact.first_seen for fact in stated)), default=""),
            "last_confirmed": max(fact.last_confirmed for fact in stated),
        }
    )
