"""Whether a value is only a part of the longer name or code that its place prints."""

import re

from docjury.layout.page import Value
from docjury.schemas.model import CODES, Key
from docjury.verify.locate import Located
from docjury.verify.text_index import letters_of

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


def is_a_fragment(located: Located, key: Key) -> bool:
    place, field = located.places[key], located.schema.field_of(key)
    first = place.spans[0]
    if isinstance(first, Value) or place.match == "source" or field.type == "currency":
        return False
    if _JOINED_BEFORE.search(first.before) and first.text[0].isascii():
        return True
    rest = _rest_of_the_cell(located, key)
    is_a_code = field.type in CODES or (" " not in place.text and re.search(r"\d", place.text))
    return (
        bool(letters_of(rest))
        and not _NEXT_LABEL.match(rest)
        and not (is_a_code and _WORDS_FOLLOW.match(rest))
    )
