"""`inbox.toml`: proposed facts, edits and retirements, and what was decided of each."""

from collections.abc import Iterable
from typing import Literal

from agentx_core.context.given import given_in, record_given
from agentx_core.errors import AgentxError
from agentx_core.knowledge.folder import INBOX, knowledge_dir
from agentx_core.knowledge.rows import fact_key
from agentx_core.knowledge.saving import save
from agentx_core.knowledge.store import Knowledge
from agentx_core.secrets import mask
from agentx_core.text import one_line
from agentx_core.workspace import Workspace
from agentx_models.knowledge import EntityFact, FactOutcome
from agentx_models.review import Decision

MOST_WAITING = 2000
_MOST_EVIDENCE = 10
_SHOWN = "knowledge inbox"
_OFFERED_BY_AGENTS = ("agent", "mcp")


def waiting(workspace: Workspace, agent: str | None = None) -> list[EntityFact]:
    """Oldest first: all that waits, for a person; for an agent, what it may see."""
    rows = [row for row in Knowledge(workspace).inbox() if row.status == "pending"]
    if agent:
        rows = [as_shown(row) for row in rows if is_open_to(row, agent)]
        others = {row.id for row in rows if agent not in row.contributors}
        if unseen := others - _shown_to(workspace, agent):
            record_given(workspace, agent, _SHOWN, tuple(sorted(unseen)))
    return sorted(rows, key=lambda row: (row.first_seen, row.id))


def is_open_to(row: EntityFact, agent: str) -> bool:
    """Until it is approved, what a model drew from a conversation is shown to that conversation's agent
    alone, and to none if strangers could write there."""
    return row.channel_trust != "external" and (row.source in _OFFERED_BY_AGENTS or agent == row.author)


def as_shown(row: EntityFact) -> EntityFact:
    """Evidence names sessions, which are not every agent's to know of."""
    return row.model_copy(update={"evidence": ()})


def find_waiting(workspace: Workspace, id: str, agent: str | None = None) -> EntityFact | None:
    rows = (row for row in Knowledge(workspace).inbox() if (row.id, row.status) == (id.strip(), "pending"))
    return next((row for row in rows if agent is None or is_open_to(row, agent)), None)


def proposal_of(rows: list[EntityFact], key: str) -> EntityFact | None:
    same = [row for row in rows if not row.action and fact_key(row) == key]
    return min(same, key=lambda row: row.status != "pending", default=None)


def signed(fact: EntityFact, author: str, source: str, evidence: Iterable[str] = ()) -> EntityFact:
    lines = dict.fromkeys(filter(None, (one_line(mask(line[:5000]), 300) for line in evidence)))
    return fact.model_copy(
        update={
            "status": "pending",
            "origin": "inbox",
            "file": INBOX,
            "author": one_line(mask(author), 100),
            "source": one_line(mask(source), 100),
            "evidence": tuple(lines)[:_MOST_EVIDENCE],
        }
    )


def put(workspace: Workspace, rows: list[EntityFact], row: EntityFact) -> None:
    """Add the row, in place of any with its id. Like every change here, it needs the writers' lock."""
    if sum(each.status == "pending" for each in rows) >= MOST_WAITING:
        raise AgentxError(
            f"{MOST_WAITING:,} facts wait for review, which is the limit.",
            "Have a person review some: `agentx knowledge inbox`.",
        )
    save(knowledge_dir(workspace) / INBOX, [(next((each for each in rows if each.id == row.id), None), row)])


def second(workspace: Workspace, proposal: EntityFact, repeat: EntityFact) -> FactOutcome:
    """Another agent's word counts once, unless it had the proposal before its eyes or from a stranger."""
    after = proposal
    is_a_witness = repeat.author not in proposal.contributors and repeat.channel_trust != "external"
    if is_a_witness and proposal.id not in _shown_to(workspace, repeat.author):
        after = proposal.model_copy(
            update={
                "confirmations": proposal.confirmations + 1,
                "confirmed_by": (*proposal.confirmed_by, repeat.author),
                "last_confirmed": repeat.last_confirmed,
                "evidence": tuple(dict.fromkeys((*proposal.evidence, *repeat.evidence)))[:_MOST_EVIDENCE],
            }
        )
        save(knowledge_dir(workspace) / INBOX, [(proposal, after)])
    # Whose conversation it came from is not another agent's to know.
    shown = after if is_open_to(after, repeat.author) else repeat.model_copy(update={"id": after.id})
    return FactOutcome(
        status="waiting", fact=as_shown(shown), message=f"It waits for review already, as {after.id}."
    )


def add_evidence(workspace: Workspace, id: str, line: str) -> None:
    if row := find_waiting(workspace, id):
        save(
            knowledge_dir(workspace) / INBOX,
            [(row, signed(row, row.author, row.source, (*row.evidence, line)))],
        )


def settle(
    workspace: Workspace, row: EntityFact, status: Literal["approved", "rejected"], decision: Decision
) -> EntityFact:
    decided = row.model_copy(update={"status": status, **decided_as(decision)})
    save(knowledge_dir(workspace) / INBOX, [(row, decided)])
    return decided


def decided_as(decision: Decision) -> dict[str, str | None]:
    return {"decided_by": decision.by, "decided_at": decision.at, "reason": decision.reason}


def _shown_to(workspace: Workspace, agent: str) -> set[str]:
    return {id for given in given_in(workspace, agent, _SHOWN) for id in given.ids}
