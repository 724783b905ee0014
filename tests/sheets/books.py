"""Records that no model has read, and their tables."""

import csv
import hashlib

import openpyxl

from docjury.batching.rows import BatchRow
from docjury.batching.tables.contents import Contents
from docjury.batching.tables.files import lay_out, writer
from docjury.records.record import Record, Usage


def cells(**values):
    return {
        name: {"answer": value, "value": value, "status": "answered", "evidence": []}
        for name, value in values.items()
    }


def record_of(schema, **parts):
    document = {"name": "", "sha256": "0", "pages": 1, "pages_read": [1]}
    usage = dict.fromkeys(Usage.model_fields, 0)
    about = {"document": document, "pages": [1], "schema": schema, "status": "answered", "run_id": ""}
    return Record.model_validate(about | {"fields": {}, "tables": {}, "checks": [], "usage": usage} | parts)


def row_of(file, *records, **parts):
    about = {"status": "answered", "sha256": hashlib.sha256(file.encode()).hexdigest()}
    return BatchRow(file=file, records=list(records), **about | parts)


def write(out, rows, schemas, **more):
    contents = Contents(rows, schemas, **more)
    files = lay_out(out, contents)
    for path, tabs in files.items():
        writer(path, tabs, contents)(path)
    return list(files)


def columns(path, sheet, *names, delimiter=","):
    """Of a workbook's sheet, or of the CSV file for it."""
    if path.suffix == ".xlsx":
        header, *rows = openpyxl.load_workbook(path)[sheet].values
    else:
        own = path if sheet == "Documents" else path.with_suffix(f".{sheet.lower().replace(' ', '_')}.csv")
        with own.open(encoding="utf-8-sig", newline="") as file:
            header, *rows = csv.reader(file, delimiter=delimiter)
    return [tuple(row[header.index(name)] for name in names) for row in rows]
