"""A chart's axis, and the category that each figure printed in the chart stands at."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from docjury.layout.page import Cell, Page, Span, Value

_LEAST_TICKS = 4
_SLACK = 0.15
"""How far, as a share of the axis, a figure may be printed from the place of its value."""


def _size(value: Value) -> float:
    assert value.figure
    return float(value.figure.number) * (-1 if value.figure.sign == "-" else 1)


def _middle(span: Span, *, down: bool) -> float:
    return (span.box[down] + span.box[down + 2]) / 2


def _is_plain(value: Value) -> bool:
    figure = value.figure
    return figure is not None and not figure.is_year and figure.number.replace(".", "", 1).isdecimal()


@dataclass(frozen=True)
class Axis:
    ticks: Sequence[Value]
    """From the lowest value up."""
    is_upright: bool

    def _share(self, span: Span) -> float:
        """0 at the first tick, and 1 at the last."""
        first, last, own = (
            _middle(one, down=self.is_upright) for one in (self.ticks[0], self.ticks[-1], span)
        )
        return (own - first) / (last - first)

    def _error(self, value: Value) -> float:
        low, high = _size(self.ticks[0]), _size(self.ticks[-1])
        return abs(self._share(value) - (_size(value) - low) / (high - low))

    @property
    def is_even(self) -> bool:
        steps = {round(_size(b) - _size(a), 6) for a, b in pairwise(self.ticks)}
        places = {_middle(tick, down=self.is_upright) for tick in self.ticks}
        is_a_scale = min(steps) > 0 and len(steps) <= 2 and len(places) == len(self.ticks)
        return is_a_scale and all(self._error(tick) < 0.02 for tick in self.ticks)

    def bears_out(self, value: Value) -> bool:
        """Whether a figure is printed about where its value lies."""
        return self._error(value) <= _SLACK

    def covers(self, span: Span) -> bool:
        tick = self.ticks[0]
        if self.is_upright:
            return span.box[0] > tick.box[2] and -0.03 < self._share(span) < 1 + _SLACK
        return span.box[3] < tick.box[1] and self._share(span) > -_SLACK

    def is_within(self, span: Span) -> bool:
        return 0 <= self._share(span) <= 1

    def reaches(self, number: float) -> bool:
        return abs(number) <= 1.5 * max(abs(_size(tick)) for tick in self.ticks)


def _runs(values: Sequence[Value], *, is_upright: bool) -> Iterator[Axis]:
    """The longest even runs. OCR may have missed a tick."""
    start = 0
    while start + _LEAST_TICKS <= len(values):
        end = start + _LEAST_TICKS
        while end <= len(values) and Axis(values[start:end], is_upright).is_even:
            end += 1
        if end > start + _LEAST_TICKS:
            yield Axis(values[start : end - 1], is_upright)
        start = end - 1 if end > start + _LEAST_TICKS else start + 1


def _axes(page: Page) -> Iterator[Axis]:
    firsts = [
        line[0].values[0]
        for line in page.lines[::-1]
        if line and not line[0].has_words and line[0].values and _is_plain(line[0].values[0])
    ]
    seen: set[Value] = set()
    for first in firsts:
        if first not in seen:
            column = [one for one in firsts if abs(one.box[2] - first.box[2]) < 0.015]
            seen.update(column)
            yield from _runs(column, is_upright=True)
    for line in page.lines:
        if not any(cell.has_words for cell in line):
            yield from _runs(
                [one for cell in line for one in cell.values if _is_plain(one)], is_upright=False
            )


class Charts:
    """The charts of a page that have a numbered axis."""

    def __init__(self, page: Page) -> None:
        self._page = page
        self.axes = list(_axes(page))

    def _categories(self, axis: Axis) -> list[tuple[Span, str]]:
        """What is printed along the other axis, each with the lines that it wraps onto."""
        zero = axis.ticks[0]
        cells = [one for one in self._page.cells() if one.has_words or one.values]
        if axis.is_upright:
            return self._under_the_axis(cells, zero)
        return [
            (one.whole, one.text) for one in cells if one.box[2] < zero.box[2] and one.box[3] < zero.box[1]
        ]

    def _under_the_axis(self, cells: Sequence[Cell], zero: Value) -> list[tuple[Span, str]]:
        under = [one for one in cells if one.box[1] > _middle(zero, down=True) and one.box[2] > zero.box[2]]
        top = min((one.box[1] for one in under), default=0)
        found: list[tuple[Span, str]] = []
        for cell in (one for one in under if one.box[1] < top + zero.cell.height):
            if len(cell.words) > 1 and not cell.has_words:
                found += [(word, word.text) for word in cell.word_spans()]
            else:
                wrapped = [one.text for one in self._page.below(cell.whole, 0.5)]
                found.append((cell.whole, " ".join([cell.text, *wrapped[:1]])))
        return found

    def _plotted(self, axis: Axis) -> Iterator[tuple[Value, str]]:
        categories, down = self._categories(axis), not axis.is_upright
        middles = sorted(_middle(span, down=down) for span, _ in categories)
        reach = min((b - a for a, b in pairwise(middles)), default=0) / 2
        for value in self._page.values():
            if _is_plain(value) and axis.covers(value) and not any(value.meets(one) for one, _ in categories):
                gaps = (
                    (abs(_middle(one, down=down) - _middle(value, down=down)), name)
                    for one, name in categories
                )
                gap, name = min(gaps, default=(1.0, ""))
                is_on_it = axis.bears_out(value) or axis.is_within(value)
                yield value, name if is_on_it and gap <= max(reach, value.cell.height * down) else ""

    @cached_property
    def categories(self) -> dict[Span, str]:
        """For each figure of a chart. A tick has none, nor has a lone figure that is not where its value lies."""
        found: dict[Span, str] = {}
        for axis in self.axes:
            plotted = dict(self._plotted(axis))
            found |= dict.fromkeys(axis.ticks, "")
            if any(map(axis.bears_out, plotted)):
                names = list(plotted.values())
                found |= {
                    value: name if axis.bears_out(value) or names.count(name) > 1 else ""
                    for value, name in plotted.items()
                }
        return found
