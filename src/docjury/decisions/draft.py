"""A record taken apart into cells and rows that keep their identity, and put together again as a reading."""

import copy
import dataclasses
import datetime
import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal

from pydantic import JsonValue

from docjury.decisions.model import Content, Mention, OnValue, Place
from docjury.decisions.row_ids import distinct, id_of, place_of
from docjury.records.claims import Claim, Claims
from docjury.records.pointers import pointer, put, value_at
from docjury.records.reading import Citation, Reading
from docjury.records.record import Cell, Check, Record, Rival
from docjury.schemas.model import FIGURES, Field, Key, Schema, path_of, visible

_UNCITED = Citation()


def _blank(value: str | None = None) -> Cell:
    return Cell(answer=value, value=value, status="not_found", evidence=[])


def emptied(record: Record, schema: str | None, checks: list[Check]) -> Record:
    """The document, without all that was read of it."""
    return Record(
        **{key: getattr(record, key) for key in ("document", "pages", "region", "usage", "run_id")},
        schema=schema,
        status="needs_review",
        fields={},
        tables={},
        checks=checks,
    )


def exact(value: str | None, kind: str) -> str | None:
    """The value, if it is a figure or a date and the type is that."""
    with suppress(ArithmeticError, ValueError):
        if value and kind == "date":
            return datetime.date.fromisoformat(value).isoformat()
        if value and kind in FIGURES and Decimal(value).is_finite():
            return value
    return None


def with_sign(value: str, sign: int) -> str:
    return "-" * (sign < 0 and bool(Decimal(value))) + value.lstrip("+-")


@dataclass
class Slot:
    """A cell as it was read, and what people have made of it."""

    field: Field
    read: Cell = dataclasses.field(default_factory=_blank)
    given: JsonValue = None
    citation: Citation = _UNCITED
    decision: OnValue | None = None
    sign: int = 0
    doubt: str | None = None
    """Why it needs review, whatever the judge says."""
    rival: Rival | None = None

    @property
    def now(self) -> Content:
        cell = Content.of(self.decision.new if self.decision else self.read)
        value = exact(cell.value, self.field.type)
        if self.sign and value and (turned := with_sign(value, self.sign)) != value:
            cell.answer = cell.value = turned
        return cell

    def _in_its_type(self, text: str | None) -> JsonValue:
        for choice in self.field.choices:
            if text == (choice if isinstance(choice, str) else json.dumps(choice)):
                return choice
        kinds = self.field.any_of
        may_be_text = isinstance(self.given, str) and (not kinds or "string" in kinds)
        if text and self.field.stored_as == "any" and not may_be_text:
            with suppress(ValueError, RecursionError):
                return json.loads(text, parse_constant=str)  # type: ignore[no-any-return]
        return text

    def claimed(self, *, is_weighed: bool) -> tuple[JsonValue, Citation]:
        """Without the pages nothing can be weighed, so every value is taken as it stands."""
        if is_weighed and not (self.decision or self.sign):
            return self.given, self.citation
        now = self.now
        text = now.answer if now.value is None else now.value
        is_as_read = self.given is not None and text is not None and now.value == self.read.value
        where = {key: getattr(one, key) for one in now.evidence[:1] for key in ("page", "box")}
        start = Citation() if self.decision else self.citation
        settled = {
            "value": exact(now.value, self.field.type),
            "is_decided": bool(self.decision) or not is_weighed,
        }
        cited = Citation.model_validate(start.model_dump() | where | settled)
        return self.given if is_as_read else self._in_its_type(text), cited


@dataclass(eq=False)
class Line:
    """A table's row, or the record's own fields."""

    slots: dict[str, Slot]
    given: JsonValue = None
    """As the first reading has it."""
    table: str | None = None
    parent: "Line | None" = None
    id: str = ""
    place: Place | None = None
    is_added: bool = False
    is_removed: bool = False

    @property
    def cells(self) -> dict[str, Cell]:
        return {name: slot.read for name, slot in self.slots.items() if not slot.field.hidden}

    @property
    def mention(self) -> Mention:
        cells = {name: Content.of(cell) for name, cell in self.cells.items()}
        mention = Mention(id=self.id, place=self.place, cells=cells)
        if self.parent:
            mention.parent = self.parent.mention
        return mention

    @property
    def is_gone(self) -> bool:
        return self.is_removed or bool(self.parent and self.parent.is_gone)


def _slots(
    claims: Mapping[str, Claim], cells: Mapping[str, Cell], terms: Mapping[str, str | None]
) -> dict[str, Slot]:
    def read(name: str) -> Cell:
        return _blank(terms.get(name)) if claims[name].field.hidden else cells.get(name) or _blank()

    return {name: Slot(one.field, read(name), one.given, one.citation) for name, one in claims.items()}


def _with(holder: JsonValue, steps: Sequence[str], value: JsonValue) -> JsonValue:
    if not steps:
        return value
    holder = holder if isinstance(holder, dict) else {}
    put(holder, pointer(steps), value)
    return holder


class Draft:
    def __init__(self, schema: Schema, record: Record, first: Reading | None = None) -> None:
        """`first` is the record's first reading. Without it, the record's own data stands in."""
        self.schema, self.record, self.is_weighed = schema, record, first is not None
        self.first = first or Reading(reader="", source="system", data=record.data)
        claims, terms = Claims(schema, self.first), record.terms
        self.head = Line(_slots(claims.fields, record.fields, terms), self.first.data)
        self.lines: dict[str, list[Line]] = {}
        """Removed rows too, which keep the place of any that follow them."""
        for name, table in schema.tables.items():
            stored, hidden = record.tables.get(name, []), dict(enumerate(terms.get(name) or ()))
            lines = self.lines[name] = [
                Line(
                    _slots(row.cells, cells, hidden.get(at, {})),
                    value_at(self.first.data, row.path),
                    name,
                    self.lines[table.parent][row.parent] if table.parent and row.parent is not None else None,
                    place=place_of(cells, table.key),
                )
                for at, (row, cells) in enumerate(zip(claims.tables[name], stored, strict=True))
            ]
            for line, own in zip(lines, distinct(id_of(one.cells, one.place) for one in lines), strict=True):
                line.id = own

    def blank_line(self, table: str, parent: Line | None) -> Line:
        columns = self.schema.tables[table].columns
        given: JsonValue = {}
        for name, column in visible(columns).items():
            given = _with(given, path_of(name, column), None)
        for name, inner in self.schema.tables.items():
            given = _with(given, path_of(name, inner), []) if inner.parent == table else given
        return Line({name: Slot(one) for name, one in columns.items()}, given, table, parent)

    def rows(self, table: str) -> list[Line]:
        """Those of the record as it stands, in its order."""
        lines = [line for line in self.lines[table] if not line.is_gone]
        if above := self.schema.tables[table].parent:
            order: dict[Line | None, int] = {line: at for at, line in enumerate(self.rows(above))}
            lines.sort(key=lambda line: order[line.parent])
        return lines

    def cells(self) -> Iterator[tuple[Key, Line, Slot]]:
        """Those that the record shows."""
        lines = [(0, self.head), *(one for name in self.lines for one in enumerate(self.rows(name)))]
        for at, line in lines:
            for name, slot in line.slots.items():
                if not slot.field.hidden:
                    yield Key(name, line.table, at), line, slot

    def reading(self) -> Reading:
        """The first reading, as people have mended it."""
        citations: dict[str, Citation] = {}
        children: dict[tuple[str, Line], list[Line]] = defaultdict(list)
        for name in self.lines:
            for line in self.rows(name):
                children[name, line.parent or self.head].append(line)

        def built(line: Line, start: str) -> JsonValue:
            data = copy.deepcopy(line.given)
            for name, slot in line.slots.items():
                (given, cited), steps = slot.claimed(is_weighed=self.is_weighed), path_of(name, slot.field)
                if given is not None or slot.decision:
                    data = _with(data, steps, given)
                if cited != _UNCITED:
                    citations[pointer(steps, start)] = cited
            for name, table in self.schema.tables.items():
                rows, steps = children[name, line], path_of(name, table)
                if table.parent == line.table and (rows or _has_a_list(data, steps)):
                    own = [built(row, pointer([*steps, at], start)) for at, row in enumerate(rows)]
                    data = _with(data, steps, own)
            return data

        return self.first.model_copy(update={"data": built(self.head, ""), "citations": citations})


def _has_a_list(data: JsonValue, steps: Sequence[str]) -> bool:
    with suppress(LookupError):
        return isinstance(value_at(data, pointer(steps)), list)
    return False


def field_name(key: Key) -> str:
    """As a decision has it: `total` or `line_items.amount`."""
    return f"{key.table}.{key.name}" if key.table else key.name


def cell_id(key: Key, line: Line) -> str:
    """It stays the same when rows are added or removed."""
    return f"{key.table} {line.id} {key.name}" if key.table else key.name
