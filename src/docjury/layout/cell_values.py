"""The value of what is printed at a place on a page, with its sign, currency and scale."""

import datetime
import re
from collections.abc import Sequence
from decimal import Decimal
from functools import cached_property, partial
from itertools import groupby, takewhile
from operator import is_not

from docjury.documents.types import Evidence, PageText
from docjury.layout.columns import amount_in, are_aligned, next_to
from docjury.layout.headings import notes_on
from docjury.layout.page import Cell, Pages
from docjury.layout.units import Surroundings
from docjury.values import amounts, dates, typed
from docjury.values.currencies import Codes
from docjury.values.figures import Figure, closed_up, figures, scale_at, within
from docjury.values.grammar import TWO_WAYS, Unparsed, clean
from docjury.values.printed import readable
from docjury.values.typed import Value


class _Place:
    """A box on a page, as a span of the page's text."""

    def __init__(self, evidence: Evidence, pages: Sequence[PageText], locale: str | None) -> None:
        nearest = sorted(pages, key=lambda text: abs(text.page - evidence["page"]))
        at_hand = Pages(nearest, locale)
        self.page, *self.others = at_hand
        self.format = at_hand.format
        self._box = evidence["box"]

    @cached_property
    def _letters(self) -> list[tuple[Cell, int]]:
        """Each character in the box, with its cell and its place in that cell's text."""
        left, top, right, bottom = self._box
        found = []
        for cell in (cell for row in self.page.lines for cell in row):
            at = 0
            for word in cell.words:
                text, (x0, y0, x1, y1) = readable(word.text), word.box
                if top <= (y0 + y1) / 2 <= bottom:
                    centres = (x0 + (x1 - x0) * (n + 0.5) / len(text) for n in range(len(text)))
                    found += [(cell, at + n) for n, x in enumerate(centres) if left <= x <= right]
                at += len(text) + 1
        return found

    @cached_property
    def _parts(self) -> list[tuple[Cell, int, int]]:
        places = ((cell, [at for _, at in own]) for cell, own in groupby(self._letters, lambda one: one[0]))
        return [(cell, own[0], own[-1] + 1) for cell, own in places]

    @property
    def printed(self) -> str:
        return " ".join(cell.text[start:end] for cell, start, end in self._parts)

    def date(self) -> datetime.date:
        text = " ".join(cell.text for cell, _, _ in self._parts)
        last, _, end = self._parts[-1]
        return typed.date_in(text, self._parts[0][1], len(text) - len(last.text) + end, self.format)

    def figure(self) -> tuple[Figure, str, Cell]:
        """The one figure in the box, the text that it stands in, and its cell."""
        found = []
        for cell, start, end in self._parts:
            earlier = takewhile(partial(is_not, cell), self.page.cells())
            offset = sum(len(one.text) + 1 for one in earlier)
            text, end = closed_up(self.page.text, offset + start, offset + end)
            found += [(figure, text, cell) for figure in within(text, offset + start, end)]
        if len(found) != 1:
            raise Unparsed("it is not one figure")
        return found[0]

    def amount(self, *, money: bool, asked: str) -> Value:
        figure, text, cell = self.figure()
        amounts.check_explained(figure, text, self.format, money=money, asked=asked)
        self._check_other_cells(figure, cell)
        around = Surroundings(cell, self.others)
        self._check_mark(figure, cell, around.codes)
        power = around.power(figure, self.format, money=money)
        return typed.amount(figure, self.format, money=money, power=power, codes=around.codes)

    def _check_mark(self, figure: Figure, cell: Cell, codes: Codes) -> None:
        """OCR turns commas into points, so `6.814` in a column with `7,580` does not have three decimals."""
        lone = re.fullmatch(TWO_WAYS, figure.digits)
        if lone and amounts.magnitude(figure, self.format, codes) < 1000:
            column = (amount_in(one) for row in self.page.lines for one in row if are_aligned(one, cell))
            marks = {
                found[1] for other in column if other and (found := re.fullmatch(TWO_WAYS, other.digits))
            }
            if len(marks) > 1:
                raise Unparsed(f'it is ambiguous whether "{lone[1]}" marks thousands or decimals')

    def _check_other_cells(self, figure: Figure, cell: Cell) -> None:
        """A sign may be set far from its figure, and a scale word may wrap to the next line."""
        row = self.page.lines[cell.line]
        near = [
            one
            for line in self.page.lines[max(0, cell.line - 8) : cell.line + 8]
            if len(line) > 1
            for one in line
        ]
        for other in row[max(0, cell.column - 1) : cell.column + 2]:
            in_a_column = any(are_aligned(other, one) and re.search(r"\w", one.text) for one in near)
            if (other.text in ("-", "−") and not in_a_column) or (
                other.column > cell.column and other.text in ("S", "H") and other is row[-1]
            ):
                raise Unparsed("it is ambiguous whether the figure is negative")
        below = next_to(cell, 1)
        wrapped = (
            below and below.text[:1].islower() and (unit := scale_at(below.text, 0)) and len(unit.scale) > 3
        )
        if wrapped and not figure.scale and cell.text.endswith(figure.digits):
            raise Unparsed("its multiple is on the next line")


def printed_at(evidence: Evidence, pages: Sequence[PageText]) -> str:
    return _Place(evidence, pages, None).printed


def value_at(
    kind: str, evidence: Evidence, pages: Sequence[PageText], *, locale: str | None = None, asked: str = ""
) -> Value:
    """The value that is printed in the evidence's box, or `Unparsed` with the reason why it has none.

    `kind` is one of `typed.TYPES`. `pages` hold the evidence's page, and any others that show the document's
    conventions. `asked` is the question or the field's name.
    """
    place = _Place(evidence, pages, locale)
    if kind == "yesno" or not re.search(r"\d", place.printed):
        return typed.parse(kind, place.printed, place.format)
    return Value(place.date()) if kind == "date" else place.amount(money=kind == "money", asked=asked)


def _check_agrees(answer: str, value: Value) -> None:
    """The model saw the page's picture, so where it read a sign or an order otherwise, a person decides."""
    text = clean(answer)
    if isinstance(value.value, datetime.date):
        said = next(dates.find(text), None)
        differs = said and not said.order and (said.day == value.value.month != value.value.day == said.month)
    else:
        differs = value.value > 0 and any(figure.sign == "-" for figure in figures(text))
    if differs:
        raise Unparsed(f"the page's conventions make it {value.value}, which the answer does not say")


def _term(place: _Place, *, money: bool) -> tuple[Decimal, Decimal]:
    """An operand's size, or 0 where it has no scale, and its scale."""
    figure, _, cell = place.figure()
    has_its_own = figure.currency or len(figure.scale) > 1
    power = amounts.own_power(figure, place.format, money=True) if has_its_own else 0
    power = power or Surroundings(cell, place.others).power(figure, place.format, money=money)
    return abs(Decimal(figure.number)) if power else Decimal(0), Decimal(10) ** power


def _computed(said: Value, answer: str, operands: Sequence[_Place], *, money: bool) -> Value:
    """A sum or a difference has the scale of its terms. Anything else of scaled figures is in doubt."""
    terms = [_term(place, money=money) for place in operands if not any(dates.find(place.printed))]
    scales = {scale for _, scale in terms}
    if scales <= {1} or any(figure.percent for figure in figures(clean(answer))):
        return said
    totals = {Decimal(0)}
    for size, scale in terms[:12]:
        totals = {total + sign * size * scale for total in totals for sign in (1, -1)}
    for scale in (Decimal(1), *scales) if said.scale == 1 and len(scales) == 1 else (Decimal(1),):
        if isinstance(said.value, Decimal) and said.value * scale in totals:
            return Value(said.value * scale, said.currency, scale if scale != 1 else said.scale)
    raise Unparsed("it is computed from figures that the page gives a scale")


def answer_value(
    kind: str,
    answer: str,
    support: str,
    evidence: Sequence[Evidence],
    pages: Sequence[PageText],
    *,
    locale: str | None = None,
    asked: str = "",
) -> Value:
    """An answer's value: that of the cell that it was located in, or else its own, in the pages' conventions."""
    if kind != "yesno" and support == "text" and len(evidence) == 1:
        value = value_at(kind, evidence[0], pages, locale=locale, asked=asked)
        _check_agrees(answer, value)
        return value
    at_hand = Pages(pages, locale)
    said = typed.parse(kind, answer, at_hand.format)
    if kind in ("date", "yesno"):
        return said
    if support == "computed":
        return _computed(
            said, answer, [_Place(one, pages, locale) for one in evidence], money=kind == "money"
        )
    notes = [note for page in at_hand for note in notes_on(page)]
    if notes and said.scale == 1 and not any(figure.percent for figure in figures(clean(answer))):
        raise Unparsed(f'the page says "{notes[0].text[:80]}", which may change this figure\'s scale or unit')
    return said
