"""The sheets of an extraction."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress

from pydantic import JsonValue

from docjury.batching.tables.contents import Contents
from docjury.batching.tables.listed import Known, Listed, booked, booked_row, keys_of, listed_in
from docjury.batching.tables.sheets import LONGEST_NAME, Entry, Sheet, beside, header_with
from docjury.batching.tables.summary import Summary
from docjury.records.counting import kind_of
from docjury.records.pointers import pointer, value_at
from docjury.records.record import Cell, Record
from docjury.schemas.model import Schema, path_of, visible

_FIRST = ("file", "pages", "status")
_LAST = ("reason", "duplicate_of", "reviewed_by", "outdated", "error", "run_id")
_FOR_BOOKING = ("reminder_of", "left_out", "link")
_OF_ANY_SCHEMA = ("date", "issuer", "number", "currency", "total")


def _about(one: Listed, contents: Contents) -> dict[str, object]:
    row, record = one.row, one.record
    about: dict[str, object] = {"file": row.file, "pages": one.pages, "status": Entry(one.status, one.status)}
    about |= {"reason": one.reason, "outdated": row.outdated, "error": row.error, "left_out": one.left_out}
    about |= {"run_id": (record or row).run_id, "link": contents.link(row.file, one.page)}
    if record:
        about |= {"reviewed_by": record.reviewed_by, "reminder_of": record.reminder_of}
        if record.duplicate_of:
            status = "reviewed" if record.duplicate_decided else "needs_review"
            about["duplicate_of"] = Entry(record.duplicate_of, status, record.duplicate_reason)
    return about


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
    in_order = _row_paths(schema, table, record.data)
    by_path, columns = dict(in_order), schema.tables[table].columns

    def parent(at: int, row: Mapping[str, Cell]) -> int | None:
        for name, cell in row.items():
            if name in columns:
                return by_path.get(cell.path.removesuffix(pointer(path_of(name, columns[name]))))
        return in_order[at][1] if at < len(in_order) else None

    return [parent(at, row) for at, row in enumerate(record.tables.get(table, ()))]


def _title(name: str) -> str:
    """A sheet's name is short, so a long one begins with its last part, which tells it from its neighbours."""
    words = name.replace("_", " ")
    if len(words) > LONGEST_NAME and " " not in name:
        words = " - ".join(reversed(words.split(".")))
    return (f"{words} (table)" if words.lower() in ("documents", "exceptions") else words).capitalize()


def _page_of(cells: Iterable[Cell]) -> int | None:
    return next((one.page for cell in cells for one in cell.evidence), None)


class _TableSheet:
    """Each row has what it takes to be booked without its document."""

    def __init__(self, known: Known, name: str, title: str) -> None:
        self._known, self._name, table = known, name, known.schema.tables[name]
        self._columns, self._is_nested = visible(table.columns), bool(table.parent)
        self._carried = [one for one in ("issuer", "number", "date", "currency") if one in known.names]
        own = header_with(
            ["file", "pages", *([f"{table.parent} row"] if table.parent else []), "row"],
            self._columns,
            ["status", "duplicate_of", "outdated"],
        )
        header = [*own[:2], *beside(own, (known.names[one] for one in self._carried)), *own[2:]]
        self.sheet = Sheet(
            title, [*header, *beside(header, ("document status", "left_out", "link"), "docjury")]
        )

    def add(self, one: Listed, record: Record, keys: Sequence[str], contents: Contents) -> None:
        known, name = self._known, self._name
        carried = [known.entry(record, meaning)._replace(note=None) for meaning in self._carried]
        parents = _parent_rows(known.schema, name, record) if self._is_nested else []
        for number, row in enumerate(record.tables.get(name, ()), 1):
            statuses = {cell.status for cell in row.values()}
            status = next((own for own in ("needs_review", "reviewed") if own in statuses), "answered")
            values = booked_row(record, name, self._columns, row)
            # A row keeps its content when another is added above it, and its place when it is corrected.
            content = [cell.value for cell in row.values()]
            place = next((own.box for cell in row.values() for own in cell.evidence), None)
            page = _page_of(row.values()) or one.page
            marks = ((content, number), content, (page, place or number))
            self.sheet.add(
                [key and f"{key} {mark}" for key in keys for mark in marks],
                [
                    *(one.row.file, one.pages, *carried, *parents[number - 1 : number], number, *values),
                    *(Entry(status, status), record.duplicate_of, one.row.outdated),
                    *(Entry(one.status, one.status), one.left_out),
                    contents.link(one.row.file, page),
                ],
            )


class _SchemaSheets:
    def __init__(self, schema: Schema, *, is_alone: bool) -> None:
        self.known, self._fields = Known(schema), visible(schema.fields)
        self._listed = list(schema.added_columns())
        header = header_with(_FIRST, [*self._fields, *self._listed], _LAST)
        self.documents = Sheet(
            "Documents" if is_alone else _title(schema.name),
            [*header, *beside(header, _FOR_BOOKING, "docjury")],
        )
        self.tables = [
            _TableSheet(self.known, name, _title(name if is_alone else f"{schema.name} {name}"))
            for name in schema.tables
        ]

    def add(self, one: Listed, keys: Sequence[str], contents: Contents) -> None:
        about, record = _about(one, contents), one.record
        values = [
            record and booked(record, name, own, record.fields.get(name))
            for name, own in self._fields.items()
        ]
        listed = [record and record.listed.get(name) for name in self._listed]
        self.documents.add(
            keys, [*map(about.get, _FIRST), *values, *listed, *map(about.get, _LAST + _FOR_BOOKING)]
        )
        if record:
            for table in self.tables:
                table.add(one, record, keys, contents)


def _overview(one: Listed, known: Known | None, contents: Contents) -> dict[str, object]:
    about, record = _about(one, contents), one.record
    if record and known:
        about |= {"schema": record.schema_name, "kind": kind_of(record)}
        about |= {meaning: known.entry(record, meaning) for meaning in _OF_ANY_SCHEMA}
    return about


def _add_exceptions(
    sheet: Sheet, one: Listed, known: Known | None, keys: Sequence[str], contents: Contents
) -> None:
    row, record = one.row, one.record

    def add(kind: str, reason: str | None, field: str | None = None, cell: Cell | None = None) -> None:
        page, value = _page_of([cell] if cell else []), None
        with suppress(KeyError):  # The schema has lost the field since.
            if record and known and field and cell:
                key = known.schema.key_of(field)
                value = booked(record, key.table or key.name, known.schema.field_of(key), cell).value
        sheet.add(
            [key and f"{key} {field or kind}" for key in keys],
            [
                *(row.file, one.pages, kind, field, cell and cell.answer, page, reason, value),
                contents.link(row.file, page or one.page),
            ],
        )

    if not record or row.error or record.status == "skipped":
        add(one.status, row.error or one.reason)
    if not record:
        return
    if record.duplicate_of:
        add("duplicate", f"It repeats {record.duplicate_of}. {record.duplicate_reason or ''}".strip())
    for check in record.checks:
        if check.outcome == "failed":
            add("failed check" + ", seen" * bool(check.reviewed_by), check.detail, check.rule)
    for place, cell in record.cells():
        if cell.status == "needs_review":
            add("needs review", cell.reason, place, cell)


def record_sheets(contents: Contents) -> list[Sheet]:
    """`Documents` comes first and has every file. With one schema, it has that one's fields too."""
    is_alone = len(contents.schemas) == 1
    by_schema = {name: _SchemaSheets(one, is_alone=is_alone) for name, one in contents.schemas.items()}
    overview = Sheet("Documents", [*_FIRST, "schema", "kind", *_OF_ANY_SCHEMA, *_LAST, *_FOR_BOOKING])
    exceptions = Sheet(
        "Exceptions", ("file", "pages", "kind", "field", "answer", "page", "reason", "value", "link")
    )
    summary, first = Summary(), next(iter(by_schema.values()))
    for one in listed_in(contents.rows):
        own = by_schema.get(one.record.schema_name or "") if one.record else None
        known = own.known if own else None
        keys = keys_of(one, known)
        if not is_alone:
            overview.add(keys, map(_overview(one, known, contents).get, overview.columns))
        if own or is_alone:
            (own or first).add(one, keys, contents)
        _add_exceptions(exceptions, one, known, keys, contents)
        summary.add(one, known)
    sheets = [
        sheet for own in by_schema.values() for sheet in (own.documents, *(one.sheet for one in own.tables))
    ]
    if is_alone:
        return [*sheets[:2], exceptions, *sheets[2:], summary.sheet(len(contents.waiting))]
    return [overview, summary.sheet(len(contents.waiting)), *sheets, exceptions]
