"""From verdicts to the lines of a report."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from agentx_core.answer.wording import read_name
from agentx_core.rules.staleness import subject_of
from agentx_core.text import count, one_line
from agentx_core.verify.judging import Judged
from agentx_core.verify.reads import Readings, failure_of
from agentx_core.verify.scanning import Scanned
from agentx_models.reads import FailedRead, LiveFact, Repository
from agentx_models.schedules import Outcome
from agentx_models.verify import Counts, StaleLine, UncheckedLine, UnclearLine, VerifyReport

NO_SOURCE = "No source is listed in wiki.query.live.sources, or live reads are switched off."

_NAMES_SHOWN = 5


class Located(NamedTuple):
    """A verdict, with the page or checked fact that it is about."""

    judged: Judged
    path: str
    file: str
    line: int
    says: str
    fact: str | None = None
    proposal: str | None = None
    note: str | None = None


def distinct(verdicts: Iterable[Located], listed: Sequence[Repository]) -> list[Located]:
    """What one sentence says of one thing counts once, by its worst verdict."""
    rank = {"confirmed": 0, "unchecked": 1, "contradicted": 2}
    worst: dict[tuple[object, ...], Located] = {}
    for each in verdicts:
        said = each.judged.statement
        key = (each.file, each.fact, said.sentence, subject_of(said.read, listed))
        other = worst.setdefault(key, each)
        if rank[each.judged.result] > rank[other.judged.result]:
            worst[key] = each
    return list(worst.values())


def counts_of(verdicts: list[Located], ignored: int, unclear: int) -> Counts:
    tally = Counter(each.judged.result for each in verdicts)
    return Counts(
        fresh=tally["confirmed"],
        stale=tally["contradicted"],
        unchecked=tally["unchecked"],
        ignored=ignored,
        unclear=unclear,
    )


def stale_lines(verdicts: list[Located]) -> Iterator[StaleLine]:
    for judged, path, file, line, says, fact, proposal, note in verdicts:
        if judged.result == "contradicted" and judged.fact:
            yield StaleLine(
                path=path,
                line=line,
                page_says=says,
                source_says=judged.fact.line,
                url=judged.fact.url,
                found_by=judged.found_by,
                file=file,
                fact=fact,
                proposal=proposal,
                note=note,
            )


def unchecked_lines(verdicts: list[Located], readings: Readings) -> Iterator[UncheckedLine]:
    for judged, path, file, line, says, fact, *_ in verdicts:
        if judged.result != "unchecked":
            continue
        problem = judged.statement.problem
        outcome = None if problem else readings.about(judged.statement.read)
        failure = failure_of(outcome)
        cannot_tell = f"the source cannot tell: {outcome.line}" if isinstance(outcome, LiveFact) else None
        yield UncheckedLine(
            path=path,
            line=line,
            page_says=says,
            reason=problem or (failure and failure.reason) or cannot_tell or "no source for it is listed",
            # A loose statement may be about no source at all, so it needs none to be listed.
            failed=failure is not None or (outcome is None and not judged.statement.loose),
            file=file,
            fact=fact,
            reference=read_name(judged.statement.read) if failure else None,
        )


def unclear_lines(pages: Iterable[Scanned]) -> Iterator[UnclearLine]:
    for page in pages:
        for sentence in dict.fromkeys(doubt.sentence for doubt in page.unclear):
            says = one_line(sentence.flat)
            yield UnclearLine(path=page.path, line=sentence.line_start, page_says=says, file=page.file)


def by_reason(unchecked: Iterable[UncheckedLine]) -> dict[str, list[UncheckedLine]]:
    """The lines that share a reason, under that reason led by what could not be read."""
    groups: dict[str, list[UncheckedLine]] = {}
    for each in unchecked:
        groups.setdefault(each.reason, []).append(each)
    return {
        ": ".join(filter(None, [first_few(each.reference for each in lines), reason])): lines
        for reason, lines in groups.items()
    }


def first_few(names: Iterable[str | None]) -> str:
    found = list(dict.fromkeys(filter(None, names)))
    more = f" and {len(found) - _NAMES_SHOWN:,} more" if len(found) > _NAMES_SHOWN else ""
    return ", ".join(found[:_NAMES_SHOWN]) + more


def refused_reads(verdicts: list[Located]) -> list[FailedRead]:
    """The reads that could not be made, because their repository is not listed or not clear."""
    said = (each.judged.statement for each in verdicts)
    return list(
        dict.fromkeys(FailedRead(read=each.read, reason=each.problem) for each in said if each.problem)
    )


def nightly_outcome(report: VerifyReport) -> Outcome:
    """A pause, a stale line and a missing number are no failure of the job: a retry would not change them."""
    down = [
        each for each in report.live_failed if each.cause in ("timeout", "unreachable", "denied", "bad-reply")
    ]
    failure = f"{count(len(down), 'read')} got no answer from a source." if down else None
    counts = report.counts.model_dump(include={"fresh", "stale", "unchecked"})
    done = {name: len(getattr(report, name)) for name in ("proposed", "withdrawn", "renewed", "questions")}
    reasons = by_reason(each for each in report.unchecked if each.failed)
    return Outcome(
        counts={"pages": report.pages, **counts, **done},
        failure=failure if report.has_sources else NO_SOURCE,
        details=tuple(
            dict.fromkeys([*report.warnings, *(each.message for each in report.unreadable), *reasons])
        ),
    )
