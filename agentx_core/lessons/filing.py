"""Putting drafts up for review, so that two runs at once, or a run after a killed one, double nothing."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count

from agentx_core.errors import AgentxError
from agentx_core.files import locked
from agentx_core.lessons.candidates import Candidate, Draft
from agentx_core.lessons.history import History
from agentx_core.proposals.stamps import record_stamps
from agentx_core.proposals.store import propose
from agentx_core.secrets import SecretRefused
from agentx_core.wiki.folder import Wiki
from agentx_core.wiki.versions import BadPath
from agentx_models.proposals import Evidence, Proposal, StampRecord

_WAIT_SECONDS = 120
_DECISIONS = {"pending": "proposed", "approved": "promoted", "rejected": "rejected"}


@dataclass
class Filed:
    proposals: list[Proposal] = field(default_factory=list)
    skipped: int = 0
    left: int = 0
    refused: list[tuple[Draft, AgentxError]] = field(default_factory=list)


def file_drafts(wiki: Wiki, drafts: Sequence[Draft], skips: Sequence[tuple[Candidate, str]] = ()) -> Filed:
    """Propose the drafts and stamp the skipped candidates, unless another run has been quicker."""
    filed = Filed()
    with locked(wiki.home / "_promotion", _WAIT_SECONDS):
        history = History(wiki)
        for draft in drafts:
            if any(history.state_of(candidate) != "new" for candidate in draft.due):
                filed.left += sum(history.state_of(candidate) == "new" for candidate in draft.due)
            elif path := _place(wiki, history, draft):
                article = draft.article.model_copy(update={"path": path})
                try:
                    filed.proposals.append(propose(wiki, article, _evidence(draft.candidates)))
                except (SecretRefused, BadPath) as error:
                    filed.refused.append((draft, error))
                    continue
                history.add(filed.proposals[-1])
            else:
                filed.left += len(draft.due)
        reasons = {each.stamp: reason for each, reason in skips if history.state_of(each) == "new"}
        filed.skipped = len(reasons)
        record_stamps(wiki, _unrecorded(history, reasons))
    return filed


def _place(wiki: Wiki, history: History, draft: Draft) -> str | None:
    """Where the draft goes. None when it must wait: its lesson has changed, or has a proposal already."""
    path = draft.article.path
    if draft.base is not None:
        lesson = history.lessons.get(path)
        return path if lesson and lesson.file_stamp == draft.base and path not in history.pending else None
    waiting = history.pending.get(path)
    is_told_apart = any(not candidate.is_note for candidate in draft.due)
    if waiting and waiting.article.title.casefold() == draft.article.title.casefold() and not is_told_apart:
        return None
    paths = (path if number == 1 else f"{path[:-3]}-{number}.md" for number in count(1))
    return next(
        each for each in paths if each not in history.pending and not os.path.lexists(wiki.home / each)
    )


def _evidence(candidates: Sequence[Candidate]) -> Evidence:
    sources = tuple(candidate.source for candidate in candidates)
    return Evidence(
        agents=tuple(sorted({source.agent_id for source in sources})),
        occurrences=max(source.occurrences or 1 for source in sources),
        sources=sources,
    )


def _unrecorded(history: History, skipped: Mapping[str, str]) -> Iterable[StampRecord]:
    """The ledger's missing lines, those of a run that was killed among them."""
    for proposal in history.proposals:
        for stamp in proposal.article.promoted_from:
            if proposal.kind == "lesson" and stamp not in history.in_ledger:
                decision = _DECISIONS[proposal.status]
                yield StampRecord(
                    stamp=stamp, decision=decision, article=proposal.article.path, proposal=proposal.id
                )
    for stamp, reason in skipped.items():
        yield StampRecord(stamp=stamp, decision="skipped", reason=reason)
