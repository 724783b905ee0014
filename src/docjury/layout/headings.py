"""Which note on scale, such as `(in millions)`, stands over a cell, and whether it reaches that far."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from docjury.layout.columns import amount_in, are_aligned, has_amounts, next_to
from docjury.layout.page import Cell, Page
from docjury.values.notes import Note, note_in, thousand_as_a_unit

_CENTRED = 0.06
"""How far, in page widths, a centred note may be from the middle."""
_TABLE_GAP = 3
"""So many times the usual step between rows ends a table."""


class Heading(NamedTuple):
    note: Note
    line: int
    own: bool = False
    """It is in the figure's own row or over its own column."""
    reaches: bool = True
    """False where it may be meant for other figures."""


def _note(cell: Cell) -> Note | None:
    """A cell's note, with the line before or after it where its brackets wrap."""
    text = cell.text
    open_by = text.count("(") - text.count(")")
    if open_by and (other := next_to(cell, 1 if open_by > 0 else -1)):
        text = f"{text} {other.text}" if open_by > 0 else f"{other.text} {text}"
    return note_in(text) or (None if cell.column else thousand_as_a_unit(text))


def _notes(row: Sequence[Cell]) -> list[tuple[Cell, Note]]:
    """A row's notes, without one that is for that row alone: `Users (in millions) | 12`."""
    noted = ((cell, _note(cell)) for cell in row)
    return [(cell, note) for cell, note in noted if note and (note.bare or not has_amounts(row))]


def notes_on(page: Page) -> list[Note]:
    return [note for row in page.lines for _, note in _notes(row)]


def _spans_table(page: Page, note: Cell) -> bool:
    """Whether a note alone in its row is at the left of the table below it or centred, and not over one column."""
    table = [[cell for cell in row if amount_in(cell)] for row in page.lines[note.line + 1 : note.line + 8]]
    widest = max(table, key=len, default=[])
    if not widest or note.box[0] < widest[0].box[0] - 0.1 or note.box[2] < widest[0].box[0]:
        return True
    middles = (0.5, (widest[0].box[0] + widest[-1].box[2]) / 2)
    return len(note.words) > 3 or any(abs((note.box[0] + note.box[2]) / 2 - x) < _CENTRED for x in middles)


def _heading_in(page: Page, row: Sequence[Cell], cell: Cell) -> Heading | None:
    noted = _notes(row)
    for other, note in noted:
        if are_aligned(other, cell) and len(row) > 1 and not note.exceptions and not has_amounts(row):
            return Heading(note, other.line, own=other.column > 0)
    return _heading_aside(page, row, noted, cell)


def _heading_aside(
    page: Page, row: Sequence[Cell], noted: Sequence[tuple[Cell, Note]], cell: Cell
) -> Heading | None:
    """By a note that does not head the cell's own column."""
    for other, note in noted:
        beneath = [one for one in page.lines[cell.line] if are_aligned(other, one)]
        if has_amounts(row):
            # A column of units: where the cell's own row has none, it may have that of the row above.
            if not (other.column and any(one.column and not amount_in(one) for one in beneath)):
                return Heading(note, other.line, reaches=False)
        elif len(row) == 1:
            return Heading(note, other.line, reaches=cell in beneath or _spans_table(page, other))
        elif not (other.column or any(amount_in(one) for one in beneath)):
            return Heading(note, other.line)
        elif note.bare or note.exceptions:
            return Heading(note, other.line, reaches=bool(note.exceptions))
    return None


def _ends_a_table(row: Sequence[Cell], columns: int) -> bool:
    """A sentence, or the headers of new columns. Several columns do not begin anew without headers."""
    if len(row) == 1:
        return row[0].is_prose and row[0].text.endswith("." if columns > 2 else (".", ":"))
    return not has_amounts(row) and any(re.search(r"[^\W0]{2}", cell.text) for cell in row[1:])


def _is_in_table(page: Page, heading: Heading, cell: Cell) -> bool:
    """Whether the cell is in the first table under a note."""
    if cell.is_prose or not (cell.column or amount_in(cell)):
        return False
    first = next((at for at in range(heading.line + 1, cell.line) if has_amounts(page.lines[at])), None)
    if heading.note.everywhere or first is None:
        return True
    steps = [b.box[1] - a.box[1] for a, b in pairwise(page.source.rows[first : cell.line + 1])]
    height = cell.box[3] - cell.box[1]
    usual = max(min(steps), height) if len(steps) > 1 else 1.5 * height
    columns = len(page.lines[cell.line])
    ended = any(_ends_a_table(row, columns) for row in page.lines[first : cell.line])
    return (columns > 1) == (len(page.lines[first]) > 1) and max(steps) < _TABLE_GAP * usual and not ended


def _distant_heading(page: Page, cell: Cell, others: Sequence[Page]) -> Heading | None:
    """A footnote, a note for the whole document, or that of a table which runs on from the page before."""
    notes = []
    for row in reversed(page.lines[cell.line + 1 :]):
        if has_amounts(row):
            break
        notes += [note for _, note in _notes(row)]
    notes += [note for note in notes_on(page) if note.everywhere]
    for other in others:
        runs_on = other.number == page.number - 1 and not cell.is_prose
        notes += [note for note in notes_on(other) if note.everywhere or runs_on]
    return Heading(notes[-1], cell.line, reaches=False) if notes else None


def heading_over(cell: Cell, others: Sequence[Page] = ()) -> Heading | None:
    """The nearest note, other than its label, that may hold for it. `others` are the document's other pages."""
    page = cell.page
    for _, note in _notes(page.lines[cell.line][cell.column + 1 :]):
        if note.bare:
            return Heading(note, cell.line, reaches=False)
    for row in reversed(page.lines[: cell.line]):
        if heading := _heading_in(page, row, cell):
            return heading._replace(reaches=heading.reaches and _is_in_table(page, heading, cell))
    return _distant_heading(page, cell, others)
