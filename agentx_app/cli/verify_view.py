"""A verify report, for a terminal and for CI."""

import sys
from collections.abc import Iterator

from agentx_app.cli.findings import relative
from agentx_app.cli.terminal import note, own_name, say
from agentx_core.text import count, one_line
from agentx_core.verify.reporting import by_reason, first_few
from agentx_models.verify import Finding, Level, VerifyReport

RULES = {
    "stale": "A source contradicts this statement.",
    "unchecked": "No source confirmed or contradicted this statement.",
    "unreadable": "This file could not be opened, so it was not checked.",
    "unclear": "This sentence may lean on a source, but what it claims is not clear.",
}

_QUOTE_CHARS = 300
_REASONS_SHOWN = 20


def with_relative_files(report: VerifyReport) -> VerifyReport:
    return report.model_copy(
        update={
            name: tuple(
                each.model_copy(update={"file": relative(each.file)}) for each in getattr(report, name)
            )
            for name in ("stale", "unchecked", "unclear", "unreadable")
        }
    )


def findings_of(report: VerifyReport, allow_unchecked: bool) -> Iterator[Finding]:
    """What fails the run is an error."""
    missed: Level = "warning" if allow_unchecked else "error"
    for stale in report.stale:
        message = (
            f"Out of date: {one_line(stale.page_says, _QUOTE_CHARS)}\nThe source says: {stale.source_says}"
        )
        message += f"\n{stale.url}" if stale.url else ""
        yield Finding(rule="stale", level="error", file=stale.file, line=stale.line, message=message)
    yield from (each.model_copy(update={"level": missed}) for each in report.unreadable)
    for each in report.unchecked:
        level: Level = missed if each.failed else "warning"
        message = f"Could not check{f' {each.reference}' if each.reference else ''}: {each.reason}"
        yield Finding(rule="unchecked", level=level, file=each.file, line=each.line, message=message)


def unclear_findings(report: VerifyReport) -> Iterator[Finding]:
    for each in report.unclear:
        message = f"Unclear, so not checked: {one_line(each.page_says, _QUOTE_CHARS)}"
        yield Finding(rule="unclear", level="note", file=each.file, line=each.line, message=message)


def show_unclear(report: VerifyReport) -> None:
    for each in report.unclear:
        says = one_line(each.page_says, _QUOTE_CHARS)
        say((f"{one_line(each.file)}:{each.line}", "bold"), ": ", ("unclear", "dim"), f": {says}")
    if report.unclear:
        say()


def show_lines(report: VerifyReport, same_wiki: str) -> None:
    """`same_wiki` holds the options by which another command opens this wiki."""
    for stale in report.stale:
        by_model = " (as a model reads it)" if stale.found_by == "model" else ""
        say((f"{one_line(stale.file)}:{stale.line}", "bold"), ": ", ("out of date", "red"), by_model)
        say(
            ("Fact:   " if stale.fact else "Page:   ", "dim"),
            one_line(stale.page_says, _QUOTE_CHARS),
            indent=2,
        )
        say(("Source: ", "dim"), stale.source_says, indent=2)
        if stale.url:
            say((stale.url, "dim"), indent=10)
        if stale.proposal:
            say(("Review: ", "dim"), f"{own_name()} approvals show {stale.proposal}{same_wiki}", indent=2)
        elif stale.note:
            say(("Review: ", "dim"), f"nothing waits: {stale.note}", indent=2)
        say()
    for finding in report.unreadable:
        say(
            (one_line(finding.file), "bold"),
            ": ",
            ("not checked", "yellow"),
            f": {one_line(finding.message)}",
        )
    reasons = by_reason(sorted(report.unchecked, key=lambda each: not each.failed))
    for reason, lines in list(reasons.items())[:_REASONS_SHOWN]:
        places = first_few(f"{one_line(each.file)}:{each.line}" for each in lines)
        say((places, "bold"), ": ", ("could not check", "yellow"))
        say(reason, indent=2)
        say()
    if len(reasons) > _REASONS_SHOWN:
        say(f"{count(len(reasons) - _REASONS_SHOWN, 'more reason')} for not checking; see --json.")


def show_summary(report: VerifyReport, *, proposed: bool, is_data: bool, listed_unclear: bool) -> None:
    """On stderr when stdout carries data."""
    file, counts = sys.stderr if is_data else sys.stdout, report.counts
    where = count(report.pages, "page") + (f" and {count(report.facts, 'fact')}" if report.facts else "")
    tally = f"{counts.fresh:,} fresh, {counts.stale:,} stale, {counts.unchecked:,} unchecked"
    tally += f", {counts.ignored:,} ignored" if counts.ignored else ""
    say(f"{where}: ", (tally, "bold"), f" ({count(report.reads, 'read')}).", file=file)
    if proposed:
        done = {"withdrawn": report.withdrawn, "renewed": report.renewed, "raised": report.questions}
        nouns = {"withdrawn": "repair", "renewed": "fact", "raised": "question"}
        others = "".join(f", {count(len(ids), nouns[verb])} {verb}" for verb, ids in done.items() if ids)
        say(f"{count(len(report.proposed), 'repair')} proposed{others}.", file=file)
    elif report.stale and not is_data:
        note("With --propose, each gets a repair to review.")
    if counts.unclear and report.has_sources:
        them = "it" if counts.unclear == 1 else "them"
        how = f"; a model can settle {them}" if report.mode == "rules" else ""
        where = "" if listed_unclear else f" --show-unclear lists {them}."
        note(f"Left alone as unclear: {count(counts.unclear, 'sentence')}{how}.{where}")
