"""Sheets as an Excel workbook. Text never becomes a formula."""

import datetime
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from functools import cache
from itertools import islice
from pathlib import Path

from docjury.batching.tables.csv_files import cell
from docjury.batching.tables.sheets import CONTROL, Entry, Sheet, tab_names

_EXCEL_DIGITS = 15
_EXCEL_ROWS = 1_048_575
"""Below the header."""
_EXCEL_LETTERS = 32_767
_EXCEL_LINK_LETTERS = 2_000
EXCEL_LINKS = 65_530
"""On one sheet. Further ones are only text."""
_MOST_NOTES = 20_000
"""Of a workbook. They are kept in memory, and Excel grows slow. The sheet `Exceptions` has every reason."""
COLOURS = {"needs_review": "FDECC8", "unfinished": "FDECC8", "failed": "FDE0DD", "reviewed": "DDE8FD"}
_LONG = (
    "file",
    "reason",
    "description",
    "vendor",
    "customer",
    "issuer",
    "question",
    "quote",
    "link",
    "detail",
)


def shown(entry: Entry) -> tuple[str | bool | float | datetime.date | None, str]:
    """The value as a workbook can hold it, and its number format."""
    value = entry.value
    if value is None or isinstance(value, bool):
        return value, "General"
    if isinstance(value, Decimal) and len(value.normalize().as_tuple().digits) <= _EXCEL_DIGITS:
        places = -min(0, int(value.as_tuple().exponent))
        return float(value), f"#,##0.{'0' * places}" if places else "0"
    if isinstance(value, datetime.date) and value.year >= 1900:
        return value, "yyyy-mm-dd"
    return CONTROL.sub("\ufffd", value if isinstance(value, str) else cell(value))[:_EXCEL_LETTERS], "@"


def note_of(entry: Entry) -> str:
    return CONTROL.sub("\ufffd", entry.note or "")[:2000]


def address_of(entry: Entry) -> str | None:
    return str(entry.value) if entry.is_link and len(str(entry.value)) < _EXCEL_LINK_LETTERS else None


def width_of(column: str) -> int:
    return 36 if column in _LONG else max(12, min(40, len(column) + 4))


def _parts(sheet: Sheet) -> Iterator[Sheet]:
    """What is too long for one of Excel's sheets goes on in another."""
    if sheet.added <= _EXCEL_ROWS:
        yield sheet
        return
    lines = iter(sheet)
    for _ in range(0, sheet.added, _EXCEL_ROWS):
        part = Sheet(sheet.name, sheet.columns)
        for line in islice(lines, _EXCEL_ROWS):
            part.add(*line)
        yield part


def tabs_of(sheets: Sequence[Sheet]) -> dict[str, Sheet]:
    parts = [part for sheet in sheets for part in _parts(sheet)]
    return dict(zip(tab_names(one.name for one in parts), parts, strict=True))


def write_xlsx(tabs: Mapping[str, Sheet], path: Path) -> None:
    import xlsxwriter

    with path.open("wb") as file, xlsxwriter.Workbook(file, {"constant_memory": True}) as book:
        # With a fixed date, the same rows give the same bytes.
        book.set_properties({"created": datetime.datetime(2000, 1, 1)})
        bold, notes = book.add_format({"bold": True, "bottom": 1, "num_format": "@"}), 0

        @cache
        def style(pattern: str, status: str) -> object:
            colour = {"bg_color": f"#{COLOURS[status]}"} if status in COLOURS else {}
            return book.add_format({"num_format": pattern, **colour})

        for title, sheet in tabs.items():
            tab, row = book.add_worksheet(title), 0
            for at, heading in enumerate(sheet.columns):
                tab.set_column(at, at, width_of(heading))
                tab.write_string(0, at, heading, bold)
            for row, line in enumerate(sheet, 1):
                for column, own in enumerate(line.cells):
                    value, pattern = shown(own)
                    if (address := address_of(own)) and row <= EXCEL_LINKS:
                        # XlsxWriter would make a Windows path of what begins with `file:`.
                        target = (
                            f"File{address[4:]}" if address.startswith("file:") else f"external:{address}"
                        )
                        tab.write_url(row, column, target, string=address)
                    else:
                        write = tab.write_string if value and isinstance(value, str) else tab.write
                        write(row, column, value, style(pattern, own.status))
                    if own.note and (notes := notes + 1) <= _MOST_NOTES:
                        tab.write_comment(row, column, note_of(own), {"x_scale": 2})
            tab.freeze_panes(1, 1)
            tab.autofilter(0, 0, max(1, row), len(sheet.columns) - 1)
