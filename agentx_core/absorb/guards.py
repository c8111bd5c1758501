"""What a rewrite may not do to a page. Every rule is checked by code, whoever wrote the text."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from agentx_core.search.analysis import content_terms
from agentx_core.text import one_line
from agentx_core.wiki.links import normal
from agentx_models.entries import RawEntry

_VALUE = re.compile(
    r"""\[\[(?P<wikilink>[^\[\]|\n]{1,500})(?:\|[^\[\]\n]{0,500})?\]\]
    | (?P<link>https?://[^\s<>()\[\]"'`*]+ | (?<=\]\()[^\s()]+
        | (?<![\w.+-])[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+)
    | (?<![0-9a-z])(?P<hash>(?=\d{0,63}[a-f])(?=[a-f]{0,63}\d)[0-9a-f]{7,64})(?![0-9a-z])
    | (?P<date>\d{4}-\d\d-\d\d) | (?P<time>\d\d?:\d\d(?::\d\d)?) | (?P<version>\d+(?:\.\d+){2,})
    | (?P<number>(?:(?<![\w-])-)?(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:[.,]\d+)?)""",
    re.VERBOSE | re.IGNORECASE,
)
_BREAK = re.compile(r"\n+|(?<=[.!?])\s+|(?<=[。！？])")
_MARKER = re.compile(r"(?m)^[ \t>]*(?:[-*+][ \t]+|\d{1,3}[.)][ \t]+|(?:User|Agent): )?")
_AS_OF = re.compile(r"\b(?:as of|checked|updated|verified)(?: on)?:? $", re.IGNORECASE)
_NEXT_WORD = re.compile(r"\s?[^\W\d]+")
_PREFIX = re.compile(r"(?:\b[a-zA-Z]{1,20}[-_]?)?\0")
_IDENTIFIER = re.compile(r"\w+(?:[-_]\w+)+")
_DISTINCT_DIGITS = 4
_FEWEST_TERMS = 12
_QUOTED_WORDS = 6
_NAMED = 6


class Value(NamedTuple):
    kind: str
    text: str


class _Sentence:
    def __init__(self, text: str) -> None:
        self.text = text
        self.key = normal(re.sub(r"[\[\]*`]", "", text)[:5000].rstrip(".!。 "))
        self.places = {_value(match): match for match in _VALUE.finditer(text)}

    @cached_property
    def terms(self) -> frozenset[str]:
        return frozenset(_words(self.text))

    def label_of(self, value: Value) -> frozenset[str]:
        """The word before the value and the unit after it, which say what it is a value of."""
        place = self.places[value]
        unit = _NEXT_WORD.match(self.text, place.end()) if value.kind == "number" else None
        return frozenset([*_words(self.text[: place.end()])[-1:], *_words(unit[0] if unit else "")])


def problem_with(before: str, after: str, entries: Sequence[RawEntry], *, dated: str = "") -> str | None:
    """Why `after` may not replace `before`. `dated` is the day of the page's newest source."""
    if lost := _lost(before, after, [entry for entry in entries if entry.date >= dated]):
        return f"it drops {_named(lost)}, which no entry corrects"
    old = _terms(before)
    if len(old) >= _FEWEST_TERMS and len(old & _terms(after)) * 2 < len(old):
        return "it drops more than half of what the page says"
    return None


def unfounded(text: str, sources: Iterable[str]) -> str | None:
    """A reader follows a link and checks out a hash without doubting it, so neither may be made up."""
    known = "\n".join(sources).lower()
    made_up = [v for v in values_in(text) if v.kind in ("link", "hash") and v.text.lower() not in known]
    return f"it gives {_named(made_up)}, which neither the entries nor the pages hold" if made_up else None


def is_echo(title: str, text: str, pages: Iterable[str], entries: Sequence[RawEntry]) -> bool:
    """Whether the pages say all of the text already.

    "Owned by Payments" can be true of two things. So it is news under a title or a heading that has a word
    from the entries which the echoed pages lack.
    """
    sentences = _sentences(text)
    headings = [each.text for each in sentences if re.match(r"#+ ", each.text)]
    said = {each.key for each in sentences if each.text not in headings}
    keys = {page: {each.key for each in _sentences(page)} for page in pages}
    if said.difference(*keys.values()):
        return False
    names = _terms(" ".join((title, *headings))) & _terms("\n".join(entry.content for entry in entries))
    return not (said and names.difference(*(_terms(page) for page in keys if keys[page] & said)))


def without_repeats(text: str, page: str) -> str:
    """An addition without the lines of prose that the page has. From a new heading or code on, all stays."""
    known, lines, kept = {"", *map(str.strip, page.split("\n"))}, text.split("\n"), list[str]()
    for at, line in enumerate(map(str.strip, lines)):
        if line.startswith(("```", "~~~", "|")) or (line.startswith("#") and line not in known):
            return "\n".join(kept + lines[at:]).strip("\n")
        if line not in known or line.startswith("#") or (not line and kept and kept[-1].strip()):
            kept.append(lines[at])
    return "\n".join(kept).strip("\n")


def taken_from(text: str, restricted: Iterable[str], allowed: Iterable[str]) -> str | None:
    """A phrase, a name or a figure of the text that only the restricted sources hold."""
    new = _marks(text).difference(*map(_marks, allowed))
    return next((min(found) for each in restricted if (found := new & _marks(each))), None) if new else None


def values_in(text: str) -> list[Value]:
    return list(dict.fromkeys(value for sentence in _sentences(text) for value in sentence.places))


def _lost(before: str, after: str, entries: Sequence[RawEntry]) -> list[Value]:
    old, new = _sentences(before), _sentences(after)
    old_texts, new_texts = {each.text for each in old}, {each.text for each in new}
    changed = [each for each in new if each.text not in old_texts]
    everywhere = {value for each in new for value in each.places}
    stands_for: dict[Value, Value] = {}
    lost = []
    for sentence in (each for each in old if each.text not in new_texts):
        for value in sentence.places:
            if value.kind == "number" and len(value.text) < _DISTINCT_DIGITS and sentence.terms:
                # A 3 elsewhere on the page is most likely another 3.
                if any(value in each.places and each.terms & sentence.terms for each in changed):
                    continue
            elif value in everywhere:
                continue
            # One new value corrects one old value, or a new version would excuse the loss of every older one.
            found = _corrections(value, sentence, changed, entries)
            if not any(stands_for.setdefault(each, value) == value for each in found):
                lost.append(value)
    return list(dict.fromkeys(lost))


def _corrections(
    value: Value, old: _Sentence, changed: list[_Sentence], entries: Sequence[RawEntry]
) -> Iterator[Value]:
    """The values that have taken this one's place in its sentence, on an entry's word."""
    for new in (each for each in changed if len(each.terms & old.terms) * 2 >= len(old.terms)):
        for other in (each for each in new.places if each.kind == value.kind and each not in old.places):
            if any(_corrects(entry, value, old, other, new) for entry in entries):
                yield other


def _corrects(entry: RawEntry, value: Value, old: _Sentence, other: Value, new: _Sentence) -> bool:
    said = _sentences(entry.content)
    on_topic = not old.terms or any(each.terms & old.terms for each in said)
    if value.kind == "wikilink":
        return any(value.text in each.key and other.text in each.key for each in said)
    if other == Value("date", entry.date) and _AS_OF.search(old.text[: old.places[value].start()]):
        return on_topic
    for at, sentence in enumerate(said):
        if other not in sentence.places:
            continue
        # An answer leans on its question: "Which port does the queue use?" "7002."
        terms = sentence.terms | (said[at - 1].terms if at and said[at - 1].text.endswith("?") else set())
        same_thing = len(terms & old.terms) >= max(1, min(2, len(old.terms))) and new.label_of(other) <= terms
        if same_thing or (value in sentence.places and on_topic):
            return True
    return False


def _sentences(text: str) -> list[_Sentence]:
    return [_Sentence(part.strip()) for part in _BREAK.split(_MARKER.sub("", text)) if part.strip()]


def _value(match: re.Match[str]) -> Value:
    kind = match.lastgroup or ""
    text = match[kind]
    if kind == "number":
        return Value(kind, re.sub(r",(?=\d{3}(?!\d))", "", text))
    return Value(kind, text.rstrip(".,;:!?") if kind == "link" else normal(text))


def _words(text: str) -> list[str]:
    """The terms around the values. The `db` of `db-02` belongs to the value."""
    bare = _VALUE.sub(lambda match: f" {match['wikilink']} " if match["wikilink"] else "\0", text)
    return content_terms(_PREFIX.sub(" ", bare), "en")


def _terms(text: str) -> frozenset[str]:
    return frozenset(content_terms(text, "en"))


def _marks(text: str) -> set[str]:
    words = re.findall(r"\w+", text.casefold())
    phrases = {" ".join(words[at : at + _QUOTED_WORDS]) for at in range(len(words) - _QUOTED_WORDS + 1)}
    values = {each.text for each in values_in(text) if len(each.text) >= _DISTINCT_DIGITS}
    return phrases | values | set(_IDENTIFIER.findall(text.casefold()))


def _named(values: list[Value]) -> str:
    names = [f"[[{each.text}]]" if each.kind == "wikilink" else one_line(each.text, 80) for each in values]
    return ", ".join(names[:_NAMED]) + (f" and {len(names) - _NAMED} more" if len(names) > _NAMED else "")
