"""Whether a page can show an answer that is not among its words. The page decides, not the question's wording."""

from collections.abc import Iterator
from decimal import Decimal
from itertools import pairwise, takewhile

from docjury.documents.types import Box, Evidence, clipped, inside
from docjury.layout.grid import Cell
from docjury.values.figures import lone_figure
from docjury.values.grammar import clean
from docjury.values.text import number, tokens
from docjury.verify.answers.labels import Labels
from docjury.verify.answers.layout import Layout
from docjury.verify.answers.question import Asked
from docjury.verify.answers.spots import YEAR, years_in
from docjury.verify.answers.tables import has_word
from docjury.verify.answers.types import Case
from docjury.verify.answers.vocabulary import field_terms, measures_in, says, terms_of

_FREE_TEXT_WORDS = 5
_MOST_COUNTED = 100
_TICKS = 4
_LABELS_OF_A_DIAGRAM = 4


def can_be_seen(answer: str, case: Case) -> bool:
    """Whether the answer could be read off a picture, counted, or be the page's words put another way."""
    asked = Asked(case.question)
    layouts = _on_the_subject(asked, case)
    if not any(layout.cells or layout.text.unsure for layout in layouts):
        return any(layout.pictures for layout in layouts)
    if not (figure := lone_figure(clean(answer))):
        unprinted = _figures(answer) - _figures(
            "\n".join([case.question, *(text.text for text in case.pages)])
        )
        return not unprinted and (
            any(_may_picture(answer, one) for one in layouts) or _is_free_text(answer, case)
        )
    if answer.isdecimal() and asked.says("counting") and _is_countable(int(answer), asked, case):
        return True
    return _reaches_the_year(asked, case) and any(
        _is_in_a_chart(number(answer), layout, priced=bool(figure.currency)) for layout in layouts
    )


def _on_the_subject(asked: Asked, case: Case) -> list[Layout]:
    """Of several pages, those that speak of what is asked. A chart of something else shows nothing of it."""
    layouts = list(case.layouts.values())
    named = [one for one in layouts if asked.measures & set(measures_in(one.text.text))] or layouts
    shared = [len(asked.terms & terms_of(one.text.text)) for one in named]
    return [one for one, count in zip(named, shared, strict=True) if 2 * count >= max(shared)]


def _may_picture(answer: str, layout: Layout) -> bool:
    """A photograph can show anything. A chart or a diagram whose labels were read shows what they say, or a trend."""
    printed = terms_of(layout.text.text)
    is_its_own = 2 * len(terms_of(answer) & printed) > len(terms_of(answer)) or says("trend", answer)
    labels = ([cell for cell in layout.cells if inside(cell.box, picture)] for picture in layout.pictures)
    return any(
        is_its_own or sum(has_word(cell.text) for cell in cells) < _LABELS_OF_A_DIAGRAM for cells in labels
    )


def _reaches_the_year(asked: Asked, case: Case) -> bool:
    """An axis may skip years, but shows none beyond its ends."""
    axes = (years_in(row.text) for text in case.pages for row in text.rows)
    printed = sorted(year for text in case.pages for year in years_in(text.text))
    has_an_axis = any(len(years) >= _TICKS for years in axes)
    return not (asked.years and has_an_axis) or any(printed[0] <= year <= printed[-1] for year in asked.years)


def _figures(text: str) -> set[str]:
    return {token.text for token in tokens(text) if token.is_number}


def _is_free_text(answer: str, case: Case) -> bool:
    """A sentence that is made mostly of the pages' own words, or a word for how the page looks."""
    said = terms_of(answer)
    printed = frozenset().union(*(terms_of(row.text) for text in case.pages for row in text.rows))
    is_sentence = len(answer.split()) >= _FREE_TEXT_WORDS and len(said & printed) >= 0.6 * len(said) > 0
    return is_sentence or (len(answer.split()) < 3 and says("appearance", answer))


def _is_countable(count: int, asked: Asked, case: Case) -> bool:
    """Nobody counts more things than a page shows."""
    layouts = list(case.layouts.values())
    labels = Labels(asked, layouts)
    if asked.names and not any(one.pictures for one in layouts):
        # Of a thing that is named, the pages must speak. Where they print such counts, they are read and not made.
        counted = asked.terms - asked.names
        printed = any(counted & (spot.heading_terms | spot.label_terms) for spot in labels.values("figure"))
        if printed or not asked.names & labels.printed:
            return False
    return count <= (
        _MOST_COUNTED if any(one.pictures for one in layouts) else sum(len(one.cells) for one in layouts)
    )


def _is_in_a_chart(value: Decimal | None, layout: Layout, *, priced: bool) -> bool:
    """Whether a chart's figures, or an axis's ticks, reach as far as the value."""
    drawn = [cell for cell in layout.cells if layout.in_picture(cell.box)]
    charted = [n for cell in drawn for word in cell.words if (n := number(word.text)) is not None]
    if priced and not any(lone_figure(clean(cell.text)) for cell in drawn):
        charted = []
    for scale in (charted, *_axes(layout)):
        if len(scale) > 1 and (value is None or abs(value) <= 2 * max(map(abs, scale))):
            return True
    return False


def _axes(layout: Layout) -> Iterator[list[Decimal]]:
    """Runs of figures in even steps: along a row, or falling down the left or the right."""
    lines = [
        [n for word in row.words if not YEAR.fullmatch(word.text) and (n := number(word.text)) is not None]
        for row in layout.text.rows
    ]
    sides = ([line[at] for line in lines if line][::-1] for at in (0, -1))
    for run in (*lines, *sides):
        for start in range(len(run) - _TICKS + 1):
            steps = {b - a for a, b in pairwise(run[start : start + _TICKS])}
            if len(steps) == 1 and min(steps) > 0 and steps != {1}:
                yield run
                break


def handwriting_for(answer: str, case: Case) -> Evidence | None:
    """A line that OCR could not read well, by a label that says what the question asks."""
    asked = Asked(case.question)
    for layout in case.layouts.values():
        for cell in layout.cells if layout.text.unsure else ():
            label = cell.text.partition(":")[0]
            named = field_terms(label)
            if named and named <= asked.terms and 2 * len(named) >= len(asked.terms):
                for box in layout.text.unsure:
                    if _is_value_of(cell, box, layout):
                        return Evidence(
                            page=layout.text.page, box=list(clipped(box)), quote=f"{label}: {answer}"
                        )
    return None


def _is_value_of(label: Cell, box: Box, layout: Layout) -> bool:
    """Whether a line stands where a label's value would: in its cell, next in its row, or just under it."""
    left, top, right, bottom = label.box
    if inside(label.box, box):
        return bool(label.text.partition(":")[2].strip())
    row = layout.grid.rows[label.row]
    following = row[label.column + 1 : label.column + 2]
    if label.text.partition(":")[2].strip() or any(c.box[2] < box[0] or c.box[3] < box[1] for c in following):
        return False  # It has a value that was read.
    if len(list(takewhile(layout.is_figure, row[label.column + 1 :]))) > 1:
        return False  # A table's row of printed figures, with a currency sign that OCR doubts.
    beside = box[0] > left and box[0] < right + 0.35 and box[1] < bottom and box[3] > top
    under = box[0] < right and box[2] > left and -0.5 < (box[1] - bottom) / (bottom - top) < 1.5
    return beside or under
