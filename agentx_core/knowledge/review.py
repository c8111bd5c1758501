"""Proposed facts about named things, and agents' edits and retirements, in the review queue."""

from collections.abc import Iterator
from contextlib import suppress

from agentx_core.errors import AgentxError
from agentx_core.knowledge.deciding import approve_row, overtaken, reject_row, target_of
from agentx_core.knowledge.rows import fact_key
from agentx_core.knowledge.store import Knowledge
from agentx_core.knowledge.wording import headline
from agentx_core.review.damage import errors_of
from agentx_core.review.deciding import diff_of
from agentx_core.text import one_line
from agentx_core.wiki.folder import Wiki
from agentx_models.knowledge import EntityFact
from agentx_models.review import Decision, ReviewItem, ReviewStatus

_STATUS: dict[str, ReviewStatus] = {"pending": "pending", "approved": "approved"}


def items(wiki: Wiki, *, everything: bool = False) -> list[ReviewItem]:
    knowledge = Knowledge(wiki.workspace)
    pinned = set[str]()
    # The queue names a damaged `state.toml`, which hides no item.
    with suppress(AgentxError):
        pinned = {pin.key for pin in knowledge.pins()}
    rows = (row for row in knowledge.inbox() if everything or row.status == "pending")
    return [_item(knowledge, row, pinned) for row in rows]


def damage(wiki: Wiki) -> list[str]:
    def read() -> None:
        knowledge = Knowledge(wiki.workspace)
        # A decision also reads the facts that stand, and the pins.
        if any(row.status == "pending" for row in knowledge.inbox()):
            knowledge.read(lambda database: None)
            knowledge.pins()

    return errors_of(read)


def approve(wiki: Wiki, item: ReviewItem, decision: Decision) -> str:
    return approve_row(wiki.workspace, item.id, decision).message


def reject(wiki: Wiki, item: ReviewItem, decision: Decision) -> str:
    return reject_row(wiki.workspace, item.id, decision).message


def _item(knowledge: Knowledge, row: EntityFact, pinned: set[str]) -> ReviewItem:
    is_pending = row.status == "pending"
    old = target_of(knowledge, row) if row.action and is_pending else None
    after = None if row.action == "retire" else row
    return ReviewItem(
        id=row.id,
        kind="knowledge",
        status=_STATUS.get(row.status, "rejected"),
        title=one_line(headline(row), 200),
        agent=row.author or None,
        created_at=row.first_seen,
        target=row.target or row.id,
        text=row.text,
        evidence=tuple(_evidence(knowledge, row, pinned)),
        diff=diff_of(_written(old), _written(after), "fact") if is_pending else "",
        conflict=overtaken(knowledge, row) if is_pending else None,
        decided_by=row.decided_by,
        decided_at=row.decided_at,
        reason=row.reason,
    )


def _evidence(knowledge: Knowledge, row: EntityFact, pinned: set[str]) -> Iterator[str]:
    is_pending, via = row.status == "pending", f", via {row.source}" if row.source else ""
    yield f"Proposed by {', '.join(row.contributors) or 'someone'}{via}."
    yield from filter(None, row.evidence)
    if row.likely_duplicate_of:
        like = knowledge.get(row.likely_duplicate_of) if is_pending else None
        yield f"A likely duplicate of {row.likely_duplicate_of}" + (f": {like.text}" if like else ".")
    if is_pending and not row.action and fact_key(row) in pinned:
        yield "It is pinned: every prompt will have it."


def _written(fact: EntityFact | None) -> str:
    return f"kind   {fact.kind}\nabout  {', '.join(fact.about)}\ntext   {fact.text}" if fact else ""
