"""The names of parties: by a label, in the letterhead, or at the head of an address."""

import re
from collections.abc import Iterator

from docjury.layout.page import Cell, Span
from docjury.readers.phrases import has_phrase, is_a_label, is_phrase
from docjury.readers.spans import NAME_END, Cells, part_of
from docjury.schemas.model import Key, visible
from docjury.verify.labelled import Labelled
from docjury.verify.text_index import Spans, letters_of
from docjury.verify.vocabulary import Fit, terms_of

_POSTAL_CODE = re.compile(r"\b\d{4,6}\b|\b[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z][A-Z\d]\b")
_LONGEST_NAME = 8
"""In words."""
_LETTERHEAD = 3
"""In lines. Where no address follows the first name, it may be a logo's word."""
_WINDOW = 0.45
"""How far down the page an addressee may stand."""


def _name_in(span: Span) -> Span | None:
    """The name with which a text begins. An address may follow it."""
    text = NAME_END.split(span.text)[0].rstrip(" ,")
    is_plain = sum(map(str.isalpha, text)) > 2 and not re.search(r"[:@]|www\.|^\d|\d{3}", text)
    is_a_name = len(text.split()) <= _LONGEST_NAME and not (is_a_label(text) or has_phrase("title", text))
    is_a_detail = terms_of(text) <= {"number", "name", "address"}
    return part_of(span, 0, len(text)) if is_plain and is_a_name and not is_a_detail else None


def _under(cell: Cell, count: int, reach: float = 2.5) -> Iterator[Cell]:
    while (count := count - 1) >= 0 and (below := cell.page.below(cell.whole, reach)):
        yield (cell := below[0])


def _whole(name: Span) -> Spans:
    """A name with its second line, where the first is only a form of address or the second has its legal form."""
    for second in filter(None, (_name_in(cell.whole) for cell in _under(name.cell, 1))):
        is_completed = has_phrase("legal_form", second.text) and not has_phrase("legal_form", name.text)
        if is_phrase("honorific", name.text) or (is_completed and name.text not in second.text):
            return name, second
    return (name,)


def _by_label(labelled: Labelled, name: str) -> Iterator[Span]:
    """What follows each of its labels: in its cell, closely beside it, or in the block under it."""
    for cell in (one for one in labelled.pages.cells() if one.has_words and not one.is_prose):
        label, colon, rest = cell.text.partition(":")
        if labelled.vocabulary[Key(name)].fit(label) == Fit.EXACT and not is_phrase("title", label):
            beside = [one for one in cell.neighbours[cell.column + 1 :][:1] if one.box[0] - cell.box[2] < 0.1]
            yield Span(cell, len(cell.text) - len(rest.lstrip()), len(cell.text))
            yield from (one.whole for one in beside if colon and not rest)
            under = (one.whole for one in _under(cell, 3) if not rest)
            yield from (one for one in under if colon or _heads_an_address(one))


def _heads_an_address(span: Span) -> bool:
    below = list(_under(span.cell, 4))
    is_flush = bool(below) and abs(below[0].box[0] - span.box[0]) < 0.02 and ":" not in below[0].text
    return is_flush and any(_POSTAL_CODE.search(cell.text) and cell.has_words for cell in below[1:])


def _letterhead(free: list[Span]) -> Span | None:
    first = next((one for one in free if one.cell.line < 2), None)
    top = (one for one in free if one.cell.line < _LETTERHEAD and not (first and _heads_an_address(first)))
    return next((one for one in top if has_phrase("legal_form", _whole(one)[-1].text)), first)


def _by_place(place: str | None, names: list[Span], taken: list[Span]) -> Span | None:
    """The letterhead opens the page, and the addressee heads the one other address."""
    free = [one for one in names if all(letters_of(one.text) not in letters_of(own.text) for own in taken)]
    if place == "letterhead":
        return _letterhead(free)
    heads = [one for one in free if one.cell.line and one.box[1] < _WINDOW and _heads_an_address(one)]
    inner = {cell for one in (*heads, *taken) if one.cell.text == one.text for cell in _under(one.cell, 2, 1)}
    heads = list({one.text: one for one in heads if one.cell not in inner}.values())
    return heads[0] if place == "addressee" and len(heads) == 1 else None


def read_parties(labelled: Labelled) -> Cells:
    places = labelled.vocabulary.places
    fields = [
        name for name, one in visible(labelled.schema.fields).items() if one.type == "name" or name in places
    ]
    named = {name: next(filter(None, map(_name_in, _by_label(labelled, name))), None) for name in fields}
    found: Cells = {name: _whole(span) for name, span in named.items() if span}
    names = [
        span for page in list(labelled.pages)[:1] for cell in page.cells() if (span := _name_in(cell.whole))
    ]
    for name in sorted(
        (one for one in fields if one not in found), key=lambda one: places.get(one) != "letterhead"
    ):
        if span := _by_place(places.get(name), names, [one for spans in found.values() for one in spans]):
            found[name] = _whole(span)
    return found
