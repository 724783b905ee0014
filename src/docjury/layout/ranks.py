"""What sets a table's row apart besides its label: the row over it, and the columns in which it leads or trails."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from docjury.layout.page import Cell, Page, Span, Value, overlap
from docjury.prompts import phrase

_FULL_COLUMN = 0.8


class _Row(NamedTuple):
    label: Cell
    figures: dict[Value, float]

    def under(self, figure: Value) -> float | None:
        return next((size for own, size in self.figures.items() if overlap(own.box, figure.box) > 0), None)


def _row(line: Sequence[Cell]) -> _Row | None:
    label = next((cell for cell in line if cell.has_words and not cell.is_prose), None)
    figures = {
        value: float(figure.number) * (-1 if figure.sign == "-" else 1)
        for cell in (line[label.column + 1 :] if label else ())
        for value in cell.values
        if (figure := value.figure) and not figure.is_year and re.fullmatch(r"\d*\.?\d+", figure.number)
    }
    return _Row(label, figures) if label and figures else None


def _is_a_total(row: _Row, above: Sequence[_Row]) -> bool:
    sums = ((size, sum(one.under(value) or 0 for one in above)) for value, size in row.figures.items())
    return len(above) > 1 and any(size and abs(size - total) < 0.011 for size, total in sums)


def _blocks(page: Page) -> Iterator[tuple[str, list[_Row]]]:
    """The runs of rows between titles and totals, each with its title. A label may wrap onto a line of its own."""
    title, rows = "", list[_Row]()
    for line in page.lines:
        row = _row(line)
        is_a_title = not row and any(
            one.text.endswith(":") or one.text.isupper() or one.column for one in line
        )
        if is_a_title or (row and _is_a_total(row, rows)):
            yield title, rows
            title, rows = line[0].text.strip(" :") if is_a_title and len(line) == 1 else "", []
        elif row:
            rows.append(row)
    yield title, rows


def titles(page: Page) -> dict[Cell, str]:
    """For the label of each row with figures, the title of its run of rows. A total has none."""
    labels = (row.label for line in page.lines if (row := _row(line)))
    return dict.fromkeys(labels, "") | {row.label: title for title, rows in _blocks(page) for row in rows}


def _neighbours(page: Page) -> Iterator[tuple[str, Cell]]:
    """The rows of tables by the line over each, and their sections' titles by the title before each."""

    def called(cell: Cell) -> str:
        return re.sub(r"^\d+ ", "", cell.text).strip(" :")

    rows = [_row(line) for line in page.lines]
    heads = {
        at: line[0]
        for at, (line, following) in enumerate(zip(page.lines, rows[1:], strict=False))
        if following and len(line) == 1 and line[0].has_words and not line[0].is_prose
    }
    labels = heads | {at: row.label for at, row in enumerate(rows) if row}
    yield from (
        (phrase("row_below", label=called(labels[at - 1])), labels[at])
        for at in sorted(labels)
        if at - 1 in labels
    )
    yield from (
        (phrase("section_after", label=called(one)), other) for one, other in pairwise(heads.values())
    )


def _extremes(
    title: str, rows: Sequence[_Row], heading_of: Callable[[Span], str]
) -> Iterator[tuple[str, Cell]]:
    for value in max(rows, key=lambda row: len(row.figures)).figures:
        sizes = {row.label: size for row in rows if (size := row.under(value)) is not None}
        column = ", ".join(filter(None, [title, heading_of(value)])) or phrase("unnamed_column")
        if len(sizes) >= _FULL_COLUMN * len(rows):
            for kind, end in (("highest_row", max(sizes.values())), ("lowest_row", min(sizes.values()))):
                yield from ((phrase(kind, column=column), label) for label in sizes if sizes[label] == end)


def ranks(page: Page, heading_of: Callable[[Span], str]) -> Iterator[tuple[str, Cell]]:
    """Each description with the label of the row that it is true of."""
    yield from _neighbours(page)
    for title, rows in _blocks(page):
        yield from _extremes(title, rows, heading_of) if len(rows) > 1 else ()
