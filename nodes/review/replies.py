"""What a person resumes with, as the values of `docjury.correct`."""

import datetime
import re
from collections.abc import Mapping
from decimal import Decimal
from typing import Any, NamedTuple

from docjury.errors import ReviewError
from docjury.nodes.review.requests import doubtful_cells
from docjury.records.record import Record
from docjury.result import Result
from docjury.schemas.model import Schema

_CONFIRM = ...
_EMPTY = (
    "The reply is empty. Resume with the right value, true to accept what was read, "
    "or false to leave it in doubt."
)
_VERDICT = re.compile(
    r"\s*(y|yes|n|no|ok|okay|true|false|skip|(accept|approv|confirm|reject)(e|ed)?)\W*", re.I
)


class Reply(NamedTuple):
    value: Any
    by: str | None = None
    note: str | None = None


def _is_a_verdict(resumed: object, shown: object) -> bool:
    """A word such as `yes` is a verdict on what was shown, unless that was such a word itself."""
    answers = shown.values() if isinstance(shown, Mapping) else [shown]
    is_one = isinstance(resumed, str) and _VERDICT.fullmatch(resumed)
    return bool(is_one) and not any(_VERDICT.fullmatch(str(answer)) for answer in answers)


def opened(resumed: object, record: Record | None, shown: object) -> Reply:
    """A value may come with who decides and why: `{"value": ..., "by": ..., "note": ...}`."""
    if isinstance(resumed, str) and not resumed.strip():
        raise ReviewError(_EMPTY)
    if _is_a_verdict(resumed, shown):
        raise ReviewError(
            f"{resumed!r} would become the value. Resume with the boolean true to accept what was read, or false "
            'to leave it in doubt. If the word is the value, give it as {"value": ...}.'
        )
    if not (isinstance(resumed, Mapping) and "value" in resumed and resumed.keys() <= set(Reply._fields)):
        return Reply(resumed)
    if record and "value" in record.fields and not isinstance(resumed["value"], Mapping):
        return Reply(resumed)
    reply = Reply(**resumed)
    if not all(isinstance(text, str | None) for text in (reply.by, reply.note)):
        raise ReviewError("`by` and `note` must be text.")
    return reply


def _decided(given: object, shown: str | None) -> object:
    if given is True or (given is not None and given == shown):
        return _CONFIRM
    is_a_number = (
        isinstance(given, int | float | Decimal) and given is not False and Decimal(given).is_finite()
    )
    if not (is_a_number or isinstance(given, str | datetime.date | None)):
        raise ReviewError(f"{str(given)[:60]} is no value. Give text, a number or a date.")
    return given


def for_an_answer(value: object, result: Result) -> dict[str, object]:
    return {"answer": _decided(value, result.answer)}


def _is_yes_or_no(schema: Schema | None, place: str) -> bool:
    if not schema:
        return False
    field = schema.fields.get(place)
    if (cell := re.fullmatch(r"(.+?)\.\d+\.(.+)", place)) and cell[1] in schema.tables:
        field = schema.tables[cell[1]].columns.get(cell[2])
    return bool(field and field.type == "yesno")


def for_a_record(value: object, record: Record, schema: Schema | None) -> dict[str, object]:
    doubts = doubtful_cells(record)
    if value is True:
        checks = ["accept_check"] if any(check.is_open for check in record.checks) else []
        return dict.fromkeys([*doubts, *checks], _CONFIRM)
    if not isinstance(value, Mapping):
        if len(doubts) != 1:
            raise ReviewError("Name the field that the value is for.")
        value = dict.fromkeys(doubts, value)
    if not value:
        raise ReviewError(_EMPTY)
    shown = {place: cell.answer for place, cell in record.cells()}
    return {
        str(place): ("yes" if given else "no")
        if isinstance(given, bool) and _is_yes_or_no(schema, str(place))
        else _decided(given, shown.get(place))
        for place, given in value.items()
    }
