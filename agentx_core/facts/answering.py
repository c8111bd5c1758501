"""Whether a fact answers a question, judged by words alone.

A fact answers only if the question names its subject, asks for its attribute and asks for nothing else. A
word that is left over may make it another thing: "the ledger replica's host" is not the ledger's.
"""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from agentx_core.facts.matching import KINDS_OF_THING, Text, subjects_named
from agentx_core.facts.screening import holds_secret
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

_MOST_FACTS = 5
_CLAUSES = re.compile(
    r"[?!;,？。，]|[.:](?:\s|$)|\s[(—–-]\s?|\b(?:and|but|because|since|after|before|so|while|given)\b", re.I
)
_NOT_FOR_A_VALUE = re.compile(
    r"\b(?:why|how (?:do|does|did|can|could|should|would|to)|what (?:happens|if|does \w.* mean)|configurable"
    r"|(?:was|were|did|(?<=who )\w+ed)\b[^.?]{0,100}\bbefore)\b",
    re.I,
)
_FOR_EVERYTHING = re.compile(
    r"\b(?:know about|(?:tell \w+|facts?|details?|information) (?:about|on))\b", re.I
)
_ASKING = re.compile(r"(?i)\b(how(?= (?:long|often|soon)\b)|wh(?:ich|at)(?= (?:team|person)\b)) \w+")
_A_KIND = re.compile(r"\b[Ww]h(?:ich|at) ([A-Z]{2,5}) ")
_YES_OR_NO = re.compile(r"\s*(?:is|are|was|were|do|does|did|has|have)\b", re.I)
_OF_THE_PAST = re.compile(r"\b(?:was|were|did|used to|will|should)\b", re.I)
_STATUS = vocabulary("status health")
_ABOUT = vocabulary("fact detail information")
_ASKED_BY = {
    "where": vocabulary("region host location address url folder path zone datacenter"),
    "who": vocabulary("owner maintainer lead manager contact"),
    "when": vocabulary("date day weekday time deadline schedule"),
}
_NOT_A_PERSON = _ASKED_BY["where"] | LINKING | vocabulary("up status version plan port cost")
_A_TIME = re.compile(
    r"\d:\d|\b\d{4}\b|\d ?(?:[smhd]|ms|[ap]m)\b|(?:second|minute|hour|day|night|week|month|quarter|year)"
    r"|\b(?:daily|every|never|forever|annual\w*|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)",
    re.I,
)
_SAME_THING = vocabulary("account service system app application project issue ticket pr mr")
_PARTS = vocabulary("replica backup mirror standby clone copy sandbox")
_OTHER_PLACES = _PARTS | vocabulary("staging production prod test dev development qa preview local canary")
_A_SENTENCE = re.compile(r"(?i)\b(?:wh(?:at|ich|om?|ere|en)|how|is|are|was|were|do|does|did|i|we)\b")
_A_NAMED_SETTING = re.compile(r"\s*(?:[Ii]n|[Ff]or|[Aa]t|[Oo]n) (?:the )?[A-Z]")
_NEGATED = re.compile(r"(?i)\bnot\b|n['’]t\b")
_ROLES = _ASKED_BY["who"] | vocabulary("approver")
_ACTOR = re.compile(
    r"(?i)\b(?:do|does|did) (.+?) (?:own|manage|maintain|lead|approve)\b"
    r"|\b(?:owned|managed|maintained|led|approved) by (.+)|\bwhose \w+ is (.+)"
)
_SETTING_UP = vocabulary("set configure use")
_HAVING = vocabulary("expose bind open allow accept hold offer belong report get pay")


class Reply(NamedTuple):
    fact: CheckedFact
    exact: bool
    """The question asks for this and for nothing more."""


class _Fit(NamedTuple):
    fact: CheckedFact
    exact: bool
    covered: frozenset[str]


def facts_answering(facts: Sequence[CheckedFact], question: str) -> list[Reply]:
    """Best first, for each clause of the question in turn."""
    whole = Text(question)
    named = subjects_named(facts, whole)
    candidates = [fact for fact in facts if fact.subject in named]
    if not candidates or _NOT_FOR_A_VALUE.search(question):
        return []
    names = {term for subject in named for term in name_terms(subject)}
    fits: list[_Fit] = []
    all_answered = not _OF_THE_PAST.search(question)
    for clause in filter(str.strip, _CLAUSES.split(question)):
        text = Text(_ASKING.sub(r"\1", clause))
        found = [fit for fact in candidates if (fit := _fit(fact, clause, text, whole))]
        found = [fit for fit in found if fit.exact] or found
        widest = max((len(fit.covered) for fit in found), default=0)
        best = [fit for fit in found if len(fit.covered) == widest]
        fits += best
        all_answered &= len(best) == 1 or (not best and not _content(text) - names - FILLER)
    # A phrase that another fact answers ("...and the staging host") is a question of its own.
    setting = _setting(question).difference(*(terms(fit.fact.statement) for fit in fits))
    replies = (
        {}
        if setting
        else {fit.fact.id: Reply(fit.fact, fit.exact and all_answered) for fit in fits[: 4 * _MOST_FACTS]}
    )
    return [reply for reply in replies.values() if not holds_secret(reply.fact)][:_MOST_FACTS]


def _setting(question: str) -> set[str]:
    """What a phrase beside the question narrows it to: "In staging, what is the host?"."""
    found = set[str]()
    for phrase in (clause for clause in _CLAUSES.split(question) if not _A_SENTENCE.search(clause)):
        words = _content(Text(phrase)) - FILLER
        found |= words if _A_NAMED_SETTING.match(phrase) else words & _OTHER_PLACES
    return found


def _fit(fact: CheckedFact, clause: str, text: Text, whole: Text) -> _Fit | None:
    subject, attribute = name_terms(fact.subject), name_terms(fact.attribute)
    if _FOR_EVERYTHING.search(clause) and not _content(whole) - set(subject) - FILLER - _ABOUT:
        return _Fit(fact, False, whole.terms.intersection(subject))
    values = [name_terms(value) for value in (fact.value, *(old.value for old in fact.history or ()))]
    guessed = {term for value in values if text.has(value) for term in value} - set(subject)
    states = text.terms & STATES if _STATUS.intersection(attribute) else frozenset()
    is_yes_or_no = bool(_YES_OR_NO.match(clause))
    in_full = text.has(attribute) and not set(attribute) <= set(subject)
    by_last_word = text.has(attribute[-1:]) and attribute[-1] not in {*subject, *FILLER, *STATES}
    if not (
        in_full
        or by_last_word
        or _is_implied(subject, attribute, text)
        or (is_yes_or_no and (guessed or states))
    ):
        return None
    rest = _content(text) - {*subject, *attribute} - guessed - states - FILLER - LINKING
    rest -= set(terms(" ".join(PLACING.findall(clause) + _A_KIND.findall(clause))))
    # A clause with no subject of its own ("...and its port?") takes the question's.
    if not text.terms.intersection(subject) and (rest or _names_a_part(subject, whole)):
        return None
    exact = not rest and (in_full or (by_last_word and attribute[-1] in _STATUS))
    if not KINDS_OF_THING.intersection(subject):
        rest -= _SAME_THING
    if rest and not (in_full and _is_aside(rest, subject, text, is_yes_or_no)):
        return None
    covered = text.terms.intersection((*subject, *attribute))
    return _Fit(fact, exact, covered) if _is_of_the_kind_asked(fact, clause) else None


def _content(text: Text) -> frozenset[str]:
    return frozenset(term for term in text.terms if not is_grammar(term))


def _is_implied(subject: Sequence[str], attribute: Sequence[str], text: Text) -> bool:
    """ "Where is it?" asks for its host, and "What is the deploy folder?" for its path."""
    if not attribute or not text.terms.issuperset(attribute[:-1]):
        return False
    return any(
        attribute[-1] in asked and (word in text.terms or ("what" in text.terms and subject[-1] in asked))
        for word, asked in _ASKED_BY.items()
    )


def _names_a_part(subject: Sequence[str], question: Text) -> bool:
    return any(term == subject[-1] and after in _PARTS for term, after in pairwise(question.order))


def _is_of_the_kind_asked(fact: CheckedFact, clause: str) -> bool:
    """ "Who runs the ledger?" and "When does it run?" do not ask what it runs on."""
    subject, attribute = name_terms(fact.subject), name_terms(fact.attribute)
    if _NEGATED.search(clause) and not re.match(r"(?i)\s*(?:is|are|do|does|has|have)(?:n['’]t)?\b", clause):
        return False
    # "Who does Tomas manage?" does not ask for his manager.
    actor = _ACTOR.search(clause) if _ROLES.intersection(attribute[-1:]) else None
    if actor and set(subject).intersection(terms(actor[actor.lastindex or 0])):
        return False
    setting_up = _SETTING_UP.intersection(terms(clause)).difference(subject, attribute)
    if setting_up and re.search(r"(?i)\b(?:who|where)\b", clause):
        return False
    if re.search(r"(?i)\bwho(?:m|se)?\b", clause):
        return not _NOT_A_PERSON.issuperset(attribute[-1:])
    if re.search(r"(?i)\b(?:when|how (?:long|often|soon))\b", clause):
        return bool(_ASKED_BY["when"].intersection(attribute) or _A_TIME.search(fact.value))
    return not (re.search(r"(?i)\bwhere\b", clause) and re.fullmatch(r"[\d.,:]+ \w+", fact.value))


def _is_aside(rest: frozenset[str], subject: Sequence[str], text: Text, is_yes_or_no: bool) -> bool:
    """A guess at the value ("Is the region north?") or the closing verb ("Which port does it expose?")."""
    order = text.order
    places = [at for at, term in enumerate(order) if term in rest]
    if places[-1] - places[0] >= len(rest) or len(rest) > 3:
        return False
    before, after = order[max(places[0] - 1, 0) : places[0]], order[places[-1] + 1 :]
    if is_yes_or_no:
        return not set(subject).intersection((*before, *after[:1])) and not {"in", "of", "for"} & set(before)
    has_verb = bool({"do", "does"} & text.terms) and rest <= _HAVING
    return has_verb and len(rest) == 1 and all(is_grammar(term) or term in FILLER for term in after)
