"""Which lines are a table's rows: the stretch of a column of amounts that arithmetic speaks for most."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import accumulate

from docjury.layout.page import Cell
from docjury.readers import ledgers
from docjury.readers.columns import Entry, aligned, is_about
from docjury.readers.sheet import Kind, Sheet
from docjury.verify.vocabulary import terms_of

_LONGEST_ROW = 12
"""In lines."""
_SAME_HEADINGS = 0.7
"""The share of their words that headings keep when a scan repeats them."""
_ENOUGH_ROWS = 5
"""More rows than this make a block no likelier to be the table."""


@dataclass(eq=False)
class _Block:
    """Amounts that follow each other in a column, with no total, heading or page's end between them."""

    heading: Sequence[Cell]
    follows_a_total: bool = False
    amounts: list[Entry] = field(default_factory=list)
    total: Entry | None = None
    """The figure under them that ends the block."""

    @property
    def start(self) -> Cell:
        return self.amounts[0].cell

    @property
    def is_money(self) -> bool:
        return all(one.is_like_money for one in self.amounts)

    @property
    def heading_terms(self) -> frozenset[str]:
        return terms_of(" ".join(cell.text for cell in self.heading))

    def goes_on_to(self, cell: Cell, heading: Sequence[Cell]) -> bool:
        last = self.amounts[-1].cell if self.amounts else cell
        return heading is self.heading and cell.order - last.order <= _LONGEST_ROW


def _shape(amount: Entry) -> frozenset[int]:
    """The columns in which its line has figures."""
    return frozenset(one.column for one in amount.line if one.column >= 0)


class Amounts:
    """The amounts of a table's rows, and their running balances."""

    def __init__(self, sheet: Sheet) -> None:
        self._sheet = sheet
        lines = [[one for one in line if one.stands_apart] for line in sheet.lines.values()]
        totals = (one for line in lines for one in line if one.number and sheet.kind(one) == "total")
        self._totals = {abs(number): one.cell.order for one in totals for number in one.numbers}
        """The last line on which each total is printed."""
        columns = aligned(lines)
        self.balances = ledgers.balances(sheet, columns) if sheet.is_a_ledger else ()
        self._balanced = {one.cell.order for one in self.balances}
        self._columns = [ledgers.movements(columns, self.balances)] if sheet.is_a_ledger else columns

    def _kind(self, entry: Entry, above: Sequence[Entry]) -> Kind:
        """A total in unknown words is the sum of the rows above, and lacks their product or their date."""
        kind = self._sheet.kind(entry)
        if kind != "row" or not above or self._sheet.factors(entry) or entry.is_dated:
            return kind
        is_unlike = len(above) > 1 or _shape(entry) < _shape(above[0])
        is_their_sum = entry.number and is_about(sum((one.number for one in above), Decimal()), entry.number)
        # A row may happen to be as much as those above it. The total is then twice that.
        return "total" if is_unlike and is_their_sum and 2 * abs(entry.number) not in self._totals else "row"

    def _blocks(self, column: Sequence[Entry]) -> Iterator[_Block]:
        block = _Block(())
        for entry in column:
            heading = self._sheet.headings[entry.cell.order]
            if not block.goes_on_to(entry.cell, heading):
                yield block
                block = _Block(heading)
            if (kind := self._kind(entry, block.amounts)) == "row":
                block.amounts.append(entry)
            elif kind == "total":
                block.total = entry
                yield block
                block = _Block(heading, follows_a_total=bool(block.amounts) or block.follows_a_total)
        yield block

    def _summed(self, block: _Block) -> int:
        """How many of a block's last amounts add up to a total that is printed after them."""
        own, end = {abs(block.total.number)} if block.total else set(), block.amounts[-1].cell.order
        sums = map(abs, accumulate(one.number for one in reversed(block.amounts)))
        return max(
            (at for at, one in enumerate(sums, 1) if one in own or self._totals.get(one, 0) > end), default=0
        )

    def _trimmed(self, block: _Block) -> _Block:
        """Without the figures that only happen to stand in the column, such as a telephone number."""
        has_product = self._sheet.factors
        if any(one.has_decimals for one in block.amounts):
            block.amounts = [one for one in block.amounts if one.is_like_money or has_product(one)]
        summed = 0 if block.heading or self._sheet.is_a_ledger else self._summed(block)
        if 2 * summed >= len(block.amounts) and not any(map(has_product, block.amounts[:-summed])):
            block.amounts = block.amounts[-summed:]
        return block

    def _score(self, block: _Block) -> float:
        """Zero where nothing speaks for it. Of two columns that are otherwise alike, the right one wins."""
        sheet, amounts = self._sheet, block.amounts
        if sheet.is_a_ledger:
            return sum(one.is_dated or one.cell.order in self._balanced for one in amounts)
        if not block.start.page.is_right_to_left and all(one.opens_its_line for one in amounts):
            return 0
        reasons = (
            3 * sum(bool(sheet.factors(one)) for one in amounts) / len(amounts)
            + 2 * (self._summed(block) == len(amounts))
            + sheet.fit(sheet.amount, sheet.heading_of(amounts[0].value)) / 2
            + 0.5 * (block.is_money and block.total is not None)
        )
        likeness = block.is_money / 2 + amounts[0].value.box[2] / 10
        size = 1 + min(len(amounts), _ENOUGH_ROWS) / 4
        return reasons and (reasons + likeness) * size / (1 + block.follows_a_total)

    def _belongs(self, block: _Block, best: _Block) -> bool:
        """Whether a block of the best one's column is more of the same table."""
        ours, theirs = block.heading_terms, best.heading_terms
        if len(ours & theirs) < _SAME_HEADINGS * len(ours | theirs):
            return False
        if self._sheet.is_a_ledger:
            return self._score(block) > 0
        shapes = {shape for one in best.amounts if len(shape := _shape(one)) > 1}
        alike = sum(bool(self._sheet.factors(one)) or _shape(one) in shapes for one in block.amounts)
        first, second = sorted((block, best), key=lambda one: one.start.order)
        runs_on = first.start.page is not second.start.page and not first.total
        is_in_place = block.is_money >= best.is_money and not (
            first.follows_a_total or second.follows_a_total
        )
        return 2 * alike > len(block.amounts) or (
            is_in_place and (runs_on or first.heading is not second.heading)
        )

    def __iter__(self) -> Iterator[Entry]:
        found = [[self._trimmed(one) for one in self._blocks(own) if one.amounts] for own in self._columns]
        scored = [(self._score(block), block, column) for column in found for block in column]
        score, best, column = max(scored, key=lambda one: one[0], default=(0, _Block(()), []))
        for block in column if score else ():
            yield from block.amounts if block is best or self._belongs(block, best) else ()
