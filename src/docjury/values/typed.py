"""A printed text as a number, an amount of money, a date or a yes or no. What has two readings is given none."""

import datetime
import re
from dataclasses import dataclass
from decimal import Decimal

from docjury.languages import words
from docjury.values import amounts, dates, locales
from docjury.values.currencies import Codes
from docjury.values.figures import Figure, figures
from docjury.values.formats import ValueFormat
from docjury.values.grammar import SETTLED_BY_LOCALE, Unparsed, without_raised

TYPES = ("number", "money", "date", "yesno")

_TIME = re.compile(r"\d\d?[:h]\d\d(?::\d\d(?:\.\d+)?)?(?: ?[-+]\d\d:?\d\d)?")
_RANGE = rf"(?:[-~〜]|{words.pattern('ranges', 'alternatives')})"
_COUNTED_FROM = re.compile(rf"{words.pattern('counted_from')} $")
_RELATIVE = re.compile(rf"{words.pattern('relative_dates')} $")


@dataclass(frozen=True)
class Value:
    value: Decimal | datetime.date | bool
    currency: str | None = None
    """An ISO code, or the printed mark where several currencies have it and nothing says which is meant."""
    scale: Decimal | None = None
    """What the printed figure was multiplied by."""


def parse(kind: str, text: str, page: ValueFormat | None = None) -> Value:
    """The value of a text that holds one value and little else."""
    text, page = " ".join(without_raised(text).replace("**", "").split()), page or ValueFormat()
    if kind == "yesno":
        return Value(_yes_or_no(text))
    if kind == "date":
        return Value(date_in(text, 0, len(text), page))
    for own in words.by_language("values").values():
        if (word := text.casefold().rstrip(".")) in own.get("counts", ()):
            return Value(Decimal(own["counts"].index(word)), scale=Decimal(1))
    if len(found := figures(text)) != 1:
        raise Unparsed("it is not one figure")
    amounts.check_explained(found[0], text, page, money=kind == "money")
    return amount(found[0], page, money=kind == "money")


def amount(
    figure: Figure, page: ValueFormat, *, money: bool, power: int = 0, codes: Codes = frozenset()
) -> Value:
    """A figure's value. `power` and `codes` are the scale and the currency that its headings give it."""
    power = amounts.own_power(figure, page, money=money) or power
    size = amounts.scaled(amounts.magnitude(figure, page, codes, money=money), power)
    named = page.currency(figure.codes & codes or figure.codes or codes) if money else frozenset()
    mark = figure.currency or (page.currency_mark if named else "")
    currency = min(named) if len(named) == 1 else mark if money else None
    return Value(amounts.signed(size, amounts.signs(figure)[0]), currency or None, Decimal(10) ** power)


def _yes_or_no(text: str) -> bool:
    found = re.fullmatch(r"[\"']?(\w+)[\"']?(?:[,.;:!](?! ?\d).*| [-(].*)?", text.casefold())
    if found and found[1] in words.entries("yes", "no"):
        return found[1] in words.entries("yes")
    raise Unparsed("it is neither yes nor no")


def _is_period(text: str) -> bool:
    """Whether the text counts days, weeks or months."""
    counted = re.findall(r"\d\)? ?([^\W\d]+)(?: ([^\W\d]+))?", text.casefold())
    return any(word in locales.durations() for pair in counted for word in pair if word)


def _is_counted_from(before: str) -> bool:
    """`thirty days from` and `net 30 from`."""
    last = before.casefold().split()[-5:]
    counts = any(word in locales.durations() or re.fullmatch(r"\d{1,3}", word) for word in last)
    return counts and bool(_COUNTED_FROM.search(before))


def stands_alone(before: str, after: str) -> bool:
    """Whether a date is neither one end of a range nor what another date is counted from."""
    before, after = (_TIME.sub("", part) for part in (before.rpartition(": ")[2], after))
    joined = re.search(rf"(?:(\d)\S{{0,2}}|([^\W\d]+)\.?) *{_RANGE} ?$", before)
    ends_range = joined and (joined[1] or locales.plain(joined[2]) in locales.months())
    joined = re.match(rf"\.? *{_RANGE} ?(?:(\d)|([^\W\d]+)\.? \d)", after)
    starts_range = joined and (joined[1] or locales.plain(joined[2]) in locales.months())
    counted = _is_period(" ".join(before.split()[-7:])) or (
        re.match(r" ?(?:\+|plus)", after) and _is_period(after)
    )
    return not (ends_range or starts_range or counted or _RELATIVE.search(before) or _is_counted_from(before))


def _one_day(date: dates.Date, page: ValueFormat) -> datetime.date:
    days = page.calendar.days(date)
    if not days:
        raise Unparsed("there is no such day in the Gregorian calendar")
    if len(days) == 1:
        return days[0]
    if days[0].year != days[1].year:
        cause = "its year has two digits"
    elif date.name:
        cause = f'"{date.name}" is another month in another language'
    else:
        cause = "the day or the month may come first"
    raise Unparsed(f"it is ambiguous, as {cause}{SETTLED_BY_LOCALE * (not page.locale)}")


def date_in(text: str, start: int, end: int, page: ValueFormat) -> datetime.date:
    """The date in this span of a cell's text."""
    found = [date for date in dates.every(text) if date.year and date.start < end and start < date.end]
    if len(found) != 1:
        raise Unparsed("it is not one whole date")
    date = found[0]
    rest = _TIME.sub("", f"{text[start : date.start]} {text[date.end : end]}")
    before, after = text[: date.start].rpartition("\t")[2], text[date.end :].partition("\t")[0]
    if re.search(r"\d", rest) or not stands_alone(before[-200:], after[:200]):
        raise Unparsed("it is not one whole date")
    return _one_day(date, page)
