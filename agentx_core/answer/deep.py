"""Deep questions: split into parts, and the parts' evidence put together again."""

import dataclasses
import re
from typing import Annotated

from pydantic import BaseModel

from agentx_core.answer.concluding import Conclusion, conclude
from agentx_core.answer.evidence import Evidence, weigh
from agentx_core.answer.inquiry import Consulted, Inquiry
from agentx_core.answer.model_claims import write_claims
from agentx_core.answer.passages import OpenedPage
from agentx_core.facts.answering import Reply
from agentx_core.live.session import Outcome
from agentx_core.llm.prompts import at_most
from agentx_core.rules.references import find_references
from agentx_core.rules.sentences import Sentence, split
from agentx_core.search.analysis import content_terms
from agentx_core.text import one_line

_MOST_PARTS = 5
_ASKING = (
    r"(?:who|whom|whose|what|when|where|which|why|how|whether|is|are|was|were|does|do|did|has|have|can"
    r"|will|should)"
)
_JOINT = re.compile(
    rf"\s*;\s*|(?:,? and(?: also)?|,? but|, also|, plus) (?={_ASKING}\b)|, (?=wh\w+ {_ASKING}\b|how\b)", re.I
)
_PRONOUN = re.compile(r"\b(?:it|its|they|them|their|that|this|those|there|he|she|her|him|his)\b", re.I)


class Parts(BaseModel):
    assumptions: Annotated[list[str], at_most(_MOST_PARTS)]
    questions: Annotated[list[str], at_most(_MOST_PARTS)]


async def split_question(inquiry: Inquiry) -> Parts:
    """What the question takes for granted, and its parts. A narrow question is its own only part."""
    data = {"question": inquiry.question}
    parts = await inquiry.ask_model(Parts, model=inquiry.large_model, prompt="splitter", data=data)
    assumptions, questions = (_tidied(parts.assumptions), _tidied(parts.questions)) if parts else ([], [])
    return Parts(assumptions=assumptions, questions=questions or _own_parts(inquiry.question))


def _tidied(texts: list[str]) -> list[str]:
    return list(dict.fromkeys(filter(None, (one_line(text, 300) for text in texts))))[:_MOST_PARTS]


def _own_parts(question: str) -> list[str]:
    """Its sentences, and the questions joined within them. A statement goes with the question after it."""
    pieces, lead = [], ""
    for sentence in split(question):
        if sentence.text.endswith((".", "。")) and not re.match(_ASKING, sentence.text, re.I):
            lead += f"{sentence.text} "
            continue
        first, *more = (piece.strip() for piece in _JOINT.split(sentence.text))
        pieces += [lead + first, *more]
        lead = ""
    pieces = [piece for piece in (*pieces, lead.strip()) if piece]
    if len(pieces) < 2:
        return [question]
    if len(pieces) > _MOST_PARTS:
        pieces[_MOST_PARTS - 1 :] = [", and ".join(pieces[_MOST_PARTS - 1 :])]
    # "...and who owns it?" finds nothing by itself, so it borrows the subject of the first part.
    named = [pieces[0][item.start : item.end] for item in find_references(pieces[0])]
    subject = " ".join(
        named or [word for word in re.findall(r"[\w.-]*\w", pieces[0]) if content_terms(word, "en")]
    )
    parts = [f"{piece[0].upper()}{piece[1:].rstrip('?？.')}?" for piece in pieces]
    return [
        f"{part} ({subject})"
        if number and subject and (_PRONOUN.search(part) or not content_terms(part, "en"))
        else part
        for number, part in enumerate(parts)
    ]


async def combine(
    inquiry: Inquiry, parts: Parts, found: list[tuple[Evidence, Conclusion]], outcomes: list[Outcome]
) -> tuple[Evidence, Conclusion]:
    """One answer by the large model from the lines that the parts cited; else the parts' answers in turn."""
    candidates = {hit.key: hit for evidence, _ in found for hit in evidence.candidates}
    inquiry.checked = _stated_facts(found)
    evidence = weigh(inquiry, list(candidates.values()), _cited_lines(found), outcomes)
    conclusions = [conclusion for _, conclusion in found]
    if any(conclusion.claims and not conclusion.is_weak for conclusion in conclusions):
        # Beside an answered part, the passages that are only closest to another would pass for its answer.
        conclusions = [item._replace(claims=[]) if item.is_weak else item for item in conclusions]
    stale = tuple(item for conclusion in conclusions for item in conclusion.stale)
    gaps = [
        gap
        for question, conclusion in zip(parts.questions, conclusions, strict=True)
        for gap in (conclusion.gaps if conclusion.claims else [question])
    ]
    claims = list(dict.fromkeys(claim for conclusion in conclusions for claim in conclusion.claims))
    # Two parts can lead to one merge request, and its deploy line tells its state too.
    deploys = {fact.line.split(" (")[0] for fact in evidence.facts if fact.environments}
    claims = [claim for claim in claims if not (claim.live and claim.text.split(': "')[0] in deploys)]
    notes: dict[str, object] = {"parts": parts.questions, "assumptions": parts.assumptions}
    written = (
        await write_claims(inquiry, evidence, model=inquiry.large_model, notes=notes) if claims else None
    )
    if written and written.proved:
        whole = conclude(inquiry, evidence, written)
        is_weak = whole.is_weak and all(conclusion.is_weak for conclusion in conclusions if conclusion.claims)
        return evidence, whole._replace(
            is_weak=is_weak, gaps=[*gaps, *whole.gaps], stale=(*stale, *whole.stale)
        )
    direct = written is None and all(conclusion.direct for conclusion in conclusions)
    by_model = any(conclusion.by_model for conclusion in conclusions)
    is_weak = all(conclusion.is_weak for conclusion in conclusions if conclusion.claims)
    return evidence, Conclusion(claims, gaps, direct, by_model, stale, is_weak)


def _stated_facts(found: list[tuple[Evidence, Conclusion]]) -> Consulted:
    """The checked facts that answered a part answer the whole too."""
    citations = (
        citation for _, conclusion in found for claim in conclusion.claims for citation in claim.citations
    )
    ids = {citation.fact.id for citation in citations if citation.fact}
    weighed = {item.fact.id: item.fact for evidence, _ in found for item in evidence.checked}
    replies = tuple(Reply(fact, exact=False) for id, fact in weighed.items() if id in ids)
    return Consulted(tuple(weighed.values()), replies)


def _cited_lines(found: list[tuple[Evidence, Conclusion]]) -> list[OpenedPage]:
    """Each opened page once, cut down to the sentences that some part cited."""
    citations = [
        citation for _, conclusion in found for claim in conclusion.claims for citation in claim.citations
    ]
    pages = {page.page.key: page for evidence, _ in found for page in evidence.pages}

    def is_cited(path: str, sentence: Sentence) -> bool:
        return any(
            citation.path == path
            and citation.line_start <= sentence.line_end
            and sentence.line_start <= citation.line_end
            for citation in citations
        )

    return [
        dataclasses.replace(page, shown=[item for item in page.every_sentence if is_cited(page.path, item)])
        for page in pages.values()
    ]
