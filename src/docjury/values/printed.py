"""The dates and the whole figures that a cell prints, told from the digits of codes and times."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache

from docjury.languages import words
from docjury.values import dates
from docjury.values.figures import Figure, figures
from docjury.values.grammar import clean, without_raised

_LETTER = r"[^\W\d_\u0590-\u06ff\u0e00-\u0eff\u2e80-\U0003ffff]"
"""A letter of the kind that codes are made of. Other scripts join their words to figures."""
_TAKEN = "\n"
_REACH = 24
_TIME = re.compile(
    r"(?<![\d.,:])(?:[01]?\d|2[0-4])(?::[0-5]\d(?::[0-5]\d(?:\.\d+)?(?:Z|[-+]\d\d:?\d\d)?)?(?![.,]?\d)"
    r"|(?:\.[0-5]\d)? ?(?i:[ap]m\b|[ap]\.m\.|Uhr\b)|h[0-5]\d\b)"
)
_JOINED_BEFORE = re.compile(rf"(?:{_LETTER}|\d|(?:{_LETTER}|\d)[-/.,:+_^]|\d[-/] )$")
_JOINED_AFTER = re.compile(rf"{_LETTER}|\d|[-/.,:+_^](?:{_LETTER}|\d)")
_TIMES_BEFORE = re.compile(r"(?:^|[ \d])[xX]$")
_LABEL_BEFORE = re.compile(rf"{_LETTER}{{3}}[.:]?$|{_LETTER}:$")
_UNIT_AFTER = re.compile(
    rf"[xX](?: |$|{_LETTER}{{3}}|\d+[.,]\d\d)|{words.pattern('measures')}[23]?(?![-/]?\d)"
)
_WORD_AFTER = re.compile(rf"[-/:]?{_LETTER}+(?![-/.]?\w)")
_SHORT_SIDES = sorted(words.entries("short_debits", "short_credits"))
_SIDE_AFTER = re.compile(rf" ?({'|'.join(_SHORT_SIDES)})\.?$")
_SIDE_BEFORE = re.compile(rf"(?:^|: )({'|'.join(mark for mark in _SHORT_SIDES if len(mark) > 1)}) $")
_UNKNOWN_MARK = r" ?[^\s\d()-]{1,5} ?"
_SIGN_BEYOND_A_MARK = re.compile(rf"-{_UNKNOWN_MARK}#|\({_UNKNOWN_MARK}#\)|\(#{_UNKNOWN_MARK}\)")


@dataclass(frozen=True, slots=True)
class Printed:
    """A span of a cell's text that is a figure or, where `figure` is None, a date."""

    start: int
    end: int
    figure: Figure | None


@lru_cache(2**14)
def readable(word: str) -> str:
    """One word of a page as the parser expects it: ASCII digits, plain dashes and no footnote marks."""
    return without_raised(word) if re.search(r"\d", word) else clean(word)


def _stands_free(figure: Figure, text: str) -> bool:
    before, after = text[max(0, figure.start - _REACH) : figure.start], text[figure.end : figure.end + _REACH]
    is_amount = bool(re.search(r"[.,]\d{2,3}$", figure.digits))
    has_sign = bool(figure.currency) and not figure.currency.isalpha()
    follows_label = _LABEL_BEFORE.search(before) and (is_amount or has_sign or before[-1] in ".:")
    multiplied = _TIMES_BEFORE.search(before) and (is_amount or not before[-2:-1].isdigit())
    if _JOINED_BEFORE.search(before) and not (follows_label or multiplied):
        return False
    if not _JOINED_AFTER.match(after) or _UNIT_AFTER.match(after):
        return True
    return (is_amount or has_sign or figure.percent) and bool(_WORD_AFTER.match(after))


def _with_short_side(figure: Figure, text: str) -> Figure:
    """The figure with a ledger's mark that means one only beside an amount at a cell's edge: `12,50 S`."""
    if figure.side or figure.percent or not re.search(r"[.,]\d\d$", figure.digits):
        return figure
    if mark := _SIDE_AFTER.match(text, figure.end):
        return replace(figure, side=mark[1].lower(), end=mark.end())
    if mark := _SIDE_BEFORE.search(text, max(0, figure.start - _REACH), figure.start):
        return replace(figure, side=mark[1].lower(), start=mark.start(1))
    return figure


def _with_far_sign(figure: Figure, text: str) -> Figure:
    """In `(0,40 Kz)` and `-K 500`, a currency that is not known may stand between the figure and its sign."""
    if (
        figure.sign in ("+", "aside")
        and not (figure.currency or figure.percent or figure.is_year)
        and len(text) < 40
    ):
        end = figure.at + len(figure.digits)
        if _SIGN_BEYOND_A_MARK.fullmatch(f"{text[: figure.at]}#{text[end:]}"):
            return replace(figure, sign="unclear")
    return figure


def _is_a_code(figure: Figure, text: str) -> bool:
    """A code may start like a currency: `CAD-2041`, `RON95`, `KR3M`."""
    if figure.currency_follows or not (figure.currency.isalpha() and figure.digits.isdigit()):
        return False
    like_a_word = figure.currency.isupper() and figure.currency.lower() in words.entries("marks_like_words")
    last = text[figure.at - 1]
    return (last == "-" and (like_a_word or len(figure.digits) > 3)) or (
        like_a_word and last.isalpha() and (len(figure.currency) > 2 or bool(figure.scale))
    )


@lru_cache(8192)
def scan(text: str) -> tuple[Printed, ...]:
    """The dates and the free-standing figures of one cell's readable text, in order."""
    if not re.search(r"\d", text):
        return ()
    found = [Printed(date.start, date.end, None) for date in dates.every(text)]
    letters = list(re.sub(r"^[.·](?=\d{1,3}[.,]\d{3})", " ", text))  # The last dot of a leader.
    for date in found:
        letters[date.start : date.end] = _TAKEN * (date.end - date.start)
    rest = _TIME.sub(lambda time: _TAKEN * len(time[0]), "".join(letters))
    for figure in figures(rest):
        whole = _with_far_sign(_with_short_side(figure, rest), rest)
        if (
            _stands_free(whole, rest)
            and not _is_a_code(whole, rest)
            and _TAKEN not in rest[whole.start : whole.end]
        ):
            found.append(Printed(whole.start, whole.end, whole))
    return tuple(sorted(found, key=lambda printed: printed.start))
