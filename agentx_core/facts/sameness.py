"""Ids as AgentX derives them, and when two texts say the same."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable

from agentx_models.facts import CheckedFact

_SIGNS = r"[<>≤≥≠]=?|[!=]=|(?<!\w)-(?=\d)|\b(?:not|no|never)\b|n't"


def norm(text: str) -> str:
    return " ".join(text.lower().split())


def digest(length: int, *parts: str) -> str:
    data = "\0".join(parts).encode(errors="replace")
    return hashlib.sha1(data, usedforsecurity=False).hexdigest()[:length]


def fact_id(subject: str, attribute: str) -> str:
    return f"f-{digest(10, norm(subject), norm(attribute))}"


def plain(text: str) -> str:
    """Case, spacing, a leading "the" and a final full stop make no difference. Every other sign does."""
    text = norm(unicodedata.normalize("NFC", text)).removeprefix("the ")
    return re.sub(r"(?<=[^.\s])[.。]$", "", text) if text.endswith((".", "。")) else text


def find_fact(facts: Iterable[CheckedFact], subject: str, attribute: str) -> CheckedFact | None:
    """The one fact with which a value for this subject and attribute can agree or conflict."""
    wanted, id = (plain(subject), plain(attribute)), fact_id(subject, attribute)
    same = [
        fact
        for fact in facts
        if fact.id == id or (plain(fact.subject) == wanted[0] and plain(fact.attribute) == wanted[1])
    ]
    return min(same, key=lambda fact: fact.id != id, default=None)


def _is_reworded(one: str, other: str) -> bool:
    """The same words and signs in any order and form: "A owns B" and "B is owned by A"."""
    from agentx_core.facts.terms import name_terms

    mine, theirs = name_terms(one), name_terms(other)
    return (
        set(mine) == set(theirs)
        and _numbers(mine) == _numbers(theirs)
        and re.findall(_SIGNS, one.lower()) == re.findall(_SIGNS, other.lower())
    )


def reworded_among(text: str, others: Iterable[tuple[str, str]]) -> str | None:
    """The id of the first of the `(id, text)` pairs that says the same in other words."""
    from agentx_core.facts.terms import name_terms

    # Numbers are never reworded, and looking for them first spares most of the work.
    numbers = _numbers(name_terms(text))
    likely = (pair for pair in others if all(number in pair[1].replace(",", "") for number in numbers))
    return next((id for id, other in likely if _is_reworded(text, other)), None)


def similar_fact(facts: list[CheckedFact], subject: str, attribute: str, value: str) -> CheckedFact | None:
    """One that states the same, or that is about the same under another name."""
    id = reworded_among(
        f"{subject} {attribute} {value}",
        ((fact.id, f"{fact.subject} {fact.attribute} {fact.value}") for fact in facts),
    )
    id = id or reworded_among(
        f"{subject} {attribute}", ((fact.id, f"{fact.subject} {fact.attribute}") for fact in facts)
    )
    return next((fact for fact in facts if fact.id == id), None)


def _numbers(terms: tuple[str, ...]) -> list[str]:
    return [term for term in terms if term[0].isdigit()]
