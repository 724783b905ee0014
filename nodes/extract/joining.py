"""One reader's shares of a document as one reading."""

import copy
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from pydantic import JsonValue

from docjury.nodes.extract.shares import Share, names_of, pages_read
from docjury.records.pointers import pointer, put, value_at
from docjury.records.reading import Citation, Reading
from docjury.schemas.model import Key, path_of
from docjury.verify.judge import Judge
from docjury.verify.vocabulary import Fit


@dataclass(frozen=True)
class _Piece:
    """A value of one share's reading."""

    reading: Reading
    path: str

    @property
    def value(self) -> JsonValue:
        return value_at(self.reading.data, self.path)


def _piece(reading: Reading, path: str) -> list[_Piece]:
    """Nothing where the reading leaves the key out."""
    with suppress(LookupError):
        value_at(reading.data, path)
        return [_Piece(reading, path)]
    return []


def only(reading: Reading, path: str) -> Reading:
    """The reading with one of its values alone, which is quicker to locate."""
    alone: dict[str, JsonValue] = {}
    put(alone, path, value_at(reading.data, path))
    return reading.model_copy(update={"data": alone})


class _Joiner:
    def __init__(self, judge: Judge) -> None:
        self._judge, self._schema = judge, judge.schema
        self.data: dict[str, JsonValue] = {}
        self.citations: dict[str, Citation] = {}

    def _take(self, piece: _Piece, path: str) -> JsonValue:
        for own, citation in piece.reading.citations.items():
            if f"{own}/".startswith(f"{piece.path}/"):
                self.citations[path + own.removeprefix(piece.path)] = citation
        return copy.deepcopy(piece.value)

    def _fit(self, name: str, piece: _Piece) -> Fit:
        located = self._judge.locate(only(piece.reading, piece.path))
        place = located.places.get(Key(name))
        return located.labelled.fit(Key(name), place.spans[0]) if place else Fit.NONE

    def add_field(self, name: str, readings: Sequence[Reading]) -> None:
        """Of values that differ, the best labelled is taken: else the last amount, or the first of any other type."""
        field = self._schema.fields[name]
        path = pointer(path_of(name, field))
        stated = [piece for reading in readings for piece in _piece(reading, path)]
        in_order = (
            stated[::-1] if field.place == "last" or (field.type == "money" and not field.place) else stated
        )
        given: dict[str, _Piece] = {}
        for piece in in_order:
            if piece.value is not None:
                given.setdefault(repr(piece.value), piece)
        pieces = list(given.values()) or stated[:1]
        if len(pieces) > 1:
            pieces = [max(pieces, key=lambda one: self._fit(name, one))]
        for piece in pieces:
            put(self.data, path, self._take(piece, path))

    def _within(self, table: str) -> Iterator[tuple[str, str]]:
        """The tables that stand in each row of one, with their paths from the row."""
        for name, inner in self._schema.tables.items():
            if inner.parent == table:
                yield name, pointer(path_of(name, inner))

    def _goes_on(self, table: str, last: JsonValue, row: JsonValue) -> bool:
        """Whether a page's first row is the one that the page before ended in, as an account with more entries is."""
        if not (isinstance(last, dict) and isinstance(row, dict) and any(self._within(table))):
            return False
        cells = (pointer(path_of(*column)) for column in self._schema.tables[table].columns.items())
        pairs = [(_or_none(last, path), _or_none(row, path)) for path in cells]
        return all(one == other or None in (one, other) for one, other in pairs)

    def _merge(self, table: str, last: JsonValue, row: _Piece, path: str) -> None:
        for column in self._schema.tables[table].columns.items():
            own = pointer(path_of(*column))
            for piece in _piece(row.reading, row.path + own) if _or_none(last, own) is None else ():
                put(last, own, self._take(piece, path + own))
        for name, own in self._within(table):
            rows = known if isinstance(known := _or_none(last, own), list) else []
            for piece in _piece(row.reading, row.path + own):
                self._extend(name, rows, piece, path + own)
            if own:
                put(last, own, rows)

    def _extend(self, table: str, rows: list[JsonValue], more: _Piece, path: str) -> None:
        """A list of plain values, such as of names, gains only those that earlier pages did not give."""
        earlier = list(rows)
        for at, row in enumerate(more.value if isinstance(more.value, list) else ()):
            piece = _Piece(more.reading, pointer([at], more.path))
            if not at and rows and self._goes_on(table, rows[-1], row):
                self._merge(table, rows[-1], piece, pointer([len(rows) - 1], path))
            elif isinstance(row, dict | list) or row not in earlier or not _is_words(row):
                rows.append(self._take(piece, pointer([len(rows)], path)))

    def add_table(self, name: str, readings: Sequence[Reading]) -> None:
        """What is no list is kept beside the rows, so that the judge says that it was not checked."""
        path = pointer(path_of(name, self._schema.tables[name]))
        pieces = [piece for reading in readings for piece in _piece(reading, path)]
        rows: list[JsonValue] = []
        for piece in pieces:
            self._extend(name, rows, piece, path)
            if not isinstance(piece.value, list | None):
                self.data[f"{name} (no list)"] = piece.value
        if pieces:
            put(self.data, path, rows)


def _or_none(data: JsonValue, path: str) -> JsonValue:
    with suppress(LookupError):
        return value_at(data, path)
    return None


def _is_words(value: JsonValue) -> bool:
    return isinstance(value, str) and any(map(str.isalpha, value))


def joined(judge: Judge, shares: Sequence[Share], all_pages: Sequence[int]) -> Reading | None:
    """None if no share was read."""
    read = [
        (share["names"], Reading.model_validate(share["reading"]))
        for share in sorted(shares, key=lambda one: one["pages"])
        if share["reading"] is not None
    ]
    if not read:
        return None
    pages, first = pages_read(shares), read[0][1]
    about = {"pages": None if pages == list(all_pages) else tuple(pages)}
    if len(read) == 1 and read[0][0] == names_of(judge.schema):
        return first.model_copy(update=about)
    joiner = _Joiner(judge)
    for name in names_of(judge.schema):
        add = joiner.add_field if name in judge.schema.fields else joiner.add_table
        add(name, [reading for names, reading in read if name in names])
    return first.model_copy(update=about | {"data": joiner.data, "citations": joiner.citations})
