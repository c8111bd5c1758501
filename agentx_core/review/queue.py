"""Everything that waits for a person, whichever file keeps it."""

from importlib import import_module
from typing import NamedTuple, Protocol, cast

from agentx_core.errors import AgentxError, UsageError
from agentx_core.review.deciding import AlreadyDecided
from agentx_core.text import one_line
from agentx_core.wiki.folder import Wiki
from agentx_models.review import Decision, ReviewItem, ReviewKind

_KEEPERS: dict[ReviewKind, str] = {
    "page": "proposals",
    "lesson": "proposals",
    "retirement": "proposals",
    "repair": "verify",
    "fact": "facts",
    "question": "facts",
    "memory": "memory",
    "knowledge": "knowledge",
}
"""The package that keeps each kind. Its module `review` is a `Keeper`."""

_SHORTEST_PART = 4


class Keeper(Protocol):
    """A decision reads the item again under its lock, and one that was killed is completed by a rerun."""

    def items(self, wiki: Wiki, *, everything: bool = False) -> list[ReviewItem]: ...

    def damage(self, wiki: Wiki) -> list[str]:
        """A sentence for each of its files that cannot be read, and that `items` passes over."""

    def approve(self, wiki: Wiki, item: ReviewItem, decision: Decision) -> str: ...

    def reject(self, wiki: Wiki, item: ReviewItem, decision: Decision) -> str: ...


class Queue(NamedTuple):
    items: list[ReviewItem]
    """Oldest first."""
    problems: list[str]
    """Why some items could not be listed. One damaged file does not hide the others."""

    def find(self, id: str) -> ReviewItem:
        """The item with this id, or the only one whose id starts or ends with it."""
        id = id.strip()
        found = [item for item in self.items if item.id == id]
        if not found and len(id) >= _SHORTEST_PART:
            found = [item for item in self.items if item.id.startswith(id) or item.id.endswith(id)]
        if not found:
            raise AgentxError(
                f'Nothing in the review queue has the id "{one_line(id, 80)}".',
                self.problems[0] if self.problems else "Copy it from `agentx approvals list`.",
            )
        if len(found) > 1:
            named = ", ".join(f"{item.id} ({item.agent or item.kind})" for item in found[:5])
            raise UsageError(f'"{id}" fits several items: {named}.', "Give the whole id, or add --agent.")
        return found[0]


def read_queue(
    wiki: Wiki, *, everything: bool = False, kind: str | None = None, agent: str | None = None
) -> Queue:
    """What is pending; with `everything`, also what was decided."""
    # Items quote private pages, and text from public channels that no agent may see yet.
    wiki.workspace.require_a_person("The review queue")
    if kind is not None and kind not in _KEEPERS:
        raise UsageError(
            f'There is no kind "{one_line(kind, 40)}".', f"The kinds are: {', '.join(_KEEPERS)}."
        )
    items: list[ReviewItem] = []
    problems: list[str] = []
    for package in dict.fromkeys(package for each, package in _KEEPERS.items() if kind in (None, each)):
        keeper = _keeper(package)
        try:
            items += keeper.items(wiki, everything=everything)
        except AgentxError as error:
            problems.append(str(error))
        problems += [each for each in keeper.damage(wiki) if each not in problems]
    wanted = (item for item in items if kind in (None, item.kind) and agent in (None, item.agent))
    return Queue(sorted(wanted, key=lambda item: (item.created_at, item.id)), problems)


def approve(wiki: Wiki, item: ReviewItem, decision: Decision) -> str:
    """Carry the item out, and say in a sentence what was done."""
    return _keeper_of_pending(item).approve(wiki, item, decision)


def reject(wiki: Wiki, item: ReviewItem, decision: Decision) -> str:
    return _keeper_of_pending(item).reject(wiki, item, decision)


def _keeper_of_pending(item: ReviewItem) -> Keeper:
    if item.status != "pending":
        raise AlreadyDecided(item.id, item.status, item.decided_by)
    return _keeper(_KEEPERS[item.kind])


def _keeper(package: str) -> Keeper:
    return cast(Keeper, import_module(f"agentx_core.{package}.review"))
