"""A page drawn with and without its text, and what the text changes."""

import math
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
import pypdfium2 as pdfium
from numpy.typing import NDArray
from PIL import Image, ImageFilter

from docjury.documents.pdfium import drawing
from docjury.documents.pdfium.contents import Contents
from docjury.documents.pdfium.drawing import Pixels
from docjury.documents.pdfium.glyphs import Glyph
from docjury.documents.types import Box, PageSize

_PIXELS = 48_000_000  # For all the drawings of a page together.


class Canvas:
    """It is in the PDF's own orientation. Each drawing is made once, when it is first needed."""

    def __init__(self, page: pdfium.PdfPage, contents: Contents, glyphs: Sequence[Glyph]) -> None:
        self._page, self._contents = page, contents
        self._drawn: dict[frozenset[int], Pixels] = {}
        self._changes: dict[tuple[frozenset[int], frozenset[int]], Pixels] = {}
        self.levels = frozenset(level for level in contents.levels if level >= 0)
        self.bounds = left, bottom, right, top = page.get_bbox()
        width, height = max(right - left, 1e-3), max(top - bottom, 1e-3)
        self.smallness = min(1, max(width, height) / 600)
        """A small page is shown enlarged."""
        sizes = sorted(min(g.box[3] - g.box[1], g.style.size * 9) for g in glyphs[::7] if g.letter.isalnum())
        small = max(3, sizes[len(sizes) // 10]) if sizes else 12
        self._largest = PageSize(_PIXELS // max(3, 2 * len(self.levels)), 12_000)
        self._dpi = 72 * min(max(1.3, 17 / small), self._largest.scale(width, height))
        rows, columns, _ = self.drawn(self.levels).shape
        self._across, self._down = columns / width, rows / height

    def drawn(self, levels: Collection[int]) -> Pixels:
        """The page with only these levels of text."""
        if (key := frozenset(levels)) not in self._drawn:
            with self._contents.only(key):
                turn = -self._page.get_rotation() % 360
                self._drawn[key] = drawing.pixels(self._page, self._largest, turn, dpi=self._dpi)
        return self._drawn[key]

    def change(self, more: Collection[int], fewer: Collection[int]) -> Pixels:
        """How much each pixel differs between two such drawings, in the colour that differs most."""
        if (key := (frozenset(more), frozenset(fewer))) not in self._changes:
            self._changes[key] = _difference(self.drawn(more), self.drawn(fewer))
        return self._changes[key]

    def added_by(self, level: int) -> Pixels:
        return self.change(self.levels, self.levels - {level})

    def place(self, box: Box | NDArray[np.float64]) -> tuple[Any, Any, Any, Any]:
        """A rectangle of the PDF in pixels. Each edge may be an array, for many rectangles at once."""
        x, y = self.bounds[0], self.bounds[3]
        across, down = self._across, self._down
        return (box[0] - x) * across, (y - box[3]) * down, (box[2] - x) * across, (y - box[1]) * down

    def cut(self, pixels: Pixels, box: Box, slack: int = 0) -> Pixels:
        """A rectangle of the PDF, and `slack` pixels more across the line that it is in."""
        left, top, right, bottom = self.place(box)
        if right - left < 3:
            left, right = left - slack / 2, right + slack / 2
        rows = slice(max(0, int(top - slack)), max(0, math.ceil(bottom + slack)))
        return pixels[rows, max(0, int(left)) : max(0, math.ceil(right))]

    def picture(self, box: Box, levels: Collection[int] = ()) -> Image.Image:
        """A rectangle of the page with only these levels of text."""
        return drawing.as_image(self.cut(self.drawn(levels), box))

    def has_marks(self, box: Box, levels: Collection[int] = ()) -> bool:
        """Whether anything with an edge is drawn in `box`, on the page with only these levels of text."""
        part = self.picture(box, levels)
        if min(part.size) < 3:
            return False
        return peak(np.asarray(part.filter(ImageFilter.FIND_EDGES))[1:-1, 1:-1]) > 60


def peak(pixels: Pixels) -> int:
    return int(pixels.max(initial=0))


def _difference(one: Pixels, other: Pixels) -> Pixels:
    """Few pixels differ at all, so only those are taken apart into their colours."""
    words = [each.view(np.uint32).ravel() for each in (one, other)]
    differing = np.flatnonzero(words[0] != words[1])
    a, b = (each[differing].view(np.uint8) for each in words)
    apart = np.maximum(a, b) - np.minimum(a, b)
    change = np.zeros(one.shape[:2], np.uint8)
    change.ravel()[differing] = np.maximum(np.maximum(apart[0::4], apart[1::4]), apart[2::4])
    return change
