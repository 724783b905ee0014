"""A page's labelled values, from its geometry alone: form fields, and table cells under their headers."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rapidfuzz import fuzz

from docjury.documents.types import PageText
from docjury.languages import terms
from docjury.layout.grid import Cell, Grid
from docjury.search.relevance import Question

_INLINE = re.compile(r"(?P<label>[^:;]*[^\W\d][^:;\d]*?)\s*[:;]\s*(?P<value>.*)")
_SECTION_ROWS = 12
_LOWEST_SCORE = 0.3


@dataclass(frozen=True)
class Entry:
    label: str
    value: str
    score: float
    """From 0 to 1: how much of the question the label holds, and how little else."""


def _is_label(cell: Cell) -> bool:
    return not cell.is_figure and bool(re.search(r"[^\W\d]{2}", cell.text))


def _is_value(cell: Cell) -> bool:
    """Not another field, and more than a currency sign in a column of its own."""
    field = _INLINE.fullmatch(cell.text)
    return not (field and len(field["label"]) < 25) and not re.fullmatch(r"\W*", cell.text)


def _fields(label: str, rest: str) -> Iterator[tuple[str, str]]:
    """One cell may hold several short fields, as in `Floor: 2 Room: 14`."""
    parts = [label, *re.split(r" ([A-Z][A-Za-z]+): ", rest)]
    return zip(parts[::2], parts[1::2], strict=True)


def _section(grid: Grid, row: int) -> str:
    """The nearest heading that stands alone above a table's row."""
    above = grid.rows[max(0, row - _SECTION_ROWS) : row]
    return next(
        (cells[0].text for cells in reversed(above) if len(cells) == 1 and len(cells[0].text) < 60), ""
    )


def _pairs(grid: Grid) -> Iterator[tuple[str, list[str], str, float]]:
    """Each label, the headings over it, its value, and how far that arrangement can be trusted."""
    for row in grid.rows:
        heads_columns = len(row) > 2 and all(map(_is_label, row))
        for cell in filter(_is_label, row):
            inline = _INLINE.fullmatch(cell.text)
            if inline and inline["value"]:
                yield from (
                    (label, [], value, 1.0) for label, value in _fields(inline["label"], inline["value"])
                )
                continue
            label, after = cell.text.rstrip(":; "), row[cell.column + 1 :]
            figures = [other for other in after if other.is_figure and re.search(r"\d", other.text)]
            if len(figures) > 1 and all(other.is_figure or len(other.text) < 4 for other in after):
                for figure in figures:
                    headings = [header.text for header in reversed(grid.headers(figure))]
                    yield label, [_section(grid, cell.row), *headings], figure.text, 1.0
                continue
            if len(after) > 1 and re.fullmatch(r"[A-Z]{2,3}", after[0].text) and after[1].is_figure:
                after = after[1:]  # A currency's code in a column of its own.
            beside = next((other for other in after if re.search(r"\w", other.text)), None)
            filled = beside and _is_value(beside) and (inline or not heads_columns)
            if beside and _is_value(beside):
                yield label, [], beside.text, 1.0 if filled else 0.7
            if (below := grid.beside(cell, 1)) and _is_value(below):
                yield label, [], below.text, 0.6 if filled else 0.85


def entries(text: PageText, question: str, limit: int = 3) -> list[Entry]:
    """The labelled values that suit the question best, if any does."""
    asked = Question(question, [row.text for row in text.rows])
    found: dict[tuple[str, str], Entry] = {}
    for label, headings, value, trust in _pairs(Grid(text)):
        if not asked.fit((label, 1)):
            continue
        relevant = [heading for heading in headings if asked.fit((heading, 1))]
        held = asked.fit((label, 1), *((heading, 0.95) for heading in relevant))
        named = ", ".join([label, *(relevant or filter(None, headings[-1:]))])
        score = trust * held * (0.6 + 0.4 * asked.explains(label))
        found.setdefault((named, value), Entry(named, value, round(score, 3)))
    best = sorted(found.values(), key=lambda entry: -entry.score)[:limit]
    return [entry for entry in best if entry.score >= max(_LOWEST_SCORE, 0.8 * best[0].score)]


def missing_label(texts: Sequence[PageText], question: str) -> str | None:
    """What the question names in quotes, if nothing like it is printed on these pages."""
    rows = [terms.fold(row.text) for text in texts for row in text.rows]
    page = " ".join(" ".join(rows).split())
    named = terms.quoted(question)
    for label in named:
        folded = terms.fold(label)
        if folded in f" {page} " or (len(folded) > 6 and fuzz.partial_ratio(folded, f" {page} ") >= 78):
            return None
        if all(term in f" {page} " for term in terms.terms(label)):
            return None
    return named[0] if named and rows else None
