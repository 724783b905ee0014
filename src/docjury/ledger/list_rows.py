"""The rows of one of the user's lists, from CSV or Excel. Rows that a filter hides count too."""

import datetime
import io
import zipfile
from collections.abc import Sequence
from contextlib import closing
from difflib import get_close_matches
from pathlib import Path
from typing import Any, NamedTuple

from docjury.documents.laid_out.delimited import fields_in
from docjury.documents.laid_out.unpacking import opened
from docjury.documents.spelling import plain
from docjury.errors import DocumentError

_MOST_BYTES = 20 * 2**20
_MOST_CELLS = 3_000_000
_MOST_COLUMNS = 200
_HEADINGS_WITHIN = 30
_INVISIBLE = dict.fromkeys(map(ord, "\u200b\u200c\u200d\u200e\u200f\u2060\ufeff\xad"))


class Entry(NamedTuple):
    text: str
    """As the user sees it."""
    typed: int | float | None = None
    """Where Excel holds a number."""


class Line(NamedTuple):
    number: int
    entries: Sequence[Entry]

    def at(self, column: int) -> Entry:
        return self.entries[column] if column < len(self.entries) else Entry("")


class Listed(NamedTuple):
    columns: dict[str, int]
    """By the headings that were asked for."""
    lines: list[Line]


def _check_count(cells: int) -> None:
    if cells > _MOST_CELLS:
        raise ValueError(f"it has more cells than the limit of {_MOST_CELLS:,}")


def _clean(text: str) -> str:
    """Some programs write `="0042"`, so that Excel keeps the zeros."""
    text = " ".join(text.translate(_INVISIBLE).split())
    return text[2:-1] if text.startswith('="') and text.endswith('"') else text


def _entry(cell: Any) -> Entry:
    from openpyxl.utils.escape import unescape

    from docjury.documents.laid_out.number_formats import displayed

    if isinstance(value := cell.value, datetime.datetime):
        return Entry(value.date().isoformat())
    if isinstance(value, bool) or not isinstance(value, int | float):
        return Entry(_clean(unescape("" if value is None else str(value))))
    if cell.number_format in ("General", "@"):
        return Entry(f"{value:.15g}" if value % 1 else str(int(value)), value)
    return Entry(_clean(displayed(value, cell.number_format)), value)


def _sheets(content: bytes, wanted: str | None) -> dict[str, list[Line]]:
    import openpyxl

    def lines(sheet: Any) -> list[Line]:
        sheet.reset_dimensions()  # Some programs record a wrong size.
        rows = enumerate(sheet.iter_rows(), 1)
        return [Line(number, list(map(_entry, row[:_MOST_COLUMNS]))) for number, row in rows if row]

    try:
        opened(content).close()
        with closing(openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)) as book:
            titles = book.sheetnames
            sheets = {
                sheet.title: lines(sheet)
                for sheet in book.worksheets
                if (plain(sheet.title) == plain(wanted) if wanted else sheet.sheet_state == "visible")
            }
    except DocumentError as error:
        raise ValueError(str(error)) from None
    except Exception:  # openpyxl passes on whatever its ZIP and XML readers raise.
        raise ValueError("it is damaged, has a password or is no workbook. Save it as .xlsx or CSV") from None
    if not sheets:
        raise ValueError(f"it has no sheet {wanted!r}. It has: {', '.join(titles)}")
    return sheets


def _spelling(heading: str) -> str:
    return plain(heading) or heading


def _heading_row(lines: Sequence[Line], headings: Sequence[str]) -> tuple[int, Line]:
    """The one among the first that has most of them, and how many."""
    wanted = set(map(_spelling, headings))
    counted = [
        (len(wanted & {_spelling(one.text) for one in line.entries}), line)
        for line in lines[:_HEADINGS_WITHIN]
    ]
    return max(counted, key=lambda one: (one[0], sum(bool(own.text) for own in one[1].entries) > 1))


def _column(row: Line, heading: str) -> int:
    texts = [one.text for one in row.entries]
    found = [at for at, text in enumerate(texts) if text == heading]
    found = found or [at for at, text in enumerate(texts) if _spelling(text) == _spelling(heading)]
    if len(found) > 1:
        raise ValueError(f"row {row.number} has the heading {heading!r} twice")
    if not found:
        close = "".join(f" Did you mean {one!r}?" for one in get_close_matches(heading, texts, 1))
        raise ValueError(f"it has no column {heading!r}.{close}")
    return found[0]


def _csv_lines(content: bytes) -> list[Line]:
    rows = enumerate(fields_in(content, _check_count) if content else (), 1)
    return [Line(number, [Entry(_clean(one)) for one in row]) for number, row in rows]


def _filled(sheets: dict[str, list[Line]]) -> dict[str, list[Line]]:
    """Without empty lines and sheets."""
    filled = {
        title: own
        for title, lines in sheets.items()
        if (own := [line for line in lines if any(one.text for one in line.entries)])
    }
    if not filled:
        raise ValueError("it is empty")
    return filled


def _check_widths(lines: Sequence[Line], top: Line) -> None:
    for line in lines:
        if any(one.text for one in line.entries[len(top.entries) :]):
            raise ValueError(
                f"row {line.number} has more cells than there are headings. Put its texts in quotes"
            )


def read_list(path: Path, sheet: str | None, headings: Sequence[str]) -> Listed:
    """Raises `ValueError` with the cause, or `OSError`."""
    if not path.is_file() or path.stat().st_size > _MOST_BYTES:
        raise ValueError("it is over the limit of 20 MB" if path.is_file() else "there is no such file")
    content = path.read_bytes()
    is_excel = path.suffix.lower() == ".xlsx" or zipfile.is_zipfile(io.BytesIO(content))
    sheets = _filled(_sheets(content, sheet) if is_excel else {"": _csv_lines(content)})
    tops = {title: _heading_row(lines, headings) for title, lines in sheets.items()}
    title, *others = (one for one in tops if tops[one][0] == max(count for count, _ in tops.values()))
    top = tops[title][1]
    columns = {heading: _column(top, heading) for heading in headings}
    if others:
        raise ValueError(
            f"the sheets {', '.join([title, *others])} all have its columns. Name one as `sheet`"
        )
    lines = [line for line in sheets[title] if line.number > top.number]
    if not is_excel:
        _check_widths(lines, top)
    return Listed(columns, lines)
