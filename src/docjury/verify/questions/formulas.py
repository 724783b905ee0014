"""A computed answer as one formula, in which every figure is an operand unless it plainly cannot be one."""

import math
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from string import ascii_uppercase

from docjury.values.calculator import MAX_CHARACTERS, Calculation, calculate, rounds_to
from docjury.values.grammar import OPERAND
from docjury.values.text import normalise, numbers_in
from docjury.verify.questions.likeness import figure_of

_FIGURE = re.compile(rf"(\d{{4}}-\d\d-\d\d|{OPERAND})")
_MOST_SUMS, _MOST_FORMS = 16, 3
_PLACES = re.compile(r"round\((.*), ?\d\d?\)")
_OWN_MINUS = re.compile(r"(?:^|[-−–+*×·x/÷,(\[])\s*[-−–][^\w)]*$")
_CONVERSIONS = {"4", "7", "12", "24", "52", "60", "100", "360", "365", "1000", "1000000", "1000000000"}


def _gives(calculation: Calculation, figure: str) -> bool:
    """Whether a figure is the calculation's result, rounded or as a percentage."""
    if not re.fullmatch(r"-?\d{1,50}(\.\d{1,50})?", figure):
        return False
    whole, _, places = calculation["result"].partition(".")
    percent = f"{whole}{places[:2]:0<2}.{places[2:] or 0}"
    return rounds_to(calculation["result"], figure) or (bool(places) and rounds_to(percent, figure))


def _expansions(figure: str, calculations: Sequence[Calculation]) -> Iterator[str]:
    """The calculations that give a figure, the latest first, with earlier ones in the place of their results."""
    for at, calculation in reversed(list(enumerate(calculations))):
        if _gives(calculation, figure):
            pieces = _FIGURE.split(_PLACES.sub(r"(\1)", calculation["expression"]))
            for place in range(1, len(pieces), 2):
                if inner := next(_expansions(normalise(pieces[place]), calculations[:at]), None):
                    pieces[place] = f"({inner})"
            if sum(map(len, pieces)) < MAX_CHARACTERS:
                yield "".join(pieces)


@dataclass(frozen=True)
class Formula:
    text: str
    operands: Mapping[str, str]
    """The figures that the pages must print, by a letter for each."""
    conversion: str | None
    """A last factor such as 12 or 1,000, which turns the result into another unit unless the pages print it."""
    rescalings: Collection[str]
    """The factors such as 1,000, which may bring operands of different scales to one."""
    _pieces: Sequence[str]
    _letters: Mapping[int, str]

    def written_with(self, values: Mapping[str, str]) -> str:
        return "".join(values.get(self._letters.get(at, ""), piece) for at, piece in enumerate(self._pieces))

    def value(self, values: Mapping[str, str]) -> float:
        """With other figures for its operands. It is not a number where it cannot be worked out."""
        return _value_of(self.written_with(values))

    def written_negative(self, letter: str) -> list[int]:
        """Where an operand is written as a negative figure, which is more than being taken away."""
        places = (at for at, one in self._letters.items() if one == letter)
        return [at for at in places if _OWN_MINUS.search("".join(self._pieces[:at]))]

    def in_letters(self, letters: Collection[str], negatives: Collection[str]) -> str:
        """The minus of an operand that is printed as negative goes into its letter: `A - B` for `-250 - 300`."""
        pieces = list(self._pieces)
        for at in (at for letter in negatives for at in self.written_negative(letter)):
            pieces[at - 1] = re.sub(r"[-−–]([^-−–]*)$", r"\1", pieces[at - 1])
        return replace(self, _pieces=pieces).written_with({letter: letter for letter in letters})

    @property
    def divides(self) -> bool:
        return bool(re.search("[/÷]|percent_change", self.text))

    @property
    def gives_hundredths(self) -> bool:
        """Whether its result is a percentage already."""
        pieces = self._pieces
        return "percent_change" in self.text or any(
            pieces[at] == "100" and _is_structure(at, pieces) and not pieces[at + 1].startswith("%")
            for at in range(1, len(pieces), 2)
        )

    def is_a_ratio(self, rates: Collection[str]) -> bool:
        """Whether it stays the same when its figures double, with or without the operands that are `rates`."""

        def doubled(kept: Collection[str]) -> str:
            return "".join(
                f"(2 * {piece})"
                if at % 2 and not _is_structure(at, self._pieces) and self._letters.get(at) not in kept
                else piece
                for at, piece in enumerate(self._pieces)
            )

        return all(math.isclose(_value_of(doubled(kept)), self.value({})) for kept in ((), rates))


def _value_of(expression: str) -> float:
    with suppress(ValueError, OverflowError):
        return float(calculate(expression))
    return math.nan


def _is_structure(at: int, pieces: Sequence[str]) -> bool:
    """The 100 of a percentage, the 1 of `new / old - 1` or `1 + rate`, or the count in a mean."""
    before, after, figure = "".join(pieces[:at]), "".join(pieces[at + 1 :]), normalise(pieces[at])
    if figure == "100":
        multiplies = re.search(r"[*×·x] ?$", before) or re.match(r"%? ?[*×·x]", after)
        is_of_a_share = re.search(r"[*×·x]", before + after) and re.search(r"[/÷] ?$", before)
        is_a_divisor = re.search(r"[-−–][^()]*\) ?[/÷] ?$", before)
        return bool(re.search("[/÷]", before + after) and (multiplies or is_of_a_share) and not is_a_divisor)
    if figure == "1":
        is_a_term = re.search(r"[-−–+] ?$", before) or re.match(r" ?[-−–+/÷]", after)
        return bool(is_a_term and re.search(r"[/÷%]", before + after))
    terms = re.search(r"\(([^()]*\+[^()]*)\) ?[/÷] ?$", before)
    return bool(terms and figure == str(terms[1].count("+") + 1))


def formulas_for(answer: str, calculations: Sequence[Calculation], question: str) -> list[Formula]:
    """The arithmetic that gives an answer's one figure. A chain such as `a = b = c` has it in several forms."""
    if len(figures := numbers_in(answer)) != 1:
        return []
    is_negative = (found := figure_of(answer)) and found[0].sign == "-"  # Also by its brackets.
    figure = f"-{figures[0].lstrip('-')}" if is_negative else figures[0]
    texts = _expansions(figure, calculations[-_MOST_SUMS:])
    return list(filter(None, (_formula(text, answer, question) for text in islice(texts, _MOST_FORMS))))


def _usual_factors(pieces: Sequence[str], letters: Mapping[int, str]) -> list[int]:
    """The places of figures such as 12 or 1,000 that only ever multiply or divide."""
    as_terms = {letter for at, letter in letters.items() if not re.search(r"[*×·x/÷] ?$", pieces[at - 1])}
    return [at for at in letters if normalise(pieces[at]) in _CONVERSIONS and letters[at] not in as_terms]


def _formula(text: str, answer: str, question: str) -> Formula | None:
    pieces, stated = _FIGURE.split(text), numbers_in(question)
    places = [
        at
        for at in range(1, len(pieces), 2)
        if not _is_structure(at, pieces) and normalise(pieces[at]) not in stated
    ]
    # A figure that is added twice is two operands. One that comes twice otherwise, as in a growth rate, is one.
    is_a_sum = not re.search(r"[-−–*×·x]", text)
    firsts = {
        at: at if is_a_sum else min(one for one in places if pieces[one] == pieces[at]) for at in places
    }
    distinct = list(dict.fromkeys(firsts.values()))
    if not 0 < len(distinct) <= len(ascii_uppercase):
        return None
    letters = {at: ascii_uppercase[distinct.index(first)] for at, first in firsts.items()}
    factors = _usual_factors(pieces, letters) if distinct[1:] else []
    last = len(pieces) - 2
    return Formula(
        text,
        {letters[at]: pieces[at] for at in distinct},
        letters[last] if last in factors and not pieces[-1].strip(" )") and "%" not in answer else None,
        [letters[at] for at in factors if normalise(pieces[at]).startswith("1000")],
        pieces,
        letters,
    )
