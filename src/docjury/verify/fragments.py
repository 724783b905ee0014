"""Whether a value is only a part of the longer name or code that its place prints."""

import re

from docjury.layout.page import Cell, Span, Value, overlap
from docjury.schemas.model import CODES, Key
from docjury.verify.locate import Located
from docjury.verify.places import Place
from docjury.verify.text_index import letters_of

_WIDEST_GAP = 4
"""In heights of the text."""
_NEXT_LABEL = re.compile(r"\s*[,;|/-]?\s+[^\d:]{2,30}:")
_JOINED_BEFORE = re.compile(r"[A-Za-z\d][-/]$|\d$|\d[.,]$")
_WORDS_FOLLOW = re.compile(r"[,;]?\s+[^\W\d]{2}")


def _rest_of_the_cell(located: Located, key: Key) -> str:
    """What follows a value in its cell, without other values of the reading, or of its row."""
    last = located.places[key].spans[-1]
    letters = list(last.cell.text)
    for other in (*located.taken.spans_in(last.cell), *(last.cell.values if key.table else ())):
        letters[other.start : other.end] = " " * (other.end - other.start)
    return "".join(letters[last.end :])


def _follows_on(first: Span, second: Span) -> bool:
    """Whether a person would read on from one to the other: just below, just beside, or on the next page."""
    one, other = first.cell, second.cell
    if one.page is not other.page or one is other:
        return one is not other or not letters_of(one.text[first.end : second.start])
    if one.line == other.line:
        return abs(one.column - other.column) == 1 and -overlap(one.box, other.box) < _WIDEST_GAP * one.height
    return other in one.page.below(one.whole, 2.5) or (
        other.line == one.line + 1 and len(other.neighbours) == 1
    )


def is_pieced_together(place: Place) -> bool:
    """Such as an address whose lines are taken from two blocks, or that skips a line."""
    return not isinstance(place.spans[0], Value) and not all(map(_follows_on, place.spans, place.spans[1:]))


def _goes_on_below(located: Located, key: Key) -> bool:
    """An address takes in the lines under it, up to the next label."""
    last = located.places[key].spans[-1]
    under = last.cell.page.below(last, 1) if "address" in located.labelled.vocabulary[key].terms else ()
    lines = (cell for cell in under if cell.has_words and not re.search(r"[:@]|www\.", cell.text))
    return any(not located.taken.spans_in(cell) and _is_unlabelled(cell) for cell in lines)


def _is_unlabelled(cell: Cell) -> bool:
    return not any(other.text.endswith(":") for other in cell.neighbours[: cell.column][-1:])


def is_a_fragment(located: Located, key: Key) -> bool:
    place, field = located.places[key], located.schema.field_of(key)
    first = place.spans[0]
    if isinstance(first, Value) or place.match == "source" or field.type == "currency":
        return False
    if _JOINED_BEFORE.search(first.before) and first.text[0].isascii():
        return True
    rest = _rest_of_the_cell(located, key)
    if (
        is_pieced_together(place)
        or _goes_on_below(located, key)
        or (len(place.spans) > 1 and rest.startswith(":"))
    ):
        return True
    is_a_code = field.type in CODES or (" " not in place.text and re.search(r"\d", place.text))
    return (
        bool(letters_of(rest))
        and not _NEXT_LABEL.match(rest)
        and not (is_a_code and _WORDS_FOLLOW.match(rest))
    )
