"""Whether a cell still says what docjury wrote, after a spreadsheet program has saved it in its own way."""

import datetime
import math
import re
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from decimal import Decimal
from functools import partial

from docjury.batching.tables.csv_files import cell
from docjury.batching.tables.sheets import Entry
from docjury.batching.tables.workbooks import shown
from docjury.documents.spelling import plain
from docjury.values.locales import month_meanings

IsSame = Callable[[Entry, object], bool]
_TRUTHS = {
    True: ("true", "wahr", "vrai", "verdadero", "vero", "waar", "verdadeiro"),
    False: ("false", "falsch", "faux", "falso", "onwaar"),
}
_AROUND_A_NUMBER = re.compile(r"[\s'’$€£¥%]")


def _words(text: str) -> list[str]:
    return unicodedata.normalize("NFC", text).split()


def _is_same_text(entry: Entry, written: str, held: str) -> bool:
    """Programs differ in how they end a line, and in how they spell an accent."""
    if entry.is_link and "/" not in written:
        held = held.rpartition("/")[2]
    return written == held or _words(written) == _words(held.replace("_x000D_", "\r"))


def in_a_workbook(entry: Entry, held: object) -> bool:
    written, _ = shown(entry)
    if written is None or isinstance(written, str):
        return isinstance(held, str | None) and _is_same_text(entry, written or "", held or "")
    if isinstance(written, bool):
        return held is written or held == f"={str(written).upper()}()"
    if isinstance(written, datetime.date):
        return held == datetime.datetime.combine(written, datetime.time())
    return type(held) in (int, float) and math.isclose(written, float(str(held)), rel_tol=1e-14)


def _number(text: str, decimal: str) -> Decimal | None:
    digits, group = _AROUND_A_NUMBER.sub("", text), "," if decimal == "." else "."
    digits = re.sub(r"^\((.*)\)$|^−(.*)|^(.*)-$", r"-\1\2\3", digits)  # As a cell's format shows a minus.
    whole = rf"(?:[0-9]*|[0-9]{{1,3}}(?:[{group}][0-9]{{3}})+)"
    with suppress(ArithmeticError):
        if re.fullmatch(rf"[-+]?{whole}(?:[{decimal}][0-9]*)?(?:E[-+]?[0-9]{{1,3}})?", digits, re.I):
            return Decimal(digits.replace(group, "").replace(decimal, "."))
    return None


def _is_the_number(written: Decimal | None, held: str, decimal: str) -> bool:
    """A long one is saved as it is shown, as in `1.23457E+11`."""
    if written is None or (number := _number(held, decimal)) is None:
        return False
    if "E+" in held and abs(written) >= 10**11:
        return abs(written - number) <= Decimal(10) ** int(number.as_tuple().exponent)
    return f"{written.normalize():.15g}" == f"{number.normalize():.15g}"


def _date_parts(text: str) -> list[int] | None:
    """Its day, month and year in their own order, without the century."""
    parts = re.findall(r"[0-9]+|[^\W\d_]+", text)
    if not 2 <= len(parts) <= 3 or any(len(part) > 4 for part in parts if part.isdecimal()):
        return None
    numbers = [
        int(part) % 100
        if part.isdecimal()
        else min((n for _, n in month_meanings(plain(part), rare=False)), default=-1)
        for part in parts
    ]
    return None if -1 in numbers else numbers


def _in_csv(decimal: str, order: str, entry: Entry, held: object) -> bool:
    value, text = entry.value, str(held or "").strip()
    if isinstance(value, Decimal):
        return text in (cell(value), cell(value, ",")) or _is_the_number(value, text, decimal)
    if isinstance(value, bool):
        return text.lower() in _TRUTHS[value]
    if isinstance(value, datetime.date):
        parts = {"d": value.day, "m": value.month, "y": value.year % 100}
        return text == value.isoformat() or _date_parts(text) == [parts[one] for one in order]
    if any(_is_same_text(entry, one, text) for one in (cell(value), cell(value, ","), value or "")):
        return True
    # The program took the text for a number or a date, as it does with `00417` and `2026-03`.
    if any(_is_the_number(_number(value or "", mark), text, decimal) for mark in ".,"):
        return True
    ours, theirs = _date_parts(value or ""), _date_parts(text)
    return bool(ours and theirs and _number(value or "", decimal) is None and sorted(ours) == sorted(theirs))


IN_CSV: list[IsSame] = [
    partial(_in_csv, decimal, order) for order in ("dmy", "mdy", "ymd") for decimal in ".,"
]
"""One for each way to write numbers and dates. A file keeps to one of them."""
