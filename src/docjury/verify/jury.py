"""What each further reading says of the first one's values."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Literal

from docjury.records.claims import Row
from docjury.schemas.model import FIGURES, Key
from docjury.verify.locate import Located
from docjury.verify.meanings import Meaning, comparable, unsigned
from docjury.verify.sums import Sums

Vote = Literal["agrees", "differs", "silent"]
_COMMON = 20
"""A value that so many rows have says little of which row is which."""


def _values(located: Located, row: Row) -> set[tuple[str, object]]:
    return {
        (name, comparable(one))
        for name, claim in row.cells.items()
        for one in located.meanings[claim.key][:1]
    }


def _line(located: Located, table: str, row: int) -> int | None:
    anchor = located.tables[table].anchors.get(row)
    return anchor.order if anchor else None


class Witness:
    """A further reading, with its rows paired to those of the first."""

    def __init__(self, first: Located, own: Located) -> None:
        self.first, self.own, self.reading = first, own, own.claims.reading
        self.rows: dict[str, dict[int, int]] = {}
        """For each table, its row for each of the first reading's."""
        for name, table in first.schema.tables.items():
            self.rows[name] = {}
            ours, theirs = (self._by_parent(one.claims.tables[name]) for one in (first, own))
            for parent, rows in ours.items():
                own_parent = (
                    self.rows[table.parent].get(parent, -1) if table.parent and parent is not None else None
                )
                self._pair(name, rows, theirs.get(own_parent, []))

    @cached_property
    def sums(self) -> Sums:
        return Sums(self.own)

    @staticmethod
    def _by_parent(rows: Sequence[Row]) -> dict[int | None, list[int]]:
        grouped = defaultdict(list)
        for at, row in enumerate(rows):
            grouped[row.parent].append(at)
        return grouped

    def _pair(self, table: str, ours: Sequence[int], theirs: Sequence[int]) -> None:
        """Rows that share most values go together. Among equal rows, their line and then their order decides."""

        def marks(located: Located, at: int) -> set[tuple[str, object]]:
            line = _line(located, table, at)
            return _values(located, located.claims.tables[table][at]) | ({("", line)} if line else set())

        own = {at: marks(self.own, at) for at in theirs}
        holders = defaultdict(list)
        for at, held in own.items():
            for mark in held:
                holders[mark].append(at)
        pairs = []
        for position, at in enumerate(ours):
            held = marks(self.first, at)
            rare = (other for mark in held if len(holders[mark]) <= _COMMON for other in holders[mark])
            for other in {*rare, *theirs[position : position + 1]}:
                shared = held & own[other]
                if 2 * len(shared) >= min(len(held), len(own[other])) > 0:
                    pairs.append((-len(shared), abs(other - theirs[0] - position), at, other))
        used: set[int] = set()
        for _, _, at, other in sorted(pairs):
            if at not in self.rows[table] and other not in used:
                self.rows[table][at] = other
                used.add(other)
        left = [[at for at in ours if at not in self.rows[table]], [at for at in theirs if at not in used]]
        if len(left[0]) == len(left[1]):
            self.rows[table] |= dict(zip(*left, strict=True))

    def own_key(self, key: Key) -> Key | None:
        """None for a row that this reading lacks."""
        if key.table is None:
            return key
        row = self.rows[key.table].get(key.row)
        return None if row is None else key._replace(row=row)

    def _has_read(self, key: Key) -> bool:
        place = self.first.tables[key.table].anchors.get(key.row) if key.table else self.first.places.get(key)
        return not self.reading.pages or (place is not None and place.cell.page.number in self.reading.pages)

    def _states_the_list(self, key: Key) -> bool:
        assert key.table
        above, parent = (
            self.first.schema.tables[key.table].parent,
            self.first.claims.tables[key.table][key.row].parent,
        )
        own_parent = self.rows[above].get(parent, -1) if above and parent is not None else None
        return (key.table, own_parent) in self.own.claims.stated_lists

    def vote(self, key: Key, meaning: Meaning | None = None) -> Vote:
        """`meaning` is the one that the first reading's value was settled to, if it had several."""
        ours, own_key = self.first.claims[key], self.own_key(key)
        if own_key is None:
            return (
                "differs"
                if not ours.is_empty and self._states_the_list(key) and self._has_read(key)
                else "silent"
            )
        theirs = self.own.claims[own_key]
        if theirs.is_empty:
            return "differs" if theirs.is_stated and not ours.is_empty and self._has_read(key) else "silent"
        meanings = (meaning,) if meaning is not None else self.first.meanings[key][:1] or (str(ours.given),)
        own = self.own.meanings[own_key]
        if ours.citation.value is not None:  # Its sign is a person's.
            meanings, own = (unsigned(meanings[0]),), tuple(map(unsigned, own))
        is_same = not ours.is_empty and comparable(meanings[0]) in map(comparable, own)
        if is_same and self._has_misread_its_row(key):
            return "silent"
        return "agrees" if is_same else "differs"

    def _has_misread_its_row(self, key: Key) -> bool:
        """A weak reader that differs on a row's main figure agrees on another of its cells only by chance."""
        main = key.table and key._replace(name=self.first.schema.tables[key.table].key)
        is_a_figure = self.first.claims[key].field.type in FIGURES
        return bool(
            main
            and main != key
            and is_a_figure
            and not self.reading.is_heeded
            and self.vote(main) == "differs"
        )

    def extra_rows(self, table: str) -> Iterator[int]:
        """Its rows that the first reading lacks."""
        paired = Counter(self.rows[table].values())
        return (at for at in range(len(self.own.claims.tables[table])) if not paired[at])

    def is_backed(self, table: str, row: int) -> bool:
        """Whether a sum closes through one of its rows, whose line holds no value of the first reading."""
        anchor = self.own.tables[table].anchors.get(row)
        is_free = anchor is not None and not any(map(self.first.taken.spans_in, anchor.cell.neighbours))
        return is_free and Key(self.own.schema.tables[table].key, table, row) in self.sums.closed
