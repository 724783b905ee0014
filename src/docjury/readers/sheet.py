"""A document's lines as one of its schema's tables sees them: headings, rows and totals."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import Literal

from docjury.layout.labels import heading_of
from docjury.layout.page import Cell, Span
from docjury.readers.columns import Entry, Factors, entries_by_line, factors
from docjury.readers.phrases import has_phrase, is_a_label
from docjury.schemas.model import Key, visible
from docjury.verify.labelled import Labelled
from docjury.verify.vocabulary import Fit, is_usual, terms_of

Kind = Literal["row", "total", "aside"]
"""An `aside` stands among the rows and is none, such as a sum that is carried forward."""

_TOTALS = frozenset({"total", "subtotal", "amount_due"})
_ASIDES = frozenset({"discount", "charges", "service_charge", "opening_balance"})
_MOST_HEADINGS = 20
_LONGEST_TOTAL = 4
"""In words."""


def _texts_before(entry: Entry) -> list[str]:
    """What each cell before an amount says, without its figures."""
    cell = entry.cell
    cells = cell.neighbours if cell.page.is_right_to_left else cell.neighbours[: cell.column + 1]
    return [re.sub(r"\S*\d\S*(?: %)?", " ", one.text).strip() for one in cells if one.has_words]


class Sheet:
    def __init__(self, labelled: Labelled, name: str) -> None:
        self.labelled, self.name, self.table = labelled, name, labelled.schema.tables[name]
        self.columns = visible(self.table.columns)
        self._factors: dict[Entry, list[Factors]] = {}
        self._kinds: dict[Entry, Kind] = {}

    def fit(self, column: str | None, heading: str) -> Fit:
        return self.labelled.vocabulary[Key(column, self.name)].fit(heading) if column else Fit.NONE

    def column_for(self, role: str) -> str | None:
        """The schema's name for a usual column, such as `quantity`."""
        best = max(self.columns, key=lambda name: self.fit(name, role), default=None)
        return best if self.fit(best, role) >= Fit.CLOSE else None

    @cached_property
    def amount(self) -> str | None:
        """The column that the rows are about, if they are about money."""
        named = (self.column_for(role) for role in ("amount", "total"))
        return next((name for name in named if name and self.columns[name].type in ("money", "number")), None)

    @cached_property
    def is_a_ledger(self) -> bool:
        return bool(self.amount and self.columns[self.amount].signed)

    @cached_property
    def lines(self) -> dict[int, list[Entry]]:
        """Each line's figures, by `Cell.order`."""
        return entries_by_line(self.labelled.pages)

    def factors(self, amount: Entry) -> list[Factors]:
        if amount not in self._factors:
            self._factors[amount] = [] if self.is_a_ledger else factors(amount, amount.line)
        return self._factors[amount]

    def _names_a_column(self, text: str) -> bool:
        is_known = is_a_label("columns", text)
        return ":" not in text and (is_known or any(self.fit(one, text) >= Fit.CLOSE for one in self.columns))

    def _is_heading(self, line: Sequence[Cell]) -> bool:
        if any(value.is_amount and not value.text.isdigit() for cell in line for value in cell.values):
            return False
        cells, single_words = [one.text for one in line], [one.text for cell in line for one in cell.words]
        return any(
            1 < len(texts) <= _MOST_HEADINGS
            and sum(map(self._names_a_column, texts)) >= max(2, share * len(texts))
            for texts, share in ((cells, 0.33), (single_words, 0.5))
        )

    @cached_property
    def headings(self) -> dict[int, Sequence[Cell]]:
        """For each line, the last line of headings up to it."""
        found: dict[int, Sequence[Cell]] = {}
        last: Sequence[Cell] = ()
        for line in (line for page in self.labelled.pages for line in page.lines if line):
            is_second_line = bool(last) and last[0].order == line[0].order - 1 and len(line) < len(last)
            found[line[0].order] = last = line if not is_second_line and self._is_heading(line) else last
        return found

    def heading_of(self, span: Span) -> str:
        line = self.headings[span.cell.order]
        return heading_of(span, line) if line else ""

    def fields_named(self, label: str) -> set[str]:
        """The usual totals and the schema's amounts that a label names."""
        return {name for name in _TOTALS if is_usual(label, name)} | {
            field.like or name
            for name, field in self.labelled.schema.fields.items()
            if field.type == "money" and self.labelled.vocabulary[Key(name)].fit(label) == Fit.EXACT
        }

    def _kind(self, entry: Entry) -> Kind:
        texts = _texts_before(entry)
        if self.factors(entry):
            return "row"
        if any(has_phrase("carried", text) for text in texts):
            return "aside"
        names = {name for text in (*texts, " ".join(texts)) for name in self.fields_named(text)}
        if self.is_a_ledger and entry.is_dated:
            return "aside" if names - _TOTALS else "row"
        if names:
            return "aside" if names <= _ASIDES else "total"
        short = (text for text in texts if len(text.split()) <= _LONGEST_TOTAL)
        return "total" if any(terms_of(text) & _TOTALS for text in short) else "row"

    def kind(self, entry: Entry) -> Kind:
        """What the words of its line say of a figure. One that is a product of two others is a row's anyway."""
        if entry not in self._kinds:
            self._kinds[entry] = self._kind(entry)
        return self._kinds[entry]
