"""The files that one output stands for, and what writes each."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from docjury.batching.tables import answers, records
from docjury.batching.tables.answers import Rows
from docjury.batching.tables.sheets import file_names, write_csv, write_jsonl, write_xlsx
from docjury.schemas.model import Schema

SUFFIXES = (".xlsx", ".csv", ".jsonl")
Writer = Callable[[Path], None]


def writers(out: Path, rows: Rows, schema: Schema | None) -> dict[Path, Writer]:
    """A CSV file holds one sheet, so each other sheet is a file beside it, as in `invoices.line_items.csv`."""
    suffix = out.suffix.lower()
    lines = partial(_records, rows, schema) if schema else rows
    if suffix == ".jsonl":
        return {out: lambda path: write_jsonl(lines(), path)}
    sheets = records.record_sheets(schema, lines) if schema else answers.answer_sheets(rows)
    if suffix == ".xlsx":
        return {out: partial(write_xlsx, sheets)}
    first, *others = sheets if schema else sheets[1::-1]
    named = zip(file_names(others), others, strict=True)
    beside = {out.with_suffix(f".{name}{out.suffix}"): sheet for name, sheet in named}
    return {path: partial(write_csv, sheet) for path, sheet in {out: first, **beside}.items()}


def _records(rows: Rows, schema: Schema) -> Iterator[records.Record]:
    return records.records_in(rows(), schema)
