"""Bringing a saved workbook up to date in place, so that the user's columns, sheets, formulas and formats stay."""

import io
import re
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from pathlib import Path

import openpyxl
from openpyxl.cell import Cell
from openpyxl.comments import Comment
from openpyxl.styles import Font, PatternFill
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.cell_range import CellRange
from openpyxl.worksheet.formula import ArrayFormula
from openpyxl.worksheet.hyperlink import Hyperlink
from openpyxl.worksheet.worksheet import Worksheet

from docjury.batching.saved.formulas import Axis, Move, moved
from docjury.batching.saved.reading import Saved
from docjury.batching.saved.rows import (
    LEFT_OVER_COLUMNS,
    Change,
    Fit,
    Grid,
    change_to,
    is_filled,
    left_over,
    name_of_row,
)
from docjury.batching.tables.files import Tabs
from docjury.batching.tables.sheets import LEFT_OVER, Entry, Sheet
from docjury.batching.tables.workbooks import COLOURS, EXCEL_LINKS, address_of, note_of, shown, width_of

_LOST_IN_SAVING = {
    "a chart, a picture or a shape": (r"xl/drawings/drawing.*\.xml", rb"Anchor\b"),
    "a slicer or a timeline": (r"xl/(slicer|timeline).*", b""),
    "a threaded comment": (r"xl/threadedComments/.*", b""),
    "a control or an embedded object": (r"xl/(ctrlProps|activeX|embeddings|richData)/.*", b""),
    "a query or a data model": (r"xl/(connections\.xml|model/.*)", b""),
    "a formula that spills": (r"xl/metadata\.xml", b""),
    "a sparkline, or a rule that names another sheet": (
        r"xl/worksheets/[^/]*\.xml",
        rb"<x14:(sparkline|dataValidation|cfRule)",
    ),
}
"""By the part of the file that has each, and what is in that part."""


def obstacles(saved: Saved, tabs: Tabs) -> Iterator[str]:
    """What the workbook has that an update would lose."""
    with zipfile.ZipFile(io.BytesIO(saved.content)) as archive:
        for what, (name, content) in _LOST_IN_SAVING.items():
            if any(
                re.fullmatch(name, one) and re.search(content, archive.read(one))
                for one in archive.namelist()
            ):
                yield f"It has {what}, which docjury cannot keep."
    if new := {title.lower() for title in tabs.keys() - saved.written.keys()}:
        titles = openpyxl.load_workbook(io.BytesIO(saved.content), read_only=True).sheetnames
        yield from (f"docjury needs the name of your sheet {one}." for one in titles if one.lower() in new)


def _cell(tab: Worksheet, row: int, column: int) -> Cell:
    """Counted from 0."""
    found = tab.cell(row + 1, column + 1)
    if not isinstance(found, Cell):
        for merged in [one for one in tab.merged_cells.ranges if found.coordinate in one]:
            tab.unmerge_cells(merged.coord)
        return _cell(tab, row, column)
    return found


def _set(cell: Cell, value: object) -> None:
    cell.value = value  # type: ignore[assignment]
    if isinstance(value, str):
        cell.data_type = "s"


def _users_note(cell: Cell, old: Entry) -> str | None:
    return text if cell.comment and (text := cell.comment.text).split() != note_of(old).split() else None


def _write(cell: Cell, old: Entry, new: Entry) -> None:
    """A colour or a note that the user gave it stays."""
    if repr(old.value) != repr(new.value):
        value, cell.number_format = shown(new)
        _set(cell, value)
        if (address := address_of(new)) and cell.row <= EXCEL_LINKS:
            target, _, page = address.partition("#")
            cell.hyperlink = Hyperlink(ref=cell.coordinate, target=target, location=page or None)
            cell.font = Font(name=cell.font.name, size=cell.font.size, color="0000FF", underline="single")
    is_ours = not cell.fill.fill_type or str(cell.fill.fgColor.rgb)[-6:] == COLOURS.get(old.status)
    if is_ours and COLOURS.get(old.status) != COLOURS.get(new.status):
        cell.fill = (
            PatternFill("solid", f"FF{COLOURS[new.status]}") if new.status in COLOURS else PatternFill()
        )
    if old.note != new.note and not _users_note(cell, old):
        cell.comment = Comment(note_of(new), "", width=256) if new.note else None


def _move_rows(tab: Worksheet, rows: Axis, width: int) -> None:
    """By way of the empty rows below, since they may pass each other."""
    moving = {old: new for old, new in rows.moved.items() if old != new}
    below = max(tab.max_row, rows.last + rows.growth)
    sizes = {
        new: (tab.row_dimensions[old].height, tab.row_dimensions[old].hidden) for old, new in moving.items()
    }

    def move(row: int, by: int) -> None:
        tab.move_range(CellRange(min_col=1, max_col=width, min_row=row, max_row=row), rows=by)

    for old, new in moving.items():
        move(old, below + new - old)
    for old in range(rows.first, rows.last + 1):
        if rows.moved.get(old) != old:
            move(2 * below + 1, old - 2 * below - 1)
            tab.row_dimensions.pop(old, None)
    for new, size in sizes.items():
        move(below + new, -below)
        tab.row_dimensions[new].height, tab.row_dimensions[new].hidden = size
    if surplus := max(0, tab.max_row - rows.last - rows.growth):
        tab.delete_rows(rows.last + rows.growth + 1, surplus)


def _stretch(tab: Worksheet, header: int, rows: int, width: int) -> None:
    """The filter, or the table that Excel was asked to format, takes in every row and column."""
    area = f"A{header + 1}:{get_column_letter(width)}{header + 1 + max(1, rows)}"
    if tab.auto_filter.ref:
        tab.auto_filter.ref = area
    for table in tab.tables.values():
        if CellRange(table.ref).min_row == header + 1:
            if len(table.tableColumns) != width:
                table.tableColumns = []
            table.ref = area
            if table.autoFilter:
                table.autoFilter.ref = area


def _update(tab: Worksheet, sheet: Sheet, grid: Grid, fit: Fit, change: Change) -> Move:
    first, width = fit.header + 1, max(map(len, grid), default=0)
    places = {old + 1: first + 1 + new for new, (old, _) in enumerate(change.rows) if old is not None}
    last = max([first, *(row + 1 for row in fit.lines)])
    rows = Axis(places, first + 1, last, first + sum(bool(line) for _, line in change.rows) - last)
    columns = Axis(
        {old + 1: new for new, old in enumerate(change.kept, 1)}, 1, width, len(change.kept) - width
    )
    end = max([last, *places])
    _move_rows(tab, Axis(places, first + 1, end, first + len(change.rows) - end), max(1, width))
    for column in sorted(set(range(width)) - set(change.kept), reverse=True):
        tab.delete_cols(column + 1)
    for name, column in change.columns.items():
        if name not in fit.columns:
            _set(heading := _cell(tab, fit.header, column), name)
            heading.font, tab.column_dimensions[heading.column_letter].width = Font(bold=True), width_of(name)
    for column, name in change.renamed.items():
        _set(_cell(tab, fit.header, column), name)
    for row, (old, line) in enumerate(change.rows, first):
        was = dict(zip(fit.columns, fit.lines[old].cells, strict=True)) if old in fit.lines else {}
        for name, new in zip(sheet.columns, line.cells if line else (), strict=False):
            _write(_cell(tab, row, change.columns[name]), was.get(name, Entry(None)), new)
    if change.columns:
        _stretch(
            tab,
            fit.header,
            last + rows.growth - first,
            max(len(change.kept), 1 + max(change.columns.values())),
        )
    return Move(rows, columns)


def _notes_left_over(tab: Worksheet, fit: Fit, change: Change) -> Iterator[list[object]]:
    for row in change.gone:
        ours = dict(zip(fit.columns.values(), fit.lines[row].cells, strict=True))
        for column, cell in enumerate(tab[row + 1]):
            if isinstance(cell, Cell) and (text := _users_note(cell, ours.get(column, Entry(None)))):
                yield [tab.title, name_of_row(fit.lines[row]), _cell(tab, fit.header, column).value, text]


def _follow(book: openpyxl.Workbook, moves: Mapping[str, Move]) -> None:
    for tab in book.worksheets:
        for cell in (one for row in tab.iter_rows() for one in row if isinstance(one, Cell)):
            if isinstance(formula := cell.value, ArrayFormula):
                formula.text = moved(formula.text or "", tab.title, moves)
                formula.ref = moved(f"={formula.ref}", tab.title, moves)[1:]
            elif cell.data_type == "f" and isinstance(formula, str):
                cell.value = moved(formula, tab.title, moves)
            if cell.hyperlink:
                cell.hyperlink = copy(cell.hyperlink)  # This gives it the cell's new place.
    scopes = (book.defined_names, *(tab.defined_names for tab in book.worksheets))
    for name in (one for names in scopes for one in names.values()):
        name.attr_text = moved(f"={name.attr_text}", "", moves)[1:]


def _add_left_over(book: openpyxl.Workbook, rows: Sequence[Sequence[object]]) -> None:
    if rows and LEFT_OVER not in book:
        book.create_sheet(LEFT_OVER).append(LEFT_OVER_COLUMNS)
    for row in rows:
        below = book[LEFT_OVER].max_row
        for column, value in enumerate(row):
            _set(_cell(book[LEFT_OVER], below, column), getattr(value, "text", value))


def write_updated(saved: Saved, tabs: Tabs, path: Path) -> None:
    book = openpyxl.load_workbook(io.BytesIO(saved.content), rich_text=True)
    moves, left = {}, list[list[object]]()
    for title in {**tabs, **saved.written}:
        if title not in book:
            book.create_sheet(title).freeze_panes = "B2"
        tab, sheet = book[title], tabs.get(title, Sheet(title, []))
        grid, fit = saved.grids.get(title, []), saved.fits.get(title, Fit(0, {}))
        change = change_to(sheet, grid, fit)
        left += [*left_over(title, grid, fit, change), *_notes_left_over(tab, fit, change)]
        moves[title] = _update(tab, sheet, grid, fit, change)
        if title not in tabs and not any(is_filled(one) for row in tab.values for one in row):
            book.remove(tab)
    _follow(book, moves)
    _add_left_over(book, left)
    with path.open("wb") as file:
        book.save(file)
