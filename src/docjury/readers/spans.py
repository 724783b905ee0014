"""Cutting a value of a field's type out of a stretch of text."""

import re

from docjury.layout.page import Span, Value
from docjury.schemas.model import CODES, FIGURES, Field
from docjury.values.check_digits import check_iban
from docjury.values.figures import currency_named
from docjury.verify.labelled import could_be
from docjury.verify.text_index import Spans, letters_of

Cells = dict[str, Spans]
"""Where each field, or each cell of a row, is printed."""

_CODE = r"(?:(?:[X*]{2,} )+|[A-Z]{1,4} )?[^\s:#]*\d[^\s,;]*"
_FURTHER_GROUPS = r"(?: (?:[A-Z]*\d[-\dA-Z]*|[X*]{2,})(?![^\s,;]))*"
_LONGEST_GROUP = 5
"""A code that begins with a longer word is taken to end with it."""
_IBAN = re.compile(r"\b[A-Z]{2} ?\d\d(?: ?[A-Z\d]){11,30}")
_NEXT_LABEL = re.compile(r"\s+(?:[·•|]\s|[^\W\d]\S* ?:)")
NAME_END = re.compile(r"\s[-–—·•●|]\s|,\s(?=.*\d)")
"""In a sender's line, an address follows the name."""
_MONEY = re.compile(r"\d{1,3}(?:[., ]?\d{3})?[.,]\d\d")


def part_of(span: Span, start: int, end: int) -> Span:
    return Span(span.cell, span.start + start, span.start + end)


def is_among(span: Span, cells: Cells) -> bool:
    return any(span.meets(own) for spans in cells.values() for own in spans)


def iban_in(span: Span) -> Span | None:
    """One whose check digits hold."""
    for found in _IBAN.finditer(span.text):
        ends = (word.end() for word in re.finditer(r"\S+", found[0]))
        if end := next((end for end in ends if check_iban(found[0][:end]) == "valid"), None):
            return part_of(span, found.start(), found.start() + end)
    return None


def _is_no_code(value: Value) -> bool:
    if not value.figure:
        return not value.text.isdigit()
    return value.figure.percent or bool(_MONEY.fullmatch(value.figure.digits))


def _code_in(field: Field, span: Span) -> Span | None:
    is_grouped = field.type != "code" or len(span.text.partition(" ")[0]) <= _LONGEST_GROUP
    if not (found := re.match(_CODE + _FURTHER_GROUPS * is_grouped, span.text)):
        return None
    code = part_of(span, 0, len(found[0].rstrip(".)")))
    return (
        None
        if any(one.start <= code.start < one.end and _is_no_code(one) for one in span.cell.values)
        else code
    )


def value_in(field: Field, span: Span) -> Span | None:
    """The figure or date in a stretch of a cell, or the code or text that begins there."""
    if field.type in (*FIGURES, "date"):
        return next((one for one in span.cell.values if one.meets(span) and could_be(field, one)), None)
    rest = Span(span.cell, span.end - len(span.text.lstrip(" :#.")), len(span.cell.text))
    if field.type in CODES:
        return _code_in(field, rest) if field.type != "iban" else iban_in(rest) or _code_in(field, rest)
    end = (field.type == "name" and NAME_END.search(rest.text)) or _NEXT_LABEL.search(rest.text)
    found = part_of(rest, 0, len(rest.text[: end.start() if end else None].rstrip(" ,;")))
    is_of_its_type = field.type != "currency" or currency_named(found.text)
    return found if letters_of(found.text) and not found.text.endswith(":") and is_of_its_type else None
