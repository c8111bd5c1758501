"""Listing and counting memory facts. An agent sees only its own, and only those that are in use."""

from collections import Counter
from datetime import UTC, datetime

from agentx_core.errors import UsageError
from agentx_core.memory import inbox
from agentx_core.memory.fact_file import agents_with_facts, read_lines, unreadable
from agentx_core.memory.places import all_shelves, whose
from agentx_core.memory.status import is_unverified, status_of, trust_in
from agentx_core.wiki.access import viewer_for
from agentx_core.wiki.folder import Wiki
from agentx_models.memory import FactsSummary, ListedFact


def agents_meant(wiki: Wiki, agent: str | None) -> list[str]:
    """For a person, the one that is named, else all. For an agent, itself."""
    viewer = viewer_for(wiki.workspace, agent)
    if not viewer.is_person:
        return [whose(viewer)]
    known = sorted({*agents_with_facts(wiki), *inbox.pending_counts(wiki)})
    if not (agent or "").strip():
        return known
    if known and whose(viewer) not in {*known, *all_shelves(wiki)}:
        raise UsageError(
            f'The agent "{viewer.home}" has no memory here.', f"Those that do: {', '.join(known)}."
        )
    return [whose(viewer)]


def list_facts(
    wiki: Wiki, agent: str | None = None, *, everything: bool = False, skipped: list[str] | None = None
) -> list[ListedFact]:
    """Those in use; with `everything`, for a person, all but those that hold a secret."""
    if everything:
        wiki.workspace.require_a_person("Seeing held and rejected facts")
    listed = (fact for each in agents_meant(wiki, agent) for fact in _listed(wiki, each, skipped))
    return [each for each in listed if each.status == "used" or (everything and each.status != "secret")]


def held_facts(wiki: Wiki, agent: str | None = None, skipped: list[str] | None = None) -> list[ListedFact]:
    return [
        each for each in list_facts(wiki, agent, everything=True, skipped=skipped) if each.status == "held"
    ]


def summarize_facts(
    wiki: Wiki, agent: str | None = None, skipped: list[str] | None = None
) -> list[FactsSummary]:
    summaries = []
    for each in agents_meant(wiki, agent):
        listed = _listed(wiki, each, skipped)
        used = [one for one in listed if one.status == "used"]
        statuses = Counter(one.status for one in listed)
        hidden: dict[str, int] = {}
        if not wiki.workspace.env.agent_id:
            hidden = {status: statuses[status] for status in ("held", "rejected", "expired", "secret")}
            hidden["pending"] = inbox.pending_counts(wiki).get(each, 0)
            hidden["dropped"] = inbox.dropped_counts(wiki).get(each, 0)
        summary = FactsSummary(
            agent=each,
            used=len(used),
            unverified=sum(one.needs_check for one in used),
            likely_duplicates=sum(one.fact.likely_duplicate_of is not None for one in used),
            by_trust=Counter(trust_in(one.fact) for one in used),
            by_channel=Counter(one.fact.source.channel.partition("@")[0] or "unknown" for one in used),
        )
        summaries.append(summary.model_copy(update=hidden))
    return summaries


def _listed(wiki: Wiki, agent: str, skipped: list[str] | None) -> list[ListedFact]:
    now, lines = datetime.now(UTC), read_lines(wiki, agent)
    if skipped is not None:
        skipped += unreadable(wiki, agent, lines)
    facts = [line.fact for line in lines if line.fact]
    if wiki.workspace.env.agent_id:
        # A person approved the statement, and not the stranger's words around it.
        facts = [fact.model_copy(update={"quote": None, "edited_from": None}) for fact in facts]
    return [ListedFact(fact=f, status=status_of(f, now), needs_check=is_unverified(f, now)) for f in facts]
