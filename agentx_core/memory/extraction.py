"""Turning the inbox into memory facts, a few exchanges to a call, after the reply has gone."""

import asyncio
from collections import Counter
from contextlib import ExitStack
from functools import cache, partial

from agentx_core.errors import AgentxError, Conflict
from agentx_core.files import locked
from agentx_core.llm.model import Model, open_model
from agentx_core.memory import inbox
from agentx_core.memory.adding import forget_expired
from agentx_core.memory.extractor import as_said, find_facts, keep
from agentx_core.memory.fact_file import agents_with_facts
from agentx_core.memory.inbox import Waiting
from agentx_core.memory.places import facts_path, whose
from agentx_core.memory.prior_knowledge import PriorKnowledge
from agentx_core.wiki.access import viewer_for
from agentx_core.wiki.folder import Wiki
from agentx_core.writable import require_writable
from agentx_models.memory import ExtractionReport

BATCH_SIZE = 8
BATCH_CHARS = 20_000

_AGENTS_AT_ONCE = 4
_FAILURES_IN_A_ROW = 3
_NO_MODEL = (
    "Extracting facts needs a model, and none is configured. "
    "Set ANTHROPIC_API_KEY, or llm.baseUrl in agentx.json."
)
_SWITCHED_OFF = "Extracting facts is switched off. Set wiki.memory.extract to true."


async def extract_pending(
    wiki: Wiki, model: Model | None, *, agent: str | None = None, limit: int | None = None
) -> ExtractionReport:
    """Take up to `limit` exchanges of each agent, and delete expired facts. What fails stays pending."""
    settings = wiki.workspace.config.wiki.memory
    run = _Run(wiki, settings.max_per_run if limit is None else limit)
    await asyncio.to_thread(run.forget_expired, agent)
    agents = list(await asyncio.to_thread(_pending, wiki, agent))
    refused = (_NO_MODEL if model is None else None) if settings.extract else _SWITCHED_OFF
    if model and not refused:
        await asyncio.gather(*(run.extract(model, each) for each in agents))
    report = ExtractionReport(
        pending=sum((await asyncio.to_thread(_pending, wiki, agent)).values()),
        errors=tuple(dict.fromkeys(run.errors)),
        refused=refused if agents else None,
        busy=tuple(run.busy),
    )
    return report.model_copy(update=run.counts)


async def extract_as_asked(wiki: Wiki, agent: str | None, limit: int | None) -> ExtractionReport:
    """For whoever runs this process, with the configured model. An agent may extract only its own."""
    viewer, model = viewer_for(wiki.workspace, agent), open_model(wiki.workspace)
    only = None if viewer.is_person and not (agent or "").strip() else whose(viewer)
    try:
        return await extract_pending(wiki, model, agent=only, limit=limit)
    finally:
        if model:
            await model.aclose()


class _Run:
    def __init__(self, wiki: Wiki, limit: int) -> None:
        self._wiki, self._limit = wiki, limit
        self._turns = asyncio.Semaphore(_AGENTS_AT_ONCE)
        self.counts = Counter[str]()
        self.errors: list[str] = []
        self.busy: list[str] = []

    def forget_expired(self, agent: str | None) -> None:
        for each in [agent] if agent else agents_with_facts(self._wiki):
            try:
                forget_expired(self._wiki, each)
            except AgentxError as error:
                self.errors.append(str(error))

    async def extract(self, model: Model, agent: str) -> None:
        """One process at a time works for an agent, and it takes what arrives meanwhile too."""
        async with self._turns:
            with ExitStack() as stack:
                try:
                    stack.enter_context(locked(facts_path(self._wiki, agent).with_suffix(".run"), timeout=0))
                except Conflict:
                    self.busy.append(agent)
                    return
                try:
                    await self._drain(model, agent)
                except AgentxError as error:
                    self.errors.append(str(error))

    async def _drain(self, model: Model, agent: str) -> None:
        known = cache(partial(PriorKnowledge, self._wiki, agent))  # Most turns yield nothing to compare.
        left, in_a_row, failed = self._limit, 0, set[str]()
        while left > 0 and in_a_row < _FAILURES_IN_A_ROW:
            batch = _batch(
                await asyncio.to_thread(inbox.waiting, self._wiki, agent, min(left, BATCH_SIZE), failed)
            )
            if not batch:
                return
            require_writable(facts_path(self._wiki, agent), inbox.inbox_path(self._wiki))
            left -= len(batch)
            keys, exchanges = [each.key for each in batch], [as_said(each.exchange) for each in batch]
            try:
                found = await find_facts(model, self._wiki.workspace.config.wiki.memory.model, exchanges)
                if found:
                    before = await asyncio.to_thread(known)
                    self.counts.update(await asyncio.to_thread(keep, self._wiki, before, exchanges, found))
            except AgentxError as error:
                self.errors.append(str(error))
                self.counts["failed"] += len(batch)
                failed.update(keys)
                in_a_row += 1
                await asyncio.to_thread(inbox.mark_failed, self._wiki, keys)
            else:
                await asyncio.to_thread(inbox.mark_done, self._wiki, keys)
                self.counts["exchanges"] += len(batch)
                in_a_row = 0


def _batch(waiting: list[Waiting]) -> list[Waiting]:
    """A stranger's text never shares a call with trusted text. What failed before is tried alone."""
    batch, size = list[Waiting](), 0
    for each in waiting:
        size += len(each.exchange.user) + len(each.exchange.reply)
        if batch and (each.failures or size > BATCH_CHARS or _is_external(each) != _is_external(batch[0])):
            break
        batch.append(each)
    return batch


def _is_external(waiting: Waiting) -> bool:
    return waiting.exchange.trust == "external"


def _pending(wiki: Wiki, agent: str | None) -> dict[str, int]:
    return {each: count for each, count in inbox.pending_counts(wiki).items() if agent in (None, each)}
