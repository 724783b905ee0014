"""The days that a printed date can mean, given the document's other dates, its language and its country."""

import datetime
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import pairwise
from typing import TypeVar

from docjury.languages import words
from docjury.values import dates, locales
from docjury.values.conventions import Conventions
from docjury.values.dates import Date
from docjury.values.locales import Habits, Order

Day = datetime.date
_Option = TypeVar("_Option")

_YEARS = range(1600, 2200)
_BUDDHIST_ERA = 543
_BETWEEN_ENDS = re.compile(rf"[.,]?[ \t]*(?:[-~〜]|{words.pattern('ranges')}):?[ \t]*")
_SLACK = datetime.timedelta(10)
"""A statement lists what was bought shortly before its period."""
_BEFORE, _AFTER = datetime.timedelta(100), datetime.timedelta(35)
"""How far from a full date one without a year is taken to belong with it."""


def _narrowed(options: Sequence[_Option], keep: Callable[[_Option], bool]) -> list[_Option]:
    """The options that a clue allows. A clue that allows none says nothing."""
    return list(filter(keep, options)) or list(options)


def _real(years: Iterable[int], month: int, day: int) -> list[Day]:
    days = []
    for year in years:
        with suppress(ValueError):
            days += [Day(year, month, day)] if year in _YEARS else []
    return days


def _parts(date: Date, order: Order) -> tuple[str, int, int]:
    """The year, month and day of a date in figures."""
    if order == "ymd":
        return f"{date.day:02}", date.month, int(date.year)
    return (date.year, date.month, date.day) if order == "dmy" else (date.year, date.day, date.month)


def _possible_orders(date: Date) -> list[Order]:
    orders: list[Order] = ["dmy", "mdy", "ymd"] if date.may_start_with_year else ["dmy", "mdy"]
    return [order for order in orders if _real([2000], *_parts(date, order)[1:])]


def _usual(places: Iterable[Habits], date: Date) -> set[Order]:
    """Their orders. Where the year usually comes first, a date without one starts with its month."""
    return {"mdy" if place.order == "ymd" and not date.year else place.order for place in places}


class Calendar:
    """One document's dates."""

    def __init__(self, page: Conventions) -> None:
        self._page = page

    def days(self, date: Date) -> tuple[Day, ...]:
        """Every day that a date can be, the likeliest first."""
        if date.order:
            parts = [_parts(date, order) for order in self._orders(date)]
        else:
            parts = [(date.year, month, date.day) for month in self._months(date)]
        if date.year:
            days = [day for year, *rest in parts for day in _real(self._years(year, date), *rest)]
        else:
            days = self._without_year([(month, day) for _, month, day in parts])
        return tuple(dict.fromkeys(days))

    def _years(self, printed: str, date: Date) -> list[int]:
        year, thai = int(printed), "th" in self._page.spoken or bool(re.match("[\u0e00-\u0e7f]", date.name))
        if len(printed) == 4:
            return [year - _BUDDHIST_ERA if thai and year not in _YEARS else year]
        if year < 40:
            return [2000 + year]
        if thai:
            return [2500 + year - _BUDDHIST_ERA]
        return [1900 + year, 2000 + year] if year < 70 else [1900 + year]

    def _months(self, date: Date) -> list[int]:
        meanings = sorted(locales.month_meanings(date.name)) if date.name else [("", date.month)]
        meanings = _narrowed(meanings, lambda meaning: meaning[0] in self._page.languages)
        if locale := self._page.locale:
            meanings = _narrowed(meanings, lambda meaning: meaning[0] == locale.language)
        return [month for _, month in meanings]

    def _orders(self, date: Date) -> list[Order]:
        """What the document shows comes first, then the locale, then what its language and country rule out."""
        page, orders = self._page, _possible_orders(date)
        if len(orders) < 2:
            return orders
        if len(shown := page.orders(date)) == 1:
            orders = _narrowed(orders, shown.__contains__)
        if (year_first := self._year_first.get(date.mark)) is not None:
            orders = _narrowed(orders, lambda order: (order == "ymd") == year_first)
        if page.locale:
            return _narrowed(orders, _usual([page.locale], date).__contains__)
        if len(shown) < 2 and "en" not in page.languages:
            orders = _narrowed(orders, _usual(page.speakers, date).__contains__)
        if len(shown) < 2 and date.mark == "." and page.decimal_marks == {","}:
            orders = _narrowed(orders, lambda order: order != "mdy")
        by_country = _usual(page.countries, date)
        if by_country and "ymd" not in by_country:
            orders = _narrowed(orders, lambda order: order != "ymd")
        return sorted(orders, key=lambda order: by_country != {order})

    @cached_property
    def _year_first(self) -> dict[str, bool]:
        """For each mark, whether dates such as `26/03/14` start with the year, which is the end that stays alike."""
        ends: defaultdict[str, set[tuple[int, int]]] = defaultdict(set)
        for date in self._page.printed_dates:
            if date.may_start_with_year:
                ends[date.mark].add((date.day, int(date.year)))
        found = {}
        for mark, pairs in ends.items():
            first_alike, last_alike = (max(end) - min(end) < 2 for end in zip(*pairs, strict=True))
            if first_alike != last_alike and len(pairs) > 2:
                found[mark] = first_alike
        return found

    @cached_property
    def _periods(self) -> list[tuple[Day, Day]]:
        """The spans that the document states: `18 Dec 2025 to 17 Jan 2026`, `Dec 18 - Jan 17, 2026`."""
        text, periods = self._page.text, []
        for first, last in pairwise(self._page.printed_dates):
            if last.year and _BETWEEN_ENDS.fullmatch(text, first.end, last.start):
                for end in self.days(last):
                    years = [first.year] if first.year else [str(end.year), str(end.year - 1)]
                    starts = [
                        day for year in years for day in self.days(first._replace(year=year)) if day <= end
                    ]
                    periods += [(start, end) for start in (starts if first.year else starts[:1])]
        return periods

    @cached_property
    def _anchors(self) -> list[Day]:
        """The days of the document's full dates, or else the middle of each month that it names with a year."""
        full = {day for date in self._page.printed_dates if date.year for day in self.days(date)}
        named = dates.months_with_years(self._page.text)
        return sorted(full or {day for year, month in named for day in _real([year], month, 15)})

    @cached_property
    def _covers_many_months(self) -> bool:
        yearless = [date for date in self._page.printed_dates if not date.year]
        readings = (
            _parts(date, order) for date in yearless for order in self._orders(date)[:1] if date.order
        )
        return (
            len({month for _, month, _ in readings} | {date.month for date in yearless if not date.order}) > 6
        )

    def _without_year(self, options: Sequence[tuple[int, int]]) -> list[Day]:
        years = sorted({day.year + step for day in self._anchors for step in (-1, 0, 1)})
        days = [day for option in options for day in _real(years, *option)]
        for slack in (datetime.timedelta(0), _SLACK):
            if held := [day for day in days if any(a - slack <= day <= b + slack for a, b in self._periods)]:
                return held
        if not days:
            return []
        middle = self._anchors[len(self._anchors) // 2]
        near = [day for day in days if any(one - _BEFORE <= day <= one + _AFTER for one in self._anchors)]
        if near and not self._covers_many_months:
            return sorted(near, key=lambda day: abs(day - middle))
        around = [day for day in days if abs(day - middle).days < 366]
        return sorted(around, key=lambda day: (day > self._anchors[-1], abs(day - middle)))
