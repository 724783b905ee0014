"""What a printed figure, date or currency can mean in one document."""

import datetime
from decimal import Decimal
from functools import cached_property

from docjury.values import amounts, dates
from docjury.values.conventions import Conventions
from docjury.values.currencies import Codes
from docjury.values.days import Calendar
from docjury.values.figures import Figure, currency_named
from docjury.values.printed import readable


class ValueFormat(Conventions):
    """How one document writes its values.

    Each method returns every meaning that the document leaves open, the likeliest first. One is settled,
    several are ambiguous, and none means that it is no such value.
    """

    @cached_property
    def calendar(self) -> Calendar:
        return Calendar(self)

    def numbers(self, figure: Figure, *, money: bool, codes: Codes = frozenset()) -> tuple[Decimal, ...]:
        """With its sign, its own scale word and its printed places. `codes` is a heading's currency."""
        if (key := (figure, money, codes)) not in self._numbers:
            self._numbers[key] = self._work_out(figure, money, codes)
        return self._numbers[key]

    @cached_property
    def _numbers(self) -> dict[tuple[Figure, bool, Codes], tuple[Decimal, ...]]:
        return {}

    def _work_out(self, figure: Figure, money: bool, codes: Codes) -> tuple[Decimal, ...]:
        meanings = (
            amounts.signed(amounts.scaled(size, power), sign)
            for sign in amounts.signs(figure)
            for power in amounts.powers(figure, self, money=money)
            for size in amounts.sizes(figure, self, money=money, codes=codes)
        )
        return tuple(dict.fromkeys(meanings))

    def dates(self, text: str) -> tuple[datetime.date, ...]:
        """The days that a text with one date can mean. Without a year, it is in one that the document allows."""
        date = dates.only(" ".join(map(readable, text.split())))
        return self.calendar.days(date) if date else ()

    def currencies(self, text: str) -> tuple[str, ...]:
        """The ISO codes that a mark, a code or a name can stand for."""
        codes = currency_named(" ".join(map(readable, text.split())))
        return tuple(sorted(self.currency(codes), key=self.rarity)) if codes else ()
