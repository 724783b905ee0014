"""The records of an extraction, and their sheets."""

import datetime
import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from pathlib import PurePath
from typing import Any

from pydantic import JsonValue

from docjury.batching.rows import Row
from docjury.batching.tables.sheets import LONGEST_NAME, Marked, Sheet
from docjury.records.pointers import pointer, value_at
from docjury.records.stored import cells_of
from docjury.schemas.model import FIGURES, Field, Schema, path_of, visible

Record = dict[str, Any]
Records = Callable[[], Iterable[Record]]


def _without_a_record(row: Row, schema: Schema) -> Record:
    """A file that failed or was skipped has a line too."""
    document = {"name": row["file"].rpartition("/")[2], "sha256": row["sha256"], "pages": 0, "pages_read": []}
    about = {key: row[key] for key in ("status", "reason", "run_id")}
    return {
        "document": document,
        "pages": [],
        "schema": schema.name,
        **about,
        "fields": {},
        "tables": {},
        "checks": [],
        "duplicate_of": None,
    }


def records_in(rows: Iterable[Row], schema: Schema) -> Iterator[Record]:
    """Each with its `file`."""
    for row in rows:
        about = {key: row[key] for key in ("file", "error", "outdated")}
        for stored in row.get("records") or ():
            # The file may have been renamed since it was read.
            record = stored | {"document": stored["document"] | {"name": PurePath(row["file"]).name}}
            if row["outdated"] == "file changed":
                record = record | {"status": "needs_review", "reason": row["reason"]}
            yield about | record
        if not row.get("records"):
            yield about | _without_a_record(row, schema)


def _as_given(cell: Mapping[str, Any], record: Record) -> object:
    """A value of no fixed shape. A list or an object is JSON text."""
    try:
        given = value_at(record["data"], cell["path"])
    except LookupError:
        return cell["answer"]
    return json.dumps(given, ensure_ascii=False) if isinstance(given, dict | list) else given


def _typed(field: Field, cell: Mapping[str, Any] | None, record: Record) -> object:
    if cell is None:
        return None
    value: object = cell["answer"] if cell["value"] is None else cell["value"]
    try:
        if cell["value"] and field.type in (*FIGURES, "date"):
            value = (datetime.date.fromisoformat if field.type == "date" else Decimal)(cell["value"])
    except (ValueError, ArithmeticError):  # The row is from a schema that gave the field another type.
        pass
    value = value == "true" if field.type == "yesno" and cell["value"] else value
    if field.stored_as == "any":
        value = _as_given(cell, record)
    elif field.stored_as == "integer" and isinstance(value, Decimal) and value == value.to_integral_value():
        value = value.to_integral_value()
    by = cell.get("reviewed_by")
    return Marked(value, cell["status"], cell["reason"] or (by and f"Reviewed by {by}"))


def _pages(record: Record) -> str | None:
    pages = record["pages"]
    return f"{pages[0]} to {pages[-1]}" if len(pages) > 1 else str(pages[0]) if pages else None


def _header(before: Sequence[str], names: Iterable[str], after: Sequence[str]) -> list[str]:
    return [*before, *(f"{name} (field)" if name in (*before, *after) else name for name in names), *after]


def documents_sheet(schema: Schema, records: Records) -> Sheet:
    fields = visible(schema.fields)
    after = ("reason", "duplicate_of", "reviewed_by", "outdated", "error", "run_id")

    def line(record: Record) -> list[object]:
        values = [_typed(field, record["fields"].get(name), record) for name, field in fields.items()]
        about = record | {
            "duplicate_of": record["duplicate_of"]
            and Marked(
                record["duplicate_of"], "reviewed" if record.get("duplicate_decided") else "needs_review"
            )
        }
        return [
            record["file"],
            _pages(record),
            Marked(record["status"], record["status"]),
            *values,
            *map(about.get, after),
        ]

    return Sheet(
        "Documents", _header(["file", "pages", "status"], fields, after), lambda: map(line, records())
    )


def _row_paths(schema: Schema, table: str | None, data: JsonValue) -> list[tuple[str, int]]:
    """Each row's path, and the number of its parent's row. A row that holds only lists has no cell to say so."""
    if table is None:
        return [("", 0)]
    rows = []
    for parent, (start, _) in enumerate(_row_paths(schema, schema.tables[table].parent, data), 1):
        path = pointer(path_of(table, schema.tables[table]), start)
        with suppress(LookupError):
            if isinstance(items := value_at(data, path), list):
                rows += [(pointer([at], path), parent) for at in range(len(items))]
    return rows


def _parent_rows(schema: Schema, table: str, record: Record) -> list[int | None]:
    """For each row of a nested table, the number of its parent's row."""
    in_order = _row_paths(schema, table, record.get("data"))
    by_path, columns = dict(in_order), schema.tables[table].columns

    def parent(at: int, row: Mapping[str, Any]) -> int | None:
        for name, cell in row.items():
            if name in columns:
                return by_path.get(cell.get("path", "").removesuffix(pointer(path_of(name, columns[name]))))
        return in_order[at][1] if at < len(in_order) else None

    return [parent(at, row) for at, row in enumerate(record["tables"].get(table, ()))]


def _title(table: str) -> str:
    """A sheet's name is short, so a long one begins with its last part, which tells it from its neighbours."""
    words = table.replace("_", " ")
    if len(words) > LONGEST_NAME and " " not in table:
        words = " - ".join(reversed(words.split(".")))
    return (
        f"{words} (table)".capitalize()
        if words.lower() in ("documents", "exceptions")
        else words.capitalize()
    )


def table_sheet(schema: Schema, name: str, records: Records) -> Sheet:
    columns, parent = visible(schema.tables[name].columns), schema.tables[name].parent
    keys = [
        key for key in (schema.issuer, schema.number) if key in visible(schema.fields) and key not in columns
    ]

    def lines() -> Iterator[list[object]]:
        for record in records():
            known = [record["fields"].get(key, {}).get("value") for key in keys]
            parents = _parent_rows(schema, name, record) if parent else []
            for number, row in enumerate(record["tables"].get(name, ()), 1):
                statuses = {cell["status"] for cell in row.values()}
                status = next((one for one in ("needs_review", "reviewed") if one in statuses), "answered")
                values = [_typed(column, row.get(own), record) for own, column in columns.items()]
                yield [
                    record["file"],
                    _pages(record),
                    *known,
                    *parents[number - 1 : number],
                    number,
                    *values,
                    Marked(status, status),
                    record["duplicate_of"],
                    record["outdated"],
                ]

    header = _header(
        ["file", "pages", *map(str, keys), *([f"{parent} row"] if parent else []), "row"],
        columns,
        ["status", "duplicate_of", "outdated"],
    )
    return Sheet(_title(name), header, lines)


def exceptions_sheet(records: Records) -> Sheet:
    def lines() -> Iterator[list[object]]:
        for record in records():
            head = [record["file"], _pages(record)]
            if not record["pages"] or record["error"]:
                yield [*head, record["status"], None, None, None, record["error"] or record["reason"]]
            if record["duplicate_of"]:
                yield [*head, "duplicate", None, None, None, f"It repeats {record['duplicate_of']}."]
            for check in record["checks"]:
                if check["outcome"] == "failed":
                    yield [
                        *head,
                        "failed check" + ", seen" * bool(check.get("reviewed_by")),
                        check["rule"],
                        None,
                        None,
                        check["detail"],
                    ]
            for place, cell in cells_of(record):
                if cell["status"] == "needs_review":
                    page = cell["evidence"][0]["page"] if cell["evidence"] else None
                    yield [*head, "needs review", place, cell["answer"], page, cell["reason"]]

    return Sheet("Exceptions", ("file", "pages", "kind", "field", "answer", "page", "reason"), lines)


def record_sheets(schema: Schema, records: Records) -> list[Sheet]:
    """The first table comes second, and any others after the exceptions."""
    tables = [table_sheet(schema, name, records) for name in schema.tables]
    return [documents_sheet(schema, records), *tables[:1], exceptions_sheet(records), *tables[1:]]
