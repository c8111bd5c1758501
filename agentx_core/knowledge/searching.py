"""Finding entity facts by their words."""

from typing import TYPE_CHECKING

from agentx_core.knowledge.entities import entity as as_entity
from agentx_core.knowledge.entities import entity_key, folded
from agentx_core.knowledge.rows import fact_key
from agentx_core.knowledge.seed import seed_facts, seeds_asked_for, seeds_named_by
from agentx_core.knowledge.store import Knowledge
from agentx_core.text import one_line
from agentx_core.wiki.stores import split_key
from agentx_core.workspace import Workspace
from agentx_models.knowledge import EntityFact

if TYPE_CHECKING:
    from agentx_core.search.index import SearchIndex
    from agentx_core.wiki.folder import Wiki


def search_facts(
    wiki: "Wiki",
    query: str,
    *,
    kind: str | None = None,
    entity: str | None = None,
    limit: int = 10,
    index: "SearchIndex | None" = None,
) -> list[EntityFact]:
    """The workspace's facts that stand, best first. `entity` is `type:name`, or a name of any type.

    Built-in facts come only for words that name this product, and after the others that fit well.
    """
    from agentx_core.search.facts import FactIndex

    knowledge, named = Knowledge(wiki.workspace), one_line(entity or "")
    named = as_entity(named) if ":" in named else named

    def passes(fact: EntityFact) -> bool:
        keys = [entity_key(each) for each in fact.about]
        names = {*keys, *(folded(key.partition(":")[2]) for key in keys)}
        wanted = entity_key(named) if ":" in named else folded(named)
        return (not kind or fact.kind == kind) and (not named or wanted in names)

    if not query.strip():
        facts = knowledge.about(named) if ":" in named else knowledge.facts()
        facts.sort(key=lambda fact: (fact.origin == "seed", fact.origin == "observed"))
        return list(filter(passes, facts))[: max(limit, 0)]
    part = index.facts if index else FactIndex(wiki.workspace)
    part.refresh()
    hits = part.search(query, limit, kind=kind, entity=named or None)
    found = [(hit.is_relevant, fact) for hit in hits if (fact := knowledge.with_key(split_key(hit.key)[1]))]
    seeds = [*seeds_asked_for(query), *seeds_named_by(query), *(_sharing_a_word(query) if named else ())]
    ahead = max((at for at, (fits, _) in enumerate(found, 1) if fits), default=0)
    facts = [fact for _, fact in found]
    facts[ahead:ahead] = standing(wiki.workspace, list(filter(passes, seeds)))
    return list({fact.id: fact for fact in facts}.values())[: max(limit, 0)]


def standing(workspace: Workspace, seeds: list[EntityFact]) -> list[EntityFact]:
    """Those of these built-in facts that nobody here has edited or retired."""
    knowledge = Knowledge(workspace)
    if not seeds or not knowledge.has_files():
        return seeds
    return [fact for seed in seeds if (fact := knowledge.with_key(fact_key(seed)))]


def _sharing_a_word(query: str) -> list[EntityFact]:
    from agentx_core.search.analysis import content_terms

    asked = set(content_terms(query, "en"))
    return [fact for fact in seed_facts() if asked.intersection(content_terms(fact.text, "en"))]
