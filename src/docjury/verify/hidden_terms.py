"""The values that only a schema's rules use, such as a rounding. They are no part of the record."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import combinations, product

from docjury.languages import words
from docjury.layout.page import Cell, Span, Value
from docjury.schemas.model import FIGURES, Key, Schema
from docjury.verify.locate import Located
from docjury.verify.meanings import Meaning
from docjury.verify.text_index import letters_of
from docjury.verify.vocabulary import Fit

_MOST_FIGURES = 8
_MOST_PARTS = 3
_BELOW_A_ROW = 3


def _is_said(located: Located, name: str) -> bool:
    phrases = words.table("words").get(name, ())
    found = (spans for phrase in phrases for spans in located.finder.texts.in_one_cell(letters_of(phrase)))
    return any(not spans[0].cell.is_prose for spans in found)


def stated_terms(located: Located) -> dict[Key, Meaning]:
    """The yes-or-no terms that the reader or the page's words give, and the printed figures that the reader does."""
    terms: dict[Key, Meaning] = {}
    for claim in (one for one in located.claims if one.field.hidden):
        meanings, key = located.meanings[claim.key], claim.key
        if meanings and (claim.field.type == "yesno" or key in located.places or claim.citation.is_decided):
            terms[key] = meanings[0]
        elif (
            claim.field.type == "yesno" and not key.table and _is_said(located, claim.field.like or key.name)
        ):
            terms[key] = True
    return terms


def _cells_of_the_row(located: Located, key: Key) -> Sequence[Cell]:
    assert key.table
    anchors = located.tables[key.table].anchors
    if not (own := anchors.get(key.row)):
        return ()
    following = anchors.get(key.row + 1)
    last = min(own.order + _BELOW_A_ROW, following.order - 1 if following else own.order + 1)
    return [
        *located.finder.texts.cells_in((own.order, max(own.order, last))),
        *located.tables[key.table].heading_cells(own),
    ]


def has_labels(schema: Schema, key: Key) -> bool:
    field = schema.field_of(key)
    return bool(field.labels) or (field.like or key.name) in words.table("fields")


def _spans(located: Located, key: Key, among: Sequence[Key]) -> Iterator[Span]:
    """A cell's term is any figure in its row. A field's stands by its label or, if it has none, among the others."""
    if key.table:
        yield from (value for cell in _cells_of_the_row(located, key) for value in cell.values)
    elif has_labels(located.schema, key):
        spans = located.labelled.spans(key, Fit.POSSIBLE)
        yield from sorted(spans, key=lambda span: (-located.labelled.fit(key, span), -span.cell.order))
    elif lines := [located.places[one].order for one in among if one in located.places and not one.table]:
        yield from (
            value for cell in located.finder.texts.cells_in((min(lines), max(lines))) for value in cell.values
        )


def _amounts(located: Located, key: Key, among: Sequence[Key]) -> list[Decimal]:
    field = located.schema.field_of(key)
    free = (
        meant[0]
        for span in _spans(located, key, among)
        if isinstance(span, Value)
        and not located.taken.has(span)
        and (span.is_amount or field.type != "money")
        if (key.table or span.cell.order not in located.row_lines)
        and (meant := located.finder.meanings_at(span))
    )
    figures = [one for one in free if isinstance(one, Decimal) and one][:_MOST_FIGURES]
    counts = range(1, _MOST_PARTS + 1 if field.adds_up else 2)
    return list(
        dict.fromkeys(sum(parts, Decimal()) for count in counts for parts in combinations(figures, count))
    )


def place_of_term(located: Located, key: Key, amount: Meaning) -> Span | None:
    """Where a field's guessed amount is printed, or else the first of its parts."""
    spans = [one for one in _spans(located, key, ()) if isinstance(one, Value) and not located.taken.has(one)]
    return next(
        (one for one in spans if amount in located.finder.meanings_at(one)), spans[0] if spans else None
    )


def guesses(located: Located, hidden: Sequence[Key], among: Sequence[Key]) -> Iterator[dict[Key, Meaning]]:
    """Printed figures that no value has taken, for one of these terms and then for two."""
    options = {
        key: _amounts(located, key, among) for key in hidden if located.schema.field_of(key).type in FIGURES
    }
    for count in (1, 2):
        for keys in combinations(options, count):
            for amounts in product(*(options[key][: _MOST_FIGURES ** (3 - count)] for key in keys)):
                if len(set(amounts)) == count:
                    yield dict(zip(keys, amounts, strict=True))
