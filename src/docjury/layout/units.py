"""The scale and the currency that a page gives a figure from outside its cell: by its row, column or table."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import dropwhile, islice, pairwise, takewhile

from docjury.languages import terms, words
from docjury.layout.columns import amount_in, are_aligned, has_amounts, headers
from docjury.layout.headings import Heading, heading_over
from docjury.layout.page import Cell, Page
from docjury.values import amounts
from docjury.values.conventions import currencies_in
from docjury.values.currencies import Codes
from docjury.values.figures import Figure, figures, lone_figure
from docjury.values.formats import ValueFormat
from docjury.values.grammar import Unparsed
from docjury.values.notes import Note, names_a_plain_currency, note_in

_PER_SHARE = re.compile(words.pattern("per_share"))
_RATE = re.compile(words.pattern("rates"))
_RATIO = re.compile(words.pattern("ratios"))
_COUNTED = re.compile(words.pattern("counted"))
_MONEY = re.compile(words.pattern("money"))
_PERCENT = re.compile(rf"(?<!\d)(?<!\d ){words.pattern('percent')}")
_EXCEPT = re.compile(words.pattern("except"))
_USUAL_EXCEPTIONS = re.compile(words.pattern("per_share", "note_fillers"))
_IN_MINOR_UNITS = re.compile(
    rf"(?:\(|{words.pattern('in')} )(?![CcP]\)){words.pattern('minor_units')}(?:\)|$| per| \|)"
)
_REFERENCE = re.compile(r"\([^\W\d]+ \d[^()]*\)")


def _places(figure: Figure) -> int:
    """How many decimals a figure is printed with, where that is plain."""
    decimals = re.search(r"[.,](\d\d?|\d{4,})$", figure.digits)
    return len(decimals[1]) if decimals else 0


def _is_excepted(labels: str, exceptions: str) -> bool:
    """Whether the labels have a word of what a note excepts, beyond the usual amounts per share."""
    excepted = _USUAL_EXCEPTIONS.sub("", exceptions)
    named = terms.terms(excepted) if re.search(r"\w{4}", excepted) else []
    telling = (term for term in named if len(term) > 4 and term.strip() not in terms.small_words(excepted))
    return any(term in terms.fold(labels) for term in telling)


def _whole_digits(figure: Figure) -> int:
    return len(re.sub(r"\D", "", figure.digits)) - _places(figure)


class Surroundings:
    """What is printed round a cell that bears on the unit of a figure in it."""

    def __init__(self, cell: Cell, others: Sequence[Page] = (), wide: Note | None = None) -> None:
        """`wide` is a note for the whole document."""
        self._page, self._cell, self._others, self._wide = cell.page, cell, others, wide

    @cached_property
    def _label(self) -> str:
        """The words of the cell's row, without those of other labelled figures."""
        cell = self._cell
        left = self._page.lines[cell.line][: cell.column]
        labels = [
            b.column for a, b in pairwise(left) if amount_in(a) and len(b.text) > 5 and not amount_in(b)
        ]
        named = [one.text for one in left[max(labels, default=0) :] if not lone_figure(one.text)]
        own = "" if cell.is_prose or lone_figure(cell.text) else cell.text
        return _REFERENCE.sub("", " ".join([*named, own])).strip()

    @cached_property
    def _headers(self) -> list[str]:
        over = headers(self._cell)
        return [cell.text for cell in over if not cell.is_prose and not _EXCEPT.search(cell.text)]

    @cached_property
    def heading(self) -> Heading | None:
        """The nearest note on scale that may hold for the cell."""
        if note := note_in(self._label):
            return Heading(note, self._cell.line, own=True)
        distant = Heading(self._wide, self._cell.line, reaches=False) if self._wide else None
        return heading_over(self._cell, self._others) or distant

    @cached_property
    def codes(self) -> Codes:
        """The currency that the nearest of the cell's labels and headings names."""
        for text in (self._label, *self._headers):
            if named := set(currencies_in(text)):
                return frozenset.union(*named)
        return self.heading.note.codes if self.heading and self.heading.reaches else frozenset()

    @property
    def names_a_count(self) -> bool:
        return bool(_COUNTED.search(" | ".join([self._label, *self._headers])))

    def power(self, figure: Figure, page: ValueFormat, *, money: bool) -> int:
        """The power of ten for a figure that has no scale of its own. Raises where it is in doubt."""
        if figure.scale or figure.percent:
            return 0
        if _IN_MINOR_UNITS.search(" | ".join([self._label, *self._headers])):
            raise Unparsed("its row or column is in hundredths of a currency")
        if not (heading := self.heading):
            return 0
        note, in_own_row = heading.note, heading.own and heading.line == self._cell.line
        names = " | ".join([self._label, *([] if heading.own else self._headers)])
        table = _Table(heading, self._cell, names)
        if not in_own_row and table.exempts(figure):
            return 0
        if not (note.sure and heading.reaches) or (not in_own_row and table.may_exempt(figure, money)):
            raise Unparsed(f'the page says "{note.text[:80]}", which may change this figure\'s scale or unit')
        if len(note.powers) == 1 and len(note.scale) > 2:
            return min(note.powers)
        return note.power or amounts.one_power(
            amounts.powers_of(note.scale, note.codes or figure.codes, page), note.scale
        )


class _Table:
    """The rows under a note on scale, and the figures among them that it is not meant for."""

    def __init__(self, heading: Heading, cell: Cell, names: str) -> None:
        self._page, self._heading, self._cell, self._names = cell.page, heading, cell, names
        self._rows = cell.page.lines[heading.line + 1 : cell.line + 1]
        self._first = next(filter(None, (amount_in(one) for row in self._rows for one in row)), None)

    @cached_property
    def _section(self) -> str:
        """The nearest lines without figures above the cell, such as `Earnings per share:`."""
        lines = list(
            islice(takewhile(lambda row: not has_amounts(row), dropwhile(has_amounts, self._rows[-2::-1])), 2)
        )
        titles = (row[0].text for row in reversed(lines))
        return " ".join(
            title
            for title in titles
            if not (note_in(title) or _EXCEPT.search(title) or title.count(")") > title.count("("))
        )

    def exempts(self, figure: Figure) -> bool:
        """Percentages and amounts per share are never scaled."""
        if not figure.currency and _PERCENT.search(self._names):
            return _whole_digits(figure) < 4
        # Where all amounts have two decimals, those do not show where a section on shares ends.
        by_section = self._first and (_places(self._first) < 2 or _whole_digits(figure) < 3)
        per_share = _PER_SHARE.search(self._names) or (by_section and _PER_SHARE.search(self._section))
        priced = any(other.currency for other in figures(self._names) if other.digits != figure.digits)
        return bool(per_share) and _places(figure) > 1 and not priced

    def may_exempt(self, figure: Figure, money: bool) -> bool:
        return self._is_named_apart(figure, money or bool(figure.currency)) or self._looks_apart(figure)

    def _is_named_apart(self, figure: Figure, money: bool) -> bool:
        note, names, both = self._heading.note, self._names, f"{self._names} | {self._section}"
        if note.counts:
            return money or not (self._heading.own or _COUNTED.search(names))
        is_plain = not figure.currency
        return bool(
            _PER_SHARE.search(both)
            or _RATE.search(names)
            or (is_plain and _PERCENT.search(both))
            or (is_plain and _RATIO.search(both) and _whole_digits(figure) < 3)
            or (not money and (_COUNTED.search(both) or (self._is_among_money() and not _MONEY.search(both))))
            or _is_excepted(both, note.exceptions)
            or names_a_plain_currency(names)
        )

    def _is_among_money(self) -> bool:
        top = next((row[0].text for row in self._rows if has_amounts(row)), "")
        of_money = self._heading.note.codes or (self._first and self._first.currency) or _MONEY.search(top)
        return bool(of_money) and not self._heading.own

    def _is_under_a_percent_sign(self) -> bool:
        left, _, right, _ = self._cell.box
        top = self._page.lines[max(0, self._heading.line - 2) : self._heading.line + 4]
        percent = (one for row in top for one in row[1:] if _PERCENT.search(one.text))
        return any(one.box[0] - 0.1 < right and left < one.box[2] + 0.1 for one in percent)

    def _looks_apart(self, figure: Figure) -> bool:
        """A year, a figure with more decimals than the table's, or one in what may be a column of percentages."""
        cell, first = self._cell, self._first
        too_large = _whole_digits(figure) + min(self._heading.note.powers) > 13
        if figure.is_year or too_large:
            return True
        if self._heading.own:
            return False
        if first and first.digits == figure.digits:
            return _places(figure) > 1 and _whole_digits(figure) < 3
        if first and _places(figure) > _places(first):
            return True
        own_column = (amount_in(one) for row in self._rows for one in row if are_aligned(one, cell))
        top = next(filter(None, own_column), None)
        if figure.currency or not top or top.currency:
            return False
        is_small = _whole_digits(figure) < 4
        return top.percent or (
            is_small and self._is_under_a_percent_sign() and not self._is_in_first_column()
        )

    def _is_in_first_column(self) -> bool:
        first = next(one for row in self._rows for one in row if amount_in(one))
        return are_aligned(first, self._cell)
