"""Letters to words, by where they stand on the page."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from docjury.documents.layer import UNMAPPED
from docjury.documents.pdfium.glyphs import Glyph
from docjury.documents.pdfium.letters import in_logical_order, printable
from docjury.documents.types import Box, union

_BIN = 6  # Points.
_GOES_ON = re.compile(r"[\d.,)/a-zß-ÿ-]")
_SEAM = re.compile(r"[\d.,(/$€£¥-][\d.,)/-]|[A-Za-zÀ-ÿ][a-zß-ÿ]")


@dataclass(slots=True, eq=False)
class Run:
    """A word in the PDF's coordinates. `start` and `end` are measured along its writing."""

    glyphs: list[Glyph]
    text: str
    box: Box
    start: float
    end: float
    height: float

    @classmethod
    def of(cls, glyphs: list[Glyph]) -> "Run":
        boxes, angle = [glyph.box for glyph in glyphs], glyphs[0].style.angle
        text = printable(in_logical_order("".join([glyph.letter for glyph in glyphs]), boxes, angle))
        left, bottom, right, top = box = union(boxes)
        cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
        middle = ((left + right) * cos + (bottom + top) * sin) / 2
        length, height = (right - left, top - bottom)[:: 1 if abs(cos) > abs(sin) else -1]
        return cls(glyphs, text, box, middle - length / 2, middle + length / 2, max(height, 1e-3))

    def add(self, other: "Run", text: str | None = None) -> None:
        self.text += other.text if text is None else text
        self.glyphs += other.glyphs
        self.box, self.end = union([self.box, other.box]), other.end

    def rise(self, other: "Run") -> float:
        """How far the baseline of `other` is above this one's, in heights of this word."""
        mine, theirs = self.glyphs[-1].style, other.glyphs[0].style
        if abs(mine.angle - theirs.angle) > 1:
            return math.inf
        return (theirs.baseline - mine.baseline) / self.height

    @property
    def is_blank(self) -> bool:
        """A lone glyph without a letter is a bullet or an ornament."""
        return self.text in ("", UNMAPPED)


def gap(last: Box, box: Box) -> float:
    return max(box[0] - last[2], last[0] - box[2], box[1] - last[3], last[1] - box[3])


def split(glyphs: Sequence[Glyph], *, seen: bool) -> list[Run]:
    """The seen or the unseen words. One ends at a space, at a gap, and where raised digits begin."""
    words: list[list[Glyph]] = []
    last, skipped = None, False
    for glyph in glyphs:
        if glyph.seen != seen:
            last, skipped = None if glyph.after_space else last, True
            continue
        # Where part of a string is left out, as a hidden comma may be, the rest of that string reads on.
        if (
            last
            and not glyph.after_space
            and (last.style is glyph.style or not skipped)
            and _adjoins(last, glyph)
        ):
            words[-1].append(glyph)
        else:
            words.append([glyph])
        last, skipped = glyph, False
    return [Run.of(word) for word in words]


def _adjoins(last: Glyph, glyph: Glyph) -> bool:
    a, b = last.box, glyph.box
    if last.style is glyph.style and a[1] == b[1] and a[0] <= b[0] <= a[2] + 0.3 * (a[3] - a[1]):
        return True  # Nearly all do, and this is quick to tell.
    space = gap(a, b)
    if space > 0 and space > 0.4 * max(a[2] - a[0], a[3] - a[1]):
        return False
    return last.style is glyph.style or not _steps_up(last, glyph)


def _steps_up(last: Glyph, glyph: Glyph) -> bool:
    low, high = last.style, glyph.style
    if abs(low.angle - high.angle) > 1:
        return False
    raised = high.baseline - low.baseline > 0.12 * low.size and high.size < 0.92 * low.size
    return raised and (glyph.letter.isdigit() or glyph.letter in "(-−")


def neighbours(runs: Sequence[Run], others: Sequence[Run], reach: float) -> Iterator[tuple[Run, Run]]:
    """Each word with the `others` that start within `reach` heights of its end, in whatever order they were drawn."""
    starting: dict[int, list[Run]] = defaultdict(list)
    for run in others:
        starting[int(run.start // _BIN)].append(run)
    for run in sorted(runs if others else (), key=lambda run: -run.start):
        least, most = run.end - 0.2 * run.height, run.end + reach * run.height
        for place in range(int(least // _BIN), int(min(most, least + 100) // _BIN) + 1):
            for other in starting.get(place, ()):
                if least <= other.start <= most and other.start > run.start and abs(run.rise(other)) < 1:
                    yield run, other


def rejoin(runs: list[Run]) -> list[Run]:
    """Make one word of pieces that touch, as where a figure's middle was covered and typed again."""
    joined: set[Run] = set()
    for run, other in list(neighbours(runs, [run for run in runs if _GOES_ON.match(run.text)], 0.1)):
        one, two, seam = run.glyphs[-1].style, other.glyphs[0].style, run.text[-1:] + other.text[0]
        may_join = one.level != two.level if seam.isalpha() else one is not two
        if may_join and other not in joined and abs(run.rise(other)) < 0.1 and _SEAM.fullmatch(seam):
            run.add(other)
            joined.add(other)
    return [run for run in runs if run not in joined]
