"""Code's reading of a document, from its labels, its alignment and its arithmetic."""

from collections.abc import Iterator, Sequence

from pydantic import JsonValue

from docjury.layout.page import Pages
from docjury.readers import parties
from docjury.readers.cells import rows_of
from docjury.readers.descriptions import Descriptions, described_column
from docjury.readers.fields import Fields
from docjury.readers.lessons import Lesson, taught
from docjury.readers.tables import Tables
from docjury.records.pointers import pointer, put
from docjury.records.reading import Citation, Reading
from docjury.schemas.model import FIGURES, Schema, path_of, visible
from docjury.verify.labelled import Labelled
from docjury.verify.places import Place
from docjury.verify.text_index import Spans

Cells = dict[str, Spans]
"""Where each field, or each cell of a row, is printed."""


def _rows(labelled: Labelled, name: str) -> list[Cells]:
    tables = Tables(labelled, name)
    described = described_column(tables)
    rows = rows_of(tables, described)
    if described:
        for row, spans in list(Descriptions(tables, described, rows)):
            row.cells[described] = spans
    return [row.cells for row in rows]


def _tables(labelled: Labelled) -> dict[str, list[Cells]]:
    return {
        name: _rows(labelled, name)
        for name, table in labelled.schema.tables.items()
        if not (table.parent or table.labelled) and table.columns and table.columns[table.key].type in FIGURES
    }


def _parties(labelled: Labelled) -> Cells:
    fields = {name: one for name, one in visible(labelled.schema.fields).items() if one.type == "name"}
    found = {name: span for name in fields if (span := parties.by_label(labelled, name))}
    for place, find in (("letterhead", parties.letterhead), ("addressee", parties.addressee)):
        for name in (name for name, field in fields.items() if field.place == place and name not in found):
            if span := find(labelled.pages, list(found.values())):
                found[name] = span
    return {name: (span,) for name, span in found.items()}


def _fields(labelled: Labelled, tables: dict[str, list[Cells]]) -> Cells:
    rows = (row[labelled.schema.tables[name].key] for name, rows in tables.items() for row in rows)
    fields = Fields(labelled, {spans[0].cell.order for spans in rows})
    names = (
        name for name, one in visible(labelled.schema.fields).items() if one.type not in ("name", "yesno")
    )
    return {name: (span,) for name in names if (span := fields.read(name))} | _parties(labelled)


def _by_pointer(schema: Schema, fields: Cells, tables: dict[str, list[Cells]]) -> Iterator[tuple[str, Spans]]:
    for name, spans in fields.items():
        yield pointer(path_of(name, schema.fields[name])), spans
    for name, rows in tables.items():
        table = schema.tables[name]
        for at, row in enumerate(rows):
            for column in (column for column in table.columns if column in row):
                yield (
                    pointer([*path_of(name, table), at, *path_of(column, table.columns[column])]),
                    row[column],
                )


def read_geometry(schema: Schema, pages: Pages, lessons: Sequence[Lesson] = ()) -> Reading:
    """Values are text as it is printed. `lessons` are those that fit the document."""
    labelled = Labelled(schema, pages)
    tables = _tables(labelled)
    fields = _fields(labelled, tables)
    fields |= {lesson["field"]: spans for lesson in lessons if (spans := taught(labelled, lesson))}
    data: dict[str, JsonValue] = {}
    for name, rows in tables.items():
        if rows:
            put(data, pointer(path_of(name, schema.tables[name])), [{} for _ in rows])
    citations = {}
    for path, spans in _by_pointer(schema, fields, tables):
        place = Place(spans)
        put(data, path, place.text)
        citations[path] = Citation(page=place.cell.page.number, box=place.box)
    return Reading(reader="geometry", source="geometry", data=data, citations=citations, is_heeded=False)
