"""A record under a schema that it may not have been read with."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from decimal import Decimal

from pydantic import JsonValue

from docjury.records.pointers import pointer, put
from docjury.records.record import Cell, Check, Record
from docjury.schemas.model import Field, Schema, Table, path_of, visible

OF_THE_VALUES = ("rule", "check_digits")
"""The kinds of check that follow from a record's values alone."""


def _typed(field: Field, cell: Cell) -> JsonValue:
    if cell.value and field.stored_as == "boolean":
        return cell.value == "true"
    if cell.value and field.stored_as in ("number", "integer"):
        with suppress(ArithmeticError):
            number = Decimal(cell.value)
            return int(number) if number == number.to_integral_value() else float(number)
    return cell.answer if cell.value is None else cell.value


def with_data(record: Record, schema: Schema) -> Record:
    """With its `data` and its cells' paths made from its cells."""
    data: dict[str, JsonValue] = {}

    def placed(cells: Mapping[str, Cell], fields: Mapping[str, Field], start: str) -> dict[str, Cell]:
        own = {}
        for name, cell in cells.items():
            field = fields.get(name, Field())
            own[name] = cell.model_copy(update={"path": pointer(path_of(name, field), start)})
            put(data, own[name].path, _typed(field, cell))
        return own

    fields, tables = placed(record.fields, schema.fields, ""), {}
    for name, rows in record.tables.items():
        table = schema.tables.get(name)
        start = pointer(path_of(name, table) if table else [name])
        if not (table and table.parent):
            put(data, start, [{} for _ in rows])
        tables[name] = [
            placed(row, table.columns if table else {}, pointer([at], start)) for at, row in enumerate(rows)
        ]
    return record.model_copy(update={"fields": fields, "tables": tables, "data": data})


def _shown(fields: Mapping[str, Field], names: Collection[str]) -> dict[str, Field]:
    return {
        name: one if name in names else one.model_copy(update={"hidden": True})
        for name, one in fields.items()
    }


def _flat(fields: Mapping[str, Field], names: Collection[str]) -> dict[str, Field]:
    return {name: Field(type=fields[name].type if name in fields else "text") for name in names}


def _flattened(record: Record, schema: Schema) -> Record:
    """A check that loses its kind is not worked out again."""
    flat = with_data(record, schema)
    paths = {old.path: new.path for (_, old), (_, new) in zip(record.cells(), flat.cells(), strict=True)}

    def kept(check: Check) -> Check:
        kind = None if check.kind in OF_THE_VALUES else check.kind
        places = [paths[path] for path in check.places if path in paths]
        return check.model_copy(update={"kind": kind, "places": places})

    return flat.model_copy(update={"readings": [], "checks": list(map(kept, record.checks))})


def as_read(schema: Schema, record: Record) -> tuple[Schema, Record]:
    """A record keeps its fields until it is read under an edited schema. If that lacks some, its checks stand too."""
    columns = {name: table.columns for name, table in schema.tables.items()}
    rows = {name: own[0] if own else visible(columns.get(name, {})) for name, own in record.tables.items()}
    fits = record.fields.keys() <= visible(schema.fields).keys() and all(
        name in columns and row.keys() <= visible(columns[name]).keys() for name, row in rows.items()
    )
    if fits and rows.keys() == columns.keys():
        tables = {
            name: table.model_copy(update={"columns": _shown(table.columns, rows[name])})
            for name, table in schema.tables.items()
        }
        fields = _shown(schema.fields, record.fields)
        return schema.model_copy(update={"fields": fields, "tables": tables}), record
    tables = {name: Table(columns=_flat(columns.get(name, {}), row)) for name, row in rows.items()}
    own = Schema(name=schema.name, fields=_flat(schema.fields, record.fields), tables=tables)
    return own, _flattened(record, own)
