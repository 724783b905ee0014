"""A field that a document prints only in parts, such as a tax for each rate."""

import copy
from decimal import Decimal

from docjury.records.claims import Claims
from docjury.records.pointers import put
from docjury.records.reading import Reading
from docjury.schemas.model import Schema
from docjury.values.formats import ValueFormat
from docjury.verify.meanings import as_json_number, meanings_claimed


def with_sums_of_parts(schema: Schema, reading: Reading, style: ValueFormat) -> Reading:
    """Our own readers are told to work nothing out, so code adds up the parts that they read.

    Another system's reading stays as it is.
    """
    parted = {
        name: table.labelled
        for name, table in schema.tables.items()
        if table.labelled and schema.fields[table.labelled].adds_up and reading.source != "system"
    }
    claims, data = Claims(schema, reading) if parted else None, reading.data
    for name, field in parted.items():
        assert claims
        cells = [row.cells[schema.tables[name].key] for row in claims.tables[name]]
        parts = [meanings_claimed(cell, style) for cell in cells if not cell.is_empty]
        amounts = [one[0] for one in parts if len(one) == 1 and isinstance(one[0], Decimal)]
        is_open = claims.fields[field].is_empty and not claims.fields[field].citation.is_decided
        if is_open and amounts and len(amounts) == len(cells):
            data = copy.deepcopy(data)
            put(
                data,
                claims.fields[field].path,
                as_json_number(sum(amounts, Decimal())) if amounts[1:] else cells[0].given,
            )
    return reading.model_copy(update={"data": data})
