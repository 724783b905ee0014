"""The scale that a note such as `(in millions)` gives a figure."""

from functools import lru_cache

from docjury.layout.headings import notes_on
from docjury.layout.page import Page, Pages, Value
from docjury.layout.units import Surroundings
from docjury.layout.wide_notes import wide_note
from docjury.values.grammar import Unparsed
from docjury.values.notes import Note, note_in


@lru_cache(16)
def has_a_note(page: Page) -> bool:
    return bool(notes_on(page))


def wide_note_for(value: Value, pages: Pages) -> Note | None:
    """The document's note, if the figure may be one of its amounts: it has a currency, or is a table's and no count."""
    figure, cell = value.figure, value.cell
    if not figure or figure.scale or figure.percent or figure.is_year:
        return None
    if not figure.currency and (cell.has_words or not cell.column):
        return None
    own = (one for one in notes_on(cell.page) if one.everywhere) if has_a_note(cell.page) else iter(())
    note = next(own, None) or wide_note(pages, cell.page.number)
    return note if note and (figure.currency or not Surroundings(cell).names_a_count) else None


def surroundings(value: Value, pages: Pages) -> Surroundings:
    return Surroundings(value.cell, wide=wide_note_for(value, pages))


def power_of(value: Value, pages: Pages) -> int | None:
    """The power of ten that the figure is to be multiplied by. None where a note may or may not hold for it."""
    has_its_own = any(note_in(cell.text) for cell in value.cell.neighbours[: value.cell.column + 1])
    if not value.figure or not (has_its_own or has_a_note(value.cell.page) or wide_note_for(value, pages)):
        return 0
    try:
        return surroundings(value, pages).power(value.figure, pages.format, money=True)
    except Unparsed:
        return None
