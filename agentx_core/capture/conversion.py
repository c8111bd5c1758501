"""What a piece of work becomes: a trace, raw entries, exchanges for the memory, and counts."""

import re
from collections import Counter

from agentx_core.capture.entries import lowest
from agentx_core.capture.values import MAX_STEP_CHARS, cut
from agentx_core.context.given import Given
from agentx_core.memory.times import base36
from agentx_core.text import iso_time
from agentx_core.trust import trust_of
from agentx_models.conversations import Call, Said, Work
from agentx_models.entries import Exchange, RawEntry
from agentx_models.traces import Step, TaskTrace

SHORT_REPLY_CHARS = 50
MACHINE_CHANNELS = ("cron", "a2a", "workflow", "selftest")

_SUCCESS = {"ok": True, "error": False, "timeout": False}
_ROLES = "assistant|agent|bot|model|classifier|judge|grader|evaluator|extractor|summari[sz]er|editor|expert"
_A_PROGRAMS_PROMPT = re.compile(
    rf"(?:you are|act as) (?:an?|the|[\w-]+, an?) (?:[\w-]+,? ){{0,6}}(?:{_ROLES})\b"
    r"|you are (?:an?|the) .{600}|\[system\b|<system>|system(?: prompt)?:|<\|im_start\|>",
    re.IGNORECASE | re.DOTALL,
)


def trace_of(work: Work, started_at: int, parent: str | None, given: list[Given]) -> TaskTrace:
    lessons, withheld = work.lessons, work.withheld
    if lessons is None and given:
        # A prompt's hook runs about when the prompt is dated, so the turn's last line is the safer limit.
        until = work.given_until or work.ended_at
        so_far = [each for each in given if until is None or each.at <= until]
        lessons = tuple(dict.fromkeys(id for each in so_far for id in each.ids))
        kept_back = (*withheld, *(id for each in so_far for id in each.withheld))
        withheld = tuple(id for id in dict.fromkeys(kept_back) if id not in lessons)
    tokens = work.tokens
    return TaskTrace(
        task_id=work.id,
        agent_id=work.agent,
        session_id=work.session,
        source=work.source,
        channel=work.channel,
        chat_id=work.chat,
        parent_task_id=parent,
        model=work.model,
        status=work.status,
        success=_SUCCESS.get(work.status) if work.reward is None else work.reward >= 1,
        reward=work.reward,
        started_at=started_at,
        dated=work.started_at is not None,
        duration_ms=_between(work.started_at, work.ended_at),
        message=cut(work.message, MAX_STEP_CHARS),
        error=work.error or None,
        turns=work.replies if work.replies or work.source not in ("otlp", "api") else None,
        interrupts=work.interrupts,
        input_tokens=tokens.input if tokens else None,
        output_tokens=tokens.output if tokens else None,
        cache_read_tokens=tokens.cache_read if tokens else None,
        cache_write_tokens=tokens.cache_write if tokens else None,
        cost_usd=work.cost_usd,
        lessons=lessons,
        withheld=withheld,
        steps=tuple(_step(seq, call) for seq, call in enumerate(work.calls, 1)),
        later_prompts=None if work.later_prompts is None else tuple(work.later_prompts),
    )


def entry_of(work: Work, said: Said, date: str, id: str) -> RawEntry:
    return RawEntry(
        id=id,
        date=date,
        agent=work.agent,
        source=work.channel,
        context=work.chat or work.sender,
        content=f"User: {said.user}\n\nAgent: {said.reply}",
        trust=trust_of(work.channel),
        private=work.private,
        session=work.session,
    )


def is_worth_an_entry(work: Work, said: Said) -> bool:
    return work.kind == "task" and len(said.reply) > SHORT_REPLY_CHARS and _is_a_persons(work, said)


def entry_name(agent: str, key: str, at: int, dated: bool, index: int = 0) -> list[str]:
    """A date and an id. Ids sort by time; that of an undated entry does not depend on when it was read."""
    start = f"{base36(at)}{key[:6]}" if dated else key[:14]
    return [iso_time(at)[:10], f"{agent.replace(' ', '-')}-{start}{base36(index).zfill(3) if index else ''}"]


def exchange_of(work: Work, said: Said, index: int, started_at: int) -> Exchange:
    is_summary, trust = work.kind == "summary", trust_of(work.channel)
    return Exchange(
        id=f"{work.id}-{index}",
        kind="summary" if is_summary else "turn",
        agent=work.agent,
        session=work.session,
        channel=work.channel,
        trust=lowest(trust, "internal") if is_summary else trust,
        sender=work.sender,
        private=work.private,
        at=iso_time(started_at + index),
        user=said.user if _is_a_persons(work, said) else "",
        reply=said.reply,
    )


def counts_of(work: Work) -> dict[str, int]:
    """By the names in `Counts`."""
    statuses, is_task = Counter(call.status for call in work.calls), work.kind == "task"
    counts = {
        "tasks": int(work.kind != "summary"),
        "subagent_tasks": int(work.kind == "subagent"),
        "turns": work.prompts if is_task else 0,
        "model_replies": work.replies,
        "tool_calls": len(work.calls),
        "tool_errors": statuses["error"],
        "denials": statuses["denied"],
        "interrupts": work.interrupts,
        "api_errors": work.api_errors,
        "tokens": sum(work.tokens or ()),
    }
    by_kind = work.tokens._asdict() if work.tokens else {}
    counts |= {f"{kind}_tokens": number for kind, number in by_kind.items()}
    return {name: number for name, number in counts.items() if number}


def _is_a_persons(work: Work, said: Said) -> bool:
    by_machine = work.channel.partition("@")[0].lower() in MACHINE_CHANNELS
    return bool(said.user) and not by_machine and not _A_PROGRAMS_PROMPT.match(said.user)


def _step(seq: int, call: Call) -> Step:
    return Step(
        seq=seq,
        tool=call.tool,
        status=call.status,
        input=call.input,
        output=call.result if call.status != "error" else None,
        error=call.result if call.status == "error" else None,
        started_at=call.started_at,
        duration_ms=call.duration_ms or _between(call.started_at, call.ended_at),
    )


def _between(start: int | None, end: int | None) -> int | None:
    return None if start is None or end is None else max(end - start, 0)
