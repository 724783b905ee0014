"""The files that one output stands for, and what writes each."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

from docjury.batching.tables.answers import answer_sheets
from docjury.batching.tables.contents import Contents
from docjury.batching.tables.csv_files import decimal_mark, write_csv
from docjury.batching.tables.json_lines import json_lines, write_jsonl
from docjury.batching.tables.records import record_sheets
from docjury.batching.tables.sheets import LEFT_OVER, Sheet, file_names
from docjury.batching.tables.workbooks import tabs_of, write_xlsx

SUFFIXES = (".xlsx", ".csv", ".jsonl")
Writer = Callable[[Path], None]
Tabs = Mapping[str, Sheet]
"""A file's sheets by their titles. That of a CSV file has none, and JSON lines have no sheet."""


def is_csv(path: Path) -> bool:
    return path.suffix.lower() == ".csv"


def left_over_path(out: Path) -> Path:
    return out.with_suffix(f".{file_names([LEFT_OVER])[0]}{out.suffix}")


def lay_out(out: Path, contents: Contents) -> dict[Path, Tabs]:
    """A CSV file holds one sheet, so each other sheet is a file beside it, as in `invoices.line_items.csv`."""
    if out.suffix.lower() == ".jsonl":
        return {out: {}}
    sheets = record_sheets(contents) if contents.schemas else answer_sheets(contents)
    if not is_csv(out):
        return {out: tabs_of(sheets)}
    first, *others = sheets if contents.schemas else sheets[1::-1]
    names = file_names([LEFT_OVER, *(one.name for one in others)])[1:]
    beside = {out.with_suffix(f".{name}{out.suffix}"): one for name, one in zip(names, others, strict=True)}
    return {path: {"": sheet} for path, sheet in {out: first, **beside}.items()}


def writer(path: Path, tabs: Tabs, contents: Contents) -> Writer:
    """Of the file as docjury alone would have it."""
    if not tabs:
        return partial(write_jsonl, json_lines(contents.rows, contents.schemas))
    return (
        partial(write_csv, tabs[""], decimal_mark(contents.locale))
        if is_csv(path)
        else partial(write_xlsx, tabs)
    )
