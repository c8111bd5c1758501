"""Looking a question up in the fact ledger."""

from agentx_core.answer.candidates import page_scope
from agentx_core.answer.inquiry import Consulted, Inquiry
from agentx_core.errors import AgentxError
from agentx_core.facts.answering import facts_answering
from agentx_core.facts.matching import facts_for
from agentx_core.facts.storing import LEDGER
from agentx_models.pages import SHARED_STORE

_MOST_RELATED = 8


def consult_ledger(inquiry: Inquiry) -> Consulted:
    """The ledger belongs to the shared store, and is left out with it. A damaged one is only a warning."""
    if inquiry.viewer.is_peer:
        return Consulted()
    try:
        facts = LEDGER.read(inquiry.services.wiki).content.facts
    except AgentxError as error:
        inquiry.journal.warnings.append(f"No checked fact was used. {error}")
        return Consulted()
    if not facts or SHARED_STORE not in page_scope(inquiry).stores:
        return Consulted()
    related = facts_for(facts, inquiry.question, _MOST_RELATED) if inquiry.services.model else []
    return Consulted(facts, tuple(facts_answering(facts, inquiry.question)), tuple(related))
