"""Text as comparable tokens. Case, spacing and number format fold away; digits and signs never do."""

import re
from decimal import Decimal
from typing import NamedTuple

from docjury.values.figures import lone_figure
from docjury.values.grammar import DIGITS, SIGN, UNIT_SIGNS, canonical, grouped, unit_signs
from docjury.values.grammar import clean as clean

_WORD = r"[^\W\d_](?:[^\W\d_]|[\u0900-\u0963\u0981-\u09e3\u0b82-\u0bcd\u0e31-\u0e4e])*"  # With vowel signs.
_TOKEN = re.compile(rf"(?P<sign>(?<![\w)%.-])-(?:{SIGN} ?)?|(?<={SIGN})-)?(?P<digits>{DIGITS})|{_WORD}")
_BRACKETED = re.compile(rf"[{UNIT_SIGNS} ]*\([{UNIT_SIGNS} ]*(?:{DIGITS})[% ]*\)[%. ]*")
_SPACED = re.compile(rf"[{UNIT_SIGNS}(-]* ?(?=[1-9]){grouped(' ')}(?:\.\d+)? ?[{UNIT_SIGNS})]*")
_MARKS = re.compile(
    rf"[<>≤≥](?==? ?(?:{SIGN}|-)*\.?\d)|(?<=[A-Za-z])\++$|(?:(?<=^[A-Za-z])|(?<=[A-Z]{{2}}))-$"
)


class Token(NamedTuple):
    """A word or a number in canonical spelling, with its span in `clean(text)`."""

    text: str
    start: int
    end: int
    is_number: bool


def tokens(text: str) -> list[Token]:
    return [
        Token(("-" if m["sign"] else "") + canonical(m["digits"]), *m.span(), True)
        if m["digits"]
        else Token(m[0].casefold(), *m.span(), False)
        for m in _TOKEN.finditer(clean(text))
    ]


def numbers_in(text: str) -> list[str]:
    return [token.text for token in tokens(text) if token.is_number]


def _has_loose_minus(answer: str) -> bool:
    """`1,200.00-` and `- 1,200.00`."""
    figure = lone_figure(answer) if re.search(r"\d\W*-|- \W*\d", answer) else None
    return bool(figure and figure.sign == "-")


def normalise(answer: str) -> str:
    """An answer's canonical spelling, without units.

    A lone figure in brackets is negative, as in accounts. A bound (`<5`) and a grade (`A-`) keep their marks.
    """
    answer = clean(answer).strip()
    if _SPACED.fullmatch(answer):
        answer = answer.replace(" ", "")
    words = " ".join(token.text for token in tokens(answer))
    if _BRACKETED.fullmatch(answer) or (_has_loose_minus(answer) and "-" not in words):
        words = f"-{words}"
    return "0" if words == "-0" else " ".join([words, *_MARKS.findall(answer)]) if words else answer


def same(first: str, second: str) -> bool:
    """Whether two answers say one thing. A unit may be left out, but `$5` is not `€5`."""
    units = [unit_signs(clean(text)) for text in (first, second)]
    return normalise(first) == normalise(second) and (not all(units) or units[0] == units[1])


def spans(needle: str, text: str) -> list[tuple[int, int]]:
    """Where `needle` stands in `clean(text)` as whole tokens: `5` is not in `2015`, nor `No` in `Note`."""
    wanted = [token.text for token in tokens(needle)]
    found = tokens(text)
    words = [token.text for token in found]
    places = []
    at = 0
    while wanted and at + len(wanted) <= len(words):
        if words[at : at + len(wanted)] == wanted:
            places.append((found[at].start, found[at + len(wanted) - 1].end))
            at += len(wanted)
        else:
            at += 1
    return places


def number(text: str) -> Decimal | None:
    """The value of a text that is one figure and nothing else, such as `($1,200.50)` or `12%`."""
    spelling = normalise(text)
    return Decimal(spelling) if re.fullmatch(r"-?\d+(\.\d+)?", spelling) else None
