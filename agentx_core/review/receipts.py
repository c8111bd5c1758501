"""Deciding items some time after they were shown, as in a browser."""

import hashlib
import json
from collections.abc import Sequence
from typing import NamedTuple

from agentx_core.errors import AgentxError, Conflict, UsageError
from agentx_core.review import queue
from agentx_core.review.deciding import AlreadyDecided
from agentx_core.text import one_line
from agentx_core.verify.review import can_be_placed
from agentx_core.wiki.folder import Wiki
from agentx_models.review import Decision, ReviewItem


class Result(NamedTuple):
    item: ReviewItem | None
    """As it stood just before the decision. None if the queue no longer has it."""
    message: str = ""
    error: AgentxError | None = None


def receipt_of(item: ReviewItem) -> str:
    """Names the item and all that approving it would do. More evidence for it does not change this."""
    shown = json.dumps([item.id, item.kind, item.agent, item.target, item.text, item.diff, item.conflict])
    return f"{_identity(item)}.{hashlib.sha256(shown.encode()).hexdigest()[:32]}"


def can_force(wiki: Wiki, item: ReviewItem) -> bool:
    """Whether a person may approve it in spite of its conflict."""
    if not (item.conflict and item.diff) or item.kind == "fact":
        return False
    return item.kind != "repair" or can_be_placed(wiki, item.id)


def decide_shown(
    wiki: Wiki, receipts: Sequence[str], decision: Decision, *, approve: bool, kind: str | None = None
) -> list[Result]:
    """One refusal does not stop the others. `kind`, if they share one, saves reading the other kinds."""
    # Read once, since one repair changes the lines around the next, and so its diff.
    listed = queue.read_queue(wiki, everything=True, kind=kind)
    # An id can come back after it was decided, and then the pending one is meant.
    items = {_identity(each): each for each in sorted(listed.items, key=lambda i: i.status == "pending")}
    results = []
    for receipt in dict.fromkeys(receipts):
        item = items.get(receipt.partition(".")[0])
        try:
            if item is None:
                raise Conflict("That item is no longer in the queue.", " ".join(listed.problems[:1]))
            if item.status != "pending":
                raise AlreadyDecided(item.id, item.status, item.decided_by)
            if receipt != receipt_of(item):
                raise Conflict(f"{one_line(item.id)} has changed since it was shown.", "Read it again.")
            act = _approve if approve else queue.reject
            results.append(Result(item, act(wiki, item, decision)))
        except AgentxError as error:
            results.append(Result(item, error=error))
    return results


def _approve(wiki: Wiki, item: ReviewItem, decision: Decision) -> str:
    text = decision.text
    if item.kind == "question" and not (item.text if text is None else text).strip():
        raise UsageError(f"The question {item.id} needs an answer.", "Give one, or dismiss the question.")
    if text is not None and not text.strip():
        raise UsageError(f"The text is empty, so {item.id} still waits.", "To turn it down, reject it.")
    edited = None if text == item.text.rstrip("\n") else text
    return queue.approve(wiki, item, decision.model_copy(update={"text": edited}))


def _identity(item: ReviewItem) -> str:
    """Two agents' memories can share an id."""
    owner = item.agent if item.kind == "memory" else None
    return hashlib.sha256(json.dumps([item.id, item.kind, owner]).encode()).hexdigest()[:24]
