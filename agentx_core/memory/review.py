"""Held memory facts in the review queue. A decision is one atomic rewrite of one file."""

from datetime import UTC, datetime
from typing import Any

from agentx_core.errors import AgentxError, Conflict, UsageError
from agentx_core.memory.fact_file import Line, agents_with_facts, change_lines, read_lines, unreadable
from agentx_core.memory.status import status_of, trust_in
from agentx_core.review.damage import errors_of
from agentx_core.review.deciding import AlreadyDecided, diff_of
from agentx_core.secrets import mask, refuse_secret
from agentx_core.text import one_line
from agentx_core.wiki.folder import Wiki
from agentx_models.memory import MemoryFact
from agentx_models.review import Decision, ReviewItem, ReviewStatus

_MAX_EDIT_CHARS = 2000
_DECIDED: dict[str | None, ReviewStatus] = {"approved": "approved", "rejected": "rejected"}


class NoSuchFact(AgentxError):
    def __init__(self, id: str, next_step: str = "") -> None:
        cause = f'There is no memory fact "{one_line(id, 60)}".'
        super().__init__(cause, next_step or "See `agentx memory facts held`.")


def items(wiki: Wiki, *, everything: bool = False) -> list[ReviewItem]:
    now, found = datetime.now(UTC), []
    for agent in agents_with_facts(wiki):
        facts = [line.fact for line in read_lines(wiki, agent) if line.fact]
        for fact in facts:
            status = status_of(fact, now)
            if status == "held" or (everything and status != "secret" and fact.review in _DECIDED):
                found.append(_item(fact, facts))
    return found


def find(wiki: Wiki, id: str, agent: str | None = None) -> ReviewItem:
    """Any fact by its id, held or not."""
    found, warnings = [], []
    for each in [agent] if agent else agents_with_facts(wiki):
        lines = read_lines(wiki, each)
        facts = [line.fact for line in lines if line.fact]
        warnings += unreadable(wiki, each, lines)
        found += [_item(fact, facts) for fact in facts if fact.id == id][:1]
    if len(found) > 1:
        raise UsageError(f"Several agents have a fact {id}.", "Give --agent.")
    if not found:
        raise NoSuchFact(id, " ".join(warnings))
    return found[0]


def damage(wiki: Wiki) -> list[str]:
    skipped: list[str] = []

    def read() -> None:
        for agent in agents_with_facts(wiki):
            skipped.extend(unreadable(wiki, agent, read_lines(wiki, agent)))

    return errors_of(read) + skipped


def approve(wiki: Wiki, item: ReviewItem, decision: Decision) -> str:
    _decide(wiki, item, decision, "approved")
    return f"Approved {item.id}: {item.agent} may now be reminded of it."


def reject(wiki: Wiki, item: ReviewItem, decision: Decision) -> str:
    """A fact that is in use without ever having been held can be rejected too."""
    _decide(wiki, item, decision, "rejected")
    return f"Rejected {item.id}: {item.agent} will not be reminded of it, nor learn it again."


def _decide(wiki: Wiki, item: ReviewItem, decision: Decision, review: str) -> None:
    agent = item.agent or ""

    def decided(line: Line) -> Line:
        if (fact := line.fact) is None or fact.id != item.id:
            return line
        if fact.review in _DECIDED and (fact.review == review or not decision.force):
            undo = "" if fact.review == review else "To reverse that, add --force."
            raise AlreadyDecided(item.id, str(fact.review), fact.reviewed_by, undo)
        keys = _approval(fact, item, decision) if review == "approved" else {}
        return line.with_keys(
            agent,
            review=review,
            reviewedBy=decision.by,
            reviewedAt=decision.at,
            reviewReason=decision.reason,
            **keys,
        )

    def change(lines: list[Line]) -> list[Line]:
        if not any(line.fact and line.fact.id == item.id for line in lines):
            raise NoSuchFact(item.id)
        return list(map(decided, lines))

    change_lines(wiki, agent, change)


def _approval(fact: MemoryFact, item: ReviewItem, decision: Decision) -> dict[str, Any]:
    status = status_of(fact, datetime.now(UTC))
    if status == "secret":
        raise AgentxError(f"{fact.id} holds a password, key or token.", "Run `agentx memory facts scrub`.")
    if status in ("used", "expired"):
        state = "is in use already" if status == "used" else "has expired"
        raise AgentxError(f"{fact.id} {state}.", "See `agentx memory facts held` for those that wait.")
    if mask(fact.content) != item.text and not decision.force:
        raise Conflict(
            f"{fact.id} has changed since it was shown.", "Read it again, or approve with --force."
        )
    if decision.text is None or (text := one_line(decision.text)) == fact.content:
        return {}
    if not 0 < len(text) <= _MAX_EDIT_CHARS:
        raise UsageError(f"A fact has from 1 to {_MAX_EDIT_CHARS:,} characters.", "Correct the text.")
    refuse_secret(text, "the fact")
    keywords = [word for word in fact.keywords if word.lower() in text.lower()]
    return {"content": text, "keywords": keywords, "editedFrom": fact.content}


def _item(fact: MemoryFact, facts: list[MemoryFact]) -> ReviewItem:
    source, text = fact.source, mask(fact.content)
    where = (source.sender, f"on {source.channel or 'an unknown channel'} ({trust_in(fact)})")
    when = (source.chat_id and f"in chat {source.chat_id}", source.date and f"on {source.date}")
    evidence = [" ".join(filter(None, ("From", *where, *when)))]
    if fact.quote:
        evidence.append(f'Said: "{fact.quote}"')
    for twin in facts:
        if twin.id == fact.likely_duplicate_of:
            evidence.append(f"Likely a duplicate of {twin.id} ({twin.review or 'in use'}): {twin.content}")
    return ReviewItem(
        id=fact.id,
        kind="memory",
        status=_DECIDED.get(fact.review, "pending"),
        title=one_line(text, 100),
        agent=fact.agent_id,
        created_at=fact.created_at,
        target=fact.id,
        text=text,
        evidence=tuple(one_line(mask(line), 700) for line in evidence),
        diff=diff_of("", text, f"memory of {fact.agent_id}"),
        decided_by=fact.reviewed_by,
        decided_at=fact.reviewed_at,
        reason=fact.review_reason,
    )
