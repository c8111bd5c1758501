"""What an agent gets when it asks its memory: the checked facts that fit, then its own notes and facts."""

from agentx_core.context.replacing import Replacer
from agentx_core.context.wording import id_of, needs_a_check
from agentx_core.errors import AgentxError
from agentx_core.facts.ledger import read_facts
from agentx_core.facts.matching import facts_for
from agentx_core.facts.volatility import is_stale
from agentx_core.inference.text_ranking import PromptRanker
from agentx_core.memory.notebook import list_notes
from agentx_core.memory.selection import select_memory_facts, select_notes
from agentx_core.memory.status import is_unverified, usable_facts
from agentx_core.secrets import mask
from agentx_core.text import one_line
from agentx_core.wiki.folder import Wiki
from agentx_models.facts import CheckedFact
from agentx_models.memory import MemoryFact, NoteRecord, Recalled, Recollection

_SHOWN_CHARS = 1500


def recall(wiki: Wiki, agent: str | None, query: str, limit: int) -> Recollection:
    """The best `limit` of each kind, or with no query the newest. A checked fact replaces what repeats it."""
    warnings = [] if agent else ["This caller is no agent, so it has no notes or memory facts."]
    try:
        ledger = read_facts(wiki)
    except AgentxError as error:
        ledger = []
        warnings.append(str(error))
    notes = sorted(list_notes(wiki, agent), key=lambda note: note.updated_at)[::-1] if agent else []
    facts = sorted(usable_facts(wiki, agent), key=lambda fact: fact.created_at)[::-1] if agent else []
    if agent and query.strip():
        ranker = PromptRanker(wiki.workspace, query, lambda: wiki.cache_dir)
        notes, facts = (
            select_notes(ranker, agent, notes, limit),
            select_memory_facts(ranker, agent, facts, limit),
        )
    checked, replacer, own = facts_for(ledger, query, limit), Replacer(ledger), []
    noted = (recalled_note(note, _SHOWN_CHARS) for note in notes[:limit])
    for item in (*noted, *map(_remembered, facts[:limit])):
        rest, replacing = replacer.split(item.text)
        checked += [fact for fact in replacing if fact not in checked]
        if rest:
            # With no etag, a note that is shown in part is not mistaken for the text to write back.
            own.append(item.model_copy(update={"text": rest, "etag": None}) if replacing else item)
    return Recollection(items=(*map(_checked, checked), *own), warnings=tuple(warnings))


def recalled_note(note: NoteRecord, most_chars: int | None = None) -> Recalled:
    """One that is too long is shown by its description: half a rule can be a wrong one."""
    whole = most_chars is None or len(note.body) <= most_chars
    return Recalled(
        id=id_of(note),
        kind="note",
        text=note.body if whole else f"{note.description} (Long: recall it by name to read it.)",
        name=note.name,
        type=note.type,
        etag=note.etag,
        source=note.source,
        date=note.checked or note.updated_at[:10],
        unverified=needs_a_check(note, note.body),
    )


def _checked(fact: CheckedFact) -> Recalled:
    return Recalled(
        id=id_of(fact),
        kind="checked",
        text=one_line(fact.statement),
        source=one_line(mask(f"{fact.source}, by {fact.verified_by}")),
        date=None if fact.undated else fact.verified_at[:10],
        unverified=is_stale(fact),
    )


def _remembered(fact: MemoryFact) -> Recalled:
    return Recalled(
        id=id_of(fact),
        kind="memory",
        text=one_line(fact.content),
        type=fact.category,
        source=one_line(" on ".join(filter(None, (fact.source.sender, fact.source.channel)))) or None,
        date=fact.created_at[:10] or None,
        unverified=is_unverified(fact),
    )
