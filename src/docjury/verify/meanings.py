"""What a claimed value means as its field's type, and whether two claims say one thing."""

import datetime
import json
import re
import unicodedata
from decimal import Decimal

from pydantic import JsonValue

from docjury.records.claims import Claim
from docjury.schemas.model import CODES, FIGURES, Field
from docjury.values import typed
from docjury.values.formats import ValueFormat
from docjury.values.grammar import Unparsed
from docjury.values.printed import readable, scan

Meaning = Decimal | datetime.date | bool | str
Meanings = tuple[Meaning, ...]
"""The likeliest first. Several mean that the value is ambiguous, and none that it is not of its field's type."""

_PLAIN_NUMBER = re.compile(r"-?\d{1,40}(?:\.(?:\d{1,2}|\d{4,40}))?|-?(?:0|\d{4,40})\.\d{3}")
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d(?:[T ].*)?")
_TELLING_MARKS = re.compile(r"(?<=\d)[.,](?=\d\d?(?![\d.,]))|^\W*[-−](?=\W?\d)|[<>≤≥]|(?<=[A-Z])[-+]$")


def text_of(given: JsonValue) -> str:
    """A claimed value for people, on one line."""
    if isinstance(given, float) and given.is_integer():
        return str(int(given))
    return " ".join(given.split()) if isinstance(given, str) else json.dumps(given, ensure_ascii=False)


def _numbers(text: str, field: Field, style: ValueFormat) -> Meanings:
    if _PLAIN_NUMBER.fullmatch(text):
        return (Decimal(text),)
    found = scan(text)
    if len(found) != 1 or not found[0].figure:
        return ()
    return style.numbers(found[0].figure, money=field.type == "money")


def _yes_or_no(text: str) -> Meanings:
    try:
        return (bool(typed.parse("yesno", text).value),)
    except Unparsed:
        return (text.lower() in ("true", "1"),) if text.lower() in ("true", "false", "1", "0") else ()


def meanings_of(given: JsonValue, field: Field, style: ValueFormat) -> Meanings:
    is_free = field.stored_as == "any"
    if isinstance(given, dict | list):
        return (json.dumps(given, sort_keys=True, ensure_ascii=False),) if is_free else ()
    if isinstance(given, bool):
        return (given,) if field.type == "yesno" or is_free else ()
    if isinstance(given, int | float) and (field.type in FIGURES or is_free):
        return tuple(filter(Decimal.is_finite, [Decimal(text_of(given))]))
    text = " ".join(map(readable, text_of(given).split()))
    if field.type in FIGURES:
        return _numbers(text, field, style)
    if field.type == "date":
        return style.dates(text[:10] if _ISO_DATE.fullmatch(text) else text)
    if field.type == "yesno":
        return _yes_or_no(text)
    if field.type == "currency" and len(codes := style.currencies(text)) == 1:
        return codes
    return (text_of(given),)


def meanings_claimed(claim: Claim, style: ValueFormat) -> Meanings:
    if (value := claim.citation.value) is not None:
        return (datetime.date.fromisoformat(value) if claim.field.type == "date" else Decimal(value),)
    return () if claim.is_empty else meanings_of(claim.given, claim.field, style)


def telling_marks(text: str) -> list[str]:
    """The punctuation that changes what a text says: a decimal mark, a minus, a bound or a grade's sign."""
    return [mark[-1].replace(",", ".").replace("−", "-") for mark in _TELLING_MARKS.findall(text)]


def comparable(meaning: Meaning) -> object:
    """Equal for two meanings that differ only in case, spacing and mere punctuation."""
    if not isinstance(meaning, str):
        return isinstance(meaning, bool), meaning
    text = unicodedata.normalize("NFKC", meaning)
    letters = "".join(one for one in text.casefold() if unicodedata.category(one)[0] in "LNM")
    return letters or text, tuple(telling_marks(text))


def choice_of(field: Field, text: str) -> JsonValue:
    """The schema's choice that a text spells, in any case. None if it spells none."""
    return next((one for one in field.choices if comparable(text_of(one)) == comparable(text)), None)


def unsigned(meaning: Meaning) -> Meaning:
    return abs(meaning) if isinstance(meaning, Decimal) else meaning


def as_value(meaning: Meaning, field: Field) -> str:
    """A cell's `value`: a decimal, an ISO date, `true` or `false`, or text."""
    if isinstance(meaning, bool):
        return str(meaning).lower()
    if isinstance(meaning, Decimal):
        return f"{meaning:f}"
    is_compact = field.type in CODES and field.type != "code"
    return "".join(str(meaning).split()) if is_compact else str(meaning)


def as_json_number(number: Decimal) -> int | float | str:
    """A number that a float would round is given as text."""
    if number == number.to_integral_value():
        return int(number)
    return float(number) if Decimal(repr(float(number))) == number else f"{number:f}"


def as_data(claim: Claim, meaning: Meaning | None) -> JsonValue:
    """The value in its schema's type. What has that type already, or cannot be given it, stays as it is."""
    given, kind = claim.given, claim.field.stored_as
    if meaning is None or (kind == "any" and not (claim.is_as_printed and claim.field.type in FIGURES)):
        return None if claim.is_empty and isinstance(given, str) and kind not in ("string", "any") else given
    if isinstance(meaning, datetime.date):
        return given if _ISO_DATE.fullmatch(str(given)) else meaning.isoformat()
    if kind == "string":
        if (
            isinstance(choice := choice_of(claim.field, text_of(given)), str)
            and given not in claim.field.choices
        ):
            return choice
        is_code = claim.field.type == "currency" and claim.field.json_type is None
        return str(meaning) if is_code else given if isinstance(given, str) else text_of(given)
    if not isinstance(given, str) and kind != "boolean":
        return given
    if isinstance(meaning, Decimal):
        return as_json_number(meaning)
    return meaning
