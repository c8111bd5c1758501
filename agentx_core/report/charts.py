"""Where the marks of a chart go. `templates/charts.html` draws them as SVG, and `charts.css` colours them."""

from collections.abc import Callable, Iterable, Sequence
from math import ceil, floor, log10, sqrt
from typing import NamedTuple

from agentx_core.report import wording
from agentx_core.text import count
from agentx_models.report import Effect, Interval, TrendPoint

# Positions are percentages of the plot, so a chart takes any width and its text keeps its size.
_PADDING = 3
_WIDEST_CHANGE = 1.0


class Tick(NamedTuple):
    at: float
    label: str


class Whisker(NamedTuple):
    low: float
    estimate: float
    high: float
    is_cut: bool
    """The interval goes on past the axis."""


class ChangeAxis(NamedTuple):
    """From `-reach` to `reach`, so that no change is in the middle."""

    reach: float
    unit: str

    def place(self, value: float) -> float:
        return round(50 + 50 * min(max(value / self.reach, -1), 1), 2)

    def ticks(self) -> list[Tick]:
        values = (self.reach * part for part in (-1, -0.5, 0, 0.5, 1))
        return [Tick(self.place(each), wording.signed(each) + self.unit * bool(each)) for each in values]

    def whisker(self, change: Interval) -> Whisker:
        low, estimate, high = map(self.place, (change.low, change.estimate, change.high))
        return Whisker(low, estimate, high, is_cut=change.high > self.reach)


class Dot(NamedTuple):
    x: float
    y: float
    radius: float
    side: str
    tip: str


class Trend(NamedTuple):
    title: str
    dots: list[Dot]
    x_ticks: list[Tick]
    y_ticks: list[Tick]
    added: float | None
    """Where the lesson's first use is, if within the period."""


def change_axes(effects: Sequence[Effect]) -> dict[str, ChangeAxis]:
    """The comparisons that are shown together share them."""
    return {
        "tokens": _change_axis((each.token_change for each in effects), "%"),
        "shares": _change_axis(each.success_change or each.failure_change for each in effects),
    }


def _change_axis(changes: Iterable[Interval | None], unit: str = "") -> ChangeAxis:
    widest = max((max(-each.low, each.high) for each in changes if each), default=0)
    return ChangeAxis(next((r for r in (0.1, 0.2, 0.4, 0.6, 0.8) if widest <= r), _WIDEST_CHANGE), unit)


def trend(effect: Effect, points: Sequence[TrendPoint]) -> Trend | None:
    """The measure that decided the verdict over time, else tokens, else success."""
    title, shown, values = _measure(effect, points)
    known = [(point, value) for point, value in zip(points, values, strict=True) if value is not None]
    if not known:
        return None
    first, last = min(p.at_ms for p, _ in known), max(p.at_ms for p, _ in known)
    levels = _levels(max(value for _, value in known)) if shown is wording.amount else [0, 0.5, 1]
    most = max(point.n for point, _ in known)

    def x(ms: int) -> float:
        part = (ms - first) / (last - first) if last > first else 0.5
        return round(_PADDING + part * (100 - 2 * _PADDING), 2)

    def y(value: float) -> float:
        return round(100 - 100 * max(value, 0) / levels[-1], 2)

    dots = [
        Dot(
            x(point.at_ms),
            y(value),
            round(2 + 1.8 * sqrt(point.n / most), 1),
            point.side,
            f"{wording.day(point.at_ms)}, {point.side}: {shown(value)}, {count(point.n, 'run')}",
        )
        for point, value in known
    ]
    spans_years = wording.day(first)[:4] != wording.day(last)[:4]
    days = {wording.axis_day(ms, year=spans_years): x(ms) for ms in (last, (first + last) // 2, first)}
    return Trend(
        title,
        dots,
        [Tick(at, label) for label, at in reversed(days.items())],
        [Tick(y(level), shown(level)) for level in levels],
        x(effect.added_at) if first < effect.added_at <= last else None,
    )


def _measure(
    effect: Effect, points: Sequence[TrendPoint]
) -> tuple[str, Callable[[float], str], list[float | None]]:
    if effect.failure:
        return "Sessions that met the failure", wording.share, [point.failure for point in points]
    change = effect.success_change
    if (change and (change.low > 0 or change.high < 0)) or all(point.tokens is None for point in points):
        return "Runs that succeeded", wording.share, [point.success for point in points]
    return "Median tokens", wording.amount, [point.tokens for point in points]


def _levels(highest: float) -> list[float]:
    """Round values from zero to just past the highest."""
    rough = max(highest, 1) / 4
    power = 10.0 ** floor(log10(rough))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
    return [step * n for n in range(ceil(max(highest, 1) / step) + 1)]
