"""Holding a record's values against a schema's rules."""

import datetime
import operator
from collections.abc import Callable
from dataclasses import dataclass, replace
from decimal import Decimal, localcontext
from functools import cached_property

from docjury.schemas.arithmetic import EXACT, without_noise
from docjury.schemas.formulas import in_names
from docjury.schemas.model import Key, Schema
from docjury.schemas.record_values import RecordValues
from docjury.schemas.rule_syntax import IN_ORDER, Named, Test, Way
from docjury.schemas.rules import rule_of
from docjury.schemas.working import Absent, Precision, Worked, Worker, combined

_ABOUT = 4
"""How many units of the last printed place `~` allows. `=` allows one, for rounding."""
_ORDERS: dict[str, Callable[[Decimal, int], bool]] = {
    **{"=": operator.eq, "!=": operator.ne, "<": operator.lt},
    **{"<=": operator.le, ">": operator.gt, ">=": operator.ge},
}


def _keys(*sides: Worked) -> tuple[Key, ...]:
    return tuple(dict.fromkeys(key for side in sides for part in side.walk() for key in part.keys))


@dataclass(frozen=True)
class Outcome:
    """How a rule came out, for the document or for one row. `sentences` has the words for it."""

    holds: bool
    way: Way
    sides: tuple[Worked, Worked]
    table: str | None = None
    row: int | None = None
    newest_first: bool = False

    @property
    def rule(self) -> str:
        """The short formula of the way that applied, without the optional terms that are not printed."""
        return f" {self.way.test.operator} ".join(map(in_names, self.sides))

    @property
    def is_equation(self) -> bool:
        return self.way.test.operator in ("=", "~")

    @property
    def left(self) -> Decimal | datetime.date:
        return self.sides[0].typed

    @property
    def right(self) -> Decimal | datetime.date:
        return self.sides[1].typed

    @cached_property
    def places(self) -> tuple[Key, ...]:
        """The values that it was worked out from. Those of its conditions are not among them."""
        return _keys(*self.sides)

    @cached_property
    def result(self) -> tuple[Key, ...]:
        """The places that stand only on its right side."""
        return self.places[len(_keys(self.sides[0])) :]

    @cached_property
    def factors(self) -> tuple[Key, ...]:
        """The places that it multiplies, which it cannot tell apart."""
        return _keys(*(part for side in self.sides for part in side.walk() if part.is_factor))


def _last_place(precision: Precision) -> Decimal:
    """The unit that the document rounds to. Dates and counts are exact."""
    unit = precision.of_rounded if precision.of_rounded.is_finite() else precision.of_money
    # An amount such as `200` is seldom rounded, but `10,091` in a currency without cents may be.
    return Decimal() if unit.is_infinite() or (unit == 1 and precision.largest < 1000) else unit


def _compared(worker: Worker, test: Test, *, is_claim: bool) -> tuple[bool, tuple[Worked, Worked]]:
    assert test.right is not None
    # The right side is the likelier to be absent, and the left to be long.
    right = worker.work_out(test.right)
    left = worker.work_out(test.left)
    gap = without_noise(left.value - right.value)
    if test.operator != "~" and not (test.operator == "=" and is_claim):
        return _ORDERS[test.operator](gap, 0), (left, right)
    if not gap:
        return True, (left, right)
    parts = [part for side in (left, right) for part in side.walk() if not part.parts]
    factors = {part.keys: part.precision for part in parts if part.is_factor}
    precision = combined([factors.get(part.keys[:2], part.precision) for part in parts])
    room = _last_place(precision) * (_ABOUT if test.operator == "~" else 1)
    if abs(gap) > room and is_claim and precision.of_any < 1 and factors:
        wide = replace(worker, stretched=True)
        room += abs(wide.work_out(test.left).value - wide.work_out(test.right).value - gap)
    return without_noise(abs(gap) - room) <= 0, (left, right)


def _meets(worker: Worker, condition: Test) -> bool:
    match condition:
        case Test(Named() as named, sign, str(text)):
            return (worker.values[worker.key(named)] == text) == (sign == "=")
        case Test(Named() as named, sign, None):
            value = worker.values[worker.key(named)]
            return (value is not None and value is not False) == (sign == "present")
        case Test(term, sign, None):
            return (worker.if_printed(term) is not None) == (sign == "present")
    return _compared(worker, condition, is_claim=False)[0]


def _outcome(worker: Worker) -> Outcome | None:
    """Of the first way that holds, or else of the first that applies."""
    failed, table = None, worker.rule.table
    with localcontext(EXACT):
        for way in worker.rule.ways:
            try:
                if not all(_meets(worker, condition) for condition in way.conditions):
                    continue
                holds, sides = _compared(worker, way.test, is_claim=True)
            except (Absent, ArithmeticError):
                continue
            tried = Outcome(holds, way, sides, table, worker.row if table else None, worker.newest_first)
            if holds:
                return tried
            failed = failed or tried
    return failed


def outcome_of(
    rule: str, schema: Schema, values: RecordValues, row: int | None = None, *, newest_first: bool = False
) -> Outcome | None:
    """For the document, or for one row of the rule's table. With `values.trying`, it tests a guess cheaply."""
    return _outcome(Worker(rule_of(rule, schema), schema, values, row or 0, newest_first))


def outcomes(rule: str, schema: Schema, values: RecordValues) -> list[Outcome]:
    """One for the document, or one for each row to which the rule applies. None where its values are absent."""
    found = rule_of(rule, schema)
    rows = range(values.rows.get(found.table, 0) if found.table else 1)

    def by_row(*, newest_first: bool) -> list[Outcome]:
        first, step = Worker(found, schema, values, newest_first=newest_first), -1 if newest_first else 1
        return [one for row in rows[::step] if (one := _outcome(replace(first, row=row)))][::step]

    def failures(some: list[Outcome]) -> int:
        return sum(not one.holds for one in some)

    forwards = by_row(newest_first=False)
    if failures(forwards) and any(f"{name}(" in rule for name in IN_ORDER):
        # Many statements put the newest row first.
        return min(forwards, by_row(newest_first=True), key=failures)
    return forwards
