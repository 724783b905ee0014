"""A record's checks in plain words: its schema's rules, and check digits."""

import datetime
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal

from docjury.schemas import outcomes as typed
from docjury.schemas.model import FIGURES, Key, Schema
from docjury.schemas.record_values import RecordValues, Value
from docjury.schemas.rules import formula_of, keys_named
from docjury.schemas.sentences import comparison
from docjury.values.check_digits import check_iban, check_tax_id
from docjury.verify.answers.types import Check

_MOST_FAILED_ROWS = 20
DIGITS = "check digits of "
_CHECKS = {"iban": check_iban, "tax_id": check_tax_id}


Values = Mapping[str, str | None]
"""The fields or the cells that are printed, by name. None is for one whose print has no value."""


@dataclass(frozen=True)
class Outcome:
    """How a rule came out. A place is `total` or `line_items.3.amount`, with rows from 0."""

    rule: str
    holds: bool
    detail: str
    places: tuple[str, ...]
    result: tuple[str, ...]
    factors: tuple[str, ...]
    is_equation: bool
    row: int | None = None


def _typed(text: str | None, kind: str) -> Value:
    if text is None:
        return ""
    if kind == "date":
        return datetime.date.fromisoformat(text)
    return Decimal(text) if kind in FIGURES else text != "false" if kind == "yesno" else text


def _places(keys: Sequence[Key]) -> tuple[str, ...]:
    return tuple(f"{key.table}.{key.row}.{key.name}" if key.table else key.name for key in keys)


def outcomes(
    rule: str, schema: Schema, fields: Values, tables: Mapping[str, Sequence[Values]]
) -> list[Outcome]:
    cells = {
        key._replace(row=at): _typed(row[key.name], schema.field_of(key).type)
        for key in keys_named(rule, schema)
        for at, row in enumerate(tables.get(key.table, ()) if key.table else [fields])
        if key.name in row
    }
    counts = {name: len(rows) for name, rows in tables.items() if not schema.tables[name].parent}
    return [
        Outcome(
            one.rule,
            one.holds,
            comparison(one, schema),
            _places(one.places),
            _places(one.result),
            _places(one.factors),
            one.is_equation,
            one.row,
        )
        for one in typed.outcomes(rule, schema, RecordValues(cells, counts))
    ]


def check_digits(schema: Schema, fields: Values) -> Iterator[Outcome]:
    """A number whose rule is not known gets no check."""
    for name, value in fields.items():
        check = _CHECKS.get(schema.fields[name].type)
        if not value or not check or (validity := check(value)) == "unknown":
            continue
        holds = validity == "valid"
        detail = f"{value} has {'the right' if holds else 'wrong'} check digits"
        yield Outcome(f"{DIGITS}{name}", holds, detail, (name,), (name,), (), is_equation=False)


def described(outcome: Outcome) -> str:
    return outcome.detail if outcome.row is None else f"Row {outcome.row + 1}: {outcome.detail}"


def as_checks(rule: str, outcomes: Sequence[Outcome]) -> list[Check]:
    """One check for a rule, but one for each row in which it fails."""
    if not outcomes:
        first = formula_of(rule)
        return [Check(rule=first, outcome="skipped", detail="It cannot be worked out from what is printed.")]
    if failed := [outcome for outcome in outcomes if not outcome.holds]:
        checks = [
            Check(rule=one.rule, outcome="failed", detail=described(one))
            for one in failed[:_MOST_FAILED_ROWS]
        ]
        if more := len(failed) - len(checks):
            checks[-1]["detail"] += f". It fails in {more} more row(s)"
        return checks
    detail = described(outcomes[0]) if len(outcomes) == 1 else f"It holds in {len(outcomes)} rows"
    return [Check(rule=outcomes[0].rule, outcome="passed", detail=detail)]
