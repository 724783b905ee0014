"""Finding the arithmetic in a reply, however its equations are labelled, chained or broken over lines."""

import re
from collections.abc import Iterator

from docjury.runtime.answers.markup import plain
from docjury.values.calculator import Calculation
from docjury.values.grammar import OPERAND, SIGN
from docjury.values.written_sums import written_sums
from docjury.verify.reply_words import OPERATORS, SCALES, any_of

_OPERATOR = "[-+*/×·÷−–]"
_SCALE = re.compile(rf"(?<=\d) ?({any_of(SCALES)}|[KMB]\b)")
_WORDS = rf"(?!{any_of(SCALES)}|of\b)[^\W\d_]{{2,}}"
_NOTE = re.compile(
    rf"(?<=[\d%a-z]) \((?![^()]*\d ?{_OPERATOR} ?{SIGN}?\d)[^()=]{{1,60}}\)(?= ?(?:{_OPERATOR}|[x=≈)]))"
)
_WORDS_AFTER = re.compile(rf"(?<=[\d%])(?: {_WORDS}){{1,3}}(?= (?:{_OPERATOR}|[x=≈]) |\))")
_WORDS_BEFORE = re.compile(rf"( (?:{_OPERATOR}|[x=≈]) \(*)(?:{_WORDS} ){{1,3}}(?={SIGN}?\d)")
_RESULT_FIRST = re.compile(
    rf"(?<![\d.,])({SIGN}?{OPERAND}%?) \(=? ?([^()=]{{1,200}}\d ?{_OPERATOR} ?{SIGN}?\d[^()=]{{0,200}})\)$"
)
_BREAK = re.compile(r"\n[ \t\n]{0,20}(?=[=≈])")
_LONGEST_CHAIN = 4
_DECIMAL_COMMA = re.compile(r"\d,\d\d?(?![\d,])")
_DECIMAL_POINT = re.compile(r"(?<![\d.])\d+\.\d\d?(?![\d.])|\d,\d{3}\.\d|[a-z]\(")
_WITH_A_COMMA = re.compile(
    rf"(?<![\d.,])(\d{{1,3}}(?:[. \xa0\u202f]\d{{3}})+|\d+)(?:,(\d+))?(?!\d)(?: ?{SIGN})?"
)


def _with_decimal_points(line: str) -> str:
    """`1.440,50 €` as `1440.50`, in a line that plainly has decimal commas and calls no function."""
    if not _DECIMAL_COMMA.search(line) or _DECIMAL_POINT.search(line):
        return line
    return _WITH_A_COMMA.sub(
        lambda found: re.sub(r"\D", "", found[1]) + f".{found[2]}" * bool(found[2]), line
    )


def _bare(line: str) -> str:
    """A line without the labels and units of its figures. Scales stay where they differ."""
    line = " ".join(line.replace("[", "(").replace("]", ")").split()).replace("( ", "(").replace(" )", ")")
    for sign, names in OPERATORS.items():
        line = re.sub(rf"(?<= ){any_of(names)}(?= \(?{SIGN}?\d)", sign, line)
    if len({scale.casefold() for scale in _SCALE.findall(line)}) == 1:
        line = _SCALE.sub("", line)
    line = re.sub(r"\bround\((.*), ?\d\)", r"(\1)", line)
    line = _RESULT_FIRST.sub(r"\2 = \1", line)
    return _WORDS_BEFORE.sub(r"\1", _WORDS_AFTER.sub("", _NOTE.sub("", line)))


def _equations(text: str) -> Iterator[str]:
    """Each side of `a = b = c` set equal to those after it."""
    for line in map(_with_decimal_points, _BREAK.sub(" ", text).splitlines()):
        for spelling in dict.fromkeys([line, _bare(line)]):
            sides = [side.strip() for side in re.split("[=≈→]", spelling)]
            for at, left in enumerate(sides):
                yield from (f"{left} = {right}" for right in sides[at + 1 : at + _LONGEST_CHAIN])


def confirmed_sums(text: str) -> list[Calculation]:
    """The arithmetic in a reply that the calculator confirms, in order."""
    sums = (item for equation in _equations(plain(text)) for item in written_sums(equation) if item.right)
    return list({item.calculation["expression"]: item.calculation for item in sums}.values())
