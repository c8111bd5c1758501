"""The agents' notes that may be shared, and which of them say the same thing."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

from agentx_core.inference.text_ranking import extract_keywords
from agentx_core.lessons.candidates import Candidate
from agentx_core.lessons.personal import is_about_a_person, without_contacts
from agentx_core.memory.notebook import agents_with_notes, list_notes
from agentx_core.memory.shelves import slug
from agentx_core.text import one_line
from agentx_core.wiki.folder import Wiki
from agentx_models.memory import NoteRecord
from agentx_models.proposals import EvidenceSource

SHAREABLE_TYPES = ("feedback", "project", "reference")

_EXCERPT_CHARS = 2000
_ALIKE = 0.5
_ALIKE_BY_NAME = 0.15
_NOT_NAMES = frozenset({"user", "the", "profile", "preferences", "role", "style", "about", "team", "and"})


class Notes(NamedTuple):
    read: int
    personal: int
    candidates: list[Candidate]


def shareable_notes(wiki: Wiki, types: Collection[str], only: str | None, warnings: list[str]) -> Notes:
    """The notes of every agent, or `only` of one."""
    agents = [agent for agent in agents_with_notes(wiki) if only in (None, agent)]
    notes = [(agent, note) for agent in agents for note in list_notes(wiki, agent, warnings)]
    people = _people(wiki, [note for _, note in notes])
    found: dict[str, Candidate] = {}
    personal = 0
    for agent, note in notes:
        if is_about_a_person(note.type, note.description, note.body, people):
            personal += 1
        elif note.type in types and not note.name.startswith("loop_") and (note.body or note.description):
            candidate = _candidate(agent, note)
            found.setdefault(candidate.stamp, candidate)
    return Notes(len(notes), personal, list(found.values()))


def alike_notes(notes: Sequence[Candidate]) -> list[list[Candidate]]:
    """Each note in one group, with at most one note of each other agent: those that say the same."""
    groups: list[list[Candidate]] = []
    sizes: list[int] = []
    holding: dict[str, list[int]] = defaultdict(list)
    for note in notes:
        terms = extract_keywords(f"{note.title} {note.text}")
        for at, shared in Counter(at for term in terms for at in holding[term]).most_common(10):
            share = shared / (len(terms) + sizes[at] - shared)
            needed = _ALIKE_BY_NAME if groups[at][0].title.lower() == note.title.lower() else _ALIKE
            beyond_the_name = shared > len(extract_keywords(note.title)) or share >= _ALIKE
            if share >= needed and beyond_the_name and all(each.agent != note.agent for each in groups[at]):
                groups[at].append(note)
                break
        else:
            for term in terms:
                holding[term].append(len(groups))
            groups.append([note])
            sizes.append(len(terms))
    return groups


def _candidate(agent: str, note: NoteRecord) -> Candidate:
    folder = slug(agent) or agent
    source = EvidenceSource(
        stamp=f"memory:{folder}/{note.type}_{note.name}@{note.updated_at}",
        kind="memory",
        agent_id=folder,
        type=note.type,
        name=note.name,
        description=note.description,
        updated_at=note.updated_at,
        excerpt=note.body[:_EXCERPT_CHARS],
        author=note.author,
        task_id=note.task_id,
    )
    words = one_line(re.sub(r"[_-]+", " ", without_contacts(note.name)), 100)
    lead = "" if note.description.rstrip(".") in note.body else f"{note.description.rstrip('.')}."
    text = without_contacts(f"{lead}\n\n{note.body}".strip())
    by_file = frozenset({f"memory:{folder}/{note.stem}"})
    return Candidate(source, agent, words[:1].upper() + words[1:], text, aliases=by_file)


def _people(wiki: Wiki, notes: Sequence[NoteRecord]) -> set[str]:
    """The names in the titles of the pages under people/, and of the notes about users."""
    learned = [store for store in wiki.stores() if store] if notes else []
    names = [file.path[7:-3] for file in wiki.files(learned) if file.path.startswith("people/")]
    found = {word for name in names for word in re.findall(r"[^\W\d_]{3,}", name.lower())}
    for note in notes:
        if note.type == "user":
            capitalised = re.findall(r"\b[^\W\d_a-z][^\W\d_]{2,}", f"{note.description} {note.body}")
            found |= {word.lower() for word in capitalised} & set(re.findall(r"[^\W\d_]+", note.name.lower()))
    return found - _NOT_NAMES
