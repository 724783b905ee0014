"""Reading a saved table, and holding it against the one that was written."""

import csv
import io
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from docjury.batching.saved.cells import IN_CSV, in_a_workbook
from docjury.batching.saved.rows import Difference, Fit, Grid, fitted, header_of
from docjury.batching.tables.files import Tabs, is_csv
from docjury.batching.tables.sheets import Sheet
from docjury.errors import InputError
from docjury.plumbing.decoding import decoded

_MOST_LETTERS = 2**31 - 1


class Unreadable(InputError):
    """A file is not the kind of table that its name says."""


def csv_rows(content: bytes, sheet: Sheet) -> Grid:
    """Its separator is the one that shows the sheet's headings."""
    csv.field_size_limit(max(csv.field_size_limit(), _MOST_LETTERS))
    text = decoded(content)
    readings = (list(csv.reader(io.StringIO(text), delimiter=one, skipinitialspace=True)) for one in ",;\t")
    return max(readings, key=lambda grid: len(header_of(grid, sheet)[1]))


def _grids(path: Path, content: bytes, written: Tabs) -> dict[str, Grid]:
    """A formula is taken as its text."""
    if is_csv(path):
        return {"": csv_rows(content, written[""])}
    import openpyxl

    with closing(openpyxl.load_workbook(io.BytesIO(content), read_only=True)) as book:
        tabs = (tab for tab in book.worksheets if tab.title in written)
        return {tab.title: list(tab.iter_rows(min_row=1, min_col=1, values_only=True)) for tab in tabs}


@dataclass(frozen=True)
class Saved:
    path: Path
    content: bytes
    written: Tabs
    grids: Mapping[str, Grid]
    fits: Mapping[str, Fit]

    @classmethod
    def read(cls, path: Path, content: bytes, written: Tabs) -> "Saved":
        try:
            grids = _grids(path, content, written)
        except (
            OSError,
            ValueError,
            LookupError,
            TypeError,
            SyntaxError,
            csv.Error,
            zipfile.BadZipFile,
        ) as error:
            raise Unreadable(f"Cannot read {path} as the table that docjury wrote: {error}") from None
        ways = IN_CSV if is_csv(path) else [in_a_workbook]
        return cls(
            path, content, written, grids, {one: fitted(grids[one], written[one], ways) for one in grids}
        )

    def differences(self, source: str) -> Iterator[str]:
        """Columns and sheets that were added are none. `source` is as in "the audit trail has"."""
        for title in self.written:
            start = f"{self.path.name}, sheet {title}" if title else self.path.name
            own = self.fits[title].differences if title in self.fits else [Difference("the sheet is missing")]
            yield from (f"{start}: {one.told(source)}." for one in own)
