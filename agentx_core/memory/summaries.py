"""What the summary of a conversation claims about outside services."""

from collections.abc import Iterable

from agentx_core.context.echo import without_context
from agentx_core.context.replacing import statements_in
from agentx_core.facts.volatility import guess_volatility
from agentx_core.memory.likeness import as_statement
from agentx_core.memory.status import OUTSIDE_SERVICES
from agentx_models.entries import Exchange
from agentx_models.facts import FactProposal

ORIGIN = "continuity-memo"

_PUBLIC = ", a public channel"
_MAX_SUMMARY_CHARS, _MAX_CLAIM_CHARS = 50_000, 500


def claims_in(summary: str) -> list[str]:
    """As told from English wording, for when no model has read the summary yet."""
    sentences = statements_in(without_context(summary)[:_MAX_SUMMARY_CHARS])
    said = (as_statement(sentence) for sentence in sentences if len(sentence) <= _MAX_CLAIM_CHARS)
    return [each for each in said if guess_volatility(each) in OUTSIDE_SERVICES]


def source_of(summary: Exchange) -> str:
    """Whoever approves a claim shares it with every agent, and has to know whose words these were."""
    private, public = " private" * summary.private, _PUBLIC * (summary.trust == "external")
    return f"summary of a{private} conversation on {summary.channel}{public} (unchecked)"


def unconfirmed(proposals: Iterable[FactProposal], agent: str, session: str) -> list[FactProposal]:
    """The claims from that session's summaries which nobody has approved, newest first."""
    ours = (each for each in proposals if (each.agent_id, each.chat, each.origin) == (agent, session, ORIGIN))
    return [each for each in ours if each.status != "approved"][::-1]


def is_from_the_public(proposal: FactProposal) -> bool:
    return _PUBLIC in proposal.source
