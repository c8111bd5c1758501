"""`observed.toml`: what the last capture saw in the agents' work."""

import json
from collections.abc import Iterable

from agentx_core.files import write_atomic
from agentx_core.knowledge.drafting import MOST_ENTITIES
from agentx_core.knowledge.entities import entity_key, united
from agentx_core.knowledge.folder import OBSERVED, OWN, text_of, writing
from agentx_core.knowledge.linking import Known
from agentx_core.knowledge.merging import screened
from agentx_core.knowledge.rows import fact_key, parse_facts, render_facts
from agentx_core.knowledge.saving import Change, save
from agentx_core.knowledge.store import Knowledge
from agentx_core.knowledge.tools import note_tools_seen
from agentx_core.workspace import Workspace
from agentx_models.knowledge import EntityFact


def replace_observed(workspace: Workspace, facts: Iterable[EntityFact]) -> None:
    """Keep these in place of the last capture's, and link one's own facts to what is known by now."""
    kept = {fact_key(fact): fact for fact in facts if screened(fact) is fact}
    text = render_facts(fact.model_copy(update={"status": "observed"}) for fact in kept.values())
    with writing(workspace) as folder:
        before = text_of(folder / OBSERVED)
        parse_facts(before, str(folder / OBSERVED))
        if text != before:
            write_atomic(folder / OBSERVED, text.encode(errors="replace"))
    note_tools_seen(workspace)
    _link_again(workspace)


def _link_again(workspace: Workspace) -> None:
    known, knowledge = Known(workspace), Knowledge(workspace)
    query = (
        "select key, json_extract(json, '$.text'), json_extract(json, '$.about') "
        "from facts where precedence = 0"
    )
    due = {
        key: mentioned
        for key, text, about in knowledge.read(lambda database: database.execute(query).fetchall())
        if (mentioned := known.mentioned_in(text))
        and not set(map(entity_key, mentioned)) <= set(map(entity_key, json.loads(about)))
    }
    if not due:
        return
    with writing(workspace) as folder:
        rows = [row for row in map(screened, knowledge.own()) if row.status == "approved"]
        changes: list[Change] = [
            (row, row.model_copy(update={"about": about}))
            for row in rows
            if len(about := united(row.about, due.get(fact_key(row), ()))) <= MOST_ENTITIES
        ]
        save(folder / OWN, changes)
    Knowledge(workspace).warm()
