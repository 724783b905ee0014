"""A `labelled` table: lines such as `VAT 19% 37.62`, or a summary's lines in which a rate of a base is an amount."""

import re
from collections.abc import Collection, Iterator, Sequence
from decimal import Decimal
from itertools import permutations
from typing import NamedTuple

from docjury.layout.page import Span
from docjury.readers.columns import Entry, is_about
from docjury.readers.sheet import Sheet
from docjury.readers.spans import Cells, part_of
from docjury.schemas.model import Key
from docjury.verify.text_index import letters_of
from docjury.verify.vocabulary import Fit

_HIGHEST_RATE = 50
_MOST_FIGURES = 8
_ROUNDING = Decimal("0.03")


class _Line(NamedTuple):
    rate: Entry
    base: Entry | None
    amount: Entry


def _worked_out(entries: Sequence[Entry]) -> Iterator[_Line]:
    """The figures of a line of which one is a percentage of another."""
    for rate, base, amount in permutations(entries[-_MOST_FIGURES:], 3):
        is_a_rate = rate.figure.percent or not any(one.figure.percent for one in entries)
        are_money = base.is_like_money and amount.is_like_money and amount.number
        is_its_share = is_about(base.number * rate.number / 100, amount.number, _ROUNDING)
        if is_a_rate and are_money and is_its_share and 0 < rate.number <= _HIGHEST_RATE:
            yield _Line(rate, base, amount)


def _first_words(entry: Entry) -> str:
    """Those of its line, without figures."""
    texts = (re.sub(r"\S*\d\S*", "", cell.text) for cell in entry.cell.neighbours if cell.has_words)
    return next((text for text in texts if len(letters_of(text)) > 1), "")


class _Rates:
    def __init__(self, sheet: Sheet, field: str) -> None:
        self._sheet, self._key = sheet, Key(field)
        self._name = sheet.labelled.vocabulary[self._key]

    def _is_named(self, text: str) -> bool:
        return any(self._name.fit(word) == Fit.EXACT for word in (text, *text.replace("-", " ").split()))

    def line(self, entries: Sequence[Entry]) -> _Line | None:
        labelled, rates = self._sheet.labelled, [one for one in entries if one.figure.percent]
        for line in sorted(_worked_out(entries), key=lambda line: line.rate.is_like_money):
            heading = self._sheet.heading_of(line.amount.value)
            if self._is_named(_first_words(line.amount) or heading) or self._name.fit(heading) == Fit.EXACT:
                return line
        amounts = [one for one in entries if one.is_like_money]
        if len(rates) == len(amounts) == 1 and labelled.fit(self._key, amounts[0].value) >= Fit.CLOSE:
            return _Line(rates[0], None, amounts[0])
        return None


def _repeats(line: _Line, other: _Line) -> bool:
    """A summary gives the base of an amount that the totals print without one."""
    return line.amount.number == other.amount.number and bool(line.base) != bool(other.base)


def _printed(entry: Entry) -> Span:
    """The brackets of `Tax (7%)` are no minus."""
    value = entry.value
    is_an_aside = entry.figure.percent and value.text.startswith("(")
    return part_of(value, 1, len(value.text.rstrip(")"))) if is_an_aside else value


def rated_rows(sheet: Sheet, row_lines: Collection[int]) -> list[Cells]:
    """A rate that is printed again, in a summary or in another currency, is one row."""
    assert sheet.table.labelled
    rates = _Rates(sheet, sheet.table.labelled)
    lines = (rates.line(own) for order, own in sheet.lines.items() if len(own) > 1 and order not in row_lines)
    rows: dict[tuple[Decimal, str], _Line] = {}
    for line in filter(None, lines):
        label = letters_of(_first_words(line.amount))
        if not any(_repeats(line, one) for one in rows.values()):
            rows.setdefault((line.rate.number, label), line)
    names = [sheet.column_for(role) for role in ("rate", "base", "amount")]
    return [
        {name: (_printed(one),) for name, one in zip(names, line, strict=True) if name and one}
        for line in rows.values()
        if names[-1]
    ]
