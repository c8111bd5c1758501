"""Select the notes and memory facts that are relevant to a prompt."""

import hashlib
from collections.abc import Sequence

from agentx_core.inference.text_ranking import PromptRanker, build_document, select_best
from agentx_models.memory import MemoryFact, NoteRecord


def select_notes(
    ranker: PromptRanker, agent: str, notes: Sequence[NoteRecord], limit: int
) -> list[NoteRecord]:
    texts = [(f"{note.name} {note.description}", note.body) for note in notes]
    return [notes[index] for index in _select_indexes(ranker, "notes", agent, texts, limit)]


def select_memory_facts(
    ranker: PromptRanker, agent: str, facts: Sequence[MemoryFact], limit: int
) -> list[MemoryFact]:
    texts = [(" ".join([*fact.keywords, fact.content]), "") for fact in facts]
    return [facts[index] for index in _select_indexes(ranker, "memory", agent, texts, limit)]


def _select_indexes(
    ranker: PromptRanker, collection: str, agent: str, texts: Sequence[tuple[str, str]], limit: int
) -> list[int]:
    if not ranker.prompt:
        return []
    documents = [build_document(head, body, ranker.language) for head, body in texts]
    agent_hash = hashlib.sha256(agent.encode(errors="replace")).hexdigest()[:12]
    return select_best(ranker.score_documents(documents, f"{collection}-{agent_hash}"), limit)
