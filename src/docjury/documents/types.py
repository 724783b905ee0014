"""Pages as words and boxes. Pages count from 1."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from typing_extensions import TypedDict  # Pydantic refuses typing's own before Python 3.12.

Box = tuple[float, float, float, float]
"""Left, top, right, bottom, as fractions of the upright page."""

Progress = Callable[[str, int, int], None]
"""Told what is being done, how much of it is done, and the total."""

Origin = Literal["layer", "ocr", "disputed"]
"""Where a word's letters come from. A disputed word is OCR's, where the PDF's own text gives another figure."""

WHOLE_PAGE: Box = (0.0, 0.0, 1.0, 1.0)
GAP = " | "
RAISED = str.maketrans("0123456789()-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁽⁾⁻⁻")


class DocumentInfo(TypedDict):
    name: str
    sha256: str
    pages: int


class Evidence(TypedDict):
    page: int
    box: list[float]
    quote: str


@dataclass(frozen=True)
class PageSize:
    """Upper bounds on an image: its area and its longer side."""

    pixels: int | None = None
    side: int | None = None

    def scale(self, width: float, height: float) -> float:
        """The largest factor that keeps `width` by `height` within the bounds."""
        return min(
            math.sqrt(self.pixels / (width * height)) if self.pixels else math.inf,
            self.side / max(width, height) if self.side else math.inf,
        )

    def fit(self, width: float, height: float, most: float) -> tuple[int, int]:
        """`width` by `height` scaled to the bounds, but by no more than `most`."""
        scale = min(self.scale(width, height), most)
        return max(1, int(width * scale + 1e-6)), max(1, int(height * scale + 1e-6))


@dataclass(frozen=True, slots=True)
class Word:
    text: str
    box: Box
    origin: Origin = "layer"

    def __reduce__(self) -> tuple[type["Word"], tuple[str, Box, Origin]]:
        """A page's words come from the worker, and a dataclass's own pickling is slow."""
        return Word, (self.text, self.box, self.origin)


@dataclass(frozen=True, slots=True)
class Row:
    """A visual row across the page. In `text`, a wide gap between two cells is ` | `."""

    text: str
    box: Box
    words: Sequence[Word]

    @classmethod
    def of(cls, cells: Sequence[Sequence[Word]]) -> "Row":
        words = tuple(word for cell in cells for word in cell)
        text = GAP.join(" ".join(word.text for word in cell) for cell in cells)
        return cls(text, union(word.box for word in words), words)

    @property
    def cells(self) -> list[list[Word]]:
        cells: list[list[Word]] = []
        end = 0
        for word in self.words:
            start = max(end, self.text.find(word.text, end))
            if not cells or GAP in self.text[end:start]:
                cells.append([])
            cells[-1].append(word)
            end = start + len(word.text)
        return cells


@dataclass(frozen=True)
class Conflict:
    """A place where the PDF's text and its pixels differ."""

    page: int
    box: Box
    read: str
    """What OCR reads there."""
    slight: bool
    """Whether a slip by one of the two could explain it."""


@dataclass(frozen=True)
class PageText:
    page: int
    source: Literal["text", "ocr"]
    rows: Sequence[Row]
    turn: int = 0
    """The clockwise turn that made the page upright."""
    notes: Sequence[str] = ()
    """What the user should know of the page, such as that it had text which nobody can see."""
    unsure: Sequence[Box] = ()
    """The lines that OCR could not read, or was unsure of. Most handwriting is among them."""
    hidden: Sequence[Row] = ()
    """Text that nobody sees or notices. It witnesses nothing, no model gets it, and its boxes may be off the page."""

    @classmethod
    def from_json(cls, page: int, stored: Any) -> "PageText":
        rows, hidden = (
            tuple(
                Row.of([[Word(text, tuple(box), origin) for text, origin, *box in cell] for cell in row])
                for row in own
            )
            for own in (stored["rows"], stored.get("hidden", ()))
        )
        unsure = tuple(map(tuple, stored["unsure"]))
        return cls(page, stored["source"], rows, stored["turn"], tuple(stored["notes"]), unsure, hidden)

    def as_json(self) -> dict[str, Any]:
        rows, hidden = (
            [[[[w.text, w.origin, *w.box] for w in cell] for cell in row.cells] for row in own]
            for own in (self.rows, self.hidden)
        )
        about = {"source": self.source, "turn": self.turn, "notes": list(self.notes)}
        return (
            about
            | {"unsure": list(map(list, self.unsure)), "rows": rows}
            | ({"hidden": hidden} if hidden else {})
        )

    @property
    def text(self) -> str:
        return "\n".join(row.text for row in self.rows)

    def within(self, box: Sequence[float]) -> str:
        """The text of the words whose centres are in `box`."""
        rows = ([[w for w in cell if inside(w.box, box)] for cell in row.cells] for row in self.rows)
        return "\n".join(Row.of([cell for cell in cells if cell]).text for cells in rows if any(cells))


def union(boxes: Iterable[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def inside(box: Box, region: Sequence[float]) -> bool:
    """Whether the centre of `box` is in `region`."""
    x, y = (box[0] + box[2]) / 2, (box[1] + box[3]) / 2
    return region[0] <= x <= region[2] and region[1] <= y <= region[3]


def turned(box: Box, turn: int) -> Box:
    """Where `box` is once its page has been turned clockwise by `turn` degrees."""
    if not turn:
        return box
    for _ in range(turn // 90 % 4):
        box = (1 - box[3], box[0], 1 - box[1], box[2])
    return box


def on_the_page(box: Box, part: Box) -> Box:
    """From fractions of a part of the page to fractions of the page."""
    x, y, width, height = part[0], part[1], part[2] - part[0], part[3] - part[1]
    return x + box[0] * width, y + box[1] * height, x + box[2] * width, y + box[3] * height


def clipped(box: Sequence[float]) -> Box:
    """`box` kept on the page, and rounded to a ten-thousandth of it."""
    left, top, right, bottom = box
    return _clipped_edge(left), _clipped_edge(top), _clipped_edge(right), _clipped_edge(bottom)


def _clipped_edge(edge: float) -> float:
    return 1.0 if edge > 1 else round(edge * 10_000) / 10_000 if edge > 0 else 0.0
