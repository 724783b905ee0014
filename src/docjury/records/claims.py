"""A reading's nested data as one claim for each field and each cell of its schema."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pydantic import JsonValue

from docjury.records.pointers import pointer
from docjury.records.reading import Citation, Reading
from docjury.schemas.model import Field, Key, Schema, path_of

_UNCITED = Citation()


@dataclass(frozen=True, eq=False)
class Claim:
    key: Key
    path: str
    field: Field
    given: JsonValue
    is_stated: bool
    """False where the reading leaves the key out, which claims nothing."""
    is_as_printed: bool
    """Whether it is text that one of our own readers copied from the page, and so has yet to get its type."""
    citation: Citation = _UNCITED

    @property
    def is_empty(self) -> bool:
        return self.given in (None, [], {}) or (isinstance(self.given, str) and not self.given.strip())


@dataclass(frozen=True, eq=False)
class Row:
    path: str
    parent: int | None
    """Its row in the parent table."""
    cells: dict[str, Claim]


def _follow(data: JsonValue, steps: Sequence[str]) -> tuple[JsonValue, bool]:
    """The value that these keys lead to, and whether the data says anything of it."""
    for step in steps:
        if not isinstance(data, dict) or step not in data:
            return None, data is None
        data = data[step]
    return data, True


class Claims:
    def __init__(self, schema: Schema, reading: Reading) -> None:
        self.reading = reading
        self.fields = {
            name: self._claim(Key(name), field, reading.data, "") for name, field in schema.fields.items()
        }
        self.tables: dict[str, list[Row]] = {}
        self.stated_lists: set[tuple[str, int | None]] = set()
        """Each list that the reading gives, be it empty, by its table and its parent's row."""
        held: dict[str | None, list[tuple[int | None, JsonValue, str]]] = {None: [(None, reading.data, "")]}
        for name, table in schema.tables.items():
            rows = self.tables[name] = []
            held[name] = []
            for parent, holder, start in held[table.parent]:
                items, is_stated = _follow(holder, path_of(name, table))
                if is_stated:
                    self.stated_lists.add((name, parent))
                for at, item in enumerate(items if isinstance(items, list) else ()):
                    path = pointer([*path_of(name, table), at], start)
                    cells = {
                        column: self._claim(Key(column, name, len(rows)), field, item, path)
                        for column, field in table.columns.items()
                    }
                    held[name].append((len(rows), item, path))
                    rows.append(Row(path, parent, cells))

    def _claim(self, key: Key, field: Field, holder: JsonValue, start: str) -> Claim:
        path = pointer(path_of(key.name, field), start)
        given, is_stated = _follow(holder, path_of(key.name, field))
        is_as_printed = isinstance(given, str) and self.reading.source != "system"
        return Claim(
            key, path, field, given, is_stated, is_as_printed, self.reading.citations.get(path, _UNCITED)
        )

    def __iter__(self) -> Iterator[Claim]:
        yield from self.fields.values()
        yield from (cell for rows in self.tables.values() for row in rows for cell in row.cells.values())

    def __getitem__(self, key: Key) -> Claim:
        return self.fields[key.name] if key.table is None else self.tables[key.table][key.row].cells[key.name]

    def outside_the_schema(self) -> list[str]:
        """The paths of values under keys that the schema lacks, or in another shape than it has."""
        claimed = {claim.path for claim in self}

        def strays(value: JsonValue, path: str) -> Iterator[str]:
            if path in claimed or value is None:
                return
            if isinstance(value, dict | list):
                for step, inner in value.items() if isinstance(value, dict) else enumerate(value):
                    yield from strays(inner, pointer([step], path))
            else:
                yield path

        return list(strays(self.reading.data, ""))
