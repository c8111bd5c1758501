"""Adding facts to an agent's file: merging duplicates, flagging rewordings, and keeping it short."""

from collections import Counter
from datetime import UTC, datetime

from agentx_core.memory.fact_file import Line, change_lines, line_of, read_lines
from agentx_core.memory.likeness import is_rewording, sameness_key, terms_of
from agentx_core.memory.status import status_of
from agentx_core.memory.times import time_in
from agentx_core.wiki.folder import Wiki
from agentx_models.memory import MemoryFact

MAX_FACTS = 200
ROOM_FOR_HELD = 20
"""Held facts get what the others leave of `MAX_FACTS`, and this many even when that is nothing."""


def add_facts(wiki: Wiki, agent: str, facts: list[MemoryFact]) -> list[MemoryFact]:
    """Returns those that were new, as stored. Hearing a fact again changes nothing about it."""
    added: list[MemoryFact] = []

    def change(lines: list[Line]) -> list[Line]:
        now = datetime.now(UTC)
        added.clear()
        statuses = {line: status_of(line.fact, now) for line in lines if line.fact}
        # Each statement that stands, with its line and its terms.
        standing = {
            sameness_key(text): (line, set(terms_of(text)))
            for line, status in statuses.items()
            if line.fact and status not in ("expired", "secret")
            for text in filter(None, (line.fact.content, line.fact.edited_from))
        }
        for fact in facts:
            status, key, terms = status_of(fact, now), sameness_key(fact.content), set(terms_of(fact.content))
            if status not in ("used", "held"):
                continue
            if same := standing.get(key):
                if not (status == "used" and statuses[same[0]] == "held"):
                    continue
                # A visitor's saying it first must not keep a trusted source's fact from use.
                lines.remove(standing.pop(key)[0])
            alike = (
                line.fact.id
                for line, theirs in standing.values()
                if line.fact
                and is_rewording(terms, theirs)
                and (status == "held" or statuses[line] == "used")
            )
            fact = fact.model_copy(update={"likely_duplicate_of": next(alike, None)})
            line = line_of(fact.to_json(), agent)
            lines.append(line)
            standing[key], statuses[line] = (line, terms), status
            added.append(fact)
        return _pruned(lines, now)

    if facts:
        change_lines(wiki, agent, change)
    return added


def forget_expired(wiki: Wiki, agent: str) -> None:
    now = datetime.now(UTC)

    def unexpired(lines: list[Line]) -> list[Line]:
        return [line for line in lines if not line.fact or status_of(line.fact, now) != "expired"]

    if unexpired(lines := read_lines(wiki, agent)) != lines:
        change_lines(wiki, agent, unexpired)


def _pruned(lines: list[Line], now: datetime) -> list[Line]:
    """Held facts only ever displace one another. Rejections and unreadable lines always stay."""
    facts = {at: line.fact for at, line in enumerate(lines) if line.fact}
    statuses = {at: status_of(fact, now) for at, fact in facts.items()}
    gone = {at for at in facts if statuses[at] == "expired"}
    used = sorted((at for at in facts if statuses[at] == "used"), key=lambda at: _worth(facts[at]))
    gone.update(used[: max(len(used) - MAX_FACTS, 0)])
    held = {
        at: (each.source.channel, each.source.chat_id) for at, each in facts.items() if statuses[at] == "held"
    }
    room = max(MAX_FACTS - (len(facts) - len(gone) - len(held)), ROOM_FOR_HELD)
    chats = Counter(held.values())
    while len(held) > room:
        # The oldest, from the chat that has sent most.
        oldest = max(held, key=lambda at: chats[held[at]])
        chats[held.pop(oldest)] -= 1
        gone.add(oldest)
    return [line for at, line in enumerate(lines) if at not in gone]


def _worth(fact: MemoryFact) -> tuple[bool, datetime]:
    times = (fact.created_at, fact.last_accessed, fact.reviewed_at)
    return fact.review == "approved", max(map(time_in, times))
