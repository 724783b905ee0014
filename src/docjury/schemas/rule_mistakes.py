"""Rules that could never be worked out, whatever a document prints."""

import zlib
from decimal import Decimal, localcontext
from typing import Literal

from docjury.schemas.arithmetic import EXACT, OPERATIONS, without_noise
from docjury.schemas.model import FIGURES, Field, Schema
from docjury.schemas.rule_syntax import IN_ORDER, OVER_ROWS, Call, Named, Term, Test, Way
from docjury.schemas.rules import Rule, names_in, rule_of

_Kind = Literal["number", "date"]
_WITH_DATES: dict[tuple[str, ...], _Kind] = {
    ("+", "date", "number"): "date",
    ("+", "number", "date"): "date",
    ("-", "date", "number"): "date",
    ("-", "date", "date"): "number",
    ("min", "date", "date"): "date",
    ("max", "date", "date"): "date",
    ("previous", "date"): "date",
    ("optional", "date"): "date",
    ("carried", "date", "number", "date"): "date",
}


def _is_constant(term: Term) -> bool:
    return not any(names_in(term))


def _at_random(term: Term) -> Decimal:
    """With an arbitrary figure for all that a document decides. Only what is always 0 comes out as 0."""
    if isinstance(term, Decimal):
        return term
    if isinstance(term, Call) and term.name in OPERATIONS:
        parts = list(map(_at_random, term.parts))
        # A function may go either way with other figures, so `abs(a) - a` is not always 0.
        if term.name not in ("abs", "min", "max", "round") or _is_constant(term) or not any(parts):
            return OPERATIONS[term.name](*parts)
    return Decimal(zlib.crc32(repr(term).encode()) + 1)


class _Checker:
    def __init__(self, rule: Rule, schema: Schema) -> None:
        self.rule, self.schema = rule, schema

    def _field(self, named: Named) -> Field:
        return self.schema.field_of(self.rule.keys[named.name])

    def _check_call(self, call: Call) -> None:
        columns = call.parts[:2] if call.name in (*OVER_ROWS, *IN_ORDER) else ()
        tables = {self.rule.keys[one.name].table if isinstance(one, Named) else None for one in columns}
        if None in tables:
            raise ValueError(f"{call.name}() takes a table's column, as in {call.name}(line_items.amount)")
        if call.name in IN_ORDER and tables != {self.rule.table}:
            raise ValueError(
                f"{call.name}() takes columns of {self.rule.table}, in whose rows the rule holds"
            )
        if call.name == "/" and not without_noise(_at_random(call.parts[1])):
            raise ValueError("it divides by zero")
        if call.name == "round" and all(map(_is_constant, call.parts[1:])):
            try:
                OPERATIONS["round"](Decimal(), *map(_at_random, call.parts[1:]))
            except ArithmeticError:
                raise ValueError("round() takes a whole number of places, up to 50") from None

    def _kind(self, term: Term) -> _Kind:
        match term:
            case str():
                raise ValueError(f"{term!r} is text, which only a condition can compare with a field")
            case Named():
                if (kind := self._field(term).type) not in (*FIGURES, "date"):
                    raise ValueError(f"{term.written} has the type {kind}, and is no figure or date")
                return "date" if kind == "date" else "number"
            case Call(name, parts):
                kinds = [] if name == "count" else list(map(self._kind, parts))
                self._check_call(term)
                if "date" not in kinds:
                    return "number"
                if (name, *kinds) not in _WITH_DATES:
                    raise ValueError(
                        f"{name} cannot work on a {' and a '.join(kinds)}. "
                        "Add days to a date, or take days or another date from it"
                    )
                return _WITH_DATES[name, *kinds]
        return "number"

    def _check_text(self, named: Named, operator: str, text: str) -> None:
        field = self._field(named)
        if operator not in ("=", "!=") or field.type in (*FIGURES, "date", "yesno"):
            raise ValueError(f"{text!r} is text. Compare it with a field of text, by = or !=")
        if field.choices and text not in field.choices:
            raise ValueError(f"{named.written} is never {text!r}, but: {', '.join(map(str, field.choices))}")

    def _check_test(self, test: Test, *, is_condition: bool) -> None:
        match test:
            case Test(Named(), _, None):
                pass
            case Test(Named() as named, operator, str(text)) if is_condition:
                self._check_text(named, operator, text)
            case _ if len(set(map(self._kind, test.sides))) > 1:
                raise ValueError("it compares a date with a number")

    def check(self, way: Way) -> None:
        self._check_test(way.test, is_condition=False)
        if all(map(_is_constant, way.test.sides)):
            raise ValueError(f"{way.formula!r} names no field")
        needed = [*way.test.sides, *(one.left for one in way.conditions if one.operator != "absent")]
        for condition in way.conditions:
            self._check_test(condition, is_condition=True)
            if condition.operator == "absent" and any(_needs(term, condition.left) for term in needed):
                raise ValueError(f"{way.formula!r} needs a value that its condition says is not printed")


def _needs(term: Term, other: Term) -> bool:
    parts = term.parts if isinstance(term, Call) and term.name in OPERATIONS else ()
    return term == other or any(_needs(part, other) for part in parts)


def check_rule(text: str, schema: Schema) -> None:
    """Raises `ValueError` with what is wrong."""
    rule = rule_of(text, schema)
    with localcontext(EXACT):
        try:
            for way in rule.ways:
                _Checker(rule, schema).check(way)
        except ArithmeticError:
            raise ValueError("its figures are too large to work out") from None
