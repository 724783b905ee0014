"""The figures in a text, each with the sign, currency and scale that are printed with it.

The text has been through `clean`. A tab parts two cells, and a newline two rows.
"""

import re
from collections.abc import Container, Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cache, lru_cache
from typing import Literal, NamedTuple

from docjury.languages import words
from docjury.values import currencies, locales
from docjury.values.currencies import Codes
from docjury.values.grammar import DIGITS, LETTER, SPACED, canonical

Sign = Literal["+", "-", "aside", "unclear"]
"""An `aside` is in brackets that seem no minus: `thirty (30) days`. `Total - 5.00` is `unclear`."""

_REACH = 32
_DIGITS = re.compile(rf"(?<!\d[/:-])(?P<spaced>{SPACED})|{DIGITS}")
_PLAIN_DIGITS = re.compile(DIGITS)
_LETTER = re.compile(LETTER)
_NO_CENTS = re.compile(r"[.,]-{1,2}(?![\d-])| ?/[-=](?!\d)|:-")
_CELL_END = re.compile(r"[.,;*]?(?:[\t\n]|$)")
_FIELD_START = re.compile(r"(?:^|[\t\n:=]|\.\.) ?$")
_MINUS_BEFORE, _MINUS_AFTER = re.compile(r"\(-\) ?$"), re.compile(r" ?\(-\)(?! ?\S{0,3} ?\d)")
_YEAR = re.compile(r"(?:19|20)\d\d")
_PERCENT, _MINUS, _MINOR, DIRECTIONS = map(words.entries, ("percent", "minus", "minor_units", "directions"))
_SIDES = words.entries("debits", "credits", "directions")
_DEBITS = {mark.lower() for mark in words.entries("debits", "short_debits")}
_CREDITS = {mark.lower() for mark in words.entries("credits", "short_credits")}
_PER_MEASURE = re.compile(rf" ?(?:/|per ) ?{words.pattern('measures')}")
_LIKE_WORDS = words.entries("marks_like_words")
_SIDE_BEFORE = re.compile(
    rf"(?:{'|'.join(map(re.escape, sorted(DIRECTIONS)))}|(?:^|(?<=[\t\n])|(?<=: ))(?:CR|DR|Cr|Dr))$"
)


@dataclass(frozen=True)
class Figure:
    """`start` and `end` take in all that is printed with the digits, which begin `at`."""

    start: int
    end: int
    at: int
    digits: str
    sign: Sign = "+"
    currency: str = ""
    """As printed."""
    codes: Codes = frozenset()
    scale: str = ""
    """A scale word in lower case, such as `mio`."""
    power: int | None = None
    """The power of ten, where the way that it is written fixes it in any language: `T€`, `75¢`."""
    percent: bool = False
    side: str = ""
    """A ledger's mark, such as `cr`."""
    currency_follows: bool = False
    per_measure: bool = False
    """It is the price of a litre or the like, which often has three decimals."""

    @property
    def number(self) -> str:
        """The digits in canonical spelling, with `1,234` taken for thousands."""
        return canonical(self.digits)

    @property
    def size(self) -> Decimal | None:
        """Without its sign and scale. None for digits that are no number, such as OCR's `60.000.00`."""
        return Decimal(self.number) if re.fullmatch(r"\d+(\.\d+)?", self.number) else None

    @property
    def powers(self) -> set[int]:
        """The powers of ten that its scale has in any language."""
        if self.power is not None or not self.scale:
            return {self.power or 0}
        return {power for _, power in locales.scales()[self.scale]}

    @property
    def is_year(self) -> bool:
        return bool(_YEAR.fullmatch(self.digits)) and not (self.currency or self.scale or self.percent)


def side_of(figure: Figure) -> Literal["debit", "credit"] | None:
    """The side of a ledger that a figure's mark names. On a till's receipt, a lone letter is a tax class instead."""
    return "debit" if figure.side in _DEBITS else "credit" if figure.side in _CREDITS else None


class Unit(NamedTuple):
    """A currency, a scale word, or both in one word, and where it stands."""

    start: int
    end: int
    codes: Codes = frozenset()
    scale: str = ""
    power: int | None = None


def _is_edge(text: str, at: int) -> bool:
    return not (0 < at < len(text) and _LETTER.match(text, at - 1) and _LETTER.match(text, at))


def _word(text: str, at: int, known: Container[str], *, fold: bool = True) -> str:
    """The longest of the known words that begins at `at`."""
    for end in range(min(len(text), at + _REACH), at, -1):
        if (text[at:end].lower() if fold else text[at:end]) in known and _is_edge(text, end):
            return text[at:end]
    return ""


@cache
def _scaled_marks() -> dict[str, tuple[Codes, int]]:
    marks = currencies.marks()
    return {
        prefix + mark: (marks[mark], int(power))
        for power, prefixes in words.table("currency_prefixes").items()
        for prefix in prefixes
        for mark in words.entries("scaled_currencies")
        if prefix + mark not in marks
    }


def currency_at(text: str, at: int) -> Unit | None:
    """The currency whose mark or name begins at `at`."""
    found = []
    if mark := _word(text, at, currencies.marks(), fold=False):
        found.append(Unit(at, at + len(mark), currencies.marks()[mark]))
    if name := _word(text, at, currencies.names()):
        found.append(Unit(at, at + len(name), currencies.names()[name.lower()]))
    if mark := _word(text, at, _scaled_marks(), fold=False):
        codes, power = _scaled_marks()[mark]
        found.append(Unit(at, at + len(mark), codes, mark.lower(), power))
    return max(found, key=lambda unit: unit.end, default=None)


def currency_named(text: str) -> Codes:
    """The currencies that a text of marks, codes or names and nothing else can mean: `$`, `Euro (EUR)`, `usd`."""
    text, named, at = text.strip(" .:"), [], 0
    if text.upper() in currencies.in_use():
        return frozenset([text.upper()])
    while at < len(text):
        if unit := currency_at(text, at):
            named.append(unit.codes)
        elif text[at] not in " ()[].,/-":
            return frozenset()
        at = unit.end if unit else at + 1
    return frozenset.intersection(*named) if named else frozenset()


def scale_at(text: str, at: int) -> Unit | None:
    word = _word(text, at, locales.scales())
    return Unit(at, at + len(word), scale=word.lower()) if word else None


def _currency_before(text: str, end: int, floor: int) -> Unit | None:
    """The mark that ends at `end`, with the full stop of an abbreviation: `Rs.`, `S/.`."""
    marks, stop = currencies.marks(), end - (text[end - 1 : end] == ".")
    for start in range(max(floor, stop - 7), stop):
        mark = text[start:stop]
        if not _is_edge(text, start) or (stop < end and not (mark[-1].isalpha() or mark[-1] == "/")):
            continue
        if (
            mark.isupper()
            and mark.lower() in _LIKE_WORDS
            and re.search(r"[A-Z]\.? $", text[max(0, start - 3) : start])
        ):
            return None
        if mark in marks or mark.lower() in ("euro", "eur", "usd"):
            return Unit(start, end, marks.get(mark) or currencies.names()[mark.lower()])
        if mark in _scaled_marks():
            return Unit(start, end, _scaled_marks()[mark][0], mark.lower(), _scaled_marks()[mark][1])
    return None


def _with(figure: Figure, unit: Unit, text: str) -> Figure:
    if unit.codes:
        mark = text[unit.start : unit.end].rstrip(".")
        figure = replace(figure, currency=mark, codes=figure.codes & unit.codes or unit.codes)
    return replace(figure, scale=unit.scale, power=unit.power) if unit.scale else figure


def _head(text: str, figure: Figure, floor: int) -> tuple[Figure, dict[str, int]]:
    """The figure with what precedes it, and the places of a dash, an opening bracket and the currency."""
    places: dict[str, int] = {}
    while True:
        gap = text[max(floor, figure.start - 1) : figure.start]
        end = figure.start - (gap in (" ", "\t"))
        last = text[max(floor, end - 1) : end]
        unit = _currency_before(text, end, floor) if last else None
        if unit and not currencies.clash(unit.codes, figure.codes) and len(places) < 3:
            alone = re.search(r"(?:^|[\t\n])[-(]?$", text[max(0, unit.start - 2) : unit.start])
            if gap == "\t" and not alone and last.isalpha():
                return figure, places
            figure = replace(_with(figure, unit, text), start=unit.start)
            places["currency"] = unit.start
        elif gap != "\t" and last and last in "-(+" and last not in places:
            figure, places[last] = replace(figure, start=end - 1), end - 1
        elif last == "%" and not (
            gap.isspace() or figure.percent or text[max(0, end - 2) : end - 1].isdigit()
        ):
            figure = replace(figure, start=end - 1, percent=True)  # Turkish, and right-to-left lines.
        elif side := _SIDE_BEFORE.search(text, max(floor, end - 8), end):
            return replace(figure, start=side.start(), side=side[0].lower()), places
        else:
            return figure, places


def _is_scale(text: str, unit: Unit, figure: Figure) -> bool:
    """A letter or two after a figure may as well be a unit or a tax class: `5 m`, `4.99 T`."""
    if len(unit.scale) > 2 or not unit.scale.isascii() or unit.scale in ("bn", "mn"):
        return unit.scale != "miles" and (len(unit.scale) > 1 or not _LETTER.match(unit.scale))
    if text[unit.end : unit.end + 1].isdigit():
        return False
    if currency_at(text, unit.end + len(re.findall(r"^\.? ?", text[unit.end : unit.end + 2])[0])):
        return True
    attached = text[unit.start - 1] != " "
    if len(unit.scale) == 1:
        return unit.scale in "kmb" and (attached or bool(figure.currency))
    return bool(figure.currency)


def _claims_next(text: str, unit: Unit, figure: Figure) -> bool:
    """Whether a currency after this figure belongs to the next one, as in `2024 $ 500`."""
    following = re.match(r"[ \t]?[-(]?\.?\d[\d.,]*(?: \d{3}[\d.,]*)*", text[unit.end : unit.end + _REACH])
    if not following or (following[0][0] == "\t" and text[unit.start - 1] != "\t"):
        return False
    end = unit.end + following.end()
    again = text[end : end + 12].lstrip(" \t").startswith(text[unit.start : unit.end])
    return bool(figure.currency) or figure.is_year or not again


def _with_side(text: str, at: int, word: str, figure: Figure) -> Figure | None:
    in_a_name = re.match(r"\.? ?[^\W\d]", text[at + len(word) : at + len(word) + 3])
    if figure.side or in_a_name or word in DIRECTIONS or (text[at - 1] == "\t" and len(word) > 2):
        return None
    return replace(figure, side=word.lower(), end=at + len(word))


def _currency_after(text: str, at: int, figure: Figure) -> Unit | None:
    """After a scale word it may follow an `of`. A lone `R` is more often a tax class than the rand."""
    joiner = re.match(rf"{words.pattern('of')} ?", text[at : at + 4]) if figure.scale else None
    money = currency_at(text, at + (joiner.end() if joiner else 0))
    return None if money and text[money.start : money.end] == "R" else money


def _in_minor_units(text: str, at: int, figure: Figure) -> Figure | None:
    """As `75¢` or `40p`."""
    word = _word(text, at, _MINOR)
    if not word or figure.scale or figure.currency:
        return None
    lone_letter = word.isalpha() and len(word) == 1
    if lone_letter and (word.isupper() or text[at - 1] == " " or re.match(r"\.?\w", text[at + 1 : at + 3])):
        return None
    codes = frozenset(["GBP"] if word.lower() in ("p", "pence", "penny") else [])
    return replace(figure, scale=word.lower(), power=-2, codes=codes, end=at + len(word))


def _next_unit(text: str, at: int, figure: Figure) -> Figure | None:
    """The figure with the one unit or mark that begins at `at`, if that is part of it."""
    if figure.percent:
        return None
    if not figure.currency and (word := _word(text, at, _PERCENT)):
        return replace(figure, percent=True, end=at + len(word))
    if word := _word(text, at, _SIDES):
        return _with_side(text, at, word, figure)
    money, scale = _currency_after(text, at, figure), scale_at(text, at)
    if money and not (scale and scale.end > money.end):
        if currencies.clash(money.codes, figure.codes) or _claims_next(text, money, figure):
            return None
        if not (money.scale and figure.scale):
            return replace(_with(figure, money, text), end=money.end, currency_follows=not figure.currency)
    if not figure.scale and scale and _is_scale(text, scale, figure):
        return replace(_with(figure, scale, text), end=scale.end)
    return _in_minor_units(text, at, figure)


def _after_the_gap(text: str, figure: Figure) -> tuple[int, str]:
    """Where the next mark may begin, and the character before that. A scale word may wrap onto the next line."""
    abbreviated = _LETTER.match(text, figure.end - 1) and text[figure.end : figure.end + 1] == "."
    at = figure.end + bool(abbreviated and len(figure.scale or figure.currency) < 5)
    gap = text[at : at + 1]
    wrapped = (
        gap == "\n" and text[at + 1 : at + 2].islower() and len(_word(text, at + 1, locales.scales())) > 5
    )
    return at + (gap in (" ", "\t") or wrapped), gap


def _tail(text: str, figure: Figure, opened: bool) -> tuple[Figure, dict[str, int]]:
    """The figure with what follows it, and the places of a dash and a closing bracket."""
    places: dict[str, int] = {}
    if no_cents := _NO_CENTS.match(text, figure.end):
        figure = replace(figure, end=no_cents.end())
    while True:
        at, gap = _after_the_gap(text, figure)
        first = text[at : at + 1]
        if first == ")" and opened and ")" not in places:
            figure, places[")"] = replace(figure, end=at + 1), at
        elif first == "-" and gap != "\t" and "-" not in places and _ends_in_a_minus(text, at, figure):
            figure, places["-"] = replace(figure, end=at + 1), at
        elif first and not first.isdigit() and (longer := _next_unit(text, at, figure)):
            if gap == "\t" and not _fills_cell(text, longer):
                return figure, places
            figure = longer
        else:
            return figure, places


def _fills_cell(text: str, figure: Figure) -> bool:
    """Whether the cell after a figure's holds its units and nothing else."""
    rest = re.match(r"\.? ?", text[figure.end : figure.end + 2])
    money = currency_at(text, figure.end + rest.end()) if rest else None
    return bool(_CELL_END.match(text, money.end if money else figure.end))


def _ends_in_a_minus(text: str, at: int, figure: Figure) -> bool:
    if _CELL_END.match(text, at + 1):
        return True
    money = currency_at(text, at + 1 + (text[at + 1] == " "))
    if money and _CELL_END.match(text, money.end):
        return True
    return text[at - 1] != " " and text[at + 1] in " )" and not figure.digits.isdigit()


def _dash_before(text: str, figure: Figure, at: int, currency: int | None, floor: int) -> Sign:
    before = text[max(0, at - _REACH) : at]
    after_currency = currency is not None and currency < at
    if text[at + 1] != " ":
        if after_currency or not re.search(r"[\w)%-]$|[^.]\.$", before):
            return "+" if at == floor > 0 else "-"
        joined_label = re.search(r"[^\W\d]{4}\.?$", before) and at > floor
        return "unclear" if joined_label and (figure.currency or not figure.digits.isdigit()) else "+"
    if after_currency or re.search(r"[:=(] ?$", before):
        return "-"
    if not before or before[-1] in "\t\n":
        return "-" if _CELL_END.match(text, figure.end) else "unclear"
    return "+" if (floor and not text[floor:at].strip()) or before[-1] == "-" else "unclear"


def _brackets_in_a_line(text: str, figure: Figure, label: list[str], *, follows_a_figure: bool) -> Sign:
    ends_cell, bare = _CELL_END.match(text, figure.end), figure.digits.isdigit() and not figure.currency
    if follows_a_figure:
        return "unclear" if figure.percent or figure.currency or (bare and len(figure.digits) < 2) else "-"
    if figure.percent:
        return "-" if len(label) < 4 and text[figure.end : figure.end + 1] in ("", "\n") else "aside"
    if bare:
        return "unclear" if ends_cell else "aside"
    return "-" if ends_cell or re.match(r" \W{0,2}\d", text[figure.end : figure.end + 4]) else "unclear"


def _brackets(text: str, figure: Figure, opening: int, floor: int) -> Sign:
    """In a cell or a field of its own a bracketed figure is a loss. In prose it is as likely an aside."""
    before = text[max(0, opening - 80) : opening].rpartition("\n")[2]
    if figure.is_year or re.fullmatch(r"0\d+", figure.digits):
        return "aside"
    if figure.start < opening or (figure.currency_follows and text[figure.end - 1] != ")"):
        return "-"
    if _FIELD_START.search(before):
        is_an_amount = figure.currency or not figure.digits.isdigit()
        return "-" if is_an_amount or _CELL_END.match(text, figure.end) else "aside"
    label = before.rpartition("\t")[2].lower().split() or [""]
    if label[-1] in currencies.names() or label[-1] in _PERCENT - {"%"}:
        return "aside"
    return _brackets_in_a_line(
        text, figure, label, follows_a_figure=floor > 0 and not text[floor:opening].strip()
    )


def _signs_of_marks(
    text: str, figure: Figure, head: dict[str, int], tail: dict[str, int], floor: int
) -> list[Sign]:
    """What the dashes and the brackets that were taken in with a figure say."""
    signs: list[Sign] = []
    if "-" in head:
        signs.append(_dash_before(text, figure, head["-"], head.get("currency"), floor))
    if "-" in tail:
        plain = figure.digits.isdigit() and not figure.currency
        signs.append("unclear" if plain and (text[tail["-"] - 1] == " " or figure.is_year) else "-")
    if ")" in tail and "-" not in signs:
        signs.append("+" if "+" in head else _brackets(text, figure, head["("], floor))
    return signs


def _is_between(text: str, figure: Figure, marks: str) -> bool:
    return text[figure.start - 1 : figure.start] + text[figure.end : figure.end + 1] == marks


def _figure(text: str, at: int, digits: str, floor: int) -> Figure:
    figure, head = _head(text, Figure(at, at + len(digits), at, digits), floor)
    figure, tail = _tail(text, figure, "(" in head)
    signs = _signs_of_marks(text, figure, head, tail, floor)
    if _is_between(text, figure, "<>"):
        figure = replace(figure, start=figure.start - 1, end=figure.end + 1)
        signs.append("-")
    word = re.search(r"\b(\w+) $", text[max(floor, figure.start - 12) : figure.start])
    if word and word[1].lower() in _MINUS:
        figure = replace(figure, start=figure.start - len(word[0]))
        signs.append("-" if _FIELD_START.search(text[max(0, figure.start - 3) : figure.start]) else "unclear")
    is_a_hyphen = signs[:1] == ["+"] and head.get("-") == figure.start
    if is_a_hyphen or (")" not in tail and head.get("(") == figure.start):
        figure = replace(figure, start=figure.start + 1 + (text[figure.start + 1] == " "))
    if _is_between(text, figure, ")("):
        figure = replace(figure, start=figure.start - 1, end=figure.end + 1)
        signs.append("unclear")  # A right-to-left line mirrors its brackets.
    if before := _MINUS_BEFORE.search(text, max(floor, figure.start - 4), figure.start):
        figure = replace(figure, start=before.start())
        signs.append("-")
    elif after := _MINUS_AFTER.match(text, figure.end):
        figure = replace(figure, end=after.end())
        signs.append("-")
    marked: list[Sign] = [sign for sign in signs if sign != "+"] or ["+"]
    per_measure = bool(_PER_MEASURE.match(text, figure.end))
    return replace(figure, sign="unclear" if marked[1:] else marked[0], per_measure=per_measure)


def _scan(text: str) -> Iterator[Figure]:
    floor = 0
    while found := _DIGITS.search(text, floor):
        at, digits = found.start(), found[0]
        joined = at and _LETTER.match(text, at - 1) and not _currency_before(text, at, floor)
        if found["spaced"] and joined and (short := _PLAIN_DIGITS.match(text, at)):
            digits = short[0]  # `A4 500` is a name and a figure.
        if digits[0] == "." and _currency_before(text, at + 1, floor):
            found = _DIGITS.match(text, at + 1) or found  # The stop in `S/.500` is the currency's.
            at, digits = found.start(), found[0]
        figure = _figure(text, at, digits, floor)
        floor = figure.end
        yield figure


@lru_cache(2048)
def figures(text: str) -> tuple[Figure, ...]:
    return tuple(_scan(text))


def lone_figure(text: str) -> Figure | None:
    """The figure, if the text is one and nothing else."""
    found = figures(text) if len(text) < 120 else ()
    if len(found) == 1 and not (text[: found[0].start] + text[found[0].end :]).strip(" .*"):
        return found[0]
    return None


def closed_up(text: str, start: int, end: int) -> tuple[str, int]:
    """The text without the spaces that OCR leaves round a figure's marks in this span, and the span's end."""
    part = re.sub(r"(?<=\d) ?([.,]) ?(?=\d)", r"\1", text[start:end])
    return text[:start] + part + text[end:], start + len(part)


def within(text: str, start: int, end: int) -> list[Figure]:
    """The figures that have a digit in this span."""
    return [figure for figure in figures(text) if figure.at < end and start < figure.at + len(figure.digits)]
