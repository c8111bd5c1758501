"""Cutting a sentence into what it says about each thing that it names."""

import re
from typing import NamedTuple

from agentx_core.rules.references import Reference

_ONLY_A_LIST = re.compile(r"(?:in \S+/\S+ ?)?(?:,|,? ?(?:and|or|nor|&)|/)?")
# "!7, which fixes #12, is open" says nothing of #12.
_ASIDE = re.compile(
    r"(?:in \S+/\S+ ?)?(?:[,(] ?)?(?:(?:which|that) (?:\w+ )?|(?:the|a|our) (?:\w+ )?\w+ )?"
    r"(?:for|fix(?:es|ing)?|clos(?:es|ing)|resolv(?:es|ing)|address(?:es|ing)|implement(?:s|ing)|to fix|of)"
)
_NEW_SUBJECT = re.compile(
    r"(?:;|,? (?:and|but|so|while|whereas|because|although|though|since|as)\b)"
    r"(?= (?:the|a|an|our|we|they|you|there|its|their|this|that|no|nobody|users?|customers?)\b)"
)
_SUPPOSED = re.compile(r"\b(?:if|whether|unless|until|once|when|after|before|as soon as)$")
_NEW_CLAUSE = re.compile(r"(?m)^.*(?:;|, (?:and|but|so|while|whereas)\b| but\b)")


class Clause(NamedTuple):
    """The words around one or several references, simplified."""

    subjects: tuple[Reference, ...]
    before: str
    after: str


def simplify(text: str) -> str:
    """Lower-case words without Markdown, so that patterns need not know about it."""
    text = re.sub(r"~~.*?~~|<!--.*?-->", " ", text)
    text = re.sub(r"\]\([^()]*\)", "]", text)
    text = re.sub(r"[*`\\]|(?<!\w)_+|_+(?!\w)|[⏳⌛☀-➿\U0001f300-\U0001faff\ufe0f]", "", text)
    text = re.sub(r"\]\[[^\[\]]*\]", "]", text)
    return " ".join(text.replace("’", "'").lower().split())


def clauses_of(sentence: str, references: list[Reference]) -> tuple[list[Clause], list[str]]:
    """A clause for each run of references, and the rest of the sentence that is about something else."""
    struck = [match.span() for match in re.finditer(r"~~.*?~~", sentence)]
    references = [item for item in references if not any(start < item.start < end for start, end in struck)]
    if not references:
        return [], [simplify(sentence)]
    edges = [0, *(edge for item in references for edge in (item.start, item.end)), len(sentence)]
    gaps = [simplify(sentence[start:end]) for start, end in zip(edges[::2], edges[1::2], strict=True)]
    clauses: list[Clause] = []
    for reference, before, after in zip(references, gaps, gaps[1:], strict=False):
        if clauses and _ONLY_A_LIST.fullmatch(before) and not _is_apposition(clauses[-1], before, after):
            clauses[-1] = Clause((*clauses[-1].subjects, reference), clauses[-1].before, after)
        elif clauses and _ASIDE.fullmatch(before):
            clauses[-1] = clauses[-1]._replace(after=after.lstrip("), "))
        else:
            if clauses and _is_apposition(clauses[-1], before, after):
                clauses[-1] = clauses[-1]._replace(after="")
            if (
                clauses
                and _SUPPOSED.search(clauses[-1].before)
                and re.fullmatch(r"[^,;]* (?:and|or)", before)
            ):
                before = clauses[-1].before  # "Once !7 is merged and #12 is closed" supposes both.
            elif clauses and re.search(r"\b(?:is|are|has|have|was|were) [^,;]*,$", before):
                before = ""  # It is all about the one before.
            clauses.append(Clause((reference,), _NEW_CLAUSE.sub("", before).strip(), after))
    opening = re.fullmatch(r"(.*)[,;] .*", gaps[0])
    rest, own = [opening[1]] if opening else [], []
    for clause in clauses:
        first, *others = _NEW_SUBJECT.split(f" {clause.after}")
        if re.search(r"\bneither$", clause.before):
            first = re.sub(r"^ (?:is|are|has|have)\b", r"\g<0> not", first)
        own.append(clause._replace(after=_without_quotes(first).strip()))
        rest += [other.strip() for other in others]
    return own, rest


def _is_apposition(clause: Clause, between: str, after: str) -> bool:
    """As in "The fix for #12, !7, is open"."""
    return between in (",", "(") and after.startswith((",", ")")) and clause.before.endswith(" for")


def _without_quotes(text: str) -> str:
    """A quoted title says nothing of the state."""
    return re.sub(r'"[^"]*"|“[^”]*”', '""', text)
