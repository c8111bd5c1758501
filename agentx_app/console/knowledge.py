"""The screen Knowledge: the graph, the list of facts, and each entity's page."""

import zlib
from collections import Counter
from contextlib import suppress
from functools import partial
from typing import Any

from fastapi import APIRouter
from starlette.responses import Response

from agentx_app.console import knowledge_editing, knowledge_sources
from agentx_app.console.visit import Paged, Visit, Visiting
from agentx_core.errors import AgentxError
from agentx_core.knowledge.drafting import checked_kind
from agentx_core.knowledge.graph import MOST_NODES, entity_page, graph_of
from agentx_core.knowledge.listing import count_facts, has_more_than_built_in, list_facts
from agentx_core.knowledge.searching import search_facts
from agentx_core.knowledge.store import MOST_PINS, Knowledge
from agentx_core.text import one_line
from agentx_models.knowledge import KINDS, EntityFact, Graph

router = APIRouter(prefix="/knowledge")
router.include_router(knowledge_editing.router)
router.include_router(knowledge_sources.router)

_SIZES = (30, 60, 150, MOST_NODES)
_MOST_FOUND = 200
_IN_THE_PANEL = 6
_COLOURS = 8
_TYPES = (
    *("app", "service", "tool", "host", "term", "team", "agent", "topic"),
    *("repo", "file", "schedule", "page", "runbook", "group", "profile", "feature"),
)


@router.get("")
def graph(visit: Visiting, around: str = "", size: int = 60, select: str = "") -> Response:
    found = graph_of(visit.workspace, around or None, limit=size)
    links: dict[str, list[str]] = {node.entity: [] for node in found.nodes}
    for edge in found.edges:
        links[edge.source].append(f"{edge.target} ({edge.weight:,})")
        links[edge.target].append(f"{edge.source} ({edge.weight:,})")
    return _render(
        visit,
        "graph",
        graph=found,
        drawing=_drawing(found),
        links=links,
        types=Counter(node.type for node in found.nodes).most_common(),
        sizes=sorted({*_SIZES, size}),
        size=size,
        select=select or found.center,
        only_built_in=not has_more_than_built_in(visit.workspace),
        most_pins=MOST_PINS,
        sync=knowledge_sources.last_results(visit.workspace),
    )


@router.get("/facts")
def facts(visit: Visiting, q: str = "", kind: str = "") -> Response:
    q, chosen = one_line(q, 1000), checked_kind(kind) if kind else None
    found: Paged[EntityFact]
    if q:
        index = None
        # A folder can have facts and no wiki.
        with suppress(AgentxError):
            index = visit.services.index
        found = visit.paged(search_facts(visit.wiki, q, kind=chosen, limit=_MOST_FOUND, index=index))
    else:
        total = count_facts(visit.workspace, chosen)
        found = visit.fetched(total, partial(list_facts, visit.workspace, chosen))
    is_cut = bool(q) and found.total >= _MOST_FOUND
    return _render(visit, "facts", facts=found, q=q, kind=chosen, kinds=KINDS, is_cut=is_cut)


@router.get("/entity")
def entity(visit: Visiting, name: str = "") -> Response:
    at = visit.paged(range(entity_page(visit.workspace, name, limit=0).total))
    page = entity_page(visit.workspace, name, limit=at.size, offset=at.first - 1)
    return _render(visit, "entity", page=page, facts=Paged(page.facts, at.number, at.size, at.total))


@router.get("/panel")
def panel(visit: Visiting, name: str = "") -> Response:
    """What stands beside the graph while an entity is selected."""
    return _render(visit, "panel", page=entity_page(visit.workspace, name, limit=_IN_THE_PANEL))


def _render(visit: Visit, template: str, **values: Any) -> Response:
    pins = {fact.id: fact for fact in Knowledge(visit.workspace).pinned()}
    return visit.render(f"knowledge/{template}.html", pins=pins, look_of=_look_of, **values)


def _look_of(entity: str) -> tuple[int, str]:
    """A colour's number and a shape, the same for a type in every view."""
    type = entity.partition(":")[0]
    if type not in _TYPES:
        return zlib.crc32(type.encode(errors="replace")) % _COLOURS + 1, "diamond"
    row, colour = divmod(_TYPES.index(type), _COLOURS)
    return colour + 1, ("ellipse", "round-rectangle")[row]


def _drawing(graph: Graph) -> dict[str, Any]:
    """For `knowledge.js`. An edge names its ends by their places among the nodes."""
    place = {node.entity: at for at, node in enumerate(graph.nodes)}
    return {
        "nodes": [
            {
                "entity": node.entity,
                "type": node.type,
                "label": one_line(node.name, 28),
                "facts": node.facts,
                "faded": node.no_longer_seen,
                "look": _look_of(node.entity),
            }
            for node in graph.nodes
        ],
        "edges": [(place[edge.source], place[edge.target], edge.weight) for edge in graph.edges],
    }
