"""Where a text is printed: whole, wrapped over lines and cells, or nearly."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz import fuzz, process

from docjury.layout.page import Cell, Pages, Span
from docjury.values.printed import readable

Spans = tuple[Span, ...]
Lines = tuple[int, int]
"""The first and the last `Cell.order` to look at."""

EVERYWHERE: Lines = (0, 2**62)
_KEY_LETTERS = 40
_LONGEST_LINE = 400
_NEAR = 80
"""How alike, of 100, a text and its misreading are at least."""
_NEAR_CELLS = 4
_ALIGNED = 0.006
_BULLET = re.compile(r"[xXvo](?=[A-Z][a-z]{2})")
"""A tick or a bullet that OCR took for a letter and joined to the next word."""


@lru_cache(8192)
def _folded(character: str) -> str:
    parts = unicodedata.normalize("NFKD", character.casefold().replace("×", "x"))
    return "".join(
        one for one in parts if unicodedata.category(one)[0] in "LNM" and not "\u0300" <= one <= "\u036f"
    )


@lru_cache(16384)
def letters_of(text: str) -> str:
    """Letters and digits alone, without case and accents."""
    return "".join(map(_folded, " ".join(map(readable, text.split()))))


def _is_edge(text: str, at: int) -> bool:
    """Whether a word or a number may begin or end here. In scripts without spaces it may anywhere."""
    if at <= 0 or at >= len(text):
        return True
    before, after = text[at - 1], text[at]
    if before.isdigit() and after.isdigit():
        return False
    if (before.isdigit() and after in ".," and text[at + 1 : at + 2].isdigit()) or (
        after.isdigit() and before in ".," and text[max(0, at - 2) : at - 1].isdigit()
    ):
        return False
    is_spaced_script = all(
        one.isalpha() and (one < "\u0e00" or "\u1e00" <= one < "\u2000") for one in (before, after)
    )
    return not is_spaced_script or (at == 1 and bool(_BULLET.match(text)))


class _Letters(NamedTuple):
    text: str
    offsets: list[int]
    """Where each letter is in its cell's text."""


class _Start(NamedTuple):
    order: int
    cell: Cell
    at: int
    """Among the cell's letters."""


class TextIndex:
    def __init__(self, pages: Pages) -> None:
        self._cells = sorted(pages.cells(), key=lambda cell: cell.order)
        self._letters: dict[Cell, _Letters] = {}
        self._by_rest: defaultdict[str, list[_Start]] = defaultdict(list)
        for cell in self._cells:
            folded = list(map(_folded, cell.text))
            letters = _Letters("".join(folded), [at for at, own in enumerate(folded) for _ in own])
            self._letters[cell] = letters
            for at, offset in enumerate(letters.offsets):
                if _is_edge(cell.text, offset) and (not at or letters.offsets[at - 1] != offset):
                    self._by_rest[letters.text[at : at + _KEY_LETTERS]].append(_Start(cell.order, cell, at))
        self._rests = sorted(self._by_rest)

    def _span(self, cell: Cell, first: int, last: int) -> Span:
        offsets = self._letters[cell].offsets
        return Span(cell, offsets[first], offsets[last - 1] + 1)

    def _next_cells(self, span: Span) -> Iterator[Cell]:
        """Where a text may go on: under it, beside it, at the next line's start, or on the next page."""
        cell, page = span.cell, span.cell.page
        step = -1 if page.is_right_to_left else 1
        yield from page.below(cell.whole, 2.5)[::step]
        if 0 <= cell.column + step < len(cell.neighbours):
            yield cell.neighbours[cell.column + step]
        following = bisect_right(self._cells, cell.order, key=lambda one: one.order)
        if following < len(self._cells):
            yield from self._cells[following].neighbours[::step]

    def _starts_under(self, cell: Cell, span: Span) -> Iterator[int]:
        """A cell's first letter, and that of a word right under the span, since close columns run into one cell."""
        yield 0
        for word in cell.word_spans()[1:] if cell.box[0] < span.box[0] - _ALIGNED else ():
            if abs(word.box[0] - span.box[0]) < _ALIGNED:
                yield bisect_left(self._letters[cell].offsets, word.start)

    def _from(self, cell: Cell, at: int, wanted: str) -> Spans | None:
        """The spans that spell `wanted` from this letter on."""
        waiting: list[tuple[Cell, int, int, Spans]] = [(cell, at, 0, ())]
        tried = set()
        while waiting:
            cell, at, done, spans = waiting.pop()
            rest = self._letters[cell].text[at:]
            if not rest or (cell, at, done) in tried or any(span.cell is cell for span in spans):
                continue
            tried.add((cell, at, done))
            if rest.startswith(wanted[done:]):
                span = self._span(cell, at, at + len(wanted) - done)
                if _is_edge(cell.text, span.end):
                    return (*spans, span)
            elif wanted.startswith(rest, done):
                span = self._span(cell, at, at + len(rest))
                onward = list(self._next_cells(span))[::-1]
                waiting += [
                    (one, start, done + len(rest), (*spans, span))
                    for one in onward
                    for start in self._starts_under(one, span)
                ]
        return None

    def in_one_cell(self, wanted: str) -> list[Spans]:
        """In the document's order. `wanted` has been through `letters_of`."""
        key = wanted[:_KEY_LETTERS]
        keys = self._rests[bisect_left(self._rests, key) : bisect_left(self._rests, key + "\U0010ffff")]
        starts = (start for one in keys for start in self._by_rest[one]) if wanted else ()
        whole = (one for one in starts if self._letters[one.cell].text.startswith(wanted, one.at))
        found = filter(None, (self._from(start.cell, start.at, wanted) for start in whole))
        return sorted(found, key=lambda spans: (spans[0].cell.order, spans[0].cell.column, spans[0].start))

    def wrapped(self, wanted: str, lines: Lines) -> list[Spans]:
        found = []
        for length in range(1, min(len(wanted), _KEY_LETTERS + 1)):
            starts = self._by_rest.get(wanted[:length], [])
            first, last = (
                bisect_left(starts, edge, key=lambda one: one.order) for edge in (lines[0], lines[1] + 1)
            )
            found += [self._from(start.cell, start.at, wanted) for start in starts[first:last]]
        return sorted((one for one in found if one and len(one) > 1), key=lambda one: one[0].cell.order)

    def cells_in(self, lines: Lines) -> Sequence[Cell]:
        first, last = (
            bisect_left(self._cells, edge, key=lambda one: one.order) for edge in (lines[0], lines[1] + 1)
        )
        return self._cells[first:last]

    def onward_from(self, order: int, cells: int) -> Lines:
        """The lines of so many cells from this one on, and of a few before it."""
        at = bisect_left(self._cells, order, key=lambda cell: cell.order)
        some = self._cells[max(0, at - cells // 4) : at + cells]
        return (some[0].order, some[-1].order) if some else (0, 0)

    def _runs_from(self, cell: Cell, length: int) -> Iterator[list[Cell]]:
        """A cell alone, and with the cells under it or beside it, up to about so many letters."""
        yield [cell]
        downwards, onwards = [cell], [cell]
        while self._count(downwards) < length and (under := cell.page.below(downwards[-1].whole)):
            yield (downwards := [*downwards, under[0]])
        for other in cell.neighbours[cell.column + 1 :]:
            if self._count(onwards) < length:
                yield (onwards := [*onwards, other])

    def _count(self, cells: Sequence[Cell]) -> int:
        return sum(len(self._letters[cell].text) for cell in cells)

    def _aligned(self, wanted: str, cells: Sequence[Cell]) -> tuple[float, Spans]:
        text = "".join(self._letters[cell].text for cell in cells)
        found = fuzz.partial_ratio_alignment(wanted, text) if len(text) > len(wanted) + 2 else None
        first, last = (found.dest_start, found.dest_end) if found else (0, len(text))
        spans, passed = [], 0
        for cell in cells:
            count = len(self._letters[cell].text)
            if max(first - passed, 0) < min(last - passed, count):
                span = self._span(cell, max(first - passed, 0), min(last - passed, count))
                start = next(at for at in range(span.start, -1, -1) if _is_edge(cell.text, at))
                end = next(at for at in range(span.end, len(cell.text) + 1) if _is_edge(cell.text, at))
                spans.append(Span(cell, start, end))
            passed += count
        return fuzz.ratio(wanted, "".join(letters_of(span.text) for span in spans)), tuple(spans)

    def nearly(self, wanted: str, lines: Lines) -> list[Spans]:
        """The places that are most like the text, if they are like enough to be a misreading of it."""
        if len(wanted) < 3:
            return []
        cells = [
            cell for cell in self.cells_in(lines) if len(self._letters[cell].text) >= min(len(wanted) - 1, 4)
        ]
        texts = [self._letters[cell].text for cell in cells]
        best = process.extract(
            wanted[:_LONGEST_LINE],
            texts,
            scorer=fuzz.partial_ratio,
            score_cutoff=_NEAR - 15,
            limit=4 * _NEAR_CELLS,
        )
        scored = [
            self._aligned(wanted, run) for _, _, at in best for run in self._runs_from(cells[at], len(wanted))
        ]
        top = max((score for score, _ in scored), default=0)
        least = min(_NEAR, 100 - 100 / len(wanted) - 0.01)  # A short text may have one slip.
        return list(dict.fromkeys(spans for score, spans in scored if score == top >= least))
