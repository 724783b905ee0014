"""How a rule came out, in words for people."""

import re
from decimal import Decimal

from docjury.schemas.arithmetic import EXACT
from docjury.schemas.formulas import SIGNS, needs_brackets, operation_of
from docjury.schemas.model import Schema
from docjury.schemas.outcomes import Outcome
from docjury.schemas.rule_syntax import Call, Named, Term
from docjury.schemas.working import Worked, unit_of

_SIGN_WORDS = {"+": "plus", "-": "less", "*": "times", "/": "divided by"}
_ORDER_WORDS = {"<": "below", "<=": "at most", ">": "above", ">=": "at least", "!=": "other than"}
_DATE_WORDS = _ORDER_WORDS | {"<": "before", "<=": "on or before", ">": "after", ">=": "on or after"}


def spoken(name: str) -> str:
    """`totals.amountDue` as `totals amount due`. A name with spaces is words already."""
    if " " in name:
        return name
    words = re.split(r"[._]+|(?<=[a-z])(?=[A-Z])", name)
    return " ".join(word.lower() if word.istitle() else word for word in words if word) or name


def _in_a_row(outcome: Outcome, schema: Schema, text: str) -> str:
    if outcome.table and outcome.row is not None:
        text = f"in row {outcome.row + 1} of the {spoken(outcome.table)}, {text}"
    text = re.sub(r",(?=[,)]|$)", "", text)
    text = re.sub(r"^\(*.", lambda start: start[0].upper(), text)
    return f"{text}{_why(outcome, schema).rstrip('.')}."


def _why(outcome: Outcome, schema: Schema) -> str:
    """The description of a yes-or-no field under which a failed rule applies."""
    named = (one.left for one in outcome.way.conditions if one.operator == "present" and not outcome.holds)
    fields = (schema.fields.get(one.name) for one in named if isinstance(one, Named))
    return "".join(
        f". {one.description}" for one in fields if one and one.type == "yesno" and one.description
    )


def _figure(worked: Worked, beside: Worked | None = None) -> str:
    """A result has the places of the figure beside it, and more only where they are not zeros."""
    value = worked.typed
    if not isinstance(value, Decimal):
        return value.isoformat()
    if beside and worked.parts and value.adjusted() < 60:
        unit = unit_of(beside.value)
        if beside.parts:
            unit = max(unit, Decimal("0.01"))
        elif unit == Decimal("0.1") and unit_of(value) < unit:  # A reader's 1254.5 beside printed cents.
            unit = Decimal("0.01")
        short, long = (EXACT.quantize(value, max(one, Decimal("1e-12"))) for one in (unit, unit / 100))
        exact = EXACT.normalize(value)
        value = short if short == value else exact if unit_of(exact) >= Decimal("1e-6") else long
    elif (
        beside
        and isinstance(beside.value, Decimal)
        and unit_of(beside.value) < unit_of(value) == Decimal("0.1")
    ):
        value = EXACT.quantize(value, Decimal("0.01"))
    return f"{value:,f}"


class _Teller:
    def __init__(self, outcome: Outcome, schema: Schema) -> None:
        self.outcome, self.schema = outcome, schema

    def _column(self, term: Term) -> tuple[str, str]:
        """Its own name and its table's, as words."""
        assert isinstance(term, Named)
        tables = () if term.name in self.schema.fields else self.schema.tables
        table = max((one for one in tables if f"{term.name}.".startswith(f"{one}.")), key=len, default="")
        return spoken(term.name[len(table) :].removeprefix(".") if table else term.name) or "value", spoken(
            table
        )

    def _noun(self, worked: Worked) -> str | None:
        """What a printed figure, or a column's sum, is called."""
        match worked.term:
            case Named() if worked.rows > 1:
                return f"the {self._column(worked.term)[0]} of {worked.rows} rows"
            case Named():
                name = self._column(worked.term)[0]
                return f"the amount {name}" if re.fullmatch(r"paid|\w{2,}[^e ]ed", name) else f"the {name}"
            case Call("previous", (column,)):
                return f"the previous {self._column(column)[0]}"
            case Call("sum", (column,)):
                name, table = self._column(column)
                return f"the sum of the {name} column in the {table}"
            case Call("count", (column,)):
                return f"the number of {self._column(column)[1]}"
        return None

    def phrase(self, worked: Worked) -> str:
        """It ends in a comma where a figure is set off."""
        name = operation_of(worked)
        if not worked.parts:
            return f"{noun}, {_figure(worked)}," if (noun := self._noun(worked)) else _figure(worked)
        parts = [
            f"({self.phrase(part)})" if needs_brackets(worked, at) else self.phrase(part)
            for at, part in enumerate(worked.parts)
        ]
        if name in SIGNS or name == "carried":
            return f" {_SIGN_WORDS.get(name, 'plus')} ".join(parts)
        if name in ("min", "max"):
            which = ("earlier", "later") if worked.is_date else ("smaller", "larger")
            return f"the {which[name == 'max']} of {parts[0]} and {parts[1]}"
        inner = worked.parts[0]
        if name == "abs" and (noun := self._noun(inner)):
            return f"{noun}, {_figure(worked)},"
        first = f"({parts[0]})" if operation_of(inner) in SIGNS and name != "negative" else parts[0]
        if name == "abs":
            return first if inner.value >= 0 else f"{first} without its sign"
        return f"minus {first}" if name == "negative" else f"{first} rounded"

    def _statement(self, worked: Worked, beside: Worked) -> str:
        if worked.parts:
            return f"{self.phrase(worked)} comes to {_figure(worked, beside)}"
        return f"{self._noun(worked) or 'what is printed'} is {_figure(worked, beside)}"

    def equation(self) -> str:
        one, other = self.outcome.sides
        if isinstance(one.term, Decimal) or (other.parts and not one.parts):
            one, other = other, one
        about = "about " if self.outcome.way.test.operator == "~" else ""
        if self.outcome.holds:
            rounding = ", within rounding" if one.value != other.value and not about else ""
            return f"{self.phrase(one)} {'comes to' if one.parts else 'is'} {about}{self.phrase(other)}{rounding}"
        if isinstance(other.term, Decimal):
            return f"{self._statement(one, other)}, but should be {about}{_figure(other)}"
        if not one.parts:
            return f"{self._statement(one, other)}, but {self._statement(other, one)}"
        verb = "leave" if operation_of(one) == "-" else "come to"
        return f"{self.phrase(one)} should {verb} {about}{_figure(one, other)}, but {self._statement(other, one)}"

    def order(self) -> str:
        left, right = self.outcome.sides
        words = (_DATE_WORDS if left.is_date else _ORDER_WORDS)[self.outcome.way.test.operator]
        one, other = (
            self.phrase(side) + (f", which is {_figure(side, beside)}," if side.parts else "")
            for side, beside in ((left, right), (right, left))
        )
        return f"{one} {'is' if self.outcome.holds else 'should be'} {words} {other}"


def sentence(outcome: Outcome, schema: Schema) -> str:
    """Such as `The subtotal, 164.00, plus the tax, 32.80, should come to 196.80, but the total is 198.60.`"""
    teller = _Teller(outcome, schema)
    return _in_a_row(outcome, schema, teller.equation() if outcome.is_equation else teller.order())
