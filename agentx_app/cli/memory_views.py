"""How `memory facts` prints."""

from typing import TYPE_CHECKING

from agentx_app.cli.terminal import note, print_json, say, warn
from agentx_core.text import count, one_line, tally

if TYPE_CHECKING:
    from agentx_models.memory import ExtractionReport, ListedFact, SweepReport


def print_facts(facts: "list[ListedFact]", skipped: list[str], as_json: bool, if_none: str) -> None:
    warn(*skipped)
    if as_json:
        print_json([each.to_json() for each in facts])
        return
    for each in facts:
        fact, source = each.fact, each.fact.source
        origin = one_line(", ".join(filter(None, (source.channel, source.sender, source.date))))
        marks = (
            each.status.upper() if each.status != "used" else "UNVERIFIED" * each.needs_check,
            fact.likely_duplicate_of and f"likely a duplicate of {one_line(fact.likely_duplicate_of)}",
        )
        flags = "".join(f"  {mark}" for mark in marks if mark)
        say(
            (one_line(fact.id), "bold"),
            f"  {one_line(fact.agent_id)}",
            (f"  {origin}", "dim"),
            (flags, "yellow"),
        )
        say(one_line(fact.content), indent=2)
    if not facts:
        say(if_none)


def print_sweep(report: "SweepReport", outcome: str, as_json: bool) -> None:
    if as_json:
        print_json(report.to_json())
        return
    for each in report.agents:
        say(
            (each.agent, "bold"),
            f": {each.count}",
            (f"  backup: {each.backup}" if each.backup else "", "dim"),
        )
        for fact in each.facts:
            say((f"{one_line(fact.id)}  ", "dim"), one_line(fact.content), indent=2)
    say(f"{report.count} fact(s) {outcome}.")
    for path in report.old_backups:
        say(f"The backup {path} {'is now masked' if report.applied else 'holds credentials'}.")
    if not report.applied and (report.count or report.old_backups):
        note("Nothing was changed. Run it again with --apply.")


def print_extraction(report: "ExtractionReport") -> None:
    of_them = tally({"held": report.held, "flagged as likely duplicates": report.likely_duplicates})
    added = count(report.added, "new fact") + (f" ({of_them})" if of_them else "")
    say(f"Read {count(report.exchanges, 'turn')}: {added}, {count(report.proposed, 'fact proposal')}.")
    left_out = {
        "already known": report.known,
        "not borne out by what was said": report.ungrounded,
        "with credentials": report.secrets,
    }
    if listed := tally(left_out):
        say(f"Left out: {listed}.")
    for agent in report.busy:
        note(f"Another process is extracting for {agent}.")
    if report.pending:
        failed = f", of which {report.failed:,} failed this time" if report.failed else ""
        say(f"Still pending: {count(report.pending, 'turn')}{failed}.")
