"""Which letters a person can see: those whose absence would change the page's pixels.

That one test covers white, transparent, covered, clipped and switched-off text, however the file does it.
"""

import ctypes
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, compress, product
from typing import Literal

import numpy as np
import pypdfium2.raw as raw
from numpy.typing import NDArray
from PIL import Image, ImageChops

from docjury.documents.faint import is_noticed
from docjury.documents.limits import CONTRAST
from docjury.documents.pdfium.canvas import Canvas, peak
from docjury.documents.pdfium.drawing import Pixels
from docjury.documents.pdfium.glyphs import Glyph, Style
from docjury.documents.types import inside, union

_LARGE_PRINT = 48  # Pixels of height from which half of the usual contrast will do, as for a watermark.
_TINY = 1.7  # Points of ink: the capitals of a font of 2.4 points.
_NO_INK = 1e-2  # Points of width.
_CELL = 16  # Points. Copies of a letter are at most half of it apart.

Sight = Literal["none", "part", "whole"]


def mark_seen(glyphs: list[Glyph], canvas: Canvas) -> list[Glyph]:
    """Set each glyph's `seen`, and return the glyphs without those that only print another again."""
    twins = _twins(glyphs)
    impaired = _impaired(glyphs, canvas, twins)
    for glyph in glyphs:
        glyph.seen = True
    for word in _words(glyphs) if impaired else ():
        if not impaired.keys().isdisjoint(word):
            _mark_word(word, [impaired.get(glyph, "whole") for glyph in word])
    return _without_copies(glyphs, twins) if twins else glyphs


def _mark_word(word: Sequence[Glyph], sights: Sequence[Sight]) -> None:
    """A faint or cut letter counts among whole ones. Some fonts give their glyphs too large a box."""
    kinds = {sight for glyph, sight in zip(word, sights, strict=True) if glyph.letter.isalnum()}
    for glyph, sight in zip(word, sights, strict=True):
        glyph.seen = sight == "whole" or (sight == "part" and kinds == {"part", "whole"})
        if not glyph.letter.isalnum() and "whole" not in kinds and "part" in kinds:
            glyph.seen = False


def _impaired(glyphs: Sequence[Glyph], canvas: Canvas, twins: dict[Glyph, list[Glyph]]) -> dict[Glyph, Sight]:
    """The glyphs that are not wholly seen."""
    tiny = _tiny(glyphs, canvas)
    sights: dict[Glyph, Sight] = {}
    by_level: dict[int, list[Glyph]] = defaultdict(list)
    for glyph in glyphs:
        if glyph.style.level < 0 or glyph.style in tiny or not inside(glyph.box, canvas.bounds):
            sights[glyph] = "none"
        else:
            by_level[glyph.style.level].append(glyph)
    for level, own in by_level.items():
        sights |= _closer_looks(level, own, canvas, twins)
    impaired = {glyph: sight for glyph, sight in sights.items() if sight != "whole"}
    styles = {glyph.style for glyph in impaired}
    standing = {g.style for g in glyphs if g.style in styles and g.is_stand_in and g not in impaired}
    return {glyph: sight for glyph, sight in impaired.items() if glyph.style not in standing}


def _closer_looks(
    level: int, glyphs: Sequence[Glyph], canvas: Canvas, twins: dict[Glyph, list[Glyph]]
) -> dict[Glyph, Sight]:
    """How well those glyphs of one level are seen which do not pass the quick test."""
    added = canvas.added_by(level)
    sights = {glyph: _sight_of_twin(glyph, canvas) for glyph in glyphs if glyph in twins}
    sights |= {
        g: _sight(g, canvas, added) for g in _not_plainly_seen(glyphs, canvas, added) if g not in twins
    }
    if level > 0:
        for glyph in _not_plainly_seen(glyphs, canvas, canvas.change([level], ())):
            if sights.get(glyph) != "none" and _only_erases(glyph, canvas):
                sights[glyph] = "none"
    return sights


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
        if _is_faint(word, canvas):
            faint.update(word)
    for glyph in faint:
        glyph.seen = False
    return faint


def _is_faint(word: Sequence[Glyph], canvas: Canvas) -> bool:
    letters, size = [], 0.0
    for glyph in word:
        if glyph.letter.isalnum() and glyph.ink[2] - glyph.ink[0] >= _NO_INK:
            letters.append(glyph)
            if is_noticed(CONTRAST, size := max(size, _font_size(glyph) / canvas.smallness)):
                return False
    if not letters:
        return False
    drawn = peak(canvas.cut(canvas.change(canvas.levels, ()), union(one.ink for one in letters)))
    if not drawn or is_noticed(drawn, size):
        return False
    # Strokes that are thinner than a pixel are drawn paler than their ink.
    return not is_noticed(min(3 * drawn, _ink(letters[0], canvas)), size)


def _font_size(glyph: Glyph) -> float:
    """As the file states it, unless the glyph is drawn far larger or smaller than that."""
    drawn = max(glyph.ink[2] - glyph.ink[0], glyph.ink[3] - glyph.ink[1])
    return min(max(glyph.style.size, drawn), drawn / 0.4)


def _ink(glyph: Glyph, canvas: Canvas) -> float:
    """The contrast of its colour with what lies under it."""
    red, green, blue, alpha = (ctypes.c_uint() for _ in range(4))
    raw.FPDFPageObj_GetFillColor(glyph.style.handle, red, green, blue, alpha)
    x, y = glyph.box[0], glyph.box[1]
    ground = canvas.picture((x, y, x + glyph.style.size, y + glyph.style.size))
    colour = Image.new("RGB", ground.size, (red.value, green.value, blue.value))
    return peak(np.asarray(ImageChops.difference(ground, colour).convert("L"))) * alpha.value / 255


def _words(glyphs: Sequence[Glyph]) -> Iterator[Sequence[Glyph]]:
    starts = [at for at, glyph in enumerate(glyphs) if glyph.after_space or not at]
    return (glyphs[start:end] for start, end in zip(starts, [*starts[1:], len(glyphs)], strict=False))


def _not_plainly_seen(glyphs: Sequence[Glyph], canvas: Canvas, change: Pixels) -> Iterator[Glyph]:
    """Most letters pass a quick test: they change an upper and a lower row, left and right.

    For a point or a dash, one changed pixel in its middle row will do.
    """
    inks = np.fromiter(chain.from_iterable([glyph.ink for glyph in glyphs]), float).reshape(-1, 4).T
    height, width = change.shape
    left, top, right, bottom = canvas.place(inks)
    is_on_the_page = (left >= 0) & (top >= 0) & (right < width) & (bottom < height)
    left, top, right, bottom = np.where(is_on_the_page, [left, top, right, bottom], 0)
    changed = np.concatenate([[-np.inf], np.flatnonzero(change >= CONTRAST), [np.inf]])

    def reach(row: NDArray[np.float64]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """Each glyph's first and last changed pixel in its row, from its left. With none, the last is the lesser."""
        start = np.floor(row) * width + np.floor(left)
        end = start + np.floor(right) - np.floor(left) + 1
        return changed[changed.searchsorted(start)] - start, changed[changed.searchsorted(end) - 1] - start

    quarter, third = (bottom - top) / 4, (right - left) / 3
    firsts, lasts = np.array([reach(top + quarter), reach(bottom - quarter)]).swapaxes(0, 1)
    is_spread = (firsts.min(axis=0) <= 2 * third) & (lasts.max(axis=0) >= third)
    is_a_letter = (bottom - top >= 3) & (firsts <= lasts).all(axis=0) & is_spread
    is_a_mark = ~np.array([glyph.letter.isalnum() for glyph in glyphs]) & (inks[2] - inks[0] >= _NO_INK)
    is_a_mark &= np.less_equal(*reach((top + bottom) / 2))
    return compress(glyphs, (~(is_on_the_page & (is_a_letter | is_a_mark))).tolist())


def _sight(glyph: Glyph, canvas: Canvas, change: Pixels) -> Sight:
    if glyph.ink[2] - glyph.ink[0] < _NO_INK:
        return "whole" if _lacks_a_font(glyph, canvas) else "none"
    # A point is fainter than a stroke, may be drawn a pixel off, and losing it would change a figure.
    if not glyph.letter.isalnum():
        return "whole" if peak(canvas.cut(change, glyph.ink, slack=1)) >= CONTRAST * 0.6 else "none"
    part = canvas.cut(change, glyph.ink)
    least = CONTRAST // 2 if max(part.shape) >= _LARGE_PRINT else CONTRAST
    if (most := peak(part)) < least:
        return "part" if most >= least * 0.6 else "none"
    inked = part >= least // 2
    shares = (np.count_nonzero(lines) / lines.size for lines in (inked.any(axis=0), inked.any(axis=1)))
    return "whole" if min(shares) >= 0.45 else "part"


def _sight_of_twin(glyph: Glyph, canvas: Canvas) -> Sight:
    """Without one of two copies the page is the same, so ask what each adds alone, and what all do."""
    alone = canvas.change([glyph.style.level], ())
    together = peak(canvas.cut(canvas.change(canvas.levels, ()), glyph.ink))
    return _sight(glyph, canvas, alone) if 2 * together > peak(canvas.cut(alone, glyph.ink)) else "none"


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
            elif long > _NO_INK:
                sides[glyph.style].append(long)
    # A thin letter or two may be a whole string.
    return {s for s, longs in sides.items() if s not in legible and (max(longs) < least or len(longs) > 3)}


def _cell(glyph: Glyph, across: float = 0, up: float = 0) -> tuple[str, int, int]:
    return glyph.letter, int((glyph.box[0] + across) // _CELL), int((glyph.box[1] + up) // _CELL)


def _near_another_level(glyphs: Sequence[Glyph]) -> list[Glyph]:
    """The glyphs that are not of the commonest level, and those of it which stand by the same letter of another."""
    levels = Counter([glyph.style.level for glyph in glyphs])
    if len(levels) < 2:
        return []
    usual = levels.most_common(1)[0][0]
    cells = {_cell(glyph) for glyph in glyphs if glyph.style.level != usual}
    near = {(letter, x + dx, y + dy) for letter, x, y in cells for dx, dy in product((-1, 0, 1), repeat=2)}
    return [glyph for glyph in glyphs if _cell(glyph) in near]


def _twins(glyphs: Sequence[Glyph]) -> dict[Glyph, list[Glyph]]:
    """For each letter that is printed again in nearly the same place, as for bold or a shadow, the copies."""
    rows: dict[tuple[str, int, int], list[Glyph]] = defaultdict(list)
    twins: dict[Glyph, list[Glyph]] = defaultdict(list)
    for glyph in _near_another_level(glyphs):
        left, bottom, right, top = glyph.box
        near = min(0.18 * max(right - left, top - bottom), 0.8 * min(right - left, top - bottom), _CELL / 2)
        cells = {_cell(glyph, dx, dy) for dx in (-near, near) for dy in (-near, near)}
        for other in (other for cell in cells for other in rows.get(cell, [])[-40:]):
            if other.style.level != glyph.style.level and all(
                abs(a - b) <= near for a, b in zip(glyph.box, other.box, strict=True)
            ):
                twins[glyph].append(other)
                twins[other].append(glyph)
        rows[_cell(glyph)].append(glyph)
    return dict(twins)
