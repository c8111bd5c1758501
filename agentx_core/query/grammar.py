"""Shallow parsing of a question: its subject, its anaphor, and whether it is a fragment.

The word lists are closed grammatical classes, plus the words with which people ask about any subject.
English has phrase-level rules. Other languages use their stop words, pronouns and articles.
"""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from agentx_core.rules.references import find_references
from agentx_core.rules.vocabulary import environment_pattern
from agentx_core.search.analysis import fold, is_stop_word, language_of
from agentx_core.search.languages import latin_language


def _parse_words(text: str) -> frozenset[str]:
    return frozenset(map(fold, text.split()))


DETERMINERS = _parse_words("the a an our my your this that these those")
PREPOSITIONS = _parse_words(
    """in on for at to from with without under during after before via by of per as since when if using
    im auf für bei mit ohne nach en dans sur pour avec sans para con sin em no na com nel su op voor met
    в на для с без"""
)
AUXILIARIES = _parse_words(
    """is are was were am do does did has have had can could should would will may might must shall
    isn't aren't wasn't weren't don't doesn't didn't hasn't haven't can't won't shouldn't"""
)
QUESTION_WORDS = _parse_words(
    """who whom whose what which when where why how who's what's where's when's how's
    wer wen wem wann wo warum wieso wie welche welcher welches qui quand où pourquoi comment combien quel
    quelle quién cuándo dónde cómo cuánto cuánta cuántos cuál qué chi quando dove perché quanto quem onde
    wanneer waar waarom hoe кто что когда где почему зачем как сколько какой какая"""
)
CHANGE_NOUNS = _parse_words("change changes fix fixes hotfix patch feature pr mr merge pull request commit")
ISSUE_NOUNS = _parse_words("issue issues bug bugs ticket tickets problem")

_GENERIC_NOUNS = CHANGE_NOUNS | ISSUE_NOUNS | _parse_words("one ones thing same service tool command page")
# These name an attribute of a subject: "Who is the owner?" leaves open of what.
_ATTRIBUTE_NOUNS = _parse_words(
    """author owner reviewer assignee status state date time day days reason link url title number name
    default limit cost price deadline example examples details steps workaround alternative cause exception
    exceptions news update updates way"""
)
_PREDICATES = _parse_words(
    """open live ready done safe free fixed out up down off back still now already currently ever today
    exactly really always long often far soon old big possible necessary available responsible kept sent
    paid built run runs running set made known gone go goes went get gets got take takes took keep keeps
    work works need needs mean means start starts end ends happen happens use uses own owns come comes
    land ship apply applies include includes wrote broken written taken given found held true instead"""
)
_ENGLISH_PRONOUNS = _parse_words("it it's its they they're them their he him his she her")
_DEMONSTRATIVES = _parse_words("this that these those")
_VERB_TRIGGERS = _parse_words("i we you to who it they he she please")
_FOREIGN_PRONOUNS = _parse_words(
    """es er sie ihn ihm dies dafür davon dazu damit il elle ils elles ça cela ceci él ella ello ellos
    ellas eso esto ele ela eles elas isso isto esso essa ciò ze он она оно они его ее их это этого"""
)
_FOREIGN_ARTICLES = _parse_words(
    """der die das den dem ein eine einen le la les un une du des el los las una o os as um uma il lo gli
    het een"""
)
_UNSPACED_ANAPHOR = re.compile("它|他们|她|这个|那个|该|それ|その|これ|그것|그건|그거")
_UNSPACED_FRAGMENT = re.compile(
    r"^(?:那么|那|では|じゃあ|그럼)?\s*(.{1,12}?)\s*(?:呢|は|は?どう(?:ですか)?|[은는]요?)\W*$"
)
UNSPACED_LANGUAGES = frozenset({"zh", "ja", "ko", "th"})

_CONNECTIVE = re.compile(
    r"^[\s.…]*(?:(?:and|but|also|so|then|ok(?:ay)?|thanks|or|und|aber|et|mais|y|pero|e|mas|а|и)\b(?:[\s,.]|!(?!\d))+)*"
    r"(?:(?:what|how) about\b|what (?=if\b)|same (?:question )?for\b|was ist mit\b"
    r"|qu'en est-il d[eu]s?\b|qué hay del?\b|как насч[её]т\b)?\s*",
    re.I,
)
# "it" is a dummy subject in "Is it possible to …" and "How long does it take to …".
_EXPLETIVE_TAIL = re.compile(r"(?: (?:be |still )?[\w-]+){1,2} (?:to|that|if|when) \w+ \S", re.I)
_EXPLETIVE_PREDICATE = re.compile(
    r" (?:be |still )?(?:possible|ok|okay|(?:\w+-)?safe|fine|allowed|necessary|required|true|better"
    r"|best|takes?|costs?|means?|matters?|makes?)\b",
    re.I,
)
_SMALL_TALK = re.compile(
    r"(?:(?:(?:many )?thanks?(?: you)?(?: a lot| (?:so|very) much| again| anyway)?"
    r"(?: for (?:that|(?:the|your) (?:help|answer)))?|thx|ty|cheers|ok(?:ay)?|alright|all right|got it|i see"
    r"|understood|noted|great|cool|nice|perfect|awesome|(?:sounds |very )?good"
    r"|(?:that )?(?:makes sense|helps|helped)"
    r"|yes|yeah|yep|no|nope|sure|sorry|please|wow|oh|hm+|lol|never ?mind|hi|hello|hey|(?:good)?bye"
    r"|danke(?: schön)?|vielen dank|merci(?: beaucoup)?|(?:muchas )?gracias|obrigad[oa]|grazie|bedankt"
    r"|спасибо|谢谢|ありがとう(?:ございます)?|감사합니다) )*+"
)
# In lower case, these would read as pronouns.
_ACRONYMS = ("IT", "US")
_TOKEN = re.compile(r"`[^`]+`|-{0,2}[#!]?\w+(?:[-./#!'’:]\w+)*[+#]*")


class Token(NamedTuple):
    word: str
    """Lower case, without accents."""
    start: int
    end: int


class Span(NamedTuple):
    start: int
    end: int

    def extract(self, text: str) -> str:
        return text[self.start : self.end]

    def replace(self, text: str, replacement: str) -> str:
        return text[: self.start] + replacement + text[self.end :]


def compile_environment_pattern(configured_names: Iterable[str] = ()) -> re.Pattern[str]:
    """Compile a pattern for the lower-case names of environments, including translations of "production"."""
    translations = ("produktion", "producción", "produção", "produzione", "productie")
    return re.compile(environment_pattern((*configured_names, *translations)))


def tokenize(text: str) -> list[Token]:
    return [
        Token(match[0] if match[0] in _ACRONYMS else fold(match[0]).replace("’", "'"), *match.span())
        for match in _TOKEN.finditer(text)
    ]


def is_small_talk(text: str) -> bool:
    """Return whether `text` has only thanks, greetings and acknowledgements, or no word at all."""
    return bool(_SMALL_TALK.fullmatch("".join(f"{word} " for word in re.findall(r"\w+", text.lower()))))


def strip_connective(text: str) -> tuple[str, bool]:
    """Remove a leading "and" or "what about". The flag tells whether there was one."""
    text = text.lstrip("¿¡")
    match = _CONNECTIVE.match(text)
    end = match.end() if match else 0
    return text[end:], end > 0


def extract_fragment(text: str, language: str) -> str | None:
    """Return the phrase of an elliptical question: "in staging" for "and in staging?". None for a clause."""
    if language in UNSPACED_LANGUAGES:
        match = _UNSPACED_FRAGMENT.match(text)
        return match[1] if match and tokenize(match[1]) else None
    remainder, has_connective = strip_connective(text)
    tokens = tokenize(remainder)
    if not tokens:
        return None
    words = [token.word for token in tokens]
    is_condition = words[0] in ("if", "when") and len(words) > 2 and words[1] not in AUXILIARIES
    is_clause = not (QUESTION_WORDS | AUXILIARIES).isdisjoint(words) or (
        language != "en" and not _FOREIGN_PRONOUNS.isdisjoint(words)
    )
    if is_clause and not (is_condition and has_connective):
        return None
    # Without a connective, longer text is a keyword query or an imperative.
    if not (has_connective or words[0] in PREPOSITIONS or len(words) <= 2):
        return None
    phrase = remainder[tokens[0].start : tokens[-1].end]
    return re.sub(r"(?i)\s+(?:too|instead|then|as well)$", "", phrase)


def find_noun_phrases(text: str, environments: re.Pattern[str]) -> list[Span]:
    """Find the English noun phrases that name something specific, each with its determiner."""
    tokens = tokenize(text)
    phrases: list[Span] = []
    index = 0
    while index < len(tokens):
        end = index
        while end < len(tokens) and _is_nominal(tokens, end, is_first=end == index):
            end += 1
            if end < len(tokens) and text[tokens[end - 1].end : tokens[end].start].strip():
                break
        words = [token.word for token in tokens[index:end]]
        if any(
            word not in _GENERIC_NOUNS and word not in _ATTRIBUTE_NOUNS and not environments.fullmatch(word)
            for word in words
        ):
            first = index - 1 if index and tokens[index - 1].word in DETERMINERS else index
            phrases.append(Span(tokens[first].start, tokens[end - 1].end))
        index = max(end, index + 1)
    return phrases


def _is_nominal(tokens: Sequence[Token], index: int, *, is_first: bool) -> bool:
    word, previous_word = tokens[index].word, tokens[index - 1].word if index else ""
    if _is_function_word(word):
        return False
    if previous_word in DETERMINERS - _DEMONSTRATIVES:
        return True
    if word in _PREDICATES or (is_first and previous_word in _VERB_TRIGGERS):
        return False
    return not (len(word) > 4 and word.endswith("ed") and not word.endswith("eed"))


def _is_function_word(word: str) -> bool:
    return is_stop_word(word.partition("'")[0], "en") or word in ("without", "under", "via", "per", "since")


def find_subject(text: str, environments: re.Pattern[str]) -> Span | None:
    """Find what an English question is about: "a token" in "Which scope does a token need?"."""
    for reference in find_references(text):
        return Span(reference.start, reference.end)
    phrases = find_noun_phrases(text, environments)
    asks_for = re.compile(r"(?i)\b(?:which|what|how(?: many| much)?) $")
    for phrase in phrases:
        if not asks_for.search(text, 0, phrase.start):
            return phrase
    return phrases[0] if phrases else None


def find_anaphor(text: str, environments: re.Pattern[str]) -> Span | None:
    """Find the English pronoun or generic phrase, such as "the fix", that has no antecedent in `text`."""
    tokens = tokenize(text)
    phrases = find_noun_phrases(text, environments)
    for index, token in enumerate(tokens):
        if any(phrase.start <= token.start < phrase.end for phrase in phrases):
            continue
        end = index + 1
        while token.word in DETERMINERS and end < len(tokens) and tokens[end].word in _GENERIC_NOUNS:
            end += 1
        if end > index + 1:
            # "the fix for the export" is identified by its complement.
            is_anaphor = token.word not in ("a", "an") and not (phrases or find_references(text))
        elif token.word in _DEMONSTRATIVES:
            # After a noun phrase, "that" opens a relative clause.
            is_relative = index > 0 and tokens[index - 1].word.endswith(("thing", "one", "body"))
            is_anaphor = not (is_relative or any(phrase.end == token.start - 1 for phrase in phrases))
        else:
            is_anaphor = token.word in _ENGLISH_PRONOUNS and not _is_expletive(text, token)
        if is_anaphor and not _has_antecedent(text, token, phrases):
            return Span(token.start, tokens[end - 1].end)
    return None


def _is_expletive(text: str, token: Token) -> bool:
    return token.word == "it" and all(
        pattern.match(text, token.end) for pattern in (_EXPLETIVE_PREDICATE, _EXPLETIVE_TAIL)
    )


def _has_antecedent(text: str, token: Token, phrases: Sequence[Span]) -> bool:
    """Return whether a noun phrase before `token` is its likely antecedent.

    That holds for one in an earlier clause, for one before a possessive, and for two or more.
    """
    if sum(phrase.end < token.start for phrase in phrases) > 1:
        return True
    is_possessive = token.word in ("its", "their", "his", "her")
    boundary = re.compile(r"(?i)[,.;:?]\s|\b(?:and|or|but|if|when|once|after|before|because|so|while)\b")
    return any(
        phrase.end < token.start and (is_possessive or boundary.search(text, phrase.end, token.start))
        for phrase in phrases
    )


def list_content_words(text: str, language: str) -> list[str]:
    """Return the words of `text` as written, without stop words, pronouns and question words."""
    return [
        text[token.start : token.end]
        for token in tokenize(text)
        if not is_stop_word(token.word, latin_language(language) or "en")
        and token.word not in _FOREIGN_PRONOUNS | QUESTION_WORDS | _FOREIGN_ARTICLES
    ]


def has_foreign_anaphor(text: str, language: str) -> bool:
    """Return whether a question in a language other than English has a pronoun for a subject."""
    if language in UNSPACED_LANGUAGES:
        return bool(_UNSPACED_ANAPHOR.search(text))
    words = re.findall(r"\w+", fold(text))
    pronouns = _FOREIGN_PRONOUNS - {"es"} if language == "es" else _FOREIGN_PRONOUNS
    return not pronouns.isdisjoint(words) and not _has_foreign_noun(text, language)


def lacks_foreign_subject(text: str, language: str) -> bool:
    """Return whether a question has at most a verb, as in languages that drop their pronouns."""
    if language in UNSPACED_LANGUAGES:
        return False
    return len(list_content_words(text, language)) <= 1 and not _has_foreign_noun(text, language)


def _has_foreign_noun(text: str, language: str) -> bool:
    """A content word counts as a noun if it is capitalized, or follows an article or a preposition."""
    tokens, content_words = tokenize(text), list_content_words(text, language)
    return any(
        (word := text[token.start : token.end]) in content_words
        and (word[0].isupper() or (language != "de" and previous.word in _FOREIGN_ARTICLES | {"de"}))
        for previous, token in pairwise(tokens)
    )


def detect_language(text: str, default: str = "en") -> str:
    """Detect the language of a short question. One English question word or auxiliary settles English."""
    default = latin_language(default) or "en"
    language = language_of(text, default)
    words = {token.word for token in tokenize(text)}
    is_english = not words.isdisjoint(("what", "how", "when", "where", "why", "who", "which", "does", "and"))
    return "en" if is_english and language == default else language


def has_unresolved_anaphor(text: str, environments: re.Pattern[str]) -> bool:
    """Return whether `text` refers to something, as "When was it merged?" does, and names nothing."""
    if find_references(text):
        return False
    language = detect_language(text)
    if language != "en":
        return has_foreign_anaphor(text, language)
    return find_anaphor(text, environments) is not None and not find_noun_phrases(text, environments)
