"""Where a block's items come from. A new section is one more method in `Sources.offered`, and its heading."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cached_property
from typing import TypeVar

from agentx_core.context.block import Item
from agentx_core.context.echo import without_context
from agentx_core.context.replacing import Replacer
from agentx_core.context.request import Request
from agentx_core.context.seen import Seen
from agentx_core.context.team_facts import pinned_items, tool_items
from agentx_core.context.wording import (
    LONGEST_BODY,
    POINTER,
    RULE,
    SUMMARY_RULE,
    claim_item,
    fact_item,
    id_of,
    lesson_item,
    memory_item,
    note_item,
)
from agentx_core.errors import AgentxError
from agentx_core.facts.ledger import read_fact_proposals, read_facts
from agentx_core.facts.matching import Text, facts_for
from agentx_core.facts.questions import disputes, read_questions
from agentx_core.facts.screening import holds_secret
from agentx_core.facts.terms import name_terms
from agentx_core.inference.text_ranking import PromptRanker, extract_keywords
from agentx_core.lessons.fitting import Fitting, lessons_for
from agentx_core.memory.notebook import list_notes
from agentx_core.memory.selection import select_memory_facts, select_notes
from agentx_core.memory.status import usable_facts
from agentx_core.memory.summaries import claims_in, is_from_the_public, unconfirmed
from agentx_core.wiki.folder import Wiki
from agentx_models.facts import CheckedFact, FactProposal, FactQuestion
from agentx_models.memory import MemoryFact, NoteRecord

Read = TypeVar("Read")

_MOST_FACTS, _MOST_NOTES, _MOST_MEMORIES, _MOST_CLAIMS, _MOST_LESSONS = 8, 4, 6, 6, 3
_STANDING_NOTES = ("feedback", "user")
_MAX_FACT_CANDIDATES = 40


class Sources:
    """Each store is read once, and only if it is needed. One that cannot be read leaves the rest working."""

    def __init__(self, wiki: Wiki, request: Request, seen: Seen) -> None:
        self.warnings: list[str] = []
        self._wiki, self._request, self._seen = wiki, request, seen
        self._ranker = PromptRanker(wiki.workspace, without_context(request.message), lambda: wiki.cache_dir)
        self._message = self._ranker.prompt

    def offered(self) -> list[list[Item]]:
        """What fits the request: a list from each source, its best first."""
        lessons = [lesson_item(lesson) for lesson in self.fitting.given]
        tools: list[Item] = self._read(
            lambda: tool_items(self._wiki, self._ranker, self._request.failed_tool), []
        )
        if self._request.wants_lessons_only:
            return [lessons, tools]
        return [
            [RULE],
            self._claimed(),
            self._checked(),
            self._read(lambda: pinned_items(self._wiki), []),
            lessons,
            tools,
            self._items(select_notes(self._ranker, self._request.agent, self._notes, _MOST_NOTES)),
            self._items(
                select_memory_facts(self._ranker, self._request.agent, self._memories, _MOST_MEMORIES)
            ),
            self._standing(),
            [POINTER],
        ]

    def given_before(self) -> list[Item]:
        """What the session was given, as it stands now."""
        if self._request.wants_lessons_only or not self._seen:
            return []
        facts = (fact for fact in self._facts if id_of(fact) in self._seen)
        records: list[NoteRecord | MemoryFact] = [*self._notes, *self._memories]
        return [
            *(self._fact(fact) for fact in facts if not holds_secret(fact)),
            *self._items(each for each in records if id_of(each) in self._seen),
        ]

    @cached_property
    def fitting(self) -> Fitting:
        asked = self._request
        if not (self._message or asked.failed_tool):
            return Fitting([])
        failure = {"session": asked.session, "failed_tool": asked.failed_tool, "error": asked.error}
        return self._read(
            lambda: lessons_for(
                self._wiki, asked.agent, self._message, limit=_MOST_LESSONS, ranker=self._ranker, **failure
            ),
            Fitting([]),
        )

    def _claimed(self) -> list[Item]:
        """What the session's summary says of outside services, and the checked facts that bear on it."""
        asked = self._request
        proposed = unconfirmed(self._proposals, asked.agent, asked.session) if asked.session else []
        if not (asked.summary or proposed or self._seen.is_restarted):
            return []
        # The summary itself has every claim that the agent still holds, whatever was proposed earlier.
        trusted = [each.claim for each in proposed if not is_from_the_public(each)]
        items = [SUMMARY_RULE]
        for claim in (claims_in(asked.summary) if asked.summary else trusted)[:_MOST_CLAIMS]:
            items += [claim_item(claim), *map(self._fact, self._replacer.split(claim)[1])]
        return items

    def _checked(self) -> list[Item]:
        """The prompt must name the subject, since a fact about a similar subject would mislead."""
        facts = facts_for(self._facts, self._message, _MAX_FACT_CANDIDATES) if self._message else []
        if facts and not extract_keywords(self._message):
            # "Yes" and "ok" are also the values of facts.
            facts = [fact for fact in facts if Text(self._message).has(name_terms(fact.subject))]
        order = self._ranker.rank_texts([fact.statement for fact in facts])
        return [self._fact(facts[index]) for index in order[:_MOST_FACTS]]

    def _standing(self) -> list[Item]:
        """Rules and preferences. One that the first block had no room for comes when it is relevant."""
        standing: list[NoteRecord | MemoryFact] = [
            *(note for kind in _STANDING_NOTES for note in self._notes if note.type == kind),
            *(fact for fact in self._memories if fact.category == "preference"),
        ]
        is_first = RULE.id not in self._seen
        return self._items(each for each in standing if is_first or id_of(each) in self._seen)

    def _items(self, records: Iterable[NoteRecord | MemoryFact]) -> list[Item]:
        """Each record, after the checked facts that replace it or a part of it."""
        items: list[Item] = []
        for record in records:
            if isinstance(record, MemoryFact):
                rest, facts = self._replacer.split(record.content)
                own = [memory_item(record, rest)] if rest.strip() else []
            else:
                own, facts = self._note(record)
            items += [*(replace(self._fact(fact), replaces=(id_of(record),)) for fact in facts), *own]
        return items

    def _note(self, note: NoteRecord) -> tuple[list[Item], list[CheckedFact]]:
        """A note goes whole when a fact speaks for its description: the rest only enlarges on that."""
        gist, facts = self._replacer.split(note.description)
        body, more = self._replacer.split(note.body) if len(note.body) <= LONGEST_BODY else (note.body, [])
        if facts and not gist:
            return [], [*facts, *more]
        return [note_item(note.model_copy(update={"description": gist}), body)], [*facts, *more]

    def _fact(self, fact: CheckedFact) -> Item:
        return fact_item(fact, disputed=any(disputes(question, fact) for question in self._questions))

    @cached_property
    def _replacer(self) -> Replacer:
        return Replacer(self._facts)

    @cached_property
    def _facts(self) -> list[CheckedFact]:
        return self._read(lambda: read_facts(self._wiki), [])

    @cached_property
    def _proposals(self) -> list[FactProposal]:
        return self._read(lambda: read_fact_proposals(self._wiki), [])

    @cached_property
    def _questions(self) -> list[FactQuestion]:
        return self._read(lambda: read_questions(self._wiki), [])

    @cached_property
    def _notes(self) -> list[NoteRecord]:
        """The newest first."""
        notes: list[NoteRecord] = self._read(lambda: list_notes(self._wiki, self._request.agent), [])
        return sorted(notes, key=lambda note: note.updated_at, reverse=True)

    @cached_property
    def _memories(self) -> list[MemoryFact]:
        """The newest first."""
        return self._read(lambda: usable_facts(self._wiki, self._request.agent)[::-1], [])

    def _read(self, read: Callable[[], Read], otherwise: Read) -> Read:
        try:
            return read()
        except (AgentxError, OSError) as error:
            self.warnings.append(str(error))
            return otherwise
