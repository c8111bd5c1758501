"""One run of the verify flow: a check, and with `propose` what follows from it."""

from agentx_core.errors import AgentxError
from agentx_core.verify import facts
from agentx_core.verify.checking import WikiCheck
from agentx_core.verify.judging import contradicted
from agentx_core.verify.proposing import Proposer
from agentx_core.verify.query_history import Met, met_by_queries
from agentx_models.verify import VerifyReport


class VerifyRun:
    def __init__(self, check: WikiCheck, *, propose: bool) -> None:
        self.check = check
        self._proposes = propose
        self._proposer: Proposer | None = None
        self._renewed: list[str] = []
        self._questions: list[str] = []

    def find(self) -> None:
        check, met = self.check, Met()
        if self._proposes:
            try:
                met = met_by_queries(check.wiki, several_repositories=len(check.listed) > 1)
            except AgentxError as error:
                check.warnings.append(f"The lines that queries met are not known. {error}")
            self._proposer = Proposer(check, met.lines)
        check.find(met.repositories)

    async def read(self) -> None:
        await self.check.read(self._proposer.reads() if self._proposer else ())

    def propose_repairs(self) -> None:
        if self._proposer:
            self._proposer.propose()

    def settle_facts(self) -> None:
        """Renew each fact that its own source confirmed, and ask about each that a source contradicted."""
        check = self.check
        for leaning in check.facts:
            judged = leaning.verdicts(check.readings.facts, check.listed)
            stale = contradicted(judged)
            try:
                if stale:
                    id, is_new = facts.dispute(check.wiki, leaning, stale[0])
                    self._questions += [id] if id and is_new else []
                    outcome = id, None if id else "a person has already settled this disagreement"
                    check.outcomes |= {(leaning.fact.id, each.statement): outcome for each in stale}
                elif facts.renew(check.wiki, leaning, judged):
                    self._renewed.append(leaning.fact.id)
            except AgentxError as error:
                check.warnings.append(f"The fact {leaning.fact.id} was left as it is. {error}")

    def report(self) -> VerifyReport:
        done = {"renewed": tuple(self._renewed), "questions": tuple(self._questions)}
        if proposer := self._proposer:
            done |= {"proposed": tuple(proposer.proposed), "withdrawn": tuple(proposer.withdrawn)}
        return self.check.report().model_copy(update=done)
