"""One batch of exchanges: what the model finds in them, and which of that is kept."""

import hashlib
import json
from collections import Counter
from datetime import UTC, datetime, timedelta
from typing import Annotated, Literal

from pydantic import BaseModel

from agentx_core.context.echo import without_context
from agentx_core.facts.ledger import propose_fact
from agentx_core.facts.volatility import guess_volatility
from agentx_core.llm.model import Model
from agentx_core.llm.prompts import at_most, load_prompt
from agentx_core.memory.adding import add_facts
from agentx_core.memory.grounding import Ground, ground_of
from agentx_core.memory.likeness import as_statement, sameness_key
from agentx_core.memory.prior_knowledge import PriorKnowledge
from agentx_core.memory.status import OUTSIDE_SERVICES, WORK_DAYS
from agentx_core.memory.summaries import ORIGIN, source_of
from agentx_core.memory.times import base36, time_in
from agentx_core.secrets import MASK, contains_secret
from agentx_core.text import one_line, timestamp
from agentx_core.wiki.folder import Wiki
from agentx_models.entries import Exchange
from agentx_models.memory import FactSource, MemoryFact, Provenance

MAX_FACT_CHARS = 500

_MOST_FACTS = {"turn": 5, "summary": 12}
_MAX_KEYWORDS = 5


class Found(BaseModel):
    exchange: int
    quote: str
    content: str
    category: Literal["fact", "preference", "commitment", "task-state", "service"]
    keywords: Annotated[list[str], at_most(_MAX_KEYWORDS)]


class Extracted(BaseModel):
    facts: Annotated[list[Found], at_most(40)]


def as_said(exchange: Exchange) -> Exchange:
    """Without any block that we injected."""
    texts = {"user": without_context(exchange.user), "reply": without_context(exchange.reply)}
    return exchange.model_copy(update=texts)


async def find_facts(model: Model, name: str, batch: list[Exchange]) -> list[Found]:
    shown = [
        {"number": number, "summary": each.reply}
        if each.kind == "summary"
        else {"number": number, "sender": each.sender or "the user", "user": each.user, "reply": each.reply}
        for number, each in enumerate(batch, 1)
    ]
    reply = await model.ask(
        Extracted,
        model=name,
        system=load_prompt(__file__, "extractor"),
        user=json.dumps({"exchanges": shown}, ensure_ascii=False),
        purpose="extract",
        max_tokens=6000,
    )
    return reply.facts


def keep(wiki: Wiki, known: PriorKnowledge, batch: list[Exchange], found: list[Found]) -> Counter[str]:
    """Store what passes, and count each outcome under its name in the report. Safe to repeat."""
    counts, taken = Counter[str](), Counter[int]()
    facts: list[MemoryFact] = []
    known.refresh(each.session for each in batch)
    # Summaries go first, since a turn in this batch may repeat their claims.
    summaries = {number for number, each in enumerate(batch, 1) if each.kind == "summary"}
    for each in sorted(found, key=lambda each: each.exchange not in summaries):
        exchange = batch[each.exchange - 1] if 1 <= each.exchange <= len(batch) else None
        content = as_statement(each.content)
        fits = len(content) <= MAX_FACT_CHARS
        ground = ground_of(content, each.quote, exchange) if exchange and fits else None
        if any(MASK in text or contains_secret(text) for text in (content, ground.text if ground else "")):
            counts["secrets"] += 1
        elif exchange is None or ground is None:
            counts["ungrounded"] += 1
        elif _is_known(known, content, ground, exchange):
            counts["known"] += 1
        elif taken[each.exchange] < _MOST_FACTS[exchange.kind]:
            taken[each.exchange] += 1
            if exchange.kind == "summary" and _is_about_a_service(each):
                counts["proposed" if _propose(wiki, content, exchange) else "known"] += 1
                known.add_claim(exchange.session, content)
            else:
                facts.append(_fact(content, each, ground, exchange))
    added = add_facts(wiki, batch[0].agent, facts)
    counts.update(
        added=len(added),
        held=sum(fact.review == "held" for fact in added),
        likely_duplicates=sum(fact.likely_duplicate_of is not None for fact in added),
        known=len(facts) - len(added),
    )
    return counts


def _is_known(known: PriorKnowledge, content: str, ground: Ground, exchange: Exchange) -> bool:
    if ground.by_person:
        return known.is_written_down(content)
    return any(known.is_echo(text, exchange.session) for text in (content, ground.text))


def _is_about_a_service(found: Found) -> bool:
    return found.category == "service" or guess_volatility(found.content) in OUTSIDE_SERVICES


def _propose(wiki: Wiki, claim: str, exchange: Exchange) -> bool:
    proposal = propose_fact(
        wiki, claim, agent=exchange.agent, source=source_of(exchange), origin=ORIGIN, chat=exchange.session
    )
    return proposal is not None


def _fact(content: str, found: Found, ground: Ground, exchange: Exchange) -> MemoryFact:
    """It is dated when it was said, so that an old transcript does not make an old state look fresh."""
    now = datetime.now(UTC)
    said = min(time_in(exchange.at, now), now)
    is_work = exchange.kind == "summary" or found.category == "task-state"
    speaker = one_line(exchange.sender or "user", 100) if ground.by_person else exchange.agent
    channel, volatility = one_line(exchange.channel, 100), guess_volatility(content)
    keywords = (one_line(word).lower() for word in found.keywords)
    return MemoryFact(
        id=_id(said, exchange.agent, content),
        agent_id=exchange.agent,
        category="task-state" if is_work else "fact" if found.category == "service" else found.category,
        content=content,
        keywords=tuple(word for word in keywords if word and word in content.lower())[:_MAX_KEYWORDS],
        source=FactSource(
            channel=channel,
            chat_id=one_line(exchange.session, 200),
            sender=speaker,
            date=said.date().isoformat(),
            trust=exchange.trust,
        ),
        created_at=timestamp(said),
        expires_at=timestamp(said + timedelta(days=WORK_DAYS)) if is_work else None,
        review="held" if exchange.trust == "external" else None,
        provenance=Provenance(
            source=f"said on {channel}",
            verified_at=timestamp(said),
            verified_by=speaker,
            volatility="work-state" if volatility == "stable" and found.category == "service" else volatility,
        ),
        quote=one_line(ground.text, MAX_FACT_CHARS),
    )


def _id(said: datetime, agent: str, content: str) -> str:
    """The time in base 36, as AgentX's ids start, and a hash that keeps one turn's facts apart."""
    digits = base36(max(int(said.timestamp() * 1000), 1))
    return f"{digits}-{hashlib.sha256(f'{agent} {sameness_key(content)}'.encode()).hexdigest()[:6]}"
