"""Sheets of typed cells, written as CSV or as a workbook. Text never becomes a formula."""

import csv
import datetime
import json
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from dataclasses import dataclass
from decimal import Decimal
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\ud800-\udfff]")
_NEGATIVE = re.compile(r"-[$€£]?[0-9]*(?:[0-9]|[.,][0-9]+)(?:[.,][0-9]+)*(?:%| ?[€£])?")
# Where semicolons separate cells, Excel starts a cell after each one, even between our quotes.
_INNER_FORMULA = re.compile(r'([;\t]\s*)(?="*(?:[=@]|[+-].*[(|]))')

_EXCEL_DIGITS = 15
_EXCEL_ROWS = 1_048_576
_EXCEL_LETTERS = 32_767
LONGEST_NAME = 26
"""Of a workbook's sheet, with room for a number after it."""
_MOST_NOTES = 20_000
"""Of a workbook. They are kept in memory, and Excel grows slow. The sheet `Exceptions` has every reason."""
_COLOURS = {"needs_review": "#FDECC8", "failed": "#FDE0DD", "reviewed": "#DDE8FD"}


class Marked(NamedTuple):
    """A value that a workbook colours by its status, with the reason as a note."""

    value: object
    status: str
    note: str | None = None


@dataclass(frozen=True)
class Sheet:
    name: str
    columns: Sequence[str]
    rows: Callable[[], Iterable[Sequence[object]]]


def cell(value: object) -> str:
    """What a spreadsheet shows as it is, and never runs."""
    if isinstance(value, Marked):
        return cell(value.value)
    if isinstance(value, float | Decimal):
        return f"{Decimal(str(value)):f}"
    if isinstance(value, datetime.date):
        return value.isoformat()
    if not isinstance(value, str):
        return "" if value is None else json.dumps(value)
    text = _INNER_FORMULA.sub(r"\1'", _CONTROL.sub("\ufffd", value))
    seen = unicodedata.normalize("NFKC", text).lstrip(" \t\r\n\ufeff\u200b")
    runs = seen.startswith(("=", "+", "-", "@")) or text.startswith(("\t", "\r"))
    return f"'{text}" if runs and not _NEGATIVE.fullmatch(text) else text


def write_csv(sheet: Sheet, path: Path) -> None:
    """Without the byte-order mark, Excel misreads every accent."""
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(map(cell, sheet.columns))
        writer.writerows(map(cell, row) for row in sheet.rows())


def write_jsonl(lines: Iterable[object], path: Path) -> None:
    with path.open("w", encoding="ascii") as file:
        file.writelines(f"{json.dumps(line)}\n" for line in lines)


def _cut(text: str, encoding: str, most_bytes: int) -> str:
    return text.encode(encoding, "replace")[:most_bytes].decode(encoding, "ignore")


def _numbered(name: str, gap: str) -> Iterator[str]:
    return (f"{name}{gap}{number}" if number > 1 else name for number in count(1))


def _tab_name(name: str, taken: Set[str]) -> str:
    """Excel allows 31 characters, refuses some, and keeps `History` for itself."""
    plain = " ".join(re.sub(r"[\[\]:*?/\\\ufffd\ufffe\uffff]", " ", _CONTROL.sub(" ", name)).split())
    names = _numbered(_cut(plain, "utf-16-le", 2 * LONGEST_NAME).strip("' ") or "Table", " ")
    return next(one for one in names if one.lower() not in {*taken, "history"})


def file_names(sheets: Sequence[Sheet]) -> list[str]:
    """For each sheet, a part of a file's name that is its own on every file system."""
    taken: dict[str, str] = {}
    for sheet in sheets:
        plain = re.sub(r'[\s<>:"/\\|?*]', "_", _CONTROL.sub("_", sheet.name.lower()))
        names = _numbered(_cut(plain, "utf-8", 128).strip(".") or "table", "_")
        folded = ((unicodedata.normalize("NFKD", one).casefold(), one) for one in names)
        taken.update([next(pair for pair in folded if pair[0] not in taken)])
    return list(taken.values())


class _Workbook:
    def __init__(self, book: Any) -> None:
        self._book, self._notes = book, 0
        self._formats: dict[tuple[str, str], Any] = {}

    def _format(self, pattern: str, status: str) -> Any:
        if (pattern, status) not in self._formats:
            colour = {"bg_color": _COLOURS[status]} if status in _COLOURS else {}
            self._formats[pattern, status] = self._book.add_format({"num_format": pattern, **colour})
        return self._formats[pattern, status]

    def _write(self, tab: Any, row: int, column: int, given: object) -> None:
        value, status, note = given if isinstance(given, Marked) else (given, "", None)
        value = Decimal(str(value)) if type(value) in (int, float) else value
        if isinstance(value, bool):
            tab.write_boolean(row, column, value, self._format("General", status))
        elif isinstance(value, Decimal) and len(value.normalize().as_tuple().digits) <= _EXCEL_DIGITS:
            places = -min(0, int(value.as_tuple().exponent))
            tab.write_number(
                row, column, float(value), self._format(f"#,##0.{'0' * places}" if places else "0", status)
            )
        elif isinstance(value, datetime.date) and value.year >= 1900:
            tab.write_datetime(row, column, value, self._format("yyyy-mm-dd", status))
        elif value is None:
            tab.write_blank(row, column, None, self._format("General", status))
        else:
            text = value if isinstance(value, str) else cell(value)
            tab.write_string(
                row, column, _CONTROL.sub("\ufffd", text)[:_EXCEL_LETTERS], self._format("@", status)
            )
        if note and self._notes < _MOST_NOTES:
            self._notes += 1
            tab.write_comment(row, column, _CONTROL.sub("\ufffd", note)[:2000], {"x_scale": 2})

    def _tab(self, name: str, columns: Sequence[str]) -> Any:
        taken = {tab.name.lower() for tab in self._book.worksheets()}
        tab = self._book.add_worksheet(_tab_name(name, taken))
        bold = self._book.add_format({"bold": True, "bottom": 1, "num_format": "@"})
        for at, column in enumerate(columns):
            is_long = column in ("file", "reason", "description", "vendor", "customer", "question", "quote")
            tab.set_column(at, at, 36 if is_long else max(12, min(40, len(column) + 4)))
            tab.write_string(0, at, _CONTROL.sub("\ufffd", column), bold)
        tab.freeze_panes(1, 1)
        return tab

    def add(self, sheet: Sheet) -> None:
        """What is too long for one of Excel's sheets goes on in another."""
        tab, row = self._tab(sheet.name, sheet.columns), 0
        for values in sheet.rows():
            if (row := row + 1) == _EXCEL_ROWS:
                tab, row = self._tab(sheet.name, sheet.columns), 1
            for column, value in enumerate(values):
                self._write(tab, row, column, value)
        tab.autofilter(0, 0, max(1, row), len(sheet.columns) - 1)


def write_xlsx(sheets: Sequence[Sheet], path: Path) -> None:
    import xlsxwriter

    with path.open("wb") as file, xlsxwriter.Workbook(file, {"constant_memory": True}) as book:
        # With a fixed date, the same rows give the same bytes.
        book.set_properties({"created": datetime.datetime(2000, 1, 1)})
        workbook = _Workbook(book)
        for sheet in sheets:
            workbook.add(sheet)
