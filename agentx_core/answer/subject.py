"""What a question is about, apart from the words that ask how it stands."""

import re

from agentx_core.answer.inquiry import Inquiry
from agentx_core.answer.passages import OpenedPage
from agentx_core.rules.sentences import Sentence
from agentx_core.rules.staleness import facts_about
from agentx_core.search.analysis import content_terms
from agentx_models.pages import Block
from agentx_models.reads import LiveFact

_SEARCH_WORDS = 3
_ASKING = (
    "status state open closed merged landed fixed solved resolved done finished issue bug ticket problem"
    " known yet still already now currently latest news happened anybody anyone someone somebody requested"
    " reported asked filed working change patch feature pr mr deployed shipped rolled released live running"
    " production prod staging"
)
_OF_VERSIONS = (
    "version release tag commit build newest recent stable last run runs agentx fleet machine node"
    " daemon environment"
)
# "Since #5, the port is open" is about the port, and #5 does not say how that stands.
_ONLY_AFTER = re.compile(r"\b(?:since|after|following|thanks to)$")


def subject_words(inquiry: Inquiry) -> list[str]:
    """The question's words that are neither grammar nor about trackers and deploys, in order."""
    aside = set(content_terms(" ".join([_ASKING, *inquiry.intent.environments]), "en"))
    words = dict.fromkeys(re.findall(r"[^\W_]+", inquiry.question.lower()))
    return [word for word in words if set(content_terms(word, "en")) - aside]


def search_words(inquiry: Inquiry) -> list[str]:
    """The longest few of those, without the repositories' own names. A host wants all of them in an issue."""
    names = {part for item in inquiry.listed for part in re.findall(r"[^\W_]+", item.repo.lower())}
    words = [word for word in subject_words(inquiry) if word not in names]
    longest = sorted(words, key=len, reverse=True)[:_SEARCH_WORDS]
    return [word for word in words if word in longest]


def subject_terms(inquiry: Inquiry, language: str) -> set[str]:
    return set(content_terms(" ".join(subject_words(inquiry)), language))


def terms_for(page: OpenedPage, sentence: Sentence, fact: LiveFact) -> set[str]:
    """The words that say what a fact is about: its name and title, and the headings over a sentence."""
    around = page.headings_over(sentence)
    item = f"{fact.item.number} {fact.item.title}" if fact.item else ""
    return set(
        content_terms(" ".join((*around, item, re.sub(r"\W", " ", fact.read.repo or ""))), page.language)
    )


def adds_to(inquiry: Inquiry, page: OpenedPage, sentence: Sentence, fact: LiveFact) -> bool:
    """Whether the sentence holds a word of the question's subject that the fact and the headings do not."""
    wanted = subject_terms(inquiry, page.language) - terms_for(page, sentence, fact)
    return bool(wanted.intersection(content_terms(sentence.text, page.language)))


def is_about_subject(inquiry: Inquiry, pages: list[OpenedPage], fact: LiveFact) -> bool:
    """Whether the whole subject is named by the fact, or by a sentence that names the fact."""
    own = f"{fact.line if fact.item else ''} {re.sub(r'[^a-zA-Z]', ' ', fact.read.repo or '')} {_OF_VERSIONS}"
    words = {term for term in subject_terms(inquiry, "en") if not term.isdigit()}
    if words.issubset(content_terms(own, "en")):
        return True
    return any(
        subject_terms(inquiry, page.language)
        <= terms_for(page, mention.sentence, fact) | set(content_terms(mention.sentence.text, page.language))
        for page in pages
        for mention in page.findings.mentions
        if facts_about(mention.read, [fact], inquiry.listed) and not _ONLY_AFTER.search(mention.around[0])
    )


def blocks_on_subject(inquiry: Inquiry, page: OpenedPage) -> set[Block]:
    """Those in a section that names the subject. If no section does, nothing tells them apart: all."""
    terms = subject_terms(inquiry, page.language)
    sections = {block.heading_path for block in page.sentences if page.find_terms(block) & terms}
    return {block for block in page.sentences if not sections or block.heading_path in sections}
