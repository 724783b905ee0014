"""Whether a page has the form of a bill or a till's slip, by its figures alone and so in any language."""

import re
from collections.abc import Sequence
from itertools import accumulate, pairwise

from docjury.layout.page import Page
from docjury.readers.numbering import numbering
from docjury.values.figures import Figure

_WORDS_OF_A_SLIP = 250
_LONGEST_SUM = 60
_MARKED = re.compile(r"\d{1,3}(?:[., ']?\d{3})*[.,]\d{2,3}")


def _last_figures(page: Page) -> list[Figure]:
    """The figure that each line ends on, where it is written as money: with a currency, or a point or comma."""
    lines = (
        [
            one.figure
            for cell in line[-2:]
            for one in (() if cell.is_prose else cell.values)
            if one.figure and one.is_amount and (one.figure.currency or _MARKED.fullmatch(one.figure.digits))
        ]
        for line in page.lines
    )
    return [figures[-1] for figures in lines if figures]


def _ties(figures: Sequence[Figure]) -> int:
    """How many amounts are the sum or the difference of those before them, and one more if any is repeated."""
    amounts = [size for one in figures if (size := one.size)]
    ties = int(len(set(amounts)) < len(amounts))
    for at, amount in enumerate(amounts):
        before = amounts[max(0, at - _LONGEST_SUM) : at][::-1]
        is_a_sum = amount in list(accumulate(before))[1:]
        ties += is_a_sum or any(later - earlier == amount for later, earlier in pairwise(before[:3]))
    return ties


def may_be_a_bill(page: Page) -> bool:
    """It is only a reason to ask. An undated list of prices, or a table in a report, is none."""
    figures, (position, _) = _last_figures(page), numbering(page)
    if len(figures) < 2 or (position or 1) > 1:
        return False
    words = sum(len(cell.words) for cell in page.cells())
    if position == 1 or (page.is_scanned and words < _WORDS_OF_A_SLIP):
        return True
    is_dated = any(not (one.figure or one.cell.is_prose) for one in page.values())
    have_cents = 2 * sum(bool(re.search(r"[.,]\d\d$", one.digits)) for one in figures) > len(figures)
    ties = _ties(figures)
    if words < _WORDS_OF_A_SLIP / 2:
        return ties + is_dated > 1
    return bool(ties) and is_dated and have_cents
