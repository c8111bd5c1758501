"""The tool that records a checked fact."""

from asyncio import to_thread
from typing import Annotated, Literal

from mcp.types import CallToolResult
from pydantic import Field

from agentx_app.mcp.calls import NAMELESS, ToolContext, caller, reply
from agentx_app.mcp.corpora import CorpusName, corpus_named, wiki_to_write
from agentx_core.facts.citing import cited
from agentx_core.facts.ledger import set_fact
from agentx_core.facts.wording import outcome_lines
from agentx_models.base import Record
from agentx_models.facts import CitedFact, Volatility


class RecordedFact(Record):
    status: Literal["created", "replaced", "refreshed", "unchanged", "contradiction"]
    fact: CitedFact
    """As it stands now. After a contradiction, that is the value which stayed."""
    likely_duplicate_of: str | None = None
    note: str


async def record_fact(
    context: ToolContext,
    subject: Annotated[str, Field(description='What it is about, such as "vendor account".')],
    attribute: Annotated[str, Field(description='Which property, such as "billing status".')],
    value: Annotated[str, Field(description='What you found, such as "active".')],
    source: Annotated[str, Field(description='Where: the address, the command, or "owner said".')],
    checked_at: Annotated[
        str | None,
        Field(description='"now" if you have just checked, else the ISO time. Leave it out if you did not.'),
    ] = None,
    volatility: Annotated[
        Volatility | None,
        Field(description="All but stable are trusted for 2 days. Leave it out to have it guessed."),
    ] = None,
    ttl_days: Annotated[float | None, Field(description="Days to trust it, in place of that limit.")] = None,
    corpus: CorpusName = None,
) -> Annotated[CallToolResult, RecordedFact]:
    """Record a fact that you checked at its source, for every agent to use. Give checked_at.

    Record only what you saw yourself, never a guess, something you recalled, or a password or token. To
    update a fact, use the same subject and attribute. A different value replaces it only if your check is
    later and no person confirmed it; otherwise the status is "contradiction", the old value stays, and a
    person is asked. A fact with no check time is shown as unverified.
    """
    backend, viewer = await caller(context)
    outcome = await to_thread(
        set_fact,
        await wiki_to_write(backend, await corpus_named(backend, corpus)),
        subject=subject,
        attribute=attribute,
        value=value,
        source=source,
        by=viewer.agent or NAMELESS,
        checked_at=checked_at or None,
        volatility=volatility,
        ttl_days=ttl_days,
    )
    question, note = outcome.question, "\n".join(outcome_lines(outcome))
    recorded = RecordedFact(
        status=outcome.status,
        fact=cited(outcome.fact, question.id if question and question.status == "open" else None),
        likely_duplicate_of=outcome.similar.id if outcome.similar else None,
        note=note,
    )
    return reply(note, recorded)
