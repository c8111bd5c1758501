"""The report's figures and remarks as text, the same in the terminal, on the page and in a proposal."""

from datetime import datetime, timedelta

from agentx_core.lessons.stamping import NO_TOOL
from agentx_core.report.verdicts import RISK
from agentx_core.text import count, one_line
from agentx_models.report import Effect, Interval, LessonReport, Side, SideName

UNKNOWN = "?"
NOTHING = (
    "No lesson has enough runs: a task has to repeat on both sides of a lesson, and record what it was given."
    " Wait for more runs, widen --since, or lower --min."
)

_NAMED_TOGETHER = 5
_AGAINST: dict[SideName, SideName] = {"after": "before", "given": "withheld"}


def day(ms: int) -> str:
    return (datetime(1970, 1, 1) + timedelta(milliseconds=ms)).date().isoformat()


def axis_day(ms: int, *, year: bool) -> str:
    """`5 Oct`, or `5 Oct 2026`."""
    moment = datetime(1970, 1, 1) + timedelta(milliseconds=ms)
    return f"{moment.day} {moment:%b}" + f" {moment.year}" * year


def amount(value: float) -> str:
    """`8`, `8.5`, `9.1k`, `1.2M`."""
    size, unit = (1e6, "M") if abs(value) >= 999_500 else (1e3, "k") if abs(value) >= 1000 else (1, "")
    return f"{value / size:,.{int(abs(value / size) < 100)}f}".removesuffix(".0") + unit


def span(ms: float) -> str:
    for unit, size, least in (("h", 3_600_000, 2), ("min", 60_000, 3), ("s", 1000, 1)):
        if ms >= size * least:
            return f"{ms / size:,.{int(ms / size < 10)}f}".removesuffix(".0") + unit
    return f"{ms:.0f}ms"


def share(value: float) -> str:
    """Only all is 100%, and only none 0%."""
    return f"{min(max(value, 0.01), 0.99) if 0 < value < 1 else value:.0%}"


def signed(value: float) -> str:
    """In hundredths. A small value keeps a decimal, since its sign can decide a verdict."""
    return f"{value * 100:+,.{1 if abs(value) < 0.01 else 0}f}" if value else "0"


def figures(effect: Effect, name: SideName) -> dict[str, str]:
    """A side's figures by label. Those of a side with the lesson carry their change."""
    side = effect.sides[name]
    if effect.failure:
        met = side.failed_sessions or 0
        rate = f" ({share(met / side.sessions)})" if side.sessions else ""
        return {"failed in": f"{met:,} of {count(side.sessions, 'session')}{rate}"}
    base = effect.sides[_AGAINST[name]] if name in _AGAINST else Side()
    medians = {
        "tokens": (amount, side.median_tokens, base.median_tokens),
        "turns": (amount, side.median_turns, base.median_turns),
        "time": (span, side.median_duration_ms, base.median_duration_ms),
    }
    return {
        "success": UNKNOWN if side.success_rate is None else share(side.success_rate),
        **{
            label: UNKNOWN if now is None else shown(now) + (f" ({signed(now / was - 1)}%)" if was else "")
            for label, (shown, now, was) in medians.items()
        },
    }


def changes(effect: Effect) -> dict[str, Interval]:
    found = {
        "tokens": effect.token_change,
        "success": effect.success_change,
        "failure": effect.failure_change,
    }
    return {measure: change for measure, change in found.items() if change}


def interval(measure: str, change: Interval) -> str:
    """`-44% to -17%`, or `-3 to +12 points`."""
    low, high = signed(change.low), signed(change.high)
    return f"{low}% to {high}%" if measure == "tokens" else f"{low} to {high} points"


def subject(effect: Effect) -> str:
    """What the compared runs have in common."""
    if not effect.failure:
        return one_line(effect.cluster)
    errors = " or ".join(f'"{each}"' for each in effect.failure.error_classes)
    if effect.failure.tool == NO_TOOL:
        return one_line(f"all sessions; the failure is {errors}")
    return one_line(f"sessions that used {effect.failure.tool}; the failure is {errors}")


def together(effect: Effect) -> str | None:
    if not (others := effect.arrives_with):
        return None
    more = f" and {len(others) - _NAMED_TOGETHER:,} more" if len(others) > _NAMED_TOGETHER else ""
    named = one_line(", ".join(others[:_NAMED_TOGETHER]))
    return f"It always arrives with {named}{more}, so their effects cannot be told apart."


def lines(effect: Effect) -> list[tuple[str, str]]:
    """A label and a text for each side, then for the intervals, the verdict and any remark."""
    cells = [
        [f"n={side.n:,}", *(f"{label} {text}" for label, text in figures(effect, name).items())]
        for name, side in effect.sides.items()
    ]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    sides = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in cells]
    ranges = ", ".join(f"{measure} {interval(measure, each)}" for measure, each in changes(effect).items())
    found = [
        *zip(effect.sides, sides, strict=True),
        ("interval", ranges),
        ("verdict", f"{effect.verdict} ({effect.comparison}): {effect.reason}"),
        ("note", together(effect)),
    ]
    return [(label, text) for label, text in found if text]


def tally(report: LessonReport) -> dict[str, int]:
    verdicts = [effect.verdict for effect in report.effects]
    return {verdict: verdicts.count(verdict) for verdict in ("helps", "hurts", "not enough evidence")}


def method(report: LessonReport) -> list[str]:
    """What a reader needs to know to trust a verdict no further than it goes."""
    kinds = {effect.comparison for effect in report.effects}
    allowing = (
        f"The intervals allow for {report.tests:,} tests, and hold together with {1 - RISK:.0%} confidence."
        if report.tests > 1
        else f"Each interval holds with {1 - RISK:.0%} confidence."
    )
    found = [f"{allowing} A session counts once, however many runs it has."]
    if "before/after" in kinds:
        found.append(
            "Before/after includes whatever else changed then. Set lessons.holdout to compare causally."
        )
    if "causal" in kinds:
        found.append("Causal compares given with withheld: sessions of the same period, drawn at random.")
    return found
