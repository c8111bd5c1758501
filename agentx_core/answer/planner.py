"""Asking the small model which reads a question needs."""

from collections.abc import Iterable, Iterator
from typing import Annotated, Literal

from pydantic import BaseModel

from agentx_core.answer.inquiry import Inquiry
from agentx_core.llm.prompts import at_most
from agentx_models.reads import Read


class NamedRead(BaseModel):
    kind: Literal["issue", "mr", "search", "release", "deploy", "fleet"]
    repo: str | None
    number: int | None
    words: str | None


class Plan(BaseModel):
    reads: Annotated[list[NamedRead], at_most(12)]


async def ask_planner(inquiry: Inquiry, prompt: str, material: dict[str, object]) -> list[Read] | None:
    """None means that the rules must do this step."""
    data = {
        "question": inquiry.question,
        "most": inquiry.settings.live.max_reads,
        "repositories": [
            item.model_dump(include={"repo", "host", "about"}, exclude_none=True) for item in inquiry.listed
        ],
        "fleet": inquiry.services.reader.has_fleet,
        **material,
    }
    model = inquiry.settings.live.planner_model
    plan = await inquiry.ask_model(Plan, model=model, prompt=prompt, data=data)
    return None if plan is None else list(_tidied(inquiry, plan.reads[: inquiry.settings.live.max_reads]))


def _tidied(inquiry: Inquiry, named: Iterable[NamedRead]) -> Iterator[Read]:
    """Only the fields that each kind takes, and the repository in its listed spelling."""
    spelling = {item.repo.lower(): item.repo for item in inquiry.listed}
    for read in named:
        repo = spelling.get((read.repo or "").lower(), read.repo)
        yield Read(
            kind=read.kind,
            repo=None if read.kind == "fleet" else repo,
            number=read.number or None if read.kind in ("issue", "mr", "deploy") else None,
            words=read.words if read.kind == "search" else None,
        )
