"""A table that has no arithmetic to go by: the lines under headings that name its columns."""

from collections.abc import Iterator, Sequence

from docjury.layout.page import Cell
from docjury.readers.cells import by_headings
from docjury.readers.sheet import Sheet
from docjury.readers.spans import Cells
from docjury.verify.vocabulary import Fit, terms_of

_WIDEST_GAP = 2.5
"""Between two rows, in heights of the text."""


def _rows_under(sheet: Sheet, heading: Sequence[Cell], columns: Sequence[str]) -> Iterator[Cells]:
    last = heading[0]
    for line in last.page.lines[last.line + 1 :]:
        is_far = line[0].box[1] - last.box[3] > _WIDEST_GAP * last.height
        if is_far or sheet.headings[line[0].order] is not heading or "total" in terms_of(line[0].text):
            return
        cells, last = by_headings(sheet, line, {}, columns), line[0]
        if len(cells) > max(1, len(columns) / 2):
            yield cells


def headed_rows(sheet: Sheet) -> Iterator[Cells]:
    for order, heading in sheet.headings.items():
        if heading and heading[0].order == order:
            fits = {name: max(sheet.fit(name, cell.text) for cell in heading) for name in sheet.columns}
            named = [name for name, fit in fits.items() if fit >= Fit.CLOSE]
            yield from _rows_under(sheet, heading, named) if 2 * len(named) >= len(fits) else ()
