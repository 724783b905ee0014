"""Every IBAN that pages print, whatever its label."""

import re
from collections.abc import Iterator
from functools import cache

from stdnum import numdb

from docjury.layout.page import Cell, Pages
from docjury.values.check_digits import check_iban

_START = re.compile(r"(?:(?<![A-Z])|(?<=IBAN))([A-Z]{2}) ?\d\d")
_SEPARATORS = re.compile(r"[\s.\-–]")


@cache
def _length(country: str) -> int:
    """0 for a country that has no IBAN. One in 97 of any other codes would pass for one."""
    _, about = numdb.get("iban").info(country)[0]
    return 4 + sum(map(int, re.findall(r"\d+", about["bban"]))) if about else 0


def _continuations(cell: Cell) -> Iterator[str]:
    """Its groups may stand far apart, or go on in the next line."""
    yield "".join(one.text for one in cell.neighbours[cell.column + 1 : cell.column + 10])
    yield from (one.text for one in cell.page.below(cell.whole))


def ibans_in(cell: Cell) -> Iterator[str]:
    """Those that begin in it and whose check digits hold, without spaces."""
    for start in _START.finditer(text := cell.text.upper()):
        if length := _length(start[1]):
            own = text[start.start() : start.start() + 3 * length]
            tries = (_SEPARATORS.sub("", own + more.upper())[:length] for more in _continuations(cell))
            if found := next((one for one in tries if one.isalnum() and check_iban(one) == "valid"), None):
                yield found


def printed_ibans(pages: Pages) -> list[str]:
    return list(dict.fromkeys(one for cell in pages.cells() for one in ibans_in(cell)))
