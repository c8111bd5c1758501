"""Which facts may cross between this machine and the team, in either direction."""

from collections.abc import Iterable
from typing import NamedTuple

from agentx_core.errors import AgentxError
from agentx_core.files import decode
from agentx_core.knowledge.merging import is_about_its_machine
from agentx_core.knowledge.rows import fact_key, parse_facts, render_fact
from agentx_core.secrets import contains_secret, mask
from agentx_core.team.failures import SyncFailed
from agentx_models.knowledge import EntityFact
from agentx_models.team import LeftOut

_LOCAL_KEYS = ("channel_trust", "likely_duplicate_of", "replaced_by", "action", "target", "target_key")
_REVIEW_KEYS = ("decided_by", "decided_at", "reason")
_LEFT_HERE = {"evidence": (), **dict.fromkeys((*_LOCAL_KEYS, *_REVIEW_KEYS))}

Rows = dict[str, EntityFact]
"""By `fact_key`, since two different facts can have one id."""


class Shared(NamedTuple):
    rows: Rows
    held_back: list[LeftOut]


def shared(facts: Iterable[EntityFact]) -> Shared:
    """The approved ones, less their evidence and the notes of their review."""
    rows: Rows = {}
    held_back: list[LeftOut] = []
    for fact in facts:
        if fact.status != "approved" or fact.source == "seed":
            continue
        fact = fact.model_copy(update=_LEFT_HERE)
        if is_about_its_machine(fact):
            held_back.append(LeftOut(name=mask(fact.id), reason="it is about host:local"))
        # The text is also screened unquoted, since an escape can hide a value from the screen.
        elif contains_secret("\n".join((fact.text, *fact.about, render_fact(fact)))):
            held_back.append(LeftOut(name=mask(fact.id), reason="it looks like it holds a secret"))
        else:
            rows.setdefault(fact_key(fact), fact)
    return Shared(rows, held_back)


def parsed(data: bytes, name: str) -> list[EntityFact]:
    """The rows of a file in the team repository."""
    try:
        return parse_facts(decode(data), name, "team")
    except AgentxError as error:
        raise SyncFailed(
            f"In the team repository, {error.cause}", "Nothing was changed. Correct it there, and try again."
        ) from None
