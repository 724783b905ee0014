"""A record's values, as its rules see them."""

import copy
import datetime
from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from decimal import Decimal
from typing import Any, TypeVar

from docjury.schemas.model import Key

Value = Decimal | datetime.date | bool | str | None
_Kept = TypeVar("_Kept")


class RecordValues:
    """A value that is None or left out is not printed. Text where a figure belongs is printed, but of no use."""

    def __init__(
        self,
        values: Mapping[Key, Value],
        rows: Mapping[str, int] | None = None,
        parents: Mapping[str, Sequence[int]] | None = None,
    ) -> None:
        """`rows` has each table's number of rows. `parents` has, for each row of a nested table, its parent's."""
        self.rows, self.parents = dict(rows or {}), dict(parents or {})
        self._values = dict(values)
        self._tried: dict[Key, Value] = {}
        self._kept: dict[Hashable, Any] = {}
        self._kept_while_trying: dict[Hashable, Any] = {}

    def __getitem__(self, key: Key) -> Value:
        return self._tried[key] if key in self._tried else self._values.get(key)

    def trying(self, changes: Mapping[Key, Value]) -> "RecordValues":
        """The same with a few values changed. Nothing is copied, and sums of other columns are not redone."""
        other = copy.copy(self)
        other._tried, other._kept_while_trying = {**self._tried, **changes}, {}
        return other

    def kept(self, column: Key, what: Hashable, work_out: Callable[[], _Kept]) -> _Kept:
        """Works something out once for a column."""
        is_tried = any((key.table, key.name) == (column.table, column.name) for key in self._tried)
        kept = self._kept_while_trying if is_tried else self._kept
        if (column, what) not in kept:
            kept[column, what] = work_out()
        found: _Kept = kept[column, what]
        return found

    def row_above(self, lineage: Sequence[str], row: int, table: str | None) -> int:
        """The row of `table` that holds this row of the lineage's last table. The record itself is row 0."""
        for inner in reversed(lineage):
            if inner == table:
                return row
            row = 0 if inner == lineage[0] else self.parents[inner][row]
        return 0

    def printed_rows(self, column: Key, lineage: Sequence[str], under: str | None) -> Mapping[int, list[int]]:
        """The rows that print a column, by the row of `under` that they stand in."""

        def grouped() -> dict[int, list[int]]:
            groups = defaultdict(list)
            for row in range(self.rows.get(lineage[-1], 0)):
                if self[Key(column.name, column.table, row)] is not None:
                    groups[self.row_above(lineage, row, under)].append(row)
            return dict(groups)

        return self.kept(column, ("rows", under), grouped)
