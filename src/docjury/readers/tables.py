"""Which lines are a table's rows: the stretch of a column of amounts that arithmetic speaks for most."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import chain, pairwise

from docjury.readers.columns import Entry, is_about
from docjury.readers.phrases import has_phrase
from docjury.verify.vocabulary import is_usual, terms_of

Column = Sequence[Entry]

_TOTALS = ("total", "subtotal", "lines_total", "amount_due", "tax", "paid", "change", "closing_balance")
_ASIDES = ("discount", "charges", "service_charge", "opening_balance")
_LONGEST_ROW = 12
"""In lines."""
_ENOUGH_ROWS = 5
"""More rows than this make a block no likelier to be the table."""


def words_by(entry: Entry) -> list[str]:
    """What each cell of its line says, without its figures."""
    cells = (one for one in entry.value.cell.neighbours if one.has_words)
    return [re.sub(r"\S*\d\S*(?: %)?", " ", one.text).strip() for one in cells]


def _is_named(entry: Entry, names: Sequence[str]) -> bool:
    """One that is a product of two others is a row's, whatever its words."""
    return not entry.factors and any(is_usual(text, name) for text in words_by(entry) for name in names)


def _is_aside(entry: Entry) -> bool:
    """It stands among the rows and is none, as a sum that is carried forward."""
    return _is_named(entry, _ASIDES) or any(has_phrase("carried", text) for text in words_by(entry))


def _sum(block: Column) -> Decimal:
    return sum((one.number for one in block), Decimal())


def _shape(amount: Entry) -> set[int]:
    return {one.column for one in amount.line if one.column >= 0}


def _is_a_total(entry: Entry, block: list[Entry], following: Entry | None) -> bool:
    is_unlike = block and not entry.factors and (block[1:] or _shape(entry) < _shape(block[0]))
    # A row may happen to be as much as those above it. The total is then twice that.
    is_doubled = following and is_about(2 * entry.number, following.number)
    has_their_sum = is_unlike and any(is_about(_sum(block), one.number) for one in entry.line)
    is_a_subtotal = not entry.factors and any("subtotal" in terms_of(text) for text in words_by(entry))
    return bool(is_a_subtotal or _is_named(entry, _TOTALS) or (has_their_sum and not is_doubled))


def _blocks(column: Column) -> Iterator[tuple[list[Entry], Entry | None]]:
    """Amounts that follow each other, and the total that ends them. One in unknown words is their sum."""
    block: list[Entry] = []
    for entry, following in pairwise([*column, None]):
        assert entry
        if _is_a_total(entry, block, following):
            yield block, entry
            block = []
        elif not _is_aside(entry) and (entry.is_like_money or entry.factors):
            if block and entry.order - block[-1].order > _LONGEST_ROW:
                yield block, None
                block = []
            block.append(entry)
    yield block, None


def _score(block: Column, total: Entry | None) -> float:
    """Zero where no arithmetic speaks for it. Of two columns that are otherwise alike, the right one wins."""
    is_summed = total is not None and is_about(_sum(block), total.number)
    reasons = 3 * sum(bool(one.factors) for one in block) / len(block) + 2 * is_summed
    return reasons and (reasons + block[0].value.box[2] / 10) * (4 + min(len(block), _ENOUGH_ROWS))


def amounts(columns: Sequence[Column]) -> list[Entry]:
    """The best block, and those of its column that multiply too, or run on to it in its shape."""
    found = [[one for one in _blocks(column) if one[0]] for column in columns]
    scored = [(_score(*one), at, own) for own in found for at, one in enumerate(own)]
    score, best, own = max(scored, key=lambda one: one[0], default=(0, 0, []))
    rows: list[Entry] = []
    for at, (block, _) in enumerate(own if score else ()):
        runs_on = not any(total for _, total in own[min(at, best) : max(at, best)])
        is_alike = runs_on and _shape(block[0]) == _shape(own[best][0][0])
        rows += block if is_alike or 2 * sum(bool(one.factors) for one in block) > len(block) else ()
    return rows


def _moves(column: Column) -> int:
    """How often it changes by another figure of its lines. The newest row may come first."""
    return sum(
        any(is_about(new.number - old.number, one.number) for one in {*old.line, *new.line} - {old, new})
        for old, new in pairwise(column)
        if old.number != new.number
    )


def movements(columns: Sequence[Column]) -> dict[Entry, Entry | None]:
    """A ledger's money in and out, each with its balance: the last amount of a line with a date or a balance."""
    money = [[one for one in column if one.is_like_money] for column in columns]
    best = max(money, key=_moves, default=[])
    balances = {one.order: one for one in best} if _moves(best) > len(best) / 3 else {}
    ordered = sorted(chain(*money), key=lambda one: (one.order, bool(one.number), one.value.box[0]))
    last = {one.order: one for one in ordered if one is not balances.get(one.order)}
    rows = [one for one in last.values() if not _is_aside(one) and (one.dates or not _is_named(one, _TOTALS))]
    return {one: balances.get(one.order) for one in rows if one.dates or one.order in balances}
