"""One run of the promote flow: what is due, the batches for the judge, and the report."""

import asyncio
import json
from collections.abc import Iterable, Sequence

from agentx_core.errors import AgentxError
from agentx_core.lessons.candidates import Candidate, Draft
from agentx_core.lessons.drafting import plain_draft
from agentx_core.lessons.filing import file_drafts
from agentx_core.lessons.gathering import RETIREMENT_DAYS, Traces, Wanted, groups_of
from agentx_core.lessons.history import History
from agentx_core.lessons.judge import judge, related_lessons, shown
from agentx_core.lessons.listing import listed_failure, listed_note, listed_procedure, listed_proposal
from agentx_core.lessons.notes import Notes
from agentx_core.llm.model import ModelError, open_model
from agentx_core.proposals.stamps import stamps_path
from agentx_core.proposals.store import proposal_folder
from agentx_core.text import one_line
from agentx_core.wiki.folder import Wiki
from agentx_core.writable import require_writable
from agentx_models.lessons import (
    CandidateState,
    PromotionReport,
    Retirement,
)
from agentx_models.proposals import Proposal

DEFAULT_LIMIT = 50
DEFAULT_BUDGET = 6000

_BATCH = 12
_CHARS_A_TOKEN = 4


class PromotionRun:
    def __init__(self, wiki: Wiki, wanted: Wanted, model: str | None = None) -> None:
        wanted.check(wiki.workspace)
        self.wiki, self.wanted = wiki, wanted
        self.model = open_model(wiki.workspace)
        self.warnings: list[str] = []
        self.proposals: list[Proposal] = []
        self.retirements: list[Retirement] = []
        self.drafts: list[Draft] = []
        """With no model: what is due, written as it stands."""
        self.batches: list[list[Candidate]] = []
        """With a model: what is due, for one call each."""
        self._model_name = model or wiki.workspace.config.wiki.promote.model
        self._states: dict[str, CandidateState] = {}
        self._offered = self._skipped = self._failed = self._left = 0
        if model and not self.model:
            self.warnings.append("--model has no effect, since no model is set up. See `agentx doctor`.")

    def plan(self, notes: Notes, traces: Traces, limit: int, budget: int) -> None:
        """Find what is due. Candidates that belong together are taken together, even past the limit."""
        history = History(self.wiki, self.warnings)
        for group in groups_of(notes, traces):
            due = self._due(history, group)
            draft = plain_draft(self.wiki, history, group, due) if due and not self.model else None
            if due and not (self.model or draft):
                self._mark(due, "decided")
            elif self._offered >= limit:
                self._left += len(due)
            elif due:
                self._offered += len(due)
                if draft:
                    self.drafts.append(draft)
                else:
                    self._add_to_batches(due, budget)

    def propose_drafts(self) -> int:
        """Returns how many candidates failed."""
        return self._file(self.drafts, ())

    async def judge_batch(self, batch: Sequence[Candidate]) -> int:
        """Returns how many candidates failed. They get no stamp, so the next run takes them again."""
        assert self.model
        history = await asyncio.to_thread(History, self.wiki)
        batch = [candidate for candidate in batch if history.state_of(candidate) == "new"]
        if not batch:
            return 0
        require_writable(stamps_path(self.wiki), proposal_folder(self.wiki, "lesson") / "proposal.json")
        lessons = await asyncio.to_thread(related_lessons, self.wiki, history, batch)
        try:
            drafts, skips, problems = await judge(self.model, self._model_name, history, batch, lessons)
        except ModelError as error:
            drafts, skips, problems = [], [], [str(error)]
        self.warnings += problems
        unjudged = len(batch) - len(skips) - sum(len(draft.due) for draft in drafts)
        self._failed += unjudged
        return unjudged + (await asyncio.to_thread(self._file, drafts, skips) if drafts or skips else 0)

    def train_triggers(self) -> None:
        """Learn which prompts lead to each failure lesson's call.

        Skipped when run by an agent, which may read only its own traces, since a trigger serves every agent.
        """
        if self.wiki.workspace.env.agent_id:
            return
        from agentx_core.lessons.trigger_training import train_triggers

        try:
            train_triggers(self.wiki, self.wanted.since_ms, self.wanted.path)
        except (AgentxError, OSError) as error:
            self.warnings.append(f"The lessons' triggers were not trained. {error}")

    def find_retirements(self, *, commit: bool) -> None:
        """A lesson is shared, so neither one agent's runs nor another machine's retire it."""
        if self.wanted.agent or self.wanted.path or self.wiki.workspace.env.agent_id:
            return
        from agentx_core.report.retiring import propose_retirements

        try:
            since = self.wanted.start(RETIREMENT_DAYS)
            self.retirements = propose_retirements(self.wiki, since_ms=since, commit=commit)
        except AgentxError as error:
            # What the run has proposed by now must still be reported.
            self.warnings.append(f"Lessons that hurt were not looked for. {error}")

    def report(self, notes: Notes, traces: Traces, *, committed: bool) -> PromotionReport:
        states = self._states
        return PromotionReport(
            committed=committed,
            mode="model" if self.model else "extractive",
            min_sessions=self.wanted.min_sessions,
            notes_read=notes.read,
            personal_notes=notes.personal,
            notes=tuple(listed_note(each, states) for each in filter(self.wanted.takes, notes.candidates)),
            failed_tasks=traces.failed_tasks,
            failures=tuple(listed_failure(group, each, states) for group, each in traces.failures),
            procedures=tuple(listed_procedure(each, states) for each in traces.procedures),
            offered=self._offered,
            proposals=tuple(map(listed_proposal, self.proposals)),
            retirements=tuple(self.retirements),
            skipped=self._skipped,
            failed=self._failed,
            left=self._left,
            warnings=tuple(dict.fromkeys(self.warnings)),
        )

    async def aclose(self) -> None:
        if self.model:
            await self.model.aclose()

    def _due(self, history: History, group: Sequence[Candidate]) -> list[Candidate]:
        self._states |= {candidate.stamp: history.state_of(candidate) for candidate in group}
        new = [candidate for candidate in group if self._states[candidate.stamp] == "new"]
        if any(self._states[candidate.stamp] == "waiting" for candidate in group):
            self._mark(new, "waiting")
        elif group[0].is_note and not self.model and len(group) < 2:
            self._mark(new, "unshared")
        elif not group[0].is_note or any(map(self.wanted.takes, new)):
            return new
        return []

    def _mark(self, candidates: Iterable[Candidate], state: CandidateState) -> None:
        self._states |= {candidate.stamp: state for candidate in candidates}

    def _add_to_batches(self, due: list[Candidate], budget: int) -> None:
        together = [*self.batches[-1], *due] if self.batches else []
        tokens = len(json.dumps(list(map(shown, together)), ensure_ascii=False).encode()) / _CHARS_A_TOKEN
        if together and len(together) <= _BATCH and tokens <= budget:
            self.batches[-1] = together
        else:
            self.batches.append(due)

    def _file(self, drafts: Sequence[Draft], skips: Sequence[tuple[Candidate, str]]) -> int:
        filed = file_drafts(self.wiki, drafts, skips)
        failed = sum(len(draft.due) for draft, _ in filed.refused)
        self.warnings += [f"{one_line(draft.due[0].title, 60)}: {error}" for draft, error in filed.refused]
        self.proposals += filed.proposals
        self._skipped += filed.skipped
        self._left += filed.left
        self._failed += failed
        return failed
