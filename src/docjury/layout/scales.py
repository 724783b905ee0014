"""The scale that a note such as `(in millions)` gives a figure."""

from functools import lru_cache

from docjury.layout.grid import Grid
from docjury.layout.headings import notes_on
from docjury.layout.page import Page, Pages, Value
from docjury.layout.units import Surroundings
from docjury.values.grammar import Unparsed


@lru_cache(16)
def _noted_grid(page: Page) -> Grid | None:
    grid = Grid(page.source)
    return grid if notes_on(grid) else None


def has_a_note(page: Page) -> bool:
    return _noted_grid(page) is not None


def power_of(value: Value, pages: Pages) -> int | None:
    """The power of ten that the figure is to be multiplied by. None where a note may or may not hold for it."""
    cell = value.cell
    if not value.figure or not (grid := _noted_grid(cell.page)):
        return 0
    try:
        return Surroundings(grid, grid.rows[cell.line][cell.column]).power(
            value.figure, pages.format, money=True
        )
    except Unparsed:
        return None
