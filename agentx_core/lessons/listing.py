"""The rows of a promotion's report."""

from collections.abc import Mapping

from agentx_core.lessons.candidates import Candidate
from agentx_core.lessons.failures import FailureGroup
from agentx_core.lessons.procedures import Procedure
from agentx_models.lessons import (
    CandidateState,
    NoteCandidate,
    ProposedLesson,
    RecurringFailure,
    RepeatedProcedure,
)
from agentx_models.proposals import Proposal

States = Mapping[str, CandidateState]
"""By stamp."""


def listed_note(note: Candidate, states: States) -> NoteCandidate:
    return NoteCandidate(
        agent_id=note.agent,
        type=note.source.type,
        name=note.source.name,
        description=note.source.description,
        stamp=note.stamp,
        state=states[note.stamp],
    )


def listed_failure(group: FailureGroup, candidate: Candidate, states: States) -> RecurringFailure:
    return RecurringFailure(
        agent_id=group.agent,
        tool=group.tool,
        error_class=group.error_class,
        sessions=len(group.sessions),
        tasks=len(group.tasks),
        status=group.status,
        errors=group.errors,
        recovered_sessions=len(group.recovered),
        stamp=candidate.stamp,
        state=states[candidate.stamp],
    )


def listed_procedure(procedure: Procedure, states: States) -> RepeatedProcedure:
    candidate = procedure.candidate
    return RepeatedProcedure(
        agent_id=candidate.agent,
        title=candidate.title,
        steps=procedure.steps,
        sessions=procedure.sessions,
        tasks=procedure.tasks,
        stamp=candidate.stamp,
        state=states[candidate.stamp],
    )


def listed_proposal(proposal: Proposal) -> ProposedLesson:
    article = proposal.article
    return ProposedLesson(
        id=proposal.id, path=article.path, title=article.title, updates=bool(proposal.replaces)
    )
