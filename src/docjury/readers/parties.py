"""The names of parties: by a label, in the letterhead, or at the head of an address."""

import re
from collections.abc import Iterator, Sequence

from docjury.layout.page import Cell, Span
from docjury.readers.phrases import has_phrase, is_a_label, is_phrase
from docjury.readers.spans import NAME_END, Cells, part_of
from docjury.schemas.model import Key, visible
from docjury.verify.labelled import Labelled
from docjury.verify.text_index import Spans, letters_of
from docjury.verify.vocabulary import Fit, terms_of

_POSTAL_CODE = re.compile(r"\b\d{4,6}\b|\b[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z][A-Z\d]\b")
_PARTS_OF_A_PARTY = frozenset({"name", "address", "company"})
_LONGEST_NAME = 8
"""In words."""
_LONGEST_BARE_NAME = 5
"""Where nothing but its place shows that it is a name."""
_LETTERHEAD, _WINDOW = 0.12, 0.45
"""How far down the page a letterhead reaches from the first line, and an addressee from the top."""


def _is_a_label(text: str) -> bool:
    is_a_detail = bool(terms := terms_of(text)) and terms <= {"number", *_PARTS_OF_A_PARTY}
    return is_a_detail or is_a_label("fields", text)


def _name_in(span: Span) -> Span | None:
    """The name with which a text begins. An address may follow it."""
    text = NAME_END.split(span.text)[0].rstrip(" ,")
    digits, letters = sum(map(str.isdigit, text)), sum(map(str.isalpha, text))
    is_plain = letters > max(2, 3 * digits) and not re.search(r"[:@]|www\.", text)
    is_plain = is_plain and (span.before.rstrip().endswith(":") or not re.search(r"^\d|\d{3}", text))
    following = span.cell.neighbours[span.cell.column + 1 :][:1]
    is_a_label = _is_a_label(text) or any(cell.text.startswith(":") for cell in following)
    fits = is_plain and len(text.split()) <= _LONGEST_NAME and not (is_a_label or is_phrase("title", text))
    return part_of(span, 0, len(text)) if fits else None


def _under(cell: Cell, count: int, reach: float = 2.5) -> Iterator[Cell]:
    for _ in range(count):
        if not (below := cell.page.below(cell.whole, reach)):
            return
        yield (cell := below[0])


def _has_legal_form(text: str) -> bool:
    return has_phrase("legal_form", text.partition(" ")[2])


def _whole(name: Span) -> Spans:
    """A name with its second line, where the first is only a form of address or the second has its legal form."""
    for second in filter(None, (_name_in(cell.whole) for cell in _under(name.cell, 1))):
        is_completed = _has_legal_form(f"{name.text} {second.text}") and not _has_legal_form(name.text)
        if is_phrase("honorific", name.text) or (is_completed and name.text not in second.text):
            return name, second
    return (name,)


def _after_its_label(cell: Cell) -> Span | None:
    """What follows a label in its cell, or closely in the next one."""
    _, colon, rest = cell.text.partition(":")
    if rest.strip():
        return Span(cell, len(cell.text) - len(rest.lstrip()), len(cell.text))
    beside = cell.neighbours[cell.column + 1 :][:1]
    return next((one.whole for one in beside if one.box[0] - cell.box[2] < (0.15 if colon else 0.05)), None)


def _heads_details(label: Cell) -> bool:
    """Whether it is one of a line of labels over a number and dates. A `Seller` there is a person."""
    below = (other for cell in _under(label, 1) for other in cell.neighbours if not other.has_words)
    return len(label.neighbours) > 3 and any(not value.figure for cell in below for value in cell.values)


def _in_its_block(label: Cell) -> Iterator[Span | None]:
    """Numbers may come before the name, and the name may have a label of its own."""
    yield _after_its_label(label)
    if label.text.partition(":")[2].strip():
        return
    for cell in _under(label, 5):
        if (terms := terms_of(cell.text.partition(":")[0])) and terms <= _PARTS_OF_A_PARTY:
            yield _after_its_label(cell)
        elif not re.search(r":|\d{7}", cell.text) and not _is_a_label(cell.text):
            # One word under a label without a colon may be a form's next label.
            is_a_name = len(cell.words) > 1 or ":" in label.text or _heads_an_address(cell.whole)
            yield cell.whole if is_a_name else None
            return


def _labels(labelled: Labelled, name: str) -> list[Cell]:
    """Each cell that begins with the party's label."""
    fit, short = (
        labelled.vocabulary[Key(name)].fit,
        (one for one in labelled.pages.cells() if not one.is_prose),
    )
    texts = {cell: cell.text.partition(":")[0] for cell in short if cell.has_words}
    return [
        cell
        for cell, text in texts.items()
        if fit(text) == Fit.EXACT and not is_phrase("title", text) and not _heads_details(cell)
    ]


def _heads_an_address(span: Span) -> bool:
    below = list(_under(span.cell, 4))
    is_flush = bool(below) and abs(below[0].box[0] - span.box[0]) < 0.02 and ":" not in below[0].text
    return is_flush and any(_POSTAL_CODE.search(cell.text) and cell.has_words for cell in below[1:])


def _is_free(name: Span, taken: Sequence[Span]) -> bool:
    """Whether it is no other party's, and no row, title or labelled value."""
    own, last = letters_of(name.text), name.cell.neighbours[-1]
    labels = (
        cell.text for cell in (*name.cell.page.above(name), *name.cell.neighbours[: name.cell.column][-1:])
    )
    return not (
        any(own in letters_of(one.text) or letters_of(one.text) in own for one in taken)
        or (not last.has_words and any(one.is_amount for one in last.values))
        or any(_is_a_label(text) and not is_phrase("title", text) for text in labels)
        or has_phrase("title", name.text)
        or "invoice" in terms_of(name.text)
        or name.text[0].islower()
    )


def _letterhead(names: Sequence[Span], taken: Sequence[Span]) -> Span | None:
    """The name that opens the page or, if no address follows that, the first at the top with a legal form."""
    first = next(
        (one for one in names if one.cell.line < 2 and len(one.text.split()) <= _LONGEST_BARE_NAME), None
    )
    firms = [one for one in names if _has_legal_form(" ".join(part.text for part in _whole(one)))]
    if first and (
        not firms or _heads_an_address(first) or letters_of(first.text) in letters_of(firms[-1].text)
    ):
        return first
    return next((one for one in firms if one.box[1] < one.cell.page.lines[0][0].box[1] + _LETTERHEAD), None)


def _addressee(names: Sequence[Span], taken: Sequence[Span]) -> Span | None:
    """The head of the one address that is not the letterhead's."""
    heads = [one for one in names if one.cell.line and one.box[1] < _WINDOW and _heads_an_address(one)]
    inner = {cell for one in (*heads, *taken) if one.cell.text == one.text for cell in _under(one.cell, 2, 1)}
    own = {letters_of(one.text): one for one in heads if one.cell not in inner}
    return own.popitem()[1] if len(own) == 1 else None


def read_parties(labelled: Labelled) -> Cells:
    """A party whose label is on the first page is not looked for anywhere else."""
    fields = {name: one for name, one in visible(labelled.schema.fields).items() if one.type == "name"}
    labels = {name: _labels(labelled, name) for name in fields}
    found: Cells = {}
    for name, cells in labels.items():
        spans = (_name_in(span) for cell in cells for span in _in_its_block(cell) if span)
        if span := next(filter(None, spans), None):
            found[name] = _whole(span)
    first_page = [cell for page in list(labelled.pages)[:1] for cell in page.cells()]
    names = list(filter(None, (_name_in(cell.whole) for cell in first_page)))
    unlabelled = [name for name in fields if name not in found and set(first_page).isdisjoint(labels[name])]
    for place, find in (("letterhead", _letterhead), ("addressee", _addressee)):
        for name in (name for name in unlabelled if fields[name].place == place):
            taken = [span for spans in found.values() for span in spans]
            if span := find([one for one in names if _is_free(one, taken)], taken):
                found[name] = _whole(span)
    return found
