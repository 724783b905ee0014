"""A document's figures, in lines and in the columns that their alignment makes."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property
from itertools import combinations

from docjury.layout.page import Pages, Value, overlap
from docjury.values.figures import Figure

_CENT = Decimal("0.011")
_MOST_FIGURES = 12
_MOST_COLUMNS = 40


@dataclass(eq=False)
class Entry:
    """A figure, in its column."""

    value: Value
    figure: Figure
    number: Decimal
    line: list["Entry"] = field(repr=False)
    """The figures of its line, itself included."""
    column: int = -1

    @property
    def order(self) -> int:
        return self.value.cell.order

    @property
    def is_like_money(self) -> bool:
        return not self.figure.percent and (not self.figure.digits.isdigit() or bool(self.figure.currency))

    @cached_property
    def dates(self) -> list[Value]:
        """Those of its line."""
        return [one for cell in self.value.cell.neighbours for one in cell.values if not one.figure]

    def pairs_in(self, figures: Sequence["Entry"]) -> Iterator[tuple["Entry", "Entry"]]:
        """The pairs of figures whose product it is, or is once a percentage among them is taken off."""
        shares = [Decimal(1), *(1 - abs(one.number) / 100 for one in figures if one.figure.percent)]
        for one, two in combinations([one for one in figures if one.number and not one.figure.percent], 2):
            if self.number and any(is_about(one.number * two.number * own, self.number) for own in shares):
                yield one, two

    @cached_property
    def factors(self) -> list[tuple["Entry", "Entry"]]:
        at = self.line.index(self)
        before = self.line[at + 1 :] if self.value.cell.page.is_right_to_left else self.line[:at]
        return list(self.pairs_in(before[-_MOST_FIGURES:]))


def is_about(ours: Decimal, printed: Decimal, slack: Decimal = _CENT) -> bool:
    return abs(abs(ours) - abs(printed)) <= slack


def figures_by_line(pages: Pages) -> dict[int, list[Entry]]:
    """By `Cell.order`."""
    lines: dict[int, list[Entry]] = {}
    for value in pages.values():
        if value.figure and (numbers := pages.format.numbers(value.figure, money=True)):
            line = lines.setdefault(value.cell.order, [])
            line.append(Entry(value, value.figure, numbers[0], line))
    return lines


def aligned(lines: Iterable[Sequence[Entry]]) -> list[list[Entry]]:
    """Puts each figure in the latest column that stands over it. Rates and figures in sentences are in none."""
    columns: list[list[Entry]] = []
    recent: list[Entry] = []
    for entry in (
        one for line in lines for one in line[::-1] if not (one.figure.percent or one.value.cell.is_prose)
    ):
        over = (
            one
            for one in recent
            if one.line is not entry.line and overlap(one.value.box, entry.value.box) > 0
        )
        last = next(over, None)
        entry.column = last.column if last else len(columns)
        columns += [] if last else [[]]
        columns[entry.column].append(entry)
        recent = [entry, *(one for one in recent[:_MOST_COLUMNS] if one is not last)]
    return columns
