"""The lesson that a recurring failure teaches, and its evidence, written without a model."""

import json
import re
from collections.abc import Sequence

from agentx_core.lessons.calls import short_name
from agentx_core.lessons.candidates import Candidate
from agentx_core.lessons.failures import FailureGroup, Sighting
from agentx_core.lessons.moves import code, common_command, common_text, move_of
from agentx_core.lessons.personal import impersonal
from agentx_core.lessons.recovery import Fix
from agentx_core.lessons.remedies import remedy
from agentx_core.lessons.requests import applies_to, common_words
from agentx_core.lessons.stamping import NO_TOOL, level_of
from agentx_core.secrets import mask
from agentx_core.text import iso_time, one_line
from agentx_models.proposals import EvidenceSource, FailureEvidence

_EXAMPLES = 5
_TITLE_CHARS = 90
_LABEL = re.compile(r"(?i)^[! ]*(?:(?:error|fatal): *)*")
_VALUE = re.compile(r"<\w+>|\S*(?:://|\[secret\])\S*")
_NOT_IN_TITLES = re.compile(r"""\b(?:on|in|at|for) ["']?…["']?|… -> …|[`\[\]*<>]""")


def failure_candidate(group: FailureGroup) -> Candidate:
    seen = list(group.sightings.values())
    said = _LABEL.sub("", common_text(lines) if (lines := [s.line for s in seen if s.line]) else "")
    said = said or impersonal(group.error_class)
    commands = [move for each in seen if each.watch and (move := move_of(each.watch.failed)) and move.command]
    one_program = len(commands) == len(seen) and len({move.what for move in commands}) == 1
    name = impersonal(commands[0].what) if one_program else short_name(group.tool)
    what = code(group.tool) if group.tool != NO_TOOL else "A run"
    if one_program:
        what = f"{code(common_command([move.command for move in commands]))} in {group.tool}"
    ends = "runs out of time" if group.status == "timeout" else "fails"
    paragraphs = (
        f"{what} {ends} with {code(one_line(said, 240))}. "
        f"Seen in {len(group.sessions):,} separate sessions, so watch for it.",
        remedy(seen, said),
        applies_to(common_words([each.request for each in seen])),
    )
    plainly = " ".join(_NOT_IN_TITLES.sub("", _VALUE.sub("…", said)).split())
    gist = plainly.replace(" :", ":").split(", ")[0].strip(" :.-!…")
    title = one_line(gist if group.tool == NO_TOOL else f"{name}: {gist}", _TITLE_CHARS) or "A failed run"
    source = EvidenceSource(
        stamp=f"{group.subject}@{level_of(len(group.sessions))}",
        kind="failure",
        agent_id=group.agent,
        type="failure",
        name=f"{group.tool}: {group.error_class}",
        description=f"Recurring failure: {title}",
        updated_at=iso_time(group.last_at),
        excerpt=_examples(seen),
        occurrences=len(group.sessions),
        sessions=len(group.sessions),
        tasks=tuple(each.task_id for each in seen[-_EXAMPLES:]),
        failure=FailureEvidence(tool=group.tool, error_class=group.error_class, runs=len(group.tasks)),
    )
    text = "\n\n".join(filter(None, paragraphs))
    return Candidate(source, group.agent, title, text, ("recurring-failure",), frozenset(group.aliases))


def _examples(seen: Sequence[Sighting]) -> str:
    """For the reviewer, with the real values. Sessions that found a fix come first."""
    lines = []
    for each in sorted(seen, key=lambda each: not (each.watch and each.watch.fix))[:_EXAMPLES]:
        outcome = {True: "succeeded", False: "did not succeed", None: "has no known outcome"}[each.solved]
        lines.append(f"Task {each.task_id} ({outcome}): {one_line(each.line, 200) or 'no message'}")
        if each.watch and (fix := each.watch.fix):
            lines.append(f"  Next: {one_line(mask(_told(fix)), 400)}")
        elif each.watch and each.watch.since:
            went_on = ", ".join(dict.fromkeys(move.command or move.tool for move in each.watch.since))
            lines.append(f"  Not fixed. Went on with: {one_line(mask(went_on), 200)}")
    return "\n".join(lines)


def _told(fix: Fix) -> str:
    move = move_of(fix.worked)
    call = move.command if move and move.command else fix.worked.tool
    if not (move and move.command) and (changes := fix.changes()):
        call += f" with {json.dumps(changes, ensure_ascii=False)}"
    before = "".join(
        f"{one_line(name, 60)}, then " for name in dict.fromkeys(m.command or m.tool for m in fix.before)
    )
    return f"{'in a later task, ' if fix.later_task else ''}{before}{one_line(mask(call), 240)}, which worked"
