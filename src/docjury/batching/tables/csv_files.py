"""A sheet as CSV. Text never becomes a formula."""

import csv
import datetime
import json
import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal
from itertools import chain
from pathlib import Path

from docjury.batching.tables.sheets import CONTROL, Sheet, entry
from docjury.values.locales import habits

_NEGATIVE = re.compile(r"-[$€£]?[0-9]*(?:[0-9]|[.,][0-9]+)(?:[.,][0-9]+)*(?:%| ?[€£])?")
# An Excel that expects another separator than ours starts a cell after each of those, even between our quotes.
_INNER_FORMULA = {
    decimal: re.compile(rf'([{others}\t]\s*)(?="*(?:[=@]|[+-].*[(|]))')
    for decimal, others in ((".", ";"), (",", ","))
}


def decimal_mark(locale: str | None) -> str:
    return "," if locale and habits(locale).decimal == "," else "."


def cell(given: object, decimal: str = ".") -> str:
    """What a spreadsheet shows as it is, and never runs."""
    value = entry(given).value
    if isinstance(value, Decimal):
        return f"{value:f}".replace(".", decimal)
    if isinstance(value, datetime.date):
        return value.isoformat()
    if not isinstance(value, str):
        return "" if value is None else json.dumps(value)
    text = _INNER_FORMULA[decimal].sub(r"\1'", CONTROL.sub("\ufffd", value))
    seen = unicodedata.normalize("NFKC", text).lstrip(" \t\r\n\ufeff\u200b")
    runs = seen.startswith(("=", "+", "-", "@")) or text.startswith(("\t", "\r"))
    return f"'{text}" if runs and not _NEGATIVE.fullmatch(text) else text


def write_rows(rows: Iterable[Iterable[str]], decimal: str, path: Path) -> None:
    """Without the byte-order mark, Excel misreads every accent."""
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, delimiter=";" if decimal == "," else ",").writerows(rows)


def write_csv(sheet: Sheet, decimal: str, path: Path) -> None:
    rows: Iterable[Iterable[object]] = chain([sheet.columns], (line.cells for line in sheet))
    write_rows(([cell(one, decimal) for one in row] for row in rows), decimal, path)
