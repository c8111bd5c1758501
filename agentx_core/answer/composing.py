"""The answer as it is handed over: its words, its confidence and its record."""

from agentx_core.answer import wording
from agentx_core.answer.candidates import page_scope
from agentx_core.answer.concluding import Conclusion
from agentx_core.answer.deep import Parts
from agentx_core.answer.entity_facts import apart, has_approved_facts
from agentx_core.answer.evidence import Evidence
from agentx_core.answer.inquiry import Inquiry
from agentx_core.wiki.formats.skipped import format_skip_warnings
from agentx_models.answers import Answer, Confidence, PageRef
from agentx_models.pages import SkippedDocument


def compose(
    inquiry: Inquiry,
    evidence: Evidence,
    conclusion: Conclusion,
    flow_run_id: str | None,
    parts: Parts | None = None,
) -> Answer:
    wiki, claims = inquiry.services.wiki, conclusion.claims
    stale = [contradiction.record() for contradiction in evidence.contradictions]
    stale += dict.fromkeys(conclusion.stale)
    # A checked fact is the wiki's own word, as a page is.
    from_outside = (
        bool(claims) and not evidence.pages and not conclusion.stale and all(c.live for c in claims)
    )
    lines = [wording.claim_line(claim) for claim in claims]
    if from_outside:
        lines[0] = f"{wording.NO_PAGE} {lines[0]}"
    if claims and conclusion.is_weak:
        lines.insert(0, wording.WEAK_MATCH)
    if not claims:
        lines = [
            "The pages that were opened do not answer the question."
            if evidence.pages
            else "No page was picked for the question."
        ]
    lines += dict.fromkeys(f"Line {item.line} of {item.path} is out of date." for item in stale)
    lines += wording.failure_lines(evidence.failed)
    is_about_us = any(
        cited.knowledge and cited.knowledge.origin == "seed" for c in claims for cited in c.citations
    )
    if is_about_us and _is_empty(inquiry, evidence):
        inquiry.journal.warnings.append(f"{wiki.root} holds no page yet that the asker may read.")
    if not claims or conclusion.is_weak:
        skipped = inquiry.services.index.skipped_for(inquiry.viewer)
        inquiry.journal.warnings += format_skip_warnings(
            file for file in skipped if isinstance(file, SkippedDocument)
        )
    empty = not claims and _is_empty(inquiry, evidence)
    return Answer(
        answer="\n".join(lines),
        status="no-catalog" if empty else "ok" if claims or evidence.pages else "no-candidates",
        error=f"{wiki.root} holds no page that the asker may read. Check --dir, wiki.dir and --agent."
        if empty
        else None,
        confidence=_confidence(evidence, conclusion),
        match=("weak" if conclusion.is_weak else "strong") if claims else None,
        mode="model" if conclusion.by_model or (not claims and _model_answered(inquiry)) else "extractive",
        method="catalog" if inquiry.by_catalog else "summaries",
        basis="search" if from_outside else "pages",
        claims=tuple(claims),
        citations=tuple(dict.fromkeys(citation for claim in claims for citation in claim.citations)),
        live=tuple(evidence.facts),
        live_asked=len({item.read for item in evidence.facts} | {item.read for item in evidence.failed}),
        live_failed=tuple(evidence.failed),
        stale=tuple(stale),
        gaps=tuple(
            dict.fromkeys(
                map(wording.without_marks, conclusion.gaps or ([] if claims else [inquiry.question]))
            )
        ),
        candidates=tuple(
            PageRef(title=hit.title, path=wiki.cite(hit.store, hit.path, inquiry.viewer), type=hit.type)
            for hit in evidence.candidates
        ),
        walked=tuple(page.ref() for page in evidence.pages),
        warnings=tuple(dict.fromkeys(inquiry.journal.warnings)),
        trace=inquiry.journal.trace(),
        assumptions=tuple(map(wording.without_marks, parts.assumptions)) if parts else None,
        sub_questions=tuple(parts.questions) if parts else None,
        flow_run_id=flow_run_id,
    )


def _is_empty(inquiry: Inquiry, evidence: Evidence) -> bool:
    """What is built in or observed comes by itself, and does not fill a wiki."""
    pages, _ = apart(evidence.candidates)
    return not (pages or inquiry.services.index.count(page_scope(inquiry)) or has_approved_facts(inquiry))


def _model_answered(inquiry: Inquiry) -> bool:
    return bool(inquiry.journal.calls) and not any(call.error for call in inquiry.journal.calls)


def _confidence(evidence: Evidence, conclusion: Conclusion) -> Confidence:
    if not conclusion.claims:
        return "not-in-wiki"
    searched = not evidence.pages and any(fact.read.kind == "search" for fact in evidence.facts)
    doubts = (
        conclusion.gaps or evidence.failed or searched or any(claim.unverified for claim in conclusion.claims)
    )
    return "certain" if conclusion.direct and not doubts else "partial"
