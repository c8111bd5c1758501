"""From any text to the weighted terms that are looked for. No query syntax is ever parsed."""

import re
from collections.abc import Iterator
from string import ascii_lowercase
from typing import NamedTuple

from tantivy import Query

from agentx_core.search.analysis import (
    Kind,
    Word,
    can_be_typo,
    is_stop_word,
    spans_words,
    spelt_references,
    stem,
    stemming_language,
    without_markup,
    words,
)
from agentx_core.search.documents import PAGE_SCHEMA
from agentx_core.search.store import count
from agentx_core.search.view import View, rarity

MAX_QUERY_CHARS = 10_000
MAX_CONCEPTS = 64

# Weight and share. A compound and its parts together are worth about one word.
_WORTH: dict[Kind, tuple[float, float]] = {
    "word": (1.0, 1.0),
    "identifier": (1.5, 1.0),
    "compound": (0.5, 0.3),
    "part": (0.5, 0.3),
    "character": (0.5, 0.0),
}
_TYPO_WORTH = (0.6, 0.6)
_CAPITALS = re.compile(r"\b(?!(?:AND|OR|NOT|TO)\b)[A-Z]{2,}\b")
_CYRILLIC = "абвгдежзийклмнопрстуфхцчшщъыьэюя"


class Concept(NamedTuple):
    """One word of the question."""

    word: str
    terms: tuple[str, ...]
    """Its stem in each language of the wiki, where some page has it. Empty for a word that none has."""
    weight: float
    """Of its BM25 score."""
    share: float
    """How much of the question a chunk covers by holding it."""
    frequency: int
    """How many pages have it."""
    corrected: bool
    """No page has the word that was typed, and `word` is one slip away."""


def concepts_of(query: str, view: View) -> list[Concept]:
    text = without_markup(query[:MAX_QUERY_CHARS])
    found = list(dict.fromkeys(words(" ".join([text, *spelt_references(text)]))))
    language = stemming_language(text, view.languages[0])
    # `IT`, `WHO` and `US` are names, unless the whole question is in capitals.
    names = set() if text.isupper() else {name.lower() for name in _CAPITALS.findall(text)}
    content = [word for word in found if word.text in names or not is_stop_word(word.text, language)]
    by_stem: dict[str, Concept] = {}
    for number, word in enumerate((content or found)[: 4 * MAX_CONCEPTS]):
        concept = _concept(word, view, correct=number < MAX_CONCEPTS)
        if not content or (not concept.terms and spans_words(word.text)):
            concept = concept._replace(share=0)
        key = concept.terms[0] if concept.terms else word.text
        if key not in by_stem or by_stem[key].weight < concept.weight:
            by_stem[key] = concept
    concepts = list(by_stem.values())
    if len(concepts) > MAX_CONCEPTS:
        concepts.sort(key=lambda c: -c.weight * rarity(c.frequency, view.pages.size) * bool(c.terms))
    return concepts[:MAX_CONCEPTS]


def _concept(word: Word, view: View, *, correct: bool) -> Concept:
    text, worth = word.text, _WORTH[word.kind]
    terms = _known_stems(text, view)
    if correct and not terms and word.kind != "part" and (meant := _correction(text, view)):
        text, terms, worth = meant, _known_stems(meant, view), _TYPO_WORTH
    return Concept(text, terms, *worth, max(map(view.pages.frequency, terms), default=0), text != word.text)


def _known_stems(word: str, view: View) -> tuple[str, ...]:
    stems = dict.fromkeys(stem(word, language) for language in view.languages)
    return tuple(term for term in stems if view.chunks.frequency(term))


def _correction(word: str, view: View) -> str | None:
    """The most common word of the visible pages that is one slip away."""
    searcher = view.pages.searcher
    # tantivy tells quickly whether there is such a word, but not which.
    if not can_be_typo(word) or not count(searcher, Query.fuzzy_term_query(PAGE_SCHEMA, "spellings", word)):
        return None
    known = sorted(slip for slip in set(_slips(word)) if searcher.doc_freq("spellings", slip))
    visible = [slip for slip in known if view.pages.frequency(slip, "spellings")]
    return max(visible, key=lambda slip: view.pages.frequency(slip, "spellings"), default=None)


def _slips(word: str) -> Iterator[str]:
    letters = set(word).union(_CYRILLIC if word[0] in _CYRILLIC else ascii_lowercase)
    for cut in range(len(word) + 1):
        before, after = word[:cut], word[cut:]
        yield before + after[1:]
        yield before + after[1:2] + after[:1] + after[2:]
        for letter in letters:
            yield before + letter + after
            yield before + letter + after[1:]
