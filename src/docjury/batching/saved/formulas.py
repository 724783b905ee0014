"""Keeping a user's formulas pointed at their cells while docjury's rows and columns move."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from openpyxl.formula import Tokenizer
from openpyxl.utils import column_index_from_string, get_column_letter

_CORNER = r"(\$?)([A-Z]{1,3})?(\$?)([0-9]+)?"
_REFERENCE = re.compile(rf"(?:(?P<tab>'.+'|[^'!:]+)!)?(?P<first>{_CORNER})(?::(?P<last>{_CORNER}))?")


@dataclass(frozen=True)
class Axis:
    """How a sheet's rows, or its columns, move. They count from 1."""

    moved: Mapping[int, int]
    """Of those from `first` to `last` that stay."""
    first: int
    last: int
    growth: int
    """How far those after `last` move."""

    def one(self, old: int) -> int | None:
        if self.first <= old <= self.last:
            return self.moved.get(old)
        return old if old < self.first else old + self.growth

    def span(self, start: int, end: int, most: int) -> tuple[int, int] | None:
        """One that took in all of docjury's takes in the new ones too."""
        if start <= self.first and end >= self.last:
            return start, min(most, max(start, end + self.growth))
        ends = filter(None, (self.one(start), self.one(end)))
        inner = (self.moved.get(old) for old in range(max(start, self.first), min(end, self.last) + 1))
        places = [*ends, *filter(None, inner)]
        return (min(places), min(most, max(places))) if places else None


@dataclass(frozen=True)
class Move:
    rows: Axis
    columns: Axis


def _along(axis: Axis, olds: list[int], most: int) -> tuple[int, ...] | None:
    if len(olds) == 2:
        return axis.span(min(olds), max(olds), most)
    new = axis.one(olds[0]) if olds else 0
    return None if new is None else (new, new)


def _corners(found: re.Match[str]) -> list[tuple[str, ...]]:
    """Each one's `$`, column, `$` and row. There are none in what is a name."""
    texts = filter(None, found.group("first", "last"))
    corners = [own.groups("") for text in texts if (own := re.fullmatch(_CORNER, text))]
    return corners if len(corners) == 2 or (corners and corners[0][1] and corners[0][3]) else []


def _reference(text: str, tab: str, moves: Mapping[str, Move]) -> str:
    if not (found := _REFERENCE.fullmatch(text)):
        return text
    move = moves.get(re.sub("^'|'$", "", found["tab"]).replace("''", "'") if found["tab"] else tab)
    if not move or not (corners := _corners(found)):
        return text
    columns = _along(move.columns, [column_index_from_string(one[1]) for one in corners if one[1]], 16_384)
    rows = _along(move.rows, [int(one[3]) for one in corners if one[3]], 1_048_576)
    if columns is None or rows is None:
        return "#REF!"
    return text[: found.start("first")] + ":".join(
        f"{fixed_column}{letters and get_column_letter(column)}{fixed_row}{digits and row}"
        for (fixed_column, letters, fixed_row, digits), column, row in zip(
            corners, columns, rows, strict=False
        )
    )


def moved(formula: str, tab: str, moves: Mapping[str, Move]) -> str:
    """`tab` is the sheet that has the formula. A reference to a cell that has gone is `#REF!`, as in Excel."""
    tokens = Tokenizer(formula).items
    return "=" + "".join(
        _reference(one.value, tab, moves) if one.subtype == "RANGE" else one.value for one in tokens
    )
