"""`knowledge suggest`: the small model reads new turns, and what code can ground goes to the review queue."""

import asyncio
import json
from collections import Counter
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from itertools import islice
from typing import Annotated

from pydantic import BaseModel

from agentx_core.capture.entries import read_entries
from agentx_core.errors import AgentxError, Conflict, UsageError
from agentx_core.files import locked
from agentx_core.knowledge.adding import propose_fact
from agentx_core.knowledge.entities import entities, folded, places_of
from agentx_core.knowledge.folder import INBOX, knowledge_dir, make_dir
from agentx_core.knowledge.linking import Known
from agentx_core.llm.errors import OddOutput
from agentx_core.llm.model import Model
from agentx_core.llm.prompts import at_most, load_prompt
from agentx_core.memory.grounding import ground_of
from agentx_core.mining.turns import Turn, batches, mark_read, progress_path, unread
from agentx_core.secrets import MASK, SecretRefused
from agentx_core.text import one_line
from agentx_core.wiki.folder import Wiki
from agentx_core.writable import require_writable
from agentx_models.entries import Exchange
from agentx_models.knowledge import EntityFact, FactKind, FactOutcome
from agentx_models.mining import SuggestReport
from agentx_models.pages import SkippedPage

MOST_BATCHES = 10

_MOST_FACTS = 20
_MOST_SUBJECTS = 4


class Suggestion(BaseModel):
    turn: int
    quote: str
    text: str
    about: Annotated[list[str], at_most(_MOST_SUBJECTS)]
    kind: FactKind


class Suggestions(BaseModel):
    facts: Annotated[list[Suggestion], at_most(_MOST_FACTS)]


async def suggest(
    wiki: Wiki,
    model: Model | None,
    *,
    days: int | None = None,
    most_batches: int = MOST_BATCHES,
    model_name: str | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> SuggestReport:
    """Read the newest unread turns. A batch counts as read only once its facts are in the queue."""
    if model is None:
        raise AgentxError(
            "Suggesting facts needs a model, and none is configured.",
            "Set ANTHROPIC_API_KEY, or llm.baseUrl in agentx.json; `agentx knowledge capture` needs none.",
        )
    busy = Conflict("Another `knowledge suggest` is reading the turns.", "Wait for it to end.")
    with locked(progress_path(wiki.workspace).with_suffix(".run"), timeout=0, busy=busy):
        skipped: list[SkippedPage] = []
        turns = await asyncio.to_thread(_due, wiki, days, skipped)
        run, due = _Run(wiki), list(islice(batches(turns), most_batches))
        if due:
            require_writable(progress_path(wiki.workspace), knowledge_dir(wiki.workspace) / INBOX)
        for done, batch in enumerate(due):
            progress(done, len(due))
            try:
                found = await _ask(model, model_name or wiki.workspace.config.knowledge.suggest_model, batch)
                await asyncio.to_thread(run.keep, batch, found)
            except AgentxError as error:
                run.errors.append(str(error))
                run.counts["failed"] += len(batch)
                # An odd reply may be due to this batch alone. Anything else would meet the next one too.
                if not isinstance(error, OddOutput):
                    break
    return SuggestReport(
        **run.counts,
        proposed=tuple(run.proposed),
        remaining=len(turns) - run.counts["turns"],
        errors=tuple(dict.fromkeys(run.errors)),
        warnings=tuple(f"Skipped {each.path}: it {each.reason}." for each in skipped),
    )


def _due(wiki: Wiki, days: int | None, skipped: list[SkippedPage]) -> list[Turn]:
    first = (datetime.now(UTC) - timedelta(days)).date().isoformat() if days else ""
    entries = [entry for entry in read_entries(wiki, skipped=skipped) if entry.date >= first]
    return unread(wiki.workspace, reversed(entries))


async def _ask(model: Model, name: str, batch: list[Turn]) -> list[Suggestion]:
    shown = [
        {"number": number, "user": turn.exchange.user, "reply": turn.exchange.reply}
        for number, turn in enumerate(batch, 1)
    ]
    reply = await model.ask(
        Suggestions,
        model=name,
        system=load_prompt(__file__, "suggester"),
        user=json.dumps({"turns": shown}, ensure_ascii=False),
        purpose="suggest",
        max_tokens=6000,
    )
    return reply.facts[:_MOST_FACTS]


class _Run:
    def __init__(self, wiki: Wiki) -> None:
        self._workspace, self._known = wiki.workspace, Known(wiki.workspace)
        self.counts = Counter[str]()
        self.proposed: list[EntityFact] = []
        self.errors: list[str] = []

    def keep(self, batch: list[Turn], found: list[Suggestion]) -> None:
        """Safe to repeat: the queue takes one agent's fact once."""
        for each in found:
            outcome = (
                self._propose(each, batch[each.turn - 1].exchange) if 1 <= each.turn <= len(batch) else None
            )
            if outcome and outcome.status == "proposed":
                self.proposed.append(outcome.fact)
            else:
                self.counts["known" if outcome else "dropped"] += 1
        make_dir(self._workspace)
        mark_read(self._workspace, batch)
        self.counts.update(turns=len(batch), batches=1)

    def _propose(self, found: Suggestion, exchange: Exchange) -> FactOutcome | None:
        text, said = one_line(found.text), folded(one_line(f"{exchange.user}\n{exchange.reply}"))
        named = [each for each in entities(found.about) if places_of(folded(each.partition(":")[2]), said)]
        ground = ground_of(text, found.quote, exchange) if named else None
        if ground is None or MASK in f"{text} {ground.text} {named}":
            return None
        speaker = "a person" if ground.by_person else exchange.agent
        public = "a public channel, " * (exchange.trust == "external")
        where = (
            f"entry {exchange.id} ({'private, ' * exchange.private}{public}{exchange.channel}, {exchange.at})"
        )
        try:
            return propose_fact(
                self._workspace,
                text,
                named[:_MOST_SUBJECTS],
                found.kind,
                author=exchange.agent,
                source="suggest",
                evidence=[where, f'{speaker} said: "{one_line(ground.text, 250)}"'],
                known=self._known,
                from_strangers=exchange.trust == "external",
            )
        except (UsageError, SecretRefused):
            return None
