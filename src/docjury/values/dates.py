"""Dates in text, whatever their format and language."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from docjury.languages import words
from docjury.values import locales
from docjury.values.grammar import LETTER


def _any(entries: frozenset[str]) -> str:
    return "|".join(map(re.escape, sorted(entries, key=lambda entry: (-len(entry), entry))))


_SIGNS = "\u0300-\u036f\u05f3\u064b-\u065f\u0900-\u0963\u0970-\u0eff\u1000-\u1049\u1780-\u17d3\u200c\u200d"
"""Vowel signs, which a pattern does not take for letters."""
_WORD = rf"[^\W\d_](?:[^\W\d_]|[{_SIGNS}]|(?<=[\u0e01-\u0e4e])\.(?=[\u0e01-\u0e4e])){{1,14}}"
_NAME = rf"(?P<name>(?:tháng|thg) \d\d?|{_WORD}(?: ال(?:أول|اول|ثاني))?)\.?"
_DAY = rf"(?P<day>\d\d?)(?:{_any(words.entries('ordinals'))})?"
_JOINER = rf" (?:{_any(words.entries('date_joiners'))}) "
_YEAR = r"'?(?P<year>\d{4}|\d\d)"
_UNITS = [f"(?:{_any(words.entries(name))})" for name in ("year_unit", "month_unit", "day_unit")]
_ERAS = {name: int(year) for year, names in words.table("eras").items() for name in names}
_END = r"(?:(?![.,/:]?\d)|(?=\d\d:\d\d))"  # OCR can drop the space before a time.
_START = r"(?<![\d/])(?<!\d[.,-])"
_FORMATS = [
    re.compile(f"{_START}{pattern}{_END}", re.IGNORECASE)
    for pattern in (
        r"(?P<year>\d{4})(?P<mark>[-/.]|\. )(?P<month>\d\d?)(?P=mark)(?P<day>\d\d?)",
        r"(?P<first>\d\d?) ?(?P<mark>[-/.]) ?(?P<second>\d\d?) ?(?P=mark) ?(?P<year>\d{4}|\d\d)",
        r"(?P<year>\d\d)\. (?P<month>\d\d?)\. (?P<day>\d)\.",
        rf"{_DAY}(?:{_JOINER}|[-/. ]{{0,3}}){_NAME}(?:{_JOINER}|[-/, ]{{0,3}}){_YEAR}",
        rf"\b{_NAME}[-/ ]{{0,3}}{_DAY}[-/,. ]{{1,3}}{_YEAR}",
        rf"(?P<year>\d{{4}})(?:\. |-){_NAME}[- ](?P<day>\d\d?)",
        rf"(?P<era>{'|'.join(_ERAS)})?(?(era) ?)(?P<year>(?(era)\d{{1,3}}|(?:\d\d){{1,2}})) ?{_UNITS[0]} ?"
        rf"(?P<month>\d\d?) ?{_UNITS[1]} ?(?P<day>\d\d?) ?{_UNITS[2]}",
    )
]
_YEAR_FIRST = [
    re.compile(rf"{_START}(?P<year>(?:19|20)\d\d)[-. ]{{1,2}}(?:{_WORD}|\w)??\.?,? ?\b{pattern}{_END}")
    for pattern in (rf"{_NAME} {_DAY}", rf"{_DAY}[-. ]{{1,2}}{_NAME}")
]
"""`2025 m. lapkričio 24`. The year may as well end the date before, so these count only where no other does."""
_NUMBERS = r"(?P<first>\d\d?)(?P<mark>{})(?P<second>\d\d?)"
_YEARLESS = [
    re.compile(rf"(?<![^\s(:\u2e80-\U0003ffff])(?<!\d:){pattern}(?![-.,/:']?\d|{LETTER}| ?%)", re.IGNORECASE)
    for pattern in (
        _NUMBERS.format("/"),
        rf"(?=\d\d-\d\d){_NUMBERS.format('-')}",
        rf"(?=\d\d?\.\d\d?\.(?:\s|$)){_NUMBERS.format('[.]')}\.",
        rf"{_DAY}(?:{_JOINER}|[-/. ]{{0,2}}){_NAME}",
        rf"{_NAME}[- ]?{_DAY}",
        rf"(?P<month>\d\d?) ?{_UNITS[1]} ?(?P<day>\d\d?) ?{_UNITS[2]}",
    )
]
_LIKE_A_FIGURE = re.compile(rf"{_NUMBERS.format('[-.]')}\.?")
_COMPACT = re.compile(r"(?P<year>(?:19|20)\d\d)(?P<month>\d\d)(?P<day>\d\d)(?=T\d|$)")
_MONTH_AND_YEAR = re.compile(rf"\b{_NAME},? (?P<year>(?:19|20)\d\d)\b")
_LIKE_WORDS = words.entries("months_like_words")


class Date(NamedTuple):
    """`order` is set where only custom tells the day from the month. `day` is then the first number."""

    start: int
    end: int
    year: str
    """As printed, and empty where none is."""
    month: int
    day: int
    order: bool
    mark: str = ""
    name: str = ""
    """The month's name, which is not the same month in every language."""
    may_start_with_year: bool = False
    """It is three pairs of digits, such as `26/03/14`."""


def _runs_into_another(found: re.Match[str]) -> bool:
    """Whether two digits are another date's day and no year: `1 Jan - 31 Mar`, `Jan 02 Jan 03`."""
    after = re.match(rf"\.? ?{_NAME}", found.string[found.end() : found.end() + 20])
    before = re.search(rf"(?<!\d )\b{_NAME} $", found.string[max(0, found.start() - 20) : found.start()])
    return any(one and locales.plain(one["name"]) in locales.months() for one in (after, before))


def _date(found: re.Match[str]) -> Date | None:
    parts = {"year": "", **found.groupdict()}
    if "first" in parts:
        day, month = int(parts["first"]), int(parts["second"])
        valid = 0 < min(day, month) <= 12 and max(day, month) <= 31
        short = (
            len(parts["first"]) == len(parts["year"]) == 2 and month <= 12 and 0 < int(parts["year"]) <= 31
        )
        return (
            Date(*found.span(), parts["year"], month, day, True, parts["mark"], "", short) if valid else None
        )
    name, day = locales.plain(parts.get("name", "")), int(parts["day"])
    year = str(_ERAS[parts["era"]] + int(parts["year"])) if parts.get("era") else parts["year"]
    if name:
        month = max((number for _, number in locales.month_meanings(name, rare=len(year) == 4)), default=0)
    else:
        month = int(parts["month"])
    valid = 0 < month <= 12 and 0 < day <= 31 and not (len(year) == 2 and _runs_into_another(found))
    return Date(*found.span(), year, month, day, False, name=name) if valid else None


def _matches(patterns: Sequence[re.Pattern[str]], text: str) -> Iterator[Date]:
    for pattern in patterns:
        at = 0
        while found := pattern.search(text, at):
            date = _date(found)
            at = found.end() if date else found.start() + 1
            if date:
                yield date


def find(text: str) -> Iterator[Date]:
    """The dates that have a year. Two may overlap."""
    return _matches(_FORMATS, text)


def _may_be_a_figure(date: Date, text: str) -> bool:
    """`1 set` is no day in September, and `Total 12.05.` ends a sentence."""
    if date.mark == ".":
        starts_cell = text[date.start - 1 : date.start] in ("", "\t", "\n")
        return not starts_cell and text[date.start] != "0"
    return date.name in _LIKE_WORDS and not re.search(r"\b0\d|\d[-/.]", text[date.start : date.end])


def every(text: str) -> list[Date]:
    """The dates with and without a year, in order, none of them overlapping."""
    yearless = (date for date in _matches(_YEARLESS, text) if not _may_be_a_figure(date, text))
    taken, found = bytearray(len(text)), []
    for date in chain(find(text), _matches(_YEAR_FIRST, text), sorted(yearless)):
        if not any(taken[date.start : date.end]):
            taken[date.start : date.end] = b"\1" * (date.end - date.start)
            found.append(date)
    return sorted(found)


def only(text: str) -> Date | None:
    """The one date in a text that is said to be a date, so that `14.05` and `20260514` are dates too."""
    if found := _LIKE_A_FIGURE.fullmatch(text) or _COMPACT.match(text):
        return _date(found)
    printed = every(text) or list(_matches(_YEARLESS, text))
    return printed[0] if len(printed) == 1 else None


def months_with_years(text: str) -> Iterator[tuple[int, int]]:
    """The year and the month of each `May 2026`."""
    for found in _MONTH_AND_YEAR.finditer(text):
        for _, month in locales.months().get(locales.plain(found["name"]), ()):
            yield int(found["year"]), month


def whole(text: str) -> Date | None:
    """The date, if `text` is one and nothing else."""
    text = text.strip(" .,")
    return next((date for date in find(text) if date.end - date.start == len(text)), None)
