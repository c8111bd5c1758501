"""Whether a quote bears out a claim, as far as code can tell."""

import re

from agentx_core.answer.particulars import Particulars, particulars_of, states_by_root
from agentx_core.answer.quote_lookup import Quoted
from agentx_core.rules.clauses import simplify
from agentx_core.rules.doubts import progress_words
from agentx_core.search.analysis import content_terms, language_of

_SHARE_OF_WORDS = 0.5
_DENIAL = re.compile(r"\b(?:not|never|no|cannot|nor|neither|nobody|nothing|none)\b|n't\b")
_YES_OR_NO = re.compile(r"(?:is|are|was|were|do|does|did|can|could|should|will|has|have|may|must)\b", re.I)
_BOUND = re.compile(
    r"\b(?:(?P<upper>under|below|at most|up to|less than|fewer than|within)|(?P<lower>over|above"
    r"|at least|more than)) \W?\d"
)
_OPENING = re.compile(r"^(?:yes|no)[,.:;—-] ?")
_CLAUSES = re.compile(r"[,;:.] | \b(?:but|and|because|so|while|unless|although)\b ")


def evidence_in(quoted: Quoted) -> Particulars:
    """What the quote holds and its sentences too. A quote can leave out the "not" before it."""
    inside, whole = particulars_of(quoted.text), particulars_of(_sentences(quoted))
    named = {state for state, _ in inside.states}
    parsed = {state for state, _ in whole.states}
    by_root = {
        item
        for item in states_by_root(quoted.text) & states_by_root(_sentences(quoted))
        if item[0] not in parsed
    }
    return Particulars(
        numbers=inside.numbers & whole.numbers,
        dates=inside.dates & whole.dates,
        states=frozenset(item for item in whole.states if item[0] in named) | by_root,
        amounts=whole.amounts,
    )


def objection(claim: str, quoted: Quoted, question: str) -> str | None:
    """Why the quote does not carry the claim, or None."""
    if particulars_of(claim).beyond(evidence_in(quoted)):
        return "it gives a number, date or state that its evidence does not"
    page, language = quoted.page, quoted.page.language
    said, in_quote = set(content_terms(claim, language)), set(content_terms(quoted.text, language))
    if _is_translated(claim, quoted, question):
        return None if len(in_quote) >= 3 else "its quote is too short to carry it"
    sentences = _sentences(quoted)
    around = " ".join((sentences, *quoted.headings, question))
    words = {term for term in said if not term[0].isdigit()}
    borne_out = words.intersection(content_terms(around, language))
    if not said & in_quote or len(borne_out) < _SHARE_OF_WORDS * len(words):
        return "it has too little in common with its quote"
    if _is_denied(claim, said, language) != _is_denied(sentences, said, language):
        return "it affirms what its quote denies, or the reverse"
    turns_a_bound = _bounds(sentences) and _bounds(claim) - _bounds(sentences)
    if turns_a_bound or _swaps_a_number(claim, sentences, language):
        return "it gives a number to something else than its quote does"
    if page.findings.leads() and progress_words(claim, question) - progress_words(sentences, question):
        return "it says how things stand, and its quote does not"
    return None


def is_exact(claim: str, quoted: Quoted, question: str) -> bool:
    """Whether it has no word of its own. Those of a yes-or-no question are a guess, and so do not count."""
    page = quoted.page
    asked = "" if _YES_OR_NO.match(question) else question
    around = " ".join((_sentences(quoted), *quoted.headings, asked, "yes"))
    return set(content_terms(claim, page.language)) <= set(content_terms(around, page.language))


def _bounds(text: str) -> set[str]:
    return {match.lastgroup or "" for match in _BOUND.finditer(simplify(text))}


def _swaps_a_number(claim: str, sentences: str, language: str) -> bool:
    """As "production uses 7001" does with "staging uses 7001 and production uses 7002"."""

    def numbered(text: str) -> list[tuple[frozenset[str], set[str]]]:
        clauses = ((particulars_of(clause).numbers, clause) for clause in _CLAUSES.split(simplify(text)))
        return [
            (numbers, {term for term in content_terms(clause, language) if term.isalpha()})
            for numbers, clause in clauses
            if numbers
        ]

    known = numbered(sentences)
    for numbers, words in numbered(claim):
        best = max((len(words & theirs) for _, theirs in known), default=0)
        if known and not any(numbers & held for held, theirs in known if len(words & theirs) == best):
            return True
    return False


def _is_translated(claim: str, quoted: Quoted, question: str) -> bool:
    """Its words cannot be compared with the quote's, so only its particulars are proved."""
    return language_of(claim) == language_of(question) != quoted.page.language.lower()[:2]


def _sentences(quoted: Quoted) -> str:
    return " ".join(sentence.flat for sentence in quoted.sentences)


def _is_denied(text: str, terms: set[str], language: str) -> bool:
    """Whether the clause that holds most of the terms has a "not" in it."""
    clauses = _CLAUSES.split(_OPENING.sub("", simplify(text)))
    return bool(
        _DENIAL.search(max(clauses, key=lambda clause: len(terms & set(content_terms(clause, language)))))
    )
