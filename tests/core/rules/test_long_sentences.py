"""At this size, a pattern that is tried again from every character would take many minutes."""

from agentx_core.rules.clauses import clauses_of
from agentx_core.rules.references import find_references
from agentx_core.rules.roles import predicate_of

WORDS = "word " * 60_000


def test_a_subject_is_found_after_many_words():
    assert predicate_of(f"{WORDS}(", ") is open") == "is open"
    assert predicate_of(f"{WORDS}but the fix", "is open") == "is open"


def test_a_clause_is_found_after_many_words():
    text = f"#1 is closed {WORDS}#2 is open"
    clauses, _ = clauses_of(text, find_references(text))
    assert clauses[-1].after == "is open"
