"""From text to terms, the same way for pages and for questions."""

import html
import re
import threading
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache
from typing import Literal, NamedTuple

import tantivy

from agentx_core.search import english, languages
from agentx_core.search.languages import LATIN_STOP_WORDS, OTHER_STOP_WORDS, latin_language

_MAX_WORD = 80
_MAX_REMEMBERED = 100_000
_SAMPLE_CHARS = 3000

# Scripts with no spaces, or with endings glued on: Thai, Lao, Myanmar, Khmer, kana, Han and Hangul.
_UNSPACED = (
    "\u0e01-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7a3"
)
_RUN = re.compile(f"([{_UNSPACED}\U00020000-\U0003134f]+)")
# `\w` leaves out the vowel signs of Indic scripts, which would cut their words apart.
_LETTERS = r"(?:[^\W_]|[\u0900-\u0963\u0970-\u0dff])+"
_WORD = re.compile(_LETTERS)
_TOKEN = re.compile(rf"(?:[#!](?=\d))?{_LETTERS}(?:(?:[-.\u200c]|_+){_LETTERS})*(?:\+\+|(?<=\b[cfCF])#)?")
_VERSION = re.compile(r"v?(\d+\.\d+)((?:\.\d+)*)")
_REFERENCE = re.compile(r"[#!]\d+|[a-z]{2,10}-\d{2,}")
_SPELT_REFERENCE = re.compile(
    r"(issue |issues/|pr |mr |pull request |pulls?/|merge request |merge_requests/)(?<!\w[pm]r )(\d{1,7})\b"
)
_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}(?!\d))")
# Accents on Latin and Greek letters, Hebrew and Arabic vowel points, soft hyphens, joiners and direction
# marks. A zero-width non-joiner (ZWNJ) within an Arabic-script word is retained: it delimits an affix.
_MARKS = re.compile(
    "(?<!и)\u0306|(?<![\u0620-\u06d5])\u200c|\u200c(?![\u0620-\u06d5])"
    "|[\u0300-\u0305\u0307-\u036f\u0591-\u05bd\u05bf-\u05c7\u061c\u0640\u064b-\u065f\u0670"
    "\xad\u200b\u200d-\u200f]"
)
_ZWNJ = "\u200c"
_PLAIN_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", _ZWNJ: "", **languages.LETTER_VARIANTS}
)
# Hyphens and the Hebrew maqaf; the Arabic decimal and thousands separators.
_PUNCTUATION_VARIANTS = str.maketrans("\u2010\u2011\u05be\u066b\u066c", "---.,")
_NON_ASCII_DIGIT = re.compile(r"[^\D0-9]")
# Geresh and gershayim within a Hebrew word, and the quotation marks that are typed in their place.
_GERESH = re.compile("(?<=[\u05d0-\u05ea])[\u05f3\u05f4'\"‘’“”]{1,2}(?=[\u05d0-\u05ea])")
# A Devanagari half nasal that may also be written as an anusvara: ङ्, ञ्, ण् or न्, and म् before a labial.
_HALF_NASAL = re.compile("[ङञणन]\u093c?\u094d|म\u094d(?=[पफबभ])")
_ESCAPE = re.compile(r"\\(?=[^\w\s]|_)")
_MARKUP = re.compile(
    r"(?<=\])\((?!https?:)[^()\s]{0,300}\)"
    r"|</?(?:a|b|br|code|details|div|em|i|img|li|p|span|strong|summary|table|td|th|tr|ul)(?:\s[^<>]{0,500})?/?>"
)

Kind = Literal["word", "identifier", "compound", "part", "character"]


class Word(NamedTuple):
    """Folded, not yet stemmed. A `part` is a piece of an identifier or a `camelCase` compound."""

    text: str
    kind: Kind


def fold(text: str) -> str:
    """Lower case, without accents, and with one form of each letter."""
    if text.isascii():
        return text.lower()
    bare = _MARKS.sub("", unicodedata.normalize("NFKD", unicodedata.normalize("NFKC", text).casefold()))
    bare = _HALF_NASAL.sub("\u0902", _normalize_digits(bare))
    # The nukta is removed before NFC, which would compose it with three letters.
    return unicodedata.normalize("NFC", bare.replace("\u093c", "")).translate(_PLAIN_LETTERS)


def _normalize_digits(text: str) -> str:
    return _NON_ASCII_DIGIT.sub(lambda digit: str(int(digit[0])), text)


def without_markup(markdown: str) -> str:
    """The text without backslash escapes, HTML tags and the targets of relative links."""
    text = _MARKUP.sub(" ", _ESCAPE.sub("", markdown))
    return html.unescape(text) if "&" in text else text


def is_reference(word: str) -> bool:
    """`#12`, `!57` or `ops-731`: a page that has it is about the same thing."""
    return bool(_REFERENCE.fullmatch(word))


def spelt_references(text: str) -> list[str]:
    """`#12` for `issue 12` and for its address. A merge request is `#12` on one host and `!12` on another."""
    return [
        mark + number
        for kind, number in _SPELT_REFERENCE.findall(text.lower())
        for mark in ("#" if kind.startswith("issue") else "#!")
    ]


def words(text: str) -> Iterator[Word]:
    if not text.isascii():
        text = _MARKS.sub("", unicodedata.normalize("NFKC", text)).translate(_PUNCTUATION_VARIANTS)
        text = _GERESH.sub("", _normalize_digits(text))
    for position, piece in enumerate(_RUN.split(_THOUSANDS.sub("", text))):
        if position % 2:
            yield from _pairs(piece)
        else:
            for token in _TOKEN.findall(piece):
                yield from _token_words(token)


def _pairs(run: str) -> Iterator[Word]:
    if len(run) == 1:
        yield Word(run, "word")
        return
    for start, character in enumerate(run):
        yield Word(character, "character")
        if start + 1 < len(run):
            yield Word(run[start : start + 2], "word")


def _token_words(token: str) -> list[Word]:
    if token.isalpha() and token[1:].islower() and len(token) <= _MAX_WORD and (plain := fold(token)):
        return [Word(plain, "word")]
    whole = fold(token)
    if _ZWNJ in token:
        # Persian affixes are written joined, after a ZWNJ or after a space. These terms match all three.
        parts = [Word(fold(part), "part") for part in _WORD.findall(token)]
        return [word for word in (Word(whole, "compound"), *parts) if 0 < len(word.text) <= _MAX_WORD]
    if version := _VERSION.fullmatch(whole):
        exact = Word(version[1] + version[2], "identifier")
        return [exact, Word(version[1], "part")] if version[2] else [exact]
    is_identifier = not whole.isalnum() and any(c.isdigit() or c in "_.+#" for c in whole)
    found = [Word(whole, "identifier")] if is_identifier else []
    for piece in _WORD.findall(token):
        humps = _CAMEL.split(piece)
        found.append(Word(fold(piece), "part" if is_identifier else "compound" if humps[1:] else "word"))
        if humps[1:]:
            found += [Word(fold(hump), "part") for hump in humps]
    return [word for word in found if 0 < len(word.text) <= _MAX_WORD]


def stem(word: str, language: str) -> str:
    """`language` decides for Latin letters only. Other scripts have one stemmer, or none."""
    if not word.isalpha() and not "\u0b80" <= word[0] <= "\u0bff":
        return word
    if word[0] < "\u0250":
        name = languages.LATIN_STEMMERS[language]
        word = english.BASE_FORM.get(word, word) if language == "en" else word
    else:
        name = next((name for first, last, _, name in languages.SCRIPTS if first <= word[0] <= last), "")
    stems = _stemmer(name)(word) if name else []
    return stems[0] if stems and stems[0] else word


@cache
def _stemmer(name: str) -> Callable[[str], list[str]]:
    builder = tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.whitespace())
    analyzer, lock = builder.filter(tantivy.Filter.stemmer(name)).build(), threading.Lock()

    def analyze(word: str) -> list[str]:
        with lock:
            return analyzer.analyze(word)

    return analyze


def is_stop_word(word: str, language: str) -> bool:
    return word in LATIN_STOP_WORDS[language] or word in OTHER_STOP_WORDS


def spans_words(pair: str) -> bool:
    """Whether this pair of characters has a particle or an ending in it, and so is likely no word."""
    return bool(_RUN.fullmatch(pair)) and any(
        c in OTHER_STOP_WORDS or "\u3041" <= c <= "\u309f" for c in pair
    )


def stemming_language(text: str, default: str = languages.DEFAULT) -> str:
    """The language of the text's Latin words, told by its stop words. With too few of them, `default`."""
    seen = Counter(re.findall(r"[a-z]{2,}", fold(text[:_SAMPLE_CHARS])))
    # A word counts three times at most, so that one repeated name or variable cannot decide.
    votes = {
        language: sum(min(seen[word], 3) for word in stop_words.intersection(seen))
        for language, stop_words in LATIN_STOP_WORDS.items()
    }
    best = max(votes, key=votes.__getitem__)
    enough = votes[best] > votes[default] and len(LATIN_STOP_WORDS[best].intersection(seen)) >= 2
    return best if enough else default


def language_of(text: str, default: str = languages.DEFAULT) -> str:
    """The two-letter code of the text's language; `default` when nothing tells."""
    letters = [] if text.isascii() else [letter for letter in text[:_SAMPLE_CHARS] if letter.isalpha()]
    for first, last, language, _ in languages.SCRIPTS:
        share = 0.05 if language == "ja" else 0.25
        if sum(first <= letter <= last for letter in letters) > share * len(letters):
            return language
    return stemming_language(text, default)


def content_terms(text: str, language: str | None = None) -> list[str]:
    """The text's terms in order, without stop words and question words.

    Give texts that are to be compared the same `language`: a short one seldom shows its own.
    """
    code = (latin_language(language) or languages.DEFAULT) if language else stemming_language(text)
    return [
        stem(word.text, code)
        for word in words(without_markup(text))
        if word.kind != "character" and not is_stop_word(word.text, code)
    ]


class _Remembered(dict[str, str]):
    """What each run of non-space characters becomes. Text repeats itself, so most are looked up."""

    def __init__(self, convert: Callable[[str], str]) -> None:
        self._convert = convert

    def __missing__(self, token: str) -> str:
        if len(self) > _MAX_REMEMBERED:
            self.clear()
        converted = self._convert(token)
        if len(token) <= _MAX_WORD:
            self[token] = converted
        return converted


@cache
def _terms_by_token(language: str) -> _Remembered:
    return _Remembered(lambda token: " ".join(stem(word.text, language) for word in words(token)))


_spellings_by_token = _Remembered(lambda token: " ".join(w.text for w in words(token) if can_be_typo(w.text)))


def index_terms(text: str, language: str) -> str:
    """Every term of the text, stop words included, with spaces between."""
    terms = filter(None, map(_terms_by_token(language).__getitem__, text.split()))
    return " ".join([*terms, *spelt_references(text)])


def spellings(text: str) -> str:
    """The unstemmed words that a typo may be corrected to, with spaces between."""
    return " ".join(map(_spellings_by_token.__getitem__, set(text.split())))


def can_be_typo(word: str) -> bool:
    """Short words have too many neighbours, and a number or an identifier that differs is another one."""
    return 5 <= len(word) <= 30 and word.isalpha()
