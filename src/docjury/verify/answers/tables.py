"""A page as tables: which cells are figures, and the headings and titles that stand over them."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from docjury.documents.types import Box, PageText, inside, union
from docjury.layout.grid import Cell, Grid
from docjury.verify.answers.spots import YEAR, kind_of, says_only_when, years_in
from docjury.verify.answers.vocabulary import terms_of

_PROSE_WORDS = 9
_SECTION_ROWS = 25
_HEADING_ROWS = 70
_WRAPPED_LINES = 4


def has_word(text: str) -> bool:
    return bool(re.search(r"[^\W\d]{2}|\w\.\w\.|#", text))


def _is_figure(cell: Cell) -> bool:
    """Years are left out, because they head columns."""
    wordy = YEAR.fullmatch(cell.text.rstrip(",")) or re.search(r"[^\W\d]{4}", cell.text)
    names_a_rate = "%" in cell.text and "#tax" in terms_of(cell.text)  # `VAT 20%` is a label.
    return (
        not (wordy or names_a_rate) and bool(re.search(r"\d", cell.text)) and kind_of(cell.text) == "figure"
    )


def _distance(cell: Cell, box: Box) -> float:
    """How far a heading is from standing over a box: by their middles, less what they overlap."""
    overlap = min(cell.box[2], box[2]) - max(cell.box[0], box[0])
    return abs(cell.box[0] + cell.box[2] - box[0] - box[2]) / 2 - max(overlap, 0)


def _lines_up(a: Box, b: Box) -> bool:
    return min(abs(a[2] - b[2]), abs(a[0] + a[2] - b[0] - b[2]) / 2) < 0.006


def is_next_line(upper: Cell, lower: Cell) -> bool:
    return lower.box[1] - upper.box[3] < 1.4 * max(cell.box[3] - cell.box[1] for cell in (upper, lower))


def is_prose(cell: Cell) -> bool:
    return len(cell.words) >= _PROSE_WORDS and sum(word.text[0].islower() for word in cell.words) >= 5


class Tables:
    def __init__(self, text: PageText) -> None:
        self.text, self.grid = text, Grid(text)
        self.cells = [cell for row in self.grid.rows for cell in row]
        self._figures = {(cell.row, cell.column) for cell in self.cells if _is_figure(cell)}

    def is_figure(self, cell: Cell) -> bool:
        return (cell.row, cell.column) in self._figures

    def has_figures(self, row: int) -> bool:
        """Whether a row holds values, and is no header that numbers a column."""
        cells = self.grid.rows[row]
        count = sum(map(self.is_figure, cells))
        codes = sum(bool(re.search(r"\d", cell.text)) for cell in cells[1:] if not self.is_figure(cell))
        return count > 0 and count >= codes

    def is_a_table(self, picture: Box) -> bool:
        """A table's coloured rows pass for a picture. Its rows have a name, and figures that line up in columns."""
        rows = [[cell for cell in row if inside(cell.box, picture)] for row in self.grid.rows]
        rows = [self.grid.rows[row[0].row] for row in rows if any(map(self.is_figure, row))]
        named = [row for row in rows if any(has_word(cell.text) for cell in row[:-1][:2])]
        figures = [cell for row in named for cell in row[1:] if self.is_figure(cell)]

        def is_in_columns(row: Sequence[Cell]) -> bool:
            others = [cell.box for cell in figures if cell.row != row[0].row]
            last = [cell.box for cell in row[1:] if self.is_figure(cell)][-2:]
            return bool(last) and all(any(_lines_up(box, other) for other in others) for box in last)

        lined_up = list(filter(is_in_columns, named))
        # Two bars may happen to be as long as each other.
        return sum(len(row) - 1 for row in lined_up) > 2 and len(lined_up) >= 0.65 * len(rows)

    def headings(self, cell: Cell, box: Box) -> tuple[str, ...]:
        """The cells over this one's column, nearest first, if it is in a table."""
        row = self.grid.rows[cell.row]
        if not self.is_figure(cell) and not re.search(r"\d$", cell.text):
            headers = self.grid.headers(cell)[:1] if len(row) > 2 else []
            return tuple(header.text for header in headers if ": " not in header.text)
        columns = [other.box for other in row if self.is_figure(other)] or [box]
        box = cell.box if self.is_figure(cell) else box
        found: list[Cell] = []
        for at in range(cell.row - 1, max(-1, cell.row - _HEADING_ROWS), -1) if len(row) > 1 else ():
            if found and (found[-1].row - at > 2 or len(found) > 2 or self.has_figures(at)):
                break
            cells = self.grid.rows[at]
            if found and not is_next_line(cells[0], self.grid.rows[at + 1][0]):
                break
            # A title that starts at the margin, or a field with its value, heads no column.
            over = [
                c
                for c in cells
                if c.box[2]
                > min(b[0] for b in [*columns[-9:], box] if b[0] > row[0].box[0] or b is box) - 0.04
            ]
            over = [
                c
                for c in over
                if re.search(r"\w", c.text) and c.box[2] - c.box[0] < 0.5 and c.box[0] > row[0].box[0] - 0.1
            ]
            is_field = any(other.text.endswith(":") for other in cells[:-1]) and not cells[-1].text.endswith(
                ":"
            )
            spans_columns = len(over) == 1 and found and over[0].box[0] > row[0].box[0] + 0.1
            if (
                over
                and not (self.has_figures(at) or is_field)
                and (len(over) > 1 or spans_columns or len(columns) == 1 < len(cells))
            ):
                box = (self._run_of_years(found[0]) if found else None) or box
                nearest = min(over, key=lambda other: _distance(other, box))
                if _distance(nearest, box) < (0.2 if found else 0.07):
                    found.append(nearest)
        # Beside a lone figure, words far above are no heading: a receipt's total is not under `Amount`.
        in_table = len(columns) > 1 or (
            found and (cell.row - found[0].row <= 2 or len(row) > 2 or YEAR.search(found[0].text))
        )
        return tuple(header.text for header in found) if in_table else ()

    def _run_of_years(self, heading: Cell) -> Box | None:
        """Where a header gives its years more than once, the box of the run that this heading is in."""
        runs: list[list[Cell]] = []
        for cell in (cell for cell in self.grid.rows[heading.row] if YEAR.fullmatch(cell.text)):
            if not runs or any(cell.text == other.text for other in runs[-1]):
                runs.append([])
            runs[-1].append(cell)
        own = (run for run in runs if len(runs) > 1 and heading in run)
        return next((union(cell.box for cell in run) for run in own), None)

    def section(self, cell: Cell) -> str:
        """The nearest title that stands alone over this row, unless a total has closed it."""
        for at in range(cell.row - 1, max(-1, cell.row - _SECTION_ROWS), -1):
            cells = self.grid.rows[at]
            is_blank_field = cells[0].text.endswith(":") and self.grid.rows[at + 1][0].text.endswith(":")
            is_a_value = self.has_figures(at) or re.search(r": *\W?\d", cells[0].text)
            if len(cells) == 1 and not (is_a_value or is_blank_field) and len(cells[0].text) < 60:
                below = self.grid.rows[at + 1][0]
                margin = min(below.box[0], self.grid.rows[cell.row][0].box[0] + 0.03)
                if not below.text[0].islower() and cells[0].box[0] < margin + 0.02:
                    return cells[0].text
            elif cells and "#total" in terms_of(cells[0].text) and not cells[0].text.endswith(":"):
                break
        return ""

    def wrapped_lines(self, row: int) -> Iterator[Cell]:
        """The further lines of a row's description, as under a statement's transaction."""
        cells = self.grid.rows[row]
        starts = [cell.box[0] for cell in cells[1:] if not self.is_figure(cell)]
        for below in self.grid.rows[row + 1 : row + 1 + _WRAPPED_LINES] if self.has_figures(row) else ():
            if len(below) > 1 or not any(abs(below[0].box[0] - start) < 0.01 for start in starts):
                return
            yield below[0]

    @cached_property
    def _periods(self) -> list[Cell]:
        """The lines that give a year to the rows under them, where one table is printed for each of several."""
        alone = (row[0] for row in self.grid.rows if len(row) == 1 and not is_prose(row[0]))
        dated = [cell for cell in alone if len(years_in(cell.text)) == 1 and says_only_when(cell.text)]
        return dated if len({years_in(cell.text)[0] for cell in dated}) > 1 else []

    def period(self, cell: Cell) -> str:
        title = next((one for one in reversed(self._periods) if one.row < cell.row), None)
        between = self.grid.rows[title.row : cell.row] if title else []
        return title.text if title and not any(is_prose(row[0]) for row in between) else ""
