"""Every letter of a page's text layer, seen or not, in pdfium's reading order and the PDF's coordinates."""

import ctypes
import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import compress, repeat
from typing import Any

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw
from numpy.typing import NDArray

from docjury.documents.layer import UNMAPPED
from docjury.documents.pdfium.contents import Contents
from docjury.documents.types import Box

_LIGATURE_CODES = "\x0b\x0c\x1c\x1d\x1e\x1f"  # Where TeX's fonts keep them. Python takes these for spaces.


@dataclass(slots=True, eq=False)
class Style:
    """What the letters of one string share."""

    handle: Any
    level: int
    font: bytes
    size: float
    angle: float
    """In degrees, anticlockwise."""
    baseline: float
    """Its distance from the page's origin, at right angles to the writing."""


@dataclass(slots=True, eq=False)
class Glyph:
    letter: str
    box: Box
    """Its advance by its font's height."""
    ink: Box
    style: Style
    after_space: bool
    guessed: bool
    """Whether the file gives it no letter, so that pdfium took its number in the font for one."""
    seen: bool = False

    @property
    def is_stand_in(self) -> bool:
        """Whether it is from an `ActualText`, whose letters pdfium spreads evenly over what is really drawn."""
        return self.box == self.ink and self.ink[3] - self.ink[1] < 0.99 * self.style.size

    @property
    def shape(self) -> tuple[bytes, str, int, int]:
        """The same for each use of one glyph in one direction."""
        left, bottom, right, top = self.ink
        unit = 200 / self.style.size
        return self.style.font, self.letter, round((right - left) * unit), round((top - bottom) * unit)


def read(page: pdfium.PdfPage, layer: pdfium.PdfTextPage, contents: Contents) -> list[Glyph]:
    glyphs = _listed(layer, contents)
    if len(contents.levels) < 2:
        return glyphs
    # pdfium leaves out a letter that repeats one in the same place, though that one may be the hidden one.
    counts = Counter(bytes(glyph.style.handle) for glyph in glyphs)
    listed = Counter(_printed(layer)[2])
    whole: dict[bytes, list[Glyph]] = defaultdict(list)
    for level in sorted(contents.levels):
        with contents.only([level]), closing(page.get_textpage()) as alone:
            if Counter(_printed(alone)[2]) <= listed:
                continue
            for glyph in _listed(alone, contents):
                whole[bytes(glyph.style.handle)].append(glyph)
    cut = {key: letters for key, letters in whole.items() if len(letters) > counts[key]}
    for letters in cut.values():
        letters[0].after_space = True
    kept = [glyph for glyph in glyphs if bytes(glyph.style.handle) not in cut]
    return kept + [glyph for letters in cut.values() for glyph in letters]


def _ask(function: Any, layer: pdfium.PdfTextPage, indexes: Sequence[int], *places: range) -> list[int]:
    """What one of pdfium's functions returns for each of these letters. It may also write to `places`.

    Addresses go in and out as plain numbers, which is several times faster than with ctypes' own pointers.
    """
    result = function.restype if function.restype in (ctypes.c_int, ctypes.c_uint) else ctypes.c_size_t
    signature = ctypes.PYFUNCTYPE(result, ctypes.c_void_p, ctypes.c_int, *[ctypes.c_void_p] * len(places))
    handle = ctypes.cast(layer.raw, ctypes.c_void_p)
    return list(map(ctypes.cast(function, signature), repeat(handle), indexes, *places))


def _addresses(table: NDArray[Any], column: int) -> range:
    """Where each row keeps this column."""
    start = table.ctypes.data + column * table.itemsize
    return range(start, start + table.nbytes, table.itemsize * table.shape[1])


def _boxes(layer: pdfium.PdfTextPage, indexes: Sequence[int]) -> NDArray[np.float64]:
    """For each letter, the four edges of its box and those of its ink."""
    loose, ink = np.zeros((len(indexes), 4), np.float32), np.zeros((len(indexes), 4))
    _ask(raw.FPDFText_GetLooseCharBox, layer, indexes, _addresses(loose, 0))  # Left, top, right, bottom.
    _ask(raw.FPDFText_GetCharBox, layer, indexes, *(_addresses(ink, edge) for edge in (0, 2, 1, 3)))
    return np.hstack([loose[:, [0, 3, 2, 1]], ink])


def _printed(layer: pdfium.PdfTextPage) -> tuple[list[str], list[int], list[int]]:
    """All the letters, the indexes of those that are not spaces, and the address of the string of each of these."""
    codes = _ask(raw.FPDFText_GetUnicode, layer, range(layer.count_chars()))
    known = {code: _letter(code) for code in set(codes)}
    letters = [known[code] for code in codes]
    printed = [at for at, letter in enumerate(letters) if letter]
    return letters, printed, _ask(raw.FPDFText_GetTextObject, layer, printed)


def _listed(layer: pdfium.PdfTextPage, contents: Contents) -> list[Glyph]:
    letters, printed, strings = _printed(layer)
    firsts = dict(zip(reversed(strings), reversed(printed), strict=True))
    styles = {string: _style(layer.raw, at, contents) for string, at in firsts.items() if string}
    indexes = [at for at, string in zip(printed, strings, strict=True) if string]
    boxes = _boxes(layer, indexes)
    edges = boxes.T.tolist()
    glyphs = map(
        Glyph,
        [letters[at] for at in indexes],
        zip(*edges[:4], strict=True),
        zip(*edges[4:], strict=True),
        [styles[string] for string in strings if string],
        (np.diff(indexes, prepend=-2) > 1).tolist(),
        [error == 1 for error in _ask(raw.FPDFText_HasUnicodeMapError, layer, indexes)],
    )
    return list(compress(glyphs, np.isfinite(boxes.sum(axis=1)).tolist()))


def _letter(code: int) -> str:
    """Empty for a space."""
    letter = chr(min(code, 0x10FFFF))
    if letter.isspace() and letter not in _LIGATURE_CODES:
        return ""
    if letter in "\x02\xad\ufffe":  # A hyphen at a line's end.
        return "-"
    return UNMAPPED if letter < " " or "\x7f" <= letter < "\xa0" or "\ue000" <= letter <= "\uf8ff" else letter


def _style(layer: Any, index: int, contents: Contents) -> Style:
    string = raw.FPDFText_GetTextObject(layer, index)
    known = contents.strings.get(bytes(string))
    matrix, x, y = raw.FS_MATRIX(), ctypes.c_double(), ctypes.c_double()
    raw.FPDFText_GetMatrix(layer, index, matrix)
    raw.FPDFText_GetCharOrigin(layer, index, x, y)
    size = raw.FPDFText_GetFontSize(layer, index)
    turn = math.atan2(matrix.b, matrix.a) + (math.pi if size < 0 else 0)
    return Style(
        string,
        known.level if known else 0,
        bytes(raw.FPDFTextObj_GetFont(string)),
        abs(size) * math.hypot(matrix.c, matrix.d) or 1,
        math.degrees(turn),
        y.value * math.cos(turn) - x.value * math.sin(turn),
    )
