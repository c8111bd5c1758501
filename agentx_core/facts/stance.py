"""Whether a sentence gives another value than a checked fact does.

A good line must not be called out of date. So it `differs` only if it names the subject and the attribute,
puts something of the value's shape where a value stands, and says nothing else.
"""

import re
from collections.abc import Sequence
from itertools import groupby
from typing import Literal, NamedTuple

from agentx_core.facts.matching import KINDS_OF_THING, Text
from agentx_core.facts.terms import (
    FILLER,
    LINKING,
    PLACING,
    STATES,
    is_grammar,
    name_terms,
    terms,
    vocabulary,
)
from agentx_models.facts import CheckedFact

Stance = Literal["agrees", "differs", "may differ"]

_STRONGEST_FIRST: tuple[Stance, ...] = ("agrees", "differs", "may differ")
_CLAUSES = re.compile(r"[;,] |\s[(—–]\s?|\)|\b(?:and|but|because|so|which|while|as of|since)\s", re.I)
_NOT_NOW = re.compile(
    r"(?<![\w.-])(?:was|were|ran|had|used to|formerly|previously|originally|until|before|old|former|previous"
    r"|if|unless|when|should|could|would|might|(?-i:may)|can|must|will|for example|e\.g\.|in (?:19|20)\d\d)"
    r"(?![\w-]|\.\w)|\?(?!\w)",
    re.I,
)
_DENIAL = re.compile(r"\b(?:not|never|no longer)\b|n['’]t\b", re.I)
_IS = re.compile(r"[:=|](?=[*_]*(?:\s|$))|\b(?:are|remains?|stays?|is (?:\w+ )?set to)\b")
_PREPOSITIONS = frozenset(("in", "on", "at", "to", "by", "for"))
_ELSEWHERE = vocabulary("staging test testing dev development sandbox preview local")
_COMMENTS = vocabulary(
    "important configurable optional chosen shown visible available different same unknown below above"
    " permanent immutable mandatory confidential responsible one two single default nearest primary own every"
)


class _Word(NamedTuple):
    written: str
    terms: tuple[str, ...]
    is_new: bool
    """Neither grammar nor a word of the subject or the attribute."""

    @property
    def is_name(self) -> bool:
        return bool(re.search(r"^[A-Z`\"“]|\d|\w[-./@]\w", self.written.lstrip("*_[")))


def may_speak_of(fact: CheckedFact, text: Text) -> bool:
    """A quick test that passes every text for which `stance_of` has an answer."""
    return (
        text.has(name_terms(fact.attribute))
        or has_earlier_value(fact, text)
        or (STATES.issuperset(name_terms(fact.value)) and not STATES.isdisjoint(text.terms))
        or _gives_a_version(fact, text)
    )


def has_earlier_value(fact: CheckedFact, text: Text) -> bool:
    return any(holds(text, old.value) for old in fact.history or ())


def holds(text: Text, value: str) -> bool:
    """Whether the value's words stand together in the text. `2.4` stands for `2.4.1`."""
    wanted = name_terms(value)
    if not wanted:
        return False
    if len(wanted) == 1 and "." in wanted[0]:
        return any("." in term and f"{wanted[0]}.".startswith(f"{term}.") for term in text.terms)
    if not text.terms.issuperset(wanted):
        return False
    order = [term for term in text.order if term in wanted or not is_grammar(term)]
    return any(tuple(order[at : at + len(wanted)]) == wanted for at in range(len(order)))


def stance_of(fact: CheckedFact, sentence: str, above: str = "") -> Stance | None:
    """None when the sentence gives no value for the fact's subject and attribute.

    `above` is the page's title and the headings over the sentence, which may name the subject.
    """
    subject = name_terms(fact.subject)
    short = [term for term in subject if term not in KINDS_OF_THING] or subject
    around = Text(f"{above} . {sentence}")
    if not (name_terms(fact.attribute) and name_terms(fact.value) and around.has(short)):
        return None
    if (around.terms & _ELSEWHERE).difference(terms(fact.statement)):
        return None
    stances = set[Stance | None]()
    for clause in _CLAUSES.split(sentence):
        text = Text(clause)
        is_named = text.has(short)
        if not _NOT_NOW.search(clause) and (is_named or Text(above).has(short) or "its" in text.terms):
            stances.add(_stance(fact, clause, text, is_named))
    found = next((stance for stance in _STRONGEST_FIRST if stance in stances), None)
    is_hedged = _NOT_NOW.search(sentence) or holds(Text(sentence), fact.value)
    return "may differ" if found == "differs" and is_hedged else found


def _stance(fact: CheckedFact, clause: str, text: Text, is_named: bool) -> Stance | None:
    known = {*name_terms(fact.subject), *name_terms(fact.attribute)}
    words = _words(clause, known)
    runs = _runs(words)
    is_stated = text.has(name_terms(fact.attribute)) or _gives_a_version(fact, text)
    was_true = is_named and has_earlier_value(fact, text)
    if not (is_stated or (is_named and may_speak_of(fact, text))):
        return None
    if holds(text, fact.value):
        return "may differ" if _DENIAL.search(clause) else "agrees"
    values = [run for run in runs if _is_a_value(fact, words, *run, was_true=was_true)]
    others = [run for run in runs if run not in values]
    if not values or _DENIAL.search(clause) or any(_qualifies(words, known, *run) for run in others):
        return None
    # Under a heading that names the subject, a clause may still have a subject of its own.
    if not is_named and any(start < values[0][0] for start, _ in others):
        return None
    given = Text(" ".join(word.written for word in words[slice(*values[0])]))
    if not (is_stated or was_true or given.terms <= STATES):
        return None
    is_plain = not others and len(values) == 1 and (is_stated or was_true) and _has_the_unit(fact, given)
    return "differs" if is_plain or (was_true and is_stated) else "may differ"


def _words(clause: str, known: set[str]) -> list[_Word]:
    """`us-east-2` is one word. Articles and words such as "currently" are left out."""

    def linked(verb: re.Match[str]) -> str:
        return verb[0] if known.issuperset(terms(verb[0])) else "located"

    found = []
    for written in _IS.sub(" is ", PLACING.sub(linked, clause)).split():
        parts = tuple(terms(written))
        is_kind = written.islower() and KINDS_OF_THING.issuperset(parts)
        if parts and not (
            len(parts) == 1 and parts[0] not in known and parts[0] in FILLER | {"the", "a", "an"}
        ):
            is_new = not is_kind and not all(
                is_grammar(part) or part in known or part in LINKING for part in parts
            )
            found.append(_Word(written, parts, is_new))
    return found


def _runs(words: list[_Word]) -> list[tuple[int, int]]:
    spans, at = [], 0
    for is_new, group in groupby(words, lambda word: word.is_new):
        size = len(list(group))
        spans += [(at, at + size)] * is_new
        at += size
    return spans


def _is_a_value(fact: CheckedFact, words: list[_Word], start: int, end: int, *, was_true: bool) -> bool:
    """Whether those words stand where a value would."""
    if not _has_the_shape(fact, words[start:end]):
        return False
    attribute, is_name = name_terms(fact.attribute), words[start].is_name
    second, first = (words[at].terms[-1] if at >= 0 else "" for at in (start - 2, start - 1))
    following = words[end].terms[0] if end < len(words) else ""
    if first == "is":
        return following not in ("by", "is")
    if first in _PREPOSITIONS:
        if following == attribute[0] or was_true:
            return True
        # "Runs on" takes "on" and no other: "runs at night" says something else.
        own = terms(fact.attribute)[-1]
        if second != attribute[-1] or own in _PREPOSITIONS:
            return (second, first) == (attribute[-1], own)
        # After a verb ("is owned by", "is kept for"), and not after a noun ("the region for").
        return start > 2 and words[start - 3].terms == ("is",)
    if first == attribute[-1] and terms(fact.attribute)[-1] not in _PREPOSITIONS:
        return is_name or second in _PREPOSITIONS
    if first in LINKING:
        return following == attribute[0] or (is_name and first != attribute[-1])
    if (second, first) == (attribute[-1], "of"):
        return words[start].terms[0][0].isdigit()
    # "Payments owns the ledger", "Kim is the owner".
    return not start and is_name and (following == "is" or following == "own" == attribute[0])


def _has_the_shape(fact: CheckedFact, given: Sequence[_Word]) -> bool:
    value, parts = name_terms(fact.value), [part for word in given for part in word.terms]
    if len(given) > len(fact.value.split()) + 2 or parts[0] in _COMMENTS:
        return False
    if value[0][0].isdigit():
        return any(part[0].isdigit() and ("." in part) == ("." in value[0]) for part in parts)
    if re.fullmatch(r"[a-z]+(?:ed|ing|ly)\W*", given[0].written) and parts[0] not in STATES:
        return False
    return given[0].is_name or not fact.value[0].isupper() or STATES.issuperset(parts)


def _has_the_unit(fact: CheckedFact, given: Text) -> bool:
    """ "5 weeks" may be the same as "35 days"."""
    value = name_terms(fact.value)
    return not value[0][0].isdigit() or all(term in given.terms for term in value if not term[0].isdigit())


def _gives_a_version(fact: CheckedFact, text: Text) -> bool:
    """ "Production runs 2.3.0" gives the production version without the word."""
    attribute = name_terms(fact.attribute)
    return (
        attribute[-1:] == ("version",)
        and text.has(attribute[:-1])
        and any("." in term for term in text.terms)
    )


def _qualifies(words: list[_Word], known: set[str], start: int, end: int) -> bool:
    """ "The replica's host" and "the host of the cache" are other things than the host."""

    def is_known(at: int) -> bool:
        return 0 <= at < len(words) and words[at].terms[-1] in known

    is_of = start > 0 and words[start - 1].terms in (("of",), ("for",)) and is_known(start - 2)
    return is_of or is_known(start - 1) or is_known(end)
