"""Code's reading of a document, from its labels, its alignment and its arithmetic."""

from collections.abc import Iterator, Sequence

from pydantic import JsonValue

from docjury.layout.page import Pages
from docjury.readers.cells import rows_of
from docjury.readers.descriptions import Descriptions, described_column
from docjury.readers.fields import Fields
from docjury.readers.headed_rows import headed_rows
from docjury.readers.lessons import Lesson, taught
from docjury.readers.parties import read_parties
from docjury.readers.rates import rated_rows
from docjury.readers.sheet import Sheet
from docjury.readers.spans import Cells
from docjury.readers.totals import read_totals
from docjury.records.pointers import pointer, put
from docjury.records.reading import Citation, Reading
from docjury.schemas.model import Schema, path_of, visible
from docjury.verify.labelled import Labelled
from docjury.verify.places import Place
from docjury.verify.text_index import Spans


def _rows_of_amounts(sheet: Sheet) -> list[Cells]:
    described = described_column(sheet)
    rows = rows_of(sheet, described)
    if described:
        for row, spans in list(Descriptions(sheet, described, rows)):
            row.cells[described] = spans
    return [row.cells for row in rows]


def _lines_of(tables: dict[str, list[Cells]]) -> set[int]:
    return {spans[0].cell.order for rows in tables.values() for row in rows for spans in row.values()}


def _tables(labelled: Labelled) -> dict[str, list[Cells]]:
    """Arithmetic cannot tell two tables of amounts apart, so those need their headings."""
    own = labelled.schema.tables.items()
    sheets = [Sheet(labelled, name) for name, table in own if not (table.parent or table.labelled)]
    is_alone = sum(bool(sheet.amount) for sheet in sheets) == 1
    return {
        sheet.name: _rows_of_amounts(sheet) if sheet.amount and is_alone else list(headed_rows(sheet))
        for sheet in sheets
    }


def _fields_and_tables(labelled: Labelled) -> tuple[Cells, dict[str, list[Cells]]]:
    tables, parties = _tables(labelled), read_parties(labelled)
    fields = Fields(labelled, _lines_of(tables), parties)
    for name, table in labelled.schema.tables.items():
        if table.labelled and not table.parent:
            tables[name] = rated_rows(Sheet(labelled, name), fields.row_lines)
    shown = visible(labelled.schema.fields)
    others = (name for name, field in shown.items() if field.type not in ("name", "money", "yesno"))
    found: Cells = {name: (span,) for name in others if (span := fields.read(name))}
    return parties | found | read_totals(fields, tables), tables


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


def reading_of(labelled: Labelled, lessons: Sequence[Lesson] = ()) -> Reading:
    schema = labelled.schema
    fields, tables = _fields_and_tables(labelled)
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


def read_geometry(schema: Schema, pages: Pages, lessons: Sequence[Lesson] = ()) -> Reading:
    """Values are text as it is printed. `lessons` are those that fit the document."""
    return reading_of(Labelled(schema, pages), lessons)
