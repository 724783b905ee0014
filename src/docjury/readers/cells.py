"""Which column each figure of a row is in. Arithmetic tells first, and the headings where it is silent."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from docjury.layout.page import Cell, Span
from docjury.readers.columns import Entry, Factors, aligned, factors
from docjury.readers.sheet import Sheet
from docjury.readers.spans import Cells, value_in
from docjury.readers.tables import Amounts
from docjury.schemas.model import FIGURES
from docjury.verify.text_index import Spans
from docjury.verify.vocabulary import Fit

_LARGEST_LONE_COUNT = 99
_LINES_OF_A_DATE = 4


@dataclass(eq=False)
class Row:
    amount: Entry
    cells: Cells

    @property
    def line(self) -> list[Cell]:
        return self.amount.cell.neighbours

    def has(self, span: Span) -> bool:
        return is_among(span, self.cells)


def is_among(span: Span, cells: Cells) -> bool:
    return any(span.meets(own) for spans in cells.values() for own in spans)


def _is_marked_as_a_count(entry: Entry) -> bool:
    """As in `2 x`, `x2` or `3 kg`."""
    return bool(
        re.match(r" ?(?:[^\W\d]|[×*@])", entry.value.after) or re.search("[xX×]$", entry.value.before)
    )


class _Products:
    """Each row's quantity and price."""

    def __init__(self, sheet: Sheet, rows: Sequence[Row]) -> None:
        self._sheet, self._rows = sheet, rows
        self.names = sheet.column_for("quantity"), sheet.column_for("unit price")

    def _named_a_count(self, entry: Entry) -> int:
        heading = self._sheet.heading_of(entry.value)
        return self._sheet.fit(self.names[0], heading) - self._sheet.fit(self.names[1], heading)

    def _count_first(self, pair: Factors, *, is_in_its_line: bool = True) -> Factors:
        def likeness(entry: Entry) -> tuple[bool, int, bool, bool]:
            named = self._named_a_count(entry) if is_in_its_line else 0
            return not entry.figure.currency, named, not entry.is_like_money, _is_marked_as_a_count(entry)

        return (pair[1], pair[0]) if likeness(pair[1]) > likeness(pair[0]) else pair

    def _nearby(self, row: Row, row_lines: Collection[int]) -> Iterator[Factors]:
        """A till prints `2 x 1.50` on a line of its own."""
        for order in (row.amount.cell.order + step for step in (1, -1, 2)):
            if order not in row_lines and len(line := self._sheet.lines.get(order, [])) == 2:
                yield from (self._count_first(one, is_in_its_line=False) for one in factors(row.amount, line))

    def _in_their_lines(self) -> dict[Row, Factors]:
        """Where several pairs give a row's amount, the columns that serve most rows decide."""
        pairs = {row: list(map(self._count_first, self._sheet.factors(row.amount))) for row in self._rows}
        votes = Counter((count.column, price.column) for own in pairs.values() for count, price in own)

        def rank(pair: Factors) -> tuple[int, int, float]:
            count, price = pair
            named = self._named_a_count(count) - self._named_a_count(price)
            return votes[count.column, price.column], named, count.value.box[0] + price.value.box[0]

        return {row: max(own, key=rank) for row, own in pairs.items() if own}

    def __iter__(self) -> Iterator[tuple[Row, Sequence[Entry | None]]]:
        """A row whose own product fails has them in the columns of the others."""
        aligned(row.amount.line for row in self._rows)
        chosen, row_lines = self._in_their_lines(), {row.amount.cell.order for row in self._rows}
        usual = Counter((count.column, price.column) for count, price in chosen.values()).most_common(1)
        for row in self._rows:
            by_column = {one.column: one for one in row.amount.line if one is not row.amount}
            if pair := chosen.get(row) or next(self._nearby(row, row_lines), None):
                yield row, pair
            elif usual:
                yield row, [by_column.get(column) for column in usual[0][0]]


def _lone_count(row: Row) -> Span | None:
    """A small whole number that opens the line or stands by itself, on a receipt without prices or headings."""
    for one in (one for one in row.amount.line if not (one.is_like_money or row.has(one.value))):
        is_apart = not one.cell.has_words or not (one.value.start or one.cell.column)
        if is_apart and 0 < one.number <= _LARGEST_LONE_COUNT and not one.figure.percent:
            return one.value
    return None


def by_headings(sheet: Sheet, line: Sequence[Cell], known: Cells, names: Sequence[str]) -> Cells:
    """The `known` cells of a row, and those of these columns that stand under their headings."""
    cells = dict(known)
    for name in (name for name in names if name not in known):
        column = sheet.columns[name]
        is_a_value = column.type in (*FIGURES, "date")
        spans = (one for cell in line for one in (cell.values if is_a_value else [cell.whole]))
        values = (value_in(column, span) for span in spans if not is_among(span, cells))
        fits = {one: sheet.fit(name, sheet.heading_of(one)) for one in values if one}
        if max(fits.values(), default=Fit.NONE) >= Fit.CLOSE:
            cells[name] = (max(fits, key=fits.__getitem__),)
    return cells


def _opening_date(row: Row, previous: Row | None) -> Spans:
    """The date that opens a line shortly above a row's amount, which may stand in the row's last line."""
    cell = row.amount.cell
    count = min(
        cell.line, _LINES_OF_A_DATE, cell.order - previous.amount.cell.order - 1 if previous else cell.line
    )
    firsts = (line[0] for line in cell.page.lines[cell.line - count : cell.line][::-1])
    dates = (one for first in firsts for one in first.values[:1] if not (one.figure or one.start))
    return tuple(islice((one for one in dates if one.box[2] < row.line[0].box[0]), 1))


def _fill_dates(rows: Sequence[Row], name: str) -> None:
    """A ledger may print a day's date on its first row only."""
    last: Spans = ()
    for previous, row in zip((None, *rows), rows, strict=False):
        own = [value for cell in row.line for value in cell.values if not value.figure]
        if last := row.cells.get(name) or tuple(own[:1]) or _opening_date(row, previous) or last:
            row.cells[name] = last


def rows_of(sheet: Sheet, described: str | None) -> list[Row]:
    """The rows of a table of amounts, with all their cells but the `described` column's."""
    assert sheet.amount
    amounts = Amounts(sheet)
    rows = [Row(one, {sheet.amount: (one.value,)}) for one in amounts]
    products = _Products(sheet, rows)
    for row, pair in products:
        named = zip(products.names, pair, strict=True)
        row.cells = {name: (one.value,) for name, one in named if name and one} | row.cells
    balances, balance = {one.cell.order: one.value for one in amounts.balances}, sheet.column_for("balance")
    others, counted = [name for name in sheet.columns if name != described], products.names[0]
    for row in rows:
        if balance and row.amount.cell.order in balances:
            row.cells.setdefault(balance, (balances[row.amount.cell.order],))
        if sheet.headings[row.amount.cell.order]:
            row.cells = by_headings(sheet, row.line, row.cells, others)
        elif counted and (count := _lone_count(row)):
            row.cells.setdefault(counted, (count,))
    if sheet.is_a_ledger and (date := sheet.column_for("date")):
        _fill_dates(rows, date)
    return rows
