"""The last answers, so that a person can follow a citation and come back. Nothing is stored."""

import secrets
from dataclasses import dataclass, field

from agentx_core.text import timestamp
from agentx_models.answers import Answer, Question
from agentx_models.pages import Viewer

_MOST_KEPT = 50


@dataclass
class Asked:
    question: Question
    viewer: Viewer
    agent: str = ""
    """As chosen on the form."""
    id: str = field(default_factory=lambda: secrets.token_hex(8))
    at: str = field(default_factory=timestamp)
    steps: list[str] = field(default_factory=list)
    answer: Answer | None = None


class Answers:
    def __init__(self) -> None:
        self._newest_first: tuple[Asked, ...] = ()

    def keep(self, asked: Asked) -> None:
        self._newest_first = (asked, *self._newest_first[: _MOST_KEPT - 1])

    def find(self, id: str) -> Asked | None:
        return next((each for each in self._newest_first if each.id == id), None)

    def latest(self, limit: int) -> tuple[Asked, ...]:
        return self._newest_first[:limit]
