"""A record's checks in plain words: its schema's rules, and check digits."""

from collections.abc import Iterator, Sequence

from docjury.schemas.model import Schema
from docjury.schemas.outcomes import Outcome, Values
from docjury.values.check_digits import check_iban, check_tax_id
from docjury.verify.answers.types import Check

_MOST_FAILED_ROWS = 20
DIGITS = "check digits of "
_CHECKS = {"iban": check_iban, "tax_id": check_tax_id}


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
        first = " ".join(rule.split()).split(" or ")[0].partition(" if ")[0].replace("?", "")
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
