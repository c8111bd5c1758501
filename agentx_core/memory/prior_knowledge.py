"""What an agent knew before an exchange. Its own repeating of that is no evidence, and is never learned."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from agentx_core.context.given import given_in
from agentx_core.errors import AgentxError
from agentx_core.facts.ledger import read_fact_proposals, read_facts
from agentx_core.memory.likeness import is_rewording, is_said_in, sentences_of, terms_of
from agentx_core.memory.notebook import list_notes
from agentx_core.memory.status import usable_facts
from agentx_core.memory.summaries import unconfirmed
from agentx_core.wiki.folder import Wiki
from agentx_core.wiki.stores import key_of
from agentx_models.pages import SHARED_STORE, Viewer


class PriorKnowledge:
    """The agent's memory facts and notes, the checked facts, and its sessions' lessons and summaries."""

    def __init__(self, wiki: Wiki, agent: str) -> None:
        self._wiki, self._agent = wiki, agent
        notes = (text for note in list_notes(wiki, agent) for text in (note.description, note.body))
        self._standing = _statements(notes)
        self._given: list[set[str]] = []
        self._claims: dict[str, list[set[str]]] = {}
        self._lessons: set[str] = set()
        # Agents keep working when the ledger is damaged, and nothing of it is then given to them.
        with suppress(AgentxError):
            for fact in read_facts(wiki):
                about = f"{fact.subject} {fact.attribute}"
                self._standing.append(terms_of(f"{about} {fact.value}"))
                cited = f"{about} {fact.value} {fact.source} {fact.verified_at[:10]} {fact.verified_by}"
                earlier = (f"{about} {each.value}" for each in fact.history or ())
                self._given += [set(terms_of(text)) for text in (cited, *earlier)]
        self._remembered: list[set[str]] = []

    def refresh(self, sessions: Iterable[str]) -> None:
        """Call this before each batch."""
        texts = [fact.content for fact in usable_facts(self._wiki, self._agent)]
        self._remembered = [set(terms) for terms in _statements(texts) + [terms_of(text) for text in texts]]
        for session in set(sessions) - self._claims.keys():
            self._claims[session] = []
            with suppress(AgentxError):
                for proposal in unconfirmed(read_fact_proposals(self._wiki), self._agent, session):
                    self.add_claim(session, proposal.claim)
            self._given += map(set, _statements(self._lessons_in(session)))

    def add_claim(self, session: str, claim: str) -> None:
        """The session carries on from a summary that says this."""
        self._claims[session].append(set(terms_of(claim)))

    def is_echo(self, text: str, session: str) -> bool:
        """Whether the agent, in saying this, only repeated what it had been told."""
        terms = set(terms_of(text))
        known = (*self._remembered, *self._given, *self._claims[session], *map(set, self._standing))
        return any(is_said_in(terms, each) or is_rewording(terms, each) for each in known)

    def is_written_down(self, text: str) -> bool:
        """Whether a note or a checked fact says it already, with its words in the same order."""
        terms = terms_of(text)
        return any(is_said_in(set(terms), set(each)) and _in_order(terms, each) for each in self._standing)

    def _lessons_in(self, session: str) -> Iterator[str]:
        given = {id for each in given_in(self._wiki.workspace, self._agent, session) for id in each.ids}
        for id in given - self._lessons:
            self._lessons.add(id)
            kind, _, path = id.partition(":")
            key = key_of(SHARED_STORE, f"{path}.md")
            if kind == "lesson" and (page := self._wiki.open(key, Viewer(agent=self._agent))):
                yield "\n".join((page.title, *page.lines[page.body_start - 1 :]))


def _statements(texts: Iterable[str]) -> list[list[str]]:
    return [terms_of(sentence) for text in texts for sentence in sentences_of(text)]


def _in_order(terms: list[str], known: list[str]) -> bool:
    rest = iter(known)
    return all(term in rest for term in terms)
