"""Labelled records: a `document`, its `fields`, and each table's rows under the table's name."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from docjury.errors import EvaluationError
from docjury.evaluation.questions import located, rows_of
from docjury.schemas.loading import BUILT_IN, load_schema
from docjury.schemas.model import Schema, visible

Gold = dict[str, Any]
"""A line of the user's file. Its keys are the names of their tables, too."""


def holds_records(file: Path) -> bool:
    first = next((row for _, row in rows_of(file)), None) if file.suffix.lower() != ".json" else None
    return isinstance(first, dict) and "fields" in first and "question" not in first


def read_gold(file: Path, documents: Path | None) -> list[Gold]:
    lines = []
    for place, row in rows_of(file):
        if not (
            isinstance(row, dict)
            and isinstance(row.get("document"), str)
            and isinstance(row.get("fields"), dict)
        ):
            raise EvaluationError(f'{file}, {place} needs a "document" and an object of "fields".')
        lines.append(row | {"document": located(Path(row["document"]), file, documents)})
    return lines


def schema_for(file: Path, gold: Sequence[Gold]) -> Schema:
    """The smallest built-in schema that has every labelled field."""
    labelled = {name for line in gold for name in line["fields"]}
    fitting = [schema for schema in map(load_schema, BUILT_IN) if labelled <= visible(schema.fields).keys()]
    if not fitting:
        raise EvaluationError(f"No built-in schema has the fields of {file}. Give yours with --schema.")
    return min(fitting, key=lambda schema: len(schema.fields))
