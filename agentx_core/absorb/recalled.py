"""An agent that repeats a fact that it was given has learned nothing. On a page, it would never expire."""

from collections.abc import Sequence
from contextlib import suppress

from agentx_core.context.echo import without_context
from agentx_core.errors import AgentxError
from agentx_core.facts.ledger import read_facts
from agentx_core.knowledge.store import Knowledge
from agentx_core.memory.likeness import as_statement, sentences_of, terms_of
from agentx_core.memory.status import usable_facts
from agentx_core.search.analysis import fold
from agentx_core.wiki.folder import Wiki
from agentx_models.entries import RawEntry


class Recalled:
    """The checked facts, the entity facts and the agent's memory facts, each with the day it was learned."""

    def __init__(self, wiki: Wiki, agent: str) -> None:
        self._facts: list[tuple[str, str]] = []
        # A damaged file gives the agent nothing, and must not stop absorb.
        with suppress(AgentxError):
            self._facts += [(fold(f"{f.subject} {f.attribute} {f.value}"), "") for f in read_facts(wiki)]
        with suppress(AgentxError):
            self._facts += [(fold(fact.content), fact.created_at[:10]) for fact in usable_facts(wiki, agent)]
        with suppress(AgentxError):
            self._facts += [(fold(f.text), "") for f in Knowledge(wiki.workspace).facts() if wiki.is_own]

    def is_all_of(self, title: str, text: str, entries: Sequence[RawEntry]) -> bool:
        """Whether each sentence is such a fact, in the same words and order, that only the agent said."""
        # A memory fact of the same day may have come from these very entries.
        day = max(entry.date for entry in entries)
        sentences = [as_statement(each) for each in sentences_of(text) if not each.startswith("#")]
        return bool(sentences) and all(
            (self._has(each, day) or self._has(f"{title} {each}", day)) and not _was_told(each, entries)
            for each in sentences
        )

    def _has(self, sentence: str, day: str) -> bool:
        terms = terms_of(sentence)
        # Stemming every fact would be slow, and a stem starts as its word does.
        starts = [term[:2] for term in terms]
        likely = (fact for fact, since in self._facts if since < day and all(s in fact for s in starts))
        return bool(terms) and any(terms_of(fact) == terms for fact in likely)


def _was_told(sentence: str, entries: Sequence[RawEntry]) -> bool:
    """By the user, or by a note, which has no agent's part."""
    terms = set(terms_of(sentence))
    told = (without_context(entry.content).partition("\n\nAgent: ")[0] for entry in entries)
    return any(terms <= set(terms_of(text)) for text in told)
