"""How a run of the promote flow went, in words that name no note and no page."""

from agentx_core.text import count
from agentx_models.lessons import PromotionReport
from agentx_models.schedules import Outcome


def failed_candidates(failed: int) -> str | None:
    return f"{count(failed, 'candidate')} got no verdict." if failed else None


def outcome_of(report: PromotionReport) -> Outcome:
    counts = report.model_dump(include={"offered", "skipped", "failed", "left"})
    retired = sum(bool(each.proposal) for each in report.retirements)
    return Outcome(
        counts={**counts, "proposed": len(report.proposals), "retirements": retired},
        failure=failed_candidates(report.failed),
        details=report.warnings,
    )
