"""Capturing what a running agent sends: a finished turn, or OpenTelemetry spans."""

import time
from dataclasses import replace
from typing import Any, NamedTuple

from agentx_core.capture.keeping import Keeper
from agentx_core.capture.ledger import open_ledger
from agentx_core.capture.origin import Origin, capturing_agent
from agentx_core.capture.readers.otlp import MAX_SPANS, NO_ID, TOO_MANY, OtlpReader
from agentx_core.capture.untyped import epoch_ms
from agentx_core.capture.values import MAX_STEP_CHARS, add_call, brief, clean, digest, label
from agentx_core.context.given import given_in
from agentx_core.errors import UsageError
from agentx_core.memory.inbox import overflow_warnings
from agentx_core.trust import trust_of
from agentx_core.wiki.folder import Wiki
from agentx_models.conversations import Said, SentTurn, Tokens, TurnReceipt, Work


class SpansTaken(NamedTuple):
    agents: list[str]
    rejected: int
    """The spans with no id."""
    warnings: list[str]


def capture_turn(wiki: Wiki, turn: SentTurn, *, running_as: str | None = None) -> TurnReceipt:
    """With no `id`, a turn that is sent again unchanged is taken for a retry."""
    agent = capturing_agent(turn.agent, running_as) or wiki.workspace.config.node.default_agent
    if not capturing_agent(agent, None):
        raise UsageError("The turn names no agent.", "Give `agent`, or send it with an agent's token.")
    with open_ledger(wiki) as ledger, ledger.turn():
        work = _work(turn, Origin(wiki.workspace, ledger, agent))
        duration = turn.duration_ms or 0
        arrived = ledger.first([("seen", work.id)], int(time.time() * 1000))
        work.started_at = (turn.at and epoch_ms(turn.at.isoformat())) or max(arrived - duration, 1)
        work.ended_at = None if turn.duration_ms is None else work.started_at + duration
        given = given_in(wiki.workspace, work.agent, work.session) if turn.id else []
        asked = max((each.at for each in given if each.task == turn.id), default=None)
        work.given_until = asked or (None if work.ended_at else arrived)
        works, keeper = [work], Keeper(wiki, ledger)
        if summary := clean(turn.summary):
            id = digest("summary", work.agent, work.session, summary)
            bare = Work(id, work.source, work.agent, work.session, work.channel, "summary", work.private)
            works.append(replace(bare, said=[Said(reply=summary)], status="ok"))
        keeper.keep(works)
    return TurnReceipt(
        task_id=work.id,
        agent=work.agent,
        session=work.session,
        channel=work.channel,
        trust=trust_of(work.channel),
        entry=keeper.last_entry,
        changed=bool(keeper.agents),
        warnings=tuple(overflow_warnings(keeper.dropped)) or None,
    )


def capture_spans(wiki: Wiki, request: Any, *, running_as: str | None = None) -> SpansTaken:
    """An OTLP export request, as JSON."""
    agent = capturing_agent(None, running_as)
    with open_ledger(wiki) as ledger, ledger.turn():
        reader, keeper = OtlpReader(Origin(wiki.workspace, ledger, agent)), Keeper(wiki, ledger)
        reader.add(request)
        keeper.keep(reader.take(at_end=True))
    warnings = overflow_warnings(keeper.dropped)
    if reader.left_out[TOO_MANY]:
        warnings.append(f"A trace has over {MAX_SPANS:,} spans, and the rest are left out.")
    return SpansTaken(sorted(keeper.agents), reader.left_out[NO_ID], warnings)


def _work(turn: SentTurn, origin: Origin) -> Work:
    agent, said = origin.agent_of(), Said(clean(turn.user), clean(turn.reply))
    id = digest("api", agent, turn.session, turn.id or turn.model_dump(exclude={"agent"}))
    session, channel = label(turn.session) or id, origin.channel_of("api", turn.channel)
    work = Work(id, "api", agent, session, channel, private=turn.private, said=[said], message=said.user)
    work.chat, work.sender, work.model = (
        label(each) or None for each in (turn.chat, turn.sender, turn.model)
    )
    work.error = clean(turn.error or "", MAX_STEP_CHARS) or None
    work.status, work.reward = turn.status or ("error" if work.error else "unknown"), turn.reward
    work.prompts, work.replies, work.cost_usd = 1, turn.model_replies or 0, turn.cost_usd
    tokens = (turn.input_tokens, turn.output_tokens, turn.cache_read_tokens, turn.cache_write_tokens)
    if any(each is not None for each in tokens):
        work.tokens = Tokens(*(each or 0 for each in tokens))
    work.lessons = None if turn.lessons is None else tuple(map(label, turn.lessons))
    work.withheld = tuple(map(label, turn.withheld))
    for step in turn.steps:
        call = add_call(work, step.tool, step.input)
        call.status, call.duration_ms = step.status or ("error" if step.error else "ok"), step.duration_ms
        call.result = brief(step.error or step.output)
    return work
