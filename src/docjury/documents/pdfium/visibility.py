"""Which letters a person can see: those whose absence would change the page's pixels.

That one test covers white, transparent, covered, clipped and switched-off text, however the file does it.
"""

import ctypes
import math
import statistics
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import reduce
from typing import Literal, cast

import pypdfium2 as pdfium
import pypdfium2.raw as raw
from PIL import Image, ImageChops, ImageFilter

from docjury.documents.faint import is_noticed
from docjury.documents.limits import CONTRAST
from docjury.documents.pdfium import drawing
from docjury.documents.pdfium.contents import Contents
from docjury.documents.pdfium.glyphs import Glyph, Style
from docjury.documents.types import Box, PageSize, inside, union

_PIXELS = 48_000_000  # For all the drawings of a page together.
_LARGE_PRINT = 48  # Pixels of height from which half of the usual contrast will do, as for a watermark.
_TINY = 1.7  # Points of ink: the capitals of a font of 2.4 points.

Sight = Literal["none", "part", "whole"]


class Canvas:
    """The page drawn with and without its text, in the PDF's own orientation."""

    def __init__(self, page: pdfium.PdfPage, contents: Contents, glyphs: Sequence[Glyph]) -> None:
        self._page, self._contents = page, contents
        self._drawn: dict[frozenset[int], Image.Image] = {}
        self._changes: dict[tuple[frozenset[int], frozenset[int]], Image.Image] = {}
        self.levels = frozenset(level for level in contents.levels if level >= 0)
        self.bounds = left, bottom, right, top = page.get_bbox()
        width, height = max(right - left, 1e-3), max(top - bottom, 1e-3)
        self.smallness = min(1, max(width, height) / 600)
        """A small page is shown enlarged."""
        sizes = sorted(min(g.box[3] - g.box[1], g.style.size * 9) for g in glyphs[::7] if g.letter.isalnum())
        small = max(3, sizes[len(sizes) // 10]) if sizes else 12
        self._largest = PageSize(_PIXELS // max(3, 2 * len(self.levels)), 12_000)
        self._dpi = 72 * min(max(1.3, 17 / small), self._largest.scale(width, height))
        size = self.drawn(self.levels).size
        self._across, self._down = size[0] / width, size[1] / height

    def drawn(self, levels: Collection[int]) -> Image.Image:
        """The page with only these levels of text."""
        if (key := frozenset(levels)) not in self._drawn:
            with self._contents.only(key):
                turn = -self._page.get_rotation() % 360
                self._drawn[key] = drawing.render(self._page, self._largest, turn, dpi=self._dpi)
        return self._drawn[key]

    def change(self, more: Collection[int], fewer: Collection[int]) -> Image.Image:
        """How much each pixel differs between two such drawings."""
        if (key := (frozenset(more), frozenset(fewer))) not in self._changes:
            colours = ImageChops.difference(self.drawn(more), self.drawn(fewer)).split()
            self._changes[key] = reduce(ImageChops.lighter, colours)
        return self._changes[key]

    def added_by(self, level: int) -> Image.Image:
        return self.change(self.levels, self.levels - {level})

    def place(self, box: Box) -> Box:
        """A rectangle of the PDF in pixels."""
        x, y = self.bounds[0], self.bounds[3]
        across, down = self._across, self._down
        return (box[0] - x) * across, (y - box[3]) * down, (box[2] - x) * across, (y - box[1]) * down

    def cut(self, image: Image.Image, box: Box, slack: int = 0) -> Image.Image:
        """A rectangle of the PDF, and `slack` pixels more across the line that it is in."""
        left, top, right, bottom = self.place(box)
        top, bottom = top - slack, bottom + slack
        if right - left < 3:
            left, right = left - slack / 2, right + slack / 2
        x, y = min(max(0, int(left)), image.width), min(max(0, int(top)), image.height)
        far, low = min(math.ceil(right), image.width), min(math.ceil(bottom), image.height)
        return image.crop((x, y, max(x, far), max(y, low)))

    def has_marks(self, box: Box, levels: Collection[int] = ()) -> bool:
        """Whether anything with an edge is drawn in `box`, on the page with only these levels of text."""
        part = self.cut(self.drawn(levels), box)
        if min(part.size) < 3:
            return False
        edges = part.filter(ImageFilter.FIND_EDGES).crop((1, 1, part.width - 1, part.height - 1))
        return any(_peak(colour) > 60 for colour in edges.split())


def _peak(image: Image.Image) -> int:
    return cast(int, image.getextrema()[1]) if image.width and image.height else 0


def _at_least(image: Image.Image, least: int) -> bytes:
    """A byte for each pixel: 1 where it reaches `least`, else 0."""
    return image.tobytes().translate(bytes(least) + b"\1" * (256 - least))


def mark_seen(glyphs: Sequence[Glyph], canvas: Canvas) -> list[Glyph]:
    """Set each glyph's `seen`, and return the glyphs without those that only print another again."""
    tiny, twins = _tiny(glyphs, canvas), _twins(glyphs) if len({g.style.level for g in glyphs}) > 1 else {}
    masks = {level: _at_least(canvas.added_by(level), CONTRAST) for level in canvas.levels}
    width, height = canvas.drawn(canvas.levels).size
    sights: dict[Glyph, Sight] = {}
    for glyph in glyphs:
        level = glyph.style.level
        if level < 0 or glyph.style in tiny or not inside(glyph.box, canvas.bounds):
            sights[glyph] = "none"
        elif glyph in twins:
            sights[glyph] = _sight_of_twin(glyph, canvas)
        elif _plainly_seen(canvas.place(glyph.ink), masks[level], width, height):
            sights[glyph] = "whole"
        else:
            sights[glyph] = _sight(glyph, canvas, canvas.added_by(level))
        if level > 0 and sights[glyph] != "none" and _only_erases(glyph, canvas):
            sights[glyph] = "none"
    standing = {glyph.style for glyph in glyphs if glyph.is_stand_in and sights[glyph] == "whole"}
    sights |= {glyph: "whole" for glyph in glyphs if glyph.style in standing} if standing else {}
    for word in _words(glyphs):
        if all(sights[glyph] == "whole" for glyph in word):
            for glyph in word:
                glyph.seen = True
            continue
        # A faint or cut letter counts among whole ones. Some fonts give their glyphs too large a box.
        kinds = {sights[glyph] for glyph in word if glyph.letter.isalnum()}
        for glyph in word:
            sight = sights[glyph]
            glyph.seen = sight == "whole" or (sight == "part" and kinds == {"part", "whole"})
            if not glyph.letter.isalnum() and "whole" not in kinds and "part" in kinds:
                glyph.seen = False
    return _without_copies(glyphs, twins)


def _without_copies(glyphs: Sequence[Glyph], twins: dict[Glyph, list[Glyph]]) -> list[Glyph]:
    """A hidden word stays whole, though the word that was typed over it shares some of its letters."""

    def is_a_copy(glyph: Glyph) -> bool:
        others = twins.get(glyph, ())
        return any(one.seen and (not glyph.seen or one.style.level < glyph.style.level) for one in others)

    kept: list[Glyph] = []
    for word in _words(glyphs):
        hidden = {glyph.style for glyph in word if not glyph.seen and not is_a_copy(glyph)}
        kept += (one for one in word if not is_a_copy(one) or (not one.seen and one.style in hidden))
    return kept


def mark_faint(glyphs: Sequence[Glyph], canvas: Canvas) -> set[Glyph]:
    """Take `seen` from the words that are too small for how pale they are, and return their glyphs."""
    faint: set[Glyph] = set()
    for word in _words([glyph for glyph in glyphs if glyph.style.level >= 0]):
        letters = [one for one in word if one.letter.isalnum() and one.ink[2] - one.ink[0] >= 1e-2]
        if not letters or is_noticed(CONTRAST, size := max(map(_font_size, letters)) / canvas.smallness):
            continue
        drawn = _peak(canvas.cut(canvas.change(canvas.levels, ()), union(one.ink for one in letters)))
        if not drawn or is_noticed(drawn, size):
            continue
        # Strokes that are thinner than a pixel are drawn paler than their ink.
        if not is_noticed(min(3 * drawn, _ink(letters[0], canvas)), size):
            faint.update(word)
    for glyph in faint:
        glyph.seen = False
    return faint


def _font_size(glyph: Glyph) -> float:
    """As the file states it, unless the glyph is drawn far larger or smaller than that."""
    drawn = max(glyph.ink[2] - glyph.ink[0], glyph.ink[3] - glyph.ink[1])
    return min(max(glyph.style.size, drawn), drawn / 0.4)


def _ink(glyph: Glyph, canvas: Canvas) -> float:
    """The contrast of its colour with what lies under it."""
    red, green, blue, alpha = (ctypes.c_uint() for _ in range(4))
    raw.FPDFPageObj_GetFillColor(glyph.style.handle, red, green, blue, alpha)
    x, y = glyph.box[0], glyph.box[1]
    ground = canvas.cut(canvas.drawn(()), (x, y, x + glyph.style.size, y + glyph.style.size))
    colour = Image.new("RGB", ground.size, (red.value, green.value, blue.value))
    return _peak(ImageChops.difference(ground, colour).convert("L")) * alpha.value / 255


def _words(glyphs: Sequence[Glyph]) -> Iterator[Sequence[Glyph]]:
    starts = [at for at, glyph in enumerate(glyphs) if glyph.after_space or not at]
    return (glyphs[start:end] for start, end in zip(starts, [*starts[1:], len(glyphs)], strict=False))


def _plainly_seen(box: Box, mask: bytes, width: int, height: int) -> bool:
    """The quick test that most letters pass: they change an upper and a lower row, left and right."""
    left, top, right, bottom = box
    if left < 0 or top < 0 or right >= width or bottom >= height or bottom - top < 3:
        return False
    quarter, third = (bottom - top) / 4, (right - left) / 3
    upper, lower = int(top + quarter) * width, int(bottom - quarter) * width
    start, end = int(left), int(right) + 1
    sides = mask[upper + start : upper + end], mask[lower + start : lower + end]
    if 1 not in sides[0] or 1 not in sides[1]:
        return False
    return min(sides[0].find(1), sides[1].find(1)) <= 2 * third and (
        max(sides[0].rfind(1), sides[1].rfind(1)) >= third
    )


def _sight(glyph: Glyph, canvas: Canvas, change: Image.Image) -> Sight:
    if glyph.ink[2] - glyph.ink[0] < 1e-2:
        return "whole" if _lacks_a_font(glyph, canvas) else "none"
    # A point is fainter than a stroke, may be drawn a pixel off, and losing it would change a figure.
    if not glyph.letter.isalnum():
        return "whole" if _peak(canvas.cut(change, glyph.ink, slack=1)) >= CONTRAST * 0.6 else "none"
    part = canvas.cut(change, glyph.ink)
    least = CONTRAST // 2 if max(part.size) >= _LARGE_PRINT else CONTRAST
    if (peak := _peak(part)) < least:
        return "part" if peak >= least * 0.6 else "none"
    columns, rows = Image.frombytes("L", part.size, _at_least(part, least // 2)).getprojection()
    return "whole" if min(statistics.fmean(columns), statistics.fmean(rows)) >= 0.45 else "part"


def _sight_of_twin(glyph: Glyph, canvas: Canvas) -> Sight:
    """Without one of two copies the page is the same, so ask what each adds alone, and what all do."""
    alone = canvas.change([glyph.style.level], ())
    together = _peak(canvas.cut(canvas.change(canvas.levels, ()), glyph.ink))
    return _sight(glyph, canvas, alone) if 2 * together > _peak(canvas.cut(alone, glyph.ink)) else "none"


def _only_erases(glyph: Glyph, canvas: Canvas) -> bool:
    """White letters on top of black ones change the page, but nobody can read them."""
    level = glyph.style.level
    alone = _sight(glyph, canvas, canvas.change([level], ()))
    return alone == "none" and canvas.has_marks(glyph.box, canvas.levels - {level})


def _lacks_a_font(glyph: Glyph, canvas: Canvas) -> bool:
    """Whether only this machine fails to draw the letter, as with Chinese in a font that is not embedded."""
    string = glyph.style.handle
    if glyph.letter < "\u0370":
        return False
    if raw.FPDFFont_GetIsEmbedded(raw.FPDFTextObj_GetFont(string)):
        return False
    return _ink(glyph, canvas) > 4 * CONTRAST


def _tiny(glyphs: Sequence[Glyph], canvas: Canvas) -> set[Style]:
    """The strings that are too small or too squeezed to read."""
    least = _TINY * canvas.smallness
    legible, sides = set(), defaultdict(list)
    for glyph in glyphs:
        if glyph.style not in legible and glyph.letter.isalnum():
            thin, long = sorted((glyph.ink[2] - glyph.ink[0], glyph.ink[3] - glyph.ink[1]))
            if long >= least and thin >= least / 3:
                legible.add(glyph.style)
            elif long > 1e-2:
                sides[glyph.style].append(long)
    # A thin letter or two may be a whole string.
    return {s for s, longs in sides.items() if s not in legible and (max(longs) < least or len(longs) > 3)}


def _twins(glyphs: Sequence[Glyph]) -> dict[Glyph, list[Glyph]]:
    """For each letter that is printed again in nearly the same place, as for bold or a shadow, the copies."""
    rows: dict[tuple[str, int, int], list[Glyph]] = defaultdict(list)
    twins: dict[Glyph, list[Glyph]] = defaultdict(list)
    for glyph in glyphs:
        left, bottom, right, top = glyph.box
        near = min(0.18 * max(right - left, top - bottom), 0.8 * min(right - left, top - bottom), 8)
        cells = {
            (glyph.letter, int((left + dx) // 16), int((bottom + dy) // 16))
            for dx in (-near, near)
            for dy in (-near, near)
        }
        for other in (other for cell in cells for other in rows.get(cell, [])[-40:]):
            if other.style.level != glyph.style.level and all(
                abs(a - b) <= near for a, b in zip(glyph.box, other.box, strict=True)
            ):
                twins[glyph].append(other)
                twins[other].append(glyph)
        rows[glyph.letter, int(left // 16), int(bottom // 16)].append(glyph)
    return dict(twins)
