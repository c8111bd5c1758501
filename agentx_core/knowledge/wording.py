"""Facts, pages and graphs as lines of text, the same for a person and for an agent."""

from collections.abc import Collection

from agentx_core.knowledge.diagrams import label_of
from agentx_core.text import count
from agentx_models.knowledge import EntityFact, EntityPage, FactOutcome, Graph

_ORIGINS = {"observed": "observed", "seed": "built in"}


def headline(fact: EntityFact) -> str:
    if fact.action == "retire":
        return f"Retire {fact.target}: {fact.text}"
    return f"Change {fact.target} to: {fact.text}" if fact.action else fact.text


def details(fact: EntityFact, pinned: Collection[str] = ()) -> str:
    """Its kind, its entities, and who says so."""
    people = ", ".join(fact.contributors)
    parts = (
        fact.kind,
        ", ".join(fact.about),
        _ORIGINS.get(fact.origin) or (people and f"by {people}"),
        fact.origin == "inbox" and fact.source and f"via {fact.source}",
        fact.origin == "team" and "from the team",
        fact.origin not in _ORIGINS and fact.confirmations > 1 and f"stated {fact.confirmations} times",
        fact.origin != "seed" and (fact.last_confirmed or fact.first_seen),
        fact.origin == "inbox" and fact.likely_duplicate_of and f"likely repeats {fact.likely_duplicate_of}",
        fact.id in pinned and "pinned",
    )
    return " · ".join(part for part in parts if part)


def fact_lines(facts: Collection[EntityFact], pinned: Collection[str] = ()) -> list[str]:
    return [line for fact in facts for line in (f"{fact.id}  {headline(fact)}", f"  {details(fact, pinned)}")]


def outcome_lines(outcome: FactOutcome) -> list[str]:
    return [outcome.message, *fact_lines([outcome.fact]), *filter(None, [likeness(outcome)])]


def likeness(outcome: FactOutcome) -> str | None:
    similar = outcome.similar
    return f"It likely repeats {similar.id}: {similar.text}" if similar else None


def page_title(page: EntityPage) -> str:
    shown = f"{len(page.facts):,} of " * (len(page.facts) < page.total)
    return f"{page.entity}: {shown}{count(page.total, 'fact')}" + ", no longer seen" * page.no_longer_seen


def page_footer(page: EntityPage) -> list[str]:
    linked = [f"{each.entity} ({each.weight})" for each in page.linked]
    linked += [f"and {page.total_linked - len(linked):,} more"] * (page.total_linked > len(linked))
    people = [f"{each.name} ({each.facts})" for each in page.contributors]
    return [
        f"{name}: {', '.join(parts)}"
        for name, parts in (("Linked", linked), ("Contributors", people))
        if parts
    ]


def graph_lines(graph: Graph) -> list[str]:
    """Around a centre, its neighbours; else each entity with its links. A weight is a number of facts."""
    labels = {node.entity: label_of(node) for node in graph.nodes}
    links: dict[str, list[str]] = {entity: [] for entity in labels}
    for edge in graph.edges:
        links[edge.source].append(f"  {edge.weight:>4}  {labels[edge.target]}")
        links[edge.target].append(f"  {edge.weight:>4}  {labels[edge.source]}")
    lines = []
    for node in graph.nodes[: 1 if graph.center else None]:
        lines.append(f"{labels[node.entity]}: {count(node.facts, 'fact')}, {count(node.links, 'link')}")
        lines += links[node.entity][: None if graph.center else 5]
    if graph.total_nodes > len(graph.nodes):
        lines.append(f"Showing {len(graph.nodes):,} of {graph.total_nodes:,} entities.")
    return lines or ["There are no facts yet."]
