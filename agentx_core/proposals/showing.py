"""A proposal as a reviewer sees it, and which proposals an agent may see."""

from typing import Any

from agentx_core.errors import AgentxError, UsageError
from agentx_core.files import decode
from agentx_core.lessons.stamping import NO_TOOL
from agentx_core.memory.shelves import slug
from agentx_core.proposals.applying import change_since, is_applied, page_after
from agentx_core.proposals.store import (
    EVERY_KIND,
    NoSuchProposal,
    masked_json,
    read_proposal,
    read_proposals,
    store_of,
)
from agentx_core.proposals.twins import Twins
from agentx_core.review.deciding import diff_of
from agentx_core.secrets import mask
from agentx_core.text import count, one_line, printable
from agentx_core.wiki.folder import Wiki
from agentx_core.wiki.stores import key_of
from agentx_core.wiki.versions import page_bytes
from agentx_models.pages import Viewer
from agentx_models.proposals import EvidenceSource, FailureEvidence, Proposal
from agentx_models.review import ReviewItem

_EXAMPLE_TASKS = 5
_SHORTEST_PART = 4


def visible_proposals(wiki: Wiki, viewer: Viewer, skipped: list[str] | None = None) -> list[Proposal]:
    """A person reviews them all. An agent sees those that rest on its own entries, notes and runs alone."""
    found = read_proposals(wiki, EVERY_KIND, skipped if viewer.is_person else None)
    return [each for each in found if viewer.is_person or _is_own(wiki, each, viewer)]


def find_proposal(wiki: Wiki, viewer: Viewer, id: str) -> Proposal:
    """The proposal with this id, or the only one whose id ends with it."""
    id, visible = id.strip().removesuffix(".json"), visible_proposals(wiki, viewer)
    found = [each for each in visible if each.id == id]
    found = found or [each for each in visible if len(id) >= _SHORTEST_PART and each.id.endswith(id)]
    if len(found) > 1:
        raise UsageError(f'"{id}" fits {len(found)} proposals.', "Give the whole id.")
    if not found and not viewer.is_person:
        raise NoSuchProposal(id)
    # Reading the file itself says what is wrong with it.
    return found[0] if found else read_proposal(wiki, id)


def shown_json(proposal: Proposal) -> dict[str, Any]:
    """The stored record. AgentX or a person may have put a secret in it."""
    return masked_json(proposal)


def item_of(wiki: Wiki, proposal: Proposal, twins: Twins | None = None) -> ReviewItem:
    article = proposal.article
    target = wiki.cite(store_of(proposal), article.path, Viewer())
    diff, conflict = _effect(wiki, proposal, target) if proposal.status == "pending" else ("", None)
    if proposal.status == "pending" and not conflict:
        conflict = (twins or Twins(wiki)).objection(proposal)
    agents = proposal.evidence.agents
    return ReviewItem(
        id=proposal.id,
        kind=proposal.kind,
        status=proposal.status,
        title=one_line(mask(_title(proposal))),
        agent=proposal.agent or (_agent_id(wiki, agents[0]) if len(agents) == 1 else None),
        created_at=proposal.created_at,
        target=target,
        text="" if proposal.kind == "retirement" else mask(proposal.approved_content or article.content),
        evidence=tuple(printable(mask(line)) for line in _evidence(proposal)),
        diff=diff,
        conflict=conflict,
        decided_by=proposal.decided_by,
        decided_at=proposal.decided_at,
        reason=proposal.reason and mask(proposal.reason),
    )


def _effect(wiki: Wiki, proposal: Proposal, name: str) -> tuple[str, str | None]:
    """The diff that approval would make, and why it would be refused."""
    try:
        now = page_bytes(wiki, store_of(proposal), proposal.article.path)
        if now is not None and is_applied(proposal, now):
            return "", None
        after = b"" if proposal.kind == "retirement" else page_after(proposal, now)
    except AgentxError as error:
        return "", str(error)
    return diff_of(decode(now or b""), decode(after), name), change_since(proposal, now)


def _title(proposal: Proposal) -> str:
    title = proposal.article.title
    if proposal.kind == "retirement":
        return title if title.lower().startswith("retire") else f"Retire: {title}"
    failure = any(source.kind == "failure" for source in proposal.evidence.sources)
    return f"Recurring failure: {title}" if failure and not title.startswith("Recurring failure") else title


def _evidence(proposal: Proposal) -> list[str]:
    agents = ", ".join(proposal.evidence.agents) or "no agent"
    if proposal.kind == "retirement":
        opening = f"The lesson would leave the shared wiki; on evidence from {agents}."
    else:
        what = "A change to a page" if proposal.replaces else f"A new {proposal.access or 'public'} page"
        opening = f"{what}, on evidence from {agents}."
    return [opening, *map(_source, proposal.evidence.sources)]


def _source(source: EvidenceSource) -> str:
    sessions, tasks = source.sessions, source.tasks
    failure = source.failure
    facts = (
        _failed(failure) if failure else f"{source.kind} {source.name or source.stamp}",
        f"by {source.author or source.agent_id}" if source.author or source.agent_id else None,
        source.updated_at[:10],
        source.task_id and f"task {source.task_id}",
        failure and count(failure.runs, "run"),
        sessions and count(sessions if isinstance(sessions, int) else len(sessions), "session"),
        source.occurrences and not sessions and f"seen {count(source.occurrences, 'time')}",
        tasks
        and (
            count(tasks, "task") if isinstance(tasks, int) else f"tasks {', '.join(tasks[:_EXAMPLE_TASKS])}"
        ),
    )
    head = ", ".join(str(fact) for fact in facts if fact)
    quoted = (f"  > {line}" for line in source.excerpt.splitlines() if line.strip())
    # A failure's description only repeats its tool and error.
    described = f"{head}: {source.description}" if source.description and not failure else head
    return "\n".join([one_line(described), *quoted])


def _failed(failure: FailureEvidence) -> str:
    what = "The run" if failure.tool in (None, "", NO_TOOL) else failure.tool
    return f'{what} failed with "{failure.error_class}"'


def _agent_id(wiki: Wiki, name: str) -> str:
    """Evidence from notes names an agent by its folder, as `ops_agent`."""
    fitting = [agent for agent in wiki.workspace.config.agents if slug(agent) == name]
    return fitting[0] if len(fitting) == 1 else name


def _is_own(wiki: Wiki, proposal: Proposal, viewer: Viewer) -> bool:
    evidence = proposal.evidence
    named = {*evidence.agents, *(source.agent_id for source in evidence.sources), proposal.agent} - {None, ""}
    key = key_of(store_of(proposal), proposal.article.path)
    may_read = wiki.file(key) is None or wiki.open(key, viewer) is not None
    return may_read and {_agent_id(wiki, name or "") for name in named} == {viewer.agent}
