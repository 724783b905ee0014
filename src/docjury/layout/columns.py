"""A table's amounts and the headers of its columns."""

import re
from collections.abc import Sequence

from docjury.layout.labels import heading_lines
from docjury.layout.page import Cell, overlap
from docjury.values.figures import Figure

_HEADER_REACH = 60


def are_aligned(one: Cell, other: Cell) -> bool:
    return overlap(one.box, other.box) > 0


def amount_in(cell: Cell) -> Figure | None:
    """The figure that a cell holds alone or after a label, unless that is a year, a day or a zero."""
    last = cell.values[-1] if cell.values and not cell.is_prose else None
    if not (last and (figure := last.figure)) or figure.is_year or last.after.strip(" .*"):
        return None
    is_alone = not last.before or last.before.endswith(": ")
    is_marked = figure.currency or not figure.digits.isdigit()
    is_a_month = re.fullmatch(r"\d\d?\.\d{4}", figure.digits)
    return figure if (is_alone or is_marked) and figure.digits.strip("0,.'") and not is_a_month else None


def has_amounts(line: Sequence[Cell]) -> bool:
    return any(map(amount_in, line[1:] or line))


def next_to(cell: Cell, step: int) -> Cell | None:
    """The cell just above (`step` -1) or just below (1), if it is near enough to belong with it."""
    return next(iter((cell.page.below if step > 0 else cell.page.above)(cell.whole, 2)), None)


def headers(cell: Cell) -> list[Cell]:
    """The cells that head this one's column, the nearest first, if it is in a table."""
    found: list[Cell] = []
    for at in heading_lines(cell, _HEADER_REACH) if len(cell.neighbours) > 1 else ():
        if found := [one for one in cell.page.lines[at] if are_aligned(cell, one)][-1:]:
            break
    while 0 < len(found) < 3 and (over := next_to(found[-1], -1)) and over.box[2] - over.box[0] < 0.5:
        if has_amounts(over.neighbours):
            break
        found.append(over)
    return found
