"""Glyphs that may not be the letters that the file says they are. These tests only choose what OCR looks at."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import closing
from functools import cache
from string import digits

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw
from numpy.typing import NDArray
from PIL import Image

from docjury.documents.layer import UNMAPPED
from docjury.documents.pdfium.canvas import Canvas
from docjury.documents.pdfium.glyphs import Glyph
from docjury.documents.pdfium.runs import Run

_GRID = (6, 9)
_FONTS = (
    "Helvetica",
    "Helvetica-Bold",
    "Helvetica-Oblique",
    "Times-Roman",
    "Times-Bold",
    "Times-Italic",
    "Courier",
)
_CLEARLY_NEARER = 0.8
_UNLIKE = 1.05  # Of at most 2.
_LIGATURE = "(?:ff[il]?|f[iljt]|t[tif]|tti|[sc]t|Th)"
_ODD = re.compile(r"(?<=[A-Za-z])[!\"#$%*?^~\u0180-\u019f\u01a2-\u01ae\u02c6-\u02dd](?=[a-z])")


def _outline(
    image: Image.Image, box: tuple[float, float, float, float], turn: int = 0
) -> NDArray[np.float64]:
    """A glyph's ink on a coarse grid, whatever its size and its contrast."""
    x, y = int(box[0]), int(box[1])
    part = image.crop((x, y, math.ceil(box[2]) + 1, math.ceil(box[3]) + 1))
    grid = _GRID[::-1] if turn % 180 else _GRID
    small = part.resize(grid, Image.Resampling.BILINEAR, (box[0] - x, box[1] - y, box[2] - x, box[3] - y))
    values = np.frombuffer(small.rotate(-turn, expand=True).tobytes(), np.uint8)
    centred: NDArray[np.float64] = values - values.sum() / len(values)
    return centred / (math.sqrt(centred @ centred) or 1)


@cache
def _models() -> NDArray[np.float64]:
    """For each digit, its outline in each of the fonts that pdfium has built in."""
    models = defaultdict(list)
    with closing(pdfium.PdfDocument.new()) as document, closing(document.new_page(320, 240)) as page:
        for row, font in enumerate(_FONTS):
            string = raw.FPDFPageObj_NewTextObj(document, font.encode(), 20)
            letters = [*map(ord, " ".join(digits)), 0]
            raw.FPDFText_SetText(string, (raw.FPDF_WCHAR * len(letters))(*letters))
            raw.FPDFPageObj_Transform(string, 1, 0, 0, 1, 10, 10 + 30 * row)
            raw.FPDFPage_InsertObject(page, string)
        with closing(page.render()) as bitmap, closing(page.get_textpage()) as layer:
            ink = bitmap.to_pil().convert("L").point(lambda value: 255 - value)
            for index in range(layer.count_chars()):
                if (letter := chr(raw.FPDFText_GetUnicode(layer, index))) in digits:
                    left, bottom, right, top = layer.get_charbox(index)
                    models[letter].append(_outline(ink, (left, 240 - top, right, 240 - bottom)))
    return np.array([models[digit] for digit in digits])


def _looks_like_its_digit(glyph: Glyph, canvas: Canvas, ink: Image.Image) -> bool:
    angle, box = glyph.style.angle, canvas.place(glyph.ink)
    if 5 < angle % 90 < 85 or min(box) < 0 or box[2] <= box[0] or box[3] <= box[1]:
        return True  # It cannot be told.
    outline = _outline(ink, box, round(angle / 90) * 90)
    distances = np.linalg.norm(_models() - outline, axis=2).min(axis=1)
    own = distances[int(glyph.letter)]
    return bool(own < _UNLIKE and distances.min() > _CLEARLY_NEARER * own)


def misshapen(runs: Sequence[Run], canvas: Canvas) -> list[list[Run]]:
    """For each glyph that does not look like its digit, the words that have it. Stand-in words count too."""
    uses: dict[object, list[tuple[Glyph, Run]]] = defaultdict(list)
    for run in runs:
        for glyph in run.glyphs:
            if glyph.letter in digits:
                uses[glyph.shape].append((glyph, run))
    groups = [[run] for run in runs if len(run.text) > 3 and all(g.is_stand_in for g in run.glyphs)]
    ink = Image.fromarray(canvas.change(canvas.levels, ()))
    for places in uses.values():
        largest = sorted(places, key=lambda place: -place[0].style.size)[:3]
        if not any(_looks_like_its_digit(glyph, canvas, ink) for glyph, _ in largest):
            groups.append(list(dict.fromkeys(run for _, run in places)))
    return groups


def ligatures(runs: Sequence[Run]) -> dict[Run, str]:
    """The words with a glyph that has no letter or an unlikely one, each with a pattern for the real word."""
    widths: dict[tuple[bytes, str], set[int]] = defaultdict(set)
    for run in runs:
        for glyph in _lone_stems(run):
            widths[glyph.style.font, glyph.letter].add(glyph.shape[2])
    gappy = _fonts_with_gaps(runs)
    return {run: pattern for run in runs if (pattern := _pattern(run, gappy, widths))}


def _fonts_with_gaps(runs: Sequence[Run]) -> set[bytes]:
    """Where a whole font is guessed, the guess is often right, and `survey` judges it."""
    guessed = Counter(glyph.style.font for run in runs for glyph in run.glyphs if glyph.guessed)
    used = Counter(glyph.style.font for run in runs for glyph in run.glyphs) if guessed else guessed
    return {font for font, count in guessed.items() if count < 0.3 * used[font]}


def _pattern(run: Run, gappy: set[bytes], widths: dict[tuple[bytes, str], set[int]]) -> str | None:
    if gappy and len(run.glyphs) > 1 and any(g.guessed and g.style.font in gappy for g in run.glyphs):
        return "".join(".{1,3}" if g.guessed else re.escape(g.letter) for g in run.glyphs)
    if UNMAPPED in run.text:
        return ".{0,3}".join(map(re.escape, run.text.split(UNMAPPED)))
    if _ODD.search(run.text) and not re.search("[/=:].", run.text):
        return _LIGATURE.join(map(re.escape, _ODD.split(run.text)))
    if any(g.shape[2] > 1.5 * min(widths[g.style.font, g.letter]) for g in _lone_stems(run)):
        return re.sub("[ft]", rf"(?:\g<0>|{_LIGATURE})", re.escape(run.text))
    return None


def _lone_stems(run: Run) -> list[Glyph]:
    """Each level `f` and `t` that is a glyph of its own. A wide one is a ligature known by its first letter."""
    if "f" not in run.text and "t" not in run.text:
        return []
    inks = [glyph.ink for glyph in run.glyphs]
    return [g for g in run.glyphs if g.letter in "ft" and not g.style.angle and inks.count(g.ink) == 1]
