"""Several documents on one sheet, such as receipts that were scanned together."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

from docjury.documents.types import WHOLE_PAGE, Box, PageText, Row, clipped, inside
from docjury.readers.page_marks import Marks, differ

_TRIED_GAPS = 3
_NARROWEST_GAP = 1.5
"""In heights of the text."""
_FEWEST_WORDS = 6


class Region(NamedTuple):
    box: Box
    is_sure: bool = True


def within(text: PageText, region: Box) -> PageText:
    """The page with only the words of a region, which stay where they are."""
    rows = ([[word for word in cell if inside(word.box, region)] for cell in row.cells] for row in text.rows)
    return replace(
        text,
        rows=tuple(Row.of([cell for cell in cells if cell]) for cells in rows if any(cells)),
        unsure=tuple(box for box in text.unsure if inside(box, region)),
    )


def _cuts(text: PageText, axis: int) -> list[float]:
    """The middles of the widest blank strips, down the page for axis 0 and across it for axis 1."""
    boxes = sorted((word.box for row in text.rows for word in row.words), key=lambda box: box[axis])
    gaps, reach = [], 0.0
    for at, box in enumerate(boxes):
        has_room = _FEWEST_WORDS <= at <= len(boxes) - _FEWEST_WORDS
        if has_room and box[axis] - reach > _NARROWEST_GAP * (box[3] - box[1]):
            gaps.append((box[axis] - reach, (box[axis] + reach) / 2))
        reach = max(reach, box[axis + 2])
    return [middle for _, middle in sorted(gaps, reverse=True)[:_TRIED_GAPS]]


def _halves(text: PageText, region: Box) -> Iterator[tuple[Box, Box]]:
    left, top, right, bottom = region
    for cut in _cuts(text, 1):
        yield clipped((left, top, right, cut)), clipped((left, cut, right, bottom))
    for cut in _cuts(text, 0):
        yield clipped((left, top, cut, bottom)), clipped((cut, top, right, bottom))


def _is_whole(marks: Marks) -> bool:
    """A payment slip repeats a total and a number, but has no rows."""
    return bool(marks.total and marks.has_rows and (marks.date or marks.number or marks.issuer))


def regions_of(text: PageText, marks: Callable[[PageText], Marks], region: Box = WHOLE_PAGE) -> list[Region]:
    """A sheet is cut along a blank strip wherever each side has rows and a total of its own."""
    for halves in _halves(text, region):
        first = marks(within(text, halves[0]))
        if not _is_whole(first) or not _is_whole(second := marks(within(text, halves[1]))):
            continue
        has_own_heads = (first.date and second.date) or differ(first.number, second.number)
        is_one = first.number and first.number == second.number
        if not is_one and (has_own_heads or (differ(first.issuer, second.issuer) and not first.number)):
            is_sure = bool(has_own_heads and first.issuer and second.issuer)
            found = (one for half in halves for one in regions_of(within(text, half), marks, half))
            return [Region(one.box, one.is_sure and is_sure) for one in found]
    return [Region(region)]
