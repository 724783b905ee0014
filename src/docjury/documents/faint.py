"""Print that is there, but so small and pale that nobody notices it. It counts as hidden."""

import statistics
from dataclasses import replace
from typing import cast

from PIL import Image

from docjury.documents.rows import Line, Sheet
from docjury.documents.types import Box, clipped, turned, union

_LEAST = 1440
"""Contrast times the square of the size: 2.4 points in black, 4 in mid grey and 6 in pale grey."""
_PAGE_WIDTH = 595
_BOX_TO_FONT = 1.2
_SMALL_IN_A_PICTURE = 4.5


def is_noticed(contrast: float, points: float) -> bool:
    """`contrast` is of 255, and `points` is the font's size."""
    return contrast * points**2 >= _LEAST


def without_faint(
    sheet: Sheet, image: Image.Image, *, is_a_scan: bool = False, page_width: int | None = None
) -> Sheet:
    """What OCR read in the image, with such lines moved to `hidden`.

    A scan has no true size, and all its print may be faded. There a line must also be far smaller than most.
    If the image is a part of a page, `page_width` is the pixels along that page's shorter side.
    """

    def box_of(line: Line) -> Box:
        left, top, right, bottom = clipped(turned(union(word.box for word in line.words), -sheet.turn))
        return left * image.width, top * image.height, right * image.width, bottom * image.height

    def size_of(line: Line) -> float:
        left, top, right, bottom = box_of(line)
        across = bottom - top if (line.turn + sheet.turn) % 180 == 0 else right - left
        return across * _PAGE_WIDTH / (page_width or min(image.size)) / _BOX_TO_FONT

    def is_faint(line: Line) -> bool:
        if not 0 < (size := size_of(line)) < small:
            return False
        ranges = (
            cast(tuple[int, int], one.getextrema() or (0, 0)) for one in image.crop(box_of(line)).split()
        )
        return not is_noticed(max(high - low for low, high in ranges), size)

    small = _SMALL_IN_A_PICTURE
    if is_a_scan and sheet.lines:
        small = min(small, 0.6 * statistics.median_high(map(size_of, sheet.lines)))
    hidden = list(filter(is_faint, sheet.lines))
    return replace(sheet, lines=[line for line in sheet.lines if line not in hidden], hidden=hidden)
