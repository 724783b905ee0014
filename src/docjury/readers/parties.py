"""The names of parties: by a label, in the letterhead, or at the head of an address."""

import re
from collections.abc import Iterator, Sequence

from docjury.languages import words
from docjury.layout.page import Cell, Pages, Span
from docjury.readers.phrases import has_phrase, is_phrase
from docjury.schemas.model import Key
from docjury.verify.labelled import Labelled
from docjury.verify.text_index import letters_of
from docjury.verify.vocabulary import Fit, is_usual

_NAME_END = re.compile(r"\s[-–—·•●|]\s|,\s(?=.*\d)")
_POSTAL_CODE = re.compile(r"\b\d{4,6}\b|\b[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z][A-Z\d]\b")
_LONGEST_NAME = 8
_LETTERHEAD = 0.12
"""How far down from the first line it reaches, as a share of the page."""


def _is_a_label(text: str) -> bool:
    return any(is_usual(text, name) for name in words.table("fields"))


def _name_in(span: Span) -> Span | None:
    """The name with which a text begins, where an address may follow."""
    text = _NAME_END.split(span.text)[0].rstrip(" ,")
    digits, letters = sum(map(str.isdigit, text)), sum(map(str.isalpha, text))
    is_plain = letters > max(2, 3 * digits) and not re.search(r"^\d|[:@]|www\.|\d{3}", text)
    if not is_plain or len(text.split()) > _LONGEST_NAME or is_phrase("title", text) or _is_a_label(text):
        return None
    return Span(span.cell, span.start, span.start + len(text))


def _under(cell: Cell, count: int) -> Iterator[Cell]:
    for _ in range(count):
        if not (below := cell.page.below(cell.whole, 2.5)):
            return
        yield (cell := below[0])


def by_label(labelled: Labelled, name: str) -> Span | None:
    """A name after its label, or the first of the lines under it."""
    vocabulary = labelled.vocabulary[Key(name)]
    for cell in (one for one in labelled.pages.cells() if one.has_words and not one.is_prose):
        label, colon, rest = cell.text.partition(":")
        if vocabulary.fit(label) < Fit.EXACT:
            continue
        beside = [one.whole for one in cell.neighbours[cell.column + 1 :][:1]]
        below = [one.whole for one in _under(cell, 3) if not is_phrase("honorific", one.text)]
        is_near = bool(beside) and beside[0].box[0] - cell.box[2] < (0.15 if colon else 0.05)
        after = [Span(cell, len(cell.text) - len(rest.lstrip()), len(cell.text))]
        options = after if rest.strip() else [*beside[:is_near], *below[:2]]
        if found := next(filter(None, map(_name_in, options)), None):
            return found
    return None


def _has_legal_form(span: Span) -> bool:
    return has_phrase("legal_form", span.text.partition(" ")[2])


def _heads_an_address(span: Span) -> bool:
    below = list(_under(span.cell, 4))
    is_flush = bool(below) and abs(below[0].box[0] - span.box[0]) < 0.02 and ":" not in below[0].text
    return is_flush and any(_POSTAL_CODE.search(cell.text) and cell.has_words for cell in below[1:])


def _free_names(pages: Pages, taken: Sequence[Span]) -> list[Span]:
    """Those of the first page that no label governs and no other field has."""
    others = [letters_of(span.text) for span in taken]
    names = filter(None, (_name_in(cell.whole) for page in list(pages)[:1] for cell in page.cells()))
    return [
        span
        for span in names
        if not any(letters_of(span.text) in other or other in letters_of(span.text) for other in others)
        and not any(
            one.is_amount for cell in span.cell.neighbours[-1:] for one in cell.values if not cell.has_words
        )
        and not any(
            _is_a_label(cell.text) and not is_phrase("title", cell.text)
            for cell in span.cell.page.above(span)
        )
        and not has_phrase("title", span.text)
        and not span.text[0].islower()
    ]


def letterhead(pages: Pages, taken: Sequence[Span]) -> Span | None:
    """The first name at the top that has a legal form, or else a name that opens the page."""
    names = _free_names(pages, taken)
    top = [one for one in names if one.box[1] < one.cell.page.lines[0][0].box[1] + _LETTERHEAD]
    first = next((one for one in top if one.cell.line < 2), None)
    if first and _heads_an_address(first):
        return first
    return next(filter(_has_legal_form, top), first)


def addressee(pages: Pages, taken: Sequence[Span]) -> Span | None:
    """The head of the one address that is not the letterhead's."""
    heads = [one for one in _free_names(pages, taken) if one.cell.line and one.box[1] < 0.45]
    heads = [one for one in heads if _heads_an_address(one)]
    cells = [one.cell for one in [*heads, *taken] if one.cell.text == one.text]
    inner = {below for cell in cells for below in _under(cell, 2)}
    own = {letters_of(one.text): one for one in heads if one.cell not in inner}
    return own.popitem()[1] if len(own) == 1 else None
