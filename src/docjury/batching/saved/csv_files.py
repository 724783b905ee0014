"""Bringing a saved CSV file up to date, with the user's columns in it."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from docjury.batching.saved.reading import Saved, Unreadable, csv_rows
from docjury.batching.saved.rows import LEFT_OVER_COLUMNS, at, change_to, left_over
from docjury.batching.tables.csv_files import cell, write_rows
from docjury.batching.tables.files import Writer
from docjury.batching.tables.sheets import Sheet


def _texts(row: Sequence[object]) -> list[str]:
    return [str(one or "") for one in row]


def updated(saved: Saved, sheet: Sheet, decimal: str) -> tuple[Writer, list[list[object]]]:
    """With the cells that are left over. The user's stay as they were typed, and docjury's are written anew."""
    grid, fit = saved.grids[""], saved.fits[""]
    change = change_to(sheet, grid, fit)
    width = max(len(change.kept), 1 + max(change.columns.values()))

    def row(old: int | None, cells: Sequence[object]) -> list[str]:
        own = [] if old is None else _texts([at(grid[old], column) for column in change.kept])
        own += [""] * (width - len(own))
        for name, value in zip(sheet.columns, cells, strict=False):
            own[change.columns[name]] = cell(value, decimal)
        return own

    header = [change.renamed.get(*one) for one in enumerate(row(fit.header, sheet.columns))]
    below = (row(old, line.cells if line else ()) for old, line in change.rows)
    rows = [*map(_texts, grid[: fit.header]), header, *below]
    return partial(write_rows, rows, decimal), list(left_over(sheet.name, grid, fit, change))


def with_left_over(path: Path, content: bytes, more: Sequence[Sequence[object]], decimal: str) -> Writer:
    """That file is the user's, and only grows."""
    try:
        held = csv_rows(content, Sheet("", LEFT_OVER_COLUMNS)) if content else [LEFT_OVER_COLUMNS]
    except ValueError as error:
        raise Unreadable(f"Cannot add to {path}: {error} Move it away.") from None
    return partial(
        write_rows, [*map(_texts, held), *([cell(one, decimal) for one in row] for row in more)], decimal
    )
