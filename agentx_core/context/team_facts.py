"""The entity facts in a block: the pins, and the advice on a tool at the moment that tool is concerned."""

import os
import re
from typing import TYPE_CHECKING

from agentx_core.context.block import Item
from agentx_core.inference.text_ranking import PromptRanker
from agentx_core.secrets import MASK
from agentx_core.wiki.folder import Wiki
from agentx_models.context import ItemKind
from agentx_models.knowledge import EntityFact

if TYPE_CHECKING:
    from agentx_core.knowledge.store import Knowledge

_MOST_TOOLS = 3
_FOR_A_MENTION, _FOR_A_FAILURE = 3, 8
_MAX_CANDIDATES_PER_TOOL = 24
_TOOLS = "select entity from entities where entity > 'tool:' and entity < 'tool;'"
# Tools by these names are meant only in backticks or beside the word "tool".
_EVERYDAY = frozenset(
    "agent calculate check edit fetch find get go list open read run search send shell skill task test think "  # noqa: SIM905
    "update view write".split()
)


def pinned_items(wiki: Wiki) -> list[Item]:
    """Offered with every message. A session is given each once, so a new or edited pin comes at once."""
    knowledge = _knowledge(wiki)
    return _items(knowledge.pinned(), "pin") if knowledge else []


def tool_items(wiki: Wiki, ranker: PromptRanker, failed_tool: str | None) -> list[Item]:
    """Return facts on the tool that failed, then on the tools that the ranker's prompt names."""
    message = ranker.prompt
    if not (message or failed_tool) or not (knowledge := _knowledge(wiki)):
        return []
    from agentx_core.knowledge.entities import folded

    tools = [key for (key,) in knowledge.read(lambda database: database.execute(_TOOLS).fetchall())]
    failed, text = folded(failed_tool or ""), folded(message)
    limits = {tool: _FOR_A_FAILURE for tool in tools if failed and _is_same(tool[5:], failed)}
    named = sorted((at, tool) for tool in tools if (at := _first_mention(tool[5:], text)) is not None)
    limits |= {tool: _FOR_A_MENTION for _, tool in named[:_MOST_TOOLS] if tool not in limits}
    facts = [
        fact
        for tool, limit in limits.items()
        for fact in _sort_facts(ranker, knowledge.about(tool, _MAX_CANDIDATES_PER_TOOL))[:limit]
    ]
    return _items(facts, "tool")


def _sort_facts(ranker: PromptRanker, facts: list[EntityFact]) -> list[EntityFact]:
    """Sort by relevance within each origin, so that approved facts stay ahead of unreviewed ones."""
    origins = list(dict.fromkeys(fact.origin for fact in facts))
    ranked = [facts[index] for index in ranker.rank_texts([fact.text for fact in facts])]
    return sorted(ranked, key=lambda fact: origins.index(fact.origin))


def _knowledge(wiki: Wiki) -> "Knowledge | None":
    """The store is not even imported for a workspace that has no facts."""
    if not (os.path.isdir(wiki.workspace.state_dir() / "knowledge") and wiki.is_own):
        return None
    from agentx_core.knowledge.store import Knowledge
    from agentx_core.knowledge.warming import require_ready

    require_ready(wiki.workspace)
    return Knowledge(wiki.workspace)


def _short(tool: str) -> str:
    """`update_ticket` for `mcp__helpdesk__update_ticket`."""
    return tool.rpartition("__")[2] if tool.startswith("mcp__") else tool


def _is_same(one: str, other: str) -> bool:
    return one == other or _short(one) == other or one == _short(other)


def _first_mention(tool: str, text: str) -> int | None:
    from agentx_core.knowledge.entities import places_of

    short = _short(tool)
    if not short or short not in text:
        return None
    places = places_of(tool, text) or places_of(short, text)
    places = places or [match.start() for match in re.finditer(rf"(?<=__){re.escape(tool)}\b", text)]
    if short in _EVERYDAY and (short == tool or tool not in text):
        places = [
            at for at in places if text[:at].endswith(("`", "tool ")) or text.startswith(f"{short} tool", at)
        ]
    return min(places, default=None)


def _items(facts: list[EntityFact], kind: ItemKind) -> list[Item]:
    return [Item(f"knowledge:{fact.id}", kind, _worded(fact)) for fact in facts if MASK not in fact.text]


def _worded(fact: EntityFact) -> str:
    observed = "observed in past runs, not reviewed; " * (fact.origin == "observed")
    return f"{fact.text} ({observed}{fact.id}, about {', '.join(fact.about[:5])})"
