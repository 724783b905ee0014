"""A page as lines of cells, and a document as its pages."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate

from docjury.documents.rows import is_right_to_left
from docjury.documents.types import Box, PageText, Word, clipped, inside, union
from docjury.values.figures import Figure
from docjury.values.formats import ValueFormat
from docjury.values.grammar import CURRENCY_SIGNS, PROSE_WORDS, SIGN
from docjury.values.notes import Note
from docjury.values.printed import readable, scan

_LINES_A_PAGE = 100_000
_OPENING = re.compile(rf"[-−(] ?{SIGN}|{SIGN} ?\(|\(")
_CLOSING = re.compile(r"\) ?%?|% ?\)")
_NEIGHBOUR_LINES = 4
"""Other columns may put so many lines between a cell and the one under it."""


def overlap(first: Box, second: Box) -> float:
    """How far two boxes stand over each other. A negative amount is the gap between them."""
    return min(first[2], second[2]) - max(first[0], second[0])


@dataclass(frozen=True)
class Span:
    """A stretch of a cell's text."""

    cell: "Cell"
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.cell.text[self.start : self.end]

    @property
    def before(self) -> str:
        return self.cell.text[: self.start]

    @property
    def after(self) -> str:
        return self.cell.text[self.end :]

    @cached_property
    def box(self) -> Box:
        return self.cell.box_of(self.start, self.end)

    @property
    def is_scanned(self) -> bool:
        """Whether its characters are known from OCR only."""
        return any(word.origin != "layer" for word in self.cell.words_in(self.start, self.end))

    def meets(self, other: "Span") -> bool:
        return self.cell is other.cell and self.start < other.end and other.start < self.end


@dataclass(frozen=True)
class Value(Span):
    """A printed figure or, where `figure` is None, a date."""

    figure: Figure | None = field(default=None, hash=False)

    @property
    def is_amount(self) -> bool:
        return self.figure is not None and not self.figure.percent


class Cell:
    """Words that stand together in a line."""

    def __init__(self, page: "Page", line: int, column: int, words: Sequence[Word]) -> None:
        self.page, self.line, self.column, self.words = page, line, column, words
        self._spelt = [readable(word.text) for word in words]
        self._starts = [0, *accumulate(len(word) + 1 for word in self._spelt)]
        self.text = " ".join(self._spelt)
        self.box = union(word.box for word in words)
        self.order = page.number * _LINES_A_PAGE + line
        """Its line's position in the document. The lines of two pages are far apart."""

    def __repr__(self) -> str:
        return f"Cell({self.text!r}, page {self.page.number}, line {self.line})"

    @property
    def height(self) -> float:
        return self.words[0].box[3] - self.words[0].box[1]

    @cached_property
    def whole(self) -> Span:
        return Span(self, 0, len(self.text))

    @cached_property
    def values(self) -> tuple[Value, ...]:
        return tuple(Value(self, one.start, one.end, one.figure) for one in scan(self.text))

    @cached_property
    def has_words(self) -> bool:
        """Whether it has letters outside its figures and dates."""
        edges = [0, *(edge for value in self.values for edge in (value.start, value.end)), len(self.text)]
        rest = "".join(self.text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
        letters = [letter for letter in rest if letter.isalpha()]
        return len(letters) > 1 or (bool(letters) and not letters[0].isascii())

    @property
    def is_prose(self) -> bool:
        return len(self.words) >= PROSE_WORDS

    @property
    def neighbours(self) -> list["Cell"]:
        """The cells of its line, from the left, itself included."""
        return self.page.lines[self.line]

    def _word_range(self, start: int, end: int) -> range:
        first = bisect_right(self._starts, start) - 1
        return range(first, min(len(self.words), max(first + 1, bisect_right(self._starts, end - 1))))

    def words_in(self, start: int, end: int) -> list[Word]:
        return [self.words[at] for at in self._word_range(start, end)]

    def word_spans(self) -> list[Span]:
        return [
            Span(self, start, start + len(word))
            for start, word in zip(self._starts, self._spelt, strict=False)
        ]

    def box_of(self, start: int, end: int) -> Box:
        """A part of a word gets its share of the word's width."""
        if (start, end) == (0, len(self.text)):
            return clipped(self.box)
        parts = []
        for at in self._word_range(start, end):
            (left, top, right, bottom), length = self.words[at].box, max(1, len(self._spelt[at]))
            first, last = (min(1, max(0, (edge - self._starts[at]) / length)) for edge in (start, end))
            if is_right_to_left(self._spelt[at]):
                first, last = 1 - last, 1 - first
            parts.append((left + first * (right - left), top, left + last * (right - left), bottom))
        return clipped(union(parts))


def _with_trailing_signs(cells: list[list[Word]]) -> list[list[Word]]:
    """In `9,90 € 19,80 €`, a row of the page store gives the first sign to the second figure."""
    for at in range(len(cells) - 1, 0, -1):
        if len(cells[at]) > 2 and cells[at][0].text == cells[at][-1].text in CURRENCY_SIGNS:
            cells[at - 1].append(cells[at].pop(0))
    return cells


def _with_stray_signs(cells: list[list[Word]]) -> list[list[Word]]:
    """Accounts set a figure's closing bracket, or its minus and currency, so far off that it is a cell of its own."""
    joined: list[list[Word]] = []
    for cell in cells:
        before = " ".join(word.text for word in joined[-1]) if joined else ""
        closes = _CLOSING.fullmatch(" ".join(word.text for word in cell)) and "(" in before
        if closes or (_OPENING.fullmatch(before) and cell[0].text[0].isdigit()):
            joined[-1] = [*joined[-1], *cell]
        else:
            joined.append(cell)
    return joined


class Page:
    def __init__(self, text: PageText) -> None:
        self.number, self.source = text.page, text
        self.lines = [
            [
                Cell(self, line, column, words)
                for column, words in enumerate(_with_stray_signs(_with_trailing_signs(row.cells)))
            ]
            for line, row in enumerate(text.rows)
        ]

    @property
    def is_scanned(self) -> bool:
        return self.source.source == "ocr"

    @cached_property
    def text(self) -> str:
        """A tab parts two cells, and a newline two lines."""
        return "\n".join("\t".join(cell.text for cell in line) for line in self.lines)

    @cached_property
    def is_right_to_left(self) -> bool:
        return is_right_to_left(self.text)

    def cells(self) -> Iterator[Cell]:
        return (cell for line in self.lines for cell in line)

    def values(self) -> Iterator[Value]:
        return (value for cell in self.cells() for value in cell.values)

    def _beside(self, cell: Cell, box: Box, step: int, reach: float) -> list[Cell]:
        for at in range(cell.line + step, cell.line + step * (_NEIGHBOUR_LINES + 1), step):
            line = self.lines[at] if 0 <= at < len(self.lines) else ()
            if found := [other for other in line if overlap(box, other.box) > 0]:
                gap = found[0].box[1] - cell.box[3] if step > 0 else cell.box[1] - found[0].box[3]
                return found if -cell.height < gap < reach * max(cell.height, found[0].height) else []
        return []

    def above(self, span: Span, reach: float = 1.6) -> list[Cell]:
        """The cells just over a span, within `reach` heights of the text."""
        return self._beside(span.cell, span.box, -1, reach)

    def below(self, span: Span, reach: float = 1.6) -> list[Cell]:
        return self._beside(span.cell, span.box, 1, reach)

    def within(self, box: Sequence[float]) -> list[Span]:
        """Of each cell, the words whose centres are in the box."""
        found = []
        for cell in self.cells():
            if cell.box[3] >= box[1] and cell.box[1] <= box[3]:
                held = [word for word in cell.word_spans() if inside(word.box, box)]
                found += [Span(cell, held[0].start, held[-1].end)] if held else []
        return found


Others = Callable[[int], Iterable[PageText]]
"""The pages of a page's document that may have a note for it, whether or not a reader was shown them."""


class Pages:
    """The pages of one document that are at hand, and how it writes its values."""

    def __init__(
        self, texts: Iterable[PageText], locale: str | None = None, others: Others | None = None
    ) -> None:
        self.others = others or self._others_at_hand
        self.wide_notes: dict[int, Note | None] = {}
        """By page, the note on scale that it has for the whole document, once that has been sought."""
        self.notes_for: dict[int, Note | None] = {}
        """By page, the one of those that may hold for it."""
        self.by_number = {text.page: Page(text) for text in texts}
        self.format = ValueFormat([page.text for page in self], locale)

    def _others_at_hand(self, number: int) -> Iterable[PageText]:
        return (page.source for page in self if page.number != number)

    def __iter__(self) -> Iterator[Page]:
        return iter(self.by_number.values())

    def cells(self) -> Iterator[Cell]:
        return (cell for page in self for cell in page.cells())

    def values(self) -> Iterator[Value]:
        return (value for page in self for value in page.values())
