"""Entity facts as candidates. Once opened, each is read, checked and cited as a very short page."""

from contextlib import suppress

from agentx_core.answer.inquiry import Inquiry
from agentx_core.errors import AgentxError
from agentx_core.knowledge.entities import folded, places_of
from agentx_core.knowledge.pages import OBSERVED_TYPE, entry_of
from agentx_core.knowledge.searching import standing
from agentx_core.knowledge.seed import seeds_asked_for
from agentx_core.search.analysis import content_terms
from agentx_core.search.english import GENERAL_WORDS
from agentx_models.pages import KNOWLEDGE_STORE
from agentx_models.search import Hit

_MOST_FACTS = 6
_OF_HABITS = "agent args argument first follow job normally option parameter pass tool typically usual value"


def find_fact_hits(inquiry: Inquiry) -> list[Hit]:
    """Return the entity facts that match by keywords. A damaged file of facts is only a warning."""
    services = inquiry.services
    if not services.wiki.shows_facts(inquiry.viewer):
        return []
    try:
        services.index.facts.refresh()
        return services.index.facts.search(inquiry.question, _MOST_FACTS)
    except AgentxError as error:
        inquiry.journal.warnings.append(f"No entity fact was used. {error}")
        return []


def add_built_in_facts(inquiry: Inquiry, hits: list[Hit]) -> list[Hit]:
    """Return the pages of `hits`, the built-in facts that the question asks for, and the other facts."""
    services, intent = inquiry.services, inquiry.intent
    pages, facts = apart(hits)
    # What runs where, and in which version, is about the asker's own installation.
    is_theirs = (
        intent.fleet or intent.running or intent.release or intent.deploy or _names_their_own(inquiry, hits)
    )
    seeds = []
    if services.wiki.shows_facts(inquiry.viewer) and not is_theirs:
        # `find_fact_hits` has warned of a damaged file.
        with suppress(AgentxError):
            seeds = standing(services.workspace, seeds_asked_for(inquiry.question))
    built_in = [Hit(**dict(entry_of(fact)), score=1, is_relevant=True) for fact in seeds]
    facts = [hit for hit in facts if not seeds or hit.type != OBSERVED_TYPE or _is_named(inquiry, hit)]
    return list({hit.key: hit for hit in (*pages, *built_in, *facts)}.values())


def _names_their_own(inquiry: Inquiry, hits: list[Hit]) -> bool:
    """`What is a knowledge graph?` is not about our command, in a wiki with a page of that title."""
    asked = inquiry.terms("en").difference(content_terms(GENERAL_WORDS, "en"))
    titles = (content_terms(hit.title, "en") for hit in hits if hit.is_relevant and hit.type != OBSERVED_TYPE)
    return bool(asked) and "agentx" not in asked and any(map(asked.issubset, titles))


def is_chance_match(inquiry: Inquiry, hit: Hit) -> bool:
    """Nobody chose to keep an observed fact, so it has to hold the whole subject of the question."""
    subject = inquiry.terms("en").difference(content_terms(f"{GENERAL_WORDS} {_OF_HABITS}", "en"))
    return hit.type == OBSERVED_TYPE and not subject.issubset(content_terms(hit.summary, "en"))


def _is_named(inquiry: Inquiry, hit: Hit) -> bool:
    return any(places_of(folded(name), folded(inquiry.question)) for name in hit.title.split(", "))


def apart(hits: list[Hit]) -> tuple[list[Hit], list[Hit]]:
    """The pages and the facts, each in their order."""
    return (
        [hit for hit in hits if hit.store != KNOWLEDGE_STORE],
        [hit for hit in hits if hit.store == KNOWLEDGE_STORE],
    )


def has_approved_facts(inquiry: Inquiry) -> bool:
    with suppress(AgentxError):
        return (
            inquiry.services.wiki.shows_facts(inquiry.viewer) and inquiry.services.index.facts.has_approved()
        )
    return False
