"""Which lines are a table's rows: the stretch of a column of amounts that arithmetic speaks for most."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property
from itertools import accumulate, pairwise

from docjury.languages import words
from docjury.layout.labels import heading_of
from docjury.layout.page import Cell, Span
from docjury.readers.columns import Entry, aligned, entries_by_line, factors, is_about
from docjury.readers.phrases import has_phrase
from docjury.schemas.model import Key
from docjury.verify.labelled import Labelled
from docjury.verify.vocabulary import Fit, is_usual, terms_of

_LONGEST_ROW = 12
"""In lines."""
_TOTALS = ("total", "subtotal", "amount_due")
_ADJUSTMENTS = ("discount", "charges", "service_charge")


@dataclass(eq=False)
class Block:
    """Amounts that follow each other in a column, with no total or heading between them."""

    heading: Sequence[Cell]
    amounts: list[Entry] = field(default_factory=list)
    total: Entry | None = None
    """The figure under them that ends the block."""

    def heading_of(self, span: Span) -> str:
        return heading_of(span, self.heading) if self.heading else ""


def names_a_column(text: str) -> bool:
    return any(is_usual(text, name, is_column=True) for name in words.table("columns"))


def _words_of(entry: Entry) -> list[str]:
    """What each cell before an amount says, without its figures."""
    cells = (
        entry.cell.neighbours
        if entry.cell.page.is_right_to_left
        else entry.cell.neighbours[: entry.cell.column + 1]
    )
    return [re.sub(r"\S*\d\S*(?: %)?", " ", cell.text).strip() for cell in cells if cell.has_words]


def _has_date(entry: Entry) -> bool:
    return any(not value.figure for cell in entry.cell.neighbours for value in cell.values)


class Tables:
    """Finds the rows of one of a schema's tables."""

    def __init__(self, labelled: Labelled, name: str) -> None:
        self.labelled, self.name, self.table = labelled, name, labelled.schema.tables[name]
        self.lines = entries_by_line(labelled.pages)
        self.is_a_ledger = self.table.columns[self.table.key].signed
        self._factors: dict[Entry, list[tuple[Entry, Entry]]] = {}
        self._kinds: dict[Entry, str] = {}

    def fit(self, column: str, heading: str) -> Fit:
        return self.labelled.vocabulary[Key(column, self.name)].fit(heading)

    def factors(self, amount: Entry) -> list[tuple[Entry, Entry]]:
        if amount not in self._factors:
            self._factors[amount] = [] if self.is_a_ledger else factors(amount, amount.line)
        return self._factors[amount]

    def _is_heading(self, line: Sequence[Cell]) -> bool:
        if any(value.is_amount and not value.text.isdigit() for cell in line for value in cell.values):
            return False
        texts = (
            [cell.text for cell in line] if len(line) > 2 else [w.text for cell in line for w in cell.words]
        )
        known = [
            text
            for text in texts[:20]
            if names_a_column(text) or any(self.fit(name, text) >= Fit.CLOSE for name in self.table.columns)
        ]
        return len(known) > 1 and 3 * len(known) >= len(texts) and not any(":" in text for text in known)

    @cached_property
    def headings(self) -> dict[int, Sequence[Cell]]:
        """For each line, the last line of headings up to it."""
        found: dict[int, Sequence[Cell]] = {}
        last: Sequence[Cell] = ()
        for line in (line for page in self.labelled.pages for line in page.lines if line):
            found[line[0].order] = last = line if self._is_heading(line) else last
        return found

    def _names(self, label: str) -> set[str]:
        """The known fields that a label names, of those that the schema has and the totals."""
        fields = self.labelled.schema.fields
        named = {name for name in _TOTALS if is_usual(label, name)}
        return named | {
            one.like or name
            for name, one in fields.items()
            if one.type == "money" and self.labelled.vocabulary[Key(name)].fit(label) == Fit.EXACT
        }

    def _kind(self, entry: Entry) -> str:
        texts = _words_of(entry)
        if any(has_phrase("carried", text) for text in texts):
            return "aside"
        if self.factors(entry):
            return "row"
        names = {name for text in (*texts, " ".join(texts)) for name in self._names(text)}
        if self.is_a_ledger and _has_date(entry):
            return "aside" if names - {*_TOTALS} else "row"
        if names and names <= {*_ADJUSTMENTS, "opening_balance"}:
            return "aside"
        is_a_sum = any(terms_of(text) & {"total", "subtotal"} and len(text.split()) < 5 for text in texts)
        return "total" if names or is_a_sum else "row"

    def kind(self, entry: Entry) -> str:
        """`row`, `total`, or `aside` for what stands among the rows and is none, such as a sum carried forward."""
        if entry not in self._kinds:
            self._kinds[entry] = self._kind(entry)
        return self._kinds[entry]

    def _blocks(self, column: Sequence[Entry]) -> Iterator[Block]:
        block, running = Block(()), Decimal()
        for entry in column:
            kind, heading = self.kind(entry), self.headings[entry.cell.order]
            last = block.amounts[-1].cell if block.amounts else entry.cell
            is_far = last.page is entry.cell.page and entry.cell.line - last.line > _LONGEST_ROW
            is_their_sum = len(block.amounts) > 1 and running and is_about(running, entry.number)
            if is_their_sum and kind == "row" and not self.factors(entry) and not _has_date(entry):
                kind = "total" if not self._is_followed_by_its_double(entry) else kind
            if kind == "total" or heading is not block.heading or is_far or last.page is not entry.cell.page:
                block.total = entry if kind == "total" else None
                yield from [block] * bool(block.amounts)
                block, running = Block(heading), Decimal()
            if kind == "row":
                block.amounts.append(entry)
                running += entry.number
        yield from [block] * bool(block.amounts)

    def _is_followed_by_its_double(self, entry: Entry) -> bool:
        """A row that is as much as those before it together makes a total of twice as much."""
        return 2 * abs(entry.number) in self.totals

    @cached_property
    def _apart(self) -> list[list[Entry]]:
        return [
            [one for one in line if one.stands_apart and not one.figure.percent]
            for line in self.lines.values()
        ]

    @cached_property
    def totals(self) -> set[Decimal]:
        entries = (one for line in self._apart for one in line)
        return {abs(number) for one in entries if self.kind(one) == "total" for number in one.numbers} - {
            Decimal()
        }

    def _adding_up(self, block: Block) -> list[Entry]:
        """The last amounts of a block that add up to a printed total."""
        totals = {abs(block.total.number)} if block.total else set()
        sums = list(accumulate(one.number for one in reversed(block.amounts)))
        counts = [at for at, own in enumerate(sums, 1) if abs(own) in totals or abs(own) in self.totals]
        return block.amounts[-counts[-1] :] if counts else []

    def _trimmed(self, block: Block) -> Block:
        """Without the figures that only happen to stand in the column, such as a telephone number."""
        if any(one.is_like_money for one in block.amounts):
            block.amounts = [
                one
                for one in block.amounts
                if one.is_like_money or self.factors(one) or (abs(one.number) < 1000 and self._is_alone(one))
            ]
        summed = self._adding_up(block)
        left_out = block.amounts[: -len(summed)]
        if (
            summed
            and not block.heading
            and not any(map(self.factors, left_out))
            and len(left_out) <= len(summed)
        ):
            block.amounts = summed
        return block

    def _is_alone(self, entry: Entry) -> bool:
        return not entry.cell.has_words and not self.labelled.pages.format.decimal_marks

    def _heading_fit(self, block: Block) -> Fit:
        heading = block.heading_of(block.amounts[0].value)
        is_a_side = any(is_usual(heading, side, is_column=True) for side in ("money_out", "money_in"))
        return Fit.EXACT if self.is_a_ledger and is_a_side else self.fit(self.table.key, heading)

    def _score(self, block: Block) -> float:
        amounts = block.amounts
        if self.is_a_ledger:
            return sum(map(_has_date, amounts))
        products = sum(bool(self.factors(one)) for one in amounts)
        is_summed = len(self._adding_up(block)) == len(amounts)
        is_money = all(one.is_like_money for one in amounts)
        reasons = 3 * products / len(amounts) + 2 * is_summed + self._heading_fit(block) / 2
        reasons += 0.5 * (is_money and block.total is not None)
        return reasons and (reasons + is_money / 2 + amounts[0].value.box[2] / 10) * (
            1 + min(len(amounts), 5) / 4
        )

    @cached_property
    def columns(self) -> list[list[Entry]]:
        return aligned(self._apart)

    @cached_property
    def balances(self) -> list[Entry]:
        """The column in which most figures differ from the one before by another figure of their line."""

        def steps(column: Sequence[Entry]) -> tuple[bool, int]:
            count = sum(
                any(
                    one is not new and one.number and is_about(new.number - old.number, one.number)
                    for one in (*new.line, *old.line)
                    if one is not old
                )
                for old, new in pairwise(column)
            )
            headings = (Block(self.headings[one.cell.order]).heading_of(one.value) for one in column)
            named = sum(is_usual(heading, "balance", is_column=True) for heading in headings)
            return (count > 1 and 3 * count > len(column)) or 2 * named > len(column), count + named

        best = max(self.columns, key=steps, default=[])
        return best if self.is_a_ledger and steps(best)[0] else []

    def _movements(self) -> list[Entry]:
        """A ledger's amounts, which may stand in two columns: the last of each line, before its balance."""
        balances = set(self.balances)
        lines = ([one for one in line if one.is_like_money and one not in balances] for line in self._apart)
        return [next((one for one in line[::-1] if one.number), line[-1]) for line in lines if line]

    def _belongs(self, block: Block, best: Block) -> bool:
        """Whether a block of the best one's column is more of the same table."""
        if self.is_a_ledger:
            return self._score(block) > 0 and _texts(block.heading) == _texts(best.heading)
        shapes = Counter(map(_shape, best.amounts))
        alike = sum(
            bool(self.factors(one)) or (len(_shape(one)) > 1 and _shape(one) in shapes)
            for one in block.amounts
        )
        first, second = sorted((block, best), key=lambda one: one.amounts[0].cell.order)
        runs_on = not first.total and first.amounts[0].cell.page is not second.amounts[0].cell.page
        is_repeated = bool(block.heading) and block.heading is not best.heading
        return _texts(block.heading) == _texts(best.heading) and (
            2 * alike > len(block.amounts) or is_repeated or runs_on
        )

    def blocks(self) -> list[Block]:
        """The table's rows, in the blocks that pages and sections make of them."""
        columns = [self._movements()] if self.is_a_ledger else self.columns
        found = [[self._trimmed(block) for block in self._blocks(column)] for column in columns]
        scored = [(self._score(block), block, own) for own in found for block in own]
        score, best, own = max(scored, key=lambda one: one[0], default=(0, Block(()), []))
        return [block for block in own if block is best or self._belongs(block, best)] if score else []


def _texts(heading: Sequence[Cell]) -> frozenset[str]:
    return terms_of(" ".join(cell.text for cell in heading))


def _shape(amount: Entry) -> frozenset[int]:
    return frozenset(one.column for one in amount.line if one.column >= 0)
