"""The words of each row: in the column that has most of them, with the lines that they wrap onto."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from docjury.layout.page import Cell, Span, overlap
from docjury.readers.cells import Row
from docjury.readers.phrases import has_phrase
from docjury.readers.tables import Tables
from docjury.schemas.model import visible
from docjury.verify.text_index import Spans
from docjury.verify.vocabulary import Fit, is_usual

_MOST_LINES = 8
_FLUSH = 0.03
"""How far, as a share of the page, a wrapped line may be indented."""


def described_column(tables: Tables) -> str | None:
    texts = [name for name, one in visible(tables.table.columns).items() if one.type in ("text", "name")]
    fitting = (name for name in texts if tables.fit(name, "description") or tables.fit(name, "item"))
    return next(fitting, texts[0] if len(texts) == 1 else None)


def _letters(span: Span) -> int:
    return sum(len(word) for word in re.findall(r"(?<!\S)[^\d\s]{2,}(?!\S)|[^\W\d]{3,}", span.text))


def _stretches(row: Row, cell: Cell) -> Iterator[Span]:
    """The runs of a cell's words between the row's other values."""
    dates = [one for one in cell.values if not one.figure and not one.start]
    for is_taken, run in groupby(
        cell.word_spans(), lambda word: row.has(word) or any(map(word.meets, dates))
    ):
        words = [word for word in run if word.text not in ("x", "X", "×", "@")]
        if not is_taken and words and _letters(span := Span(cell, words[0].start, words[-1].end)):
            yield span


def _without_code(row: Row, span: Span) -> Span:
    """A position or an article number may stand so close that it shares the description's cell."""
    first, *others = (word for word in span.cell.word_spans() if word.meets(span))
    over = [cell for cell in row.block.heading if overlap(cell.box, first.box) > 0]
    is_apart = others and over and overlap(over[0].box, others[0].box) <= 0 and over[0].box[2] < span.box[2]
    has_heading = any(
        over and cell is not over[0] and overlap(cell.box, span.box) > 0 for cell in row.block.heading
    )
    is_code = is_apart and has_heading and re.search(r"\d", first.text)
    return Span(span.cell, others[0].start, span.end) if is_code else span


class Descriptions:
    def __init__(self, tables: Tables, name: str, rows: Sequence[Row]) -> None:
        self._tables, self._name, self._rows = tables, name, rows
        self._row_lines = {row.amount.cell.order for row in rows}

    def _in_line(self, row: Row, line: Sequence[Cell]) -> Span | None:
        def rank(span: Span) -> tuple[int, int]:
            heading = row.block.heading_of(span)
            fit = self._tables.fit(self._name, heading)
            is_other = not fit and any(
                is_usual(heading, one, is_column=True) for one in ("other", "quantity", "tax_rate")
            )
            return (-1 if is_other and len(span.text.split()) < 3 else fit >= Fit.CLOSE), _letters(span)

        spans = (_without_code(row, span) for cell in line for span in _stretches(row, cell))
        best = max(spans, key=rank, default=None)
        return best if best and rank(best)[0] >= 0 and _letters(best) > 2 else None

    def _free_lines(self, row: Row, step: int) -> Iterator[list[Cell]]:
        """The lines that follow a row, or lead up to it, and are no row, heading or total."""
        cell = row.amount.cell
        for at in range(cell.line + step, cell.line + step * (_MOST_LINES + 1), step):
            if not 0 <= at < len(cell.page.lines) or (line := cell.page.lines[at]) is row.block.heading:
                return
            entries = self._tables.lines[line[0].order]
            has_amount = any(
                one.is_like_money and overlap(one.value.box, row.amount.value.box) > 0 for one in entries
            )
            if line[0].order in self._row_lines or has_amount or self._tables.headings[line[0].order] is line:
                return
            yield line

    def _wrapped(self, row: Row, first: Span, step: int) -> list[Span]:
        found = [first]
        for line in self._free_lines(row, step):
            last = found[-1]
            flush = [cell for cell in line if abs(cell.box[0] - first.box[0]) < _FLUSH]
            if step * (line[0].line - first.cell.line) <= 0 or not flush:
                continue
            (cell, *_), height = flush, last.cell.height
            gap = cell.box[1] - last.box[3] if step > 0 else last.box[1] - cell.box[3]
            is_smaller = not first.is_scanned and abs(cell.height - first.cell.height) > 0.08 * height
            if gap > 0.9 * height or is_smaller or row.has(cell.whole) or has_phrase("code", cell.text):
                break
            found.append(cell.whole)
        return found[1:]

    def _first_line(self, row: Row, step: int) -> Span | None:
        nearby = (line for own in (step, -step) for line in list(self._free_lines(row, own))[:1])
        return next(filter(None, (self._in_line(row, line) for line in (row.line, *nearby))), None)

    def __iter__(self) -> Iterator[tuple[Row, Spans]]:
        if not self._rows:
            return
        top = self._rows[0]
        leads = any(self._in_line(top, line) for line in list(self._free_lines(top, -1))[:1])
        is_heading_wrapped = (
            bool(top.block.heading)
            and top.amount.cell.line - top.block.heading[0].line == 2
            and any(self._free_lines(top, 1))
        )
        step = -1 if leads and not is_heading_wrapped else 1
        firsts = {row: span for row in self._rows if (span := self._first_line(row, step))}
        taken = {span.cell for span in firsts.values()}
        for row, first in firsts.items():
            below = self._wrapped(row, first, 1)
            own = next((below[:at] for at, span in enumerate(below) if span.cell in taken), below)
            yield row, (first, *own)
