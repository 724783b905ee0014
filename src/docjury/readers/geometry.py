"""Code's reading of a document, from its labels, its alignment and its arithmetic."""

from collections.abc import Iterator, Sequence

from pydantic import JsonValue

from docjury.readers.cells import Table
from docjury.readers.columns import figures_by_line
from docjury.readers.fields import Fields
from docjury.readers.lessons import Lesson, taught
from docjury.readers.parties import read_parties
from docjury.readers.rates import rated_rows
from docjury.readers.spans import Cells
from docjury.readers.totals import read_totals
from docjury.records.pointers import pointer, put
from docjury.records.reading import Citation, Reading
from docjury.schemas.model import Key, Schema, path_of, visible
from docjury.verify.labelled import Labelled
from docjury.verify.places import Place
from docjury.verify.text_index import Spans


def _fields(fields: Fields, tables: dict[str, list[Cells]]) -> Cells:
    shown = visible(fields.labelled.schema.fields)
    others = (name for name, one in shown.items() if one.type not in ("name", "money", "yesno"))
    found: Cells = {name: (span,) for name in others if (span := fields.read(name))}
    return read_parties(fields.labelled) | found | read_totals(fields, tables)


def _fields_and_tables(labelled: Labelled) -> tuple[Cells, dict[str, list[Cells]]]:
    """Arithmetic cannot tell two tables of amounts apart, so those need their headings."""
    schema, lines = labelled.schema, figures_by_line(labelled.pages)
    own = {name: Table(labelled, name, lines) for name, one in schema.tables.items() if not one.parent}
    plain = {name: table for name, table in own.items() if not schema.tables[name].labelled}
    is_alone = sum(bool(table.amount) for table in plain.values()) == 1
    tables = {
        name: table.rows_of_amounts() if table.amount and is_alone else list(table.headed_rows())
        for name, table in plain.items()
    }
    row_lines = {spans[0].cell.order for rows in tables.values() for row in rows for spans in row.values()}
    for name, table in own.items():
        if field := schema.tables[name].labelled:
            rows = rated_rows(
                labelled, Key(field), (line for at, line in lines.items() if at not in row_lines)
            )
            tables[name] = list(map(table.in_its_columns, rows))
    return _fields(Fields(labelled, row_lines), tables), tables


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
