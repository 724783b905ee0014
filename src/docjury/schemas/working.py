"""Working a rule's terms out from a record's values, for the document or for one row."""

import datetime
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import NamedTuple

from docjury.schemas.arithmetic import OPERATIONS
from docjury.schemas.model import Key, Schema
from docjury.schemas.record_values import RecordValues
from docjury.schemas.rule_syntax import Call, Named, Term
from docjury.schemas.rules import Rule

_MOST_DIGITS = 60
_NO_UNIT = Decimal("Infinity")


class Absent(Exception):
    """A value that a term needs is not printed."""


class Precision(NamedTuple):
    """The last printed places of some figures."""

    of_any: Decimal = _NO_UNIT
    of_money: Decimal = _NO_UNIT
    of_rounded: Decimal = _NO_UNIT
    """Of the amounts and fractions that are no factors."""
    largest: Decimal = Decimal()


_OF_NO_FIGURE = Precision()


def combined(some: Sequence[Precision]) -> Precision:
    of_any, of_money, of_rounded, largest = zip(_OF_NO_FIGURE, *some, strict=True)
    return Precision(min(of_any), min(of_money), min(of_rounded), max(largest))


@dataclass(frozen=True, slots=True)
class Worked:
    """A term with its value. A date's value is its day's number. Optional terms that are absent are gone."""

    term: Term
    value: Decimal
    parts: "tuple[Worked, ...]" = ()
    keys: tuple[Key, ...] = ()
    """The printed values that it takes itself, and not through its parts."""
    precision: Precision = _OF_NO_FIGURE
    is_date: bool = False
    is_factor: bool = False
    rows: int = 0
    """How many it adds up."""

    def walk(self) -> "Iterator[Worked]":
        yield self
        for part in self.parts:
            yield from part.walk()

    @property
    def typed(self) -> Decimal | datetime.date:
        is_a_day = self.is_date and 1 <= self.value <= datetime.date.max.toordinal()
        return datetime.date.fromordinal(int(self.value)) if is_a_day else self.value


def unit_of(value: Decimal) -> Decimal:
    return Decimal(1).scaleb(min(0, int(value.as_tuple().exponent)))


def _rounding(price: Decimal) -> Decimal:
    """The most that rounding can have taken from a price. Zeros after its cents may be padding."""
    return min(max(unit_of(price), Decimal("0.01")), unit_of(price.normalize())) / 2


@dataclass(frozen=True)
class Worker:
    """Raises `Absent`, or `ArithmeticError` for a division by zero and for print that is no figure."""

    rule: Rule
    schema: Schema
    values: RecordValues
    row: int = 0
    newest_first: bool = False
    stretched: bool = False
    """Whether a price is taken at the most that it can have been before it was rounded."""
    runs: dict[tuple[Call, int | None, int], tuple[int, Worked]] = field(default_factory=dict)
    """How far each run of amounts without a printed balance has been added up, for the next row to go on."""

    def _row_of(self, table: str | None) -> int:
        if table == self.rule.table:
            return self.row
        return self.values.row_above(self.schema.lineage(self.rule.table), self.row, table)

    def key(self, named: Named) -> Key:
        key = self.rule.keys[named.name]
        return Key(key.name, key.table, self._row_of(key.table)) if key.table else key

    def _take(self, term: Term, key: Key, *, factor: bool = False) -> Worked:
        value, kind = self.values[key], self.schema.field_of(key).type
        if value is None:
            raise Absent
        if isinstance(value, datetime.date):
            day = Decimal(value.toordinal())
            return Worked(term, day, keys=(key,), precision=Precision(Decimal(1), largest=day), is_date=True)
        if not isinstance(value, Decimal) or not value.is_finite() or abs(value.adjusted()) > _MOST_DIGITS:
            raise ArithmeticError(key)
        unit, is_money = unit_of(value), kind == "money"
        is_rounded = not factor and (is_money or unit < 1)
        precision = Precision(
            unit, unit if is_money else _NO_UNIT, unit if is_rounded else _NO_UNIT, abs(value)
        )
        if self.stretched and factor and is_money:
            value += _rounding(value).copy_sign(value)
        return Worked(term, value, keys=(key,), precision=precision, is_factor=factor)

    def _rows(self, named: Term) -> tuple[Key, str | None, list[int]]:
        """A column, the innermost table around both it and this row, and its printed rows there."""
        assert isinstance(named, Named)
        column = self.rule.keys[named.name]
        lineage, own = self.schema.lineage(column.table), self.schema.lineage(self.rule.table)
        under = next((table for table in reversed(lineage[:-1]) if table in own), None)
        groups = self.values.printed_rows(column, lineage, under)
        return column, under, groups.get(self._row_of(under) if under else 0, [])

    def _added(self, term: Term, column: Key, rows: Sequence[int]) -> Worked:
        cells = [self._take(term, Key(column.name, column.table, row)) for row in rows]
        return Worked(
            term,
            sum((cell.value for cell in cells), Decimal()),
            keys=tuple(cell.keys[0] for cell in cells),
            precision=combined([cell.precision for cell in cells]),
            rows=len(cells),
        )

    def _sum(self, call: Call) -> Worked:
        column, under, rows = self._rows(call.parts[0])
        if not rows:
            raise Absent

        def added() -> Worked | None:
            try:
                return self._added(call, column, rows)
            except ArithmeticError:
                return None

        if (total := self.values.kept(column, (call, under, rows[0]), added)) is None:
            raise ArithmeticError(column)
        # The cells of a sum that many rows share are no one row's own.
        return total if under == self.rule.table else replace(total, keys=())

    def _earlier(self, named: Term) -> Key | None:
        column, _, rows = self._rows(named)
        at = bisect_right(rows, self.row) if self.newest_first else bisect_left(rows, self.row) - 1
        return Key(column.name, column.table, rows[at]) if 0 <= at < len(rows) else None

    def _carried(self, call: Call) -> Worked:
        """The last balance that is printed, and the amounts since."""
        balance, amount, start = call.parts
        last = self._earlier(balance)
        before = self.work_out(start) if last is None else self._take(Call("previous", (balance,)), last)
        column, under, rows = self._rows(amount)
        run = call, last and last.row, self._row_of(under)
        since, so_far = self.runs.get(run, (last and last.row, Worked(amount, Decimal())))
        if self.newest_first:
            new = rows[bisect_left(rows, self.row) : None if since is None else bisect_left(rows, since)][
                ::-1
            ]
        else:
            new = rows[0 if since is None else bisect_right(rows, since) : bisect_right(rows, self.row)]
        if since != self.row:
            more = self._added(amount, column, new)
            so_far = replace(
                more,
                value=so_far.value + more.value,
                precision=combined([so_far.precision, more.precision]),
                rows=so_far.rows + more.rows,
            )
            self.runs[run] = self.row, so_far
        return Worked(call, before.value + so_far.value, (before, so_far), is_date=before.is_date)

    def if_printed(self, term: Term, *, factor: bool = False) -> Worked | None:
        try:
            return self.work_out(term, factor=factor)
        except Absent:
            return None

    def work_out(self, term: Term, *, factor: bool = False) -> Worked:
        match term:
            case Named():
                return self._take(term, self.key(term), factor=factor)
            case Call("+" | "-", (left, Call("optional", (right,)))):
                first, second = self.work_out(left, factor=factor), self.if_printed(right, factor=factor)
                return first if second is None else _applied(term, (first, second))
            case Call("optional", (inner,)):
                return self.if_printed(inner, factor=factor) or Worked(Decimal(), Decimal())
            case Call("carried"):
                return self._carried(term)
            case Call("sum"):
                return self._sum(term)
            case Call("count", (column,)):
                return Worked(term, Decimal(len(self._rows(column)[2])))
            case Call("previous", (column,)):
                if (earlier := self._earlier(column)) is None:
                    raise Absent
                return self._take(term, earlier)
            case Call(name, parts):
                factor = factor or name == "*"
                return _applied(term, tuple(self.work_out(part, factor=factor) for part in parts))
        return Worked(term, Decimal(term))


def _applied(call: Call, parts: tuple[Worked, ...]) -> Worked:
    dates = sum(part.is_date for part in parts)
    value = OPERATIONS[call.name](*(part.value for part in parts))
    return Worked(call, value, parts, is_date=dates == 1 if call.name == "-" else dates > 0)
