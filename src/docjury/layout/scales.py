"""The scale that a note such as `(in millions)` gives a figure."""

from functools import lru_cache

from docjury.layout.headings import notes_on
from docjury.layout.page import Page, Pages, Value
from docjury.layout.units import Surroundings
from docjury.values.grammar import Unparsed
from docjury.values.notes import note_in


@lru_cache(16)
def has_a_note(page: Page) -> bool:
    return bool(notes_on(page))


def power_of(value: Value, pages: Pages) -> int | None:
    """The power of ten that the figure is to be multiplied by. None where a note may or may not hold for it."""
    has_its_own = any(note_in(cell.text) for cell in value.cell.neighbours[: value.cell.column + 1])
    if not value.figure or not (has_its_own or has_a_note(value.cell.page)):
        return 0
    try:
        return Surroundings(value.cell).power(value.figure, pages.format, money=True)
    except Unparsed:
        return None
