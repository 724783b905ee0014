"""A page as pixels, and where a place in the PDF's coordinates is on them."""

from contextlib import closing

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw
from numpy.typing import NDArray
from PIL import Image

from docjury.documents.types import WHOLE_PAGE, Box, PageSize, turned

Pixels = NDArray[np.uint8]
_LARGEST = PageSize(pixels=36_000_000, side=30_000)


def pixels(
    page: pdfium.PdfPage, size: PageSize, turn: int = 0, box: Box = WHOLE_PAGE, dpi: float | None = None
) -> Pixels:
    """The part `box` of the page turned by `turn`, as large as `size` and `dpi` allow.

    A pixel is four bytes: blue, green, red, and one without meaning.
    """
    width, height = page.get_size()[:: -1 if turn % 180 else 1]
    part = max(1e-3, (box[2] - box[0]) * width), max(1e-3, (box[3] - box[1]) * height)
    if dpi is None and size == PageSize():
        dpi = 200
    across, down = size.fit(*part, min(_LARGEST.scale(*part), dpi / 72 if dpi else 1000))
    whole = round(width * across / part[0]), round(height * down / part[1])
    place = (-round(box[0] * whole[0]), -round(box[1] * whole[1]), *whole, turn // 90, raw.FPDF_ANNOT)
    drawn = np.full((down, across, 4), 255, np.uint8)
    memory = np.ctypeslib.as_ctypes(drawn.ravel())
    with closing(pdfium.PdfBitmap.new_native(across, down, raw.FPDFBitmap_BGRx, buffer=memory)) as bitmap:
        raw.FPDF_RenderPageBitmap(bitmap, page, *place)
        if page.formenv:
            raw.FPDF_FFLDraw(page.formenv, bitmap, page, *place)
    return drawn


def as_image(drawn: Pixels) -> Image.Image:
    return Image.frombytes("RGB", drawn.shape[1::-1], np.ascontiguousarray(drawn), "raw", "BGRX")


class Placer:
    """From the PDF's coordinates to the page as it is displayed."""

    def __init__(self, page: pdfium.PdfPage) -> None:
        self._x, low, far, self._y = page.get_bbox()
        self._width, self._height, self._rotation = (
            far - self._x or 1,
            self._y - low or 1,
            page.get_rotation(),
        )

    def box(self, box: Box) -> Box:
        """In fractions of the page."""
        left, right = (box[0] - self._x) / self._width, (box[2] - self._x) / self._width
        top, bottom = (self._y - box[3]) / self._height, (self._y - box[1]) / self._height
        if right < left or bottom < top:
            (left, right), (top, bottom) = sorted((left, right)), sorted((top, bottom))
        return turned((left, top, right, bottom), self._rotation)

    def angle(self, anticlockwise: float) -> float:
        """In degrees, clockwise."""
        return float((self._rotation - anticlockwise + 180) % 360 - 180)
