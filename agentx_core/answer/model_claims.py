"""The answer with a model: it drafts claims with quotes, and code keeps those that it can prove."""

from typing import Annotated, NamedTuple

from pydantic import BaseModel

from agentx_core.answer.checked_facts import Weighed
from agentx_core.answer.evidence import Evidence
from agentx_core.answer.fact_claims import settles
from agentx_core.answer.inquiry import Inquiry
from agentx_core.answer.passages import OpenedPage
from agentx_core.answer.proof import DraftClaim, prove
from agentx_core.llm.prompts import at_most
from agentx_core.rules.sentences import Sentence
from agentx_core.text import one_line
from agentx_models.answers import Claim, DroppedClaim
from agentx_models.reads import LiveFact

_MOST_CLAIMS = 8
_MOST_GAPS = 5


class Draft(BaseModel):
    claims: Annotated[list[DraftClaim], at_most(_MOST_CLAIMS)]
    gaps: Annotated[list[str], at_most(_MOST_GAPS)]
    direct: bool


class Written(NamedTuple):
    claims: list[Claim]
    facts: list[LiveFact]
    """The reads that the model chose to answer with."""
    proved: int
    dropped: int
    gaps: list[str]
    direct: bool
    """Whether the answer was found stated, and all of it could be checked."""
    checked: tuple[Weighed, ...] = ()
    """The checked facts that the model chose."""


def has_material(evidence: Evidence) -> bool:
    """Whether there is anything for a model to choose from or to word."""
    has_read = any(fact.found or fact.read.kind != "search" for fact in evidence.facts)
    return bool(evidence.pages or has_read or (evidence.checked and not settles(evidence)))


async def write_claims(
    inquiry: Inquiry, evidence: Evidence, *, model: str, notes: dict[str, object] | None = None
) -> Written | None:
    """None when there is no model, or it failed."""
    data = {
        "question": inquiry.question,
        **(notes or {}),
        "pages": [_page(page, evidence) for page in evidence.pages if page.shown],
        "live": [{"number": number, "line": fact.line} for number, fact in enumerate(evidence.facts, 1)],
        "notChecked": [failed.read.to_json() for failed in evidence.failed],
    }
    if evidence.checked:
        data["checkedFacts"] = [_fact(number, item) for number, item in enumerate(evidence.checked, 1)]
    draft = await inquiry.ask_model(Draft, model=model, prompt="answer", data=data)
    if draft is None:
        return None
    distinct = list({claim.model_dump_json(): claim for claim in draft.claims}.values())
    proofs = [prove(claim, inquiry, evidence) for claim in distinct[: 3 * _MOST_CLAIMS]]
    dropped = [DroppedClaim(reason=proof.dropped) for proof in proofs if proof.dropped]
    inquiry.journal.dropped += dropped
    return Written(
        claims=list(dict.fromkeys(claim for proof in proofs for claim in proof.claims)),
        facts=[fact for proof in proofs for fact in proof.facts],
        proved=len(proofs) - len(dropped),
        dropped=len(dropped),
        gaps=[one_line(gap, 200) for gap in draft.gaps[:_MOST_GAPS] if gap.strip()],
        direct=draft.direct and not dropped and all(proof.exact for proof in proofs),
        checked=tuple(item for proof in proofs for item in proof.checked),
    )


def _fact(number: int, item: Weighed) -> dict[str, object]:
    state = "out of date" if item.overruled_by else "fresh" if item.is_fresh else "unverified"
    return {"number": number, "fact": one_line(item.fact.statement, 600), "state": state}


def _page(page: OpenedPage, evidence: Evidence) -> dict[str, object]:
    pieces: dict[int, list[str]] = {}
    for sentence in page.shown:
        for number, text in enumerate(sentence.text.split("\n"), sentence.line_start):
            pieces.setdefault(number, []).append(text)
    lines = {
        # A line that is shown whole is given as it stands, with its list marker and its spacing.
        number: whole
        if len(whole := page.page.lines[number - 1]) <= len(" ".join(parts)) + 20
        else " ".join(parts)
        for number, parts in pieces.items()
    }
    described = {
        "path": page.path,
        "title": page.page.title,
        "about": fact.about if (fact := page.page.fact) else None,
        "observed": fact and fact.origin == "observed",
        "updated": page.page.last_updated,
        "lines": lines,
        "outOfDate": [item.flat for item in _among(page, evidence.withheld)],
    }
    return {key: value for key, value in described.items() if value}


def _among(page: OpenedPage, marked: set[tuple[str, Sentence]]) -> list[Sentence]:
    return [sentence for sentence in page.shown if (page.path, sentence) in marked]
