"""What stands round a cell on its page."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from docjury.documents.types import Box, PageText, Word, union
from docjury.values.figures import Figure, figures
from docjury.values.grammar import PROSE_WORDS, without_raised

_FIGURE = re.compile(r"\W*(?!(?:19|20)\d\d\W*$)\d[\d\W]*|\W+")


@dataclass(frozen=True)
class Cell:
    row: int
    column: int
    words: list[Word]

    @cached_property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)

    @cached_property
    def plain(self) -> str:
        """The text as values are read from it, without footnote marks."""
        return " ".join(filter(None, (without_raised(word.text) for word in self.words)))

    @property
    def is_prose(self) -> bool:
        return len(self.words) >= PROSE_WORDS

    @cached_property
    def amount(self) -> Figure | None:
        """The figure that the cell holds alone or after a label, unless that is a year, a day or a zero."""
        last = figures(self.plain)[-1:] if not self.is_prose else ()
        if (
            not last
            or last[0].is_year
            or not last[0].digits.strip("0,.'")
            or self.plain[last[0].end :].strip(" .*")
        ):
            return None
        alone = not last[0].start or self.plain[: last[0].start].endswith(": ")
        marked = last[0].currency or not last[0].digits.isdigit()
        dated = re.fullmatch(r"\d\d?\.\d\d?\.\d+|\d\d?\.\d{4}", last[0].digits)
        return last[0] if (alone or marked) and not dated else None

    @cached_property
    def box(self) -> Box:
        return union(word.box for word in self.words)

    @cached_property
    def is_figure(self) -> bool:
        """Years are left out, because they head columns."""
        return bool(_FIGURE.fullmatch(self.text))


def has_amounts(row: Sequence[Cell]) -> bool:
    return any(cell.amount for cell in (row[1:] or row))


def overlap(a: Box, b: Box) -> bool:
    """Whether one box is over or under the other."""
    return min(a[2], b[2]) > max(a[0], b[0])


class Grid:
    """A page's cells, with their neighbours."""

    def __init__(self, text: PageText) -> None:
        self.text = text
        self.rows = [
            [Cell(row, column, words) for column, words in enumerate(line.cells)]
            for row, line in enumerate(text.rows)
        ]

    @cached_property
    def plain(self) -> str:
        """The cells' plain text. A tab parts two cells, and a newline two rows."""
        return "\n".join("\t".join(cell.plain for cell in row) for row in self.rows)

    def offset(self, cell: Cell) -> int:
        """Where a cell begins in `plain`."""
        earlier = [
            *(one for row in self.rows[: cell.row] for one in row),
            *self.rows[cell.row][: cell.column],
        ]
        return sum(len(one.plain) + 1 for one in earlier)

    def beside(self, cell: Cell, step: int) -> Cell | None:
        """The cell just above (`step` -1) or just below (1), if it is near enough to belong with it."""
        for row in range(cell.row + step, cell.row + 4 * step, step):
            for other in self.rows[row] if 0 <= row < len(self.rows) else ():
                if overlap(cell.box, other.box):
                    gap = max(other.box[1] - cell.box[3], cell.box[1] - other.box[3])
                    in_order = step * (other.box[1] - cell.box[1]) > 0
                    return other if in_order and gap < 2 * (cell.box[3] - cell.box[1]) else None
        return None

    def headers(self, cell: Cell) -> list[Cell]:
        """The cells that head this one's column, if it is in a table."""
        if len(self.rows[cell.row]) < 2:
            return []
        found: list[Cell] = []
        for at in range(cell.row - 1, max(-1, cell.row - 60), -1):
            if found and (found[-1].row - at > 2 or len(found) > 2):
                break
            row = self.rows[at]
            over = [other for other in row if overlap(cell.box, other.box)]
            if not over or any(other.is_figure and re.search(r"\d", other.text) for other in row):
                continue
            # A header has about as many cells as the row; one above it may span several columns.
            wide_enough = len(row) >= max(2, min(3, len(self.rows[cell.row]) - 1))
            if wide_enough or (found and over[-1].box[2] - over[-1].box[0] < 0.5):
                found.append(over[-1])
        return found
