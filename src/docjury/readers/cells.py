"""Which column each figure of a row is in. Arithmetic tells first, and the headings where it is silent."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from docjury.layout.page import Cell, Span, Value
from docjury.readers.columns import Entry, aligned, factors
from docjury.readers.fields import value_in
from docjury.readers.tables import Block, Tables
from docjury.schemas.model import FIGURES, visible
from docjury.verify.labelled import could_be
from docjury.verify.text_index import Spans
from docjury.verify.vocabulary import Fit

_TIMES = "xX×*"


@dataclass(eq=False)
class Row:
    amount: Entry
    block: Block
    cells: dict[str, Spans] = field(default_factory=dict)

    @property
    def line(self) -> list[Cell]:
        return self.amount.cell.neighbours

    def has(self, span: Span) -> bool:
        return any(span.meets(own) for spans in self.cells.values() for own in spans)


def column_for(tables: Tables, role: str) -> str | None:
    """The schema's name for a usual column, such as `quantity`."""
    others = (name for name in visible(tables.table.columns) if name != tables.table.key)
    return next((name for name in others if tables.fit(name, role) >= Fit.CLOSE), None)


def _is_a_count(entry: Entry) -> bool:
    """Whether it is marked as one: `2 x`, `x2` or `3 kg`."""
    before, after = entry.value.before, entry.value.after.lstrip()
    return not entry.figure.currency and bool(re.match(r"[^\W\d]|[×*@]", after) or before[-1:] in [*_TIMES])


def _count_first(tables: Tables, row: Row, pair: tuple[Entry, Entry]) -> tuple[Entry, Entry]:
    """Of two factors, the quantity and then the price."""

    def likeness(entry: Entry) -> tuple[int, bool, bool, bool]:
        heading = row.block.heading_of(entry.value)
        counted, priced = (column_for(tables, role) for role in ("quantity", "unit price"))
        named = (tables.fit(counted, heading) if counted else 0) - (
            tables.fit(priced, heading) if priced else 0
        )
        return named, not entry.figure.currency, _is_a_count(entry), not entry.is_like_money

    return (pair[1], pair[0]) if likeness(pair[1]) > likeness(pair[0]) else pair


def _factors_nearby(tables: Tables, row: Row, rows: set[int]) -> Iterator[tuple[Entry, Entry]]:
    """A till prints `2 x 1.50` on a line of its own."""
    for order in (row.amount.cell.order + 1, row.amount.cell.order - 1):
        if order not in rows and len(line := tables.lines.get(order, [])) == 2:
            yield from factors(row.amount, line)


def _products(tables: Tables, rows: Sequence[Row]) -> Iterator[tuple[Row, Entry | None, Entry | None]]:
    """Each row's quantity and price. A row whose own product fails has them in the columns of the others."""
    aligned(row.amount.line for row in rows)
    pairs = {row: [_count_first(tables, row, pair) for pair in tables.factors(row.amount)] for row in rows}
    votes = Counter((count.column, price.column) for own in pairs.values() for count, price in own)
    name, orders = column_for(tables, "quantity"), {row.amount.cell.order for row in rows}

    def rank(row: Row, pair: tuple[Entry, Entry]) -> tuple[int, int, float]:
        fit = tables.fit(name, row.block.heading_of(pair[0].value)) if name else 0
        return votes[pair[0].column, pair[1].column], fit, pair[0].value.box[0] + pair[1].value.box[0]

    chosen = {row: max(own, key=lambda pair: rank(row, pair)) for row, own in pairs.items() if own}
    usual = Counter((count.column, price.column) for count, price in chosen.values()).most_common(1)
    for row in rows:
        nearby = (_count_first(tables, row, pair) for pair in _factors_nearby(tables, row, orders))
        if pair := chosen.get(row) or next(nearby, None):
            yield row, *pair
        elif usual:
            by_column = {one.column: one for one in row.amount.line if one is not row.amount}
            yield row, by_column.get(usual[0][0][0]), by_column.get(usual[0][0][1])


def _lone_count(row: Row) -> Value | None:
    """A small whole number that opens the line or stands by itself, on a receipt without prices or headings."""
    counts = (one for one in row.amount.line if one is not row.amount and not one.is_like_money)
    for one in counts:
        is_first = not one.value.start and not one.cell.column
        if 0 < one.number < 100 and not one.figure.percent and (is_first or not one.cell.has_words):
            return one.value
    return None


def _by_heading(tables: Tables, row: Row, name: str) -> Span | None:
    column = tables.table.columns[name]
    is_a_value = column.type in (*FIGURES, "date")
    spans: list[Span] = [one for cell in row.line for one in (cell.values if is_a_value else [cell.whole])]
    fits = {
        span: tables.fit(name, row.block.heading_of(span))
        for span in spans
        if could_be(column, span) and not row.has(span)
    }
    best = max(reversed(fits) if column.type in FIGURES else fits, key=fits.__getitem__, default=None)
    return value_in(column, best) if best and fits[best] >= Fit.CLOSE else None


def _fill_dates(rows: Sequence[Row], name: str) -> None:
    """A ledger may print a day's date on its first row only."""
    last: Spans = ()
    for row in rows:
        own = [value for cell in row.line for value in cell.values if not value.figure]
        if last := row.cells.get(name) or tuple(own[:1]) or last:
            row.cells[name] = last


def rows_of(tables: Tables, described: str | None) -> list[Row]:
    """The rows with all their cells but the `described` column's."""
    key, columns = tables.table.key, visible(tables.table.columns)
    rows = [Row(one, block, {key: (one.value,)}) for block in tables.blocks() for one in block.amounts]
    counted, priced, balance = (column_for(tables, role) for role in ("quantity", "unit price", "balance"))
    balances = {one.cell.order: one.value for one in tables.balances}
    for row in rows:
        if balance and row.amount.cell.order in balances:
            row.cells[balance] = (balances[row.amount.cell.order],)
    for row, *pair in _products(tables, rows):
        row.cells |= {
            name: (one.value,) for name, one in zip((counted, priced), pair, strict=True) if name and one
        }
    for row in rows:
        for name in (name for name in columns if name not in row.cells and name != described):
            if (row.block.heading and (span := _by_heading(tables, row, name))) or (
                name == counted and not row.block.heading and (span := _lone_count(row)) and not row.has(span)
            ):
                row.cells[name] = (span,)
    for name in [name for name, one in columns.items() if one.type == "date" and tables.is_a_ledger][:1]:
        _fill_dates(rows, name)
    return rows
