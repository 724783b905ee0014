"""A document's figures, in lines and in the columns that their alignment makes."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import partial
from itertools import permutations

from docjury.layout.page import Cell, Pages, Value, overlap
from docjury.values.figures import Figure

_CENT = Decimal("0.011")
_FLUSH = 0.015
_MOST_FIGURES = 12
_MOST_COLUMNS = 40


@dataclass(eq=False)
class Entry:
    """A figure, in its column."""

    value: Value
    figure: Figure
    numbers: tuple[Decimal, ...]
    """What it may mean, the likeliest first."""
    line: list["Entry"] = field(repr=False)
    """The figures of its line, itself included."""
    column: int = -1

    @property
    def cell(self) -> Cell:
        return self.value.cell

    @property
    def number(self) -> Decimal:
        return self.numbers[0]

    @property
    def has_decimals(self) -> bool:
        return self.is_like_money and self.number.as_tuple().exponent != 0

    @property
    def is_like_money(self) -> bool:
        is_grouped = not self.figure.digits.isdigit()
        return not self.figure.percent and (is_grouped or bool(self.figure.currency))

    @property
    def opens_its_line(self) -> bool:
        """As a row's position does."""
        return not (self.cell.column or self.value.start) and len(self.cell.neighbours) > 1

    @property
    def is_dated(self) -> bool:
        """Whether its line has a date."""
        return any(not value.figure for cell in self.cell.neighbours for value in cell.values)

    @property
    def stands_apart(self) -> bool:
        """Whether it is set as a column's figures are: no words follow it, and no sentence leads to it."""
        return not (self.figure.percent or self.cell.is_prose or re.search(r"[^\W\d]{4}", self.value.after))


Factors = tuple[Entry, Entry]


def _entries(pages: Pages, line: Sequence[Cell]) -> list[Entry]:
    entries: list[Entry] = []
    for value in (value for cell in line for value in cell.values):
        if value.figure and (numbers := pages.format.numbers(value.figure, money=True)):
            entries.append(Entry(value, value.figure, numbers, entries))
    return entries


def entries_by_line(pages: Pages) -> dict[int, list[Entry]]:
    """By `Cell.order`."""
    return {line[0].order: _entries(pages, line) for page in pages for line in page.lines if line}


def _distance(entry: Entry, last: Entry) -> tuple[bool, int]:
    """Figures are mostly set right. Of two columns that fit, the one that was used last goes on."""
    return abs(last.value.box[2] - entry.value.box[2]) > _FLUSH, entry.cell.order - last.cell.order


def aligned(lines: Iterable[Sequence[Entry]]) -> list[list[Entry]]:
    """Puts each figure in the column whose last figure stands most nearly over it, on its page or an earlier one."""
    columns: list[list[Entry]] = []
    recent: dict[int, Entry] = {}
    for line in lines:
        for entry in reversed(line):
            box = entry.value.box
            over = [
                last
                for last in recent.values()
                if last.line is not entry.line and overlap(last.value.box, box) > 0
            ]
            if over:
                entry.column = min(over, key=partial(_distance, entry)).column
            else:
                entry.column = len(columns)
                columns.append([])
            columns[entry.column].append(entry)
            recent.pop(entry.column, None)
            recent[entry.column] = entry
            if len(recent) > _MOST_COLUMNS:
                del recent[next(iter(recent))]
    return columns


def is_about(ours: Decimal, printed: Decimal, slack: Decimal = _CENT) -> bool:
    return abs(abs(ours) - abs(printed)) <= slack


def _results(first: Entry, second: Entry, others: Sequence[Entry]) -> Iterator[Decimal]:
    """Their product, and what a discount among the other figures leaves of it."""
    for product in (abs(one * two) for one in first.numbers for two in second.numbers):
        yield product
        for other in (abs(one.number) for one in others if one.is_like_money or one.figure.percent):
            yield from (product * (1 - other / 100), product - other) if other < product else ()


def factors(amount: Entry, line: Sequence[Entry]) -> list[Factors]:
    """The pairs of a line's figures, the left one first, whose product is the amount."""
    before = line[: line.index(amount)] if amount in line and not amount.cell.page.is_right_to_left else line
    usable = [one for one in before if one is not amount and one.number][-_MOST_FIGURES:]
    return [
        (first, second)
        for (at, first), (later, second) in permutations(enumerate(usable), 2)
        if at < later and not (first.figure.percent or second.figure.percent) and amount.number
        if any(
            is_about(result, number)
            for result in _results(first, second, usable[later + 1 :])
            for number in amount.numbers
        )
    ]
