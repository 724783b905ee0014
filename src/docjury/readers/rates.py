"""A `labelled` table: lines such as `VAT 19% 37.62`, or a summary's lines in which a rate of a base is an amount."""

from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from itertools import chain, permutations

from docjury.layout.labels import heading_lines, heading_of
from docjury.layout.page import Span
from docjury.readers.columns import Entry, is_about
from docjury.readers.spans import part_of
from docjury.readers.tables import words_by
from docjury.schemas.model import Key
from docjury.verify.labelled import Labelled
from docjury.verify.vocabulary import Fit

_MOST_FIGURES = 8
_ROUNDING = Decimal("0.03")


def _readings(line: Sequence[Entry]) -> Iterator[tuple[Entry, Entry | None, Entry]]:
    """Its rate, base and amount."""
    rates, money = [one for one in line if one.figure.percent], [one for one in line if one.is_like_money]
    for rate in rates[:1]:
        for base, amount in permutations(money[-_MOST_FIGURES:], 2):
            if amount.number and is_about(base.number * rate.number / 100, amount.number, _ROUNDING):
                yield rate, base, amount
        yield from ((rate, None, amount) for amount in money if len(money) == 1)


def rated_rows(labelled: Labelled, field: Key, lines: Iterable[Sequence[Entry]]) -> list[dict[str, Span]]:
    """A rate that is printed again under the same words, as in another currency, is one row."""
    rows: dict[object, dict[str, Span]] = {}
    for rate, base, amount in (one for line in lines for one in _readings(line)):
        cell, text = amount.value.cell, rate.value.text
        headings = (heading_of(amount.value, cell.page.lines[at]) for at in heading_lines(cell))
        label = next(chain(words_by(amount), headings), "")
        is_mentioned = base and Fit.EXACT in map(labelled.vocabulary[field].fit, label.split())
        if is_mentioned or labelled.fit(field, amount.value) >= Fit.CLOSE:
            # The brackets of `Tax (7%)` are no minus.
            row = {"rate": part_of(rate.value, text.startswith("("), len(text.rstrip(")")))}
            row |= {"base": base.value} if base else {}
            rows.setdefault((rate.number, label), row | {"amount": amount.value})
    return list(rows.values())
