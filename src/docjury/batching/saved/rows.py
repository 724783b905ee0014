"""Finding docjury's rows and columns in a saved sheet, and the rows that follow them in the next table."""

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count

from docjury.batching.saved.cells import IsSame
from docjury.batching.tables.csv_files import cell
from docjury.batching.tables.sheets import Line, Sheet

Grid = Sequence[Sequence[object]]
_TITLE_ROWS = 20
_MOST_DESCRIBED = 200


def at(row: Sequence[object], column: int) -> object:
    return row[column] if column < len(row) else None


def is_filled(value: object) -> bool:
    return value is not None and bool(str(value).strip())


@dataclass(frozen=True)
class Difference:
    """In a row of the saved sheet, counted from 1. Without `held` and `written`, it is about a whole row or column."""

    where: str
    held: str | None = None
    written: str | None = None

    def told(self, source: str) -> str:
        """`source` is what has the written value, with its verb."""
        return self.where if self.held is None else f"{self.where} {self.held}, where {source} {self.written}"


@dataclass
class Fit:
    """How a saved sheet holds a written one. Rows and columns count from 0."""

    header: int
    columns: dict[str, int]
    lines: dict[int, Line] = field(default_factory=dict)
    """By the rows that hold them, in the written order."""
    differences: list[Difference] = field(default_factory=list)


def header_of(grid: Grid, sheet: Sheet) -> tuple[int, dict[str, int]]:
    """A title may stand above it."""

    def columns(row: Sequence[object]) -> dict[str, int]:
        first = {str(heading).strip(): column for column, heading in reversed(list(enumerate(row)))}
        spelt = ((name, one) for name in sheet.columns for one in (cell(name), cell(name, ","), name))
        return {name: first[one.strip()] for name, one in spelt if one.strip() in first}

    return max(enumerate(map(columns, grid[:_TITLE_ROWS])), key=lambda one: len(one[1]), default=(0, {}))


def _describe(
    fit: Fit, sheet: Sheet, held: dict[int, list[object]], missing: list[Line], is_same: IsSame
) -> None:
    def wrong(line: Line, row: Sequence[object]) -> list[int]:
        return [column for column, one in enumerate(line.cells) if not is_same(one, row[column])]

    for number, row in list(held.items())[:_MOST_DESCRIBED]:
        where = f"row {number + 1} ({str(row[0] or 'with no file')[:80]})"
        alike = [one for one in missing if is_same(one.cells[0], row[0])] or missing[:_MOST_DESCRIBED]
        line = min(alike, key=lambda one: len(wrong(one, row)), default=None)
        if line is None or 2 * len(wrong(line, row)) > len(row):
            fit.differences.append(Difference(f"{where} was added"))
            continue
        missing.remove(line)
        for column in wrong(line, row):
            ours, theirs = (repr(one[:80]) for one in (cell(line.cells[column]), str(row[column] or "")))
            fit.differences.append(
                Difference(f"{where} has", f"{theirs} under {sheet.columns[column]}", ours)
            )
    fit.differences += [Difference(f"a row of {cell(one.cells[0])} is missing") for one in missing]


def _fit(grid: Grid, sheet: Sheet, is_same: IsSame) -> Fit:
    fit = Fit(*header_of(grid, sheet))
    if lacking := [name for name in sheet.columns if name not in fit.columns]:
        told = (
            [f"the column {name} is missing" for name in lacking]
            if fit.columns
            else ["its header is missing"]
        )
        fit.differences = list(map(Difference, told))
        return fit
    held = {
        number: own
        for number, row in enumerate(grid)
        if number > fit.header
        and any(map(is_filled, own := [at(row, fit.columns[one]) for one in sheet.columns]))
    }
    by_file: defaultdict[str, list[int]] = defaultdict(list)
    for number, row in held.items():
        by_file[str(row[0])].append(number)
    missing = []
    for line in sheet:
        first = line.cells[0]
        near = (
            by_file.get(cell(first)) or by_file.get(cell(first, ",")) or by_file.get(str(first.value)) or []
        )
        if (found := next((one for one in near if all(map(is_same, line.cells, held[one]))), None)) is None:
            missing.append(line)
        else:
            near.remove(found)
            del held[found]
            fit.lines[found] = line
    _describe(fit, sheet, held, missing, is_same)
    return fit


def fitted(grid: Grid, sheet: Sheet, ways: Sequence[IsSame]) -> Fit:
    """By the way of comparing cells that leaves the fewest differences. Sorting a sheet is none."""
    fits = []
    for is_same in ways:
        fits.append(fit := _fit(grid, sheet, is_same))
        if not fit.differences:
            break
    return min(fits, key=lambda one: len(one.differences))


def _successors(fit: Fit, lines: Sequence[Line]) -> dict[int, int]:
    """For each new line that the saved sheet has already, its row there."""
    rows: dict[int, int] = {}
    for rank in range(max((len(line.keys) for line in lines), default=0)):
        taken, free = set(rows.values()), defaultdict[str, deque[int]](deque)
        for row, line in fit.lines.items():
            if row not in taken and (key := at(line.keys, rank)):
                free[str(key)].append(row)
        for number, line in enumerate(lines):
            if number not in rows and (waiting := free.get(line.keys[rank])):
                rows[number] = waiting.popleft()
    return rows


@dataclass(frozen=True)
class Change:
    """From a saved sheet to its next state."""

    rows: list[tuple[int | None, Line | None]]
    """Below the header: the saved row that each continues, and docjury's line. A row of the user's has no line."""
    gone: list[int]
    """Saved rows whose line has no successor."""
    kept: list[int]
    """The saved columns that stay. New ones follow them."""
    columns: dict[str, int]
    """Where each of docjury's columns is then."""
    renamed: dict[int, str]
    """Columns of the user's whose heading docjury needs now, by their place then."""


def change_to(sheet: Sheet, grid: Grid, fit: Fit) -> Change:
    """A sheet that the user has sorted keeps its order, and new rows go last."""
    lines = list(sheet)
    successors = _successors(fit, lines)
    rows: list[tuple[int | None, Line | None]] = [(successors.get(n), line) for n, line in enumerate(lines)]
    if list(fit.lines) != sorted(fit.lines):
        rows.sort(key=lambda one: len(grid) if one[0] is None else one[0])
    last = max(fit.lines, default=fit.header)
    below = range(fit.header + 1, len(grid))
    theirs = [row for row in below if row not in fit.lines and any(map(is_filled, grid[row]))]
    # Those under the table keep their distance from it, and those within it go after them.
    under = range(last + 1, max(theirs, default=0) + 1)
    rows += [(row, None) for row in (*under, *(one for one in theirs if one < last))]
    dropped = {column for name, column in fit.columns.items() if name not in sheet.columns}
    kept = [column for column in range(max(map(len, grid), default=0)) if column not in dropped]
    free, new = count(len(kept)), set(sheet.columns) - fit.columns.keys()
    headings = (at(grid[fit.header], column) for column in kept)
    return Change(
        rows,
        sorted(fit.lines.keys() - successors.values()),
        kept,
        {name: next(free) if name in new else kept.index(fit.columns[name]) for name in sheet.columns},
        {column: f"{one} (yours)" for column, one in enumerate(headings) if one in new},
    )


LEFT_OVER_COLUMNS = ("sheet", "row", "column", "value")


def name_of_row(line: Line) -> str:
    return ", ".join(filter(None, (cell(one) for one in line.cells[:8])))


def left_over(name: str, grid: Grid, fit: Fit, change: Change) -> Iterator[list[object]]:
    """The user's cells in the rows that go."""
    for row in change.gone:
        for column, value in enumerate(grid[row]):
            if column not in fit.columns.values() and is_filled(value):
                yield [name, name_of_row(fit.lines[row]), at(grid[fit.header], column), value]
