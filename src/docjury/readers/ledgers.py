"""A statement's columns of figures: the running balance, and the money in and out that moves it."""

from collections.abc import Sequence
from itertools import pairwise

from docjury.readers.columns import Entry, is_about
from docjury.readers.sheet import Sheet
from docjury.verify.vocabulary import is_usual

Column = Sequence[Entry]


def _is_moved(old: Entry, new: Entry) -> bool:
    """Whether two balances differ by another figure of their lines. The newest row may come first."""
    others = (one.number for one in (*new.line, *old.line) if one is not old and one is not new)
    return new.number != old.number and any(is_about(new.number - old.number, one) for one in others)


def balances(sheet: Sheet, columns: Sequence[Column]) -> Column:
    """The column that most rows move or, where there are too few to tell, the one that is headed so."""

    def reasons(column: Column) -> tuple[bool, int]:
        moved = sum(_is_moved(old, new) for old, new in pairwise(column))
        headed = sum(is_usual(sheet.heading_of(one.value), "balance", is_column=True) for one in column)
        return moved > max(1, len(column) / 3) or headed > len(column) / 2, moved + headed

    best = max(columns, key=reasons, default=())
    return best if reasons(best)[0] else ()


def movements(columns: Sequence[Column], balances: Column) -> list[Entry]:
    """The last amount of each line, in a column and a currency that lines with a date or a balance use."""
    last: dict[int, Entry] = {}
    amounts = (one for column in columns if column is not balances for one in column if one.is_like_money)
    for one in sorted(amounts, key=lambda one: (one.cell.order, bool(one.number), one.value.box[0])):
        last[one.cell.order] = one
    balanced = {one.cell.order for one in balances}
    used = {(one.column, one.figure.currency) for at, one in last.items() if one.is_dated or at in balanced}
    return [one for one in last.values() if (one.column, one.figure.currency) in used]
