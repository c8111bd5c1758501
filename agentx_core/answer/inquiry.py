"""One question on its way to an answer: who asks, with what, and what has happened so far."""

import copy
import json
import re
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import NamedTuple, TypeVar

from pydantic import BaseModel

from agentx_core.answer.limits import checked_question
from agentx_core.facts.answering import Reply as FactReply
from agentx_core.inference.registry import format_download_progress
from agentx_core.llm.errors import ModelError, OddOutput
from agentx_core.llm.prompts import load_prompt
from agentx_core.query.retrieval import Retriever
from agentx_core.rules.intents import intent_of
from agentx_core.search.analysis import content_terms
from agentx_core.services import Services
from agentx_core.wiki.passage_search import Candidate
from agentx_models.answers import DroppedClaim, Question, Trace
from agentx_models.calls import ModelCall
from agentx_models.facts import CheckedFact
from agentx_models.pages import Viewer

Reply = TypeVar("Reply", bound=BaseModel)


class Consulted(NamedTuple):
    """What the fact ledger has for a question."""

    facts: tuple[CheckedFact, ...] = ()
    """All of them, since an opened page may speak of any."""
    replies: tuple[FactReply, ...] = ()
    related: tuple[CheckedFact, ...] = ()
    """On the question's subject, for a model to choose from."""


class Journal:
    """What happened on the way. The parts of a deep question share one."""

    def __init__(self) -> None:
        self.started = time.perf_counter()
        self.ms: Counter[str] = Counter()
        self.calls: list[ModelCall] = []
        self.dropped: list[DroppedClaim] = []
        self.warnings: list[str] = []
        self.selector_output = ""
        self.model_is_down = False

    @contextmanager
    def timing(self, step: str) -> Iterator[None]:
        started = time.perf_counter()
        try:
            yield
        finally:
            self.ms[f"{step}_ms"] += round((time.perf_counter() - started) * 1000)

    def trace(self) -> Trace:
        costs = [call.cost_usd for call in self.calls if call.cost_usd is not None]
        return Trace.model_validate(
            {
                **self.ms,
                "total_ms": round((time.perf_counter() - self.started) * 1000),
                "selector_output": self.selector_output,
                "calls": self.calls,
                "input_tokens": sum(call.input_tokens for call in self.calls),
                "output_tokens": sum(call.output_tokens for call in self.calls),
                "cost_usd": round(sum(costs), 6) if costs else None,
                "dropped": self.dropped,
            }
        )


class Inquiry:
    def __init__(
        self,
        services: Services,
        viewer: Viewer,
        options: Question,
        progress: Callable[[str], None] = lambda step: None,
    ) -> None:
        self.services = services
        self.viewer = viewer
        self.options = options
        self.progress = progress
        self.settings = services.workspace.config.wiki.query
        self.listed = services.reader.repositories
        self.session = services.reader.session()
        self.journal = Journal()
        self.may_download = True
        self._take_question(options.question)

    def _take_question(self, question: str) -> None:
        self.question = checked_question(question)
        self.checked = Consulted()
        self.ranked: list[Candidate] = []
        """The passages that retrieval found, best first."""
        self._retriever: Retriever | None = None
        self.intent = intent_of(self.question, (name for item in self.listed for name in item.environments))

    def part(self, question: str) -> "Inquiry":
        """The same inquiry, with its reads and its journal, about one part of the question."""
        part = copy.copy(self)
        part._take_question(question)
        return part

    @property
    def retriever(self) -> Retriever:
        """Created on first use, after the index was refreshed."""
        if self._retriever is None:
            wiki = self.services.wiki
            self._retriever = Retriever(
                self.services.index, self.question, wiki.scope(self.viewer), self.journal.warnings
            )
            self._retriever.load_models(self._report_download if self.may_download else None)
        return self._retriever

    @property
    def has_strong_match(self) -> bool:
        return self.retriever.is_strong_match(self.ranked)

    def _report_download(self, name: str, byte_count: int, total_bytes: int) -> None:
        self.progress(format_download_progress(name, byte_count, total_bytes))

    @property
    def by_catalog(self) -> bool:
        return (self.options.method or self.settings.method) == "catalog"

    @property
    def reads_live(self) -> bool:
        has_source = bool(self.listed) or self.services.reader.has_fleet
        return self.options.live and self.settings.live.enabled and has_source

    @property
    def kinds_asked(self) -> set[str]:
        """The kinds of read, other than of an issue or a merge request, that the question asks for."""
        intent = self.intent
        asked = {"deploy": intent.deploy or intent.running, "release": intent.release, "fleet": intent.fleet}
        return {kind for kind, is_asked in asked.items() if is_asked}

    @property
    def small_model(self) -> str:
        return self.options.selector_model or self.settings.navigator_model

    @property
    def large_model(self) -> str:
        return self.options.synth_model or self.settings.answer_model

    def terms(self, language: str) -> set[str]:
        """The question's words as a text in that language would have them."""
        return set(
            content_terms(re.sub(r"(?i)\bhow (?:long|many|much|often)\b", "", self.question), language)
        )

    async def ask_model(
        self, schema: type[Reply], *, model: str, prompt: str, data: Mapping[str, object]
    ) -> Reply | None:
        """The model's reply to `<prompt>.txt`. None means that the rules must do this step."""
        if self.services.model is None or self.journal.model_is_down:
            return None
        try:
            return await self.services.model.ask(
                schema,
                model=model,
                system=load_prompt(__file__, prompt),
                user=json.dumps(data, ensure_ascii=False),
                purpose=prompt,
                calls=self.journal.calls,
                max_tokens=4096,
            )
        except ModelError as error:
            # A model that cannot be reached would cost every later step its whole deadline too.
            self.journal.model_is_down |= not isinstance(error, OddOutput)
            self.journal.warnings.append(f"The model failed at the {prompt} step, so rules stood in. {error}")
            return None
