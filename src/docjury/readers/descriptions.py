"""The words of each row: the longest text of its line, with the lines that it wraps onto."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby, takewhile

from docjury.layout.page import Cell, Span, overlap
from docjury.readers.cells import Row
from docjury.readers.phrases import has_phrase
from docjury.readers.sheet import Sheet
from docjury.verify.text_index import Spans
from docjury.verify.vocabulary import Fit, is_usual

_MOST_LINES = 8
_FLUSH = 0.03
"""How far, as a share of the page, a wrapped line may be indented."""
_LEADING = 0.9
"""The widest gap between two lines of one text, in heights of the text."""
_MOST_WRAPPED_CELLS = 3
"""A line with more belongs to a table within the row."""
_LONGEST_UNIT = 4
_OTHER_COLUMNS = ("other", "quantity", "unit_price", "tax_rate")


def described_column(sheet: Sheet) -> str | None:
    texts = [name for name, one in sheet.columns.items() if one.type in ("text", "name")]
    fitting = (name for name in texts if sheet.fit(name, "description") or sheet.fit(name, "item"))
    return next(fitting, texts[0] if len(texts) == 1 else None)


def _letters(span: Span) -> int:
    """Those of its words. A code's do not count."""
    words = (
        word for word in span.text.split() if not re.search(r"\d", word) or re.search(r"[^\W\d]{4}", word)
    )
    return sum(letter.isalpha() * (1 + (letter > "\u2e80")) for word in words for letter in word)


def _gap(one: Cell, other: Cell) -> float:
    return max(one.box[1] - other.box[3], other.box[1] - one.box[3])


def _stretches(row: Row, cell: Cell) -> Iterator[Span]:
    """The runs of a cell's words between the row's other values."""
    dates = [one for one in cell.values if not one.figure and not one.start]
    for is_taken, run in groupby(cell.word_spans(), lambda one: row.has(one) or any(map(one.meets, dates))):
        if not is_taken and (words := [word for word in run if word.text not in ("x", "X", "×", "@")]):
            yield Span(cell, words[0].start, words[-1].end)


def _is_in_its_column(cell: Cell, first: Span, row: Row, *, may_be_indented: bool) -> bool:
    """Whether a cell is flush with a row's first words, or indented and clear of the row's other cells."""
    following = [one.box[0] for one in row.line if one.box[0] > first.box[2]]
    is_indented = first.box[0] < cell.box[0] and cell.box[2] < min(following, default=0)
    return abs(cell.box[0] - first.box[0]) < _FLUSH or (may_be_indented and is_indented and cell.has_words)


class Descriptions:
    def __init__(self, sheet: Sheet, name: str, rows: Sequence[Row]) -> None:
        self._sheet, self._name, self._rows = sheet, name, rows
        self._row_lines = {row.amount.cell.order for row in rows}

    def _without_code(self, span: Span) -> Span:
        """A position or an article number may stand so close that it shares the description's cell."""
        first, *others = (word for word in span.cell.word_spans() if word.meets(span))
        if not others or not re.search(r"\d", first.text):
            return span
        rest = Span(span.cell, others[0].start, span.end)
        over = [
            [cell for cell in self._sheet.headings[span.cell.order] if overlap(cell.box, part.box) > 0]
            for part in (first, rest)
        ]
        return rest if all(over) and over[0][0] is not over[1][-1] and over[0][0] not in over[1] else span

    def _rank(self, row: Row, span: Span) -> tuple[int, int]:
        """Negative for what is no description, such as a unit."""
        heading = self._sheet.heading_of(span)
        if self._sheet.fit(self._name, heading) >= Fit.CLOSE:
            return 1, _letters(span)
        is_in_a_column = self._sheet.headings[span.cell.order] and span.cell.neighbours is row.line
        is_a_unit = _letters(span) <= _LONGEST_UNIT and span.cell.column
        is_another = any(is_usual(heading, name, is_column=True) for name in _OTHER_COLUMNS)
        is_none = is_in_a_column and len(span.text.split()) < 3 and (is_a_unit or is_another)
        return -bool(is_none), _letters(span)

    def _in_line(self, row: Row, line: Sequence[Cell]) -> Span | None:
        spans = (self._without_code(span) for cell in line for span in _stretches(row, cell))
        ranks = {span: self._rank(row, span) for span in spans if _letters(span) > 1}
        return max((span for span in ranks if ranks[span][0] >= 0), key=ranks.__getitem__, default=None)

    def _free_lines(self, row: Row, step: int) -> Iterator[list[Cell]]:
        """The lines that follow a row, or lead up to it, until one is a row, a heading or a total."""
        cell = row.amount.cell
        for order in range(cell.order + step, cell.order + step * (_MOST_LINES + 1), step):
            if order in self._row_lines or (entries := self._sheet.lines.get(order)) is None:
                return
            line = cell.page.lines[cell.line + order - cell.order]
            amounts = (one.value for one in entries if one.is_like_money and one.stands_apart)
            if self._sheet.headings[order] is line or any(overlap(one.box, cell.box) > 0 for one in amounts):
                return
            yield line

    def _beside(self, row: Row, step: int) -> Span | None:
        """The words of the line after a row, or before it."""
        return self._in_line(row, next(self._free_lines(row, step), ()))

    def _direction(self) -> int:
        """Whether rows with no words in their own line have them below, which is 1, or above."""
        gaps = {
            step: _gap(span.cell, row.amount.cell)
            for step, row in ((-1, self._rows[0]), (1, self._rows[-1]))
            if (span := self._beside(row, step))
        }
        return 1 if -1 not in gaps or gaps.get(1, 1) < gaps[-1] - self._rows[0].amount.cell.height / 4 else -1

    def _goes_on(self, row: Row, last: Cell, cell: Cell) -> bool:
        """A note in other type, a code or a labelled detail is no part of an item's name. A ledger keeps it."""
        is_resized = not cell.page.is_scanned and abs(cell.height - last.height) > 0.08 * last.height
        is_a_note = is_resized or ":" in cell.text or has_phrase("code", cell.text)
        is_other = row.has(cell.whole) or self._sheet.fields_named(cell.text)
        is_near = _gap(last, cell) < _LEADING * last.height
        return is_near and not is_other and (self._sheet.is_a_ledger or not is_a_note)

    def _wrapped(self, row: Row, first: Span, step: int) -> list[Cell]:
        """The cells that go on from a text, downwards or upwards."""
        lines = (line for line in self._free_lines(row, step) if step * (line[0].line - first.cell.line) > 0)
        found, fits = [first.cell], partial(_is_in_its_column, may_be_indented=self._sheet.is_a_ledger)
        for cell in (cell for line in lines for cell in line if fits(cell, first, row)):
            if len(cell.neighbours) > _MOST_WRAPPED_CELLS or not self._goes_on(row, found[-1], cell):
                break
            found.append(cell)
        return found[1:]

    def _lead_in(self, row: Row, first: Span) -> list[Cell]:
        """A row's text may begin above its amount: in the line of its date, or after a wider gap."""
        cells = [first.cell, *self._wrapped(row, first, -1)]
        tops = {spans[0].cell.order for spans in row.cells.values()} - self._row_lines
        if opening := [at for at, cell in enumerate(cells) if cell.order in tops]:
            return cells[opening[0] : 0 : -1]
        if not self._sheet.headings[row.amount.cell.order]:
            return []
        for at, cell in enumerate(cells[1:], 1):
            over = cell.page.above(cell.whole, 2 * _LEADING)
            if not over or _gap(over[0], cell) > _gap(cells[1], first.cell) + cell.height / 3:
                return cells[at:0:-1]
        return []

    def __iter__(self) -> Iterator[tuple[Row, Spans]]:
        step = self._direction() if self._rows else 1
        firsts = {
            row: span
            for row in self._rows
            if (span := self._in_line(row, row.line) or self._beside(row, step) or self._beside(row, -step))
        }
        lead_ins = {row: self._lead_in(row, first) for row, first in firsts.items()}
        taken = {cell for row, first in firsts.items() for cell in (first.cell, *lead_ins[row])}
        for row, first in firsts.items():
            below = takewhile(lambda cell: cell not in taken, self._wrapped(row, first, 1))
            yield row, (*(cell.whole for cell in lead_ins[row]), first, *(cell.whole for cell in below))
