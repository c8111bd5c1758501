"""Proposing that a lesson which hurts leaves the shared wiki. A person decides."""

from collections import defaultdict
from collections.abc import Sequence

from agentx_core.files import locked
from agentx_core.proposals.store import propose, read_proposals
from agentx_core.report import wording
from agentx_core.report.building import can_have_traces, lesson_report
from agentx_core.report.taught import readable_lessons
from agentx_core.text import timestamp
from agentx_core.wiki.folder import Wiki
from agentx_models.lessons import Retirement
from agentx_models.proposals import Article, Evidence, EvidenceSource, Proposal
from agentx_models.report import Effect

_WAIT_SECONDS = 120


def propose_retirements(wiki: Wiki, *, since_ms: int | None = None, commit: bool) -> list[Retirement]:
    """Every lesson of the shared wiki that hurts. With `commit`, the `new` ones are put up for review."""
    if not (can_have_traces(wiki.workspace) and (lessons := readable_lessons(wiki))):
        return []
    by_lesson: defaultdict[str, list[Effect]] = defaultdict(list)
    for effect in lesson_report(wiki.workspace, wiki, since_ms=since_ms).effects:
        by_lesson[effect.lesson].append(effect)
    hurting = [
        Retirement(
            lesson=id,
            path=lessons[id].path,
            title=lessons[id].title,
            sessions=sum(effect.compared[1].sessions for effect in harm),
            state="new",
            effects=tuple(harm),
        )
        for id, effects in by_lesson.items()
        if id in lessons and (harm := _harm(effects))
    ]
    if not (commit and hurting):
        return _with_states(wiki, hurting)
    with locked(wiki.home / "_retirement", _WAIT_SECONDS):
        return [
            each.model_copy(update={"proposal": _propose(wiki, each)}) if each.state == "new" else each
            for each in _with_states(wiki, hurting)
        ]


def _harm(effects: Sequence[Effect]) -> list[Effect]:
    """A lesson that helps anywhere stays. A causal verdict sets aside those of before and after."""
    decided = [each for each in effects if each.verdict != "not enough evidence"]
    decided = [each for each in decided if each.comparison == "causal"] or decided
    return decided if all(each.verdict == "hurts" for each in decided) else []


def _with_states(wiki: Wiki, hurting: Sequence[Retirement]) -> list[Retirement]:
    proposals = read_proposals(wiki, ["retirement"])

    def state(each: Retirement) -> str:
        earlier = [proposal for proposal in proposals if proposal.article.path == each.path]
        if any(proposal.status == "pending" for proposal in earlier):
            return "waiting"
        # An approved one counts too: the page is there, so a person has brought it back.
        decided_on = max((proposal.evidence.occurrences for proposal in earlier), default=0)
        return "new" if each.sessions >= 2 * decided_on else "decided"

    return [each.model_copy(update={"state": state(each)}) for each in hurting]


def _propose(wiki: Wiki, retirement: Retirement) -> Proposal:
    sources = tuple(
        EvidenceSource(
            stamp=f"report:{effect.agent_id}/{effect.cluster}@{retirement.sessions}",
            kind="report",
            agent_id=effect.agent_id,
            name=wording.subject(effect),
            description=f"With the lesson, {effect.reason}.",
            updated_at=timestamp(),
            excerpt="\n".join(f"{label:9}{text}" for label, text in wording.lines(effect)),
            sessions=effect.compared[1].sessions,
        )
        for effect in retirement.effects
    )
    agents = tuple(sorted({source.agent_id for source in sources}))
    evidence = Evidence(agents=agents, occurrences=retirement.sessions, sources=sources)
    return propose(wiki, Article(path=retirement.path, title=retirement.title), evidence, kind="retirement")
