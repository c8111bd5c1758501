"""How each kind of record is put to an agent: as a statement, with where and when it comes from."""

import hashlib
import shlex
from datetime import UTC, datetime, timedelta

from agentx_core.context.block import Item
from agentx_core.context.replacing import statements_in
from agentx_core.facts.volatility import TRUSTED_DAYS, freshness_of, guess_volatility
from agentx_core.lessons.fitting import Lesson
from agentx_core.memory.likeness import sameness_key
from agentx_core.memory.status import is_unverified
from agentx_core.text import one_line, parse_time
from agentx_models.facts import CheckedFact
from agentx_models.memory import MemoryFact, NoteRecord

RULE = Item(
    "rule",
    "rule",
    "The practice here is to check a fact or say that it is unverified. One marked UNVERIFIED is checked "
    "again at its source before use; if it cannot be, the user is told so and asked.",
)
SUMMARY_RULE = Item(
    "summary",
    "rule",
    "What a summary of this conversation says of a bill, an account, an outage or a deploy is UNVERIFIED.",
)
POINTER = Item(
    "wiki",
    "wiki",
    'The wiki has more. The agentx_wiki_query tool, or `agentx wiki query "question"`, answers from it with '
    "citations, and `agentx wiki facts set` records a fact that was just checked.",
    short='The wiki has more: `agentx wiki query "question"`.',
)
LONGEST_BODY = 1000


def id_of(record: CheckedFact | NoteRecord | MemoryFact) -> str:
    """As a session's record, and so the lesson report, knows it."""
    if isinstance(record, NoteRecord):
        return f"note:{record.stem}"
    return f"memory:{record.id}" if isinstance(record, MemoryFact) else f"fact:{record.id}"


def fact_item(fact: CheckedFact, *, disputed: bool) -> Item:
    freshness = freshness_of(fact)
    when = {"fresh": "checked", "stale": "last checked", "unchecked": "no check time; recorded"}[freshness]
    origin = [
        f"{when} {_day(fact.verified_at)}" + (f" by {fact.verified_by}" if fact.verified_by else ""),
        f"source: {fact.source}" if fact.source else "",
        "another value was reported, and a person has yet to decide" if disputed else "",
    ]
    text = one_line(f"{_mark(freshness != 'fresh')}{fact.statement} ({'; '.join(filter(None, origin))})")
    return Item(id_of(fact), "fact", text, unverified=freshness != "fresh")


def note_item(note: NoteRecord, body: str) -> Item:
    """`body` is what is left of the note's own, once checked facts have replaced what they speak for."""
    unverified, dated = needs_a_check(note, body), note.checked or note.updated_at
    head = one_line(f"{_mark(unverified)}{note.description} (note {note.name}, {_day(dated)})")
    short = f"{head}\nIn full: `agentx memory show {shlex.quote(note.name)}`"
    id = id_of(note)
    if one_line(body) in ("", note.description):
        return Item(id, "note", head, unverified=unverified)
    if len(body) > LONGEST_BODY:
        return Item(id, "note", short, unverified=unverified)
    return Item(id, "note", f"{head}\n{body}", short, unverified)


def needs_a_check(note: NoteRecord, body: str) -> bool:
    """Whether it says what can change by itself, and was last checked too long ago."""
    checked = parse_time(note.checked or note.updated_at)
    is_recent = checked is not None and datetime.now(UTC) - checked < timedelta(days=TRUSTED_DAYS)
    # Feedback is a rule that somebody gave, which lasts whatever it speaks of.
    if is_recent or note.type == "feedback":
        return False
    said = statements_in(f"{note.description}\n{body[:LONGEST_BODY]}")
    return any(guess_volatility(sentence) != "stable" for sentence in said)


def memory_item(fact: MemoryFact, content: str) -> Item:
    unverified = is_unverified(fact)
    origin = ", ".join(filter(None, [fact.source.channel, _day(fact.created_at)]))
    text = one_line(f"{_mark(unverified)}{content} ({origin})")
    return Item(id_of(fact), "memory", text, unverified=unverified)


def claim_item(claim: str) -> Item:
    id = hashlib.sha256(sameness_key(claim).encode(errors="replace")).hexdigest()[:10]
    return Item(f"claim:{id}", "claim", one_line(f"{_mark(True)}{claim}"), unverified=True)


def lesson_item(lesson: Lesson) -> Item:
    head = one_line(f"{lesson.title} ({lesson.path})")
    body = lesson.text.removeprefix(f"# {lesson.title}\n")
    short = f"{head}\nIn full: `agentx wiki read {shlex.quote(lesson.path)}`"
    return Item(lesson.id, "lesson", f"{head}\n{body}", short)


def _mark(unverified: bool) -> str:
    return "UNVERIFIED, to be checked or asked about: " if unverified else ""


def _day(stored: str) -> str:
    time = parse_time(stored)
    return time.date().isoformat() if time else "on an unknown day"
