"""Cleaning up what older versions stored: secrets, and changing facts with no source."""

import json
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from agentx_core.facts.volatility import guess_volatility
from agentx_core.files import decode, write_atomic
from agentx_core.memory.fact_file import Line, change_lines, joined, line_of, lines_at, read_lines
from agentx_core.memory.overview import agents_meant
from agentx_core.memory.places import facts_dir, facts_path, prepare
from agentx_core.memory.status import OUTSIDE_SERVICES, status_of
from agentx_core.memory.times import as_file_name
from agentx_core.secrets import MASK, mask, mask_json
from agentx_core.text import timestamp
from agentx_core.wiki.folder import Wiki
from agentx_models.memory import SweepReport, Swept


def scrub(wiki: Wiki, agent: str | None = None, *, apply: bool = False) -> SweepReport:
    """Delete the lines that hold a secret. A backup that kept it would defeat that, so backups are masked."""
    wiki.workspace.require_a_person("Scrubbing memory")
    sweep, old_backups = _Sweep(_holds_secret, mend=lambda line: None, backed_up=_masked), []
    swept = [sweep.run(wiki, each, apply) for each in agents_meant(wiki, agent)]
    for path in _backups(wiki, (agent or "").strip()):
        lines = lines_at(path)
        if (masked := list(map(_masked, lines))) != lines:
            old_backups.append(str(path))
            if apply:
                write_atomic(path, joined(masked))
    return _report(apply, [each.model_copy(update={"facts": ()}) for each in swept], old_backups)


def flag_unsourced(wiki: Wiki, agent: str | None = None, *, apply: bool = False) -> SweepReport:
    """Mark facts about bills, accounts, outages and deploys that do not say where they were checked."""
    wiki.workspace.require_a_person("Flagging memory")
    mark = {"since": timestamp(), "reason": "It can change on its own, and has no source."}
    sweep = _Sweep(_is_unsourced, mend=lambda line: line.with_keys("", unverified=mark))
    return _report(apply, [sweep.run(wiki, each, apply) for each in agents_meant(wiki, agent)], [])


class _Sweep(NamedTuple):
    wanted: Callable[[Line], bool]
    mend: Callable[[Line], Line | None]
    """Gives None to delete the line."""
    backed_up: Callable[[Line], Line] = lambda line: line

    def run(self, wiki: Wiki, agent: str, apply: bool) -> Swept:
        found = list(filter(self.wanted, read_lines(wiki, agent)))
        backup = _backup_dir(wiki) / f"{facts_path(wiki, agent).stem}.{as_file_name(timestamp())}.jsonl"

        def change(lines: list[Line]) -> list[Line]:
            found[:] = filter(self.wanted, lines)
            if found:
                prepare(wiki, backup.parent)
                write_atomic(backup, joined(list(map(self.backed_up, lines))))
            return list(filter(None, (self.mend(line) if line in found else line for line in lines)))

        if apply and found:
            change_lines(wiki, agent, change)
        facts = tuple(line.fact for line in found if line.fact)
        return Swept(
            agent=agent, count=len(found), facts=facts, backup=str(backup) if apply and found else None
        )


def _report(applied: bool, swept: list[Swept], old_backups: list[str]) -> SweepReport:
    found = tuple(each for each in swept if each.count)
    total = sum(each.count for each in found)
    return SweepReport(applied=applied, count=total, agents=found, old_backups=tuple(old_backups))


def _is_unsourced(line: Line) -> bool:
    if (fact := line.fact) is None or fact.unverified or (fact.provenance and fact.provenance.source):
        return False
    is_kept = status_of(fact, datetime.now(UTC)) in ("used", "held")
    return is_kept and guess_volatility(fact.content) in OUTSIDE_SERVICES


def _holds_secret(line: Line) -> bool:
    return bool(line.fact and status_of(line.fact, datetime.now(UTC)) == "secret") or _masked(line) != line


def _masked(line: Line) -> Line:
    """A line with no secret is returned as it is."""
    text = decode(line.data)
    if line.fact is None:
        return line if mask(text) == text else Line(mask(text).encode(errors="replace"), None)
    stored = json.loads(text)
    masked = mask_json(stored)
    if line.fact.category == "secret" and MASK not in masked["content"]:
        # It is known to hold one, and the screen cannot tell where.
        masked["content"] = MASK
    return line if masked == stored else line_of(masked | {"keywords": []}, "")


def _backup_dir(wiki: Wiki) -> Path:
    return facts_dir(wiki) / "_backup"


def _backups(wiki: Wiki, agent: str) -> list[Path]:
    stem = facts_path(wiki, agent).stem if agent else None
    return [
        path
        for path in sorted(_backup_dir(wiki).glob("*.jsonl"))
        if stem in (None, path.stem.rpartition(".")[0])
    ]
