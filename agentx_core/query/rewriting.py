"""Rewriting a follow-up as a standalone question by rules, from the previous question and its subject."""

import re
from typing import NamedTuple

from agentx_core.query import grammar
from agentx_core.query.grammar import Span
from agentx_core.rules.references import find_references
from agentx_core.rules.vocabulary import VERSION

# These are also ordinary nouns, as in "run the test", so they are not in the `environments` pattern.
_INFORMAL_ENVIRONMENT = re.compile(
    r"(?<![\w-])(?:dev|development|sandbox|stg|prd"
    r"|(?:(?<=\bin )|(?<=\bon ))(?:test|testing|stage|local|integration|demo)(?=\W*$)"
    r"|(?:test|testing|stage|local|integration|demo)(?= env(?:ironment)?\b))(?![\w-])",
    re.I,
)


class Rewrite(NamedTuple):
    question: str
    keeps_subject: bool
    """Whether it is about the same thing as the previous question, so that its references carry over."""


def extract_subject(question: str, environments: re.Pattern[str]) -> str:
    """Return the words that stand in for a later pronoun. Empty if `question` names nothing."""
    language = grammar.detect_language(question)
    if language in grammar.UNSPACED_LANGUAGES:
        return _strip_punctuation(question)
    if language != "en":
        return " ".join(grammar.list_content_words(question, language))
    span = grammar.find_subject(question, environments)
    return span.extract(question) if span else ""


def rewrite_follow_up(
    follow_up: str, previous_question: str, subject: str, environments: re.Pattern[str]
) -> Rewrite:
    """Complete `follow_up`. One that has its own subject and no anaphor is returned unchanged."""
    if grammar.is_small_talk(follow_up):
        return Rewrite(follow_up, keeps_subject=False)
    previous_language = grammar.detect_language(previous_question)
    language = grammar.detect_language(follow_up, previous_language)
    fragment = grammar.extract_fragment(follow_up, language)
    if fragment and (language != "en" or _is_nominal_fragment(fragment, environments)):
        return _substitute_fragment(fragment, previous_question, previous_language, environments)
    clause = grammar.strip_connective(follow_up)[0] or follow_up
    if language == "en":
        return _complete_english_clause(clause, previous_question, subject, environments) or Rewrite(
            follow_up, keeps_subject=False
        )
    is_dependent = grammar.has_foreign_anaphor(clause, language) or grammar.lacks_foreign_subject(
        clause, language
    )
    if is_dependent and not find_references(clause):
        return Rewrite(append_context(follow_up, subject), keeps_subject=True)
    return Rewrite(follow_up, keeps_subject=False)


def append_context(question: str, context: str) -> str:
    return _append_phrase(question, f"({context})") if context else question


def _is_nominal_fragment(fragment: str, environments: re.Pattern[str]) -> bool:
    """False for "its owner" and "merged", which ask something new about the same subject."""
    return grammar.find_anaphor(fragment, environments) is None and bool(
        environments.search(fragment.lower()) or grammar.find_noun_phrases(fragment, environments)
    )


def _complete_english_clause(
    clause: str, previous_question: str, subject: str, environments: re.Pattern[str]
) -> Rewrite | None:
    if anaphor := grammar.find_anaphor(clause, environments):
        word = anaphor.extract(clause).lower().replace("’", "'")
        if not subject:
            return Rewrite(clause, keeps_subject=True)
        action = re.search(r"(?i)\b(?:i|we|you|how to) (\w.*)", _strip_punctuation(previous_question))
        pro_verb = re.search(r"(?i)\b(?:i|we|you|to) (do )$", clause[: anaphor.start])
        if action and pro_verb:
            return Rewrite(Span(pro_verb.start(1), anaphor.end).replace(clause, action[1]), True)
        suffixes = {"its": "'s", "their": "'s", "his": "'s", "it's": " is", "they're": " are"}
        suffix = suffixes.get(word, "")
        suffix = "'" if suffix == "'s" and subject.endswith("s") else suffix
        return Rewrite(anaphor.replace(clause, subject + suffix), keeps_subject=True)
    if find_references(clause) or grammar.find_noun_phrases(clause, environments):
        return None
    # A bare "Where?" or "How often?" replaces the question word of the previous question.
    words = [token.word for token in grammar.tokenize(clause)]
    auxiliaries = [
        token for token in grammar.tokenize(previous_question) if token.word in grammar.AUXILIARIES
    ]
    is_bare = len(words) == 1 or (len(words) == 2 and words[0] in ("how", "since", "until", "by"))
    if is_bare and auxiliaries and not grammar.QUESTION_WORDS.isdisjoint(words):
        predicate = previous_question[auxiliaries[0].start :]
        return Rewrite(f"{_strip_punctuation(clause)} {predicate[0].lower()}{predicate[1:]}", True)
    # In "What is running in production?", the environment is the subject.
    if environments.search(clause.lower()) and re.match(r"(?i)wh(?:at|ich|o)\b", clause):
        return None
    return Rewrite(append_context(clause, subject), keeps_subject=True)


def _substitute_fragment(
    fragment: str, question: str, language: str, environments: re.Pattern[str]
) -> Rewrite:
    """Put `fragment` in place of the constituent of `question` that is of the same kind, else append it."""
    words = [token.word for token in grammar.tokenize(fragment)]
    has_preposition = len(words) > 1 and words[0] in grammar.PREPOSITIONS
    phrase = fragment.split(maxsplit=1)[-1] if has_preposition else fragment

    if new_references := find_references(fragment):
        old_references = find_references(question)
        if old_references:
            old_span = Span(old_references[0].start, old_references[-1].end)
            new_text = fragment[new_references[0].start : new_references[-1].end]
            return Rewrite(old_span.replace(question, new_text), keeps_subject=False)
        has_preposition, fragment = False, phrase
    if rewritten := _replace_environment(fragment, phrase, question, environments):
        return Rewrite(rewritten, keeps_subject=True)
    for pattern in (environments, re.compile(VERSION), re.compile(r"\b\d+\b")):
        new_value = re.fullmatch(rf"(?i)(?:the )?({pattern.pattern})(?: env(?:ironment)?)?", phrase)
        if not new_value:
            continue
        masked_question = _mask_references(question)
        if old_values := list(re.finditer(pattern.pattern, masked_question, re.I)):
            return Rewrite(Span(*old_values[-1].span()).replace(question, new_value[1]), keeps_subject=True)
        preposition = "in " if language == "en" and not has_preposition else ""
        return Rewrite(_append_phrase(question, preposition + fragment), keeps_subject=True)

    if language != "en":
        return _substitute_foreign_fragment(fragment, question, has_preposition)
    noun_phrases = grammar.find_noun_phrases(question, environments)
    subject = grammar.find_subject(question, environments)
    # "the search service" replaces "the billing service".
    for span in noun_phrases:
        if grammar.tokenize(span.extract(question))[-1].word == words[-1]:
            return Rewrite(span.replace(question, phrase), keeps_subject=span != subject)
    # "on Windows" replaces "on macOS".
    if has_preposition:
        for span in reversed(noun_phrases):
            if question[: span.start].lower().endswith(f" {words[0]} "):
                return Rewrite(span.replace(question, phrase), keeps_subject=span != subject)
        is_another_change = words[-1] in grammar.CHANGE_NOUNS | grammar.ISSUE_NOUNS
        if not (is_another_change and subject):
            return Rewrite(_append_phrase(question, fragment), keeps_subject=True)
    # A name replaces a name: "Windows" for "macOS" in "How do I install uv on macOS?".
    named_spans = [span for span in noun_phrases if not span.extract(question).islower() and span.start]
    target = named_spans[-1] if named_spans and not phrase.islower() else subject
    if target is None:
        return Rewrite(append_context(question, fragment), keeps_subject=False)
    return Rewrite(target.replace(question, phrase), keeps_subject=target != subject)


def _replace_environment(
    fragment: str, phrase: str, question: str, environments: re.Pattern[str]
) -> str | None:
    """Replace the environment of `question`. None unless it has one and `phrase` is only an environment."""
    patterns = (re.compile(environments.pattern, re.I), _INFORMAL_ENVIRONMENT)
    name = re.sub(r"(?i)^the | env(?:ironment)?$", "", phrase)
    if not any(match[0] == name for pattern in patterns for match in pattern.finditer(fragment)):
        return None
    for pattern in patterns:
        if old_names := list(pattern.finditer(_mask_references(question))):
            return Span(*old_names[-1].span()).replace(question, name)
    return None


def _substitute_foreign_fragment(fragment: str, question: str, has_preposition: bool) -> Rewrite:
    """Without phrase rules, only a final phrase with the same preposition is replaced."""
    if not has_preposition:
        # The fragment leads, so that its words count as the subject.
        return Rewrite(f"{fragment}: {question}", keeps_subject=False)
    preposition = re.escape(fragment.split()[0])
    if old_phrase := re.search(rf"(?i)\b{preposition}(?: [\w-]+){{1,2}}(?=\W*$)", question):
        return Rewrite(Span(*old_phrase.span()).replace(question, fragment), keeps_subject=False)
    return Rewrite(_append_phrase(question, fragment), keeps_subject=True)


def _mask_references(text: str) -> str:
    for reference in find_references(text):
        text = Span(reference.start, reference.end).replace(text, " " * (reference.end - reference.start))
    return text


def _strip_punctuation(question: str) -> str:
    return question.rstrip(" ?？؟.。!")


def _append_phrase(question: str, phrase: str) -> str:
    body = _strip_punctuation(question)
    return f"{body} {phrase}{question[len(body) :]}"
