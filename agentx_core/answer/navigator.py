"""Picking the pages to open: by the small model, else by rank."""

from typing import Annotated

from pydantic import BaseModel

from agentx_core.answer.entity_facts import apart
from agentx_core.answer.inquiry import Inquiry
from agentx_core.llm.prompts import at_most
from agentx_core.query.extractive_answer import MAX_PASSAGES
from agentx_core.text import one_line
from agentx_models.search import Hit


class Pick(BaseModel):
    pages: Annotated[list[int], at_most(50)]


async def pick_pages(inquiry: Inquiry, candidates: list[Hit]) -> list[Hit]:
    if not candidates:
        return []
    most = inquiry.options.max_candidates or inquiry.settings.max_pages
    listing = [_describe(number, hit) for number, hit in enumerate(candidates, 1)]
    data = {"question": inquiry.question, "most": most, "pages": listing}
    pick = await inquiry.ask_model(Pick, model=inquiry.small_model, prompt="navigator", data=data)
    if pick is None:
        pages, facts = apart([hit for hit in candidates if hit.is_relevant])
        if not inquiry.options.max_candidates and "max_pages" not in inquiry.settings.model_fields_set:
            most = max(most, MAX_PASSAGES)
    else:
        inquiry.journal.selector_output = pick.model_dump_json()
        numbers = dict.fromkeys(number for number in pick.pages if 1 <= number <= len(candidates))
        pages, facts = apart([candidates[number - 1] for number in numbers])
    return [*pages[:most], *facts]


def _describe(number: int, hit: Hit) -> dict[str, object]:
    date = hit.last_updated
    line = {
        "number": number,
        "title": one_line(hit.title, 150),
        "type": hit.type,
        **({"checked": date or "not checked"} if hit.type == "note" else {"updated": date}),
        "summary": one_line(hit.summary, 400),
        "excerpt": one_line(hit.chunks[0].snippet, 300) if hit.chunks else None,
    }
    return {key: value for key, value in line.items() if value}
