"""The words of each row: the longest text of its line, with the lines that it wraps onto."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import groupby, islice

from docjury.layout.page import Cell, Span, overlap
from docjury.readers.spans import Cells, is_among
from docjury.verify.text_index import Spans

_MOST_LINES = 8
_FLUSH = 0.03
"""How far, as a share of the page, a wrapped line may be indented."""
_LEADING = 0.9
"""The widest gap between two lines of one text, in heights of the text."""
_LONGEST_UNIT = 3


def _letters(span: Span) -> int:
    """Those of its words. A code's do not count."""
    words = (one for one in span.text.split() if not re.search(r"\d", one) or re.search(r"[^\W\d]{4}", one))
    return sum(letter.isalpha() * (1 + (letter > "\u2e80")) for word in words for letter in word)


def _longest(line: Sequence[Cell], taken: Cells) -> Span | None:
    """Of the runs of words between the row's other values. One that follows a figure may be its unit."""
    runs = (groupby(cell.word_spans(), lambda word: is_among(word, taken)) for cell in line)
    free = (list(words) for own in runs for is_taken, words in own if not is_taken)
    spans = (Span(words[0].cell, words[0].start, words[-1].end) for words in free)
    texts = (one for one in spans if _letters(one) > (_LONGEST_UNIT if one.start else 1))
    return max(texts, key=_letters, default=None)


def _lines(amount: Cell, start: int, step: int, rows: Collection[int]) -> Iterator[list[Cell]]:
    """From a line on, down or up, to the next row or the next figure in the amounts' column."""
    for line in amount.page.lines[start::step][1:_MOST_LINES]:
        has_a_figure = any(overlap(one.box, amount.box) > 0 for cell in line for one in cell.values)
        if line is not amount.neighbours and (has_a_figure or line[0].order in rows):
            return
        yield line


def _wrapped(first: Span, lines: Iterable[list[Cell]], keeps_notes: bool) -> Iterator[Span]:
    """A labelled detail is no part of an item's name. A ledger keeps it."""
    last = first.cell
    for cell in (cell for line in lines for cell in line if abs(cell.box[0] - first.box[0]) < _FLUSH):
        if (":" in cell.text and not keeps_notes) or cell.box[1] - last.box[3] > _LEADING * last.height:
            return
        yield (last := cell).whole


def descriptions(rows: Mapping[Cell, Cells], *, keeps_notes: bool) -> Iterator[tuple[Cell, Spans]]:
    """Rows go by their amount's cell. Words that stand alone over the first row show that each has its own above."""
    amounts, firsts, end = {one.order for one in rows}, {}, 0

    def beside(amount: Cell, step: int) -> list[list[Cell]]:
        return list(islice(_lines(amount, amount.line, step, amounts), 1))

    over = [line for one in [*rows][:1] for line in beside(one, -1)]
    step = -1 if any(len(line) == 1 and not line[0].text.endswith(".") for line in over) else 1
    for amount, cells in rows.items():
        # A ledger's row may begin above its amount, in the line of a date that no row has used.
        tops = (one.cell for one, *_ in cells.values() if keeps_notes and end < one.cell.order < amount.order)
        opening, end = [one.neighbours for one in tops], amount.order
        lines = [*opening, amount.neighbours, *beside(amount, step), *beside(amount, -step)]
        if first := next(filter(None, (_longest(line, cells) for line in lines)), None):
            firsts[amount] = first
    starts = amounts | {one.cell.order for one in firsts.values()}
    for amount, first in firsts.items():
        more = _wrapped(first, _lines(amount, first.cell.line, 1, starts), keeps_notes)
        yield amount, (first, *(one for one in more if not is_among(one, rows[amount])))
