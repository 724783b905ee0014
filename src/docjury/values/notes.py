"""Notes that give the unit of other figures: `(in millions, except per share data)`, `TEUR`, `£'000`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from docjury.languages import words
from docjury.values import currencies, locales
from docjury.values.currencies import Codes
from docjury.values.figures import Unit, currency_at, figures, lone_figure, scale_at
from docjury.values.grammar import PROSE_WORDS

_STARTS = re.compile(r"(?<![^\W\d_])[^\s\d(),.:]|[^\w\s(),.:]|[\u2e80-\U0003ffff]")
_ZEROS = re.compile(
    r"(?<![\d,.])(?<!\d[ '-])'?(?P<zeros>000(?:[,.']000)?)'?s?(?![\w-]|[.,]\d| \d)"
    rf"|(?<!\d )(?:\b[x×]|{words.pattern('in')}) ?(?:[^\s\d]{{1,3}} ?)?1(?P<times>(?:[., ']?000){{1,2}})(?![.,]?\d)"
)
_IN = re.compile(rf"(?P<word>{words.pattern('in')}) ['1]?$")
_NUMBER_WORD = re.compile(words.pattern("counts", "larger_counts"))
_OF = re.compile(rf"\.? ?(?:{words.pattern('of')} ?)?")
_EXCEPT = re.compile(words.pattern("except"))
_ALL = re.compile(words.pattern("all"))
_COUNTED = re.compile(words.pattern("counted"))
_UNIT_LABEL = re.compile(words.pattern("unit_labels"))
_LIKE_SCALES = words.entries("units_like_scales")
_UNSAFE = words.entries("unsafe_scales")


@dataclass(frozen=True)
class Note:
    text: str
    scale: str
    power: int | None
    codes: Codes
    sure: bool
    """False where the words may be no note, or it has several scales and none is plainly that of money."""
    counts: bool
    """It is about shares or the like, and not about money."""
    bare: bool
    """Its cell names nothing else, as `Sales (€m)` does."""
    exceptions: str
    everywhere: bool

    @property
    def powers(self) -> set[int]:
        return {self.power} if self.power else {power for _, power in locales.scales()[self.scale]}


def _units(text: str) -> Iterator[Unit]:
    """The currencies and scales that stand with no figure."""
    zeros = list(_ZEROS.finditer(text))
    for found in zeros:
        power = (found["zeros"] or found["times"]).count("0")
        yield Unit(found.start("zeros" if found["zeros"] else "times"), found.end(), scale="000", power=power)
    taken = [
        (figure.start, figure.end)
        for figure in figures(text)
        if not figure.is_year and not any(found.start() <= figure.at < found.end() for found in zeros)
    ]
    end = 0
    for found in _STARTS.finditer(text):
        at = found.start()
        if at < end or any(first <= at < last for first, last in taken):
            continue
        crore = Unit(at, at + 2, scale="cr", power=7) if re.match(r"(?i)cr\b", text[at : at + 3]) else None
        units = filter(None, [currency_at(text, at), scale_at(text, at), crore])
        if (unit := max(units, key=lambda one: one.end, default=None)) and not (
            unit.codes and text[at : unit.end] == "R"
        ):
            end = unit.end
            yield unit


def _money_beside(text: str, unit: Unit, units: list[Unit]) -> Unit | None:
    for other in units:
        gap = text[unit.end : other.start] if other.start >= unit.end else text[other.end : unit.start]
        beside = (
            _OF.fullmatch(gap)
            if other.start >= unit.end
            else re.fullmatch(r"[.,]? ?(?:in )?['1]?", gap, re.I)
        )
        if other.codes and (other is unit or beside):
            return other
    return None


def _is_in_words(text: str, unit: Unit, money: Unit | None) -> bool:
    """Whether a scale word is part of an amount that is spelt out: `five thousand dollars`."""
    if (len(unit.scale) < 5 and unit.scale not in _UNSAFE) or (money and money.start < unit.start):
        return False
    named = (
        money and text[money.start : money.end].lower() in currencies.names() and money.end - money.start > 3
    )
    after_word = re.search(r"([^\W\d]+) $", text[: unit.start])
    if not after_word:
        return bool(money and named and unit.scale in _UNSAFE and money.start == unit.end + 1)
    return bool(named or not money or _NUMBER_WORD.fullmatch(after_word[1]))


def _is_something_else(text: str, unit: Unit, money: Unit | None, lead: str | None) -> bool:
    """A unit of length, a ledger's mark, or a word of an amount that is spelt out."""
    if unit.scale == "cr":
        return not (money and "INR" in money.codes)
    if not money and unit.scale in _UNSAFE:
        return lead in (None, "in")
    if not money and len(unit.scale) < 3 and unit.scale.isascii():
        return not lead or text[unit.start : unit.end] in _LIKE_SCALES
    return not lead and _is_in_words(text, unit, money)


def _sureness_by_itself(text: str, unit: Unit, *, closed: bool, bracketed: bool) -> bool | None:
    """Of a scale with no currency beside it and no `in` before it."""
    before = text[: unit.start]
    if unit.power:
        marked = before.endswith("'") or text[unit.end - 1] == "s"
        return True if marked or (bracketed and closed) or re.search(r"\b[x×] ?1$", before) else None
    if closed and (bracketed or re.search(r"(?:^|[-:,\[] ?)$", before)):
        return len(unit.scale) > 4 or (False if bracketed or "." in text[unit.end :] else None)
    return None


def _sureness_after_in(unit: Unit, lead: re.Match[str], after: str, *, closed: bool, bracketed: bool) -> bool:
    in_a_name = not closed and not bracketed and lead.start() and after.lstrip(". ")[:1].isupper()
    return len(unit.scale) > 1 and not in_a_name and (closed or len(unit.scale) > 4)


def _sureness(text: str, unit: Unit, money: Unit | None) -> bool | None:
    """Whether a scale word is surely a note. None where it is plainly something else, as in `Thousand Oaks`."""
    beside = money or unit
    before, after = text[: min(unit.start, beside.start)], text[max(unit.end, beside.end) :]
    lead = _IN.search(text[: unit.start]) or _IN.search(before)
    if _is_something_else(text, unit, money, lead["word"].lower() if lead else None):
        return None
    closed = bool(not re.match(r"\.? ?[^\W\d]", after) or _EXCEPT.match(after.lstrip(". ")))
    bracketed = before.rfind("(") > before.rfind(")")
    if len(text.split()) >= PROSE_WORDS and not bracketed:
        return (closed or bool(_ALL.search(text))) if lead else None
    if money:
        return any((closed, bracketed, lead)) or (False if unit.codes or len(unit.scale) <= 4 else None)
    if lead:
        return _sureness_after_in(unit, lead, after, closed=closed, bracketed=bracketed)
    return _sureness_by_itself(text, unit, closed=closed, bracketed=bracketed)


def thousand_as_a_unit(text: str) -> Note | None:
    """A cell such as `1 000 €` or `Unit: 1,000 USD`, which may be an amount or a note."""
    label, _, rest = text.rpartition(": ")
    figure = lone_figure(rest)
    if (
        figure
        and figure.codes
        and re.fullmatch("1[., ']?000", figure.digits)
        and not _UNIT_LABEL.sub("", label)
    ):
        return Note(text, "000", 3, figure.codes, False, False, True, "", False)
    return None


def names_a_plain_currency(text: str) -> bool:
    """Whether a label says `(EUR)` or `in dollars`, with no scale."""
    starts = re.finditer(rf"\(|{words.pattern('in')} ", text)
    units = filter(None, (currency_at(text, found.end()) for found in starts))
    return any(not unit.scale and re.match(r"\)|$| \|", text[unit.end :]) for unit in units)


_Scale = tuple[Unit, Unit | None, bool]
"""A scale that may be a note, the currency beside it, and whether it surely is one."""


def _main(scales: list[_Scale]) -> list[_Scale]:
    """Of different scales, those of money."""
    differ = len({unit.scale for unit, _, _ in scales}) > 1
    return [one for one in scales if differ and one[1]] or scales


def _scales_in(text: str, units: list[Unit]) -> Iterator[_Scale]:
    for unit in sorted((unit for unit in units if unit.scale), key=lambda unit: unit.start):
        money = _money_beside(text, unit, units)
        if (sure := _sureness(text, unit, money)) is not None:
            yield unit, money, sure


@lru_cache(4096)
def note_in(text: str) -> Note | None:
    """The note on scale in a cell's text, if it has one."""
    units = list(_units(text[:400]))
    found = list(_scales_in(text, units))
    if not found:
        return None
    exception = _EXCEPT.search(text, found[0][0].end)
    limit = exception.start() if exception else len(text)
    main = _main([one for one in found if one[0].start < limit])
    unit, money, sure = main[0]
    named = [other.codes for other in units if other.codes and other.start < limit]
    return Note(
        text,
        unit.scale,
        unit.power,
        money.codes if money else named[0] if len(named) == 1 else frozenset(),
        sure and len({one[0].scale for one in main}) == 1,
        not named and bool(_COUNTED.search(text, 0, unit.start)),
        not re.search(r"[^\W\d]{4}", text[: min(one.start for one in units)].partition("(")[0]),
        text[exception.end() :] if exception else "",
        bool(_ALL.search(text)),
    )
