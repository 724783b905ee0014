"""Which note on scale, such as `(in millions)`, stands over a cell, and whether it reaches that far."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from docjury.layout.grid import Cell, Grid, has_amounts, overlap
from docjury.values.notes import Note, note_in, thousand_as_a_unit

_CENTRED = 0.06
"""How far, in page widths, a centred note may be from the middle."""
_TABLE_GAP = 3
"""So many times the usual step between rows ends a table."""


class Heading(NamedTuple):
    note: Note
    row: int
    own: bool = False
    """It is in the figure's own row or over its own column."""
    reaches: bool = True
    """False where it may be meant for other figures."""


def _note(grid: Grid, cell: Cell) -> Note | None:
    """A cell's note, with the line before or after it where its brackets wrap."""
    text = cell.plain
    open_by = text.count("(") - text.count(")")
    if open_by and (other := grid.beside(cell, 1 if open_by > 0 else -1)):
        text = f"{text} {other.plain}" if open_by > 0 else f"{other.plain} {text}"
    return note_in(text) or (None if cell.column else thousand_as_a_unit(text))


def _notes(grid: Grid, row: Sequence[Cell]) -> list[tuple[Cell, Note]]:
    """A row's notes, without one that is for that row alone: `Users (in millions) | 12`."""
    noted = ((cell, _note(grid, cell)) for cell in row)
    return [(cell, note) for cell, note in noted if note and (note.bare or not has_amounts(row))]


def notes_on(grid: Grid) -> list[Note]:
    return [note for row in grid.rows for _, note in _notes(grid, row)]


def _spans_table(grid: Grid, note: Cell) -> bool:
    """Whether a note alone in its row is at the left of the table below it or centred, and not over one column."""
    table = [[cell for cell in row if cell.amount] for row in grid.rows[note.row + 1 : note.row + 8]]
    widest = max(table, key=len, default=[])
    if not widest or note.box[0] < widest[0].box[0] - 0.1 or note.box[2] < widest[0].box[0]:
        return True
    middles = (0.5, (widest[0].box[0] + widest[-1].box[2]) / 2)
    return len(note.words) > 3 or any(abs((note.box[0] + note.box[2]) / 2 - x) < _CENTRED for x in middles)


def _heading_in(grid: Grid, row: Sequence[Cell], cell: Cell) -> Heading | None:
    noted = _notes(grid, row)
    for other, note in noted:
        if overlap(other.box, cell.box) and len(row) > 1 and not note.exceptions and not has_amounts(row):
            return Heading(note, other.row, own=other.column > 0)
    for other, note in noted:
        beneath = [one for one in grid.rows[cell.row] if overlap(other.box, one.box)]
        if has_amounts(row):
            # A column of units: where the cell's own row has none, it may have that of the row above.
            if not (other.column and any(one.column and not one.amount for one in beneath)):
                return Heading(note, other.row, reaches=False)
        elif len(row) == 1:
            return Heading(note, other.row, reaches=cell in beneath or _spans_table(grid, other))
        elif not (other.column or any(one.amount for one in beneath)):
            return Heading(note, other.row)
        elif note.bare or note.exceptions:
            return Heading(note, other.row, reaches=bool(note.exceptions))
    return None


def _ends_a_table(row: Sequence[Cell], columns: int) -> bool:
    """A sentence, or the headers of new columns. Several columns do not begin anew without headers."""
    if len(row) == 1:
        return row[0].is_prose and row[0].plain.endswith("." if columns > 2 else (".", ":"))
    return not has_amounts(row) and any(re.search(r"[^\W0]{2}", cell.plain) for cell in row[1:])


def _is_in_table(grid: Grid, heading: Heading, cell: Cell) -> bool:
    """Whether the cell is in the first table under a note."""
    if cell.is_prose or not (cell.column or cell.amount):
        return False
    first = next((at for at in range(heading.row + 1, cell.row) if has_amounts(grid.rows[at])), None)
    if heading.note.everywhere or first is None:
        return True
    steps = [b.box[1] - a.box[1] for a, b in pairwise(grid.text.rows[first : cell.row + 1])]
    height = cell.box[3] - cell.box[1]
    usual = max(min(steps), height) if len(steps) > 1 else 1.5 * height
    columns = len(grid.rows[cell.row])
    ended = any(_ends_a_table(row, columns) for row in grid.rows[first : cell.row])
    return (columns > 1) == (len(grid.rows[first]) > 1) and max(steps) < _TABLE_GAP * usual and not ended


def _distant_heading(grid: Grid, cell: Cell, others: Sequence[Grid]) -> Heading | None:
    """A footnote, a note for the whole document, or that of a table which runs on from the page before."""
    notes = []
    for row in reversed(grid.rows[cell.row + 1 :]):
        if has_amounts(row):
            break
        notes += [note for _, note in _notes(grid, row)]
    notes += [note for note in notes_on(grid) if note.everywhere]
    for other in others:
        runs_on = other.text.page == grid.text.page - 1 and not cell.is_prose
        notes += [note for note in notes_on(other) if note.everywhere or runs_on]
    return Heading(notes[-1], cell.row, reaches=False) if notes else None


def heading_over(grid: Grid, cell: Cell, others: Sequence[Grid] = ()) -> Heading | None:
    """The nearest note, other than its label, that may hold for it. `others` are the document's other pages."""
    for _, note in _notes(grid, grid.rows[cell.row][cell.column + 1 :]):
        if note.bare:
            return Heading(note, cell.row, reaches=False)
    for row in reversed(grid.rows[: cell.row]):
        if heading := _heading_in(grid, row, cell):
            return heading._replace(reaches=heading.reaches and _is_in_table(grid, heading, cell))
    return _distant_heading(grid, cell, others)
